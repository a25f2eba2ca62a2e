"""What Prodigy's `db-out` writes: a line for each answer, which accepts, rejects or ignores it."""

import re
from typing import Any

import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text, normalise, normalise_all
from geld.core.targets.votes.lists import Vote
from geld.data.readers.adapters.base import Adapter, asks_for, column_named
from geld.data.readers.adapters.nesting import as_list
from geld.data.readers.grid import Table
from geld.data.settings import Options

_BOOKKEEPING = re.compile(
    r"_.*|answer|accept|label|options|config\..*|tokens|spans|flagged|versions|sessions|view_id"
    r"|(meta\.)?(score|priority|pattern)|(input|task) hash|(annotator|session|view) id"
)


class Prodigy(Adapter):
    """The label is the list `accept` of chosen options, or else a `label` that was accepted.

    If every line asks about the same label, the answers `accept` and `reject` are the classes.
    """

    layout = "Prodigy's annotations"
    withdrawn = "have 'reject' or 'ignore' as their answer"

    @staticmethod
    def recognises(frame: pd.DataFrame, settings: Options) -> bool:
        answer = column_named(frame, "answer")
        labels = list(filter(None, (column_named(frame, name) for name in ("accept", "label"))))
        if answer is None or not labels or not asks_for(settings, frame, [answer, *labels]):
            return False
        answers = normalise_all(as_text(frame[answer]))
        return 2 * answers.isin(["accept", "reject", "ignore"]).sum() > (answers != "").sum()

    def __init__(self, source: Table, frame: pd.DataFrame, settings: Options) -> None:
        super().__init__(source, frame)
        self._answer = str(column_named(frame, "answer"))
        self.label = str(column_named(frame, settings.first_label, "accept", "label"))
        asked = column_named(frame, "label")
        if self.label == asked and len(set(as_text(frame[asked])) - {""}) == 1:
            self.label = self._answer
        if self.label == asked and settings.task == "multilabel":
            raise GeldError(
                "has Prodigy's answers about one tag at a time, so no line lists all the tags of "
                "its text. To check those answers, give --label answer and no --task."
            )
        is_binary = self.label == self._answer
        self._is_choice = not is_binary and self.label != asked
        self.item = column_named(frame, "_task_hash" if is_binary else "_input_hash")
        own = [name for name in frame.columns if _BOOKKEEPING.fullmatch(normalise(name))]
        self.features = frame.drop(columns=[n for n in own if not (is_binary and n == asked)])
        if "image" in frame and as_text(frame["image"].head(10)).str.startswith("data:").any():
            if "path" not in frame:
                raise GeldError(
                    "holds its images as data: addresses, and has no 'path' to their files. Save "
                    "them as files, and write each one's path into 'image'."
                )
            # The tool fills `text` and `meta.file` with the file's name.
            self.features = self.features.drop(
                columns=["image", "text", "meta.file"], errors="ignore"
            )
            self.image = "path"

    def answers(self) -> list[list[Vote]]:
        answers = normalise_all(as_text(self.frame[self._answer]))
        column = column_named(self.frame, "_annotator_id", "_session_id")
        annotators = as_text(self.frame[column]) if column else [""] * len(answers)
        values: list[Any]
        if self.label == self._answer:
            values, counting = answers.tolist(), answers.isin(["accept", "reject"])
        else:
            values, counting = self.frame[self.label].tolist(), answers == "accept"
        if self._is_choice:
            values = list(map(as_list, values))
        return [[Vote(*line)] for line in zip(annotators, values, counting, strict=True)]

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        return {self._answer: "accept", self.label: as_list(label) if self._is_choice else label}
