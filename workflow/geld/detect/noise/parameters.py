"""A `Mixture` as one vector for the optimiser, and the priors that keep it simple.

The odds of a wrong label are a sum of terms: a common level, one for the true class, one for the
given label and one for the pair. Their priors have narrow peaks and long tails, so a term is near
zero unless the rows insist on it, and is then hardly shrunk.

Labels alone barely tell an unsure model from a careless labeller: trading one for the other moves
the likelihood by less than the model's own flaws do. What decides is therefore paid for each row,
and depends on `Scores.clarity`. Where rows fall into clusters, a cluster is taken to be one class.
Where they do not, the noise is taken to be plain.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats
from geld.detect.noise.mixture import MOST_CLASSES_IN_FULL, Gradient, Mixture

_MOST_RESEMBLANCE = 2.5
"""Without a limit, every mistake of the models could pass for a mistake of the labeller."""
_USUAL_LEVEL = -2.0
"""The log-odds of a wrong label that the prior centres on: about 12%, as in crowd labels."""
_USUAL_SHARPENING = 1.5
"""Models that learnt some wrong labels are too unsure of the true class by about this factor."""
_MOST_SHARPENING = (2.5, 8.0)
"""Either way, without clusters and with them. More would discard the models' own doubt."""
_CLASSES_FOR_RESEMBLANCE = 8
"""With this many third classes, errors that follow resemblance can be told from overlap."""
_DECISIVENESS_A_ROW, _DECISIVENESS_IN_ALL = 0.02, 10
"""The reward for a sure verdict: a tie-break in each row, and a prior's worth for few rows."""
_DECISIVENESS_IF_APART = 0.3
"""More for each row where nothing lies between the clusters, since no doubt is then left."""
_COST_OF_RESEMBLANCE = 10
"""In log-likelihood, so that a few rows cannot bring it in by chance."""
_UNEQUAL_IF_CLEAR, _UNEQUAL_IF_NOT = 0.01, 0.1
"""The cost for each row of rates that differ by class. Overlap would otherwise pass for them."""
_EQUAL_WITHIN = 0.03
"""Rates this close count as equal, which rounds the corner of that cost for the optimiser."""
_PAIR_DEVIATIONS = 3
"""A pair's term starts away from zero only if its count is this many standard errors off."""
_SHARE_FOR_A_PAIR, _FOR_A_PAIR = 0.2, (4, 20)
"""The share of a class that a pair needs for a term of its own, within these counts, unless
its errors run one way. Other terms would explain each of the models' mistakes as a wrong label."""
_FEWEST_FOR_MIXING = 4
"""The rows for each of its C x C terms, for the same reason."""
_FLOW_DEVIATIONS = 2
"""Errors count as running one way only beyond this many standard errors of their balance."""
_MOST_UNSEEN = 0.1
"""The share of rows that may resemble nothing of their class. It keeps a label from certainty."""
_CLASSES_FOR_UNSEEN = 10
"""More classes share that allowance, whose sum would cap the surest errors and lose their order."""
_UNSEEN_BY_APART = (0, 0.25), (1, 0.1)
"""Classes with no stragglers between them hardly have members that lie right inside another."""
_IMAGINED_WRONG, _IMAGINED_RIGHT = 1.5, 3.0
"""Rows added to the error rate, so that it is neither none nor all where nothing else says."""


@dataclass(frozen=True)
class _Term:
    start: Floats
    information: Floats | float
    """Roughly the curvature of the log-likelihood, which evens out the optimiser's steps."""
    width: float
    """Of the prior's peak."""
    weight: float
    """The power with which the prior's tails fall."""

    def log_prior(self, values: Floats) -> tuple[float, Floats]:
        """Of a Student's t distribution, with its gradient."""
        reach = 2 * self.weight * self.width**2
        value = -self.weight * np.log1p(values**2 / reach).sum()
        return float(value), -2 * self.weight * values / (reach + values**2)

    def scale(self) -> Floats:
        return np.broadcast_to(np.sqrt(self.information + self.width**-2), self.start.shape).ravel()


