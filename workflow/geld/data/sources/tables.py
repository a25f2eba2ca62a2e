"""Samples from a table: which of its columns has which role."""

import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text, listing, normalise_all
from geld.core.targets.votes.edits import CONSENSUS
from geld.core.targets.votes.lists import WITHDRAWN
from geld.data.columns.roles import named_roles, split_columns, text_columns
from geld.data.columns.vote_lines import vote_lines
from geld.data.readers import metadata, unsupported
from geld.data.readers.adapters import table_adapter
from geld.data.readers.adapters.base import Adapter, FileAdapter
from geld.data.readers.adapters.plain import plain_table
from geld.data.readers.grid import Table, fits_pattern
from geld.data.readers.image_names import find_images, names_image
from geld.data.readers.images import ImageRef, load_images
from geld.data.samples import NO_LABEL, Samples, labelled
from geld.data.settings import Score

_SKIPPED = re.compile("skipped|cancell?ed|rejected|discarded", re.IGNORECASE)
_STATUS = re.compile(rf"status$|^answer$|^(was|is)?[ _]?({_SKIPPED.pattern})$", re.IGNORECASE)


def from_table(table: Table, settings: Score, path: Path, *, may_be_votes: bool = True) -> Samples:
    """Reads any table, be it plain or a labelling tool's export. Images are sought from `path`."""
    if adapter := table_adapter(table, settings):
        return from_export(adapter, settings, path, may_be_votes=may_be_votes)
    samples = _from_plain_table(table, settings, path)
    samples.warnings += _status_warnings(table.frame, samples)
    return samples


def from_export(adapter: Adapter, settings: Score, path: Path, *, may_be_votes: bool) -> Samples:
    """With `may_be_votes`, classes that several annotators gave to one sample are read as votes."""
    # A reference's models judge a batch's labels one by one.
    plain = plain_table(adapter, settings, may_be_votes=may_be_votes and not settings.reference)
    samples = _from_plain_table(plain.table, plain.settings, path, adapter)
    if samples.lines is None and plain.unanswered.any():
        samples.rows["label"] = samples.rows["label"].mask(plain.unanswered)
        samples.leave_out(plain.unanswered, NO_LABEL)
    samples.export, samples.layout = adapter, adapter.layout
    return samples


def _from_plain_table(
    table: Table, settings: Score, path: Path, adapter: Adapter | None = None
) -> Samples:
    roles, columns = _named_roles(table, settings, path)
    warnings = table.warnings + _uncomputed(table, roles)
    labels, lines = table.frame[[name for name in roles if roles[name] == "label"]], None
    unsupported.refuse_labels(
        labels, table.frame.head(100).drop(columns=list(roles)), table.class_names
    )
    unsupported.refuse_image_labels(labels)
    if settings.target.several_lines and CONSENSUS in table.frame:
        roles.setdefault(CONSENSUS, "left out: it is an earlier consensus")
    if "annotator" in columns:
        if settings.id is None:
            raise GeldError("--annotator needs --id, the column that names each vote's sample.")
        long = vote_lines(table, columns)
        labels, lines, table = long.votes, (table, long.rows), long.samples
        roles = dict.fromkeys(long.varying, "left out: it differs between a sample's votes") | roles
    for name in unsupported.recording_columns(table.frame.head(10).drop(columns=list(roles))):
        roles[name] = "left out: it names recordings"
    frame = table.frame
    if found := _images(table, roles, columns.get("image"), _image_folders(path, adapter)):
        columns["image"] = found[0]
        roles.setdefault(columns["image"], "image")
    if table.top_row and len(table.top_row) < frame.shape[1]:
        roles.setdefault(frame.columns[0], "left out: it names the rows (see --id)")
    splits: Any = table.splits
    for column in split_columns(frame.drop(columns=list(roles))):
        roles[column], splits = "split", as_text(frame[column])
    content = frame.drop(columns=list(roles))

    samples = labelled(
        found[1] if found else content,
        pd.DataFrame(
            {n: c if _has_lists(c) else _of_one_type(c) for n, c in labels.items()}, labels.index
        ),
        *(_of_one_type(frame[columns[r]]) if r in columns else None for r in ("id", "group")),
        missing=settings.missing_label,
        names=table.class_names.get(columns.get("label", "")),
        target=settings.target,
    )
    samples.table, samples.roles, samples.columns = table, roles, columns
    samples.lines = lines
    samples.beside = content if found else None
    samples.text = text_columns(table, settings, roles) if path == settings.input else []
    samples.use = list(settings.use)
    samples.warnings = warnings + samples.warnings
    if table.cut_short is not None:
        samples.rows.loc[table.cut_short, "note"] = "too few fields"
    if splits is not None:
        samples.rows["split"] = splits
    return samples


