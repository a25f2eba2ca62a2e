"""Finds a text in every row of a column, several times as fast as Arrow's `match_substring`."""

import numpy as np
import pyarrow as pa

from geld.base.arrays import Array, Integers, Mask, blocks
from geld.base.hardware.threads import in_parallel

_BYTES_A_BLOCK = 2**19
_FEW = 200
"""Once only one place in this many may match, the places are followed one by one."""

Needle = list[tuple[int, np.uint8]]
"""Each byte of the text after its position, the rarest first."""


def containing(texts: pa.ChunkedArray, wanted: str) -> Mask:
    """`texts` are large strings with none missing, and `wanted` is not empty."""
    needle = np.frombuffer(wanted.encode(), np.uint8)
    counts = np.bincount(_bytes(texts.chunk(0))[0][:_BYTES_A_BLOCK], minlength=256)
    rarest = [(at, needle[at]) for at in np.argsort(counts[needle], kind="stable").tolist()]
    return np.concatenate(list(in_parallel(lambda chunk: _in_chunk(chunk, rarest), texts.chunks)))


def _bytes(chunk: pa.Array) -> tuple[Array, Integers]:
    """All texts in a row, and where each starts and the last one ends."""
    _, offsets, content = chunk.buffers()
    edges = np.frombuffer(offsets, np.int64)[chunk.offset :][: len(chunk) + 1]
    return np.frombuffer(content, np.uint8)[: edges[-1]], edges


def _in_chunk(chunk: pa.Array, needle: Needle) -> Mask:
    (data, edges), found = _bytes(chunk), np.zeros(len(chunk), dtype=bool)
    for rows in blocks(len(chunk), max(_BYTES_A_BLOCK * len(chunk) // (len(data) + 1), 1)):
        own = edges[rows.start : rows.stop + 1]
        found[rows] = _in_block(data[own[0] : own[-1]], own - own[0], needle)
    return found


def _in_block(data: Array, edges: Integers, needle: Needle) -> Mask:
    length, starts, ends = max(len(data) - len(needle) + 1, 0), edges[:-1], edges[1:]
    # One more, which never fits, for the last rows to start at.
    fits = np.ones(length + 1, dtype=bool)
    fits[length] = False
    for done, (at, byte) in enumerate(needle, start=1):
        fits[:length] &= data[at : at + length] == byte
        if _FEW * np.count_nonzero(fits) <= length:
            places = np.flatnonzero(fits)
            for later, other in needle[done:]:
                places = places[data[places + later] == other]
            first = np.append(places, len(data) + 1)[np.searchsorted(places, starts)]
            few: Mask = first + len(needle) <= ends
            return few
    # A match that runs over the end of a row is none.
    crossing = (ends[:, None] - np.arange(1, len(needle))).ravel()
    fits[crossing[(crossing >= 0) & (crossing < length)]] = False
    many: Mask = np.logical_or.reduceat(fits, np.minimum(starts, length)) & (starts < ends)
    return many
