"""The scanner behind the PubMed reader: XML's syntax, faults, limits and streaming."""

import io
from random import Random
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litatlas.errors import InputError
from litatlas.sources.pubmed import read_pubmed
from litatlas.sources.pubmed_xml import prolog, stream
from tests.sources.pubmed_records import events, in_set, titled

EVERY_CONSTRUCT = in_set(
    titled("A &amp; B &#233;&#x1F600; <i a='>' b = \"&quot;\" >é</i ><br/>", 1),
    "<!-- <PubmedArticle> --><?note a>b?>",
    titled("<![CDATA[<b> &amp; ]] ]]>x<!-- no -->y", 2),
    "<DeleteCitation><PMID Version='2'>3</PMID></DeleteCitation>",
).encode()


def titles(xml):
    return [event["title"] for event in events(xml)]


def test_every_construct():
    assert titles(EVERY_CONSTRUCT + b"<!-- end -->\n") == ["A & B é😀 é", "<b> &amp; ]] xy", None]


def test_every_unicode_space_becomes_a_plain_one():
    spaces = [space for space in map(chr, range(0x80, 0x10000)) if space.isspace()]
    assert titles(in_set(*(titled(f"a{space}b") for space in spaces))) == ["a b"] * len(spaces)


def test_where_a_read_ends_does_not_matter(monkeypatch):
    expected = events(EVERY_CONSTRUCT)
    monkeypatch.setattr(prolog, "MAX_PROLOG_BYTES", len("<PubmedArticleSet>"))
    for size in range(1, len(EVERY_CONSTRUCT), 7):
        monkeypatch.setattr(stream, "CHUNK_BYTES", size)
        assert events(EVERY_CONSTRUCT) == expected


def test_a_file_cut_anywhere_is_truncated():
    for length in range(len(EVERY_CONSTRUCT.rstrip())):
        with pytest.raises(InputError, match="truncated"):
            events(EVERY_CONSTRUCT[:length])


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("utf-8", "utf-8-sig"), ("utf-8", "utf-16"), ("UTF-16", "utf-16"), ("windows-1252", "cp1252")],
)
def test_encodings(declared, encoding, monkeypatch):
    monkeypatch.setattr(prolog, "MAX_PROLOG_BYTES", 151)
    xml = in_set(titled("Café\r\n– crème"), prolog=f'<?xml version="1.0" encoding="{declared}"?>\r\n')
    assert titles(xml.encode(encoding)) == ["Café – crème"]


def test_no_dtd_or_external_entity_is_read(tmp_path):
    (tmp_path / "note.txt").write_text("from another file")
    (tmp_path / "pubmed.dtd").write_text('<!ENTITY alpha "from the DTD">')
    doctype = (
        f'<!DOCTYPE PubmedArticleSet SYSTEM "{tmp_path.as_uri()}/pubmed.dtd" '
        f'[<!ENTITY outer SYSTEM "{tmp_path.as_uri()}/note.txt"><!ENTITY inner "text">]>'
    )
    assert titles(in_set(titled("[&outer;] &inner; &alpha;"), prolog=doctype)) == ["[] text α"]


def declaring(entities, title):
    return in_set(titled(title), prolog=f"<!DOCTYPE PubmedArticleSet [{entities}]>")


