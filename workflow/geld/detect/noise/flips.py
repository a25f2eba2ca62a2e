"""The error model of tags: a row's tags are right, or one of them is flipped.

The odds that a row truly has a tag come from a logistic regression on the held-out models' odds, on
its other tags, and on how many other rows have its set of tags with and without that one. It is
fitted to the given tags through the chances of a flip.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.base.arrays import Floats, Integers, Mask
from geld.base.hardware.threads import in_parallel, serial_blas
from geld.detect.noise.decoys import most_rate, plain_rate, shift_to

_ROUNDS, _PARTNERS = 5, 16
_MOST_ROWS, _DECOYS = 20_000, 6000
_FITTED_RATE = 0.1
"""The fit takes at least this share of the rows to be wrong, or it would learn every flip as a
rare set of tags. Decoys then say how many are."""
_MOST_RATE = 0.6
_UNSEEN_SET = 0.3
"""The count of a set of tags that no other row has."""
_LEAST_COUNTED = 0.01
"""Flips that are less likely are left out of the counts of the sets, to save time."""
_PRIOR_FLIPS = 20


@dataclass(frozen=True)
class _Rows:
    marks: Mask
    logits: Floats
    sets: Floats
    """For each tag, the log-ratio of the counts of the row's set with it and without it."""

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(self.marks[rows], self.logits[rows], self.sets[rows])


def flips(marks: Mask, logits: Floats, n_known: int) -> Floats:
    """(N, 1 + T): the chance that each row is right, and then that each tag is flipped.

    It learns from the first `n_known` rows.
    """
    n_rows, n_tags = marks.shape
    rng = np.random.default_rng(0)
    sample = np.sort(rng.permutation(n_known)[:_MOST_ROWS])
    logits, keys = np.clip(logits, -8, 8).astype(np.float32), rng.integers(2**62, size=(n_tags,))
    model, (flipped, pulls) = _Model(marks[sample]), np.zeros((2, *marks.shape), dtype=np.float32)
    with serial_blas() as cores:
        for _ in range(_ROUNDS):
            set_counts = _SetCounts(marks, flipped, keys, n_known)
            rows = _Rows(marks, logits, set_counts.ratios(np.arange(n_rows)))
            pulls[sample] = model.fit(rows[sample], flipped[sample], cores)
            odds = model.odds(rows, pulls, cores)
            model.fit_rates(marks[sample], odds[sample])
            odds *= model.rates_of(marks)
            flipped = odds / (1 + odds.sum(axis=1, keepdims=True))
        right = 1 - flipped[:n_known].sum(axis=1, dtype=np.float64) + 1e-6
        sources = rng.choice(n_known, _DECOYS, p=right / right.sum())
        draws = np.log(model.rates_of(~marks[sources])) + rng.gumbel(size=(_DECOYS, n_tags))
        tags = draws.argmax(axis=1)
        changed = marks[sources] ^ np.equal.outer(tags, np.arange(n_tags))
        decoys = _Rows(changed, logits[sources], set_counts.ratios(sources, tags))
        of_decoys = model.odds(decoys, pulls[sources], cores) * model.rates_of(changed)
    total = odds.sum(axis=1, dtype=np.float64)
    rate = most_rate(total[:n_known], of_decoys.sum(axis=1))
    # The errors of one tag look mild beside decoys in tags that have none.
    likeliest, known = odds[:n_known].argmax(axis=1), odds[:n_known]
    by_tag = sum(
        plain_rate(known[:, tag] * (likeliest == tag), of_decoys[tags == tag, tag])
        for tag in np.unique(tags)
    )
    rate = float(np.clip(max(rate, by_tag), 1 / n_known / 2, _MOST_RATE))
    factor = np.exp(shift_to(np.log(total[:n_known]), rate))
    chances: Floats = (
        np.column_stack([np.ones(n_rows), factor * odds]) / (1 + factor * total)[:, None]
    )
    return chances


class _SetCounts:
    """How many rows truly have each set of tags, as far as the last round could tell."""

    def __init__(self, marks: Mask, flipped: Floats, keys: Integers, n_known: int) -> None:
        self._marks, self._keys = marks, keys
        self._own = np.bitwise_xor.reduce(keys * marks, axis=1)
        self._right, self._flipped = 1 - flipped.sum(axis=1), flipped * (flipped > _LEAST_COUNTED)
        self._right[n_known:] = self._flipped[n_known:] = 0
        rows, tags = np.nonzero(self._flipped)
        sets = np.r_[self._own, self._own[rows] ^ keys[tags]]
        self._sets, places = np.unique(sets, return_inverse=True)
        self._counts = np.bincount(places, np.r_[self._right, flipped[rows, tags]])

    def ratios(self, rows: Integers, changed: Integers | None = None) -> Floats:
        """The `sets` of these rows, as they are or with one tag `changed`. No row counts itself."""
        sets, marks = self._own[rows], self._marks[rows]
        own, others = self._right[rows], self._flipped[rows]
        if changed is not None:
            cells = np.arange(len(rows)), changed
            sets, marks[cells] = sets ^ self._keys[changed], ~marks[cells]
            own, others = others[cells], np.zeros_like(others)
            others[cells] = self._right[rows]
        distinct, places = np.unique(sets, return_inverse=True)
        with_own = self._count(distinct)[places] - own
        with_others = self._count(distinct[:, None] ^ self._keys)[places] - others
        logs = [np.log(np.maximum(each, 0) + _UNSEEN_SET) for each in (with_own, with_others)]
        return np.where(marks, logs[0][:, None] - logs[1], logs[1] - logs[0][:, None])

    def _count(self, sets: Integers) -> Floats:
        places = np.minimum(np.searchsorted(self._sets, sets), len(self._sets) - 1)
        counts: Floats = (self._counts[places] * (self._sets[places] == sets)).astype(np.float32)
        return counts


