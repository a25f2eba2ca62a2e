"""What the features alone say of a row's true class, with the noise in the labels undone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.base.arrays import Floats, blocks
from geld.detect.evidence import Evidence
from geld.detect.noise.fitting import fit_mixture
from geld.detect.noise.logits import Lift, Scores
from geld.detect.noise.mixture import Mixture, by_class


@dataclass(frozen=True)
class Belief:
    lift: Lift
    mixture: Mixture

    @classmethod
    def fit(cls, evidence: Evidence) -> Self:
        scores = Scores.of(evidence, np.arange(0), np.arange(0))
        return cls(scores.lift, fit_mixture(evidence, scores)[0])

    def of(self, log_probs: Floats) -> Floats:
        """(N, C) chances for any rows that the models did not learn from."""
        chances = np.empty(log_probs.shape)
        for block in blocks(len(chances), 4096):
            chances[block] = self.mixture.true_classes(by_class(self.lift(log_probs[block]))).T
        return chances
