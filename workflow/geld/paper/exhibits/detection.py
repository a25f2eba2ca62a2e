"""Tables of how well the methods, and each of GELD's two terms, find corrupted samples."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Mask
from geld.base.files import load_arrays, map_array
from geld.core.measure import bias_and_variance
from geld.core.scores import read_scores
from geld.paper.evaluation.measures import DETECTION_MEASURES, detection
from geld.paper.evaluation.truth import Truth
from geld.paper.exhibits.comparison import methods_by_settings
from geld.paper.exhibits.study import Entry, Study
from geld.paper.experiments.detection import Detection, F1Table, Histograms
from geld.paper.tables import ExhibitTable, case_names, detection_layout, mean_and_deviation

_SEPARATION_MEASURES = {
    "clean": "Median, clean",
    "corrupted": "Median, corrupted",
    "f1": "F1 of this term alone (%)",
    "chance": "F1 of chance (%)",
}


def by_ratio(study: Study[Detection]) -> ExhibitTable:
    summary = _detection_summary(study, study.experiment.r)
    return ExhibitTable(summary, detection_layout(summary, study.titles("method")))


def at_ratio_one(study: Study[F1Table]) -> ExhibitTable:
    summary = _detection_summary(study, [1.0])
    return methods_by_settings(summary, study, "f1", summary["noise"].map(study.titles("noise")))


def _detection_summary(study: Study[Any], ratios: Iterable[float]) -> pd.DataFrame:
    def measure(entry: Entry) -> pd.DataFrame:
        corrupted = Truth.load(entry.files["truth"]).corrupted
        return detection(read_scores(entry.files["scores"]), corrupted, ratios)

    return study.summary(measure, DETECTION_MEASURES)


def terms(entry: Entry) -> tuple[dict[str, Floats], Mask]:
    """Each sample's bias and variance, and whether it is corrupted."""
    means, labels = load_arrays(entry.files["record"]), map_array(entry.files["labels"])
    parts = bias_and_variance(means["mean_log_probs"], labels, entry.method["variance"])
    corrupted = Truth.load(entry.files["truth"]).corrupted
    return {"bias": parts.bias, "variance": parts.variance}, corrupted


def separation(study: Study[Histograms]) -> ExhibitTable:
    summary = study.summary(_separation_of, _SEPARATION_MEASURES)
    readable = case_names(summary, study.titles("method")).assign(Term=summary["term"])
    for measure, heading in _SEPARATION_MEASURES.items():
        readable[heading] = mean_and_deviation(summary, measure, 2 if "%" in heading else 4)
    return ExhibitTable(summary, readable)


def _separation_of(entry: Entry) -> pd.DataFrame:
    values, corrupted = terms(entry)
    return pd.DataFrame(
        {
            "term": term,
            "f1": detection(each, corrupted, [1])["f1"].item(),
            "chance": 100 * corrupted.mean(),
            "clean": np.median(each[~corrupted]),
            "corrupted": np.median(each[corrupted]),
        }
        for term, each in values.items()
    )
