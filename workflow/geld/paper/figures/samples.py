"""Figures drawn from single samples: their images (10, 13, 14), and bias and variance (17)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geld.base.arrays import Array
from geld.base.files import map_array
from geld.base.theme import literal
from geld.core.prepared import Rows
from geld.core.scores import read_scores
from geld.paper.exhibits.detection import terms
from geld.paper.exhibits.hardness import disagreement
from geld.paper.exhibits.study import Entry, Study
from geld.paper.experiments.detection import NoiseSamples
from geld.paper.experiments.hardness import Extremes
from geld.paper.noise import SaltAndPepper

_SHOWN = 5
_NOISE_ROWS = 3
_COLOURS = {"Clean": "0.6", "Corrupted": "#5b2a86"}
"""Two colours that no method has."""


def noise_figure(study: Study[NoiseSamples]) -> Figure:
    """The first images of each data set, as they are and at each SNR."""
    ratios, rng = study.experiment.snr, np.random.default_rng(0)
    originals = [
        (entry.titles["dataset"], image)
        for entry in study.entries
        for image in map_array(entry.files["features"])[:_NOISE_ROWS]
    ]
    figure = Figure(figsize=(1.35 * (len(ratios) + 1) + 0.3, 1.35 * len(originals) + 0.3))
    grid = figure.subplots(len(originals), len(ratios) + 1, squeeze=False)
    for row, (title, image) in zip(grid, originals, strict=True):
        noises = (SaltAndPepper(rate=1, destroyed=1 - snr) for snr in ratios)
        spoilt = [noise.corrupt_images(image[None], np.array([True]), rng)[0] for noise in noises]
        _show(row, [image, *spoilt], title)
    for axes, title in zip(grid[0], ["Original", *(f"SNR {snr:g}" for snr in ratios)], strict=True):
        axes.set_title(title)
    return figure


def extremes_figure(study: Study[Extremes]) -> Figure:
    """A row for people's choice, and one for each method's, in the first trial."""
    sign = -1 if study.experiment.end == "highest" else 1
    lines = {}
    for entry in (each for each in study.entries if each.names["trial"] == 1):
        dataset = entry.titles["dataset"]
        lines[dataset, "People", ""] = entry, disagreement(entry)
        method = entry.titles["method"], entry.names["learner"]
        lines[dataset, *method] = entry, read_scores(entry.files["scores"])
    figure = Figure(figsize=(1.6 * _SHOWN + 0.5, 2.1 * len(lines)))
    grid = figure.subplots(len(lines), _SHOWN, squeeze=False)
    for row, ((dataset, judge, _), (entry, values)) in zip(grid, lines.items(), strict=True):
        chosen = np.argsort(sign * values, kind="stable")[:_SHOWN]
        _show(row, map_array(entry.files["features"])[chosen], f"{dataset}\n{judge}")
        names = Rows.load(entry.files["rows"]).target.names[
            map_array(entry.files["labels"])[chosen]
        ]
        for axes, name, votes in zip(row, names, disagreement(entry)[chosen], strict=False):
            axes.set_title(literal(str(name)))
            axes.set_xlabel(f"disagreement {votes:.2f}", fontsize="small")
    return figure


def _show(row: Sequence[Axes], images: Iterable[Array], title: str) -> None:
    for axes, image in zip(row, images, strict=False):
        axes.imshow(image, cmap="gray", vmin=0, vmax=255, interpolation="nearest")
    for axes in row:
        axes.set(xticks=[], yticks=[])
    row[0].set_ylabel(literal(title))


def histograms_figure(study: Study[Any]) -> Figure:
    """A row for each setting, with its trials pooled."""
    settings: dict[str, list[Entry]] = defaultdict(list)
    several = len({(each.names["learner"], each.names["method"]) for each in study.entries}) > 1
    for entry in study.entries:
        title = "{dataset}, {noise}".format(**entry.titles)
        model = f"\n{entry.names['learner']}, {entry.titles['method']}" if several else ""
        settings[title + model].append(entry)
    figure = Figure(figsize=(8.4, 2.8 * len(settings) + 0.5))
    grid = figure.subplots(len(settings), 2, squeeze=False)
    for row, (title, entries) in zip(grid, settings.items(), strict=True):
        trials = [terms(entry) for entry in entries]
        corrupted = np.concatenate([mask for _, mask in trials])
        for axes, term in zip(row, ("bias", "variance"), strict=True):
            values = np.concatenate([each[term] for each, _ in trials])
            edges = np.histogram_bin_edges(values, 50)
            for (label, colour), rows in zip(
                _COLOURS.items(), (~corrupted, corrupted), strict=True
            ):
                axes.hist(values[rows], edges, color=colour, alpha=0.65, linewidth=0, label=label)
            axes.set(title=literal(title), xlabel=term.capitalize(), ylabel="Samples")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
