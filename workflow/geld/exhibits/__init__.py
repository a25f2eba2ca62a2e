"""The table and the figure of each kind of experiment."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from geld.exhibits import data, detection, histograms, long_tail, ranking, retraining, timing
from geld.exhibits.study import Study, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TABLES: dict[str, Callable[[Study[Any]], Table]] = {
    "detection": detection.by_ratio,
    "f1_table": detection.at_ratio_one,
    "histograms": histograms.separation,
    "timing": timing.times,
    "dataset_sizes": data.sizes,
    "small_margins": ranking.small_margins,
    "uncertainty": ranking.uncertainty,
    "long_tail": long_tail.hard_counts,
    "cleaning": retraining.cleaning,
    "weighting": retraining.weighting,
}


def make_table(study: Study[Any]) -> Table:
    return _TABLES[study.experiment.kind](study)


def make_figure(study: Study[Any]) -> "Figure":
    from geld.figures import bars, images
    from geld.figures.detection import detection_figure
    from geld.figures.histograms import histograms_figure
    from geld.figures.weighting import weighting_figure

    from_samples: dict[str, Callable[[Study[Any]], Figure]] = {
        "histograms": histograms_figure,
        "noise_samples": images.noise_figure,
        "extremes": images.extremes_figure,
    }
    if study.experiment.kind in from_samples:
        return from_samples[study.experiment.kind](study)
    from_table = {
        "detection": detection_figure,
        "small_margins": bars.margins_figure,
        "long_tail": bars.long_tail_figure,
        "weighting": weighting_figure,
    }
    return from_table[study.experiment.kind](make_table(study).exact, study)