NESTED = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
FAULTS = {
    "HTML page": "<!doctype html><html lang=en><body>Bad gateway<br></body></html>",
    "root element is <eSearchResult>": "<eSearchResult><Count>0</Count></eSearchResult>",
    "line 1: syntax error": "PMID- 1\n",
    "line 4: an end tag": in_set(titled("a"), titled("<i>b"), prolog="<?xml version='1.0'?>\n"),
    "line 2: a control character, or an &": in_set(titled("R & D")),
    "line 2: a control": in_set(titled("\0")),
    "line 2: a broken tag": in_set(titled("p < 0.05")),
    "line 2: not UTF-8": in_set(titled("é")).encode("cp1252"),
    "unknown encoding, hex": in_set(prolog="<?xml version='1.0' encoding='hex'?>"),
    "not in the encoding": in_set(titled("é"), prolog="<?xml version='1.0' encoding='ascii'?>"),
    "line 4: more follows": in_set(titled("a")) * 2,
    "&nosuch; is neither": in_set(titled("&nosuch;")),
    "&#xD800; is neither": in_set(titled("&#xD800;")),
    "&e9; holds": declaring(NESTED, "&e9;"),
    "&big; holds": declaring(f'<!ENTITY big "{"x" * 100_000}">', "&big;" * 100_000),
    "nested more than 256": in_set(titled("<i>" * 100_000)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_names_its_cause(cause):
    with pytest.raises(InputError, match=cause):
        events(FAULTS[cause])


class Endless(io.RawIOBase):
    """A set that repeats one piece for ever, and cannot seek."""

    def __init__(self, start, piece):
        self.unread, self.piece, self.given = start.encode(), piece.encode() * 1000, 0

    def readable(self):
        return True

    def readinto(self, buffer):
        self.unread = self.unread or self.piece
        size = min(len(buffer), len(self.unread))
        buffer[:size], self.unread = self.unread[:size], self.unread[size:]
        self.given += size
        return size


def test_records_come_before_the_file_ends():
    source = Endless("<PubmedArticleSet>", titled("word " * 200))
    batches = read_pubmed(io.BufferedReader(source))
    first, second = next(batches), next(batches)
    assert second["position"][0].as_py() == len(first) + 1
    assert source.given < 3 * stream.CHUNK_BYTES


def test_an_endless_record_is_refused_at_the_limit():
    source = Endless("<PubmedArticleSet><PubmedArticle>", "word " * 200)
    with pytest.raises(InputError, match="larger than 64 MB"):
        list(read_pubmed(io.BufferedReader(source)))
    assert source.given < 1.1 * stream.MAX_RECORD_BYTES


def test_a_fault_in_a_later_read_has_its_true_line(monkeypatch):
    monkeypatch.setattr(prolog, "MAX_PROLOG_BYTES", 100)
    monkeypatch.setattr(stream, "CHUNK_BYTES", 1000)
    with pytest.raises(InputError, match="line 42:"):
        events(in_set(*[titled("a")] * 40, titled("</i>")))


@given(st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), max_size=30), max_size=4))
def test_any_text_survives(texts):
    found = titles(in_set(*(titled(escape(text)) for text in texts)))
    assert [(title or "").split() for title in found] == [text.split() for text in texts]


@given(
    st.sampled_from([b"", b"\xff\xfe", b"<?xml encoding='", EVERY_CONSTRUCT[:90]]), st.binary(max_size=200)
)
def test_any_bytes_give_events_or_an_input_error(start, rest):
    try:
        found = events(start + rest)
    except InputError:
        return
    assert all(event["event"] in ("record", "deletion", "reject") for event in found)


def test_damaged_files_are_judged_as_expat_judges_them():
    random = Random(0)
    sound = in_set(titled("a <i b='c' d=\"&lt;\">e</i>&amp;<br/><![CDATA[f]]> g"), titled("h")).encode()
    verdicts = set()
    for _ in range(1500):
        damaged, at = bytearray(sound), random.randrange(len(sound))
        damaged[at : at + random.randrange(3)] = random.choices(b"<>/&;'\"= \0\xc3x", k=random.randrange(3))
        try:
            expected = ElementTree.fromstring(damaged)
        except ElementTree.ParseError as error:
            # We look entities up only in what is read, and take a stray "]]>" for text.
            if "undefined entity" in str(error) or b"<![CDATA[" not in damaged:
                continue
            with pytest.raises(InputError):
                events(bytes(damaged))
            verdicts.add("refused")
        else:
            found = [expected.find(f"*[{n}]/MedlineCitation/Article/ArticleTitle") for n in (1, 2)]
            texts = [" ".join("".join(title.itertext()).split()) or None for title in found]
            for event, text in zip(events(bytes(damaged)), texts, strict=True):
                assert event["title"] == text or event["reason"] == "no valid PMID"
            verdicts.add("read")
    assert verdicts == {"refused", "read"}
