"""What changes in a table, whatever its format."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from geld.base.arrays import Mask
from geld.base.text import as_text
from geld.core.classes import Classes
from geld.data.readers import arrow
from geld.data.readers.images import ImageRef
from geld.data.samples import Samples


@dataclass(frozen=True)
class Edits:
    keep: Mask
    label: str
    """The column of labels."""
    copied: dict[int, int]
    """For a relabelled row, one that is of its new class, and so shows how that is written."""
    cells: dict[str, dict[int, Any]] = field(default_factory=dict)
    """The new cells by column and row, as Python's values."""

    def moving(self, column: str, paths: dict[int, str]) -> Self:
        return replace(self, cells=self.cells | {column: paths})

    def of_rows(self, start: int, end: int) -> Self:
        cells = {
            column: {row - start: cell for row, cell in each.items() if start <= row < end}
            for column, each in self.cells.items()
        }
        return replace(self, keep=self.keep[start:end], copied={}, cells=cells)

    def of_row(self, row: int) -> dict[str, Any]:
        return {column: each[row] for column, each in self.cells.items() if row in each}


def edits_of(samples: Samples, labels: Mapping[int, str], keep: Mask) -> Edits:
    column, given = samples.columns["label"], samples.rows["label"]
    known = set(as_text(given).unique())
    usual = {row: name for row, name in labels.items() if name in known}
    rows = Classes.corrected(given, usual)
    copied = {row: int(rows[row]) for row in usual}
    cells: dict[int, Any] = {row: name for row, name in labels.items() if name not in known}
    if samples.table is not None:
        written = samples.table.frame[column]
        example = _python(written.dropna().iloc[0])
        if column not in samples.table.class_names:
            cells = {row: _like(example, name) for row, name in cells.items()}
        cells |= {row: _python(written.iloc[other]) for row, other in copied.items()}
    return Edits(keep, column, copied, {column: cells})


def _python(cell: Any) -> Any:
    return cell.tolist() if isinstance(cell, np.generic | np.ndarray) else cell


def _like(example: Any, name: str) -> Any:
    """A class that no row has yet is a number among numbers, if it can be."""
    if type(example) in (int, float) and re.fullmatch(r"0|-?[1-9][0-9]{0,14}", name):
        return type(example)(name)
    return [name] if isinstance(example, list) else name


def moved_images(samples: Samples, source: Path, out: Path) -> dict[int, str]:
    """The images' paths as seen from a table in another folder. Absolute ones stay."""
    if samples.table is None or not isinstance(samples.content, list):
        return {}
    cells, folder = samples.table.frame[samples.columns["image"]], out.resolve().parent
    in_structs = isinstance(cells.iloc[0], ImageRef)
    if folder == source.parent and not source.is_dir():
        return {}
    # A saved set stays a folder, and the paths in its cells start from their own shard's.
    stays_folder = in_structs and source.is_dir() and bool(arrow.shards(source))
    names = [""] * len(cells) if in_structs else as_text(cells).str.strip().tolist()
    return {
        row: ref.path if stays_folder else os.path.relpath(ref.path, folder)
        for row, (ref, name) in enumerate(zip(samples.content, names, strict=True))
        if ref.path and ref.column is None and name != ref.path
    }
