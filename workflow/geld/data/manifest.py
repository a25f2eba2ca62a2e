"""All that preparation knows of an input and the fold jobs do not need."""

import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Integers, Mask
from geld.base.errors import GeldError
from geld.base.files import StrPath, atomic
from geld.base.text import as_text, listing
from geld.data.duplicates.numbering import first_rows
from geld.data.samples import Samples
from geld.data.slices.facets import Facet


@dataclass
class Manifest:
    rows: pd.DataFrame
    """For every row of the input: `id`, `label`, `note`, and what the methods below add."""
    kind: Literal["table", "images", "embeddings"]
    warnings: list[str]
    columns: dict[str, str] = field(default_factory=dict)
    """How each column of a table was used."""
    source: dict[str, str] = field(default_factory=dict)
    """How the input was read, for the summary's `input`."""
    duplicates: dict[str, int] = field(default_factory=dict)
    class_codes: dict[str, str] = field(default_factory=dict)
    """As in `Samples`. Users' predictions and decisions may give a class by its number."""
    one_model: bool = False
    """Whether the predictions are one matrix of the user's."""
    reference: dict[str, Any] | None = None
    """The summary's `reference`, if a reference's models judge the rows."""
    flagged_gone: int = 0
    """How many flagged rows have left the input unchecked since its audit began."""
    facet_descriptions: list[dict[str, Any]] = field(default_factory=list)
    """The ways to divide the rows into slices. Each row's parts are among the columns of `rows`."""
    slices: list[dict[str, Any]] | None = None
    """The slices, once they have been searched for. `rows` then has the column `slice`."""

    @classmethod
    def of(cls, samples: Samples) -> Self:
        manifest = cls(
            samples.rows[["id", "label", "note"]].copy(), samples.kind, [*samples.warnings]
        )
        manifest.class_codes = samples.class_codes
        manifest.source = {"layout": samples.layout} if samples.layout else {}
        return manifest

    @cached_property
    def scored(self) -> Mask:
        """The rows without a note. The notes are final once a manifest has been made."""
        return (self.rows["note"] == "").to_numpy()

    @property
    def uses(self) -> list[dict[str, str]]:
        """The use of each column, in the form of the summary's `columns`."""
        return [{"name": name, "use": use} for name, use in self.columns.items()]

    def spread(self, values: Any, dtype: Any = None) -> "pd.Series[Any]":
        """Turns a value for each scored row into one for each row, missing where unscored."""
        series: pd.Series[Any] = pd.Series(values, dtype=dtype)
        if self.scored.all():
            return series.set_axis(self.rows.index)
        return series.set_axis(self.rows.index[self.scored]).reindex(self.rows.index)

    def marks(self, chosen: Mask) -> "pd.Series[bool]":
        """Turns a mask of the scored rows into one of all rows, false where there is no score."""
        marks = np.zeros(len(self.rows), dtype=bool)
        marks[self.scored] = chosen
        return pd.Series(marks, self.rows.index, dtype=bool)

    def locate(self, ids: "pd.Series[Any]") -> Integers:
        """Where each scored row stands among these ids, which may include unscored rows too."""
        theirs, ours = pd.Index(as_text(ids)), as_text(self.rows["id"])
        faults: dict[str, Any] = {
            "repeats the ids": theirs[theirs.duplicated()],
            "has ids that the input lacks:": theirs[~theirs.isin(ours)],
            "must predict every row, but lacks the ids": ours[self.scored & ~ours.isin(theirs)],
        }
        for fault, names in faults.items():
            if len(names):
                raise GeldError(f"{fault} {listing(names.tolist())}.")
        return theirs.get_indexer(pd.Index(ours[self.scored]))

    def record_facets(self, facets: list[Facet]) -> None:
        """Keeps the facets of the scored rows, which are scanned once the models have predicted."""
        self.facet_descriptions = [facet.description() for facet in facets]
        parts = np.full((len(facets), len(self.rows)), -1, dtype=np.int16)
        scored = self.scored
        for own, facet in zip(parts, facets, strict=True):
            own[scored] = facet.parts
        names = [f"facet {number}" for number in range(len(facets))]
        self.rows = self.rows.join(pd.DataFrame(parts.T, self.rows.index, names))

    def facets(self) -> list[Facet]:
        scored = self.scored
        return [
            Facet(parts=self.rows[f"facet {number}"].to_numpy()[scored], **description)
            for number, description in enumerate(self.facet_descriptions)
        ]

    def record_copies(
        self, twins: Integers, labels: Integers, splits: "pd.Series[str] | None", *, coarse: bool
    ) -> None:
        """Numbers the sets of copies from 1, and says of each what a reviewer should know."""
        copies = np.flatnonzero(np.bincount(twins)[twins] > 1)
        sets = pd.factorize(twins[copies])[0]
        originals = first_rows(sets)[sets]

        def vary(values: Array) -> Mask:
            """For each set, whether its rows differ in these values."""
            return np.bincount(sets, values != values[originals]) > 0

        conflicting = vary(labels[copies])
        across = np.zeros_like(conflicting)
        if splits is not None:
            across = vary(pd.factorize(splits.iloc[copies])[0])
        plain = "equal to other rows" if coarse else "copy"
        other = plain + (", which have other labels too" if coarse else " with another label")
        remarks = ["", plain, other, f"{plain}, across splits", f"{other}, across splits"]
        places = np.flatnonzero(self.scored)[copies]
        numbers = np.zeros(len(self.rows), dtype=np.int64)
        numbers[places] = sets + 1
        remark = np.zeros(len(self.rows), dtype=np.int8)
        remark[places] = (1 + conflicting + 2 * across)[sets]
        self.rows["duplicate_group"] = pd.arrays.IntegerArray(numbers, numbers == 0)
        self.rows["copies"] = pd.Series(remarks, dtype=str).array.take(remark)
        self.duplicates = {
            "groups": len(conflicting),
            "rows": len(copies),
            "conflicting_groups": int(conflicting.sum()),
            "cross_split_groups": int(across.sum()),
        }
        if count := self.duplicates["conflicting_groups"]:
            self.warnings.append(
                "The table is coarse, so unrelated rows are equal. Equal rows with different "
                f"labels are ambiguous, which does not make them wrong. Such sets: {count:,}."
                if coarse
                else f"Sets of copies with conflicting labels: {count:,}. See duplicate_group."
            )
        if count := self.duplicates["cross_split_groups"]:
            self.warnings.append(f"Sets of copies across splits: {count:,}. See duplicate_group.")

    def record_verified(self, equal: Integers, labels: Integers, n_rows: int) -> None:
        """Records the coded true label of each row whose copies in the trusted set agree."""
        verdicts = pd.Series(labels[n_rows:]).groupby(equal[n_rows:]).agg(["first", "nunique"])
        known = verdicts.loc[verdicts["nunique"] == 1, "first"]
        if np.isin(equal[:n_rows], known.index).any():
            self.rows["verified"] = self.spread(known.reindex(equal[:n_rows]), "Int64")

    def save(self, path: StrPath) -> None:
        rows = self.rows.copy(deep=False)
        facts = [each.name for each in fields(self) if each.name != "rows"]
        rows.attrs["facts"] = json.dumps({name: getattr(self, name) for name in facts})
        with atomic(path) as scratch:
            rows.to_parquet(scratch)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        rows = pd.read_parquet(path)
        return cls(rows, **json.loads(rows.attrs.pop("facts")))
