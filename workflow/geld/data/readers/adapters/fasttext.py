"""fastText's training files: a line for each text, with words such as __label__spam anywhere."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.arrays import Mask
from geld.base.errors import GeldError
from geld.base.limits import MOST_ROWS, check_size
from geld.base.text import cell_text
from geld.core.targets.votes.lists import Vote
from geld.data.readers import streams
from geld.data.readers.adapters.base import FileAdapter, Rewrite
from geld.data.readers.adapters.nesting import as_list
from geld.data.readers.grid import Table
from geld.data.readers.tables import table_format
from geld.data.settings import Score

_PREFIX = "__label__"
_LABEL = re.compile(rf'(?<![^\s"]){_PREFIX}([^\s,"]+)')
"""doccano puts a line in quotation marks if it has a comma."""


class FastText(FileAdapter):
    layout = "a fastText file"

    @staticmethod
    def recognises(path: Path, encoding: str | None) -> bool:
        if table_format(path) != "text":
            return False
        head = list(filter(str.strip, streams.first_text(path, encoding, 2**18).split("\n")))
        labelled = [bool(_LABEL.search(line)) for line in head]
        if 2 * sum(labelled) <= len(head):
            return False
        is_header = not labelled[0] and re.search(r"[,;\t]|^\W*label", head[0], re.IGNORECASE)
        return not (is_header and len(head[0].split()) < 10)

    def __init__(
        self, path: Path, files: list[Path], settings: Score, most_rows: int | None
    ) -> None:
        streams.check_compressed(path)
        self._path, self._encoding = path, streams.text_encoding(path, settings.encoding)
        with streams.decoding(settings.encoding):
            lines = filter(str.strip, streams.read_lines(path, self._encoding))
            self._lines = list(islice(lines, most_rows or MOST_ROWS + 1))
        check_size(len(self._lines), MOST_ROWS, "rows")
        texts = [_LABEL.sub("", line).strip().removeprefix(",").strip() for line in self._lines]
        self.features = pd.DataFrame({"text": texts}, dtype=str)
        super().__init__(Table(self.features, encoding=self._encoding), self.features)

    def answers(self) -> list[list[Vote]]:
        return [[Vote("", _LABEL.findall(line))] for line in self._lines]

    def rewrite(self, keep: Mask, labels: Mapping[int, Any]) -> Rewrite:
        def lines() -> Iterator[str]:
            row = -1
            for line in streams.read_lines(self._path, self._encoding):
                if not line.strip():
                    yield line
                elif keep[row := row + 1]:
                    yield _relabelled(line, labels[row]) if row in labels else line

        return Rewrite({self._path: lines()})


def _relabelled(line: str, label: Any) -> str:
    """The new labels stand where the first old one stood."""
    words = [_PREFIX + cell_text(tag) for tag in as_list(label)]
    for word in words:
        if not _LABEL.fullmatch(word):
            raise GeldError(
                f"the label {word.removeprefix(_PREFIX)!r} cannot be one word of a fastText file. "
                "Spell it without spaces and commas."
            )
    new = " ".join(words)
    if (first := _LABEL.search(line)) is None:
        return f"{new} {line}" if new else line
    after = re.sub(rf"[ \t]*{_LABEL.pattern}", "", line[first.end() :])
    return line[: first.start()] + new + (after if new else after.lstrip(" \t"))
