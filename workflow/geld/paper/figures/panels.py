"""A grid with a panel for each setting of an experiment, one legend, and each method's style."""

import math
from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geld.base.theme import MARKERS, PALETTE, literal
from geld.paper.evaluation.measures import SETTING
from geld.paper.exhibits.study import Study

_METHOD_STYLES = {
    "geld": (PALETTE[3], "^"),
    "flagged": ("#000000", "H"),
    "loss": (PALETTE[0], "o"),
    "ave_loss": (PALETTE[2], "D"),
    "o2u_net": (PALETTE[4], "s"),
    "mentor_net-predefined": (PALETTE[9], "P"),
    "mentor_net-data_driven": ("#1b2a5c", "X"),
    "co_teaching": ("#e0b000", "v"),
    "vog": ("#8c564b", "*"),
    "vog-elements": ("#d2a679", "8"),
    "bnn": ("#7b3294", "h"),
    "aum": ("#6b8e23", "<"),
    "cartography": ("#00777a", ">"),
    "forgetting": (PALETTE[6], "p"),
    "el2n": ("#b2184b", "d"),
    "random": (PALETTE[7], "x"),
}
"""The colour and marker of each variant, so that a method looks the same in every figure."""
_SPARE_STYLES = list(zip(sns.color_palette("dark").as_hex()[::-1], MARKERS, strict=True))


class Panels:
    def __init__(
        self, summary: pd.DataFrame, study: Study[Any], size: tuple[float, float], most_columns: int
    ) -> None:
        self._study, self._styles = study, method_styles(study.variants())
        self._settings = _by_setting(summary, study)
        count = len(self._settings)
        self._columns = 2 if count == 4 else min(count, most_columns)
        self._rows = math.ceil(count / self._columns)
        self.figure = Figure(figsize=(max(size[0] * self._columns, 6), size[1] * self._rows + 0.7))

    def __iter__(self) -> Iterator[tuple[Axes, pd.DataFrame]]:
        noises, learners = ({key[at] for key in self._settings} for at in (1, 2))
        for place, ((dataset, noise, learner), rows) in enumerate(self._settings.items(), start=1):
            axes = self.figure.add_subplot(self._rows, self._columns, place)
            parts = [self._study.titles("dataset")[dataset]]
            parts += [self._study.titles("noise")[noise]] if noises != {"clean"} else []
            axes.set_title(
                literal(", ".join(parts)) + (f"\n{learner}" if len(learners) > 1 else "")
            )
            yield axes, rows

    def methods(self, rows: pd.DataFrame) -> list[tuple[str, dict[str, str], pd.DataFrame]]:
        """The title, the style and the rows of each method in a panel."""
        titles = self._study.titles("method")
        by_method = ((name, rows[rows["method"] == name]) for name in titles)
        return [(literal(titles[n]), self._styles[n], each) for n, each in by_method if len(each)]

    def finished(self) -> Figure:
        handles, labels = self.figure.axes[0].get_legend_handles_labels()
        fitting = max(int(13 * self.figure.get_figwidth() / (max(map(len, labels)) + 7)), 1)
        columns = math.ceil(len(labels) / math.ceil(len(labels) / fitting))
        self.figure.legend(handles, labels, loc="outside lower center", ncols=columns)
        return self.figure


def _by_setting(summary: pd.DataFrame, study: Study[Any]) -> dict[tuple[str, ...], pd.DataFrame]:
    """The rows of each panel. A method with its own learner joins the other learners' panels."""
    own = {entry.names["method"] for entry in study.entries if entry.has_own_learner}
    guest = summary["method"].isin(own)
    hosts = summary[~guest] if not guest.all() else summary.drop_duplicates(SETTING[:2])
    return {
        (dataset, noise, learner): summary[
            (summary["dataset"] == dataset)
            & (summary["noise"] == noise)
            & (guest | (summary["learner"] == learner))
        ]
        for dataset, noise, learner in hosts[SETTING].drop_duplicates().to_numpy().tolist()
    }


def deviation(rows: pd.DataFrame, measure: str) -> "pd.Series[float] | None":
    """The length of error bars. A single trial has none."""
    values = rows[f"{measure}_std"]
    return values.fillna(0) if values.notna().any() else None


def method_styles(variants: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Colour and marker by method name. Further methods of one variant get the spare ones."""
    unused, spare = dict(_METHOD_STYLES), cycle(_SPARE_STYLES)
    styles = {
        name: unused.pop(each) if each in unused else next(spare) for name, each in variants.items()
    }
    return {name: {"color": colour, "marker": marker} for name, (colour, marker) in styles.items()}
