"""Corrected data, in the format that it was read from."""

import codecs
import csv
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from geld.base.arrays import Mask
from geld.base.errors import GeldError
from geld.base.files import atomic, save_arrays
from geld.base.text import as_text, cell_text
from geld.core.classes import Classes
from geld.data.readers import folders, parquet
from geld.data.readers.images import ImageRef
from geld.data.readers.npz import open_npz
from geld.data.readers.tables import table_format
from geld.data.samples import Samples

_SUFFIXES = {"xlsx": (".xlsx", ".xlsm"), "parquet": parquet.SUFFIXES, "npz": (".npz",)}


def write_file(
    out: Path, source: Path, samples: Samples, labels: Mapping[int, str], keep: Mask
) -> None:
    """`labels` has the new class of each relabelled row."""
    kind = "npz" if samples.table is None else table_format(source)
    named = next((each for each, ends in _SUFFIXES.items() if out.suffix.lower() in ends), "text")
    if out.is_dir() or (named != kind and (named != "text" or kind == "npz" or out.suffix)):
        suffix = _SUFFIXES.get(kind, (source.suffix or ".csv",))[0]
        raise GeldError(f"the corrected data keeps its format, so --out must be a {suffix} file.")
    label_rows = Classes.corrected(samples.rows["label"], labels)
    if samples.table is None:
        with open_npz(source) as archive:
            arrays = dict(archive) | {"y": archive["y"][label_rows]}
        save_arrays(
            out, {k: v[keep] if v.shape[:1] == keep.shape else v for k, v in arrays.items()}
        )
        return
    columns = {role: name for name, role in samples.roles.items()}
    changed = {columns["label"]: samples.table.frame[columns["label"]].to_numpy()[label_rows]}
    if "image" in columns and (paths := _moved(samples, columns["image"], source, out)):
        changed[columns["image"]] = np.array(paths, dtype=object)
    with atomic(out) as scratch:
        if kind == "parquet":
            _write_parquet(scratch, source, changed, keep)
            return
        frame = samples.table.frame.copy(deep=False)
        for name, values in changed.items():
            frame[name] = values
        header = [] if samples.table.header is None else [samples.table.header]
        rows = frame[keep].itertuples(index=False, name=None)
        if kind == "xlsx":
            _write_workbook(scratch, [*header, *rows], samples.table.sheet)
        else:
            original = source.read_bytes()
            mark = "\ufeff" * original.startswith(codecs.BOM_UTF8)  # Excel needs it kept.
            ending = "\r\n" if b"\r" in original else "\n"
            with scratch.open("w", encoding="utf-8", newline="") as stream:
                stream.write(mark)
                writer = csv.writer(stream, lineterminator=ending, **samples.table.dialect)
                writer.writerows(header)
                writer.writerows(rows)


def _moved(samples: Samples, column: str, source: Path, out: Path) -> list[str]:
    """The image paths as seen from the new table, if that lies in another folder."""
    assert samples.table is not None
    cells, folder = samples.table.frame[column], out.resolve().parent
    if isinstance(cells.iloc[0], ImageRef) or folder == source.parent:
        return []
    return [
        os.path.relpath(source.parent / name, folder)
        if name and not Path(name).is_absolute()
        else name
        for name in as_text(cells).str.strip()
    ]


def _write_parquet(path: Path, source: Path, changed: dict[str, Any], keep: Mask) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    data, start = parquet.dataset(source), 0
    with pq.ParquetWriter(path, data.schema) as writer:
        for batch in data.to_batches(batch_size=8192):
            rows = slice(start, start := start + len(batch))
            for name, values in changed.items():
                field = data.schema.field(name)
                column = pa.array(values[rows], from_pandas=True).cast(field.type)
                batch = batch.set_column(data.schema.get_field_index(name), field, column)
            writer.write_batch(batch.filter(keep[rows]))


def _write_workbook(path: Path, rows: list[Any], title: str | None) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(title)
    for row in rows:
        cells = [WriteOnlyCell(sheet, value if cell_text(value) else None) for value in row]
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # Text that starts with = would become a formula.
        sheet.append(cells)
    book.save(path)


def write_tree(out: Path, source: Path, labels: Mapping[int, str], keep: Mask) -> None:
    """Links, not copies. A relabelled image whose name is taken gets a number."""
    tree = folders.scan(source)
    names = {folders.printable(label): label for label in map(tree.label, tree.images)}
    # An image that lay beside the splits joins the first of them.
    first_split = next(filter(None, map(tree.split, tree.images)), "")
    scratch = out.with_name(f".partial-{os.getpid()}-{out.name}")
    try:
        scratch.mkdir(parents=True)
        for row in sorted(np.flatnonzero(keep).tolist(), key=labels.__contains__):
            image = tree.images[row]
            link = scratch / image
            if row in labels:
                split = tree.split(image) or first_split
                place = scratch / split / names[labels[row]]
                link, number = place / image.name, 1
                while os.path.lexists(link):
                    link = place / f"{image.stem}-{(number := number + 1)}{image.suffix}"
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to((source / image).resolve())
        scratch.replace(out)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
