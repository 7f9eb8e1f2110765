"""Scales the indexed corpus to any size, as NLM's gzipped XML files.

In each copy after the first, all but the 300 commonest words, and likewise the headings, are shuffled within
bands of 64 of like frequency. That keeps the lengths of the posting lists and makes no near-duplicates. Each copy
has PMIDs, DOIs, grants and references of its own. To be as long as real records, they borrow their journal, authors,
affiliations, chemicals and history from the records of one of NLM's files.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from isal import igzip

from benchmarks.corpus import band_shuffle
from benchmarks.harness import DATA, INDEXED
from litatlas.arrays import list_column, list_offsets
from litatlas.text.terms import Tokens, distinct

PAPER_RECORDS = 2_153_769
FILE_RECORDS = 30_000
_FIRST_COPIED_PMID = 100_000_000  # above the real ones


@cache
def _real() -> pa.Table:
    return pq.read_table(INDEXED).combine_chunks()


@cache
def _words() -> Tokens:
    """Titles and then abstracts, cut at spaces, so that stop words and punctuation stay."""
    texts = _escaped(pa.concat_arrays([_real()[name].chunk(0) for name in ("title", "abstract")]))
    return _tokens(pc.split_pattern(texts.fill_null(""), " "))


def _tokens(lists: pa.Array) -> Tokens:
    return Tokens(*distinct(pc.list_flatten(lists)), list_offsets(lists))


def _escaped(texts: pa.Array) -> pa.Array:
    return pc.replace_substring(pc.replace_substring(texts, "&", "&amp;"), "<", "&lt;")


def _shuffled(terms: pa.Array, occurrences: np.ndarray, copy: int) -> pa.Array:
    """What each term becomes. All spellings of a word (Cell, cell, "cell.") become the same other word."""
    letters = r"^\PL*(.*?)\PL*$"
    words, word = distinct(pc.utf8_lower(pc.replace_substring_regex(terms, letters, r"\1")))
    becomes = band_shuffle(np.bincount(word, occurrences), copy)
    ending = pc.replace_substring_regex(terms, r"^.*?([.,;:]?)$", r"\1")
    new = _escaped(pc.binary_join_element_wise(words.take(becomes[word]), ending, ""))
    return pc.if_else(pa.array((becomes[word] == word) | (copy == 0)), terms, new)


def _copied(tokens: Tokens, copy: int) -> pa.ListArray:
    terms = _shuffled(tokens.terms, np.bincount(tokens.ids), copy)
    return list_column(tokens.offsets, terms.take(tokens.ids))


@cache
def _borrowed() -> pa.Table:
    """For each record of the corpus, some elements of a real one. NLM's indentation stays."""
    text = igzip.decompress((DATA / "nlm" / "pubmed21n1298.xml.gz").read_bytes()).decode()
    names = ("Title", "AuthorList", "MedlineJournalInfo", "ChemicalList", "History")
    lenders = [
        {name: "".join(re.findall(f"<{name}[ >].*?</{name}>", record, re.DOTALL)[:1]) for name in names}
        for record in text.split("<PubmedArticle>")[1:]
    ]
    return pa.Table.from_pylist(lenders).take(np.arange(len(_real())) % len(lenders)).combine_chunks()


_ARTICLE = """<PubmedArticle><MedlineCitation Status="MEDLINE" Owner="NLM"><PMID Version="1">{pmid}</PMID>
<Article PubModel="Print"><Journal><JournalIssue><PubDate><Year>{year}</Year></PubDate></JournalIssue>{Title}</Journal>
<ArticleTitle>{title}</ArticleTitle><Abstract><AbstractText>{abstract}</AbstractText></Abstract>{AuthorList}
<Language>eng</Language><GrantList>{grants}</GrantList>
<PublicationTypeList><PublicationType UI="D016428">Journal Article</PublicationType></PublicationTypeList></Article>
{MedlineJournalInfo}{ChemicalList}<MeshHeadingList>{mesh}</MeshHeadingList></MedlineCitation>
<PubmedData>{History}<ArticleIdList><ArticleId IdType="pubmed">{pmid}</ArticleId>
<ArticleId IdType="doi">10.5555/{pmid}</ArticleId></ArticleIdList>
<ReferenceList>{references}</ReferenceList></PubmedData></PubmedArticle>
"""
_GRANT = "<Grant><GrantID>{number}</GrantID><Agency>{agency}</Agency></Grant>"
_HEADING = '<MeshHeading><DescriptorName MajorTopicYN="N">{name}</DescriptorName></MeshHeading>'
_REFERENCE = (
    '<Reference><ArticleIdList><ArticleId IdType="pubmed">{pmid}</ArticleId></ArticleIdList></Reference>'
)


