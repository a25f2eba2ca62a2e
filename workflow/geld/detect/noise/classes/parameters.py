"""A `Mixture` as one vector for the optimiser, with its log-prior.

The log-odds of a wrong label are a sum of terms: a common level, one for the true class, one for
the given label and one for the pair. Their priors have narrow peaks and long tails, so a term is
near zero unless the rows insist on it, and is then hardly shrunk.

Where a pair has many rows, they fix that sum and not its terms. On large data the vector then
holds the sum in place of the pair's term (partial centring, Papaspiliopoulos et al. 2007), so that
the optimiser needs fewer steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats, Mask
from geld.detect.noise.classes.logits import Logits
from geld.detect.noise.classes.mixture import MOST_CLASSES_IN_FULL, Gradient, Mixture
from geld.detect.noise.classes.priors import Priors

_MOST_LOG_ODDS = 50
_CLASSES_FOR_RESEMBLANCE = 8
"""With this many third classes, errors that follow resemblance can be told from overlap."""
_EQUAL_WITHIN = 0.03
"""Rates this close count as equal, which rounds the corner of their cost for the optimiser."""
_ROWS_A_TERM = 4
"""With fewer rows for each, terms for pairs would explain every mistake of the models."""
_MOST_ROWS_UNCENTRED = 10_000
"""On fewer rows there are several maxima, and centring leads to one that takes more of the classes'
overlap for errors."""
_ENOUGH_FOR_A_PAIR, _SHARE_FOR_A_PAIR = 20, 0.2
"""A pair has its own term if it has this many rows, or this share of its class."""


@dataclass(frozen=True)
class _Term:
    start: Floats
    information: Floats | float
    """Roughly the curvature of the log-likelihood. It only evens out the optimiser's steps."""
    width: float
    tail: float = 2
    """The power with which the prior's tails fall."""

    def log_prior(self, values: Floats) -> tuple[float, Floats]:
        """The log-density of a Student's t distribution, and its gradient."""
        reach = 2 * self.tail * self.width**2
        value = -self.tail * np.log1p(values**2 / reach).sum()
        return float(value), -2 * self.tail * values / (reach + values**2)

    def scale(self) -> Floats:
        return np.broadcast_to(np.sqrt(self.information + self.width**-2), self.start.shape).ravel()


