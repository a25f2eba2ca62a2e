"""What a reviewer sees of each row, in one mapped file, so that a large input opens at once."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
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
from geld.core.targets.multilabel.cells import has_lists, separator_of
from geld.data.readers.images import ImageRef
from geld.data.samples import Samples
from geld.reviewing.rows.history import RowHistory
from geld.reviewing.rows.pictures import Pictures
from geld.reviewing.rows.vote_texts import partial_labels, vote_texts

Positions = Sequence[int] | Integers
_BETWEEN, _WITHIN = "\x1f", "\x1e"
_TEXT = pa.large_string()
_KIND_LENGTH = 4


@dataclass
class Catalogue:
    """The rows of one input as text. Columns that were `--ignore`d are never shown."""

    table: pa.Table
    """`id`, `label`, `note`, `remark`, the joined `cells`, all these `folded` for the search, and
    perhaps the joined `ignored` cells, the `votes` and where each `image` is."""
    run: str
    fields: list[str]
    """The headings of the cells that are shown: a table's columns, but for its ids and labels."""
    all_fields: list[str]
    """The same with the ignored columns, in the input's order."""
    history: RowHistory
    """Where these rows were in other versions of the input."""
    tag_separator: str = ""
    """The pattern between tags, if the input has them as text in one column."""

    @classmethod
    def of(cls, rows: pd.DataFrame, samples: Samples | None, run: str, history: RowHistory) -> Self:
        """The catalogue of the scores' or the manifest's `rows`. Their content is in `samples`."""
        columns, roles = {}, samples.roles if samples else {}
        if samples and samples.table is not None:
            parts = partial_labels(samples)
            columns = {
                str(name): column
                for name, column in samples.table.frame.items()
                if roles.get(str(name)) not in ("id", "label")
                and name not in parts
                and not isinstance(column.iloc[0], ImageRef | dict | list | np.ndarray)
            }
        shown = {name: cells for name, cells in columns.items() if roles.get(name) != "ignored"}
        named = rows.reindex(columns=["id", "label", "note", "copies"])
        votes = vote_texts(samples, _WITHIN, _BETWEEN) if samples else None

        def part(block: slice) -> pa.Table:
            name, label, note, remark = (_texts(named[key].iloc[block]) for key in named.columns)
            cells = _joined([_cells(column.iloc[block]) for column in shown.values()], len(name))
            cast = [] if votes is None else [votes[block]]
            folded = pc.utf8_lower(_joined([name, label, note, cells, *cast], len(name)))
            names = ["id", "label", "note", "remark", "cells", "folded"]
            return pa.table([name, label, note, remark, cells, folded], names)

        table = pa.concat_tables(in_parallel(part, blocks(len(rows), 2**15)))
        if ignored := [_cells(cells) for name, cells in columns.items() if name not in shown]:
            table = table.append_column("ignored", _joined(ignored, len(rows)))
        if votes is not None:
            table = table.append_column("votes", votes)
        if samples and isinstance(samples.content, list):
            # JSON keeps a file name that is not UTF-8.
            places = [json.dumps([ref.path, ref.row, ref.column]) for ref in samples.content]
            table = table.append_column("image", pa.array(places, _TEXT))
        return cls(table, run, list(shown), list(columns), history, _tag_separator(samples))

    def without(self, ignored: Collection[str]) -> Self:
        """The same rows, with these of the columns that are shown no longer shown."""
        hidden = [name for name in self.fields if name in ignored]
        if not hidden:
            return self
        cells = pd.DataFrame(self.cells(range(len(self))), columns=self.fields, dtype=str)
        fields = [name for name in self.fields if name not in ignored]
        shown, rest = ([_cells(cells[name]) for name in names] for names in (fields, hidden))
        columns = dict(zip(self.table.column_names, self.table.columns, strict=True))
        columns |= {"cells": _joined(shown, len(self)), "ignored": _joined(rest, len(self))}
        return replace(self, table=pa.table(columns), fields=fields)

    def save(self, path: Path, key: str) -> None:
        facts = {"key": key, "run": self.run, "fields": json.dumps(self.fields)}
        facts["all_fields"] = json.dumps(self.all_fields)
        facts["tag_separator"] = self.tag_separator
        table = self.table.replace_schema_metadata(facts)
        with atomic(path) as scratch, pa.ipc.new_file(str(scratch), table.schema) as writer:
            writer.write_table(table)

    @classmethod
    def load(cls, path: Path, key: str | None, history: RowHistory) -> Self | None:
        """None unless the file is there, is whole, and was saved under the key, if one is given."""
        try:
            table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
        except (OSError, pa.ArrowInvalid):
            return None
        facts = {name.decode(): value.decode() for name, value in table.schema.metadata.items()}
        if key not in (None, facts["key"]):
            return None
        fields, all_fields = facts["fields"], facts.get("all_fields", facts["fields"])
        names = json.loads(fields), json.loads(all_fields)
        return cls(table, facts["run"], *names, history, facts.get("tag_separator", ""))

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

    def all_cells(self, rows: Positions) -> list[list[str]]:
        """Each row's cells under `all_fields`. These must not leave the results folder."""
        if self.fields == self.all_fields:
            return self.cells(rows)
        names = [*self.fields, *(name for name in self.all_fields if name not in self.fields)]
        order = [names.index(name) for name in self.all_fields]
        pairs = zip(self.cells(rows), self.texts("ignored", rows), strict=True)
        joined = (shown + ignored.split(_BETWEEN) for shown, ignored in pairs)
        return [[cells[at] for at in order] for cells in joined]

    def votes(self, rows: Positions) -> list[list[list[str]]]:
        """Each row's annotators with their votes. There are no rows if the labels rest on none."""
        texts = self.texts("votes", rows) if "votes" in self.table.column_names else []
        return [[vote.split(_WITHIN, 1) for vote in t.split(_BETWEEN) if vote] for t in texts]

    def sizes(self) -> Integers:
        """The length of each row's text, in bytes."""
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

    def checks(self, rows: Positions, fields: Sequence[str] | None = None) -> list[str]:
        """A short hash of each row's image or cells, or nothing where those are not at hand.

        It covers the cells that are shown, unless `fields` names others.
        """
        fields = self.fields if fields is None else list(fields)
        if self.pictures:
            contents, fields = self.pictures.starts(rows), []
        elif not fields:
            return [""] * len(rows)
        elif fields == self.fields:
            contents = [text.encode() for text in self.texts("cells", rows)]
        else:
            places = [self.all_fields.index(name) for name in fields]
            chosen = ([cells[at] for at in places] for cells in self.all_cells(rows))
            contents = [_BETWEEN.join(cells).encode() for cells in chosen]
        kind = _kind_of_check(fields)
        return [kind + hashlib.blake2s(each, digest_size=6).hexdigest() for each in contents]

    def fields_of(self, check: str) -> tuple[str, ...] | None:
        """The columns that a check covers, or None if they are unknown or not all here."""
        return self._checkable.get(check[:_KIND_LENGTH])

    def same_content(self, rows: Sequence[int | None], checks: Sequence[str]) -> list[bool | None]:
        """Whether each row has the content of its check. None where that cannot be told."""
        wanted: dict[tuple[str, ...], set[int]] = defaultdict(set)
        covered = list(map(self.fields_of, checks))
        for row, fields in zip(rows, covered, strict=True):
            if row is not None and fields is not None:
                wanted[fields].add(row)
        own: dict[tuple[int | None, tuple[str, ...] | None], str] = {}
        for fields, chosen in wanted.items():
            found = zip(sorted(chosen), self.checks(sorted(chosen), fields), strict=True)
            own |= {(row, fields): check for row, check in found}
        return [
            own[row, fields] == check if (row, fields) in own else None
            for row, fields, check in zip(rows, covered, checks, strict=True)
        ]

    @cached_property
    def _checkable(self) -> dict[str, tuple[str, ...]]:
        if self.pictures:
            return {_kind_of_check([]): ()}
        earlier = [facts["fields"] for facts in self.history.facts.values()]
        return {
            _kind_of_check(fields): tuple(fields)
            for fields in (*earlier, self.all_fields, self.fields)
            if fields and set(fields) <= set(self.all_fields)
        }


def _kind_of_check(fields: Sequence[str]) -> str:
    """Starts a check, and stands for its columns. The letter makes it text to a spreadsheet."""
    return "c" + digest(fields)[: _KIND_LENGTH - 1]


def _tag_separator(samples: Samples | None) -> str:
    if not samples or samples.table is None or samples.target.task != "multilabel":
        return ""
    labels = samples.table.frame[samples.label_columns]
    if labels.shape[1] != 1 or has_lists(labels.iloc[:, 0]):
        return ""
    return separator_of(as_text(labels.iloc[:, 0]).unique().tolist())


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
