"""The flags on texts, and what cleaning their labels does for a classifier."""

import numpy as np
import pandas as pd
from benchmarks.measures import Answer, side_by_side
from benchmarks.peer import best_fit, cleanlab_answer
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.runs import sentence_vectors, train
from benchmarks.sets import DataSet, load
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

SETS = ("yoruba-news", "noisy-ag-news", "banking77")
_NOISE = 0.1
"""The share of wrong labels that is made up for a set that has none."""


def measure(bench: Bench) -> Rows:
    for name in SETS[:1] if bench.quick else SETS:
        data, test = (load(bench.data, each) for each in (name, f"{name}-test"))
        if bench.quick:
            data, test = data.take(slice(300)), test.take(slice(50))
        if not data.wrong.any():
            data = data.with_random_errors(_NOISE, np.random.default_rng(0))
        for row in _compare(bench, data, test):
            yield {"Set": name, **row}


def _compare(bench: Bench, data: DataSet, test: DataSet) -> Rows:
    """The classifier is the logistic regression that fits the given labels best."""
    from cleanlab.classification import CleanLearning

    scores, words = train(data, bench).scores(), train(data, backbone="none").scores()
    tf_idf = TfidfVectorizer(sublinear_tf=True, min_df=2).fit(data.features)
    encoders = (lambda texts: sentence_vectors(texts, bench), tf_idf.transform)
    candidates = [
        (LogisticRegression(C=strength, max_iter=1000), encode)
        for encode in encoders
        for strength in (1, 10)
    ]
    best, probabilities = best_fit(
        ((model, encode(data.features)) for model, encode in candidates), data.labels
    )
    answers = {
        "GELD": Answer.of(scores),
        "GELD, words alone": Answer.of(words),
        "cleanlab": cleanlab_answer(data.labels, probabilities),
    }
    for method, answer in answers.items():
        yield {"method": method, **answer.measures(data.wrong)}

    model, encode = candidates[best]
    features, tested = encode(data.features), encode(test.features)
    given, flagged, every = data.labels, answers["GELD"].flagged, np.ones(len(data), bool)
    suggested = np.where(flagged, scores["suggested_label"].to_numpy(int), given)
    cleanings = {
        "As given": (given, every),
        "Flagged rows dropped": (given, ~flagged),
        "Flagged rows relabelled as suggested": (suggested, every),
        "Flagged rows given their true labels": (np.where(flagged, data.true, given), every),
        "All true": (data.true, every),
    }
    for title, (labels, kept) in cleanings.items():
        accuracy = model.fit(features[kept], labels[kept]).score(tested, test.true)
        yield {"Training labels": title, "accuracy": 100 * accuracy}
    peer = CleanLearning(model, seed=0, find_label_issues_kwargs={"n_jobs": 1})
    accuracy = peer.fit(features, given, pred_probs=probabilities).score(tested, test.true)
    yield {"Training labels": "cleanlab's `CleanLearning`", "accuracy": 100 * accuracy}


def tables(rows: pd.DataFrame) -> Tables:
    return {
        "text-flags": side_by_side(rows.dropna(subset="method"), "Set", ["F1", "AP"]),
        "text-cleaning": rows.pivot_table("accuracy", "Training labels", "Set", sort=False),
    }
