"""Weights from scores, the long tail, and the test rows."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from geld.base.errors import GeldError
from geld.base.seeds import Seeds
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.learners.base import TrainingSet
from geld.learners.neural.numpy_mlp import NumpyMlp
from geld.paper.datasets.base import long_tail
from geld.paper.datasets.embeddings import Embeddings
from geld.paper.exhibits.retraining import accuracies
from geld.paper.weighting import retrain, sample_weights
from geld.pipeline.config import load_config

SCORES = np.array([0.1, 900, -3, 0.1, 2])
LABELS = np.array([0, 0, 0, 0, 2])


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("uniform", [1, 1, 1, 1, 1]),
        ("class_balanced", [0.25, 0.25, 0.25, 0.25, 1]),
        ("hard_first", [0.5, 1, 0.2, 0.5, 0.8]),
        ("easy_first", [0.7, 0.2, 1, 0.7, 0.4]),
        ("hardest_dropped-0.4", [1, 0, 1, 1, 0]),
        ("hardest_dropped-0.6", [1, 0, 1, 1, 0]),
    ],
)
def test_weights_follow_the_ranks_and_treat_ties_alike(scheme, expected):
    np.testing.assert_allclose(sample_weights(scheme, SCORES, LABELS), expected)


def test_an_unknown_scheme_is_refused():
    with pytest.raises(GeldError, match="Did you mean 'easy_first'"):
        sample_weights("easy-first", SCORES, LABELS)


@pytest.mark.parametrize(("classes", "size", "total"), [(10, 5000, 17023), (100, 500, 15907)])
def test_the_long_tail_has_the_sizes_of_long_tailed_cifar(classes, size, total):
    labels = np.tile(np.arange(classes), size)
    sizes = np.bincount(labels[long_tail(labels, 20)])
    assert (sizes[0], sizes[-1], sizes.sum()) == (size, size // 20, total)


def test_the_long_tail_loses_no_class_and_invents_no_row():
    labels = np.array(["a"] * 16 + ["b"] * 2 + ["c"] * 9)
    assert np.unique(labels[long_tail(labels, 25)], return_counts=True)[1].tolist() == [16, 2, 1]


@pytest.fixture
def numbered(tmp_path):
    """A data set whose only feature is the row's number. Validation rows start at 1000."""
    path, rows, others = tmp_path / "data.npz", np.arange(200), np.arange(1000, 1030)
    np.savez(path, X=rows[:, None], y=rows % 2, V=others[:, None], v=others % 2)
    return lambda **settings: Embeddings(
        **{"path": path, "validation_features": "V", "validation_labels": "v", **settings}
    )


def test_the_tail_is_cut_before_the_limit_and_spares_the_validation_rows(numbered):
    prepared = numbered(imbalance=10).select([])
    assert np.bincount(prepared.train.labels).tolist() == [100, 10]
    assert prepared.train.features[:, 0].tolist() == prepared.positions.tolist()
    assert np.bincount(prepared.validation.labels).tolist() == [15, 15]
    limited = numbered(imbalance=10, limit=80).select([]).positions
    assert len(limited) == 80
    assert set(limited) < set(prepared.positions)


def test_the_test_rows_are_exactly_the_validation_rows_that_no_fit_sees(numbered):
    dataset = numbered(validation_limit=10)
    test, seen = dataset.test_examples([]), dataset.select([]).validation
    assert sorted([*test.features[:, 0], *seen.features[:, 0]]) == list(range(1000, 1030))
    assert test.labels.tolist() == (test.features[:, 0] % 2).tolist()


def test_a_limit_on_the_test_rows_takes_them_from_those_left_over(numbered):
    spare, few = (numbered(validation_limit=10, test_limit=n).test_examples([]) for n in (None, 5))
    assert len(few) == 5
    assert set(few.features[:, 0]) < set(spare.features[:, 0])


def test_a_data_set_with_no_rows_to_spare_is_refused(numbered):
    with pytest.raises(GeldError, match="validation_limit below 30"):
        numbered(validation_limit=30).test_examples([])
    with pytest.raises(GeldError, match="no validation rows"):
        numbered(validation_features=None, validation_labels=None).test_examples([])


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        ({"kind": "weighting"}, r"Set datasets\.digits\.validation_limit"),
        ({"kind": "weighting", "drop": 1}, r"e\.drop"),
        ({"noises": "clean"}, r"e\.noises: 'clean' corrupts no sample"),
    ],
)
def test_an_experiment_that_could_measure_nothing_is_refused(experiment, message):
    grid = {"datasets": "digits", "learners": "numpy_mlp"}
    with pytest.raises(GeldError, match=message):
        load_config({"experiments": {"e": grid | experiment}})


def predictions(features, labels, weights):
    train_set = TrainingSet(
        Examples(np.array(features), np.array(labels)),
        np.arange(len(labels)),
        ClassificationTarget.numbered(2),
    )
    learner = NumpyMlp(hidden=(), epochs=30, select="last")
    return retrain(
        learner, train_set, np.array(weights), np.array([[-1.0], [1]]), Seeds(0)
    ).tolist()


def test_the_weights_decide_between_labels_that_contradict_each_other():
    features, labels = [[-1.0], [1], [-1], [1]], [0, 1, 1, 0]
    assert predictions(features, labels, [1, 1, 0.2, 0.2]) == [0, 1]
    assert predictions(features, labels, [0.2, 0.2, 1, 1]) == [1, 0]


def test_a_dropped_row_takes_no_part_in_the_fit():
    assert predictions([[-1.0], [1], [np.nan]], [0, 1, 0], [1, 1, 0]) == [0, 1]


def test_accuracy_gain_and_worst_class():
    predicted = {"easy_first": np.array([0, 0, 0, 0, 0]), "uniform": np.array([0, 0, 1, 1, 2])}
    table = accuracies(predicted, LABELS).set_index("weights")
    assert table.loc["easy_first"].tolist() == [5, 80, 20, 0]
    assert table.loc["uniform"].tolist() == [5, 60, 0, 50]


def test_the_manuals_recipe_learns_past_wrong_and_unscored_rows():
    page = (Path(__file__).parents[2] / "docs/how-to/weighting.md").read_text(encoding="utf-8")
    recipe = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[1]
    true, wrong = np.arange(410) % 2, np.arange(410) < 260
    features = np.random.default_rng(0).normal(size=(410, 2)) + 9 * true[:, None]
    chances = np.where(wrong, 0.99, 0.01)
    features[7], chances[7] = np.nan, np.nan
    scored = SimpleNamespace(score=lambda X, y: pd.DataFrame({"error_probability": chances}))
    exec(recipe, names := {"X": features, "y": true ^ wrong, "geld": scored})
    assert names["model"].predict([[0, 0], [9, 9]]).tolist() == [0, 1]
