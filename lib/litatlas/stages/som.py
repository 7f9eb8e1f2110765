"""Trains the self-organizing map, and gives each document the cluster of its best-matching neuron."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from litatlas.arrays import from_csr, list_column, null_if_negative, to_csr
from litatlas.methods.som.fit import Som, fit_som
from litatlas.methods.som.grid import Grid, dominant_terms
from litatlas.methods.som.matching import Patches, best_matches
from litatlas.methods.som.training import commonest_terms, map_rows
from litatlas.spark.shards import ShardFiles, SparkShards
from litatlas.stages.context import Context
from litatlas.stages.lasting import Numbered, write_lasting_clusters
from litatlas.stages.step import Plan, Step, Summary
from litatlas.workspace.readers import FieldCounts, statistics_of
from litatlas.workspace.schemas.corpus import COUNTS, VOCABULARY
from litatlas.workspace.schemas.results import CLUSTER_CHANGES, CLUSTERS, LEVELS
from litatlas.workspace.schemas.som import SOM_NEURONS, SOM_TERMS
from litatlas.workspace.storage import Folder
from litatlas.workspace.store import View

ONE_TASK_SHARDS = 4  # up to here an epoch's arithmetic costs less than scheduling it
_METHOD, _FIELD = "som_mesh", "mesh"
_DOMINANT_TERMS = 5


def steps(plan: Plan) -> list[Step]:
    settings = plan.settings
    uses = {"som": settings.som, "seed": settings.seed, "shard_size": settings.shard_size}
    uses["cluster"] = settings.cluster.model_dump(include={"size", "min_size"})
    writes = [SOM_TERMS, SOM_NEURONS, CLUSTERS.of(_METHOD), CLUSTER_CHANGES.of(_METHOD)]
    reads = [COUNTS.of(_FIELD), VOCABULARY.of(_FIELD)]
    return [Step(f"som/{_METHOD}", _fit, reads, writes, uses, update=_fold_in)]


def stored_grid(view: View) -> Grid:
    summary, rows = view.summary(SOM_NEURONS), view.table(SOM_NEURONS).read(["summed_terms", "sums"])
    return Grid(
        summary["side"], to_csr(rows["summed_terms"], rows["sums"], summary["terms"]), summary["sigma"]
    )


@dataclass(frozen=True)
class _SavedPatches:
    """Unpickles as the patches. They run to 700 MB, and as a mapped file a machine's workers share one copy."""

    folder: Folder

    def __reduce__(self) -> tuple[Callable[[Folder], Patches], tuple[Folder]]:
        return _load_patches, (self.folder,)


def _save_patches(patches: Patches, folder: Folder) -> _SavedPatches:
    folder.save_arrays("patches", patches._asdict())
    return _SavedPatches(folder)


def _load_patches(folder: Folder) -> Patches:
    return Patches(**folder.load_arrays("patches"))


class _MapShards(SparkShards):
    """For rounds that share `Patches`."""

    def map[Result](
        self, task: Callable[[int, csr_array, Any], Result], shared: Any = None
    ) -> Iterator[Result]:
        return super().map(task, _save_patches(shared, self.files.folder))


def _fit(context: Context) -> Summary:
    settings, counts = context.settings, FieldCounts.of(context.inputs, _FIELD)
    statistics = statistics_of(context.inputs, _FIELD)
    terms = commonest_terms(statistics.frequencies, settings.som.terms)
    files = ShardFiles(context.scratch, context.shards_for(statistics.documents))
    fit = partial(
        fit_som,
        shape=(statistics.documents, len(terms)),
        settings=settings.som,
        clusters=settings.cluster,
        seed=settings.seed,
        checkpoints=context.scratch,
    )
    context.map(
        lambda shard: files.save(shard, map_rows(counts.shard(shard, files.count), terms)), range(files.count)
    )
    if files.count <= ONE_TASK_SHARDS:
        [som] = context.map(lambda _: fit(files.local()), [0])
    else:
        som = fit(_MapShards(context.spark, files, dealt=True))

    summary, som = _write_clusters(context, som, counts, files)
    names = statistics.terms.take(terms)
    context.write(SOM_TERMS, pa.table({"term": names, "number": terms}))
    context.write(SOM_NEURONS, _neuron_rows(som, names))
    measures = {"size": som.size, "quantisation_error": som.quantisation_error}
    return {"side": som.grid.side, "sigma": som.grid.sigma, "terms": len(terms), **measures, **summary}


def _write_clusters(
    context: Context, som: Som, counts: FieldCounts, files: ShardFiles
) -> tuple[Summary, Som]:
    """Each document takes its best-matching neuron's place. Returns the map too, under the lasting ids."""
    scratch, levels = context.scratch, [getattr(som, level) for level in LEVELS]

    def match(shard: int, rows: csr_array, patches: Patches) -> None:
        scratch.save_arrays(f"matches-{shard}", {"neurons": best_matches(rows, patches).neurons})

    def numbered(shard: int) -> Numbered:
        neurons = scratch.load_arrays(f"matches-{shard}")["neurons"]
        documents = counts.snapshot.shard(shard, files.count, ["slot", "key"])
        return documents, [np.append(level, -1)[neurons] for level in levels]

    list(_MapShards(context.spark, files, dealt=True).map(match, som.grid.patches()))
    summary, ids = write_lasting_clusters(context, _METHOD, numbered, files.count)
    context.notes += [f"{_METHOD}: {note}" for note in som.notes]
    cluster, area, field = (np.append(given, -1)[level] for given, level in zip(ids, levels, strict=True))
    return summary, som._replace(cluster=cluster, area=area, field=field)


def _neuron_rows(som: Som, names: pa.Array) -> pa.Table:
    neurons = np.arange(len(som.hits))
    terms, weights = dominant_terms(som.grid.weights(), _DOMINANT_TERMS)
    present = weights > 0
    offsets = np.append(0, np.cumsum(present.sum(axis=1)))
    summed_terms, sums = from_csr(som.grid.sums)
    return pa.table(
        {
            "neuron": neurons,
            "row": neurons // som.grid.side,
            "column": neurons % som.grid.side,
            "documents": som.hits,
            **{level: null_if_negative(getattr(som, level)) for level in LEVELS},
            "terms": list_column(offsets, names.take(terms[present])),
            "weights": list_column(offsets, weights[present]),
            "summed_terms": summed_terms,
            "sums": sums,
        }
    )


def _fold_in(context: Context) -> Summary:
    counts, scratch = FieldCounts.of(context.inputs, _FIELD), context.scratch
    terms = context.earlier.table(SOM_TERMS).read()["number"].to_numpy()
    levels = context.earlier.table(SOM_NEURONS).read(LEVELS)
    _save_patches(stored_grid(context.earlier).patches(), scratch)

    def place(rows: pa.Table) -> pa.Table:
        found = best_matches(map_rows(counts.matrix(rows), terms), _load_patches(scratch))
        placed = levels.take(null_if_negative(found.neurons))
        return placed.append_column("slot", rows["slot"]).append_column("key", rows["key"])

    context.patch_changed(CLUSTERS.of(_METHOD), counts.snapshot, place)
    return {}
