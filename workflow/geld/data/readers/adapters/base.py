"""What an adapter provides: each line's features and answers, and the way back for a correction."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.arrays import Mask
from geld.base.errors import GeldError, suggest
from geld.base.text import listing, normalise
from geld.core.targets.votes.lists import Vote
from geld.data.readers.adapters.nesting import nested_again
from geld.data.readers.grid import Table
from geld.data.readers.image_names import is_address
from geld.data.settings import Options


class Adapter(ABC):
    """One export. A line is a row of `source`, and holds any number of people's answers."""

    layout: str
    """What the summary calls this kind of input."""
    label = "label"
    """The name of the plain table's column of labels."""
    annotator = "annotator"
    """The name of its column that says who answered."""
    id: str | None = None
    """The column of `frame` that names the lines."""
    item: str | None = None
    """If each answer has a line of its own: the column of `frame` that names the sample."""
    image: str | None = None
    """The feature that names each line's image, if the format says so."""
    withdrawn = "were skipped, rejected or not submitted"
    """Says in a warning why some answers do not count."""
    has_short_lines = False
    """Whether the tool itself leaves out the last fields of a line, which is then no fault."""
    features: pd.DataFrame
    """What models may learn from. The tool's own bookkeeping is not among it."""

    def __init__(self, source: Table, frame: pd.DataFrame) -> None:
        self.source = source
        """The table as it was read."""
        self.frame = frame
        """Its cells, with a column `outer.inner` for each key of a nested record."""

    @abstractmethod
    def answers(self) -> list[list[Vote]]:
        """Each line's answers, oldest first."""

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        """The new cells of `frame`, by column, that make `label` the line's newest answer."""
        return {self.label: label}

    def source_cells(self, cells: Mapping[str, Mapping[int, Any]]) -> dict[str, dict[int, Any]]:
        """Turns new cells of the plain table, by column and line, into new cells of `source`."""
        changes: dict[str, dict[int, Any]] = defaultdict(dict)
        for column, by_line in cells.items():
            for line, cell in by_line.items():
                if column == self.label:
                    for name, value in self.corrected(line, cell).items():
                        changes[name][line] = value
                # The tool needs an image's address as it is, wherever the file is written.
                elif not (column in self.frame and is_address(str(self.frame[column].iloc[line]))):
                    changes[column][line] = cell
        return nested_again(changes, self.source.frame)


@dataclass(frozen=True)
class Rewrite:
    """How the corrected copy of an export differs from it. Paths are those of the input."""

    texts: Mapping[Path, Iterable[str]] = field(default_factory=dict)
    """The new content of files."""
    removed: Collection[Path] = ()


class FileAdapter(Adapter):
    """An export that is not one table file, so its adapter reads it too.

    It is made from the export's path, its `files`, the settings, and a number of lines after which
    it may stop reading.
    """

    @staticmethod
    def files(folder: Path) -> list[Path]:
        """The files that hold the labels, or none if the folder is not of this format."""
        return []

    def rewrite(self, keep: Mask, labels: Mapping[int, Any]) -> Rewrite:
        """The changes that keep only these lines and give them these labels.

        The tables in `source.parts` are left to the general writers.
        """
        return Rewrite()


def folded(name: str) -> str:
    """The form in which `annotation_id`, `AnnotationId` and `Annotation ID` are one name."""
    return normalise(name).replace(" ", "").replace("_", "")


def column_named(frame: pd.DataFrame, *names: str | None) -> str | None:
    """The column with the first of these names that the frame has, however it is spelt."""
    columns = {folded(name): name for name in reversed(frame.columns)}
    found = (name if name in frame else columns.get(folded(name)) for name in names if name)
    return next(filter(None, found), None)


def asks_for(settings: Options, frame: pd.DataFrame, own: Iterable[str]) -> bool:
    """False if --label names columns other than the adapter's `own`, which need no adapter."""
    if len(settings.label_names) > 1 or "*" in (settings.first_label or ""):
        return False
    return column_named(frame, settings.first_label) in (None, *own)


def chosen_question(questions: Mapping[str, str], settings: Options) -> str:
    """The question whose answers are the labels. `questions` maps each to its short name.

    The first lines of an export may have no answers, and so no questions.
    """
    wanted = normalise(settings.first_label or "label")
    for question, short in questions.items():
        if wanted in (normalise(question), normalise(short)):
            return question
    if not questions:
        return settings.first_label or "label"
    if settings.first_label:
        raise GeldError(
            f"has no question '{settings.first_label}' for --label. "
            + suggest(wanted, questions.values())
        )
    if len(questions) > 1:
        raise GeldError(
            f"has answers to the questions {listing(list(questions.values()), 10)}. Choose one "
            "with --label."
        )
    return next(iter(questions))


def newest(answers: list[Vote]) -> int | None:
    """The position of the last answer that counts, which is the one that a correction changes."""
    return max((at for at, answer in enumerate(answers) if answer.counts), default=None)
