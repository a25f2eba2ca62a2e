"""The figure of each kind of experiment."""

from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure

from geld.paper.exhibits import make_table
from geld.paper.exhibits.study import Study
from geld.paper.figures import methods, samples

_FROM_SAMPLES: dict[str, Callable[[Study[Any]], Figure]] = {
    "histograms": samples.histograms_figure,
    "noise_samples": samples.noise_figure,
    "extremes": samples.extremes_figure,
}
_FROM_TABLE = {
    "detection": methods.detection_figure,
    "small_margins": methods.margins_figure,
    "long_tail": methods.long_tail_figure,
    "pruning": methods.pruning_figure,
    "weighting": methods.weighting_figure,
}


def make_figure(study: Study[Any]) -> Figure:
    if study.experiment.kind in _FROM_SAMPLES:
        return _FROM_SAMPLES[study.experiment.kind](study)
    return _FROM_TABLE[study.experiment.kind](make_table(study).exact, study)
