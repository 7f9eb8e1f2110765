"""A document's permanent integer key, and the shard that it falls in. Both follow from its id alone."""

from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, Column

SLOT_BITS = 31
HASHED = 1 << 62  # above every numeric id, so the two kinds of key never meet


def keys_of(ids: Column) -> Array:
    """A numeric id, such as a PMID, is its own key. Any other id is hashed to 62 bits."""
    numeric = pc.match_substring_regex(ids, r"^[1-9][0-9]{0,17}$")
    keys = pc.if_else(numeric, ids, "0").cast(pa.int64()).to_numpy().copy()
    keys[keys == 0] = [
        int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) % HASHED + HASHED
        for text in ids.filter(pc.invert(numeric)).to_pylist()
    ]
    return keys


def scramble(keys: Array) -> Array:
    """The SplitMix64 finaliser: consecutive keys become unrelated unsigned 64-bit numbers."""
    mixed = keys.astype(np.uint64)
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB
    return mixed ^ (mixed >> 31)


def slots_of(keys: Array) -> Array:
    """Slots spread keys evenly over 0..2³¹. A shard is a range of slots, and so a random sample."""
    return (scramble(keys) >> (64 - SLOT_BITS)).astype(np.int32)


def shard_of(slots: Array, shards: int | Array) -> Array:
    return (slots.astype(np.int64) * shards) >> SLOT_BITS


def slot_range(shard: int, shards: int) -> tuple[int, int]:
    """The first slot of a shard, and the first beyond it."""
    return -((-shard << SLOT_BITS) // shards), -((-(shard + 1) << SLOT_BITS) // shards)
