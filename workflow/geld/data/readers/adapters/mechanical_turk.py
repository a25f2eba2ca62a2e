"""A batch's results from Mechanical Turk: a line for each assignment.

The header ends in `Approve` and `Reject`, which are for the requester to fill in. The lines lack
those fields, and any empty answers before them, so a short line is no fault here.
"""

import json
from collections import defaultdict
from typing import Any

import pandas as pd

from geld.base.text import as_text, is_blank, normalise, normalise_all
from geld.core.targets.votes.lists import Vote
from geld.data.readers.adapters.base import Adapter, chosen_question, column_named
from geld.data.readers.adapters.marks import Marks
from geld.data.readers.adapters.nesting import first_item, with_value
from geld.data.readers.grid import Table
from geld.data.readers.records import records_frame
from geld.data.settings import Options

_ANSWER = "Answer."


def _starting(frame: pd.DataFrame, start: str) -> list[str]:
    return [name for name in frame.columns if normalise(name).startswith(start.lower())]


def _option_columns(answers: pd.DataFrame) -> dict[str, dict[str, str]]:
    """For each question with a column of true and false for each option, those columns by option.

    They are named Answer.QUESTION.OPTION, or Answer.OPTION.on for buttons without a value.
    """
    questions: dict[str, dict[str, str]] = defaultdict(dict)
    for name, column in answers.items():
        question, _, option = str(name).strip().rpartition(".")
        cells = set(normalise_all(as_text(column))) - {""}
        if option.lower() == "on":
            question, _, option = question.rpartition(".")
        if cells and cells <= {"true", "false"}:
            questions[question][option] = str(name)
    return {question: options for question, options in questions.items() if len(options) > 1}


class MechanicalTurk(Adapter):
    layout = "a Mechanical Turk batch"
    withdrawn = "belong to assignments that were rejected"
    has_short_lines = True

    @staticmethod
    def recognises(frame: pd.DataFrame, settings: Options) -> bool:
        has_ids = column_named(frame, "HITId") and column_named(frame, "WorkerId")
        return bool(has_ids and _starting(frame, _ANSWER)) and len(settings.label_names) < 2

    def __init__(self, source: Table, frame: pd.DataFrame, settings: Options) -> None:
        super().__init__(source, frame)
        self.item, self.annotator = (
            column_named(frame, "HITId"),
            str(column_named(frame, "WorkerId")),
        )
        answers = frame[_starting(frame, _ANSWER)]
        # Forms of crowd elements may put all their answers into one cell of JSON.
        self._packed = column_named(frame, "Answer.taskAnswers")
        if self._packed:
            forms = (first_item([cell]) or {} for cell in frame[self._packed])
            answers = records_frame(forms).add_prefix(_ANSWER).set_axis(frame.index)
        options = _option_columns(answers)
        marks = [column for each in options.values() for column in each.values()]
        questions = {
            name: name.strip()[len(_ANSWER) :] or name
            for name in [*answers, *options]
            if name not in marks
        }
        wanted = (settings.first_label or "").removesuffix(".*")
        if self._packed and normalise(wanted) == normalise(self._packed):
            wanted = ""
        other = column_named(frame, wanted)
        self.label = other or chosen_question(
            questions, settings.model_copy(update={"label": wanted or None})
        )
        self._marks = None
        if self.label in options:
            self._marks = Marks(answers, options[self.label], prefix=f"{self.label}.")
        self._values = (
            self._marks.lists()
            if self._marks
            else (frame if other else answers)[self.label].tolist()
        )
        self.features = frame[_starting(frame, "Input.")]

    def answers(self) -> list[list[Vote]]:
        rejected = pd.Series(data=False, index=self.frame.index)
        if status := column_named(self.frame, "AssignmentStatus"):
            rejected |= normalise_all(as_text(self.frame[status])) == "rejected"
        if reason := column_named(self.frame, "Reject"):
            rejected |= ~is_blank(as_text(self.frame[reason]))
        workers = as_text(self.frame[self.annotator])
        return [[Vote(*line)] for line in zip(workers, self._values, ~rejected, strict=True)]

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        cells = self._marks.corrected(line, label) if self._marks else {self.label: label}
        if self._packed is None or self.label in self.frame:
            return cells
        form = first_item([self.frame[self._packed].iloc[line]]) or {}
        for name, cell in cells.items():
            form = with_value(form, name.removeprefix(_ANSWER), cell)
        return {self._packed: json.dumps([form], ensure_ascii=False, separators=(",", ":"))}
