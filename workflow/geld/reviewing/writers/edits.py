"""What changes in a table, whatever its format."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from geld.base.arrays import Mask
from geld.base.errors import GeldError
from geld.base.text import as_text, is_blank
from geld.core.targets.base import Cells, Written
from geld.core.targets.votes.edits import CONSENSUS
from geld.data.readers import arrow
from geld.data.readers.grid import Table
from geld.data.readers.images import ImageRef
from geld.data.samples import Samples


@dataclass(frozen=True)
class Corrections:
    """What is to change in the input, by sample."""

    samples: Samples
    labels: Mapping[int, str]
    """The labels to write, as text. For votes, the consensus of every sample that has one."""
    keep: Mask
    """False for the samples that are dropped."""
    missing: Sequence[str] = ()
    """The values that stood for no label."""
    column: str = "label"
    """The name for the labels of a batch that came without any."""
    links: bool = False
    """Whether a folder's images become links to the originals, and not copies."""

    @property
    def are_votes(self) -> bool:
        return self.samples.target.votes_in(self.samples.reading) is not None

    def cells(self, columns: pd.DataFrame) -> Cells:
        """What changes in these columns of labels."""
        samples = self.samples
        written = Written(columns, samples.rows["label"], self.missing, samples.class_codes or None)
        return samples.target.corrected(written, self.labels) if self.labels else {}


@dataclass(frozen=True)
class Edits:
    """What is to change in a file, by the rows of its table, each of which may be one vote."""

    keep: Mask
    cells: dict[str, dict[int, Any]] = field(default_factory=dict)
    """The new cells by column and row, as Python's values."""

    def added_to(self, columns: Any) -> list[str]:
        """The columns that a table with these `columns` gains."""
        return [name for name, cells in self.cells.items() if cells and name not in columns]

    def changed_rows(self) -> set[int]:
        return {row for cells in self.cells.values() for row in cells}

    def moving(self, column: str, paths: dict[int, str]) -> Self:
        """These edits, and new paths in the column of images."""
        return replace(self, cells=self.cells | {column: paths})

    def of_rows(self, start: int, end: int) -> Self:
        cells = {
            column: {row - start: cell for row, cell in each.items() if start <= row < end}
            for column, each in self.cells.items()
        }
        return replace(self, keep=self.keep[start:end], cells=cells)

    def of_row(self, row: int) -> dict[str, Any]:
        return {column: each[row] for column, each in self.cells.items() if row in each}


def edits_of(corrections: Corrections, table: Table) -> Edits:
    """The corrections as cells of `table`, which has every line of the file."""
    samples, keep = corrections.samples, corrections.keep
    columns = table.frame.reindex(columns=samples.label_columns or [corrections.column])
    if samples.lines:
        who = as_text(table.frame[samples.columns["annotator"]]).str.strip()
        columns = columns.set_axis(pd.MultiIndex.from_arrays([samples.lines[1], who]))
        keep = keep[samples.lines[1]]
    cells = {str(name): each for name, each in corrections.cells(columns).items()}
    if cells.get(CONSENSUS) and CONSENSUS in table.frame.columns:
        cells[CONSENSUS] = dict.fromkeys(range(len(keep))) | cells[CONSENSUS]
    if taken := (cells.keys() - {*samples.label_columns, CONSENSUS}) & set(table.frame.columns):
        raise GeldError(f"the labels need a new column {min(taken)!r}, and that name is taken.")
    return Edits(keep, cells)


def by_line(samples: Samples, paths: dict[int, str]) -> dict[int, str]:
    """Turns image paths by sample into paths by line, where a sample has several lines."""
    if not (samples.lines and paths):
        return paths
    table, rows = samples.lines
    named = (~is_blank(as_text(table.frame[samples.columns["image"]]))).tolist()
    return {at: paths[row] for at, row in enumerate(rows.tolist()) if row in paths and named[at]}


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
