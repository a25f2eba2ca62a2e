"""The table that ranks the methods over many data sets."""

import pandas as pd

from geld.core.scores import read_scores
from geld.paper.evaluation.measures import detection
from geld.paper.evaluation.truth import Truth
from geld.paper.exhibits.comparison import method_rows
from geld.paper.exhibits.study import Entry, Study
from geld.paper.experiments.detection import Leaderboard
from geld.paper.tables import ExhibitTable, mean_and_deviation


def ranking(study: Study[Leaderboard]) -> ExhibitTable:
    summary = study.summary(_measure, ["f1", "average_precision"])
    methods = method_rows(summary, study.titles("method"))
    means = summary.groupby(methods, sort=False)[["f1_mean", "average_precision_mean"]].mean()
    means = means.sort_values("f1_mean", ascending=False, kind="stable")
    readable = means.map("{:.1f}".format).set_axis(["Mean F1", "Mean AP"], axis="columns")
    cells = pd.Series(mean_and_deviation(summary, "f1", 1), index=methods)
    columns = _setting_titles(summary, study)
    for column in columns.unique():
        readable[column] = cells[(columns == column).to_numpy()]
    return ExhibitTable(summary, readable.rename_axis("Method").reset_index())


def _measure(entry: Entry) -> pd.DataFrame:
    from sklearn.metrics import average_precision_score

    scores, corrupted = (
        read_scores(entry.files["scores"]),
        Truth.load(entry.files["truth"]).corrupted,
    )
    f1 = detection(scores, corrupted, [1])[["f1"]]
    return f1.assign(average_precision=100 * average_precision_score(corrupted, scores))


def _setting_titles(summary: pd.DataFrame, study: Study[Leaderboard]) -> "pd.Series[str]":
    """Each row's data set, with its noise or its name where the title alone would not do."""
    titles = summary["dataset"].map(study.titles("dataset"))
    is_shared = summary.groupby(titles)["dataset"].transform("nunique") > 1
    titles = titles.mask(is_shared, summary["dataset"])
    has_several = summary.groupby("dataset")["noise"].transform("nunique") > 1
    return titles.mask(has_several, titles + ", " + summary["noise"].map(study.titles("noise")))
