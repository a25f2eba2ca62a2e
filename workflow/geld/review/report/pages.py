"""Writes `report.html` and its further pages."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
import pandas as pd

from geld.base.arrays import Integers
from geld.base.files import save_text
from geld.review.report.lists import row_lists
from geld.review.report.overview import overview
from geld.review.report.paging import Page, paginate
from geld.review.report.previews import Preview, packed
from geld.review.report.templating import page_template
from geld.review.report.text import script_json

_CAPACITY = 7_600_000
"""Bytes for a page's rows and class names. The rest of 10 MB is for the overview and the script."""
_NUMBER_BYTES = 260
"""An item without its texts and its preview."""
_TEXTS = ["id", "label", "suggested_label", "note"]
_DECIMALS = {"bias": 4, "variance": 4, "geld": 4, "error_probability": 4}
_COLUMNS = [*_TEXTS, *_DECIMALS, "rank", "band", "flagged", "duplicate_group"]
_PAGE_PREFIX = "page-"


class _Format(NamedTuple):
    rows_a_page: int
    preview_bytes: int


_FORMATS = {
    "images": _Format(400, 18_000),
    "table": _Format(500, 6_000),
    "embeddings": _Format(1_000, 1_200),
}


def write_report(
    path: Path,
    pages_folder: Path,
    scores: pd.DataFrame,
    summary: Mapping[str, Any],
    preview: Callable[[Sequence[int]], Sequence[Preview]],
) -> None:
    """Writes the first page to `path`, and any others to `pages_folder`, each under 10 MB.

    `preview` is called once a page, with the ascending numbers of its rows, unscored ones too.
    """
    form = _FORMATS[summary["input"]["kind"]]
    lists = row_lists(scores)
    shown = scores.loc[np.unique(np.concatenate([each.rows for each in lists])), _COLUMNS]
    capacity = max(_CAPACITY - len(script_json(summary["classes"])), _CAPACITY // 10)
    weights = np.zeros(len(scores), dtype=np.int64)
    weights[shown.index] = np.maximum(
        _text_bytes(shown) + _NUMBER_BYTES + form.preview_bytes, capacity // form.rows_a_page
    )
    pages = paginate(lists, weights, capacity)

    pages_folder.mkdir(parents=True, exist_ok=True)
    for stale in pages_folder.glob(f"{_PAGE_PREFIX}*.html"):
        stale.unlink()
    template = page_template()
    shared = {
        "run": summary["run_id"],
        "edition": _edition(pages),
        "classes": summary["classes"],
        "pages": len(pages),
    }
    spans = _spans(pages)
    # The first page is written last, so that it never links to a page that is missing.
    for number, page in reversed(list(enumerate(pages, start=1))):
        target = path if number == 1 else pages_folder / f"{_PAGE_PREFIX}{number}.html"
        rows = sorted({int(row) for part in page for row in part.rows})
        data = shared | {
            "page": number,
            "home": _link(target, path),
            "prefix": _link(target, pages_folder / _PAGE_PREFIX),
            "lists": {part.source.name: part.rows.tolist() for part in page},
            "items": _items(shown.loc[rows], preview(rows), form.preview_bytes),
        }
        opening = overview(scores, summary) if number == 1 else None
        html = template.render(
            summary=summary, data=data, parts=page, spans=spans, overview=opening
        )
        save_text(target, html)


def _text_bytes(shown: pd.DataFrame) -> Integers:
    """Ids and labels are never shortened, as an export has to give them back exactly."""
    texts = zip(*(shown[name].fillna("").tolist() for name in _TEXTS), strict=True)
    return np.array([len(script_json(row)) for row in texts])


def _items(rows: pd.DataFrame, previews: Sequence[Preview], room: int) -> list[dict[str, object]]:
    table = rows.round(_DECIMALS).replace([np.inf, -np.inf], np.nan).reset_index(names="row")
    cells = np.where(table.isna(), np.array(None), table.to_numpy(dtype=object)).tolist()
    names = table.columns.tolist()
    return [
        dict(zip(names, row, strict=True)) | packed(preview, room)
        for row, preview in zip(cells, previews, strict=True)
    ]


def _link(source: Path, target: Path) -> str:
    return quote(os.fsencode(Path(os.path.relpath(target, source.parent)).as_posix()))


def _edition(pages: Sequence[Page]) -> str:
    """Tells apart two reports on one input, whose marks are shared but whose pages differ."""
    digest = hashlib.sha256()
    for page in pages:
        for part in page:
            digest.update(part.rows.tobytes())
    return digest.hexdigest()[:8]


def _spans(pages: Sequence[Page]) -> dict[str, tuple[int, int]]:
    """The first and last further page of each list that has any, by the list's title."""
    spans: dict[str, tuple[int, int]] = {}
    for number, (part,) in enumerate(pages[1:], start=2):
        first, _ = spans.get(part.source.title, (number, number))
        spans[part.source.title] = first, number
    return spans
