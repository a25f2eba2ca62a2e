"""The audit: a random sample that people check, and the share of wrong labels that it measures."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from geld.base.arrays import Floats, Integers, Mask
from geld.base.seeds import Seeds
from geld.detect.evidence import Checks

FEWEST_ROWS = 30
"""Fewer answers give no interval. Rows that were checked for other reasons could pass for them."""
FIRST_ROUND = 100
"""So many rows of the audit are asked for before any other."""
USUAL_ROWS = 200


def audit_order(labels: Integers, seed: int) -> Integers:
    """A random order of the rows, from 1, whatever the models or the reviewers say.

    Corrected labels get another. In the old one, the rows that come first are those put right.
    """
    stream = zlib.crc32(np.asarray(labels, dtype="<i8").tobytes())
    return 1 + Seeds(seed).generator("audit", stream).permutation(len(labels))


@dataclass(frozen=True)
class Audit:
    """The first rows of the audit's order, as far as people have worked through them."""

    rows: Integers
    """The answered ones among the first rows of the order."""
    skipped: int
    """How many of those first rows have no answer."""

    @classmethod
    def among(cls, checks: Checks) -> "Audit | None":
        """As many first rows as give the narrowest interval, which each gap in them widens."""
        if not checks.answered.any():
            return None
        rows = np.argsort(checks.order)
        answers = np.cumsum(checks.answered[rows])
        lengths = np.arange(1, len(rows) + 1)
        widths = 1 - answers / lengths + 2 / np.sqrt(answers + 1)
        # With many gaps, the answers must crowd the first rows far more than those of rows that
        # were checked for other reasons would by chance: by five standard deviations.
        usual = answers[-1] / len(rows)
        deviation = np.sqrt(lengths * usual * (1 - usual) * (1 - lengths / len(rows)))
        crowded = (answers - usual * lengths > 5 * deviation) & (4 * answers >= lengths)
        worked_through = crowded | (4 * answers >= 3 * lengths)
        enough = (answers >= min(FEWEST_ROWS, len(rows))) & worked_through
        if not enough.any():
            return None
        first = rows[: 1 + int(np.where(enough, widths, np.inf).argmin())]
        return cls(first[checks.answered[first]], int((~checks.answered[first]).sum()))

    def rate(
        self, chance: Floats, wrong: Mask, answered: Mask
    ) -> tuple[float, tuple[float, float]]:
        """The share of labels that this reviewer would change, and its 95% interval.

        This is prediction-powered inference: the mean `chance` of all rows, corrected by how far
        off it is in the sample. A row's chance must not rest on its own answer. Poor chances widen
        the interval and do not bias it.
        """
        from scipy.special import betaincinv

        seen, expected, n = wrong[self.rows].astype(float), chance[self.rows], len(self.rows)
        residuals = seen - _trust(expected, seen) * (expected - chance.mean())
        rate = float(np.clip(residuals.mean(), 0, 1))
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


def _trust(expected: Floats, seen: Floats) -> Floats:
    """For each row, the slope of `seen` on `expected` among the other rows, from 0 to 1.

    A slope that was fitted on the row itself would hide part of its residual.
    """
    own_share = len(seen) / max(len(seen) - 1, 1)
    spread = expected - expected.mean()
    products, squares = spread * (seen - seen.mean()), spread**2
    slopes = (products.sum() - own_share * products) / (squares.sum() - own_share * squares + 1e-9)
    return np.asarray(np.clip(slopes, 0, 1))


def consistency(agreed: Sequence[bool]) -> dict[str, int] | None:
    """The summary's `consistency`, from whether each second answer was the same as the first."""
    if not agreed:
        return None
    return {"asked_twice": len(agreed), "disagreed": len(agreed) - sum(agreed)}


def consistency_line(summary: Mapping[str, Any]) -> str | None:
    """The summary's `consistency` in words, if any row was asked twice."""
    if not (facts := summary.get("consistency")):
        return None
    asked, disagreed = facts["asked_twice"], facts["disagreed"]
    if not disagreed:
        return (
            f"You gave the same answer to all {asked:,} rows that were asked twice. So few cannot "
            "rule out some slips, which the audit would count as wrong labels."
        )
    return (
        f"You gave another answer to {disagreed:,} of {asked:,} rows that were asked twice. The "
        f"audit counts your own slips as wrong labels, and by this they are about "
        f"{disagreed / asked / 2:.0%} of your answers."
    )
