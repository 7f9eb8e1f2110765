"""64-bit hashes of a column of short texts, the same on every machine."""

import numpy as np
import pyarrow as pa

from litatlas.arrays import Array
from litatlas.jit import kernel
from litatlas.keys import scramble


def text_buffers(texts: pa.StringArray) -> tuple[Array, Array]:
    """Where each text starts among the letters, and the letters as UTF-8 bytes. Both are read-only."""
    _, offsets, letters = (memoryview(buffer or b"").toreadonly() for buffer in texts.buffers())
    starts = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    return starts, np.frombuffer(letters, np.uint8)


def text_hashes(texts: pa.StringArray) -> Array:
    """uint64. The hash of a null means nothing."""
    return scramble(_fnv1a(*text_buffers(texts)))


@kernel
def _fnv1a(starts: Array, letters: Array) -> Array:
    hashes = np.empty(max(len(starts) - 1, 0), np.uint64)
    for row in range(len(hashes)):
        value = np.uint64(0xCBF29CE484222325)
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            value = (value ^ letters[at]) * np.uint64(0x100000001B3)
        hashes[row] = value
    return hashes
