"""Matches a funder's own table of grants and papers with the corpus."""

from functools import partial

import pyarrow as pa

from litatlas.sources.files import stamp
from litatlas.sources.portfolios import Portfolio, read_portfolio
from litatlas.spark.tasks import broadcast
from litatlas.stages.context import Context
from litatlas.stages.step import Plan, Step, Summary
from litatlas.workspace.schemas.atlas import GRANT_PAPERS, GRANT_ROWS
from litatlas.workspace.schemas.corpus import DOCUMENTS


def steps(plan: Plan) -> list[Step]:
    if (path := plan.settings.report.grants) is None:
        return []
    writes = [GRANT_ROWS, GRANT_PAPERS]
    return [Step("report/grants", partial(_match, path), [DOCUMENTS], writes, {"file": stamp(path)})]


def _match(path: str, context: Context) -> Summary:
    documents, portfolio = context.inputs.table(DOCUMENTS), read_portfolio(path)
    shards = context.shards_for(len(documents))

    def task(shard: int) -> pa.Table:
        return sent.value.hits_in(documents.shard(shard, shards, Portfolio.COLUMNS))

    with broadcast(context.spark, portfolio) as sent:
        rows, papers = portfolio.resolve(pa.concat_tables(context.map(task, range(shards))))
    context.write(GRANT_ROWS, pa.Table.from_pylist(rows, GRANT_ROWS.schema))
    context.write(GRANT_PAPERS, pa.Table.from_pylist(papers, GRANT_PAPERS.schema))
    if unmatched := sum(row["reason"] is not None for row in rows):
        context.notes.append(
            f"{path}: {unmatched:,} of {len(rows):,} rows did not match. "
            "`litatlas export unmatched_grants` lists them."
        )
    return {"rows": len(rows), "unmatched": unmatched, "papers": len({link["key"] for link in papers})}
