"""The pictures of the errors that are left against the rows that are checked."""

import pandas as pd
from benchmarks.sets import HELD_OUT
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from geld.base.theme import GUIDE, PALETTE, theme

_LOOKS = {
    "GELD": {"color": PALETTE[0], "marker": "o", "linewidth": 2.6, "zorder": 4},
    "GELD, answers only": {"color": PALETTE[0], "linestyle": ":"},
    "cleanlab": {"color": PALETTE[3], "marker": "s", "linewidth": 2, "zorder": 3},
    "cleanlab with its suggestions": {"color": PALETTE[3], "linestyle": "--"},
    "ActiveLab": {"color": PALETTE[2], "linestyle": "-."},
    "Plain classifier": {"color": GUIDE},
}
_LABEL_HEIGHT = 6
"""In the units of the vertical axis."""


def plot_mean(rows: pd.DataFrame) -> Figure:
    """The mean over the sets, with each method's name and result at the end of its line."""
    curves = _curves(rows)
    with theme():
        figure = Figure(figsize=(7, 3.9))
        axes = figure.add_subplot()
        _draw(axes, curves)
        height, last = -_LABEL_HEIGHT, curves.index[-1]
        for method, left in curves.loc[last].sort_values().items():
            height = max(left, height + _LABEL_HEIGHT)
            colour = _LOOKS[method]["color"]
            axes.annotate(
                f"{left:.0f}%  {method}",
                (last, left),
                (1.07 * last, height),
                color=colour,
                va="center",
                weight="bold" if "marker" in _LOOKS[method] else "normal",
                arrowprops={"arrowstyle": "-", "color": colour, "lw": 0.5, "relpos": (0, 0.5)},
            )
        axes.set(xlabel="Rows checked by a person", ylabel="Wrong labels that are left")
        title = (
            f"Mean of {rows['Set'].nunique()} data sets with real wrong labels (lower is better)"
        )
        axes.set_title(title, loc="left")
    return figure


def plot_each_set(rows: pd.DataFrame) -> Figure:
    n_columns, n_lines = 4, -(-rows["Set"].nunique() // 4)
    with theme():
        figure = Figure(figsize=(2.5 * n_columns, 2.2 * n_lines + 0.9))
        for number, (name, own) in enumerate(rows.groupby("Set", sort=False), 1):
            _draw(axes := figure.add_subplot(n_lines, n_columns, number), _curves(own))
            held_out = ", held out" if name in HELD_OUT else ""
            axes.set_title(f"{name.replace('`', '')}\n{own['Rows'].iloc[0]:,} rows{held_out}")
        figure.supylabel("Wrong labels that are left", fontsize="medium")
        figure.supxlabel("Rows checked by a person", fontsize="medium")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def _curves(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.pivot_table("left", "checked", "method", sort=False)


def _draw(axes: Axes, curves: pd.DataFrame) -> None:
    for method, curve in curves.items():
        axes.plot(curve, label=method, markersize=4, **{"linewidth": 1.2} | _LOOKS[method])
    axes.set(xticks=curves.index, ylim=(0, max(105, 1.03 * curves.max(axis=None))))
    axes.yaxis.set_major_formatter(PercentFormatter())
