"""The mixture's formulae, against their definitions and against finite differences."""

import numpy as np
import pytest
from scipy.special import softmax

from geld.core.ensemble import Means
from geld.detect.evidence import Evidence
from geld.detect.noise.classes.logits import Logits, LogitScaler
from geld.detect.noise.classes.mixture import Mixture
from geld.detect.noise.classes.parameters import Parameters
from geld.detect.noise.classes.priors import Priors
from geld.detect.noise.classes.sampling import sample_given
from geld.detect.noise.classes.shortlists import Shortlists


def test_the_posterior_is_bayes_rule_on_the_stated_model():
    rng = np.random.default_rng(0)
    mixing, bias, odds = rng.normal(size=(4, 4)), rng.normal(size=4), rng.normal(size=(4, 4))
    mixture = Mixture(1.7, mixing, bias, odds, resemblance=0.8)
    logits, labels = rng.normal(size=(4, 9)), rng.integers(4, size=9)
    posterior = mixture.posterior(logits, labels)
    for row, (s, label) in enumerate(zip(logits.T, labels, strict=True)):
        prior = softmax(1.7 * (s + mixing @ s) + bias)
        joint = prior * softmax(odds + 0.8 * s, axis=1)[:, label]
        alone = mixture.of_given(logits[:, [row]], labels[[row]], np.ones(1), 0)
        assert alone.value == pytest.approx(np.log(joint.sum()))
        np.testing.assert_allclose(posterior[:, row], joint / joint.sum())


@pytest.mark.parametrize("n_classes", [2, 5, 300])
@pytest.mark.parametrize(
    "priors", [Priors(least_concentration=0), Priors(class_width=0, flow_width=0, mixing_width=0)]
)
def test_the_gradient_is_that_of_the_log_posterior(n_classes, priors):
    rng = np.random.default_rng(0)
    confusion = rng.integers(9, size=(n_classes, n_classes)) + 40.0 * np.eye(n_classes)
    scaler = LogitScaler(confusion.sum(axis=0) / confusion.sum(), np.zeros(n_classes), 2.0)
    logits = Logits(scaler, separation=0.6, gap=0, ordered=False)
    parameters = Parameters(confusion, logits, priors)
    rows = (
        rng.normal(size=(n_classes, 60)),
        np.sort(rng.integers(n_classes, size=60)),
        rng.random(60),
    )

    def log_posterior(vector):
        mixture = parameters.mixture(vector)
        parts = [mixture.of_given(*rows, 0.3), mixture.of_trusted(*rows)]
        return parameters.log_posterior(vector, mixture, parts)

    point = parameters.start() + rng.normal(size=len(parameters.start()))
    gradient = log_posterior(point)[1]
    for step in 1e-4 * rng.normal(size=(5, len(point))):
        change = (log_posterior(point + step)[0] - log_posterior(point - step)[0]) / 2
        assert gradient @ step == pytest.approx(change, rel=1e-4)


def test_shortlists_give_nearly_the_likelihood_of_all_classes_and_its_slope():
    rng, width = np.random.default_rng(0), 300
    labels = np.sort(rng.integers(width, size=2000))
    logits = rng.normal(size=(2000, width)).astype(np.float32)
    logits[np.arange(2000), (labels + (rng.random(2000) < 0.2)) % width] += 8
    mixture = Mixture(1.2, None, np.zeros(width), 7.0 * (np.eye(width) - 1), resemblance=0)
    whole = mixture.of_given(logits.T.copy(), labels, np.ones(2000), 0)
    short = Shortlists.of(logits, labels, np.ones(2000), rng).log_likelihood(mixture, 0)
    assert short.value == pytest.approx(whole.value, rel=0.02)
    assert short.sharpness == pytest.approx(whole.sharpness, rel=0.1)


def test_the_sample_of_many_rows_stands_for_each_pair_of_label_and_prediction():
    rng = np.random.default_rng(0)
    true = rng.choice(3, 200_000, p=[0.9, 0.0995, 0.0005])
    log_probs = np.log(softmax(rng.normal(size=(len(true), 3)) + 3 * np.eye(3)[true], axis=1))
    labels = np.where(rng.random(len(true)) < 0.01, 1, true)
    sample = sample_given(Evidence.of(labels, len(labels), Means(log_probs, log_probs)))
    cells = 3 * labels + log_probs.argmax(axis=1)
    assert len(sample.rows) < 70_000
    np.testing.assert_allclose(np.bincount(cells[sample.rows], sample.weights), np.bincount(cells))
