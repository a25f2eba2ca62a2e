"""Focal loss, and what its gamma does to a model: Figures 6 and 7."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geld.base.arrays import Floats
from geld.base.theme import MARKERS, PALETTE
from geld.paper.theory.classifier import GAMMAS, Wave, boundary, bumps
from geld.paper.theory.weights import focal_loss, focal_weights


def focal_loss_figure() -> Figure:
    """Figure 6: the loss and its weight at each gamma."""
    figure = Figure(figsize=(8.6, 3.8))
    loss, weight = figure.subplots(1, 2)
    p = np.linspace(0.002, 0.998, 499)
    reach = max(GAMMAS)
    colours = [
        *sns.color_palette("Blues_r", reach + 1)[:reach],
        "black",
        *sns.color_palette("Oranges", reach + 1)[1:],
    ]
    for gamma, colour in zip(GAMMAS, colours, strict=True):
        style = {"color": colour, "linestyle": "--" if gamma < 0 else "-"}
        loss.plot(p, focal_loss(p, gamma), label=f"$\\gamma = {gamma}$", **style)
        weight.plot(p, focal_weights(p, gamma), **style)
    probability = "Probability $p$ of the sample's label"
    loss.set(title="(a) Loss", xlabel=probability, ylabel="$-(1 - p)^\\gamma \\ln p$", ylim=(0, 8))
    weight.set(title="(b) Weight (Eq. 28)", xlabel=probability, ylabel="$(1 - p)^\\gamma$")
    weight.set(yscale="log", ylim=(1e-3, 1e3))
    figure.legend(loc="outside right center")
    figure.suptitle("Focal loss. At $\\gamma = 0$ it is the cross-entropy")
    return figure


def gamma_figure(wave: Wave, models: Mapping[int, Floats], table: pd.DataFrame) -> Figure:
    """Figure 7: under- and overfitting as gamma grows."""
    figure = Figure(figsize=(10, 6.8))
    top, (errors, norms, optima) = figure.subplots(2, 3)
    for letter, axes, gamma in zip("abc", top, (min(models), 0, max(models)), strict=True):
        _draw_boundary(axes, wave, models[gamma][0])
        axes.set_title(f"({letter}) One training set, $\\gamma = {gamma}$")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    errors.plot("gamma", "training_error", "o--", data=table, label="Training, given labels")
    errors.plot(
        "gamma", "test_error", "s-", data=table, color=PALETTE[3], label="Test, true labels"
    )
    errors.set(title=f"(d) Mean of {len(wave.points)} training sets", ylabel="Error (%)")
    errors.set_ylim(bottom=0)
    errors.legend(loc="lower left")
    norms.plot("gamma", "complexity", "o-", data=table)
    norms.set(title="(e) Their complexity", ylabel="Mean $\\Vert w \\Vert^2$")
    optima.plot("gamma", "optimal_complexity", "o-", data=table)
    optima.set(title="(f) Example 2 under Eq. 29", ylabel="Optimal complexity $c^*$", yscale="log")
    for axes in (errors, norms, optima):
        axes.set(xlabel="$\\gamma$", xticks=list(models))
    figure.suptitle("Training with focal weights (Eq. 28) as $\\gamma$ grows")
    return figure


def _draw_boundary(axes: Axes, wave: Wave, coefficients: Floats) -> None:
    side = np.linspace(-1, 1, 90)
    logits = bumps(np.stack(np.meshgrid(side, side), axis=-1)) @ coefficients
    axes.contourf(side, side, logits, [-np.inf, 0, np.inf], colors=PALETTE[:2], alpha=0.2)
    axes.plot(side, boundary(side), "--", color="black", linewidth=1, label="True boundary")
    for label in (0, 1):
        points = wave.points[0, wave.labels[0] == label]
        name = f"Labelled {label} (shaded: predicted {label})"
        axes.plot(*points.T, MARKERS[label], color=PALETTE[label], markersize=4, label=name)
    axes.set(xlabel="$x_1$", ylabel="$x_2$", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    axes.grid(visible=False)
