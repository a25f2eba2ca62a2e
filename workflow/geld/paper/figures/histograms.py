"""Bias and variance, of clean against corrupted samples: Figure 17."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from geld.base.theme import literal
from geld.paper.exhibits.detection import terms
from geld.paper.exhibits.study import Entry, Study

_COLOURS = {"Clean": "0.6", "Corrupted": "#5b2a86"}
"""Two colours that no method has."""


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
