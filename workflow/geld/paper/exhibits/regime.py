"""Whether a learner is accurate and goes on to memorise wrong labels, as the paper's do."""

import numpy as np
import pandas as pd

from geld.base.files import load_arrays, map_array
from geld.paper.evaluation.truth import Truth
from geld.paper.exhibits.study import Entry, ExhibitTable, Study
from geld.paper.experiments.retraining import Regime
from geld.paper.tables import mean_and_deviation

_MEASURES = {
    "accuracy": "Test accuracy (%)",
    "best_epoch": "Best epoch",
    "fitted_best": "Wrong labels fitted at it (%)",
    "fitted_last": "At the last epoch (%)",
}


def regime(study: Study[Regime]) -> ExhibitTable:
    summary = study.summary(_measure, _MEASURES)
    readable = {
        "Data set": summary["dataset"].map(study.titles("dataset")),
        "Noise": summary["noise"].map(study.titles("noise")),
        "Learner": summary["learner"],
        **{heading: mean_and_deviation(summary, name, 1) for name, heading in _MEASURES.items()},
    }
    return ExhibitTable(summary, pd.DataFrame(readable))


def _measure(entry: Entry) -> pd.DataFrame:
    files = entry.files
    record, (predicted,) = load_arrays(files["record"]), map(map_array, files["predictions"])
    wrong = map_array(files["labels"]) != Truth.load(files["truth"]).labels
    best = int(record["best_epoch"])
    fitted = record["margins"][[best - 1, -1]][:, wrong] > 0
    at_best, at_last = 100 * fitted.mean(axis=1) if wrong.any() else (np.nan, np.nan)
    accuracy = 100 * (predicted == map_array(files["test_labels"])).mean()
    return pd.DataFrame([[accuracy, best, at_best, at_last]], columns=list(_MEASURES))