class Parameters:
    def __init__(
        self, confusion: Floats, logits: Logits, priors: Priors, *, noisy: bool = True
    ) -> None:
        """`confusion` counts the rows by the class that they look like and by their label.

        A mixture that is not `noisy` takes every label to be right.
        """
        shares, separation = logits.scaler.shares, logits.separation if noisy else 0
        n_classes, n_rows = len(shares), float(confusion.sum())
        self._log_shares, off_diagonal = np.log(shares), 1 - np.eye(n_classes)
        self._usual_sharpness = priors.sharpening * logits.scaler.unit
        self._reach = float(np.log(priors.most_sharpening))
        self._most_log_odds = _MOST_LOG_ODDS if noisy else -_MOST_LOG_ODDS
        self._cost_of_unequal_rates = priors.unequal_rates * (1.1 - separation) * n_rows

        # The errors that exceed those in the opposite direction by two standard errors.
        one_way = np.maximum(confusion - confusion.T - 2 * np.sqrt(confusion + confusion.T), 0)
        self.has_pair_term = _pairs(confusion, one_way, priors)
        # Only labels of a third class show that errors follow resemblance, and only in clusters.
        # Errors that mostly run one way have another cause, and resemblance would blur them.
        room = min((n_classes - 2) / _CLASSES_FOR_RESEMBLANCE, 1) * separation
        one_way_share = one_way.sum() / ((confusion * off_diagonal).sum() + 1)
        two_way = float(np.interp(one_way_share, (0.25, 0.5), (1, 0)))
        self._most_resemblance = priors.most_resemblance * room * two_way
        self._cost_of_resemblance = priors.cost_of_resemblance
        self.decisiveness = priors.decisiveness * room
        if noisy:
            self.decisiveness += priors.decisiveness_if_apart * logits.gap

        counts = confusion + np.eye(n_classes) + shares
        errors, sizes = counts * off_diagonal, n_rows * shares
        level, pairs = _starting_odds(counts, shares)
        self._pairs = np.nonzero(self.has_pair_term)
        zeros, pair_width = np.zeros(n_classes), max(priors.pair_width, 2 / n_classes)
        of_pairs, of_shared = errors[self._pairs] / 2, errors / 2
        self._centring = of_pairs / (of_pairs + pair_width**-2) * (n_rows > _MOST_ROWS_UNCENTRED)
        of_shared[self._pairs] *= 1 - self._centring
        terms = {
            "sharpness": _Term(np.array([separation / 2]), n_rows / 50, 1),
            "bias": _Term(zeros, sizes / 10, 1),
            "level": _Term(np.array([level]), of_shared.sum(), _MOST_LOG_ODDS**0.5),
            "true": _Term(zeros, of_shared.sum(axis=1), priors.class_width),
            "given": _Term(zeros, of_shared.sum(axis=0), priors.class_width),
            "pair": _Term(pairs[self._pairs] + self._centring * level, of_pairs, pair_width),
        }
        if n_classes <= MOST_CLASSES_IN_FULL:
            flow = one_way / counts.sum(axis=1, keepdims=True)
            self._flows = np.array([flow, flow.T])
            of_mixing = sizes[:, None] * self._usual_sharpness**2 / (10 * n_classes)
            of_flows = (of_mixing * self._flows**2).sum(axis=(1, 2))
            terms["flows"] = _Term(np.zeros(2), of_flows, priors.flow_width)
            terms["resemblance"] = _Term(np.array([np.pi / 4]), errors.sum() / 20, 1)
            if n_rows >= _ROWS_A_TERM * n_classes**2:
                terms["mixing"] = _Term(np.zeros_like(pairs), of_mixing, priors.mixing_width, 1)
        self._terms = {name: term for name, term in terms.items() if term.width}
        self._scale = np.concatenate([term.scale() for term in self._terms.values()])
        ends = np.cumsum([term.start.size for term in self._terms.values()]).tolist()
        self._places = dict(zip(self._terms, map(slice, [0, *ends], ends), strict=False))

    def start(self) -> Floats:
        starts: Floats = np.concatenate([term.start.ravel() for term in self._terms.values()])
        return starts * self._scale

    def mixture(self, vector: Floats) -> Mixture:
        terms = self._unpack(vector)
        mixing = terms.get("mixing")
        if "flows" in terms:
            mixing = terms.get("mixing", 0) + np.tensordot(terms["flows"], self._flows, axes=1)
        resemblance = 0.0
        if "resemblance" in terms:  # A squared sine keeps it in its limits without constraints.
            resemblance = self._most_resemblance * float(np.sin(terms["resemblance"][0])) ** 2
        # With half the resemblance added, the level is that of a row of middling difficulty.
        by_label = terms["level"] + resemblance / 2 + self._log_shares + terms.get("given", 0)
        odds = terms.get("true", np.zeros(len(by_label)))[:, None] + by_label
        odds[self._pairs] += terms["pair"]
        np.fill_diagonal(odds.clip(-_MOST_LOG_ODDS, self._most_log_odds, out=odds), 0)
        stretch = np.exp(self._reach * np.tanh(terms["sharpness"][0] / self._reach))
        return Mixture(
            sharpness=self._usual_sharpness * float(stretch),
            mixing=mixing,
            bias=self._log_shares + terms["bias"],
            odds=odds,
            resemblance=resemblance,
        )

    def log_posterior(
        self, vector: Floats, mixture: Mixture, parts: Sequence[Gradient]
    ) -> tuple[float, Floats]:
        """The sum of the likelihood's parts and the priors, with its gradient by the vector."""
        terms = self._unpack(vector)
        value, by_odds = self._rate_prior(mixture.transition)
        value += sum(part.value for part in parts) - self._cost_of_resemblance * mixture.resemblance
        by_odds += mixture.odds_gradient(parts)
        np.fill_diagonal(by_odds, 0)
        by_sharpness = mixture.sharpness * sum(part.sharpness for part in parts)
        slopes: dict[str, Floats | float] = {
            "sharpness": by_sharpness * (1 - np.tanh(terms["sharpness"] / self._reach) ** 2),
            "bias": sum(part.bias for part in parts),
            "level": float(by_odds.sum()),
            "true": by_odds.sum(axis=1),
            "given": by_odds.sum(axis=0),
            "pair": by_odds[self._pairs],
            "mixing": sum(part.mixing for part in parts),
        }
        if "flows" in terms:
            slopes["flows"] = np.tensordot(self._flows, slopes["mixing"], axes=2)
        if "resemblance" in terms:
            slope = sum(part.resemblance for part in parts) + by_odds.sum() / 2
            slope -= self._cost_of_resemblance
            slopes["resemblance"] = (
                slope * self._most_resemblance * np.sin(2 * terms["resemblance"])
            )
        gradient = {}
        for name, term in self._terms.items():
            prior, by_term = term.log_prior(terms[name])
            value += prior
            gradient[name] = (slopes[name] + by_term).ravel()
        by_shared = self._centring * gradient["pair"]
        gradient["level"] -= by_shared.sum()
        if "true" in terms:
            for name, classes in zip(("true", "given"), self._pairs, strict=True):
                gradient[name] -= np.bincount(classes, by_shared, len(by_odds))
        return value, np.concatenate(list(gradient.values())) / self._scale

    def _rate_prior(self, transition: Floats) -> tuple[float, Floats]:
        """The log-prior that prefers equal error rates, and its derivative by the odds."""
        rates = 1 - transition.diagonal()
        gaps = rates - rates.mean()
        distances = np.hypot(gaps, _EQUAL_WITHIN)
        by_rates = -self._cost_of_unequal_rates * (gaps / distances - (gaps / distances).mean())
        by_odds = transition * (by_rates * (1 - rates) / len(rates))[:, None]
        return -self._cost_of_unequal_rates * float(distances.mean()), by_odds

    def _unpack(self, vector: Floats) -> dict[str, Floats]:
        values = vector / self._scale
        terms = {
            name: values[self._places[name]].reshape(term.start.shape)
            for name, term in self._terms.items()
        }
        shared = terms["level"]
        if "true" in terms:
            shared = shared + terms["true"][self._pairs[0]] + terms["given"][self._pairs[1]]
        terms["pair"] -= self._centring * shared
        return terms


