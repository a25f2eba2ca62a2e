"""The methods that are compared. None sees which labels are wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from time import process_time
from typing import Any

import numpy as np
from benchmarks.wrong_labels.cases import Problem
from cleanlab.count import estimate_joint
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from geld.base.arrays import Array, Floats, Integers, Mask, log_softmax
from geld.base.seeds import Seeds
from geld.detect.estimation import estimate
from geld.detect.evidence import Evidence
from geld.learners.base import Learner, Task
from geld.learners.choice import default_learner
from geld.learners.ridge import Linear
from geld.learners.training import train_all

REPEATS, FOLDS = 5, 6


@dataclass(frozen=True)
class Answer:
    method: str
    flagged: Mask
    chance: Floats
    """Each label's chance of being wrong, or the method's nearest thing to one."""
    rate: float
    seconds: float
    """Of processor time, with the fits."""


def answers(problem: Problem) -> Iterator[Answer]:
    yield from _ours(problem)
    features = problem.data.features
    if problem.kind == "table":
        yield from _peer("boosting", problem, features, [HistGradientBoostingClassifier()])
        shallow = [
            HistGradientBoostingClassifier(
                learning_rate=rate, max_iter=60, max_depth=depth, max_features=0.3, random_state=0
            )
            for rate, depth in ((0.05, 2), (0.05, 5), (0.15, 3))
        ]
        yield from _peer("tuned boosting", problem, features, shallow)
        return
    features = scale(features.astype(np.float32))
    yield from _peer("logistic", problem, features[: problem.n_rows], [_logistic(problem.n_rows)])
    if len(features) > problem.n_rows:
        start, trusted = process_time(), slice(problem.n_rows, None)
        model = _logistic(len(features[trusted])).fit(
            features[trusted], problem.data.labels[trusted]
        )
        probs = model.predict_proba(features[: problem.n_rows])
        yield _disagreement("trusted set alone", problem.labels, probs, process_time() - start)


def gather_evidence(
    learner: Learner, task: Task, repeats: int, folds: int, seeds: Seeds
) -> Evidence:
    return Evidence.of(
        task.data.labels, len(task.rows), train_all(learner, task, repeats, folds, seeds)
    )


def _ours(problem: Problem) -> Iterator[Answer]:
    n_rows = len(problem.data)
    default = default_learner(problem.kind, n_rows, problem.n_classes)
    for name, learner in (("geld", default), ("geld, linear", Linear())):
        start = process_time()
        evidence = gather_evidence(learner, problem.task(), REPEATS, FOLDS, Seeds(problem.seed))
        fits = process_time() - start
        found = estimate(evidence)
        seconds = process_time() - start
        yield Answer(name, found.flagged, found.error_probability, found.noise_rate, seconds)
        if learner is default:
            probs = np.exp(log_softmax(evidence.means.out_of_fold_log_probs[: problem.n_rows]))
            yield _cleanlab("cleanlab, our learner", problem.labels, probs, fits)
            yield _disagreement("prediction != label, our learner", problem.labels, probs, fits)


def _logistic(n_rows: int) -> Any:
    return LogisticRegression(C=30 / n_rows, max_iter=1000)


def _peer(name: str, problem: Problem, features: Array, models: list[Any]) -> Iterator[Answer]:
    """Both rules on the five-fold predictions of the model that fits the given labels best."""
    start, labels = process_time(), problem.labels
    folds = StratifiedKFold(5, shuffle=True, random_state=problem.seed)
    tried = (
        cross_val_predict(m, features, labels, cv=folds, method="predict_proba") for m in models
    )
    probs = min(tried, key=lambda probs: log_loss(labels, probs))
    fits = process_time() - start
    yield _cleanlab(f"cleanlab, {name}", labels, probs, fits)
    yield _disagreement(f"prediction != label, {name}", labels, probs, fits)


def _cleanlab(method: str, labels: Integers, probs: Floats, fits: float) -> Answer:
    start = process_time()
    flagged = find_label_issues(labels, probs, n_jobs=1)
    seconds = fits + process_time() - start
    rate = 1 - float(np.trace(estimate_joint(labels, probs)))
    return Answer(method, flagged, 1 - get_label_quality_scores(labels, probs), rate, seconds)


def _disagreement(method: str, labels: Integers, probs: Floats, fits: float) -> Answer:
    """Ranked by the margin, so that the table has both of cleanlab's usual scores."""
    flagged = probs.argmax(axis=1) != labels
    chance = 1 - get_label_quality_scores(labels, probs, method="normalized_margin")
    return Answer(method, flagged, chance, float(flagged.mean()), fits)
