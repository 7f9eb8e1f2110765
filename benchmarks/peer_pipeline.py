"""`bm25_ta` from PubMed XML to clusters without litatlas: pubmed_parser, CountVectorizer, similaripy and igraph.

    python -m benchmarks.peer_pipeline XML_FOLDER RESOLUTION OUTPUT.npz

It takes nothing from litatlas but the stop list, and says how long each stage took as litatlas does. Its options were
the quickest of those tried on samples. Against 2,153,769 documents, similaripy's default block of 262,144 targets
did as well as any from 32,768 to 524,288, and better than no blocks or a call for each chunk of targets.
"""

import re
import sys
import time
import unicodedata
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import filterfalse
from pathlib import Path

import igraph
import numpy as np
import similaripy
from pubmed_parser import parse_medline_xml
from scipy.sparse import csr_array, triu, vstack
from sklearn.feature_extraction.text import CountVectorizer

STOP_LIST = Path(__file__).parents[1] / "lib/litatlas/text/lists/english.txt"
STOP_WORDS = set(re.sub("#.*", "", STOP_LIST.read_text("utf-8")).lower().split())
CORES, LEAST_DF, K1, B, LEAST_IDF, NEIGHBORS, EDGES = 2, 4, 2.0, 0.75, 2.0, 20, 15

WORD = re.compile(r"[^\W_]+")
FOLDED = bytes(ord(letter.lower()) if letter.isalnum() else 32 for letter in map(chr, range(128))).ljust(256)

FileCounts = tuple[list[int], list[str], csr_array]  # PMIDs, words, and the counts (records, words)


def words_of(text: str) -> Iterator[str]:
    if text.isascii():  # the same words, sooner
        words = text.encode().translate(FOLDED).decode().split()
    else:
        words = WORD.findall(unicodedata.normalize("NFKC", text).lower())
    return filterfalse(STOP_WORDS.__contains__, words)


def count_file(path: Path) -> FileCounts:
    pmids, texts = [], []
    for record in parse_medline_xml(str(path), author_list=True, reference_list=True):
        pmids.append(int(record["pmid"]))
        texts.append(f"{record['title']} {record['abstract']}")
    vectorizer = CountVectorizer(analyzer=words_of, dtype=np.float32)
    counts = csr_array(vectorizer.fit_transform(texts))
    return pmids, vectorizer.get_feature_names_out().tolist(), counts


def count_corpus(folder: Path) -> tuple[np.ndarray, csr_array]:
    """The PMIDs and their counts. Numbers go as columns, which is quicker than token by token."""
    pmids, parts, columns = [], [], {}
    with ProcessPoolExecutor(CORES) as pool:
        for some, words, counts in pool.map(count_file, sorted(folder.glob("*.xml.gz"))):
            kept = [at for at, word in enumerate(words) if not word.isnumeric()]
            shared = np.array([columns.setdefault(words[at], len(columns)) for at in kept], np.int32)
            counts = counts[:, kept]
            pmids += some
            parts.append(
                csr_array((counts.data, shared[counts.indices], counts.indptr), (len(some), len(columns)))
            )
    for part in parts:
        part.resize(part.shape[0], len(columns))
    return np.array(pmids), vstack(parts, format="csr")


def bm25(counts: csr_array) -> csr_array:
    """The weights of the terms that pass the cut. Lengths are taken before it."""
    frequencies = np.bincount(counts.indices)
    lengths = counts @ (frequencies >= LEAST_DF).astype(np.float32)
    idf = np.log10((counts.shape[0] - frequencies + 0.5) / (frequencies + 0.5), dtype=np.float32)
    kept = np.flatnonzero((frequencies >= LEAST_DF) & (idf >= LEAST_IDF))
    weights = counts[:, kept]
    damping = np.repeat(K1 * (1 - B + B * lengths / lengths.mean()), np.diff(weights.indptr))
    weights.data *= idf[kept][weights.indices] * (K1 + 1) / (weights.data + damping)
    return weights


def nearest(weights: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Neighbours and scores, (documents, NEIGHBORS), best first. A short list ends in scores of 0."""
    queries = csr_array((np.ones_like(weights.data), weights.indices, weights.indptr), weights.shape)
    found = similaripy.dot_product(
        queries, weights.T.tocsr(), NEIGHBORS + 1, verbose=False, num_threads=CORES
    )
    neighbors, scores = (part.reshape(weights.shape[0], -1) for part in (found.col, found.data))
    scores[neighbors == np.arange(len(neighbors))[:, None]] = 0
    order = np.argsort(-scores, axis=1)[:, :NEIGHBORS]
    return np.take_along_axis(neighbors, order, 1), np.take_along_axis(scores, order, 1)


def graph_of(neighbors: np.ndarray, scores: np.ndarray) -> tuple[igraph.Graph, np.ndarray]:
    """Each document's strongest scores, summing to 1, in both directions; and the edges' weights."""
    documents, strongest = len(scores), scores[:, :EDGES]
    shares = strongest / np.maximum(strongest.sum(axis=1, keepdims=True), 1e-30)
    starts = np.arange(documents + 1, dtype=np.int32) * EDGES
    directed = csr_array((shares.ravel(), neighbors[:, :EDGES].ravel(), starts), (documents, documents))
    edges = triu(directed + directed.T, 1)
    # Given an array, igraph would first make a list of every pair.
    return igraph.Graph(documents, zip(edges.row.data, edges.col.data, strict=True)), edges.data


@contextmanager
def stage(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{name:<30}{time.perf_counter() - start:7.1f} s", file=sys.stderr, flush=True)


def main(folder: str, resolution: str, output: str) -> None:
    with stage("tokenize"):
        pmids, counts = count_corpus(Path(folder))
    with stage("similarity"):
        weights = bm25(counts)
        del counts
        neighbors, scores = nearest(weights)
        del weights
    with stage("cluster"):
        graph, strengths = graph_of(neighbors, scores)
        igraph.set_random_number_generator(None)  # its own, in place of calls to Python's
        clusters = graph.community_leiden("CPM", strengths.data, float(resolution)).membership
    np.savez(output, pmids=pmids, neighbors=neighbors, scores=scores, clusters=clusters)


if __name__ == "__main__":
    main(*sys.argv[1:])