def _pairs(confusion: Floats, one_way: Floats, priors: Priors) -> Mask:
    """The pairs of a true class and a label that may have more errors, or fewer, than others."""
    sizes = confusion.sum(axis=1, keepdims=True)
    enough = np.clip(_SHARE_FOR_A_PAIR * sizes, _ROWS_A_TERM, _ENOUGH_FOR_A_PAIR)
    two_largest = np.partition(confusion, -2, axis=1)[:, -2:].sum() / confusion.sum()
    pairs: Mask = (one_way > 0) | (confusion >= enough)
    pairs &= two_largest >= priors.least_concentration and priors.pair_width > 0
    np.fill_diagonal(pairs, False)
    return pairs


def _starting_odds(counts: Floats, shares: Floats) -> tuple[float, Floats]:
    """The level and the pairs' terms as the counts suggest them.

    The likelihood has several maxima, so a pair that plainly stands out must start high. The
    highest maximum is no better: with some dozens of rows a class it often has no errors at all.
    """
    off_diagonal = ~np.eye(len(shares), dtype=bool)
    odds = np.log(counts / counts.diagonal()[:, None] / shares)
    median, mean = np.median(np.exp(odds[off_diagonal])), counts.sum() / counts.trace() - 1
    level = float(np.log(median / 2 + mean / 4))
    stands_out = np.abs(odds - level) * np.sqrt(counts) > 3
    return level, np.where(stands_out, odds - level, 0)