def _named_roles(
    table: Table, settings: Score, path: Path
) -> tuple[dict[str, str], dict[str, str]]:
    """If the table has no column of labels, the cause may be that it labels tokens or boxes."""
    try:
        return named_roles(table, settings, path)
    except GeldError:
        if settings.first_label or any(fits_pattern(n, "label") for n in table.frame.columns):
            raise
        try:
            unsupported.refuse_labels(table.frame, table.frame, table.class_names)
        except GeldError as error:
            raise GeldError(f"{error} If another column labels whole rows, give --label.") from None
        raise


def _image_folders(path: Path, adapter: Adapter | None) -> list[Path]:
    """Where the table's paths may start. Beside parts, that may be the folder that holds theirs."""
    if not path.is_dir():
        return [path.parent]
    return [path] if isinstance(adapter, FileAdapter) and adapter.image else [path.parent, path]


def _images(
    table: Table, roles: dict[str, str], named: str | None, folders: list[Path]
) -> tuple[str, list[ImageRef]] | None:
    """The column of images and each row's image, if the table has any."""
    if table.parts:
        column, paths = metadata.listed_images(table, named)
        return column, _refs(paths, column)
    name = named or _image_column(table.frame.drop(columns=list(roles)), folders)
    return (name, image_refs(table.frame[name], folders)) if name else None


def _status_warnings(frame: pd.DataFrame, samples: Samples) -> list[str]:
    """Warns of a column that seems to mark answers as skipped, in a table that no adapter knows.

    Its rows are scored all the same, since the column may as well describe an order or a loan.
    """
    warnings = []
    for name in filter(_STATUS.search, frame.columns.difference(samples.label_columns)):
        values = normalise_all(as_text(frame[name]))
        marked = values.isin(["true", "1"] if _SKIPPED.search(name) else WITHDRAWN)
        if marked.any() and not marked.all():
            warnings.append(
                f"Column '{name}' has {values[marked].iloc[0]!r} in {marked.sum():,} rows. If "
                "their annotators withdrew those labels, empty them: they count like any other."
            )
    return warnings


def _of_one_type(column: Any) -> Any:
    """Turns a sheet's cells of mixed types, which no other format could hold, into text."""
    return as_text(column) if column.dtype == object else column


def _has_lists(column: Any) -> bool:
    return column.dtype == object and any(
        map(pd.api.types.is_list_like, column.dropna().head(1000))
    )


def _uncomputed(table: Table, roles: dict[str, str]) -> list[str]:
    warnings = []
    for name, cell in table.uncomputed.items():
        fault = (
            f"'{name}' has formulas that were saved without their values, such as in cell {cell}. "
            "Open the workbook in a spreadsheet, and save it."
        )
        if name not in roles:
            warnings.append(f"Column {fault}")
        elif roles[name] != "ignored":
            raise GeldError(f"column {fault}")
    return warnings


def is_image_file(cell: object, folders: list[Path]) -> bool:
    paths = (folder / str(cell).strip() for folder in folders)
    return names_image(cell) and any(map(os.path.isfile, paths))


def _image_column(frame: pd.DataFrame, folders: list[Path]) -> str | None:
    """The one column whose first cells are encoded images, or name image files."""

    def is_image(cell: object) -> bool:
        if isinstance(cell, ImageRef):
            # A note that names a decoder is about an image all the same.
            return next(load_images([cell], 8)) not in ("missing image", "unreadable image")
        return is_image_file(cell, folders)

    def is_named(column: "pd.Series[Any]") -> bool:
        cells = [cell for cell in as_text(column) if cell.strip()]
        # Measurements often come with the name of the scan that they were taken from.
        scans = frame.shape[1] > 1 and all(c.lower().endswith((".dcm", ".dicom")) for c in cells)
        return 2 * len(cells) > len(column) and all(map(names_image, cells)) and not scans

    head = frame.head(10)
    names = [name for name in head.columns if any(map(is_image, head[name]))]
    # Without their files, the names would be scored as text.
    names = names or [name for name in head.columns if is_named(head[name])]
    if len(names) > 1:
        raise GeldError(f"the columns {listing(names)} all hold images. Choose with --image.")
    return names[0] if names else None


def image_refs(column: "pd.Series[Any]", folders: list[Path]) -> list[ImageRef]:
    if isinstance(column.iloc[0], ImageRef):
        return column.tolist()
    return _refs(find_images(as_text(column).str.strip().tolist(), folders), str(column.name))


def _refs(paths: list[str], column: str) -> list[ImageRef]:
    if not any(map(os.path.isfile, paths)):
        raise GeldError(
            f"the images of column '{column}' were not found, such as {paths[0]!r}. They must lie "
            "in the table's folder or below it, unless their paths lead to them. To score the "
            "other columns, --ignore this one."
        )
    return list(map(ImageRef, paths))
