"""The noise model, the model with one part switched off, and the simplest rules."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from geld.base.arrays import Floats, Mask, at_labels, log_softmax
from geld.detect.checks.verdict import flags
from geld.detect.evidence import Evidence
from geld.detect.noise import estimation
from geld.detect.noise.priors import Priors


class Answer(NamedTuple):
    flagged: Mask
    suspicion: Floats
    """The probability of an error, or whatever the method sorts by."""
    rate: float = np.nan
    certain: Mask | None = None


def _model(evidence: Evidence, **changes: Any) -> Answer:
    noise = estimation.estimate_noise(evidence, priors=Priors(**changes))
    probability = noise.error_probability
    return Answer(flags(probability), probability, noise.rate, noise.certain)


def _without_guard(name: str, stand_in: Callable[..., Any], evidence: Evidence) -> Answer:
    with patch.object(estimation, name, stand_in):
        return _model(evidence)


def _disagreement(evidence: Evidence) -> Answer:
    """Flags the rows whose held-out prediction is not the label, and sorts by `geld`."""
    labels = evidence.labels
    geld = -at_labels(evidence.means.all_models[: len(labels)], labels)
    return Answer(evidence.held_out.argmax(axis=1) != labels, 1 - np.exp(-geld))


def _cleanlab(evidence: Evidence) -> Answer:
    """cleanlab's default rule and order, on our held-out probabilities."""
    from cleanlab.filter import find_label_issues

    labels, probabilities = evidence.labels, np.exp(log_softmax(evidence.held_out))
    flagged = find_label_issues(labels, probabilities, n_jobs=1)
    return Answer(flagged, 1 - at_labels(probabilities, labels))


VARIANTS: dict[str, Callable[[Evidence], Answer]] = {
    "default": _model,
    "disagreement": _disagreement,
    "cleanlab": _cleanlab,
    "no-patterns": partial(_model, pattern_share=0),
    "no-pattern-cap": partial(_model, most_pattern_rate=1),
    "no-few-rows": partial(_model, rows_a_bit=0),
    "no-share-correction": partial(_model, share_correction=0),
    "no-split-clusters": partial(_model, split_clusters=False),
    "no-pairs": partial(_model, pair_width=0),
    "no-concentration": partial(_model, least_concentration=0),
    "no-class-terms": partial(_model, class_width=0),
    "no-equal-rates": partial(_model, unequal_rates=0),
    "no-mixing": partial(_model, mixing_width=0),
    "no-flows": partial(_model, flow_width=0),
    "no-resemblance": partial(_model, most_resemblance=0),
    "no-resemblance-cost": partial(_model, cost_of_resemblance=0),
    "no-decisiveness": partial(_model, decisiveness=0, decisiveness_if_apart=0),
    "no-floor": partial(_model, removes_floor=False),
    "no-clean-fit": partial(_model, clean_prior=0),
    "no-chance-test": partial(_without_guard, "beats_chance", lambda _: True),
    "no-binary-test": partial(_without_guard, "may_be_chance", lambda *_: False),
}
