"""The figures of the review report. They hold none of the user's text."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from geld.base.arrays import Floats
from geld.base.theme import GUIDE, PALETTE
from geld.core.measure import BANDS

BAND_COLOURS = dict(zip(BANDS, (PALETTE[9], PALETTE[0], PALETTE[1]), strict=True))
MOST_POINTS = 20_000
_SIZE = (6.2, 3.1)
_BARS_A_DOUBLING = 4
_NEGLIGIBLE = 1e-9


def bias_variance_map(scored: pd.DataFrame, limits: tuple[float, float], mu: float) -> Figure:
    """A point for each row, or for evenly spaced ranks of many, and the lines between bands."""
    figure = Figure(figsize=_SIZE)
    axes = figure.add_subplot()
    drawn = _drawn(scored)
    size = _scatter(axes, drawn["bias"], drawn["variance"], drawn["flagged"])
    right, top = _extent(drawn["bias"]), _extent(drawn["variance"])
    variance = top * np.linspace(0, 1) ** 2
    for limit, name in zip(limits, ("Band limits", ""), strict=True):
        axes.plot(limit - mu * variance, variance, "--", color=GUIDE, linewidth=1, label=name)
    # On a linear axis a few outliers press all other rows flat.
    axes.set_yscale("function", functions=(_signed_root, lambda root: root * np.abs(root)))
    axes.set_yticks([float(f"{top * share**2:.1g}") for share in np.linspace(0, 0.9, 5)])
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.set(xlim=(-0.015 * right, right), ylim=(-0.001 * top, top))
    axes.set(xlabel="Bias", ylabel="Variance (root scale)")
    _legend(axes, markerscale=np.sqrt(40 / size))
    return figure


def expectation_map(scored: pd.DataFrame) -> Figure:
    """Labels against expected values. Wild ones are drawn at the edge, to leave the rest room."""
    figure = Figure(figsize=_SIZE)
    axes = figure.add_subplot()
    drawn = _drawn(scored)
    expected, labels = drawn["expected"], drawn["label"].astype(float)
    usual = pd.concat([expected, labels[~drawn["flagged"]]])
    low, high = usual.quantile([0.001, 0.999])
    margin = 0.15 * (high - low)
    edges = low - margin, high + margin
    size = _scatter(axes, expected.clip(*edges), labels.clip(*edges), drawn["flagged"])
    axes.plot(edges, edges, "--", color=GUIDE, linewidth=1)
    axes.set(xlabel="Expected", ylabel="Given")
    _legend(axes, markerscale=np.sqrt(40 / size))
    return figure


def _drawn(scored: pd.DataFrame) -> pd.DataFrame:
    ranks = np.linspace(0, len(scored) - 1, min(len(scored), MOST_POINTS)).round().astype(int)
    return scored.take(np.argsort(scored["geld"].to_numpy())[ranks])


def _scatter(axes: Axes, across: pd.Series, up: pd.Series, flags: pd.Series) -> float:
    """Draws the points, the flagged ones set apart, and returns their size."""
    size = float(np.clip(600 / np.sqrt(len(flags)), 4, 30))
    for rows, name, colour, marker in (
        (~flags, "Not flagged", PALETTE[0], "o"),
        (flags, "Flagged", PALETTE[3], "^"),
    ):
        axes.scatter(
            across[rows],
            up[rows],
            size,
            color=colour,
            marker=marker,
            label=name,
            alpha=0.55,
            linewidths=0,
        )
    return size


def band_histogram(scored: pd.DataFrame, limits: tuple[float, float]) -> Figure:
    """Rows by GELD. On linear axes most rows would share one bar, and dwarf the hard ones."""
    figure = Figure(figsize=_SIZE)
    axes = figure.add_subplot()
    edges = _edges(scored["geld"], limits[0])
    geld = scored["geld"].clip(edges[0], edges[-1])
    below = np.zeros(len(edges) - 1)
    for band, colour in BAND_COLOURS.items():
        counts = np.histogram(geld[scored["band"] == band], edges)[0]
        name = f"{band.capitalize()} ({counts.sum():,})"
        axes.bar(
            edges[:-1], counts, np.diff(edges), below, align="edge", fc=colour, label=name, lw=0.4
        )
        below = below + counts
    for limit in limits:
        axes.axvline(limit, color=GUIDE, linestyle="--", linewidth=1)
    axes.set(xlim=(edges[0], edges[-1]), ylim=(0.7, max(12, 1.5 * below.max())))
    axes.set(xscale="log", yscale="log", xlabel="GELD", ylabel="Rows")
    if scored["geld"].min() < edges[0]:
        axes.set_xlabel("GELD (the first bar holds all lower values)")
    for axis, number in ((axes.xaxis, "{x:g}"), (axes.yaxis, "{x:,.0f}")):
        axis.set_major_formatter(StrMethodFormatter(number))
        axis.set_minor_formatter(NullFormatter())
    _legend(axes)
    return figure


def _edges(geld: pd.Series, easy_up_to: float) -> Floats:
    """Whole doublings from the first band limit, so that no bar straddles either limit."""
    anchor = easy_up_to if easy_up_to > _NEGLIGIBLE else 1.0
    # A few wild numbers can lift the limit far above all other rows.
    floor = np.clip(geld.median() / anchor / 2**4, 2**-30, 2**-8)
    lowest = np.log2(np.clip(geld.min() / anchor, floor, 2**-2))
    highest = np.log2(max(_extent(geld) / anchor, 2**4))
    steps = np.arange(np.floor(lowest) * _BARS_A_DOUBLING, np.ceil(highest) * _BARS_A_DOUBLING + 1)
    edges: Floats = anchor * 2 ** (steps / _BARS_A_DOUBLING)
    return edges


def _signed_root(values: ArrayLike) -> Floats:
    root: Floats = np.sign(values) * np.sqrt(np.abs(values))
    return root


def _extent(values: pd.Series) -> float:
    """An axis' upper end, which is above zero even if every value is zero."""
    largest = float(values[np.isfinite(values)].max())
    return 1.04 * largest if largest > _NEGLIGIBLE else 1.0


def _legend(axes: Axes, markerscale: float = 1) -> None:
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=3,
        borderaxespad=0.2,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1,
        markerscale=markerscale,
    )
