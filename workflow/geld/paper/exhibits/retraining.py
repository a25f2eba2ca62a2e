"""Tables of test accuracy after retraining."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Integers
from geld.base.files import load_arrays, map_array
from geld.base.settings import restore
from geld.paper.evaluation.measures import SETTING
from geld.paper.evaluation.truth import Truth
from geld.paper.exhibits.comparison import methods_by_settings
from geld.paper.exhibits.study import Entry, Study
from geld.paper.experiments.retraining import Cleaning, PruningCurves, Regime, Weighting
from geld.paper.methods import AnyMethod
from geld.paper.pruning import Pruning
from geld.paper.tables import ExhibitTable, mean_and_deviation
from geld.paper.weighting import UNIFORM, scheme_title

ALL_ROWS = "All rows"
_UNCLEANED = "(none)"
"""Stands for no cleaning in the column of methods. No method can have this name."""
_ACCURACY_MEASURES = {
    "accuracy": "Test accuracy (%)",
    "gain": "Gain over uniform (points)",
    "worst_class": "Worst class (%)",
}
_REGIME_MEASURES = {
    "accuracy": "Test accuracy (%)",
    "best_epoch": "Best epoch",
    "fitted_best": "Wrong labels fitted at it (%)",
    "fitted_last": "At the last epoch (%)",
}


def weighting(study: Study[Weighting]) -> ExhibitTable:
    summary = _summary(study)
    return ExhibitTable(summary, _weighting_layout(summary, study.titles("method")))


def cleaning(study: Study[Cleaning]) -> ExhibitTable:
    summary = _summary(study)
    if study.experiment.final_learner is not None:
        summary.loc[summary["weights"] == UNIFORM, "learner"] = study.experiment.final_learner
    summary.loc[summary["weights"] == UNIFORM, "method"] = _UNCLEANED
    summary = summary.drop_duplicates(["dataset", "noise", "learner", "method"], ignore_index=True)
    noises = summary["noise"].map(study.titles("noise"))
    settings = noises if noises.nunique() > 1 else [""] * len(summary)
    titles = {_UNCLEANED: "No cleaning", **study.titles("method")}
    return methods_by_settings(summary, study, "accuracy", settings, titles)


def pruning(study: Study[PruningCurves]) -> ExhibitTable:
    summary, titles = _summary(study), study.titles("method")
    ways = list(zip(map(Pruning.named, summary["weights"]), summary["method"], strict=True))
    summary["selection"] = [way.title(titles[name]) if way else ALL_ROWS for way, name in ways]
    summary["kept"] = [way.share if way else 1.0 for way, _ in ways]
    summary = summary.drop_duplicates([*SETTING, "selection", "kept"], ignore_index=True)
    readable = pd.DataFrame(
        {
            "Data set": summary["dataset"],
            "Noise": summary["noise"],
            "Learner": summary["learner"],
            "Selection": summary["selection"],
            "Kept": summary["kept"].map("{:.0%}".format),
            _ACCURACY_MEASURES["accuracy"]: mean_and_deviation(summary, "accuracy"),
        }
    )
    return ExhibitTable(summary, readable)


def _summary(study: Study[Any]) -> pd.DataFrame:
    def measure(entry: Entry) -> pd.DataFrame:
        schemes = study.experiment.schemes(restore(AnyMethod, entry.method))
        predictions = map(map_array, entry.files["predictions"])
        by_scheme = dict(zip(schemes, predictions, strict=True))
        return accuracies(by_scheme, map_array(entry.files["test_labels"]))

    return study.summary(measure, _ACCURACY_MEASURES)


def accuracies(predicted: Mapping[str, Integers], labels: Integers) -> pd.DataFrame:
    """A row of test accuracies for each scheme of one trial."""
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


def _weighting_layout(summary: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Data set": summary["dataset"],
            "Noise": summary["noise"],
            "Learner": summary["learner"],
            "Method": summary["method"].map(titles),
            "Weights": summary["weights"].map(scheme_title),
            **{
                heading: mean_and_deviation(summary, name)
                for name, heading in _ACCURACY_MEASURES.items()
            },
        }
    )


def regime(study: Study[Regime]) -> ExhibitTable:
    summary = study.summary(_regime_of, _REGIME_MEASURES)
    readable = {
        "Data set": summary["dataset"].map(study.titles("dataset")),
        "Noise": summary["noise"].map(study.titles("noise")),
        "Learner": summary["learner"],
        **{
            heading: mean_and_deviation(summary, name, 1)
            for name, heading in _REGIME_MEASURES.items()
        },
    }
    return ExhibitTable(summary, pd.DataFrame(readable))


def _regime_of(entry: Entry) -> pd.DataFrame:
    files = entry.files
    record, (predicted,) = load_arrays(files["record"]), map(map_array, files["predictions"])
    wrong = map_array(files["labels"]) != Truth.load(files["truth"]).labels
    best = int(record["best_epoch"])
    fitted = record["margins"][[best - 1, -1]][:, wrong] > 0
    at_best, at_last = 100 * fitted.mean(axis=1) if wrong.any() else (np.nan, np.nan)
    accuracy = 100 * (predicted == map_array(files["test_labels"])).mean()
    return pd.DataFrame([[accuracy, best, at_best, at_last]], columns=list(_REGIME_MEASURES))
