"""What one draw of the examples shows, as rows of tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from geld.base.arrays import Floats
from geld.base.seeds import Seeds
from geld.core.measure import EASY_UP_TO, HARD_ABOVE, band_limits, trichotomy
from geld.paper.theory.assumptions import breaches
from geld.paper.theory.classifier import Wave, error_rates, true_labels
from geld.paper.theory.complexity import expected_complexity, squared_norm
from geld.paper.theory.curves import (
    Curves,
    dichotomy,
    difficulty_coefficient,
    learning_difficulty,
    least_error,
    optimal_complexity,
    optimum,
    partition,
)
from geld.paper.theory.examples import REGIONS, WHOLE, Example, on_paper_grid
from geld.paper.theory.propositions import claims
from geld.paper.theory.weights import difficulty_weights

TOLERANCE = 0.05
"""A smaller breach, as a share of the whole space's least error, may be the noise of 40 fits."""


def optima(examples: Mapping[int, Example]) -> pd.DataFrame:
    """Where the error of each example, and of each of its regions, is least."""
    rows = []
    for number, example in examples.items():
        for region in dict.fromkeys([WHOLE, *REGIONS[number]]):
            curves = example.curves.pooled(region.holds(example.test_x))
            rows.append(
                {
                    "example": number,
                    "region": region.title,
                    "log_penalty": curves.setting[optimum(curves)],
                    "log10_complexity": np.log10(optimal_complexity(curves)),
                    "least_error": least_error(curves)[0],
                    "turns_on_paper_grid": 100 * ~breaches(on_paper_grid(curves))["no_turn"][0],
                }
            )
    return pd.DataFrame(rows)


def assumptions(named: Mapping[str, Curves]) -> pd.DataFrame:
    """The percentage of samples that break each clause of Assumption 2."""
    rows = []
    for name, curves in named.items():
        tolerance = TOLERANCE * least_error(curves.pooled())[0]
        broken = pd.DataFrame(breaches(curves, tolerance))
        shares = {
            **broken.mean().to_dict(),
            "error_shape": (broken["second_dip"] | broken["no_turn"]).mean(),
            "any_clause": broken.any(axis="columns").mean(),
            "assumption_1": any(mask[0] for mask in breaches(curves.pooled(), tolerance).values()),
        }
        rows.append({"curves": name, **{key: 100 * share for key, share in shares.items()}})
    return pd.DataFrame(rows)


def correlations(named: Mapping[str, Curves]) -> pd.DataFrame:
    """How well a sample's error stands in for its difficulty, as section 4.3 takes it to."""
    rows = []
    for name, curves in named.items():
        # GELD estimates the error at one setting for all samples, and `band` cuts that.
        common = curves.error[optimum(curves)]
        values = np.column_stack([learning_difficulty(curves), least_error(curves), common])
        spearman = pd.DataFrame(values).corr("spearman").to_numpy()[0]
        defined = trichotomy(difficulty_coefficient(curves), EASY_UP_TO, HARD_ABOVE)
        rows.append(
            {
                "curves": name,
                "best_setting": curves.setting[optimum(curves)],
                "with_least_error": spearman[1],
                "with_common_error": spearman[2],
                "same_band": 100 * (trichotomy(common, *band_limits(common)) == defined).mean(),
            }
        )
    return pd.DataFrame(rows)


def moves(named: Mapping[str, Curves], seeds: Seeds) -> pd.DataFrame:
    """How c* moves under each proposition."""
    return pd.DataFrame(
        {
            "curves": name,
            "statement": proposition.name,
            "weights": proposition.change,
            "direction": proposition.direction,
            "ratio": proposition.ratio(curves),
            "outcome": proposition.outcome(curves),
        }
        for name, curves in named.items()
        for proposition in claims(curves, seeds.generator("claims"))
    )


def samples(example: Example) -> pd.DataFrame:
    """Definitions 2-5 for each test sample."""
    coefficients = difficulty_coefficient(example.curves)
    return pd.DataFrame(
        {
            "x": example.test_x,
            "least_error": least_error(example.curves),
            "ld": learning_difficulty(example.curves),
            "ldc": coefficients,
            "dichotomy": dichotomy(coefficients),
            "partition": partition(coefficients),
        }
    )


def focal(wave: Wave, models: Mapping[int, Floats], example: Example) -> pd.DataFrame:
    """For each gamma: the classifiers trained with Eq. 28, and an example's c* under Eq. 29."""
    rows = []
    difficulty = learning_difficulty(example.curves)
    for gamma, coefficients in models.items():
        test = error_rates(coefficients, wave.test_points, true_labels(wave.test_points))
        terms = wave.terms(coefficients)
        weights = difficulty_weights(difficulty, gamma)
        rows.append(
            {
                "gamma": gamma,
                "training_error": 100 * error_rates(coefficients, wave.points, wave.labels).mean(),
                "test_error": 100 * test.mean(),
                "bias": terms.bias.mean(),
                "variance": terms.variance.mean(),
                "complexity": float(expected_complexity(squared_norm(coefficients))),
                "optimal_complexity": optimal_complexity(example.curves, weights),
            }
        )
    return pd.DataFrame(rows)
