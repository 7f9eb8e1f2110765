"""Counts of distinct rows, which add up over pieces and shards."""

from collections.abc import Iterable

import pyarrow as pa

_HELD_ROWS = 1 << 20


def counted(rows: pa.Table) -> pa.Table:
    """Each distinct row, with its `size`."""
    return (
        rows.group_by(rows.column_names).aggregate([([], "count_all")]).rename_columns({"count_all": "size"})
    )


def summed(parts: Iterable[pa.Table]) -> pa.Table:
    """One or more tables that `counted` made, as one. Memory follows the result, not the number of parts."""
    held: list[pa.Table] = []
    for part in parts:
        held.append(part)
        if sum(map(len, held[1:])) > len(held[0]) + _HELD_ROWS:
            held = [_merged(held)]
    return _merged(held)


def _merged(parts: list[pa.Table]) -> pa.Table:
    rows = pa.concat_tables(parts)
    sums = rows.group_by(rows.column_names[:-1]).aggregate([("size", "sum")])
    return sums.rename_columns({"size_sum": "size"})