class Parameters:
    def __init__(
        self,
        confusion: Floats,
        shares: Floats,
        unit: float,
        clarity: float,
        apart: float = 0,
        *,
        noisy: bool = True,
    ) -> None:
        """`confusion` counts the rows by the class that they look like and by their label."""
        n_classes, n_rows = len(shares), float(confusion.sum())
        self._n_rows, self._log_shares = n_rows, np.log(shares)
        self._unseen = min(1 / n_rows, _MOST_UNSEEN / n_classes)
        self._unseen *= min(_CLASSES_FOR_UNSEEN / n_classes, 1)
        self._unseen *= float(np.interp(apart, *_UNSEEN_BY_APART))
        self._usual_sharpness = _USUAL_SHARPENING * unit
        self._reach = float(np.log(np.interp(clarity, (0, 1), _MOST_SHARPENING)))
        self._full = n_classes <= MOST_CLASSES_IN_FULL
        self._wrong = 1 - np.eye(n_classes)
        # Only labels of a third class show that errors follow resemblance. With two classes
        # nothing would tell it from overlap, and with a few little does. Nor does anything
        # without clusters, where it would turn every mistake of the models into the labeller's.
        room = min((n_classes - 2) / _CLASSES_FOR_RESEMBLANCE, 1)
        self._most_resemblance = _MOST_RESEMBLANCE * room * clarity
        self.decisiveness = clarity * (_DECISIVENESS_A_ROW * room + _DECISIVENESS_IN_ALL / n_rows)
        self.decisiveness += apart * _DECISIVENESS_IF_APART
        self._cost_of_unequal_rates = (_UNEQUAL_IF_CLEAR + _UNEQUAL_IF_NOT * (1 - clarity)) * n_rows

        counts = confusion + np.eye(n_classes) + shares
        errors = counts * self._wrong
        odds = np.log(counts / counts.diagonal()[:, None]) - self._log_shares
        typical, overall = np.median(np.exp(odds[self._wrong > 0])), errors.sum() / counts.trace()
        level = np.log(typical / 2 + overall / 4)
        pairs = np.where(np.abs(odds - level) * np.sqrt(errors) > _PAIR_DEVIATIONS, odds - level, 0)
        one_way = confusion - confusion.T - _FLOW_DEVIATIONS * np.sqrt(confusion + confusion.T)
        enough = np.clip(_SHARE_FOR_A_PAIR * confusion.sum(axis=1, keepdims=True), *_FOR_A_PAIR)
        self._paired = self._wrong * ((one_way > 0) | (confusion >= enough))
        self._highest_odds = 50 if noisy else -50
        self.cost_of_noise = 1 + self._paired.sum() / 2
        """What its terms would gain in log-likelihood by chance alone."""
        each, sizes = np.zeros(n_classes), n_rows * shares
        # Starts and curvatures only speed the optimiser. A width is how far a term goes without
        # evidence: a factor of two in sharpness, nearly any level, and little for one class or
        # pair, less the more pairs there are. Low weights let the rare large term through.
        self._terms = {
            "sharpness": _Term(np.array([0.6 * clarity]), n_rows / 50, 0.7, 4),
            "bias": _Term(each, sizes / 10, 1, 4),
            "level": _Term(np.array([level - _USUAL_LEVEL]), errors.sum() / 2, 3, 4),
            "true": _Term(each, errors.sum(axis=1) / 2, 0.5, 2),
            "given": _Term(each, errors.sum(axis=0) / 2, 0.5, 2),
            "pair": _Term(pairs * self._paired, errors / 2, max(2 / n_classes, 0.2), 2),
        }
        self._mixes = n_rows >= _FEWEST_FOR_MIXING * n_classes**2
        if self._full:
            # Errors that run one way are what bends the scores. Two numbers undo them for all
            # classes at once, which few rows can afford.
            flow = np.maximum(one_way, 0) / counts.sum(axis=1, keepdims=True)
            self._flows = np.array([flow, flow.T])
            of_mixing = sizes[:, None] * self._usual_sharpness**2 / (10 * n_classes)
            self._terms |= {
                "mixing": _Term(np.zeros_like(pairs), of_mixing, max(0.15 / n_classes, 0.02), 1),
                "flows": _Term(np.zeros(2), (of_mixing * self._flows**2).sum(axis=(1, 2)), 1, 4),
                "resemblance": _Term(np.array([0.3 + clarity / 2]), errors.sum() / 20, 1, 4),
            }
        self._scale = np.concatenate([term.scale() for term in self._terms.values()])

    def start(self) -> Floats:
        starts: Floats = np.concatenate([term.start.ravel() for term in self._terms.values()])
        return starts * self._scale

    def mixture(self, vector: Floats) -> Mixture:
        terms = self._unpack(vector)
        mixing, resemblance = None, 0.0
        if self._full:
            mixing = terms["mixing"] * self._mixes + np.tensordot(
                terms["flows"], self._flows, axes=1
            )
            # A squared sine keeps it within its limits without a constrained optimiser.
            resemblance = self._most_resemblance * float(np.sin(terms["resemblance"][0])) ** 2
        # With half the resemblance added, the level is that of a row of middling clarity.
        level = _USUAL_LEVEL + terms["level"] + resemblance / 2
        odds = (
            level
            + self._log_shares
            + terms["true"][:, None]
            + terms["given"]
            + terms["pair"] * self._paired
        )
        return Mixture(
            sharpness=self._usual_sharpness
            * float(np.exp(self._reach * np.tanh(terms["sharpness"][0] / self._reach))),
            mixing=mixing,
            bias=self._log_shares + terms["bias"],
            odds=np.clip(odds, -50, self._highest_odds) * self._wrong,
            resemblance=resemblance,
            unseen=self._unseen,
        )

    def log_posterior(
        self, vector: Floats, mixture: Mixture, parts: Sequence[Gradient]
    ) -> tuple[float, Floats]:
        """The sum of the likelihood's parts and the priors, with its gradient by the vector."""
        terms = self._unpack(vector)
        value, by_odds = self._rate_prior(mixture.table)
        value += sum(part.value for part in parts) - _COST_OF_RESEMBLANCE * mixture.resemblance
        by_odds = self._wrong * (by_odds + mixture.by_odds(parts))
        slopes: dict[str, Floats | float] = {
            "sharpness": mixture.sharpness
            * sum(part.sharpness for part in parts)
            * (1 - np.tanh(terms["sharpness"] / self._reach) ** 2),
            "bias": sum(part.bias for part in parts),
            "level": float(by_odds.sum()),
            "true": by_odds.sum(axis=1),
            "given": by_odds.sum(axis=0),
            "pair": by_odds * self._paired,
        }
        if self._full:
            slopes["mixing"] = sum(part.mixing for part in parts)
            slopes["flows"] = np.tensordot(self._flows, slopes["mixing"], axes=2)
            slopes["mixing"] *= self._mixes
            slope = sum(part.resemblance for part in parts) - _COST_OF_RESEMBLANCE
            by_angle = self._most_resemblance * np.sin(2 * terms["resemblance"])
            slopes["resemblance"] = (slope + by_odds.sum() / 2) * by_angle
        gradient = []
        for name, term in self._terms.items():
            prior, by_term = term.log_prior(terms[name])
            value += prior
            gradient.append((slopes[name] + by_term).ravel())
        return value, np.concatenate(gradient) / self._scale

    def _rate_prior(self, table: Floats) -> tuple[float, Floats]:
        """Prefers a moderate error rate that is equal for all classes. The gradient is by odds."""
        rates = 1 - table.diagonal()
        gaps = rates - rates.mean()
        distances = np.hypot(gaps, _EQUAL_WITHIN)
        # The hundredths keep both logarithms finite.
        wrong, right = rates.mean() + 0.01, 1.01 - rates.mean()
        value = _IMAGINED_WRONG * np.log(wrong) + _IMAGINED_RIGHT * np.log(right)
        value -= self._cost_of_unequal_rates * distances.mean()
        by_rates = _IMAGINED_WRONG / wrong - _IMAGINED_RIGHT / right
        by_rates -= self._cost_of_unequal_rates * (gaps / distances - (gaps / distances).mean())
        return float(value), table * (by_rates * (1 - rates))[:, None] / len(rates)

    def _unpack(self, vector: Floats) -> dict[str, Floats]:
        ends = np.cumsum([term.start.size for term in self._terms.values()])
        pieces = np.split(vector / self._scale, ends[:-1])
        return {
            name: piece.reshape(term.start.shape)
            for (name, term), piece in zip(self._terms.items(), pieces, strict=True)
        }
