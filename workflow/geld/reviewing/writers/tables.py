"""Chooses the writer for an input that is a table or an archive of arrays."""

from pathlib import Path, PurePosixPath

from geld.base.errors import GeldError
from geld.base.files import atomic_folder
from geld.data.readers import arrow, folders, streams
from geld.data.readers.adapters.base import FileAdapter
from geld.data.readers.adapters.text_folders import TextFolders
from geld.data.readers.grid import Table
from geld.data.readers.tables import SUFFIXES, named_format, table_format
from geld.reviewing.writers import arrays, columnar, text
from geld.reviewing.writers.edits import Corrections, Edits, by_line, edits_of, moved_images
from geld.reviewing.writers.tree import copy_listed, copy_tree, write_tree


def write_file(out: Path, source: Path, corrections: Corrections) -> list[str]:
    """Writes any input but class folders, and returns warnings."""
    samples = corrections.samples
    table = samples.lines[0] if samples.lines else samples.table
    if table is None:
        if out.is_dir() or out.suffix.lower() != ".npz":
            raise _keeps_format("a .npz file")
        arrays.write_npz(out, source, corrections)
        return []
    edits, export = edits_of(corrections, table), samples.export
    if isinstance(export, FileAdapter):
        return _write_export(out, source, corrections, export, edits)
    if table.parts:
        _check_folder_name(out)
        with atomic_folder(out) as scratch:
            outside = copy_listed(scratch, source, corrections, edits)
            _write_parts(scratch, source, table, edits.moving(samples.columns["image"], outside))
        return []
    if paths := by_line(samples, moved_images(samples, source, out)):
        edits = edits.moving(samples.columns["image"], paths)
    if export:
        table, edits = export.source, Edits(edits.keep, export.source_cells(edits.cells))
    if source.is_dir() and arrow.shards(source):
        _check_folder_name(out)
        with atomic_folder(out) as scratch:
            columnar.write_saved_set(scratch, source, edits)
        return []
    _check_file_name(out, source)
    return write_table(out, source, table, edits)


def write_table(out: Path, source: Path, table: Table, edits: Edits) -> list[str]:
    """Writes one file in the format of `source`, which `table` was read from. Returns warnings."""
    kind = table_format(source)
    if kind == "xlsx":
        from geld.reviewing.writers.workbook import write_workbook  # Its libraries load slowly.

        return write_workbook(out, source, table, edits)
    writers = {
        "text": text.write_delimited,
        "json": text.write_records,
        "arff": text.write_arff,
        "parquet": columnar.write_parquet,
        "arrow": columnar.write_arrow,
    }
    writers[kind](out, source, table, edits)
    return []


def _write_export(
    out: Path, source: Path, corrections: Corrections, export: FileAdapter, edits: Edits
) -> list[str]:
    """Writes a tool's export that is not one table. What its adapter leaves alone is copied."""
    rewrite = export.rewrite(edits.keep, edits.cells.get(export.label, {}))
    if not source.is_dir():
        _check_file_name(out, source)
        text.write_lines(out, export.source, rewrite.texts[source])
        return []
    _check_folder_name(out)
    if isinstance(export, TextFolders):
        return write_tree(out, source, corrections, export.tree)
    replaced = (*rewrite.texts, *rewrite.removed, *export.source.parts)
    inside = [PurePosixPath(f.relative_to(source)) for f in replaced if f.is_relative_to(source)]
    linked = set(folders.files_in(source)[0]) if corrections.links else ()
    with atomic_folder(out) as scratch:
        copy_tree(source, scratch, dict.fromkeys(inside, ()), linked)
        for file, lines in rewrite.texts.items():
            text.write_lines(scratch / file.relative_to(source), export.source, lines)
        if export.source.parts:
            own = Edits(edits.keep, export.source_cells(edits.cells))
            _write_parts(scratch, source, export.source, own)
    return []


def _write_parts(out: Path, source: Path, table: Table, edits: Edits) -> None:
    start = 0
    for file, part in table.parts.items():
        end = start + len(part.frame)
        own = edits.of_rows(start, end)
        if own.keep.any():
            write_table(out / file.relative_to(source), file, part, own)
        start = end


def _check_file_name(out: Path, source: Path) -> None:
    kind = table_format(source)
    is_text = kind in ("text", "json", "arff")
    suffix = (streams.without_compression(out) if is_text else out).suffix
    named = named_format(suffix) or ("npz" if suffix.lower() == ".npz" else None)
    # Delimited text comes with any extension, and a name without one says nothing.
    fits = named == kind or (named is None and (is_text or not suffix))
    if kind == "xlsx" and named_format(source.suffix) == kind and suffix:
        fits = suffix.lower() == source.suffix.lower()  # Excel refuses macros in an .xlsx file.
    if out.is_dir() or not (fits or suffix == source.suffix):
        own = streams.inner_suffix(source) if is_text else source.suffix
        raise _keeps_format(f"a {own or SUFFIXES[kind][0]} file")


def _check_folder_name(out: Path) -> None:
    if named_format(streams.without_compression(out).suffix):
        raise _keeps_format("a folder")


def _keeps_format(wanted: str) -> GeldError:
    return GeldError(f"the corrected data keeps its format, so --out must be {wanted}.")
