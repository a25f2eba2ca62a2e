"""Finds the rows of one version of an input in another."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from geld.base.arrays import Integers, Mask
from geld.reviewing.rows.fingerprints import Hashes, combined

Pairs = tuple[Integers, Integers]
"""Positions in the old version, and the positions of the same rows in the new."""
_Rule = Literal["unique", "as many", "any"]
_FEWEST_TO_JUDGE = 10
"""Fewer pairs of rows cannot show that a whole column was rewritten."""


@dataclass(frozen=True)
class Side:
    """One version's rows, as hashes. Both versions have the same columns, in the same order."""

    ids: Hashes | None
    """None if the ids are only the rows' numbers."""
    labels: Hashes
    parts: list[Hashes]
    """What the rows hold."""
    hints: list[Hashes]
    """Further columns, which may tell equal rows apart."""

    def __len__(self) -> int:
        return len(self.labels)


def match_rows(old: Side, new: Side, variety: int, dropped: Mask) -> Integers:
    """For each new row, its position among the old ones, or -1 if it has none.

    Rows with ids are matched by id where their content agrees, and otherwise by a content that
    only one row has. Rows without ids are matched by content, and equal rows in their order.

    `variety` is the number of different rows in the old version, counting columns that the new one
    lacks. `dropped` marks the old rows that reviewers dropped, which are the first to be missing.
    """
    found = np.full(len(new), -1)
    free = np.ones(len(old), dtype=bool)

    def take(old_keys: Hashes, new_keys: Hashes, rule: _Rule) -> None:
        olds, news = np.flatnonzero(free), np.flatnonzero(found < 0)
        if rule == "any":
            olds = olds[np.argsort(dropped[olds], kind="stable")]
        before, after = _pairs(old_keys[olds], new_keys[news], rule)
        found[news[after]] = olds[before]
        free[olds[before]] = False

    stable = _stable_parts(old, new, variety)
    if not stable:
        if old.ids is not None and new.ids is not None:
            take(old.ids, new.ids, "unique")
        return found
    before, after = (combined(side.parts[at] for at in stable) for side in (old, new))
    is_telling = _tells_rows_apart(before, variety)
    if old.ids is not None and new.ids is not None:
        take(combined([old.ids, before]), combined([new.ids, after]), "unique")
        if is_telling and free.any():
            olds, news = _pairs(before, after, "unique")
            is_open = free[olds] & (found[news] < 0)
            found[news[is_open]] = olds[is_open]
    elif is_telling:
        for old_hint, new_hint in zip(old.hints, new.hints, strict=True):
            take(combined([before, old_hint]), combined([after, new_hint]), "unique")
        labelled = combined([before, old.labels]), combined([after, new.labels])
        take(*labelled, "as many")
        take(before, after, "as many")
        take(*labelled, "any")
        take(before, after, "unique")
    return found


def _stable_parts(old: Side, new: Side, variety: int) -> list[int]:
    """All parts but those that changed in most rows, such as the time of an export."""
    every = list(range(len(old.parts)))
    least = max(min(len(old), len(new)) // 2, _FEWEST_TO_JUDGE)
    if len(every) < 2 or pd.Index(combined(new.parts)).isin(combined(old.parts)).sum() >= least:
        return every
    for olds, news in _trial_pairs(old, new):
        if len(olds) >= least:
            same = [at for at in every if np.mean(old.parts[at][olds] == new.parts[at][news]) > 0.5]
            if 2 * len(same) >= len(every):
                content = combined(old.parts[at] for at in same)
                if _tells_rows_apart(content, variety):
                    return same
    return every


def _trial_pairs(old: Side, new: Side) -> Iterator[Pairs]:
    """Rows that may be the same: by id, by each part alone, and by all parts but one."""
    if old.ids is not None and new.ids is not None:
        yield _pairs(old.ids, new.ids, "unique")
        return
    for before, after in zip(old.parts, new.parts, strict=True):
        yield _pairs(before, after, "unique")
    for left_out in range(len(old.parts)):
        rest = ([*side.parts[:left_out], *side.parts[left_out + 1 :]] for side in (old, new))
        before, after = map(combined, rest)
        yield _pairs(before, after, "unique")


def _tells_rows_apart(content: Hashes, variety: int) -> bool:
    return len(pd.unique(content)) >= 0.9 * variety


def _pairs(old: Hashes, new: Hashes, rule: _Rule) -> Pairs:
    """Pairs the first old row of each key with the first new one, and so on.

    Under "unique" a key counts only if each side has it once, and under "as many" only if both
    have it equally often.
    """
    codes, keys = pd.factorize(np.concatenate([old, new]))
    sides = codes[: len(old)], codes[len(old) :]
    counts = [np.bincount(side, minlength=len(keys)) for side in sides]
    wanted = np.minimum(*counts)
    if rule != "any":
        wanted[counts[0] != counts[1]] = 0
    if rule == "unique":
        wanted[wanted > 1] = 0

    def first_of_each(side: Integers, count: Integers) -> Integers:
        order = np.argsort(side, kind="stable")
        place = np.arange(len(side)) - (np.cumsum(count) - count)[side[order]]
        chosen: Integers = order[place < wanted[side[order]]]
        return chosen

    return first_of_each(sides[0], counts[0]), first_of_each(sides[1], counts[1])
