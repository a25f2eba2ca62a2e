"""Figures that compare the methods: F1 against r, groups of bars, and accuracy when retrained."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geld.base.arrays import Floats
from geld.base.theme import GUIDE, MARKERS, literal
from geld.paper.evaluation.measures import f1_ceiling
from geld.paper.exhibits.hardness import head_and_tail, share_title
from geld.paper.exhibits.retraining import ALL_ROWS
from geld.paper.exhibits.study import Study
from geld.paper.figures.panels import Panels, deviation
from geld.paper.weighting import UNIFORM, scheme_title

_GROUP_WIDTH = 0.8


def detection_figure(summary: pd.DataFrame, study: Study[Any]) -> Figure:
    """Figures 8, 9 and 11: a line for each method, with its deviation over the trials."""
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


def margins_figure(summary: pd.DataFrame, study: Study[Any]) -> Figure:
    """Figure 12: how well each method finds the samples with small margins."""
    panels = Panels(summary, study, (4.2, 2.8), most_columns=3)
    for axes, rows in panels:
        shares = _bars(axes, panels, rows, "f1")["v"]
        _levels(axes, 100 * shares.to_numpy(), "Chance")
        axes.set_xticks(range(len(shares)), shares.map(share_title).tolist())
        axes.set(ylabel="F1 (%)", ylim=(0, 100))
    return panels.finished()


def long_tail_figure(summary: pd.DataFrame, study: Study[Any]) -> Figure:
    """Figures 15 and 16: the hard samples in the largest and the smallest classes."""
    panels = Panels(head_and_tail(summary), study, (8.5, 3.4), most_columns=1)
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
    """Draws a bar for each method in each group. Returns one method's rows, for the labels."""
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


def weighting_figure(summary: pd.DataFrame, study: Study[Any]) -> Figure:
    """A panel for each setting, a row for each scheme, and a mark for each method."""
    schemes = list(summary["weights"].unique())
    panels = Panels(summary, study, (5, 0.3 * len(schemes) + 1.2), most_columns=2)
    for axes, rows in panels:
        methods = panels.methods(rows)
        for number, (title, style, marks) in enumerate(methods):
            offset = 0.6 * ((number + 0.5) / len(methods) - 0.5)
            axes.errorbar(
                marks["accuracy_mean"],
                marks["weights"].map(schemes.index) + offset,
                xerr=deviation(marks, "accuracy"),
                label=f"Scores from {title}",
                linestyle="none",
                capsize=2,
                color=style["color"],
                marker=style["marker"],
            )
        uniform = rows.loc[rows["weights"] == UNIFORM, "accuracy_mean"].iloc[0]
        axes.axvline(uniform, color=GUIDE, linestyle="--", linewidth=1, label="Uniform weights")
        axes.set_yticks(range(len(schemes)), [scheme_title(scheme) for scheme in schemes])
        axes.set(xlabel="Test accuracy (%)", ylim=(len(schemes) - 0.5, -0.5))
    return panels.finished()


def pruning_figure(summary: pd.DataFrame, study: Study[Any]) -> Figure:
    """A panel for each setting, with a curve for each way to choose the rows."""
    panels = Panels(summary, study, (4.5, 3.4), most_columns=2)
    for axes, rows in panels:
        pruned = rows[rows["selection"] != ALL_ROWS]
        for (title, curve), marker in zip(pruned.groupby("selection", sort=False), cycle(MARKERS)):
            axes.errorbar(
                100 * curve["kept"],
                curve["accuracy_mean"],
                yerr=deviation(curve, "accuracy"),
                label=literal(str(title)),
                marker=marker,
                capsize=2,
            )
        whole = rows.loc[rows["selection"] == ALL_ROWS, "accuracy_mean"].iloc[0]
        axes.axhline(whole, color=GUIDE, linestyle="--", linewidth=1, label=ALL_ROWS)
        axes.set(xlabel="Rows kept (%)", ylabel="Test accuracy (%)")
    return panels.finished()
