"""Texts that differ by a few characters, such as a message and its corrected spelling."""

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Integers, blocks
from geld.base.hardware.threads import in_parallel
from geld.data.duplicates.numbering import components

_CHARACTERS_AN_EDIT, _SHORTEST = 20, 12
"""The shortest texts may differ by one edit, and each further 20 characters allow another."""
_HASHES, _LEAST_SHARED, _WINDOW = 16, 6, 3
_MOST_EDITS = 250
"""However long the texts are, which keeps the time of a comparison linear in their length."""
_CHARACTERS_A_BLOCK = 2**18
_LEAST_BOILERPLATE = 100
_MOST_VARIANTS, _MOST_SHARE = 16, 0.01
"""A set beyond both is a form that was filled in many times, which the models must learn from."""


def near_texts(texts: "pd.Series[str]") -> Integers:
    """For each of these distinct texts, the position of the first that it is a near copy of.

    MinHash proposes the pairs and the edit distance decides, so the time grows as N log N.
    """
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cpdist

    lengths = texts.str.len().to_numpy()
    ends = np.flatnonzero(np.diff(lengths.cumsum() // _CHARACTERS_A_BLOCK)) + 1
    parts = (texts.iloc[rows] for rows in np.split(np.arange(len(texts)), ends))
    pairs = _alike(np.vstack(list(in_parallel(_signatures, parts))))
    strings = texts.to_numpy(dtype=object)
    own_lengths = lengths.copy()
    if (long := lengths > _LEAST_BOILERPLATE)[pairs].any():
        own_lengths[long] -= _boilerplate(strings[long])
    longer = own_lengths[pairs].max(axis=0)
    allowed = np.minimum((longer - _SHORTEST) // _CHARACTERS_AN_EDIT + 1, _MOST_EDITS)
    possible = np.abs(lengths[pairs[0]] - lengths[pairs[1]]) <= allowed
    pairs, allowed = pairs[:, possible], allowed[possible]
    close = np.zeros(len(allowed), dtype=bool)
    for block in blocks(len(allowed), 2**16):
        sides = (strings[each].tolist() for each in pairs[:, block])
        edits = cpdist(*sides, scorer=Levenshtein.distance, score_cutoff=allowed[block].max())
        close[block] = edits <= allowed[block]
    sets = components(len(texts), pairs[:, close])
    _, first, sizes = np.unique(sets, return_index=True, return_counts=True)
    forms = sizes > max(_MOST_VARIANTS, _MOST_SHARE * len(texts))
    return np.where(forms[sets], np.arange(len(texts)), first[sets])


def _boilerplate(texts: Array) -> Integers:
    """How many characters at the start and the end of each text it shares with many others.

    Those earn it no edits, or short messages under one long heading would all be near copies.
    """
    from rapidfuzz.distance import Prefix
    from rapidfuzz.process import cpdist

    total = np.zeros(len(texts), dtype=np.int64)
    if len(texts) <= _MOST_VARIANTS:
        return total
    for strings in (texts, np.array([text[::-1] for text in texts], dtype=object)):
        order = np.argsort(strings, kind="stable")
        # What the first and the last of a sorted run begin with, all between them begin with.
        firsts, lasts = strings[order[:-_MOST_VARIANTS]], strings[order[_MOST_VARIANTS:]]
        of_runs = cpdist(firsts.tolist(), lasts.tolist(), scorer=Prefix.similarity)
        runs = np.lib.stride_tricks.sliding_window_view(
            np.pad(of_runs, _MOST_VARIANTS), _MOST_VARIANTS + 1
        )
        shared = runs.max(axis=1).astype(np.int64)
        total[order] += np.where(shared >= _LEAST_BOILERPLATE, shared, 0)
    return total


def _signatures(texts: "pd.Series[str]") -> Array:
    """The MinHash of each text: its least run of four bytes, under each of several orders."""
    padded = [f"   {text}   ".encode() for text in texts.tolist()]
    starts = np.cumsum([0, *map(len, padded[:-1])])
    joined = b"".join(padded)
    runs = np.ndarray(len(joined) - 3, "<u4", joined, strides=1) * np.uint32(0x9E3779B1)
    runs ^= runs >> 15
    factors = np.random.default_rng(0).integers(2**32, size=_HASHES, dtype=np.uint32) | 1
    least = [np.minimum.reduceat(runs * factor, starts) for factor in factors]
    return np.column_stack(least).astype(np.uint16)


def _alike(signatures: Array) -> Integers:
    """The pairs that share much of their signatures, and lie close when sorted by a part."""
    count, found = len(signatures), []
    for start in range(_HASHES):
        part = signatures.take(range(start, start + 4), axis=1, mode="wrap")
        order = np.argsort(part.view("<u8")[:, 0], kind="stable")
        ordered = signatures[order]
        for step in range(1, _WINDOW + 1):
            at = np.flatnonzero((ordered[step:] == ordered[:-step]).sum(axis=1) >= _LEAST_SHARED)
            low, high = np.sort([order[at], order[at + step]], axis=0)
            found.append(low * count + high)
    return np.stack(np.divmod(np.unique(np.concatenate(found)), count))
