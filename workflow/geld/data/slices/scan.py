"""A scan statistic (Kulldorff 1997) over the parts and ranges of each facet.

A candidate's evidence is the log-likelihood ratio of its own rate of disputes against the rate that
chance gives its rows. By the Chernoff bound, chance exceeds evidence t with probability at most
exp(-t), so a threshold of log(candidates / alpha) keeps false discoveries below alpha.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.data.slices.disputes import Disputes
from geld.data.slices.facets import FEWEST_ROWS, Facet

_ALPHA = 0.02
"""The chance of naming any slice in data that has none."""
_LEAST_ODDS_RATIO = 3.0
_LEAST_EXCESS = 0.15
"""With enough rows any difference is significant, so a slice must also differ by this much."""
_GROSS_EXCESS = 0.5
_MOST_SHARE = 0.5
_MOST_CLASSES = 30
_NEARLY_AS_GOOD = 0.85
_SORTED_BY_LABEL = 0.5
_PREFERENCE = ("value", "folder", "range", "rows", "cluster")


@dataclass(frozen=True)
class Slice:
    facet: Facet
    first: int
    last: int
    """It holds the facet's parts from `first` to `last`, both included."""
    evidence: float
    rows: Mask


def find_slices(
    facets: Sequence[Facet], disputes: Disputes, weights: Floats | None = None, most: int = 10
) -> list[Slice]:
    """The slices, the best supported first. A row that is in several belongs to the first.

    `weights` say how many independent observations each row is worth.
    """
    weights = np.ones(len(disputes.disputed)) if weights is None else weights
    budget = np.log(max(len(facets), 1) / _ALPHA)
    slices: list[Slice] = []
    left = np.ones(len(weights), dtype=bool)
    while facets and len(slices) < most and left.mean() >= _MOST_SHARE:
        rest = disputes.take(left) if slices else disputes
        their_weights = weights[left]
        found = [_best_of(facet, left, rest, their_weights, budget) for facet in facets]
        if not (candidates := [each for each in found if each is not None]):
            break
        slices.append(_most_telling(candidates))
        left &= ~slices[-1].rows
        facets = [each.facet for each in candidates]
    return slices


def _most_telling(candidates: list[Slice]) -> Slice:
    """An annotator names the cause better than the run of rows that they happened to label."""
    best = max(candidates, key=lambda each: each.evidence)
    alike = [
        each
        for each in candidates
        if each.evidence >= _NEARLY_AS_GOOD * best.evidence
        and 2 * (each.rows & best.rows).sum() >= best.rows.sum()
    ]

    def preference(each: Slice) -> tuple[bool, bool, int, float]:
        named = each.facet.tells_origin and each.facet.kind != "rows"
        kind = "value" if each.first == each.last and named else each.facet.kind
        return not named, kind == "cluster", _PREFERENCE.index(kind), -each.evidence

    return min(alike, key=preference)


def _best_of(
    facet: Facet, left: Mask, disputes: Disputes, weights: Floats, budget: float
) -> Slice | None:
    """The facet's best slice among the rows that are `left`, if it has one."""
    parts = facet.parts[left].astype(np.int64)
    parts += 1  # Part 0 gathers the rows that are in none.
    n_parts = len(facet.firsts) + 1

    def summed(values: Array) -> Array:
        return np.bincount(parts, weights * values, n_parts)

    sizes, seen = np.bincount(parts, weights, n_parts).astype(float), summed(disputes.disputed)
    by_prediction = np.array([sizes, seen, summed(disputes.chance_by_prediction)])
    by_label = np.array([sizes, seen, summed(disputes.chance_by_label)])
    follows_label = _explained_share(parts, disputes.given) > _SORTED_BY_LABEL
    # A part may just be rich in a hard class, so its disputes must exceed what its labels explain
    # too. Numbers are excepted, since wild ones fill a decile of their own.
    nulls = [by_prediction, by_label] if disputes.has_classes or follows_label else [by_prediction]
    found = [_Scan(nulls, len(facet.lasts), _LEAST_EXCESS).best(budget)]
    is_origin = facet.tells_origin and facet.kind != "rows"
    if is_origin and not follows_label:
        # The label that a source gives by default may be one that hardly any other row has.
        found.append(_Scan([by_prediction], len(facet.lasts), _GROSS_EXCESS).best(budget))
    if (is_origin or facet.kind == "value") and not follows_label:
        found += _in_single_classes(facet, parts, sizes, disputes, weights, budget)
    if not (ranges := [each for each in found if each is not None]):
        return None
    evidence, first, last = max(ranges)
    rows = (facet.parts >= first - 1) & (facet.parts <= last - 1) & left
    return Slice(facet, first - 1, last - 1, evidence, rows)


def _in_single_classes(
    facet: Facet, parts: Integers, sizes: Floats, disputes: Disputes, weights: Floats, budget: float
) -> Iterator[tuple[float, int, int] | None]:
    """A source that gets only one of many classes wrong stands out only among that class's rows."""
    class_sizes = np.bincount(disputes.predicted, weights)
    classes = np.argsort(-class_sizes, kind="stable")[:_MOST_CLASSES]
    for predicted in classes[class_sizes[classes] >= 3 * FEWEST_ROWS]:
        rows = np.flatnonzero(disputes.predicted == predicted)
        values = (1, disputes.disputed[rows], disputes.chance_by_prediction[rows])
        counts = np.array([np.bincount(parts[rows], weights[rows] * v, len(sizes)) for v in values])
        scan = _Scan([counts], len(facet.lasts), _GROSS_EXCESS)
        if found := scan.best(budget + np.log(len(classes))):
            span = slice(found[1], found[2] + 1)
            share = sizes[span].sum() / sizes.sum()
            # Where a class is rare, the few rows that are taken for it are the model's mistakes.
            if share <= _MOST_SHARE and counts[0, span].sum() >= 0.5 * share * counts[0].sum():
                yield found


