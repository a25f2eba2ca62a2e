"""Errors that follow a pattern, which labels alone cannot tell from classes that overlap.

The mixture counts only the errors that the labels give away. Where models dispute more labels than
that, either explanation may hold, so those rows get a chance of up to a half and no more.
"""

import numpy as np

from geld.base.arrays import Floats, Mask, at_labels, blocks, log_sum_exp
from geld.base.hardware.threads import for_each, in_parallel
from geld.detect.checks.verdict import LEAST_FLAGGED_CHANCE
from geld.detect.evidence import Evidence

MOST_CHANCE = 0.5
_ROWS_A_BIT = 24
"""With this many rows of a class for each bit of the choice among classes, a dispute is as often
the models' own fault as not. It halves the chance, which is then too low for a flag."""
_ALLOWANCE = 1.2
"""Patterned errors lie nearer the boundary than typical rows do, so the count runs low."""
_LEAST_SHARE = 0.15
"""Of the disputed rows. Errors that lie right at the boundary are not in the count at all."""


def disputed_count(evidence: Evidence) -> float:
    """How many rows are as typical of another class as its own rows are on average.

    This is the count of confident learning (Northcutt et al. 2021): for each label, the share that
    goes to another class among its rows that are typical of any.
    """
    labels, log_probs, sizes = evidence.labels, evidence.held_out, np.bincount(evidence.labels)
    parts = list(blocks(len(labels), max(2**17 // log_probs.shape[1], 1)))
    totals = np.concatenate(list(in_parallel(lambda block: log_sum_exp(log_probs[block]), parts)))
    own = np.exp(at_labels(log_probs, labels) - totals)
    usual = np.full(log_probs.shape[1], np.inf)
    np.divide(np.bincount(labels, own), sizes, out=usual[: len(sizes)], where=sizes > 0)
    typical, elsewhere = np.zeros((2, len(labels)))

    def count(block: slice) -> None:
        probs = np.exp(log_probs[block] - totals[block, None])
        typical[block] = (probs >= usual - 1e-9).any(axis=1)
        rival = np.where(probs >= usual - 1e-9, probs, -1).argmax(axis=1)
        disputed = probs.argmax(axis=1) != labels[block]
        elsewhere[block] = typical[block] * disputed * (rival != labels[block])

    for_each(count, parts)
    shares = np.bincount(labels, elsewhere) / np.maximum(np.bincount(labels, typical), 1)
    return float(sizes @ shares)


def pattern_chances(
    evidence: Evidence, slips: Floats, log_odds: Floats | None, open_rows: Mask
) -> Floats:
    """The chance of each label to be such an error, where the mixture gives it `slips`.

    `log_odds` rank the rows, and the last one of the count is just too unlikely to be flagged.
    Without them, all disputed rows are alike.
    """
    labels, sizes = evidence.labels, evidence.class_sizes
    disputed = open_rows & (evidence.held_out.argmax(axis=1) != labels)
    needed = _ROWS_A_BIT * max(np.log2(np.count_nonzero(sizes)), 1)
    most: Floats = MOST_CHANCE / (1 + (needed / sizes[labels]) ** 4)
    if log_odds is None:
        return np.where(disputed, most, 0.0)
    counted, n_disputed = _ALLOWANCE * disputed_count(evidence), int(disputed.sum())
    count = int(np.clip(counted, _LEAST_SHARE * n_disputed, n_disputed))
    if count <= (explained := _ALLOWANCE * _ALLOWANCE * slips.sum()):
        return np.zeros(len(labels))
    # The count takes in the models' own mistakes, which matter most if little else is left of it.
    most *= np.sqrt(1 - explained / count)
    last = np.partition(log_odds[disputed], -count)[-count]
    rising = LEAST_FLAGGED_CHANCE * np.exp(np.minimum(log_odds - last, 30))
    chances: Floats = disputed * most * rising / np.hypot(most, rising)
    return chances
