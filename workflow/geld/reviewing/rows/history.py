"""`row_history/`: the rows of every version of the input that was scored into a folder.

Each row has a key that it keeps from one version to the next. A decision names its row by run and
position, so the keys lead from there to the same row in any other version.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from geld.base.arrays import Integers
from geld.base.errors import GeldError
from geld.base.files import atomic, reading
from geld.reviewing.rows.fingerprints import VECTOR, Part

HISTORY = "row_history"
VERSION = 1
CHANGES = ("new", "relabelled", "newly_flagged")
"""The columns that mark how a row differs from the folder's previous run."""


@dataclass
class Delivery:
    """One version of the input, as it was last scored."""

    run: str
    number: int
    """Higher for a version that was scored later."""
    rows: pd.DataFrame
    """The columns that docs/reference/formats.md lists.

    The hash of the n-th of `parts` and `hints` is in
    the column that `hash_column` names."""
    numbered: bool
    """Whether the ids are only the rows' numbers."""
    label_columns: list[str]
    fields: list[str]
    """The columns that the `row_check` of its decisions covers."""
    parts: list[Part]
    hints: list[Part]
    flagged_gone: int = 0
    """How many flagged rows have left the input unchecked since the audit began."""

    @cached_property
    def keys(self) -> Integers:
        return self.rows["key"].to_numpy(np.int64)

    def positions_of(self, other: "Delivery") -> Integers:
        """For each row of another version, its position in this one, or -1."""
        return pd.Index(self.keys).get_indexer(pd.Index(other.keys))


def hash_column(number: int) -> str:
    return f"hash_{number}"


class RowHistory:
    """The deliveries of one folder. They are read when first needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / HISTORY
        self._loaded: dict[str, Delivery] = {}
        self._unsaved: list[Delivery] = []
        self._positions: dict[tuple[str, str], Integers] = {}

    @cached_property
    def facts(self) -> dict[str, dict[str, Any]]:
        """Everything of each delivery but its rows, by run, the earliest first."""
        found = [_read_facts(path) for path in self._folder.glob("r*.parquet")]
        return {each["run"]: each for each in sorted(found, key=lambda each: each["number"])}

    def get(self, run: str, *, hashes: bool = False) -> Delivery | None:
        if run not in self.facts:
            return None
        facts, path = self.facts[run], self._folder / f"{run}.parquet"
        known = self._loaded.get(run)
        if known is None or (hashes and known.parts and hash_column(0) not in known.rows):
            with reading(path, "the rows of an input"):
                names = pq.read_schema(path).names
                wanted = [name for name in names if hashes or not name.startswith("hash_")]
                rows = pd.read_parquet(path, columns=wanted)
            groups: Any = {key: list(map(tuple, facts[key])) for key in ("parts", "hints")}
            self._loaded[run] = Delivery(rows=rows, **facts | groups)
        return self._loaded[run]

    def moves(self, old_run: str, new_run: str) -> Integers | None:
        """For each row of one run, its position in another or -1. None if that is not known."""
        if (old_run, new_run) not in self._positions:
            old, new = self.get(old_run), self.get(new_run)
            if old is None or new is None or (old.numbered and not old.parts):
                return None
            self._positions[old_run, new_run] = new.positions_of(old)
        return self._positions[old_run, new_run]

    def share_content(self, old_run: str, new_run: str) -> bool:
        """Whether the rows of two runs were compared by any content, and not by id alone."""
        old, new = (self.facts[run] for run in (old_run, new_run))
        if old["numbered"] or new["numbered"]:
            return True
        names = {name for part in new["parts"] + new["hints"] for name in part} - {VECTOR}
        return any(names.issuperset(part) for part in old["parts"])

    def add(self, delivery: Delivery) -> None:
        """Makes a delivery the latest. Nothing is written before `save`."""
        self.facts.pop(delivery.run, None)
        self.facts[delivery.run] = _facts_of(delivery)
        self._loaded[delivery.run] = delivery
        self._unsaved.append(delivery)
        self._positions.clear()

    def save(self) -> None:
        for delivery in {each.run: each for each in self._unsaved}.values():
            table = pa.Table.from_pandas(delivery.rows, preserve_index=False)
            facts = {"format": "rows", "version": VERSION, **_facts_of(delivery)}
            table = table.replace_schema_metadata({"geld": json.dumps(facts)})
            with atomic(self._folder / f"{delivery.run}.parquet") as scratch:
                pq.write_table(table, scratch, use_dictionary=["label", "first_label"])
        self._unsaved.clear()


def _facts_of(delivery: Delivery) -> dict[str, Any]:
    return {name: getattr(delivery, name) for name in Delivery.__annotations__ if name != "rows"}


def _read_facts(path: Path) -> dict[str, Any]:
    with reading(path, "the rows of an input"):
        facts: dict[str, Any] = json.loads((pq.read_schema(path).metadata or {}).get(b"geld", "{}"))
        if facts.pop("format", None) != "rows":
            raise GeldError("was not written by `geld score`. Move it out of this folder.")
        if (version := facts.pop("version")) > VERSION:
            raise GeldError(f"has format version {version}. Upgrade geld to read it.")
    return facts
