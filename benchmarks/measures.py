"""How good a method's answer is, in percent, and the layout of the tables that compare methods."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from benchmarks.sets import DEVELOPMENT, HELD_OUT, REAL_NOISE
from sklearn.metrics import average_precision_score, f1_score

from geld.base.arrays import Floats, Mask

REAL_NOISE_MEANS = {
    "Mean, development": DEVELOPMENT,
    "Mean, held out": HELD_OUT,
    "Mean of all": REAL_NOISE,
}
_BINS = 15


class Answer(NamedTuple):
    flagged: Mask
    suspicion: Floats
    """What the method sorts the rows by. The higher, the likelier a label is wrong."""

    @classmethod
    def of(cls, scores: pd.DataFrame) -> Self:
        return cls(scores["flagged"].to_numpy(bool), scores["error_probability"].to_numpy(float))

    def measures(self, wrong: Mask) -> dict[str, float]:
        return {
            "F1": f1(wrong, self.flagged),
            "AP": average_precision(wrong, self.suspicion),
            "Flagged": 100 * self.flagged.mean(),
        }


def f1(wrong: Mask, flagged: Any) -> float:
    """It is undefined if no label is wrong, and so is the average precision."""
    return 100 * f1_score(wrong, flagged) if wrong.any() else np.nan


def average_precision(wrong: Mask, suspicion: Any) -> float:
    return 100 * average_precision_score(wrong, suspicion) if wrong.any() else np.nan


def calibration_error(wrong: Mask, probability: Floats) -> float:
    """The gap between the stated and the true probability, in bins of equal width."""
    bins = np.clip((probability * _BINS).astype(int), 0, _BINS - 1)
    return 100 * float(np.abs(np.bincount(bins, probability - wrong)).sum() / len(wrong))


def side_by_side(rows: pd.DataFrame, index: str, measures: Sequence[str]) -> pd.DataFrame:
    """The means for each value of `index`, with a column for each measure of each method."""
    means = rows.groupby([index, "method"], sort=False)[list(measures)].mean()
    columns = {
        f"{measure}: {method}": means[measure].xs(method, level="method")
        for measure in measures
        for method in rows["method"].unique()
    }
    return (
        pd.DataFrame(columns)
        .reindex(rows[index].unique())
        .dropna(axis=1, how="all")
        .rename_axis(index)
    )


def with_means(table: pd.DataFrame, groups: Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """Adds a line with the mean of each group of lines."""
    means = {
        f"**{title}**": table[table.index.isin(list(names))].mean()
        for title, names in groups.items()
    }
    return pd.concat([table, pd.DataFrame(means).T]).rename_axis(table.index.name)


def means_by(rows: pd.DataFrame, index: str) -> pd.DataFrame:
    """The mean of each measure for each value of `index`, over the rows that have one."""
    return rows.groupby(index, sort=False).mean(numeric_only=True).dropna(axis=1, how="all")
