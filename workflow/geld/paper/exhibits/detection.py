"""Tables of how well the methods find corrupted samples."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from geld.core.scores import read_scores
from geld.paper.evaluation.measures import DETECTION_MEASURES, detection
from geld.paper.evaluation.truth import Truth
from geld.paper.exhibits.comparison import methods_by_settings
from geld.paper.exhibits.study import Entry, ExhibitTable, Study
from geld.paper.experiments.detection import Detection, F1Table
from geld.paper.tables import detection_layout


def by_ratio(study: Study[Detection]) -> ExhibitTable:
    summary = _summary(study, study.experiment.r)
    return ExhibitTable(summary, detection_layout(summary, study.titles("method")))


def at_ratio_one(study: Study[F1Table]) -> ExhibitTable:
    summary = _summary(study, [1.0])
    return methods_by_settings(summary, study, "f1", summary["noise"].map(study.titles("noise")))


def _summary(study: Study[Any], ratios: Iterable[float]) -> pd.DataFrame:
    def measure(entry: Entry) -> pd.DataFrame:
        corrupted = Truth.load(entry.files["truth"]).corrupted
        return detection(read_scores(entry.files["scores"]), corrupted, ratios)

    return study.summary(measure, DETECTION_MEASURES)
