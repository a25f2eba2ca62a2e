"""The test accuracy of each weighting scheme."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from geld.base.theme import GUIDE
from geld.paper.exhibits.study import Study
from geld.paper.figures.panels import Panels, deviation
from geld.paper.weighting.schemes import UNIFORM, scheme_title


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
