import subprocess
import sys
import weakref
from math import log, sqrt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy, gmean

import geld

TWO_MODELS = [[[0.9, 0.1], [0.5, 0.5]], [[0.4, 0.6], [0.5, 0.5]]]


@st.composite
def ensembles(draw):
    models, rows, classes = (draw(st.integers(low, 6)) for low in (1, 1, 2))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    weights = np.exp(rng.uniform(0, draw(st.floats(0, 20)), (models, rows, classes)))
    return weights / weights.sum(axis=2, keepdims=True), rng.integers(classes, size=rows)


def test_equations_17_to_20_as_printed_match_a_worked_example():
    # Eq. 17 for the first sample: sqrt(0.9 * 0.4) = 0.6 and sqrt(0.1 * 0.6).
    first, second = 0.6, sqrt(0.06)
    variance = (
        -(first * log(0.9) + second * log(0.1)) - (first * log(0.4) + second * log(0.6))
    ) / 2
    result = geld.decompose(TWO_MODELS, [0, 1], mu=2, variance="cross_entropy")
    assert list(result.columns) == ["bias", "variance", "geld"]
    assert result["bias"].tolist() == pytest.approx([0.5108256, 0.6931472])
    assert result["variance"].tolist() == pytest.approx([variance, log(2)])
    assert result["geld"].tolist() == pytest.approx([-log(0.6) + 2 * variance, 3 * log(2)])


def test_the_kl_variant_matches_a_worked_example():
    first = 0.6 / (0.6 + sqrt(0.06))
    divergences = [
        first * log(first / p) + (1 - first) * log((1 - first) / (1 - p)) for p in (0.9, 0.4)
    ]
    result = geld.decompose(TWO_MODELS, [0, 1], mu=0.5)
    assert result["bias"].tolist() == pytest.approx([-log(first), log(2)])
    assert result["variance"].tolist() == pytest.approx([sum(divergences) / 2, 0])
    assert result["geld"][0] == pytest.approx(-log(first) + sum(divergences) / 4)


@given(ensembles())
def test_both_variants_equal_their_two_pass_definitions(ensemble):
    models, labels = ensemble
    rows, mean = np.arange(len(labels)), gmean(models, axis=0)
    printed = geld.decompose(models, labels, variance="cross_entropy")
    assert np.allclose(printed["bias"], -np.log(mean[rows, labels]))
    assert np.allclose(printed["variance"], -(mean * np.log(models)).sum(axis=2).mean(axis=0))
    kl = geld.decompose(models, labels)
    assert np.allclose(kl["bias"], -np.log(mean[rows, labels] / mean.sum(axis=1)))
    assert np.allclose(kl["variance"], np.mean([entropy(mean, p, axis=1) for p in models], axis=0))


@given(ensembles())
def test_geld_at_mu_one_is_the_mean_cross_entropy(ensemble):
    models, labels = ensemble
    losses = -np.log(models[:, np.arange(len(labels)), labels])
    assert np.allclose(geld.decompose(models, labels)["geld"], losses.mean(axis=0), 0, 1e-12)


@given(ensembles())
def test_the_kl_variance_is_never_negative_and_is_zero_when_the_models_agree(ensemble):
    models, labels = ensemble
    assert (geld.decompose(models, labels)["variance"] >= 0).all()
    assert geld.decompose([models[0]] * 7, labels)["variance"].between(0, 1e-12).all()


def test_exact_zeros_are_floored_at_the_stated_value():
    assert geld.decompose([[[1, 0]]], [1])["geld"][0] == pytest.approx(-log(1e-12))


def test_models_are_read_one_at_a_time():
    seen = []

    def models():
        for _ in range(20):
            assert sum(ref() is not None for ref in seen) <= 1
            model = np.full((3, 2), 0.5)
            seen.append(weakref.ref(model))
            yield model

    assert geld.decompose(models(), [0, 1, 0])["geld"].tolist() == pytest.approx([log(2)] * 3)


def test_frames_are_accepted_and_a_series_lends_its_index():
    labels = pd.Series([0.0, 1.0], index=["a", "b"])
    result = geld.decompose(map(pd.DataFrame, TWO_MODELS), labels)
    assert result.loc["b", "geld"] == pytest.approx(log(2))


@pytest.mark.parametrize(
    ("models", "labels", "options", "message"),
    [
        ([], [0], {}, "is empty"),
        (TWO_MODELS[0], [0, 1], {}, r"pass \[probabilities\]"),
        (TWO_MODELS, [0, 1, 1], {}, r"\(2, 2\), not \(3, 2\)"),
        ([[[0.5, 0.5]], [[0.2, 0.3, 0.5]]], [0], {}, r"probabilities\[1\].*every class"),
        ([[[0.5, 0.5], [2.0, -1.0]]], [0, 1], {}, "row 1.*softmax"),
        ([[[0.5, np.nan]]], [0], {}, "row 0"),
        (TWO_MODELS, [1, 2], {}, r"labels\[1\] is 2"),
        (TWO_MODELS, [-1, 0], {}, r"labels\[0\] is -1"),
        (TWO_MODELS, ["cat", "dog"], {}, "must be integers"),
        (TWO_MODELS, [0, np.nan], {}, "none missing"),
        (TWO_MODELS, [0, 1], {"mu": -1}, "mu must be"),
        (TWO_MODELS, [0, 1], {"variance": "KL"}, "Did you mean 'kl'"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(models, labels, options, message):
    with pytest.raises(ValueError, match=message):
        geld.decompose(models, labels, **options)


def test_importing_geld_loads_neither_torch_nor_snakemake():
    code = "import sys; from geld import score; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "geld.api" in loaded
    assert not {"torch", "snakemake"} & set(loaded)
