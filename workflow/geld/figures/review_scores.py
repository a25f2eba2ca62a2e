"""The two figures of the review report. They hold none of the user's text."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from geld.bands import BANDS
from geld.figures.theme import GUIDE, PALETTE

BAND_COLOURS = dict(zip(BANDS, (PALETTE[9], PALETTE[0], PALETTE[1]), strict=True))
MOST_POINTS = 20_000
_SIZE = (6.2, 3.1)
_BINS = 60


def bias_variance_map(scored: pd.DataFrame, limits: tuple[float, float], mu: float) -> Figure:
    """A point for each row, or for evenly spaced ranks of many, and the lines between bands."""
    figure = Figure(figsize=_SIZE)
    axes = figure.add_subplot()
    ranks = np.linspace(0, len(scored) - 1, min(len(scored), MOST_POINTS)).round().astype(int)
    drawn = scored.iloc[np.argsort(scored["geld"].to_numpy())[ranks]]
    size = float(np.clip(600 / np.sqrt(len(drawn)), 4, 30))
    for flagged, name, colour, marker in (
        (False, "Not flagged", PALETTE[0], "o"),
        (True, "Flagged", PALETTE[3], "^"),
    ):
        points = drawn[drawn["flagged"] == flagged]
        axes.scatter(
            points["bias"],
            points["variance"],
            s=size,
            color=colour,
            marker=marker,
            alpha=0.55,
            linewidths=0,
            label=name,
        )
    right, top = _extent(drawn["bias"]), _extent(drawn["variance"])
    variance = np.array([0, top])
    for limit, name in zip(limits, ("Band limits", None), strict=True):
        axes.plot(limit - mu * variance, variance, "--", color=GUIDE, linewidth=1, label=name)
    axes.set(xlim=(-0.015 * right, right), ylim=(-0.03 * top, top))
    axes.set(xlabel="Bias", ylabel="Variance")
    _legend(axes, markerscale=np.sqrt(40 / size))
    return figure


def band_histogram(scored: pd.DataFrame, limits: tuple[float, float]) -> Figure:
    """Rows by GELD. Counts are on a log scale, or the easy rows would dwarf the hard ones."""
    figure = Figure(figsize=_SIZE)
    axes = figure.add_subplot()
    geld = scored["geld"].clip(lower=0)
    edges = np.linspace(0, _extent(geld), _BINS + 1)
    below = np.zeros(_BINS)
    for band, colour in BAND_COLOURS.items():
        counts = np.histogram(geld[scored["band"] == band], edges)[0]
        name = f"{band.capitalize()} ({counts.sum():,})"
        axes.bar(
            edges[:-1], counts, edges[1], below, align="edge", color=colour, label=name, lw=0.4
        )
        below = below + counts
    for limit in limits:
        axes.axvline(limit, color=GUIDE, linestyle="--", linewidth=1)
    axes.set(yscale="log", ylim=(0.7, max(12, 1.5 * below.max())), xlim=(0, edges[-1]))
    axes.set(xlabel="GELD", ylabel="Rows (log scale)")
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    _legend(axes)
    return figure


def _extent(values: pd.Series) -> float:
    """An axis' upper end, which is above zero even if every value is zero."""
    largest = float(values[np.isfinite(values)].max())
    return 1.04 * largest if largest > 1e-9 else 1.0


def _legend(axes: Axes, markerscale: float = 1) -> None:
    axes.legend(
        loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0.2, markerscale=markerscale
    )
