"""The table of each kind of experiment."""

from collections.abc import Callable
from typing import Any

from geld.paper.exhibits import data, detection, histograms, long_tail, ranking, retraining, timing
from geld.paper.exhibits.regime import regime
from geld.paper.exhibits.study import ExhibitTable, Study

_TABLES: dict[str, Callable[[Study[Any]], ExhibitTable]] = {
    "detection": detection.by_ratio,
    "f1_table": detection.at_ratio_one,
    "histograms": histograms.separation,
    "timing": timing.times,
    "dataset_sizes": data.sizes,
    "small_margins": ranking.small_margins,
    "uncertainty": ranking.uncertainty,
    "long_tail": long_tail.hard_counts,
    "regime": regime,
    "cleaning": retraining.cleaning,
    "weighting": retraining.weighting,
}


def make_table(study: Study[Any]) -> ExhibitTable:
    return _TABLES[study.experiment.kind](study)
