"""Addressed random numbers: a draw depends on what it is for, never on the draws before it.

Each address (seed, party, member, roll, day, attempt) gives a 64-bit key, and the key selects a
scrambling of the run numbers. Half of the key is a mask and half is an odd multiplier, and every
step can be undone, so no two runs share a draw. The fixed multiplier is from Chris Wellons's hash
prospector.
"""

from hashlib import blake2b

import numpy as np
from numpy import ndarray

from hardtack.ir.values import DrawSite

MIXER, HALF = np.uint32(0x7FEB352D), np.uint32(16)


def key(address: str, day: int, attempt: int) -> int:
    """The mask in the high 32 bits, and the multiplier in the low."""
    digest = blake2b(f"{address}\n{day}\n{attempt}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") | 1


def address_of(site: DrawSite, seed: int, member: int) -> str:
    name = site.members[member] if member < len(site.members) else ""
    return f"{seed}\n{site.party}\n{name}\n{site.address}"


def run_keys(runs: ndarray) -> ndarray:
    """A different well-mixed number for each run number."""
    keys = runs.astype(np.uint32)
    for turn in range(3):
        keys = draw(keys, "runs", 0, turn)
        keys ^= keys >> HALF
    return keys


def draw(keys: ndarray, address: str, day: int, attempt: int) -> ndarray:
    """For each run's key, a uniform whole number below 2**32."""
    mask, factor = map(np.uint32, divmod(key(address, day, attempt), 1 << 32))
    bits = keys ^ mask
    bits *= MIXER
    bits ^= bits >> HALF
    bits *= factor
    return bits
