"""Tables of test accuracy after retraining."""

from typing import Any

import pandas as pd

from geld.base.files import map_array
from geld.paper.exhibits.comparison import methods_by_settings
from geld.paper.exhibits.study import Entry, ExhibitTable, Study
from geld.paper.experiments.retraining import Cleaning, Weighting
from geld.paper.weighting.accuracy import MEASURES, accuracies, weighting_layout
from geld.paper.weighting.schemes import UNIFORM

_UNCLEANED = "(none)"
"""In the column of methods. It cannot be a name."""


def weighting(study: Study[Weighting]) -> ExhibitTable:
    summary = _summary(study)
    return ExhibitTable(summary, weighting_layout(summary, study.titles("method")))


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


def _summary(study: Study[Any]) -> pd.DataFrame:
    def measure(entry: Entry) -> pd.DataFrame:
        predictions = map(map_array, entry.files["predictions"])
        by_scheme = dict(zip(study.experiment.schemes(), predictions, strict=True))
        return accuracies(by_scheme, map_array(entry.files["test_labels"]))

    return study.summary(measure, MEASURES)
