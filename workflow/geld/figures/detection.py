"""F1 against r, in the form of the paper's Figures 8, 9 and 11."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geld.evaluation import SETTING, f1_ceiling
from geld.figures.theme import GUIDE, method_styles

_MOST_COLUMNS = 3


def detection_figure(
    summary: pd.DataFrame, titles: Mapping[str, str], kinds: Mapping[str, str]
) -> Figure:
    """A panel for each setting and a line for each method, with its deviation over trials."""
    panels = summary.groupby(SETTING, sort=False)
    columns = 2 if len(panels) == 4 else min(len(panels), _MOST_COLUMNS)
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(max(3.7 * columns, 5.5), 3.1 * rows + 0.7))
    styles = method_styles(kinds)
    for place, ((dataset, noise, learner), panel) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, place)
        for method, line in panel.sort_values("r", kind="stable").groupby("method", sort=False):
            axes.errorbar(
                line["r"],
                line["f1_mean"],
                line["f1_std"].fillna(0) if line["f1_std"].notna().any() else None,
                label=titles[str(method)],
                capsize=2,
                markersize=4,
                color=styles[str(method)]["color"],
                marker=styles[str(method)]["marker"],
            )
        _draw_ceiling(axes, sorted(set(panel["r"])))
        axes.set(title=f"{dataset}, {noise}\n{learner}", ylabel="F1 (%)")
        axes.set_xlabel("r = flagged / corrupted samples")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=2 * max(columns, 1)
    )
    trials = summary["trials"].max()
    over = f"mean ± deviation over {trials} trials" if trials > 1 else "one trial"
    figure.suptitle(f"Detection of corrupted samples, {over}")
    return figure


def _draw_ceiling(axes: Axes, ratios: list[float]) -> None:
    reach = 0 if len(ratios) > 1 else 0.05 * ratios[0]
    r = np.linspace(ratios[0] - reach, ratios[-1] + reach, 201)
    axes.plot(r, f1_ceiling(r), color=GUIDE, linestyle="--", linewidth=1, label="Perfect ranking")
    axes.set_xticks(ratios)
