"""Bias, variance and error against complexity, and what follows from them: Figures 1-5."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geld.base.arrays import Array, Floats
from geld.base.theme import GUIDE, PALETTE
from geld.core.measure import EASY_UP_TO, HARD_ABOVE
from geld.paper.theory.curves import (
    QUITE_HARD_ABOVE,
    Curves,
    dichotomy,
    difficulty_coefficient,
    least_error,
    optimal_complexity,
    optimum,
    partition,
)
from geld.paper.theory.examples import (
    LOG_PENALTIES,
    PAPER_LOG_PENALTIES,
    REGIONS,
    WHOLE,
    Example,
    in_paper_range,
    on_paper_grid,
    target,
)

_COMPLEXITY = "Model complexity $c$"
_BAND_COLOURS = {
    "easy": PALETTE[2],
    "medium": PALETTE[0],
    "hard": PALETTE[1],
    "quite hard": PALETTE[3],
}


def example_figure(example: Example) -> Figure:
    """Figure 1: on the paper's nine penalties and their surroundings, and on the whole grid."""
    figure = Figure(figsize=(8.6, 3.9))
    near, whole = figure.subplots(1, 2)
    curves = example.curves.pooled()
    _draw_measured(near, in_paper_range(curves), "(a) The paper's range of $\\lambda$")
    near.set(yscale="linear", ylim=(0, None))
    _draw_measured(
        whole, curves, f"(b) $\\ln\\lambda$ from {LOG_PENALTIES[0]:g} to {LOG_PENALTIES[-1]:g}"
    )
    _finish(figure, whole, f"Example 1: the bias-variance trade-off ({example.scaling} $x$)")
    return figure


def schematic_figure() -> Figure:
    """Figure 2: curves that meet Assumption 1."""
    complexity = np.linspace(0.25, 3, 400)
    column = complexity[:, None]
    curves = Curves(complexity, complexity, 1 / column, column**2 / 3)
    figure = Figure(figsize=(5.6, 3.9))
    axes = figure.subplots()
    _draw_terms(axes, curves)
    best = optimal_complexity(curves)
    for side, words in ((complexity[0], "Underfitting"), (complexity[-1], "Overfitting")):
        axes.text((side + best) / 2, 0.93, words, ha="center", transform=axes.get_xaxis_transform())
    axes.set_xticks([best], ["$c^*$"])
    axes.set(yticks=[], xlabel=_COMPLEXITY, ylabel="Error", ylim=(0, 4.6))
    _finish(figure, axes, "The trade-off of Assumption 1 (schematic)")
    return figure


def regions_figure(example: Example) -> Figure:
    """Figure 3: the trade-off in the whole space and in each region."""
    figure = Figure(figsize=(8.6, 6.8))
    panels = figure.subplots(2, 2).flat
    for letter, axes, region in zip("abcd", panels, (WHOLE, *REGIONS[2]), strict=True):
        curves = example.curves.pooled(region.holds(example.test_x))
        _draw_measured(axes, curves, f"({letter}) {region.title}")
    _finish(figure, axes, f"Example 2: the trade-off by region ({example.scaling} $x$)")
    return figure


def fits_figure(example: Example) -> Figure:
    """Figure 4: the polynomials of the first training set, and the spread over all at c*."""
    figure = Figure(figsize=(8.6, 6.8))
    panels = figure.subplots(2, 2).flat
    best = example.curves.setting[optimum(example.curves)]
    shown = PAPER_LOG_PENALTIES[::4]
    points_x, points_y = example.training_sets[0]
    for letter, axes, region in zip("abcd", panels, (WHOLE, *REGIONS[2]), strict=True):
        x = np.linspace(region.low, region.high, 150)
        fits = example.predict(x)
        low, high = np.quantile(fits[:, np.searchsorted(LOG_PENALTIES, best)], [0.05, 0.95], axis=0)
        spread = f"90% of the {len(fits)} fits at $c^*$ ($\\ln\\lambda = {best:g}$)"
        axes.fill_between(x, low, high, color="0.85", label=spread)
        inside = region.holds(points_x)
        axes.plot(
            points_x[inside],
            points_y[inside],
            ".",
            color=GUIDE,
            markersize=3,
            label="One training set",
        )
        axes.plot(x, target(x), color="black", linewidth=2, label="Target")
        for log_penalty, style in zip(shown, ("-", "--", "-."), strict=True):
            fit = fits[0, np.searchsorted(LOG_PENALTIES, log_penalty)]
            axes.plot(x, fit, style, label=f"Fit to that set at $\\ln\\lambda = {log_penalty}$")
        title = f"({letter}) {region.title}: {inside.sum()} training samples"
        axes.set(title=title, xlabel="$x$", ylabel="$y$", ylim=(-2, 7))
    _finish(figure, axes, f"Example 2: the fits in each region ({example.scaling} $x$)")
    return figure


