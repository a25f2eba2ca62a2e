"""The table of each kind of experiment."""

from collections.abc import Callable
from typing import Any

from geld.paper.exhibits import detection, hardness, leaderboard, retraining, timing
from geld.paper.exhibits.study import Study
from geld.paper.tables import ExhibitTable

_TABLES: dict[str, Callable[[Study[Any]], ExhibitTable]] = {
    "detection": detection.by_ratio,
    "f1_table": detection.at_ratio_one,
    "leaderboard": leaderboard.ranking,
    "histograms": detection.separation,
    "timing": timing.times,
    "dataset_sizes": hardness.sizes,
    "small_margins": hardness.small_margins,
    "uncertainty": hardness.uncertainty,
    "long_tail": hardness.hard_counts,
    "regime": retraining.regime,
    "cleaning": retraining.cleaning,
    "pruning": retraining.pruning,
    "weighting": retraining.weighting,
}


def make_table(study: Study[Any]) -> ExhibitTable:
    return _TABLES[study.experiment.kind](study)