class _Model:
    """A logistic regression for each tag, and the rates at which tags are flipped."""

    def __init__(self, marks: Mask) -> None:
        n_tags = marks.shape[1]
        self._shares = marks.mean(axis=0)
        centred = (marks - self._shares).astype(np.float32)
        links = np.abs(centred.T @ centred) / np.sqrt(np.square(centred).sum(axis=0) + 1)
        np.fill_diagonal(links, -1)
        self._partners = np.argsort(-links, axis=1, kind="stable")[:, : min(_PARTNERS, n_tags - 1)]
        count = self._partners.shape[1]
        # Ridge penalties in the order of `_terms`. Other tags' logits add little, and are held
        # closest to zero. The intercept, and having no other tag, are almost free.
        self._penalties = np.r_[2, [20] * count, [1] * count, 1, 0.01, 0.2, 1, 1]
        self._start = np.eye(len(self._penalties))[0]
        self._weights = np.tile(self._start, (n_tags, 1))
        self._rates = np.full((2, n_tags), _FITTED_RATE / n_tags)
        """The chance of each tag to be left out where it belongs, and given where it does not."""

    def rates_of(self, marks: Mask) -> Floats:
        """The rates of the flips that would have led to these marks."""
        missed, added = self._rates.astype(np.float32)
        return np.where(marks, added, missed)

    def odds(self, rows: _Rows, pulls: Floats, cores: int) -> Floats:
        """The odds that each tag is truly not as given, before the given one is seen."""
        sizes = rows.marks.sum(axis=1)

        def of_tag(tag: int) -> Floats:
            logits = self._terms(rows, sizes, tag) @ self._weights[tag].astype(np.float32)
            logits -= pulls[:, tag]
            odds: Floats = np.exp(np.clip(np.where(rows.marks[:, tag], -logits, logits), -15, 15))
            return odds

        return np.column_stack(list(in_parallel(of_tag, range(len(self._shares)), cores)))

    def fit(self, rows: _Rows, flipped: Floats, cores: int) -> Floats:
        """Takes two steps of Fisher scoring, on the rows whose other tags are probably right.

        Returns how far each row has pulled its own log-odds, which would hide a flip. Subtracting
        that approximates a fit without the row.
        """
        sizes, right = rows.marks.sum(axis=1), 1 - flipped.sum(axis=1)

        def of_tag(tag: int) -> tuple[Floats, Floats]:
            terms, weights = self._terms(rows, sizes, tag).astype(float), self._weights[tag]
            (missed, added), worth = self._rates[:, tag], right + flipped[:, tag]
            for _ in range(2):
                true = (1 + np.tanh(terms @ weights / 2)) / 2
                given = added + (1 - missed - added) * true
                rise = (1 - missed - added) * true * (1 - true)
                gain = worth * rise / (given * (1 - given))
                slope = terms.T @ (gain * (rows.marks[:, tag] - given))
                slope -= self._penalties * (weights - self._start)
                curvature = (terms.T * gain * rise) @ terms + np.diag(self._penalties)
                step = np.linalg.solve(curvature, slope)
                weights = weights + step / max(np.abs(terms @ step).mean(), 1)
            reach = np.einsum("ij,ij->i", terms @ np.linalg.inv(curvature), terms)
            pulls = reach * gain * (rows.marks[:, tag] - given) / (1 - reach * gain * rise)
            return weights, pulls

        weights, pulls = zip(*in_parallel(of_tag, range(len(self._shares)), cores), strict=True)
        self._weights = np.array(weights)
        return np.array(pulls).T

    def fit_rates(self, marks: Mask, odds: Floats) -> None:
        """Fits the rates of flips by EM. Each is drawn towards the rate of all tags together."""
        for _ in range(_ROUNDS):
            flipped = odds * self.rates_of(marks)
            flipped /= 1 + flipped.sum(axis=1, keepdims=True)
            seen = np.array([(flipped * side).sum(axis=0, dtype=float) for side in (~marks, marks)])
            having = marks.sum(axis=0) + seen[0] - seen[1]
            chances = np.maximum([having, len(marks) - having], 0)
            overall = (seen.sum() + 1) / chances.sum()
            rates = (seen + _PRIOR_FLIPS) / (chances + _PRIOR_FLIPS / overall)
            rates *= max(_FITTED_RATE * len(marks) / (rates * chances).sum(), 1)
            self._rates = np.minimum(rates, 0.45)

    def _terms(self, rows: _Rows, sizes: Integers, tag: int) -> Floats:
        partners, others = self._partners[tag], sizes - rows.marks[:, tag]
        usual = self._shares.sum() - self._shares[tag]
        marks = rows.marks[:, partners] - self._shares[partners].astype(np.float32)
        rest = [rows.sets[:, tag], np.ones(len(sizes)), others == 0, others == 1, others - usual]
        return np.hstack([rows.logits[:, [tag, *partners]], marks, np.array(rest, np.float32).T])
