"""Real tables with targets that are swapped or ten times too large, and one with real errors.

Constants were chosen on made-up targets, and on columns of Wine, Breast Cancer, Emotions and the
air-quality table's sensors. None of those is a target here.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.parts import Runs
from benchmarks.tasks.measures import flagging, ranking
from sklearn.datasets import load_diabetes
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_predict

import geld
from geld.base.arrays import Floats, Mask

_SHARE, _DRAWS = 0.08, 3


def regression(folder: Path, repeats: int) -> Runs:
    air = pd.read_parquet(folder / "regression/air-quality.parquet")
    readings = air.drop(columns=["label", "true_label", "wrong"])
    given, wrong = air["label"].to_numpy(), air["wrong"].to_numpy()
    yield {"case": "air quality, real errors", **_compared(readings, given, wrong, repeats)}
    for name, features, true in _tables(folder, readings, air["true_label"].to_numpy()):
        for kind, swapped, draws in (("both", 0.5, _DRAWS), ("swapped", 1, 1), ("clean", None, 1)):
            for draw in range(draws):
                given = true if swapped is None else _corrupted(true, swapped, draw)
                found = _compared(features, given, given != true, repeats)
                yield {"case": f"{name}, {kind}", **found}


def _tables(folder: Path, readings: pd.DataFrame, true: Floats) -> Iterator[tuple[Any, ...]]:
    abalone = pd.read_csv(folder / "uci/abalone.data", header=None)
    yield "abalone", abalone.iloc[:, :-1], abalone.iloc[:, -1].to_numpy(dtype=float)
    diabetes = load_diabetes(as_frame=True)
    yield "diabetes", diabetes.data, diabetes.target.to_numpy()
    yield "air quality", readings, true


def _corrupted(true: Floats, swapped: float, draw: int) -> Floats:
    rng, given = np.random.default_rng(draw), true.copy()
    rows = rng.permutation(len(true))[: round(_SHARE * len(true))]
    exchanged, scaled = np.split(rows, [round(swapped * len(rows))])
    given[exchanged], given[scaled] = true[np.roll(exchanged, 1)], 10 * true[scaled]
    return given


def _compared(features: pd.DataFrame, given: Floats, wrong: Mask, repeats: int) -> dict[str, float]:
    from cleanlab.regression.rank import get_label_quality_scores

    scores = geld.score(features, given, task="regression", repeats=repeats)
    folds, boosting = KFold(5, shuffle=True, random_state=0), HistGradientBoostingRegressor()
    predicted = cross_val_predict(boosting, _numeric(features), given, cv=folds)
    theirs = {
        f"cleanlab {method} AP": ranking(
            wrong, -get_label_quality_scores(given, predicted, method=method)
        )
        for method in ("outre", "residual")
    }
    ours = {"GELD AP": ranking(wrong, scores["error_probability"])}
    outliers = {"outliers": 100 * scores["outlier"].mean()}
    return ours | theirs | flagging(wrong, scores["flagged"], "GELD") | outliers


def _numeric(features: pd.DataFrame) -> Floats:
    """Dates and times become their rank, and other text its code."""
    columns = []
    for _, column in features.items():
        if column.dtype.kind not in "iuf":
            dates = pd.to_datetime(column, errors="coerce", format="mixed")
            column = pd.factorize(dates if dates.notna().all() else column, sort=True)[0]
        columns.append(column)
    return np.column_stack(columns)