def _explained_share(parts: Integers, strata: Integers) -> float:
    """How much more often than chance two rows of one part have the same stratum, from 0 to 1."""
    step = max(len(parts) // 20_000, 1)
    # NumPy sorts 16-bit numbers by their digits, in linear time.
    parts, strata = parts[::step].astype(np.uint16), strata[::step]
    in_order = strata[np.argsort(parts, kind="stable")]
    by_chance = np.square(np.bincount(strata) / len(strata)).sum()
    return float(((in_order[1:] == in_order[:-1]).mean() - by_chance) / max(1 - by_chance, 1e-9))


@dataclass(frozen=True)
class _Scan:
    nulls: list[Array]
    """For each way to explain disputes by chance, a (3, parts) array: the rows of each part, their
    disputes, and the disputes that chance explains. A slice must stand out under all of them."""
    n_ordered: int
    """Parts 1 to `n_ordered` can be joined into ranges. Part 0 is never a candidate."""
    least_excess: float

    def best(self, budget: float) -> tuple[float, int, int] | None:
        """The evidence, and the first and last part, of the best candidate that is significant."""
        firsts, lasts = self._candidates()
        evidence = self._evidence(firsts, lasts)
        at = int(evidence.argmax())
        if evidence[at] <= budget + np.log(len(firsts)):
            return None
        first, last = int(firsts[at]), int(lasts[at])
        if last <= self.n_ordered:  # Not every length was tried, so each end may move a little.
            for _ in range(2):
                others = np.arange(1, last + 1)
                first = int(others[self._evidence(others, np.array(last)).argmax()])
                others = np.arange(first, self.n_ordered + 1)
                last = int(others[self._evidence(np.array(first), others).argmax()])
        return float(self._evidence(np.array([first]), np.array([last]))[0]), first, last

    def _candidates(self) -> tuple[Integers, Integers]:
        """Every part, and ranges whose lengths grow by a third and which overlap by most."""
        firsts = [np.arange(1, self.nulls[0].shape[1])]
        lasts = [firsts[0]]
        length = 2
        while length < self.n_ordered:
            starts = np.arange(1, self.n_ordered - length + 2, max(length // 8, 1))
            firsts.append(starts)
            lasts.append(starts + length - 1)
            length += max(length // 3, 1)
        return np.concatenate(firsts), np.concatenate(lasts)

    def _evidence(self, firsts: Integers, lasts: Integers) -> Floats:
        least = self._under(self.nulls[0], firsts, lasts)
        for null in self.nulls[1:]:
            if least.any():
                least = np.minimum(least, self._under(null, firsts, lasts))
        return least

    def _under(self, null: Array, firsts: Integers, lasts: Integers) -> Floats:
        """It is 0 for a candidate that is too small, too large, or too much like the rest."""
        firsts, lasts = np.broadcast_arrays(firsts, lasts)
        sums = null.cumsum(axis=1)
        inside = sums.take(lasts, axis=1) - sums.take(firsts - 1, axis=1)
        outside = sums[:, -1:] - inside
        seen, expected = _rates(inside)
        seen_outside, expected_outside = _rates(outside)
        # The slice has raised the expected rates itself. The other rows show by how much.
        odds = _odds(expected) * np.minimum(_odds(seen_outside) / _odds(expected_outside), 1)
        usual = np.maximum(odds / (1 + odds), seen_outside)
        stands_out = (_odds(seen) >= _LEAST_ODDS_RATIO * _odds(usual)) & (seen > expected)
        stands_out &= seen - usual >= self.least_excess
        stands_out &= (inside[0] >= FEWEST_ROWS) & (inside[0] <= _MOST_SHARE * sums[0, -1])
        if not stands_out.any():
            return np.zeros(stands_out.shape)
        evidence = inside[0] * _divergence(seen, expected)
        evidence += (
            (seen_outside < expected_outside)
            * outside[0]
            * _divergence(seen_outside, expected_outside)
        )
        return np.where(stands_out, evidence, 0)


def _rates(counts: Floats) -> tuple[Floats, Floats]:
    """The seen and the expected rate of disputes, kept away from 0 and 1."""
    sizes = np.maximum(counts[0], 0) + 1
    return (np.maximum(counts[1], 0) + 0.5) / sizes, (np.maximum(counts[2], 0) + 0.5) / sizes


def _odds(rates: Floats) -> Floats:
    return rates / np.maximum(1 - rates, 1e-9)


def _divergence(seen: Floats, expected: Floats) -> Floats:
    """The Kullback-Leibler divergence between two coins."""
    seen, expected = seen.clip(1e-9, 1 - 1e-9), expected.clip(1e-9, 1 - 1e-9)
    return seen * np.log(seen / expected) + (1 - seen) * np.log((1 - seen) / (1 - expected))
