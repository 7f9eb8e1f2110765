"""The related articles of new texts, and the cluster where each would land, under the stored fit."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from litatlas.arrays import Array, list_column
from litatlas.errors import InputError
from litatlas.methods.registry import METHODS
from litatlas.methods.search import Block, Neighbors
from litatlas.methods.sparse.index import BLOCK_TARGETS, pack
from litatlas.methods.sparse.join import join
from litatlas.methods.weights import with_weights
from litatlas.report.atlas import main_method, own_name
from litatlas.report.similar.matches import Fit, Related
from litatlas.sources.texts import as_records, read_texts
from litatlas.text.fields import field_named
from litatlas.workspace.readers import FieldCounts
from litatlas.workspace.schemas.results import LEVELS, NEIGHBORS
from litatlas.workspace.store import Workspace

_LISTED = 10  # related articles in a text's row
_MOST_READERS = 4  # threads, each holding a shard


def related_to_text(workspace: Workspace, text: str, asked: str | None = None) -> Related:
    if not text.strip():
        raise InputError("The text is empty.")
    return related_to_texts(workspace, pa.table({"text": [text]}), asked)


def related_to_texts(workspace: Workspace, texts: pa.Table, asked: str | None = None) -> Related:
    is_unweighted = asked in METHODS and not METHODS[asked].weighting
    method = str(asked) if is_unweighted else main_method(workspace.published(), asked, NEIGHBORS)
    if not METHODS[method].weighting:
        raise InputError(
            f"New text cannot be compared under {method}, which does not score by terms. "
            "Use a sparse method such as hybrid, pmra or bm25_ta; `litatlas run --methods` adds one."
        )
    fit, records = Fit.of(workspace, method), as_records(texts)
    if fit.field == "mesh" and not len(pc.list_flatten(records["mesh"])):
        raise InputError(
            f"{method} compares MeSH headings alone. Give a table with a `mesh` column, or another --method."
        )
    counts = field_named(fit.field, fit.settings.tokenize).count(records).onto(fit.statistics.terms)
    found = _search(fit, counts)
    matches = fit.matches(counts, found, fit.counts_of(found.keys))
    notes = []
    if lost := np.count_nonzero(np.diff(found.offsets) == 0):
        notes.append(f"{lost:,} of {len(texts):,} texts share no telling term with the corpus.")
    return Related(method, _landings(fit, matches, len(texts)), matches, notes)


def related_to_file(workspace: Workspace, path: str, asked: str | None = None) -> tuple[pa.Table, list[str]]:
    """The user's table with each text's place and related articles beside it, and notes for the user."""
    texts = read_texts(path)
    related = related_to_texts(workspace, texts, asked)
    return beside_texts(texts, related), related.notes


def beside_texts(texts: pa.Table, related: Related) -> pa.Table:
    matches = related.matches.filter(pc.field("rank") <= _LISTED).combine_chunks()
    lists = partial(list_column, np.searchsorted(matches["query"].to_numpy(), np.arange(len(texts) + 1)))
    ours = dict(zip(related.places.column_names, related.places.columns, strict=True))
    ours["related"] = lists(matches["id"].combine_chunks())
    ours["related_scores"] = lists(matches["score"].to_numpy().astype(float).round(4))
    ours["related_titles"] = lists(matches["title"].fill_null("").combine_chunks())
    ours["related_terms"] = lists(pc.binary_join(matches["terms"], ", ").combine_chunks())
    theirs: dict[str, pa.ChunkedArray] = {}
    for name, column in zip(texts.column_names, texts.columns, strict=True):
        theirs[own_name(name, [*ours, *theirs])] = column
    return pa.table(theirs | ours)


def _search(fit: Fit, counts: csr_array) -> Neighbors:
    """The exact best matches, from one pass over the corpus's counts."""
    corpus, settings = FieldCounts.of(fit.view, fit.field), fit.settings.similarity
    queries = fit.weigh(counts, fit.statistics, settings).queries
    is_asked = np.zeros(corpus.terms, bool)
    is_asked[queries.indices] = True

    shards = -(-len(corpus.snapshot) // BLOCK_TARGETS)

    def blocks_of(shard: int) -> list[Block]:
        """Only of the papers that share a term with some text, and only of those terms."""
        rows = corpus.snapshot.shard(shard, shards, ["key", "terms", "counts"])
        matrix = corpus.matrix(rows)
        sharing = np.flatnonzero(matrix @ is_asked)
        targets = fit.weigh(matrix[sharing], fit.statistics, settings).targets
        asked = with_weights(targets, targets.data * is_asked[targets.indices])
        return pack(asked, rows["key"].to_numpy()[sharing])

    # Keys start at 1, so no paper is skipped as the query itself.
    no_key = np.zeros(counts.shape[0], np.int64)
    readers = min(pa.cpu_count(), _MOST_READERS)
    with ThreadPoolExecutor(readers) as pool:
        # In waves, so that blocks do not pile up ahead of the search.
        waves = (
            pool.map(blocks_of, range(shards)[first : first + readers]) for first in range(0, shards, readers)
        )
        blocks = (block for wave in waves for own in wave for block in own)
        return join(queries, no_key, blocks, min(settings.neighbors, len(corpus.snapshot)))


def _landings(fit: Fit, matches: pa.Table, count: int) -> pa.Table:
    """The cluster that each text is most tied to, as a new paper is placed, and that tie's share of all."""
    edges = matches.filter(pc.field("cluster").is_valid())
    weight: Array = edges["score"].to_numpy().astype(float) ** METHODS[fit.method].edge_power
    query = edges["query"].to_numpy()
    edges = edges.select(["query", *LEVELS]).append_column(
        "support", pa.array(weight / np.bincount(query, weight)[query])
    )
    ties = edges.group_by(["query", *LEVELS], use_threads=False).aggregate([("support", "sum")])
    ties = ties.sort_by([("support_sum", "descending"), ("cluster", "ascending")])
    best = ties.take(pc.index_in(pa.array(np.arange(count)), ties["query"]))
    return pa.table(fit.labels.beside(best) | {"support": pc.round(best["support_sum"], 3)})
