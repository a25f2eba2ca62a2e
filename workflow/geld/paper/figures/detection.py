"""F1 against r, in the form of the paper's Figures 8, 9 and 11."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geld.base.theme import GUIDE
from geld.paper.evaluation.measures import f1_ceiling
from geld.paper.exhibits.study import Study
from geld.paper.figures.panels import Panels, deviation


def detection_figure(summary: pd.DataFrame, study: Study[Any]) -> Figure:
    """A panel for each setting and a line for each method, with its deviation over trials."""
    panels = Panels(summary.sort_values("r", kind="stable"), study, (3.7, 3.3), most_columns=3)
    for axes, rows in panels:
        for place, (title, style, line) in enumerate(panels.methods(rows)):
            axes.errorbar(
                line["r"],
                line["f1_mean"],
                deviation(line, "f1"),
                label=title,
                capsize=2,
                markersize=4,
                color=style["color"],
                marker=style["marker"],
                zorder=2 if place else 3,
            )
        _draw_ceiling(axes, sorted(set(rows["r"])))
        axes.set(xlabel="r = flagged / corrupted samples", ylabel="F1 (%)")
    return panels.finished()


def _draw_ceiling(axes: Axes, ratios: list[float]) -> None:
    reach = 0 if len(ratios) > 1 else 0.05 * ratios[0]
    r = np.linspace(ratios[0] - reach, ratios[-1] + reach, 201)
    axes.plot(r, f1_ceiling(r), color=GUIDE, linestyle="--", linewidth=1, label="Perfect ranking")
    axes.set_xticks(ratios)
