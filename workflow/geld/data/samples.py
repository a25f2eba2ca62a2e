"""Any input as rows with an id, a label, and a table's cells, a vector or an image."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Integers, Mask
from geld.base.text import as_text, is_blank
from geld.core.prepared import Rows
from geld.core.targets.base import Reading, Target
from geld.core.targets.classification.target import ClassificationTarget
from geld.data.readers.adapters.base import Adapter
from geld.data.readers.grid import Table, distinct_names
from geld.data.totals import TOTAL, total_rows

NO_LABEL = "missing label"


@dataclass
class Samples:
    rows: pd.DataFrame
    """`id`, `label` and `note`, and perhaps `group` and `split`. A row with a note is left out."""
    content: pd.DataFrame | Array | list[Any]
    """What a learner may use: the feature columns of a table, a dense or sparse array, or images.
    Those are each an `ImageRef`, unless they come from Python."""
    table: Table | None = None
    """The whole table, if the input is one."""
    roles: dict[str, str] = field(default_factory=dict)
    """The columns of that table which are not features, and what they are instead."""
    warnings: list[str] = field(default_factory=list)
    stated: Rows | None = None
    """The ids, target and groups of a source that defines them. `label` is then encoded already."""
    columns: dict[str, str] = field(default_factory=dict)
    """The table's column, or the archive's array, for each role such as `label` and `image`."""
    layout: str = ""
    """How a folder or an archive was understood, in words."""
    class_codes: dict[str, str] = field(default_factory=dict)
    """The class that each number stands for, if the file numbers its classes and names them."""
    beside: pd.DataFrame | None = None
    """The feature columns of a table of images."""
    text: list[str] = field(default_factory=list)
    """The feature columns that the user has named as text."""
    use: list[str] = field(default_factory=list)
    """The columns that the user wants as features, whatever they look like."""
    target: type[Target] = ClassificationTarget
    written_labels: "pd.Series[Any] | None" = None
    """The cells of the label's column before they were read, if there is just one such column."""
    detail: Any = None
    """What else the target needs to parse the labels, such as the single votes."""
    lines: tuple[Table, Integers] | None = None
    """If the file has a line for each vote: all of its lines, and the row here of each."""
    export: Adapter | None = None
    """If the input is a tool's export: the adapter that made the table, and can undo that."""

    @property
    def reading(self) -> Reading:
        return Reading(self.rows["label"], detail=self.detail)

    @property
    def label_columns(self) -> list[str]:
        return [name for name, role in self.roles.items() if role == "label"]

    @property
    def cells(self) -> pd.DataFrame:
        """The feature columns, of which there may be none."""
        cells = self.content if isinstance(self.content, pd.DataFrame) else self.beside
        return pd.DataFrame(index=self.rows.index) if cells is None else cells

    @property
    def kind(self) -> Literal["table", "images", "embeddings"]:
        if isinstance(self.content, pd.DataFrame):
            return "table"
        return "images" if isinstance(self.content, list) else "embeddings"

    @property
    def usable(self) -> Mask:
        return (self.rows["note"] == "").to_numpy()

    def unlabelled(self) -> "Samples":
        """These samples, with only those usable that have features and lack a label."""
        either = pd.Series(["", "has a label, or no features"], dtype=str).array
        notes = either.take((self.rows["note"] != NO_LABEL).to_numpy(np.int8))
        return replace(self, rows=self.rows.assign(note=notes))

    def leave_out(self, rows: Any, note: str) -> None:
        if np.any(rows):
            self.rows.loc[np.asarray(rows) & self.usable, "note"] = note

    def lack_features(self, rows: Any, note: str) -> None:
        """Leaves these rows out. The note replaces that of a missing label, which matters less."""
        if np.any(rows):
            self.rows.loc[np.asarray(rows) & self.rows["note"].isin(["", NO_LABEL]), "note"] = note

    def note_images(self, notes: Array) -> None:
        for note in set(notes.tolist()) - {""}:
            self.lack_features(notes == note, note)

    @property
    def reasons(self) -> str:
        """Says why rows are left out, with the number of rows for each reason."""
        return ", ".join(f"{note} ({n:,})" for note, n in self.rows["note"].value_counts().items())


def labelled(
    content: Any,
    labels: pd.DataFrame,
    ids: Any = None,
    groups: Any = None,
    *,
    missing: Sequence[str] = (),
    names: list[str] | None = None,
    target: type[Target] = ClassificationTarget,
) -> Samples:
    """Reads the labels, and joins them to the content as samples.

    `missing` are labels that mean none, and `names` are what numbered labels stand for.
    """
    codes = {str(code): name for code, name in enumerate(distinct_names(names or []))}
    reading = Reading(pd.Series("", labels.index, dtype=str))
    totals = np.zeros(len(labels), dtype=bool)
    if isinstance(content, pd.DataFrame):
        # The labels may have a line for each vote, and not for each sample.
        frames = (pd.DataFrame(ids), labels.iloc[:, : 4 * (len(labels) == len(content))], content)
        totals = total_rows([column for each in frames for _, column in each.items()])
    if totals.any() and labels.shape[1] > 1:  # A sum among the marks of tags could not be read.
        labels = labels.astype(object).mask(pd.Series(totals, labels.index), axis=0)
    if labels.shape[1]:  # A batch may have none.
        reading = target.read(labels, missing, None if names is None else codes)
    cells = reading.cells
    rows = pd.DataFrame({"id": range(len(cells)) if ids is None else ids, "label": cells})
    samples = Samples(rows.assign(note=""), content, warnings=reading.warnings, class_codes=codes)
    samples.target, samples.detail = target, reading.detail
    if groups is not None:
        samples.rows["group"] = as_text(groups)
    samples.written_labels = labels.iloc[:, 0] if labels.shape[1] == 1 else None
    samples.leave_out(totals, TOTAL)
    is_numeric = cells.dtype.kind in "biuf"
    samples.leave_out(cells.isna() if is_numeric else is_blank(as_text(cells)), NO_LABEL)
    return samples
