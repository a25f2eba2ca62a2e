"""The corrected table as a DataFrame, and as a new file with one line for each sample."""

from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.errors import GeldError
from geld.base.files import atomic
from geld.base.text import as_text, cell_text
from geld.data.readers import streams
from geld.data.readers.adapters.base import FileAdapter
from geld.data.readers.images import ImageRef, image_sources
from geld.reviewing.rows.vote_texts import vote_columns
from geld.reviewing.writers.edits import Corrections, Edits, edits_of, moved_images


def corrected_frame(corrections: Corrections, *, per_sample: bool) -> pd.DataFrame:
    """The input's table with its corrections. The index has the rows' positions in the input.

    With `per_sample`, votes give way to one row for each sample that has its consensus.
    """
    samples = corrections.samples
    if samples.table is None:
        raise GeldError("the input is not a table.")
    table = samples.lines[0] if samples.lines else samples.table
    edits, export = edits_of(corrections, table), samples.export
    if (
        export
        and not isinstance(export, FileAdapter)
        and not (per_sample and corrections.are_votes)
    ):
        table, edits = export.source, Edits(edits.keep, export.source_cells(edits.cells))
    frame = table.frame.copy()
    for name, cells in edits.cells.items():
        old = frame[name].tolist() if name in frame else [None] * len(frame)
        column = pd.Series([cells.get(row, cell) for row, cell in enumerate(old)], dtype=object)
        frame[name] = column.infer_objects()
    if not (per_sample and corrections.are_votes):
        return frame[edits.keep]
    if samples.lines:
        first_lines = frame[~pd.Index(samples.lines[1]).duplicated()].reset_index(drop=True)
        frame = samples.table.frame.assign(**{name: first_lines[name] for name in edits.cells})
    return frame.drop(columns=list(vote_columns(samples)))[corrections.keep]


def write_per_sample(out: Path, source: Path, corrections: Corrections) -> None:
    """Writes a new table of samples with their consensus, in the format that `out` names."""
    samples = corrections.samples
    if samples.table is None:
        raise GeldError("--per-sample needs a table. Arrays have one row for each sample already.")
    writers = {
        ".csv": _write_delimited,
        ".tsv": _write_delimited,
        ".json": _write_records,
        ".jsonl": _write_records,
        ".parquet": _write_parquet,
        ".xlsx": _write_sheet,
    }
    suffix = streams.without_compression(out).suffix.lower()
    is_text = suffix not in (".parquet", ".xlsx")
    if suffix not in writers or out.is_dir() or not (is_text or out.suffix.lower() == suffix):
        raise GeldError(f"with --per-sample, --out must end in one of {', '.join(writers)}.")
    frame = corrected_frame(corrections, per_sample=True)
    paths = moved_images(samples, source, out)
    for name in frame.columns:
        cells = frame[name].tolist()
        if cells and isinstance(cells[0], ImageRef):
            if suffix != ".parquet":
                raise GeldError(f"the column {name!r} holds files, so --out must be Parquet.")
            frame[name] = pd.Series(map(_stored_file, image_sources(cells)), frame.index, object)
        elif name == samples.columns.get("image"):
            frame[name] = [paths.get(*each) for each in zip(frame.index, cells, strict=True)]
    with atomic(out) as scratch:
        writers[suffix](scratch, out, frame)


def _stored_file(source: Any) -> Any:
    """A cell of Parquet that holds a file, or names one as Hugging Face does."""
    is_path = isinstance(source, str | Path)
    return {"bytes": None, "path": str(source)} if is_path else source


def _write_delimited(path: Path, name: Path, frame: pd.DataFrame) -> None:
    separator = "\t" if streams.without_compression(name).suffix.lower() == ".tsv" else ","
    with streams.create_text(path, name, "utf-8") as stream:
        frame.apply(as_text).to_csv(stream, sep=separator, index=False)


def _write_records(path: Path, name: Path, frame: pd.DataFrame) -> None:
    as_lines = streams.without_compression(name).suffix.lower() == ".jsonl"
    with streams.create_text(path, name, "utf-8") as stream:
        frame.to_json(
            stream,
            orient="records",
            lines=as_lines,
            force_ascii=False,
            date_format="iso",
            double_precision=15,
        )


def _write_parquet(path: Path, name: Path, frame: pd.DataFrame) -> None:
    """A column of a sheet may mix numbers and text, which Parquet can hold only as text."""
    typed = frame.infer_objects()
    for column, cells in typed.items():
        if cells.dtype == object and {str} < set(map(type, cells.dropna())):
            typed[column] = as_text(cells)
    typed.to_parquet(path, index=False)


def _write_sheet(path: Path, name: Path, frame: pd.DataFrame) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    values = frame.astype(object).where(frame.notna(), None)
    for row in [list(frame.columns), *values.to_numpy().tolist()]:
        plain = (cell_text(each) if pd.api.types.is_list_like(each) else each for each in row)
        cells = [WriteOnlyCell(sheet, value) for value in plain]
        for cell in cells:
            if cell.data_type == "f":
                cell.data_type = "s"  # Text that starts with = would become a formula.
        sheet.append(cells)
    book.save(path)