def partitions_figure(example: Example) -> Figure:
    """Figure 5: Definitions 4 and 5 along LDC, with the share of an example's samples in each."""
    figure = Figure(figsize=(8.6, 3.6))
    coefficients = difficulty_coefficient(example.curves)
    three = {"\\tau_e": EASY_UP_TO, "\\tau_h": HARD_ABOVE, "\\tau_q": QUITE_HARD_ABOVE}
    cuts: tuple[tuple[str, Callable[[Floats], Array], dict[str, float]], ...] = (
        ("(a) Definition 4", dichotomy, {"\\tau": 1.0}),
        ("(b) Definition 5, and the quite hard samples", partition, three),
    )
    for axes, (title, name_bands, thresholds) in zip(figure.subplots(2), cuts, strict=True):
        edges = np.array([EASY_UP_TO / 3, *thresholds.values(), QUITE_HARD_ABOVE * 3])
        for low, high, band in zip(edges[:-1], edges[1:], name_bands(edges[1:]), strict=True):
            axes.axvspan(low, high, color=_BAND_COLOURS[band], alpha=0.35, linewidth=0)
            share = (name_bands(coefficients) == band).mean()
            words = f"{band.capitalize()}\n{share:.0%}"
            axes.text((low * high) ** 0.5, 0.5, words, ha="center", va="center")
        axes.vlines(edges[1:-1], 0, 1, color="black", linewidth=1)
        axes.set(xscale="log", xlim=edges[[0, -1]], ylim=(0, 1), yticks=[], title=title)
        axes.set_xticks(edges[1:-1], [f"${name} = {at:g}$" for name, at in thresholds.items()])
    axes.set_xlabel("Learning difficulty coefficient, LDC $= c^*_x / c^*$ (logarithmic)")
    figure.suptitle(
        f"The partitions, with their shares of Example 2's {len(coefficients)} test samples"
    )
    return figure


def _terms(curves: Curves) -> list[tuple[str, Floats, str, str]]:
    """The name, values, line style and colour of each curve."""
    return [
        ("Bias", curves.bias, "--", PALETTE[0]),
        ("Variance", curves.variance, "-.", PALETTE[2]),
        ("Error", curves.error, "-", PALETTE[3]),
    ]


def _draw_terms(axes: Axes, curves: Curves) -> None:
    for name, values, style, colour in _terms(curves):
        axes.plot(curves.complexity, values, style, color=colour, label=name)
    axes.axvline(optimal_complexity(curves), color=GUIDE, linestyle=":", label="$c^*$")


def _draw_measured(axes: Axes, curves: Curves, title: str) -> None:
    _draw_terms(axes, curves)
    nine = on_paper_grid(curves)
    for _, values, _, colour in _terms(nine):
        (dots,) = axes.plot(nine.complexity, values, "o", color=colour, markersize=3.5)
    dots.set_label("The paper's values of $\\lambda$")
    least, setting = least_error(curves)[0], curves.setting[optimum(curves)]
    axes.set(xscale="log", yscale="log", xlabel=_COMPLEXITY, ylabel="Squared error")
    axes.set_title(f"{title}\nleast error {least:.3f} at $\\ln\\lambda = {setting:g}$")
    # The theme hides minor ticks, but logarithmic axes would still lay out dozens of them.
    axes.minorticks_off()


def _finish(figure: Figure, axes: Axes, title: str) -> None:
    handles, labels = axes.get_legend_handles_labels()
    columns = len(labels) if len(labels) < 6 else 3
    figure.legend(handles, labels, loc="outside lower center", ncols=columns)
    figure.suptitle(title)
