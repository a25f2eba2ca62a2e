"""doccano's classification projects: one file for all, or a folder with one for each member."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text
from geld.core.targets.votes.lists import Vote
from geld.data.readers.adapters.base import Adapter, FileAdapter, asks_for, column_named
from geld.data.readers.adapters.nesting import as_list, holds_lists
from geld.data.readers.grid import Table
from geld.data.readers.splits import split_in
from geld.data.readers.tables import read_table
from geld.data.settings import Options, Score

_SUFFIXES = (".jsonl", ".json", ".csv")
_CONTENT = ("text", "data", "filename")
_MOST_MEMBERS = 1000


def _has_examples(frame: pd.DataFrame) -> bool:
    has_content = column_named(frame, *_CONTENT)
    return bool(has_content and column_named(frame, "id") and column_named(frame, "label", "cats"))


class Doccano(Adapter):
    """Labels are lists in JSON, and are joined by # in CSV. Comments are no features."""

    layout = "doccano's examples"

    @staticmethod
    def recognises(frame: pd.DataFrame, settings: Options) -> bool:
        # The capital tells it from a user's own table with a column of comments.
        if "Comments" not in frame or not _has_examples(frame) or settings.annotator:
            return False
        label = str(column_named(frame, "label", "cats"))
        is_listed = holds_lists(frame[label]) or list(frame.columns[-2:]) == [label, "Comments"]
        return is_listed and asks_for(settings, frame, [label])

    def __init__(self, source: Table, frame: pd.DataFrame, settings: Options) -> None:
        Adapter.__init__(self, source, frame)
        self.label, self.item = str(column_named(frame, "label", "cats")), column_named(frame, "id")
        own = [
            self.label,
            self.item,
            column_named(frame, "Comments"),
            column_named(frame, "entities"),
        ]
        self.features = frame.drop(columns=list(filter(None, own)))
        self._has_lists = holds_lists(frame[self.label])
        self._members = [""] * len(frame)

    def answers(self) -> list[list[Vote]]:
        cells = self.frame[self.label]
        if self._has_lists:
            labels = list(map(as_list, cells))
        else:
            labels = [re.split("#(?=[^#])", text) if text else [] for text in as_text(cells)]
        return [[Vote(*line)] for line in zip(self._members, labels, strict=True)]

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        tags = as_list(label)
        return {self.label: tags if self._has_lists else "#".join(map(str, tags))}


class DoccanoFolder(Doccano, FileAdapter):
    """Each member's file is named after them, and lists all examples, labelled or not."""

    layout = "doccano's files of each member"

    @staticmethod
    def files(folder: Path) -> list[Path]:
        entries = islice(folder.iterdir(), _MOST_MEMBERS)
        files = sorted(each for each in entries if not each.name.startswith((".", "__")))
        if any(f.suffix.lower() not in _SUFFIXES or split_in(f.stem) or f.is_dir() for f in files):
            return []
        heads = []
        for file in files:
            # Any encoding will do for comparing. A fault is reported when the file is read.
            with suppress(GeldError):
                heads.append(read_table(file, "label", most_rows=200, encoding="latin-1").frame)
        if not heads or not all(map(_has_examples, heads)):
            return []
        if all("Comments" in head for head in heads):
            return files
        # The parts of one table have other examples, even where their ids start anew.
        examples = pd.concat(heads, ignore_index=True)
        ids, texts = (as_text(examples[column_named(examples, *n)]) for n in (["id"], _CONTENT))
        return files if not ids.is_unique and texts.groupby(ids).nunique().max() == 1 else []

    def __init__(
        self, path: Path, files: list[Path], settings: Score, most_rows: int | None
    ) -> None:
        parts = {
            file: read_table(file, "label", None, most_rows, settings.encoding) for file in files
        }
        frame = pd.concat([part.frame for part in parts.values()], ignore_index=True)
        Doccano.__init__(self, Table(frame, parts=parts), frame, settings)
        self._members = [file.stem for file, part in parts.items() for _ in part.frame.index]
        self._skips_empty = len(files) > 1

    def answers(self) -> list[list[Vote]]:
        """Beside other members, one who gave an example no label has most likely not seen it."""
        answers = super().answers()
        return [line if line[0].value or not self._skips_empty else [] for line in answers]
