"""A `Mixture` as one vector for the optimiser, and the priors that keep it simple.

The odds of a wrong label are a sum of terms: a common level, one for the true class, one for the
given label and one for the pair. Their priors have narrow peaks and long tails, so a term is near
zero unless the rows insist on it, and is then hardly shrunk.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geld.arrays import Floats
from geld.estimate.mixture import Gradient, Mixture

_MOST_CLASSES_IN_FULL = 256
"""Above it, the parts of the model that cost C x C steps for each row are left out."""
P = dict(
    cap=2.5,
    res=10.0,
    pool=0.05,
    ent=0.015,
    ent0=10.0,
    rate=1.6,
    sh=0.7,
    sh0=1.5,
    mix=0.2,
    cell=2.0,
    lev=-2.0,
    bias=1.0,
    row=0.5,
    col=0.5,
    it=60,
    cellmin=0.2,
)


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


class Parameters:
    def __init__(self, confusion: Floats, shares: Floats, unit: float, clarity: float) -> None:
        """`confusion` counts the rows by the class that they look like and by their label."""
        n_classes, n_rows = len(shares), float(confusion.sum())
        self._n_rows, self._log_shares = n_rows, np.log(shares)
        self._sharpness = P["sh0"] * unit
        self._full = n_classes <= _MOST_CLASSES_IN_FULL
        self._wrong = 1 - np.eye(n_classes)
        self.decisiveness = P["ent"] + P["ent0"] / n_rows
        self._parsimony = P["rate"] * self.decisiveness * (1 - clarity)

        counts = confusion + np.eye(n_classes) + shares
        errors = counts * self._wrong
        odds = np.log(counts / counts.diagonal()[:, None]) - self._log_shares
        overall = errors.sum() / counts.trace()
        level = np.log(np.median(np.exp(odds[self._wrong > 0])) / 2 + overall / 4)
        pairs = np.where(np.abs(odds - level) * np.sqrt(errors) > 3, odds - level, 0)
        each, sizes = np.zeros(n_classes), n_rows * shares
        self._terms = {
            "sharpness": _Term(np.zeros(1), n_rows / 5, P["sh"], 4),
            "bias": _Term(each, sizes / 10, P["bias"], 4),
            "level": _Term(np.array([level - P["lev"]]), errors.sum() / 2, 3, 4),
            "true": _Term(each, errors.sum(axis=1) / 2, P["row"], 2),
            "given": _Term(each, errors.sum(axis=0) / 2, P["col"], 2),
            "pair": _Term(pairs, errors / 2, max(P["cell"] / n_classes, P["cellmin"]), 2),
        }
        if self._full:
            information = sizes[:, None] * self._sharpness**2 / (10 * n_classes)
            self._terms["mixing"] = _Term(
                np.zeros_like(pairs), information, max(P["mix"] / n_classes, 0.02), 1
            )
            self._terms["resemblance"] = _Term(np.array([0.3]), errors.sum() / 20, 1, 4)
        self._scale = np.concatenate(
            [
                np.broadcast_to(np.sqrt(t.information + t.width**-2), t.start.shape).ravel()
                for t in self._terms.values()
            ]
        )

    def start(self) -> Floats:
        return np.concatenate([term.start.ravel() for term in self._terms.values()]) * self._scale

    def mixture(self, vector: Floats) -> Mixture:
        terms = self._unpack(vector)
        resemblance = 0.0
        if self._full:
            resemblance = P["cap"] * float(np.sin(terms["resemblance"][0])) ** 2
        # With half the resemblance added, the level is that of a row of middling clarity.
        level = P["lev"] + terms["level"] + resemblance / 2
        odds = level + self._log_shares + terms["true"][:, None] + terms["given"] + terms["pair"]
        return Mixture(
            sharpness=self._sharpness * float(np.exp(np.clip(terms["sharpness"][0], -9, 9))),
            mixing=terms.get("mixing"),
            bias=self._log_shares + terms["bias"],
            odds=np.clip(odds, -50, 50) * self._wrong,
            resemblance=resemblance,
            unseen=min(1 / self._n_rows, 0.1 / len(odds)),
        )

    def log_posterior(
        self, vector: Floats, mixture: Mixture, parts: Sequence[Gradient]
    ) -> tuple[float, Floats]:
        """The sum of the likelihood's parts and the priors, with its gradient by the vector."""
        terms = self._unpack(vector)
        value, by_odds = self._rate_prior(mixture.table)
        value += sum(part.value for part in parts) - P["res"] * mixture.resemblance
        by_odds = self._wrong * (by_odds + sum(part.odds for part in parts))
        slopes = {
            "sharpness": mixture.sharpness * sum(part.sharpness for part in parts),
            "bias": sum(part.bias for part in parts),
            "level": by_odds.sum(),
            "true": by_odds.sum(axis=1),
            "given": by_odds.sum(axis=0),
            "pair": by_odds,
        }
        if self._full:
            slopes["mixing"] = sum(part.mixing for part in parts if part.mixing is not None)
            slope = sum(part.resemblance for part in parts) + by_odds.sum() / 2 - P["res"]
            slopes["resemblance"] = slope * P["cap"] * np.sin(2 * terms["resemblance"])
        gradient = []
        for name, term in self._terms.items():
            prior, by_term = term.log_prior(terms[name])
            value += prior
            gradient.append((slopes[name] + by_term).ravel())
        return value, np.concatenate(gradient) / self._scale

    def _rate_prior(self, table: Floats) -> tuple[float, Floats]:
        """Prefers equal error rates of the classes, and low ones where classes run together.

        It grows with the rows, because so does the gain from explaining a flaw of the model as
        noise. It moves a rate that the labels do determine by a point or so.
        """
        rates = 1 - table.diagonal()
        gaps = rates - rates.mean()
        distances = np.hypot(gaps, 0.03)
        signs = gaps / distances
        value = P["pool"] * distances.mean() + self._parsimony * rates.mean()
        by_rates = (P["pool"] * (signs - signs.mean()) + self._parsimony) / len(rates)
        by_odds = table * (by_rates * (1 - rates))[:, None]
        return -self._n_rows * float(value), -self._n_rows * by_odds

    def _unpack(self, vector: Floats) -> dict[str, Floats]:
        ends = np.cumsum([term.start.size for term in self._terms.values()])
        pieces = np.split(vector / self._scale, ends[:-1])
        return {
            name: piece.reshape(term.start.shape)
            for (name, term), piece in zip(self._terms.items(), pieces, strict=True)
        }
