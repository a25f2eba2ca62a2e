"""Groups of bars, with one for each method: Figures 12, 15 and 16."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geld.base.arrays import Floats
from geld.base.theme import GUIDE
from geld.paper.exhibits.long_tail import ends
from geld.paper.exhibits.ranking import share_title
from geld.paper.exhibits.study import Study
from geld.paper.figures.panels import Panels, deviation

_GROUP_WIDTH = 0.8


def margins_figure(summary: pd.DataFrame, study: Study[Any]) -> Figure:
    panels = Panels(summary, study, (4.2, 2.8), most_columns=3)
    for axes, rows in panels:
        shares = _bars(axes, panels, rows, "f1")["v"]
        _levels(axes, 100 * shares.to_numpy(), "Chance")
        axes.set_xticks(range(len(shares)), shares.map(share_title).tolist())
        axes.set(ylabel="F1 (%)", ylim=(0, 100))
    return panels.finished()


def long_tail_figure(summary: pd.DataFrame, study: Study[Any]) -> Figure:
    panels = Panels(ends(summary), study, (8.5, 3.4), most_columns=1)
    for axes, rows in panels:
        classes = _bars(axes, panels, rows, "hard")
        # On a scale that showed the head's sizes, the bars of the tail could not be read.
        top = 1.2 * max(rows["hard_mean"].max(), 1)
        _levels(axes, classes["samples_mean"].to_numpy(), "Whole class")
        sizes = zip(classes["class"], classes["samples_mean"], strict=True)
        axes.set_xticks(range(len(classes)), [f"{name}\n({size:,.0f})" for name, size in sizes])
        axes.set(xlabel="Class (its samples)", ylabel="Hard samples", ylim=(0, top))
    return panels.finished()


def _bars(axes: Axes, panels: Panels, rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Returns the rows of one method, which say what the groups are."""
    methods = panels.methods(rows)
    width = _GROUP_WIDTH / len(methods)
    for number, (title, style, bars) in enumerate(methods):
        places = np.arange(len(bars)) + (number + 0.5) * width - _GROUP_WIDTH / 2
        heights, errors = bars[f"{measure}_mean"], deviation(bars, measure)
        axes.bar(places, heights, width, yerr=errors, color=style["color"], label=title)
    axes.grid(visible=False, axis="x")
    return methods[0][2]


def _levels(axes: Axes, heights: Floats, label: str) -> None:
    places, half = np.arange(len(heights)), _GROUP_WIDTH / 2 + 0.05
    axes.hlines(
        heights, places - half, places + half, colors=GUIDE, linestyles="--", label=label, lw=1
    )
