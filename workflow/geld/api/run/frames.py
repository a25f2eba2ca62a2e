"""The frame that `score` returns, with the summary in its `attrs`."""

from typing import Any

import numpy as np
import pandas as pd

from geld.base.text import as_text
from geld.data.readers.images import ImageRef, image_or_note, load_images
from geld.data.samples import Samples

_MOST_EXAMPLES = 8
_THUMBNAIL = 160
_MOST_CHARACTERS = 400
_MOST_CELLS = 6


class SharedList(list[Any]):
    """pandas copies `attrs` in every operation, which for a large matrix would take seconds."""

    contents: dict[Any, Any]
    """For the ids of the likeliest errors: what each row shows. JSON, and so a file, lacks it."""

    def __deepcopy__(self, memo: object) -> "SharedList":
        return self


def index_of(data: Any, n_rows: int) -> "pd.Index[Any] | None":
    """That of a pandas object with a row for each sample. Lines of votes have several for one."""
    return data.index if hasattr(data, "iloc") and len(data) == n_rows else None


def finished(
    scores: pd.DataFrame, summary: dict[str, Any], index: "pd.Index[Any] | None", samples: Samples
) -> pd.DataFrame:
    """The scores with the caller's index, and what `plot` needs to show the likeliest errors."""
    if summary["task"] == "multilabel":  # With out=, Parquet has turned lists of tags into arrays.
        for name in ("label", "suggested_label", "best_label"):
            scores[name] = scores[name].map(_as_list)
    rows = scores.loc[scores["flagged"], "error_probability"].nlargest(_MOST_EXAMPLES).index
    errors = SharedList(scores["id"][rows].tolist())
    uses = {column["name"]: column["use"] for column in summary["columns"]}
    errors.contents = {
        name: _content(samples, row, uses) for name, row in zip(errors, rows, strict=True)
    }
    large = ("transition", "annotators")
    scores.attrs = {
        key: SharedList(each) if key in large else each for key, each in summary.items()
    }
    scores.attrs["likeliest_errors"] = errors
    if index is not None:
        scores.index = index
    return scores


def brief_text(cells: "pd.Series[Any]") -> "pd.Series[str]":
    """The cells as text, with fractions rounded to five digits."""
    if cells.dtype.kind == "f":
        cells = cells.map(lambda number: float(f"{number:.5g}") if number % 1 else number, "ignore")
    return as_text(cells)


def _as_list(cell: Any) -> Any:
    return cell.tolist() if isinstance(cell, np.ndarray) else cell


def _content(samples: Samples, row: int, uses: dict[str, str]) -> Any:
    """A row's image, its text, or its first cells."""
    content = samples.content
    if isinstance(content, list) or getattr(content, "ndim", 0) == 4:
        source: Any = content[row]
        is_file = isinstance(source, ImageRef)
        image = (
            next(load_images([source], _THUMBNAIL))
            if is_file
            else image_or_note(source, _THUMBNAIL)
        )
        if not isinstance(image, str):
            image.thumbnail((_THUMBNAIL, _THUMBNAIL))
        return image
    texts = [name for name in samples.cells if uses.get(str(name), "").startswith("text")]
    cells = samples.cells[texts or samples.cells.columns[:_MOST_CELLS]].iloc[[row]]
    shown = {name: brief_text(column).iloc[0] for name, column in cells.items()}
    if texts:
        return " | ".join(shown.values())[:_MOST_CHARACTERS]
    return ", ".join(f"{name}: {text[:20]}" for name, text in shown.items())[:_MOST_CHARACTERS]
