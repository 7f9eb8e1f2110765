"""Between Arrow list columns and NumPy or CSR arrays, with no Python loop over rows."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[Any]
type Column = pa.Array | pa.ChunkedArray


def list_offsets(column: Column) -> Array:
    """Where each row starts in the flattened column, and where the last ends. A null list is empty."""
    offsets = np.zeros(len(column) + 1, np.int64)
    np.cumsum(pc.list_value_length(column).fill_null(0).to_numpy(), out=offsets[1:])
    return offsets


def list_values(column: Column) -> Array:
    """The flattened values of a list column. Always writable: Numba compiles anew for a read-only array."""
    return np.require(pc.list_flatten(column).to_numpy(zero_copy_only=False), requirements="W")


def list_column(offsets: Array, values: Array | pa.Array) -> pa.ListArray:
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), pa.array(values))


def to_csr(indices: Column, values: Column, width: int) -> csr_array:
    """One CSR row per table row."""
    parts = list_values(values), list_values(indices), list_offsets(indices).astype(np.int32)
    return csr_array(parts, shape=(len(indices), width))


def from_csr(matrix: csr_array) -> tuple[pa.ListArray, pa.ListArray]:
    """The index and value columns of a CSR matrix."""
    indices = matrix.indices.astype(np.int32, copy=False)
    return list_column(matrix.indptr, indices), list_column(matrix.indptr, matrix.data)


def to_dense(column: Column, width: int) -> Array:
    return list_values(column).reshape(len(column), width)


def from_dense(matrix: Array) -> pa.ListArray:
    rows, width = matrix.shape
    return list_column(np.arange(rows + 1) * width, matrix.ravel())


def row_numbers(offsets: Array) -> Array:
    """The row of each flattened value."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def ranks_within(sorted_groups: Array) -> Array:
    """Each entry's place in its run of equal values, from 0."""
    return np.arange(len(sorted_groups)) - np.searchsorted(sorted_groups, sorted_groups)


def unit_vectors(vectors: Array) -> Array:
    """Each row at length 1. A row of zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def locate(sorted_keys: Array, wanted: Array) -> Array:
    """The position of each wanted key in `sorted_keys`, or -1."""
    if len(sorted_keys) == 0:
        return np.full(len(wanted), -1)
    positions = np.minimum(np.searchsorted(sorted_keys, wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[positions] == wanted, positions, -1)


def null_if_negative(labels: Array) -> pa.Array:
    return pa.array(labels.astype(np.int32), mask=labels < 0)
