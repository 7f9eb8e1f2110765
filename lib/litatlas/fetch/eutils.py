"""The two E-utilities that are used: ESearch for a query's PMIDs, and EFetch for their records."""

import io
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

from litatlas.errors import InputError
from litatlas.fetch.client import BadResponse, Client
from litatlas.sources.pubmed import read_pubmed

EUTILS_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
SEARCH_LIMIT = 9_999  # documented as 10,000, but PubMed serves one fewer
REQUESTS_A_SECOND, WITH_KEY = 3, 10

_ARTICLES = re.compile(rb"<PubmedArticleSet\b[^>]*>(.*)</PubmedArticleSet\s*>", re.DOTALL)


@dataclass(frozen=True)
class Matches:
    count: int
    pmids: list[int]  # the first SEARCH_LIMIT of them
    unknown_terms: list[str]


class Eutils(Client):
    def __init__(self) -> None:
        key, email = (os.environ.get(name, "").strip() for name in ("NCBI_API_KEY", "NCBI_EMAIL"))
        super().__init__("LITATLAS_EUTILS_URL", EUTILS_URL, 1 / (WITH_KEY if key else REQUESTS_A_SECOND), key)
        form = {"db": "pubmed", "retmode": "xml", "tool": "litatlas", "email": email, "api_key": key}
        self._form = {name: value for name, value in form.items() if value}

    def search(self, term: str, **limits: str) -> Matches:
        form = self._form | {"term": term, "retmax": str(SEARCH_LIMIT)} | limits
        return self.retried("the search's results", lambda: self._matches(self.post("esearch.fcgi", form)))

    def records(self, pmids: Sequence[int]) -> bytes:
        """The records' XML without the enclosing element, so that answers can be joined."""
        form = self._form | {"id": ",".join(map(str, pmids))}
        return self.retried("records", lambda: self._articles(self.post("efetch.fcgi", form)))

    def _matches(self, body: bytes) -> Matches:
        try:
            answer = ElementTree.fromstring(body)
            if (error := answer.findtext("ERROR")) is not None:
                if re.search("invalid|empty|syntax", error, re.IGNORECASE) and "failed" not in error:
                    raise InputError(f"PubMed refused the query: {self.quoted(error)}")
                raise BadResponse(error)
            count = int(answer.findtext("Count", ""))
            pmids = [int(pmid.text or "") for pmid in answer.iterfind("IdList/Id")]
        except ElementTree.ParseError, ValueError:
            raise BadResponse(f"not a search result: {body.decode(errors='replace')}") from None
        if len(pmids) < min(count, SEARCH_LIMIT):
            raise BadResponse(f"only {len(pmids):,} of {count:,} PMIDs were listed")
        unknown = [*answer.iterfind("ErrorList/*"), *answer.iterfind("WarningList/QuotedPhraseNotFound")]
        return Matches(count, pmids, [term.text for term in unknown if term.text])

    def _articles(self, body: bytes) -> bytes:
        if b"<eFetchResult" in body[:1000]:
            raise BadResponse(re.sub(r"<[^>]*>", " ", body.decode(errors="replace")))
        try:
            list(read_pubmed(io.BytesIO(body)))
        except InputError as error:
            raise BadResponse(str(error)) from None
        articles = _ARTICLES.search(body)
        return articles[1] if articles else b""
