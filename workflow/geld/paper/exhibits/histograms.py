"""How well GELD's two terms each tell corrupted samples from clean ones."""

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Mask
from geld.base.files import load_arrays, map_array
from geld.core.measure import bias_and_variance
from geld.paper.evaluation.measures import detection
from geld.paper.evaluation.truth import Truth
from geld.paper.exhibits.study import Entry, ExhibitTable, Study
from geld.paper.experiments.detection import Histograms
from geld.paper.tables import case_names, mean_and_deviation

_MEASURES = {
    "clean": "Median, clean",
    "corrupted": "Median, corrupted",
    "f1": "F1 of this term alone (%)",
    "chance": "F1 of chance (%)",
}


def terms(entry: Entry) -> tuple[dict[str, Floats], Mask]:
    """Each sample's bias and variance, and whether it is corrupted."""
    means, labels = load_arrays(entry.files["record"]), map_array(entry.files["labels"])
    parts = bias_and_variance(means["mean_log_probs"], labels, entry.method["variance"])
    corrupted = Truth.load(entry.files["truth"]).corrupted
    return {"bias": parts.bias, "variance": parts.variance}, corrupted


def separation(study: Study[Histograms]) -> ExhibitTable:
    summary = study.summary(_measure, _MEASURES)
    readable = case_names(summary, study.titles("method")).assign(Term=summary["term"])
    for measure, heading in _MEASURES.items():
        readable[heading] = mean_and_deviation(summary, measure, 2 if "%" in heading else 4)
    return ExhibitTable(summary, readable)


def _measure(entry: Entry) -> pd.DataFrame:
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
