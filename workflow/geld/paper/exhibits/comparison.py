"""The layout of the paper's tables, with its values beside the measured ones."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from geld.paper.exhibits.study import Study
from geld.paper.published import Published
from geld.paper.tables import ExhibitTable, mean_and_deviation

_UNMEASURED = "n/a"


def published_of(study: Study[Any]) -> Published:
    return Published(study.experiment.published, study.experiment.stands_for)


def beside(measured: str, published: str) -> str:
    return f"{measured or _UNMEASURED} [{published}]" if published else measured


def method_rows(summary: pd.DataFrame, titles: Mapping[str, str]) -> "pd.Series[str]":
    """Each row's method, with its learner or its name where the title alone would not do."""
    rows = summary["method"].map(titles)
    rows = rows.mask(summary.groupby(rows)["method"].transform("nunique") > 1, summary["method"])
    several = summary.groupby("method")["learner"].transform("nunique") > 1
    return rows.mask(several, rows + " (" + summary["learner"] + ")")


def methods_by_settings(
    summary: pd.DataFrame,
    study: Study[Any],
    measure: str,
    settings: Iterable[str],
    titles: Mapping[str, str] | None = None,
) -> ExhibitTable:
    """A row for each method, and a column for each data set and setting, which is a title."""
    published, titles = published_of(study), titles or study.titles("method")
    cells = pd.DataFrame(
        {
            "dataset": summary["dataset"].map(study.titles("dataset")),
            "setting": list(settings),
            "method": summary["method"].map(titles),
            "row": method_rows(summary, titles),
            "text": mean_and_deviation(summary, measure),
        }
    )
    exact = summary.copy()
    if published:
        exact["published"] = [published.value(each[:3]) for each in cells.to_numpy().tolist()]
    cells["column"] = (cells["dataset"] + ", " + cells["setting"]).str.removesuffix(", ")
    if cells.duplicated(["row", "column"]).any():
        cells["column"] += " (" + summary["dataset"] + ", " + summary["noise"] + ")"
    texts = {(row, column): text for row, column, text in cells[["row", "column", "text"]].values}
    methods = dict(cells[["row", "method"]].values.tolist())
    methods |= {title: title for title in published.other_methods(list(methods.values()))}
    readable = {"Method": list(methods)}
    for column, dataset, setting in cells[["column", "dataset", "setting"]].values:
        readable[column] = [
            beside(texts.get((row, column), ""), published.value((dataset, setting, method)))
            for row, method in methods.items()
        ]
    return ExhibitTable(exact, pd.DataFrame(readable))
