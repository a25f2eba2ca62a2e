"""Draws what `score` has found."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from geld.api.run.frames import brief_text
from geld.base.errors import GeldError
from geld.base.theme import GUIDE, PALETTE, literal, theme

_MOST_POINTS = 20_000
"""Of the unflagged rows, and of the flagged ones. More would only hide each other."""
_MOST_BARS = 8
_EXAMPLES_A_ROW = 4
_PLAIN, _FLAGGED = PALETTE[0], PALETTE[3]


class NotebookFigure(Figure):
    """A figure that a notebook shows by itself, though pyplot has never been imported."""

    def _repr_png_(self) -> bytes:
        from io import BytesIO

        self.savefig(image := BytesIO(), format="png", dpi=self.dpi)
        return image.getvalue()


def plot(scores: pd.DataFrame) -> Figure:
    """Draws bias against variance, the confusions, the slices, and the likeliest errors.

    A panel with nothing to show is left out. The errors are shown with their images or texts.

    Args:
        scores: What `geld.score` returned.

    Returns:
        A Matplotlib figure. A notebook shows it, and ``savefig`` writes it to a file.

    Examples:
        >>> import geld
        >>> from sklearn.datasets import load_iris
        >>> figure = geld.plot(geld.score(*load_iris(return_X_y=True), repeats=1))
        >>> figure.axes[0].get_title()
        'Difficulty'
    """
    needed = {"id", "label", "bias", "variance", "flagged", "error_probability", "suggested_label"}
    if not (isinstance(scores, pd.DataFrame) and needed <= set(scores.columns)):
        raise GeldError("plot takes the frame that geld.score returned, with its columns.")
    summary, rows = scores.attrs, scores[scores["bias"].notna()]
    if rows.empty:
        raise GeldError("no row has a score, so there is nothing to draw.")
    panels = [_difficulty, _confusions if summary.get("confusions") else _probabilities]
    if summary.get("slices"):
        panels.append(_slices)
    errors = rows[rows["flagged"]].nlargest(2 * _EXAMPLES_A_ROW, "error_probability")
    heights = [3.6, 0.3 + 1.9 * np.ceil(len(errors) / _EXAMPLES_A_ROW)] if len(errors) else [3.6]
    with theme():
        figure = NotebookFigure(figsize=(4 + 3.5 * len(panels), sum(heights)))
        parts = figure.subfigures(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
        for axes, draw in zip(parts[0].subplots(1, len(panels)), panels, strict=True):
            draw(axes, rows, summary)
        if len(errors):
            _examples(parts[1], errors, getattr(summary.get("likeliest_errors"), "contents", {}))
    return figure


def _difficulty(axes: Axes, rows: pd.DataFrame, summary: dict[Any, Any]) -> None:
    axes.set_title("Difficulty")
    has_variance = rows["variance"].notna().any()  # One model's probabilities have none.
    height = "variance" if has_variance else "error_probability"
    for flagged, colour, name in ((False, _PLAIN, "Other rows"), (True, _FLAGGED, "Flagged")):
        part = rows[rows["flagged"] == flagged]
        shown = part.sample(min(len(part), _MOST_POINTS), random_state=0)
        label = f"{name} ({len(part):,})"
        axes.scatter(shown["bias"], shown[height], s=10, color=colour, alpha=0.6, lw=0, label=label)
    axes.set(xlabel="Bias", ylabel="Variance" if has_variance else "Error probability")
    if summary.get("task") == "regression":  # Both are squares, and wrong numbers are far out.
        axes.set_xscale("symlog", linthresh=float(rows["bias"].median()) or 1)
    axes.legend(loc="upper right", frameon=True)


def _confusions(axes: Axes, rows: pd.DataFrame, summary: dict[Any, Any]) -> None:
    pairs = summary["confusions"][:_MOST_BARS]
    names = [f"{_short(each['label'], 16)} → {_short(each['predicted'], 16)}" for each in pairs]
    axes.barh(range(len(pairs)), [each["count"] for each in pairs], color=_PLAIN)
    _name_bars(axes, names)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set(title="Label → what the models predict", xlabel="Rows")


def _probabilities(axes: Axes, rows: pd.DataFrame, summary: dict[Any, Any]) -> None:
    axes.hist(rows["error_probability"], bins=20, range=(0, 1), color=_PLAIN, log=True)
    axes.set(title="Chance of a wrong label", xlabel="Error probability", ylabel="Rows")


def _slices(axes: Axes, rows: pd.DataFrame, summary: dict[Any, Any]) -> None:
    slices = summary["slices"][:_MOST_BARS]
    places = np.arange(len(slices))
    for key, shift, colour, name in (
        ("disputed", -0.2, _FLAGGED, "In the slice"),
        ("disputed_elsewhere", 0.2, GUIDE, "Elsewhere"),
    ):
        axes.barh(places + shift, [each[key] for each in slices], 0.4, color=colour, label=name)
    _name_bars(axes, [_short(each["name"], 28) for each in slices])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(title="Slices", xlabel="Labels that the models dispute", xlim=(0, 1))
    axes.legend(loc="lower right")


def _name_bars(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(max(len(names), 4) - 0.5, -0.5)
    axes.grid(visible=False, axis="y")


def _examples(part: SubFigure, errors: pd.DataFrame, contents: dict[Any, Any]) -> None:
    part.suptitle("Likeliest errors: label → suggestion")
    grid = part.subplots(-(-len(errors) // _EXAMPLES_A_ROW), _EXAMPLES_A_ROW, squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    labels, suggested = (brief_text(errors[name]) for name in ("label", "suggested_label"))
    rows = zip(grid.flat, errors.index, errors["id"], labels, suggested, strict=False)
    for axes, name, row_id, label, suggestion in rows:
        title = f"Row {_short(name, 24)}\n{_short(label, 18)} → {_short(suggestion, 18)}"
        axes.set_title(title, fontsize=9.5, fontweight="bold")
        content = contents.get(row_id, "")
        if isinstance(content, str):
            text = literal(textwrap.fill(content, 40, max_lines=7, placeholder=" …"))
            axes.text(0.5, 1, text, ha="center", va="top", fontsize=8.5, transform=axes.transAxes)
        else:
            axes.imshow(content)


def _short(value: object, most: int) -> str:
    text = " ".join(str(value).split())
    return literal(text if len(text) <= most else text[: most - 1] + "…")
