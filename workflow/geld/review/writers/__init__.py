"""Corrected data, in the format that it was read from."""

from pathlib import Path

from geld.base.errors import GeldError
from geld.base.files import atomic_folder
from geld.data.readers import arrow, streams
from geld.data.readers.grid import Table
from geld.data.readers.tables import SUFFIXES, named_format, table_format
from geld.review.writers import arrays, columnar, text, workbook
from geld.review.writers.edits import Corrections, Edits, by_line, edits_of, moved_images
from geld.review.writers.tree import link_listed, write_tree

__all__ = ["Corrections", "write_file", "write_tree"]


def write_file(out: Path, source: Path, corrections: Corrections) -> list[str]:
    """Of any input but class folders. Returns the columns that it has added."""
    samples = corrections.samples
    table = samples.lines[0] if samples.lines else samples.table
    if table is None:
        if out.is_dir() or out.suffix.lower() != ".npz":
            raise _keeps_format("a .npz file")
        arrays.write_npz(out, source, corrections)
        return []
    edits = edits_of(corrections, table)
    if table.parts:
        _check_folder_name(out)
        with atomic_folder(out) as scratch:
            names = link_listed(scratch, source, samples, edits.keep)
            _write_parts(scratch, source, table, edits.moving(samples.columns["image"], names))
    else:
        is_saved_set = source.is_dir() and bool(arrow.shards(source))
        if paths := by_line(samples, moved_images(samples, source, out)):
            edits = edits.moving(samples.columns["image"], paths)
        if is_saved_set:
            _check_folder_name(out)
            with atomic_folder(out) as scratch:
                columnar.write_saved_set(scratch, source, edits)
        else:
            _check_file_name(out, source)
            _write_table(out, source, table, edits)
    return edits.added_to(table.frame.columns)


def _write_parts(out: Path, source: Path, table: Table, edits: Edits) -> None:
    start = 0
    for file, part in table.parts.items():
        own = edits.of_rows(start, start := start + len(part.frame))
        if own.keep.any():
            _write_table(out / file.relative_to(source), file, part, own)


def _write_table(out: Path, source: Path, table: Table, edits: Edits) -> None:
    writers = {
        "text": text.write_delimited,
        "json": text.write_records,
        "arff": text.write_arff,
        "xlsx": workbook.write_workbook,
        "parquet": columnar.write_parquet,
        "arrow": columnar.write_arrow,
    }
    writers[table_format(source)](out, source, table, edits)


def _check_file_name(out: Path, source: Path) -> None:
    kind = table_format(source)
    is_text = kind in ("text", "json", "arff")
    suffix = (streams.without_compression(out) if is_text else out).suffix
    named = named_format(suffix) or ("npz" if suffix.lower() == ".npz" else None)
    # Delimited text comes with any extension, and a name without one says nothing.
    fits = named == kind or (named is None and (is_text or not suffix))
    if out.is_dir() or not (fits or suffix == source.suffix):
        own = streams.inner_suffix(source) if is_text else ""
        raise _keeps_format(f"a {own or SUFFIXES[kind][0]} file")


def _check_folder_name(out: Path) -> None:
    if named_format(streams.without_compression(out).suffix):
        raise _keeps_format("a folder")


def _keeps_format(wanted: str) -> GeldError:
    return GeldError(f"the corrected data keeps its format, so --out must be {wanted}.")
