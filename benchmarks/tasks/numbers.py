"""Real tables whose numbers are swapped or ten times too large, and one with real errors."""

import numpy as np
import pandas as pd
from benchmarks.measures import Answer, average_precision, means_by
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.sets import DataSet, load_numbers
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_predict

import geld

_SHARE = 0.08
_SWAPPED = {"4% swapped and 4% times ten": 0.5, "8% swapped": 1}
"""The share of the errors that are swaps."""


def measure(bench: Bench) -> Rows:
    for name in ["diabetes"] if bench.quick else ("abalone", "diabetes", "air-quality"):
        data = load_numbers(bench.data, name)
        cases = {title: _corrupted(data, swapped) for title, swapped in _SWAPPED.items()}
        cases["no errors"] = data.cleaned()
        if data.wrong.any():
            cases["real errors"] = data
        for title, case in cases.items():
            yield {"Data": f"{name}, {title}", **_compare(case)}


def _corrupted(data: DataSet, swapped: float) -> DataSet:
    true, given = data.true, data.true.copy()
    rows = np.random.default_rng(0).permutation(len(true))[: round(_SHARE * len(true))]
    exchanged, scaled = np.split(rows, [round(swapped * len(rows))])
    given[exchanged], given[scaled] = true[np.roll(exchanged, 1)], 10 * true[scaled]
    return data.with_labels(given)


def _compare(data: DataSet) -> dict[str, float]:
    """cleanlab ranks the rows in two ways, of which the better counts."""
    from cleanlab.regression.rank import get_label_quality_scores

    scores = geld.score(data.features, data.labels, task="regression")
    ours = Answer.of(scores).measures(data.wrong)
    folds, boosting = KFold(5, shuffle=True, random_state=0), HistGradientBoostingRegressor()
    predicted = cross_val_predict(boosting, data.as_matrix().features, data.labels, cv=folds)
    qualities = (
        get_label_quality_scores(data.labels, predicted, method=method)
        for method in ("outre", "residual")
    )
    return {
        "AP: GELD": ours["AP"],
        "AP: cleanlab": max(average_precision(data.wrong, -each) for each in qualities),
        "F1: GELD": ours["F1"],
        "Flagged: GELD": ours["Flagged"],
    }


def tables(rows: pd.DataFrame) -> Tables:
    return {"numbers": means_by(rows, "Data")}
