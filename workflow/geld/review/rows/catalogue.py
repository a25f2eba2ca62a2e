"""What a reviewer sees of each row, in one mapped file, so that a large input opens at once."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geld.base.arrays import Integers, Mask, blocks
from geld.base.files import atomic, digest
from geld.base.hardware.threads import in_parallel
from geld.base.text import as_text
from geld.data.readers.images import ImageRef
from geld.data.samples import Samples
from geld.review.rows.pictures import Pictures
from geld.review.rows.vote_texts import ballot_texts, piecemeal

Positions = Sequence[int] | Integers
_BETWEEN, _WITHIN = "\x1f", "\x1e"
_TEXT = pa.large_string()
_KIND_LENGTH = 4


@dataclass
class Catalogue:
    table: pa.Table
    """`id`, `label`, `note`, `remark`, the joined `cells`, all these `folded` for the search, and
    perhaps the `votes` and where each `image` is."""
    run: str
    fields: list[str]
    """The headings of the cells: a table's columns, but for its ids and labels."""

    @classmethod
    def of(cls, rows: pd.DataFrame, samples: Samples | None, run: str) -> Self:
        """`rows` are those of the scores or the manifest. Only `samples` give them content."""
        shown = {}
        if samples and samples.table is not None:
            parts = piecemeal(samples)
            shown = {
                str(name): column
                for name, column in samples.table.frame.items()
                if samples.roles.get(str(name)) not in ("id", "label")
                and name not in parts
                and not isinstance(column.iloc[0], ImageRef | dict | list | np.ndarray)
            }
        named = rows.reindex(columns=["id", "label", "note", "copies"])
        votes = ballot_texts(samples, _WITHIN, _BETWEEN) if samples else None

        def part(block: slice) -> pa.Table:
            name, label, note, remark = (_texts(named[key].iloc[block]) for key in named.columns)
            cells = _joined([_cells(column.iloc[block]) for column in shown.values()], len(name))
            cast = [] if votes is None else [votes[block]]
            folded = pc.utf8_lower(_joined([name, label, note, cells, *cast], len(name)))
            names = ["id", "label", "note", "remark", "cells", "folded"]
            return pa.table([name, label, note, remark, cells, folded], names)

        table = pa.concat_tables(in_parallel(part, blocks(len(rows), 2**15)))
        if votes is not None:
            table = table.append_column("votes", votes)
        if samples and isinstance(samples.content, list):
            # JSON keeps a file name that is not UTF-8.
            places = [json.dumps([ref.path, ref.row, ref.column]) for ref in samples.content]
            table = table.append_column("image", pa.array(places, _TEXT))
        return cls(table, run, list(shown))

    def save(self, path: Path, key: str) -> None:
        facts = {"key": key, "run": self.run, "fields": json.dumps(self.fields)}
        table = self.table.replace_schema_metadata(facts)
        with atomic(path) as scratch, pa.ipc.new_file(str(scratch), table.schema) as writer:
            writer.write_table(table)

    @classmethod
    def load(cls, path: Path, key: str) -> Self | None:
        """None unless the file is there, whole, and was saved under this key."""
        try:
            table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
        except (OSError, pa.ArrowInvalid):
            return None
        facts = {name.decode(): value.decode() for name, value in table.schema.metadata.items()}
        if facts["key"] != key:
            return None
        return cls(table, facts["run"], json.loads(facts["fields"]))

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def numbered(self) -> bool:
        """Whether the ids are only the rows' numbers, which mean other rows in another input."""
        if self.texts("id", [0]) != ["0"]:
            return False
        numbers = pa.array(np.arange(len(self))).cast(_TEXT)
        return bool(pc.all(pc.equal(self.table["id"], numbers)).as_py())

    @cached_property
    def pictures(self) -> Pictures | None:
        if "image" not in self.table.column_names:
            return None
        return Pictures(lambda rows: [ImageRef(*json.loads(t)) for t in self.texts("image", rows)])

    def texts(self, name: str, rows: Positions | None = None) -> list[str]:
        column = self.table[name]
        if rows is not None and 50 * len(rows) < len(self):
            # Arrow's `take` would first copy the column's chunks into one.
            return [column[int(row)].as_py() for row in rows]
        found: list[str] = (
            column if rows is None else column.take(np.asarray(rows, dtype=np.int64))
        ).to_pylist()
        return found

    def cells(self, rows: Positions) -> list[list[str]]:
        return [text.split(_BETWEEN) if self.fields else [] for text in self.texts("cells", rows)]

    def votes(self, rows: Positions) -> list[list[list[str]]]:
        """Each row's annotators with their votes. There are no rows if the labels rest on none."""
        texts = self.texts("votes", rows) if "votes" in self.table.column_names else []
        return [[vote.split(_WITHIN, 1) for vote in t.split(_BETWEEN) if vote] for t in texts]

    def sizes(self) -> Integers:
        """The bytes of each row's text."""
        sizes: Integers = pc.binary_length(self.table["folded"]).to_numpy()
        return sizes

    def find(self, ids: Sequence[str]) -> list[int | None]:
        found: list[int | None] = pc.index_in(pa.array(ids, _TEXT), self.table["id"]).to_pylist()
        return found

    def search(self, words: str) -> Mask:
        """The rows whose id, label, note or a cell holds this text, in any letter case."""
        # With `ignore_case`, Arrow searches with RE2, which is five times as fast as its own loop.
        folded = pc.utf8_lower(words).as_py()
        found: Mask = pc.match_substring(self.table["folded"], folded, ignore_case=True).to_numpy()
        return found

    def checks(self, rows: Positions) -> list[str]:
        """A short hash of each row's content, or nothing where the content is not at hand."""
        if self.pictures:
            contents = self.pictures.starts(rows)
        elif self.fields:
            contents = [text.encode() for text in self.texts("cells", rows)]
        else:
            return [""] * len(rows)
        # The letter keeps a spreadsheet from taking it for a number.
        kind = "c" + digest([] if self.pictures else self.fields)[: _KIND_LENGTH - 1]
        return [kind + hashlib.blake2s(each, digest_size=6).hexdigest() for each in contents]


def same_content(check: str, other: str) -> bool | None:
    """None if they cannot be compared: one is missing, or they cover different columns."""
    return check == other if check and check[:_KIND_LENGTH] == other[:_KIND_LENGTH] else None


def _texts(column: "pd.Series[Any]") -> pa.Array:
    return pa.chunked_array([pa.array(as_text(column), _TEXT)]).combine_chunks()


def _cells(column: "pd.Series[Any]") -> pa.Array:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pc.fill_null(pa.array(column).cast(_TEXT), "")
    return pc.replace_substring(_texts(column), _BETWEEN, " ")


def _joined(columns: list[pa.Array], length: int) -> pa.Array:
    if not columns:
        return pa.repeat(pa.scalar("", _TEXT), length)
    return pc.binary_join_element_wise(*columns, pa.scalar(_BETWEEN, _TEXT))
