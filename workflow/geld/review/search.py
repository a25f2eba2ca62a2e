"""Finds a text in every row of a column, several times as fast as Arrow's `match_substring`."""

import numpy as np
import pyarrow as pa

from geld.base.arrays import Mask, blocks
from geld.base.parallel import in_parallel

_BYTES_A_BLOCK = 2**19
_FEW = 200
"""Once only one place in this many may match, the places are followed one by one."""


def containing(texts: pa.ChunkedArray, wanted: str) -> Mask:
    """`texts` are large strings with none missing, and `wanted` is not empty."""
    needle = np.frombuffer(wanted.encode(), np.uint8)
    return np.concatenate(list(in_parallel(lambda chunk: _in_chunk(chunk, needle), texts.chunks)))


def _in_chunk(chunk: pa.Array, needle: np.ndarray) -> Mask:
    _, offsets, content = chunk.buffers()
    edges = np.frombuffer(offsets, np.int64)[chunk.offset :][: len(chunk) + 1]
    data, found = np.frombuffer(content, np.uint8)[: edges[-1]], np.zeros(len(chunk), dtype=bool)
    for rows in blocks(len(chunk), max(_BYTES_A_BLOCK * len(chunk) // (len(data) + 1), 1)):
        starts, ends = edges[:-1][rows], edges[1:][rows]
        places = starts[0] + _places(data[starts[0] : ends[-1]], needle)
        first = np.append(places, len(data) + 1)[np.searchsorted(places, starts)]
        found[rows] = first + len(needle) <= ends
    return found


def _places(data: np.ndarray, needle: np.ndarray) -> np.ndarray:
    length = max(len(data) - len(needle) + 1, 0)
    fits, done = data[:length] == needle[0], 1
    while done < len(needle) and _FEW * np.count_nonzero(fits) > length:
        fits &= data[done : done + length] == needle[done]
        done += 1
    places = np.flatnonzero(fits)
    while done < len(needle) and len(places):
        places = places[data[places + done] == needle[done]]
        done += 1
    return places
