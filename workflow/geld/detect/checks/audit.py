"""The audit: a random sample that people check, and the share of wrong labels that it measures."""

import zlib
from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats, Integers, Mask
from geld.base.seeds import Seeds
from geld.detect.evidence import Checks

FEWEST_ROWS = 30
"""Fewer answers give no interval. Rows that were checked for other reasons could pass for them."""
USUAL_ROWS = 200


def audit_order(labels: Integers, seed: int) -> Integers:
    """A random order of the rows, from 1, whatever the models or the reviewers say.

    Corrected labels get another. In the old one, the rows that come first are those put right.
    """
    stream = zlib.crc32(np.asarray(labels, dtype="<i8").tobytes())
    return 1 + Seeds(seed).generator("audit", stream).permutation(len(labels))


@dataclass(frozen=True)
class Audit:
    rows: Integers
    """The answered ones among the first rows of the order."""
    skipped: int
    """How many of those first rows have no answer."""

    @classmethod
    def among(cls, checks: Checks) -> "Audit | None":
        """As many first rows as give the narrowest interval, which each gap in them widens."""
        rows = np.argsort(checks.order)
        answers = np.cumsum(checks.answered[rows])
        lengths = np.arange(1, len(rows) + 1)
        widths = 1 - answers / lengths + 2 / np.sqrt(answers + 1)
        enough = (answers >= min(FEWEST_ROWS, len(rows))) & (4 * answers >= 3 * lengths)
        if not enough.any():
            return None
        first = rows[: 1 + int(np.where(enough, widths, np.inf).argmin())]
        return cls(first[checks.answered[first]], int((~checks.answered[first]).sum()))

    def rate(
        self, chance: Floats, wrong: Mask, answered: Mask
    ) -> tuple[float, tuple[float, float]]:
        """The share of wrong labels, and its 95% interval.

        This is prediction-powered inference: the mean `chance` of all rows, corrected by how far
        off it is in the sample. A row's chance must not rest on its own answer. Poor chances widen
        the interval and do not bias it.
        """
        from scipy.special import betaincinv

        seen, expected, n = wrong[self.rows].astype(float), chance[self.rows], len(self.rows)
        spread = expected - expected.mean()
        trust = np.clip(spread @ seen / (spread @ spread + 1e-9), 0, 1)
        residuals = seen - trust * expected
        rate = float(np.clip(trust * chance.mean() + residuals.mean(), 0, 1))
        # Surprises are too rare for their variance to be known, so two more are imagined.
        variance = (n * residuals.var() + 2) / (n + 2) / n
        centre = (n * rate + 2) / (n + 4)
        worth = max(centre * (1 - centre) / variance, n) / max(1 - n / len(chance), 1e-9)
        # The exact binomial interval of a plain sample that is worth as much, less half its slack.
        hits, misses = rate * worth, (1 - rate) * worth
        low = betaincinv(hits + 0.25, misses + 0.75, 0.025) if hits else 0.0
        high = betaincinv(hits + 0.75, misses + 0.25, 0.975) if misses else 1.0
        # People skip rows for a reason, so those may be all right or all wrong.
        gap = self.skipped / (n + self.skipped)
        least, most = np.mean(wrong & answered), np.mean(wrong | ~answered)
        low, rate, high = np.clip([low * (1 - gap), rate, high * (1 - gap) + gap], least, most)
        return float(rate), (float(min(low, rate)), float(max(high, rate)))
