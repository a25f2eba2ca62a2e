"""Test accuracy of the retrained models, against that of uniform weights."""

from collections.abc import Mapping

import pandas as pd

from geld.base.arrays import Integers
from geld.paper.tables import mean_and_deviation
from geld.paper.weighting.schemes import UNIFORM, scheme_title

MEASURES = {
    "accuracy": "Test accuracy (%)",
    "gain": "Gain over uniform (points)",
    "worst_class": "Worst class (%)",
}


def accuracies(predicted: Mapping[str, Integers], labels: Integers) -> pd.DataFrame:
    """A row of `MEASURES` for each scheme of one trial."""
    right = 100 * pd.DataFrame({scheme: classes == labels for scheme, classes in predicted.items()})
    accuracy = right.mean()
    table = pd.DataFrame(
        {
            "test_rows": len(labels),
            "accuracy": accuracy,
            "gain": accuracy - accuracy[UNIFORM],
            "worst_class": right.groupby(labels).mean().min(),
        }
    )
    return table.reset_index(names="weights")


def weighting_layout(summary: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Data set": summary["dataset"],
            "Noise": summary["noise"],
            "Learner": summary["learner"],
            "Method": summary["method"].map(titles),
            "Weights": summary["weights"].map(scheme_title),
            **{heading: mean_and_deviation(summary, name) for name, heading in MEASURES.items()},
        }
    )
