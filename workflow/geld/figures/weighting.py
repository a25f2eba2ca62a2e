"""The test accuracy of each weighting scheme."""

import math
from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from geld.evaluation import SETTING
from geld.figures.theme import GUIDE, method_styles
from geld.weighting.schemes import UNIFORM, scheme_title


def weighting_figure(
    summary: pd.DataFrame, titles: Mapping[str, str], kinds: Mapping[str, str]
) -> Figure:
    """A panel for each setting, a row for each scheme, and a mark for each method."""
    panels = summary.groupby(SETTING, sort=False)
    schemes = list(summary["weights"].unique())
    columns = min(len(panels), 2)
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(4.2 * columns + 1.6, (0.3 * len(schemes) + 1.2) * rows + 0.7))
    styles = method_styles(kinds)
    for place, (setting, panel) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, place)
        for number, (method, marks) in enumerate(panel.groupby("method", sort=False)):
            offset = 0.6 * ((number + 0.5) / len(kinds) - 0.5)
            axes.errorbar(
                marks["accuracy_mean"],
                marks["weights"].map(schemes.index) + offset,
                xerr=marks["accuracy_std"].fillna(0),
                label=f"Scores from {titles[str(method)]}",
                linestyle="none",
                capsize=2,
                color=styles[str(method)]["color"],
                marker=styles[str(method)]["marker"],
            )
        uniform = panel.loc[panel["weights"] == UNIFORM, "accuracy_mean"].iloc[0]
        axes.axvline(uniform, color=GUIDE, linestyle="--", linewidth=1, label="Uniform weights")
        axes.set_yticks(range(len(schemes)), [scheme_title(scheme) for scheme in schemes])
        axes.set(title=", ".join(map(str, setting)), xlabel="Test accuracy (%)")
        axes.set_ylim(len(schemes) - 0.5, -0.5)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2 * columns)
    trials = summary["trials"].max()
    spread = "one trial" if trials == 1 else f"mean ± deviation over {trials} trials"
    figure.suptitle(f"Retraining with weights, {spread}")
    return figure
