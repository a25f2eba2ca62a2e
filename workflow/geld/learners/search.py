"""The choice of a learner's settings by cross-validation (section 6.2)."""

import logging
from dataclasses import replace

import numpy as np

from geld.base.seeds import Seeds
from geld.core.measure import cross_entropy
from geld.learners.base import Learner, TrainingSet

logger = logging.getLogger(__name__)

FOLDS = 5


def best_candidate(learner: Learner, task: TrainingSet, seeds: Seeds) -> Learner:
    """The most accurate on held-out given labels. Of equals, that with the lowest loss."""
    labels = task.data.labels[task.rows]
    folds = task.parts(FOLDS, seeds.generator("search"))

    def merit(candidate: Learner) -> tuple[float, float]:
        log_probs = np.empty((len(labels), task.n_classes))
        for fold in range(FOLDS):
            part = replace(task, rows=task.rows[folds != fold])
            model = candidate.fit(part, seeds.generator("search", m=fold + 1))
            log_probs[folds == fold] = model.predict(task.data.features[task.rows[folds == fold]])
        accuracy = float((log_probs.argmax(axis=1) == labels).mean())
        logger.info("held-out accuracy %.4f with %s", accuracy, candidate.dump())
        return accuracy, -float(cross_entropy(log_probs, labels).mean())

    return max(learner.candidates(), key=merit)
