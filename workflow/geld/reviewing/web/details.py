"""The figures and tables behind the findings, none of which grows with the number of rows."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from geld.base.arrays import Floats
from geld.base.theme import theme
from geld.core.measure import BANDS
from geld.detect.findings import findings
from geld.reviewing.decisions.vocabulary import target_in
from geld.reviewing.rows.pictures import data_uri
from geld.reviewing.session.members import Members
from geld.reviewing.web.figures import (
    BAND_COLOURS,
    MOST_POINTS,
    band_histogram,
    bias_variance_map,
    expectation_map,
)
from geld.reviewing.web.templating import environment

_MOST_TABLE_ROWS = 1_000
_LARGEST_MATRIX = 12
_MOST_ENTRIES = 30


def render_details(scores: pd.DataFrame, summary: Mapping[str, Any]) -> str:
    template = environment().get_template("details.html.j2")
    return template.render(summary=summary, overview=_overview(scores, summary))


def _overview(scores: pd.DataFrame, summary: Mapping[str, Any]) -> dict[str, object]:
    """What the template needs beside the summary."""
    is_scored, expects = scores["rank"].notna(), "expected" in scores
    columns = ["label", "bias", "variance", "geld", "band", "flagged", *["expected"] * expects]
    scored = scores.loc[is_scored, columns].reset_index(drop=True)
    has_variance, scatter, histogram = bool(scored["variance"].notna().any()), "", ""
    if len(scored):
        limits = summary["bands"]["easy_up_to"], summary["bands"]["hard_above"]
        with theme():
            histogram = _png(band_histogram(scored, limits))
            if expects:
                scatter = _png(expectation_map(scored))
            elif has_variance:
                scatter = _png(bias_variance_map(scored, limits, summary["method"]["mu"]))
    transition = np.nan_to_num(np.array(summary.get("transition") or [], dtype=np.float64))
    small = len(transition) <= _LARGEST_MATRIX
    return {
        "findings": findings(summary),
        "noun": target_in(summary).noun,
        "expects": expects,
        "has_variance": has_variance,
        "map": scatter,
        "map_points": min(len(scored), MOST_POINTS),
        "histogram": histogram,
        "band_colours": BAND_COLOURS,
        "band_counts": {band: int((scored["band"] == band).sum()) for band in BANDS},
        "classes": _class_difficulty(scored, summary["classes"]).to_dict("records"),
        "matrix": transition.tolist() if small else None,
        "entries": None if small else _largest_entries(transition, summary["classes"]),
        "notes": sorted(summary["unscored"].items(), key=lambda note: -note[1]),
        "most_rows": _MOST_TABLE_ROWS,
        "most_entries": _MOST_ENTRIES,
    }


def _png(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=200)
    return data_uri(buffer.getvalue())


def _class_difficulty(scored: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """A line for each given class or tag, the hardest first."""
    members = Members.of(scored["label"], names, len(scored))
    counts = {band: scored["band"] == band for band in BANDS}
    columns = scored[["geld", "flagged"]].assign(rows=1, **counts).iloc[members.rows]
    table = columns.groupby(members.codes).sum()
    table = table.assign(
        label=[names[at] for at in table.index], geld=table["geld"] / table["rows"]
    )
    return table.sort_values("geld", ascending=False, kind="stable")


def _largest_entries(transition: Floats, classes: list[str]) -> list[tuple[str, str, float]]:
    """The likeliest mistakes, each as a true class, a given label and its chance."""
    wrong = transition.copy()
    np.fill_diagonal(wrong, 0)
    largest = np.argpartition(wrong, -_MOST_ENTRIES, axis=None)[-_MOST_ENTRIES:]
    entries = [
        (classes[true], classes[given], float(wrong[true, given]))
        for true, given in zip(*np.unravel_index(np.sort(largest), wrong.shape), strict=True)
        if wrong[true, given] > 0
    ]
    return sorted(entries, key=lambda entry: -entry[2])