def _filled(template: str, **columns: pa.Array) -> pa.Array:
    """`str.format` for every row at once."""
    parts = re.split(r"\{(\w+)\}", template)
    parts[1::2] = [columns[name] for name in parts[1::2]]
    return pc.binary_join_element_wise(*parts, "", null_handling="replace")


def _each(lists: pa.Array, template: str, **items: pa.Array) -> pa.Array:
    """One element for each item of the lists, all of a row's in one string."""
    return pc.binary_join(list_column(list_offsets(lists), _filled(template, **items)), "")


def _copy(copy: int) -> pa.Array:
    """The copy's PubmedArticle elements, in a seeded random order."""
    real, count = {name: _real()[name].chunk(0) for name in _real().column_names}, len(_real())
    texts, headings = pc.binary_join(_copied(_words(), copy), " "), _tokens(real["mesh"])
    mesh = _copied(headings._replace(terms=_escaped(headings.terms)), copy)
    number, agency = (_escaped(pc.list_flatten(real["grants"]).field(name)) for name in ("id", "agency"))
    if copy:
        agency = _filled(f"Funder {copy} {{name}}", name=pc.replace_substring_regex(agency, "NIH|HHS", ""))

    pmids = pa.concat_arrays(
        [part.cast(pa.int64()) for part in (real["pmid"], pc.list_flatten(real["references"]))]
    )
    if copy:
        named, ranks = np.unique(pmids, return_inverse=True)
        pmids = pa.array(_FIRST_COPIED_PMID + copy * len(named) + ranks)
    articles = _filled(
        _ARTICLE,
        pmid=pmids[:count].cast(pa.string()),
        year=real["year"].cast(pa.string()),
        title=texts[:count],
        abstract=texts[count:],
        grants=_each(real["grants"], _GRANT, number=number, agency=agency),
        mesh=_each(mesh, _HEADING, name=mesh.values),
        references=_each(real["references"], _REFERENCE, pmid=pmids[count:].cast(pa.string())),
        **{name: _borrowed()[name].chunk(0) for name in _borrowed().column_names},
    )
    return articles.take(np.random.default_rng(copy).permutation(count))


def scaled_records(count: int) -> Iterator[str]:
    for copy, first in enumerate(range(0, count, len(_real()))):
        yield from _copy(copy)[: count - first].to_pylist()


def write_file(folder: Path, elements: list[str], number: int | None = None) -> None:
    """By default as the next of the folder's numbered files."""
    folder.mkdir(parents=True, exist_ok=True)
    text = "".join(["<PubmedArticleSet>\n", *elements, "</PubmedArticleSet>\n"])
    name = f"pubmed25n{number or len(list(folder.iterdir())) + 1:04}.xml.gz"
    (folder / name).write_bytes(igzip.compress(text.encode(), 2))


def write_corpus(parent: Path, count: int) -> Path:
    """A folder of `scaled_records(count)`, each copy in two files: about the size of NLM's. It is written once."""
    folder = parent / f"pubmed-{count}"
    if not folder.exists():
        unfinished = folder.with_suffix(".partial")
        with ProcessPoolExecutor() as pool:
            list(pool.map(partial(_write_copy, unfinished, count), range(-(-count // len(_real())))))
        unfinished.rename(folder)
    return folder


def _write_copy(folder: Path, count: int, copy: int) -> None:
    articles = _copy(copy)[: count - copy * len(_real())]
    half = -(-len(articles) // 2)
    for part, elements in enumerate((articles[:half], articles[half:]), 1):
        write_file(folder, elements.to_pylist(), 2 * copy + part)
