import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import log_expit

from geld.base.errors import GeldError
from geld.base.text import tags_text
from geld.core.ensemble import Ensemble
from geld.core.prepared import Rows
from geld.core.targets.multilabel.target import MultilabelTarget
from geld.core.targets.regression.scale import Scale
from geld.core.targets.regression.target import RegressionTarget
from geld.core.targets.votes.target import VotesTarget
from tasks import measurements, voted


def parsed(target, columns, missing=()):
    reading = target.read(pd.DataFrame(columns), missing, None)
    return target.parse(reading, reading.cells.notna().to_numpy())


def decomposed(target, predictions, labels):
    ensemble = Ensemble(len(labels), target)
    for each in predictions:
        ensemble.add(each)
    return target.decompose(ensemble.mean(), labels, "kl")


@given(arrays(float, (5, 7), elements=st.floats(-1e3, 1e3)), st.sampled_from([0, 1e9]))
def test_bias_plus_variance_is_the_mean_squared_error(values, origin):
    labels, predicted = values[0] + origin, values[1:] + origin
    target = RegressionTarget(np.array(["value", "spread"]), Scale(float(np.median(labels))))
    parts = decomposed(target, [np.c_[each, np.ones(7)] for each in predicted], labels)
    np.testing.assert_allclose(parts.geld(1), np.square(predicted - labels).mean(axis=0), atol=1e-6)
    np.testing.assert_allclose(parts.variance, (predicted - origin).var(axis=0), atol=1e-6)


@given(arrays(float, (4, 6, 3), elements=st.floats(-25, 25)), arrays(bool, (6, 3)))
def test_bias_plus_variance_is_the_mean_cross_entropy_of_the_tags(logits, marks):
    parts = decomposed(MultilabelTarget(np.array(list("abc"))), logits, marks)
    losses = -log_expit(np.where(marks, logits, -logits)).sum(axis=2)
    np.testing.assert_allclose(parts.geld(1), losses.mean(axis=0), atol=1e-9)
    of_mean = -log_expit(np.where(marks, 1, -1) * logits.mean(axis=0)).sum(axis=1)
    np.testing.assert_allclose(parts.bias, of_mean, atol=1e-9)


@given(
    st.lists(st.integers(-(10**6), 10**6), min_size=3, max_size=30, unique=True), st.integers(1, 3)
)
def test_the_scale_keeps_the_order_and_can_be_undone(numbers, power):
    values = np.sort(np.array(numbers, dtype=float) ** power)
    scale = Scale.of(values)
    assert (np.diff(scale.apply(values)) >= 0).all()
    np.testing.assert_allclose(scale.undo(scale.apply(values)), values, atol=1e-9 * np.ptp(values))


@given(st.sets(st.text(min_size=1, max_size=6).map(str.strip).filter(bool), max_size=4))
def test_any_tags_are_found_again_in_their_text(tags):
    assert MultilabelTarget.names_in(tags_text(sorted(tags))) == sorted(tags)


@pytest.mark.parametrize(
    "cells",
    [
        ["1.5", "1200", "-3", "", "n/a"],
        ["1,5", "1.200", "-3", "", "#DIV/0!"],
        ["$1.50", "$1,200.00", "($3.00)", "", "-999"],
        ["1.5 kg", "1200 kg", "-3 kg", " ", "?"],
        [1.5, 1200, -3, np.inf, -999],
    ],
)
def test_numbers_are_read_as_people_write_them(cells):
    assert parsed(RegressionTarget, cells, ["-999"])[1].tolist() == [1.5, 1200, -3]


def test_a_typed_label_is_spelt_as_the_scores_spell_it():
    assert [RegressionTarget.spelt(t, str) for t in ("3,5", " 4.0", "1e3")] == ["3.5", "4", "1000"]
    for text in ("1,234", "many", "inf"):
        with pytest.raises(GeldError, match=text):
            RegressionTarget.spelt(text, str)
    assert MultilabelTarget.spelt("B;a ; b", str.lower) == "a; b"
    assert MultilabelTarget.spelt("[]", str.lower) == "[]"


@pytest.mark.parametrize("case", [(RegressionTarget, measurements()[1]), (VotesTarget, voted()[1])])
def test_a_job_gets_the_target_that_was_saved(tmp_path, case):
    target, labels = parsed(*case)
    Rows(np.arange(len(labels)), target).save(tmp_path / "rows.npz")
    loaded = Rows.load(tmp_path / "rows.npz").target
    assert type(loaded) is type(target)
    np.testing.assert_equal(loaded.state(), target.state())
