"""Ways to spend checks. Each yields all rows' labels before any check, and after every `STEP`."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.peer import cleanlab_answer
from benchmarks.runs import NO_ROWS, Run
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from geld.base.arrays import Floats, Integers

STEP = 100
Contender = Callable[[Run, Integers, int], Iterator[Integers]]


def geld(run: Run, answers: Integers, seed: int) -> Iterator[Integers]:
    """Checks by `check_order`, which starts with the audit, and takes `best_label`."""
    rows = NO_ROWS
    while True:
        scores = run.scores(rows, answers, seed)
        yield scores["best_label"].to_numpy(int)
        rows = np.r_[rows, first_by(scores["check_order"], STEP)]


def geld_answers_only(run: Run, answers: Integers, seed: int) -> Iterator[Integers]:
    """Checks the likeliest errors after the audit, and changes no unchecked label."""
    rows = NO_ROWS
    while True:
        yield _with_answers(run.evidence.labels, rows, answers)
        scores = run.scores(rows, answers, seed)
        suspects = -scores["error_probability"].mask(scores["verified"])
        rows = np.r_[rows, first_by(suspects if len(rows) else scores["check_order"], STEP)]


def cleanlab_order(run: Run, answers: Integers, seed: int) -> Iterator[Integers]:
    """Checks by cleanlab's label quality, on the probabilities of GELD's fold models."""
    yield from _down_the_list(run, run.evidence.labels, answers)


def cleanlab_suggestions(run: Run, answers: Integers, seed: int) -> Iterator[Integers]:
    """Checks in cleanlab's order, and every unchecked row that it flags takes its prediction."""
    labels, probabilities = run.evidence.labels, run.probabilities
    flagged = cleanlab_answer(labels, probabilities).flagged
    yield from _down_the_list(run, np.where(flagged, probabilities.argmax(axis=1), labels), answers)


def activelab(run: Run, answers: Integers, seed: int) -> Iterator[Integers]:
    """Asks for a second label where ActiveLab wants one most. The reviewer's answer stands.

    After each round a classifier is trained again on the corrected labels, and its held-out
    probabilities are averaged with the fold models'. Unchecked rows take ActiveLab's consensus.
    """
    from cleanlab.multiannotator import get_active_learning_scores, get_label_quality_multiannotator

    given, rows, probabilities = run.evidence.labels, NO_ROWS, run.probabilities
    labels = given
    while True:
        yield labels
        votes = np.column_stack([given, np.full(len(given), np.nan)])
        votes[rows, 1] = answers[rows]
        priority = get_active_learning_scores(
            votes if len(rows) else given[:, None], probabilities
        )[0]
        priority[rows] = np.inf
        rows = np.r_[rows, np.argsort(priority, kind="stable")[:STEP]]
        votes[rows, 1] = answers[rows]
        relearnt = _held_out(run, _with_answers(given, rows, answers))
        probabilities = (run.probabilities + relearnt) / 2
        found = get_label_quality_multiannotator(
            pd.DataFrame(votes),
            probabilities,
            return_detailed_quality=False,
            return_annotator_stats=False,
            verbose=False,
        )
        consensus = found["label_quality"]["consensus_label"].to_numpy(np.int64)
        labels = _with_answers(consensus, rows, answers)


def plain_classifier(run: Run, answers: Integers, seed: int) -> Iterator[Integers]:
    """Logistic regression on random checked rows, from their features and their given label."""
    given, order = run.evidence.labels, np.random.default_rng(seed).permutation(len(answers))
    features = np.hstack([_features(run), run.predicted.rows.target.vectors(given)])
    yield given
    for count in range(STEP, len(order), STEP):
        rows = order[:count]
        model = LogisticRegression(C=10, max_iter=300).fit(features[rows], answers[rows])
        yield _with_answers(model.predict(features), rows, answers)


CONTENDERS: dict[str, Contender] = {
    "GELD": geld,
    "GELD, answers only": geld_answers_only,
    "cleanlab": cleanlab_order,
    "cleanlab with its suggestions": cleanlab_suggestions,
    "ActiveLab": activelab,
    "Plain classifier": plain_classifier,
}


def first_by(places: "pd.Series[Any]", count: int) -> Integers:
    """The rows that come first in an order, in which a missing place comes last."""
    return np.argsort(places.to_numpy(float, na_value=np.inf), kind="stable")[:count]


def _down_the_list(run: Run, labels: Integers, answers: Integers) -> Iterator[Integers]:
    suspicion = cleanlab_answer(run.evidence.labels, run.probabilities).suspicion
    order = np.argsort(-suspicion, kind="stable")
    for count in range(0, len(order), STEP):
        yield _with_answers(labels, order[:count], answers)


def _held_out(run: Run, labels: Integers) -> Floats:
    features, found = (
        _features(run)[:, :256],
        np.zeros((len(labels), run.predicted.rows.target.width)),
    )
    for train, test in KFold(3, shuffle=True, random_state=0).split(features):
        model = LogisticRegression(max_iter=50, tol=1e-3).fit(features[train], labels[train])
        found[np.ix_(test, model.classes_)] = model.predict_proba(features[test])
    return found


def _features(run: Run) -> Floats:
    """The peers get the very features that GELD's checks teach through."""
    assert run.evidence.similarity is not None
    return run.evidence.similarity.coordinates


def _with_answers(labels: Integers, rows: Integers, answers: Integers) -> Integers:
    found = np.array(labels)
    found[rows] = answers[rows]
    return found
