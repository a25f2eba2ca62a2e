"""Writes `report.html`, and the files beside it in which its rows and images continue."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from geld.base.arrays import Integers, blocks
from geld.base.files import save_text
from geld.reviewing.decisions.gathering import gather
from geld.reviewing.results.opening import Results
from geld.reviewing.rows.pictures import data_uri
from geld.reviewing.session import items
from geld.reviewing.session.groups import groups
from geld.reviewing.session.neighbours import Neighbours
from geld.reviewing.session.progress import figures_in
from geld.reviewing.session.ranking import AUDIT_ROUND, Ranking
from geld.reviewing.session.selection import View, in_view
from geld.reviewing.web.details import render_details
from geld.reviewing.web.templating import render_page
from geld.reviewing.web.text import script_json

PART_BYTES = 3_500_000
"""`report.html` has one part of rows and one of images."""
_MOST_BYTES = 100_000_000
_ITEM_BYTES = 300
"""What a row takes beside its text."""
_WHOLE = {"rows": 20_000, "images": 1_000, "bytes": 20_000_000}
"""An input within these is held whole."""
_MOST_HARD = 100
_MOST_LISTED = 2_000
"""The limit on copies, outliers and other lists, any of which can be most of a large input."""
_OTHER_LISTS: tuple[View, ...] = (
    "offered",
    "leaked",
    "unscored",
    "unchecked_changes",
    "new",
    "relabelled",
)
_MOST_TYPICAL_CLASSES = 100
_MOST_EXPLAINED = 2_000
_MOST_COMPARISONS = 200_000_000
_WITH_NEIGHBOURS_HELD = 60
_SIDE = 256


def write_report(path: Path, parts_folder: Path, results: Results) -> None:
    catalogue, summary = results.catalogue, results.summary
    ranking = Ranking(results.scores.assign(**results.changes), summary)
    by_flags = ranking.given.counts(ranking.flagged)
    names = [ranking.classes[at] for at in np.argsort(-by_flags, kind="stable")]
    typical = {name: ranking.typical(name) for name in names[:_MOST_TYPICAL_CLASSES]}
    with ThreadPoolExecutor(1) as beside:
        searched = beside.submit(_neighbours, results, ranking)
        details, near = render_details(results.scores, summary), searched.result()
    rows = _held(results, ranking, typical.values(), near.values())
    held = np.isin(np.arange(len(catalogue)), rows)

    parts_folder.mkdir(parents=True, exist_ok=True)
    for pattern in ("page-*.html", "rows-*.js", "images-*.js"):
        for stale in parts_folder.glob(pattern):
            stale.unlink()
    images, image_parts = _write_images(parts_folder, results, rows.tolist())
    parts = _in_parts(_items(results, ranking, rows, near, image_parts))
    first, count = next(parts), 1
    for count, part in enumerate(parts, start=2):
        _write_part(parts_folder, f"rows-{count - 1}", catalogue.run, part)
    record = gather(results.folder, catalogue, summary).record
    offline = {
        "folder": quote(os.fsencode(Path(os.path.relpath(parts_folder, path.parent)).as_posix())),
        "parts": count,
        "items": first,
        "images": images,
        "held": len(rows),
        "groups": groups(ranking, undecided=held, held=held),
        "figures": figures_in(summary),
        "askedTwice": ranking.asked_twice.tolist(),
        "typical": typical,
        "entries": items.named_entries(catalogue, list(record.current())),
        "expected": float(ranking.chance.sum()),
        **{key: summary[key] for key in ("noise_rate", "noise_rate_interval", "audited")},
        "isCorrected": results.is_corrected,
        "flagged": summary["flagged"],
        "warnings": summary["warnings"],
        "notices": results.notices,
    }
    # Last, so that it never names a part that is missing.
    save_text(path, render_page(results, {"offline": offline}, details))


def _neighbours(results: Results, ranking: Ranking) -> dict[int, list[int]]:
    if (index := Neighbours.among(results.cached.get("features"), ranking.scored)) is None:
        return {}
    count = min(_MOST_EXPLAINED, _MOST_COMPARISONS // len(ranking.likeliest))
    return index.of(ranking.likeliest[:count].tolist())


def _held(
    results: Results, ranking: Ranking, typical: Iterable[list[int]], near: Iterable[list[int]]
) -> Integers:
    """The rows of the copy, those first that a reviewer meets first."""
    catalogue, flagged = results.catalogue, in_view(ranking, "flagged")
    sizes = catalogue.sizes() + _ITEM_BYTES
    lists: list[Any] = [
        flagged[:_WITH_NEIGHBOURS_HELD],
        ranking.audit[: 3 * AUDIT_ROUND],
        *list(near)[:_WITH_NEIGHBOURS_HELD],
        *typical,
        ranking.hardest[:_MOST_HARD],
        in_view(ranking, "hard")[:_MOST_HARD],
        flagged[:_MOST_LISTED],
        ranking.copied[:_MOST_LISTED],
        ranking.outliers[:_MOST_LISTED],
        ranking.undervoted[:_MOST_HARD],
        *(in_view(ranking, view)[:_MOST_LISTED] for view in _OTHER_LISTS),
        ranking.likeliest[ranking.slices[ranking.likeliest] > 0][:_MOST_LISTED],
        flagged,
        ranking.likeliest[: len(flagged) + _MOST_HARD],
    ]
    most = _WHOLE["images" if catalogue.pictures else "rows"]
    if len(catalogue) <= most and sizes.sum() <= _WHOLE["bytes"]:
        lists.append(in_view(ranking, "all"))
    rows: Integers = pd.unique(np.concatenate(lists).astype(np.int64))
    return rows[: max(np.searchsorted(sizes[rows].cumsum(), _MOST_BYTES), 1)]


def _items(
    results: Results,
    ranking: Ranking,
    rows: Integers,
    near: dict[int, list[int]],
    image_parts: dict[int, int],
) -> Iterator[items.Item]:
    catalogue, checks = results.catalogue, iter(results.catalogue.checks(rows))
    for block in blocks(len(rows), 50_000):
        for item in items.judged(catalogue, ranking, rows[block].tolist()):
            row = item["row"]
            item |= {"check": next(checks), "audit": int(ranking.audit_places[row])}
            if row in image_parts:
                item["part"] = image_parts[row]
            if row in near:
                item["near"] = list(
                    zip(near[row], catalogue.texts("label", near[row]), strict=True)
                )
            yield item


def _write_images(
    folder: Path, results: Results, rows: list[int]
) -> tuple[list[Any], dict[int, int]]:
    """Writes the later parts. Returns the first, and the number of each image's part."""
    if (pictures := results.catalogue.pictures) is None:
        return [], {}
    # Each block is one pass over the files. Small ones first, so the first part is what is seen.
    edges = [0, _WITH_NEIGHBOURS_HELD, *range(500, len(rows), 5_000), len(rows)]
    found = (
        [row, data_uri(content)]
        for start, stop in pairwise(edges)
        for row, content in pictures.many(rows[start:stop], _SIDE)
    )
    first: list[Any] = []
    places: dict[int, int] = {}
    for number, part in enumerate(_in_parts(found)):
        places |= {row: number for row, _ in part}
        if number:
            _write_part(folder, f"images-{number}", results.catalogue.run, part)
        else:
            first = part
    return first, places


def _in_parts(values: Iterable[Any]) -> Iterator[list[Any]]:
    """Splits the values into one part or more. A value that is too large is never cut."""
    part: list[Any] = []
    size = 0
    for value in values:
        if (size := size + (own := len(script_json(value)) + 1)) > PART_BYTES and part:
            yield part
            part, size = [], own
        part.append(value)
    yield part


def _write_part(folder: Path, name: str, run: str, values: list[Any]) -> None:
    """Writes a part as a script, which is all that a page opened from a file may load."""
    save_text(folder / f"{name}.js", f"geldPart({script_json([run, name, values])});\n")
