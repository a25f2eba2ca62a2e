"""The mixture's formulae, against their definitions and against finite differences."""

import numpy as np
import pytest
from scipy.special import softmax

from geld.detect.noise.logits import Logits, LogitScaler
from geld.detect.noise.mixture import Mixture
from geld.detect.noise.parameters import Parameters
from geld.detect.noise.priors import Priors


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
