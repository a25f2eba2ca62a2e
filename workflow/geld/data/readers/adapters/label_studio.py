"""Label Studio's full JSON, and its CSV, TSV and JSON-MIN, with a line for each annotation."""

from typing import Any

import pandas as pd

from geld.base.text import as_text, cell_text, normalise
from geld.core.targets.votes.lists import Vote, is_gap, unpacked
from geld.data.readers.adapters.base import Adapter, asks_for, chosen_question, column_named, newest
from geld.data.readers.adapters.nesting import as_list, first_item
from geld.data.readers.grid import Table
from geld.data.readers.unsupported import refuse_regions, region_kind
from geld.data.settings import Options

_LIST_KEYS = ("choices", "labels", "tags")
_KEYS = (*_LIST_KEYS, "taxonomy", "rating", "number", "selected")
"""The keys under which the controls that label a whole task keep their answers."""
_BETWEEN_LEVELS = " > "
_BOOKKEEPING = (
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"),
    *("agreement", "history", "was_cancelled"),
)


def _key(value: Any) -> str | None:
    """The key of the answer in a result's value, unless that is about a region or is free text."""
    if not isinstance(value, dict) or region_kind(value):
        return None
    return next((key for key in _KEYS if value.get(key) is not None), None)


def _answer(value: Any) -> Any:
    key = _key(value)
    if key == "taxonomy":
        return [_BETWEEN_LEVELS.join(path) for path in value[key]]
    return as_list(value[key]) if key in _LIST_KEYS else value.get(key)


def _value(key: str, label: Any) -> dict[str, Any]:
    if key == "taxonomy":
        return {key: [tag.split(_BETWEEN_LEVELS) for tag in as_list(label)]}
    return {key: as_list(label) if key in _LIST_KEYS else label}


def choices_in(cell: Any) -> Any:
    """The answer in a cell such as {"choices": [...]} or [{"rating": 4}]. Other cells stay."""
    items = as_list(cell)
    return _answer(items[0]) if len(items) == 1 and _key(items[0]) else cell


def has_choices(column: "pd.Series[Any]") -> bool:
    if isinstance(column.dtype, pd.StringDtype):
        column = column[column.str.contains("{", regex=False, na=False)]
    elif column.dtype != object:
        return False
    return any(_key(first_item([cell])) for cell in column)


class LabelStudioTasks(Adapter):
    """A record for each task, with its `data` and its `annotations`."""

    layout = "Label Studio's tasks"
    withdrawn = "were skipped (was_cancelled)"

    @staticmethod
    def recognises(frame: pd.DataFrame, settings: Options) -> bool:
        column = column_named(frame, "annotations", "completions")
        if column is None or not any(name.startswith("data.") for name in frame.columns):
            return False
        first = first_item(frame[column])
        has_results = first is None or (isinstance(first, dict) and "result" in first)
        return has_results and asks_for(settings, frame, [column])

    def __init__(self, source: Table, frame: pd.DataFrame, settings: Options) -> None:
        super().__init__(source, frame)
        self.id, self.features = column_named(frame, "id"), frame.filter(regex=r"^data\.")
        self._column = str(column_named(frame, "annotations", "completions"))
        self._annotations = list(map(as_list, frame[self._column]))
        results = [
            result
            for annotations in self._annotations
            for annotation in annotations
            for result in as_list(annotation.get("result"))
        ]
        self._examples = {each["from_name"]: each for each in results if _key(each.get("value"))}
        if not self._examples:
            refuse_regions(each.get("value") for each in results)
        if settings.first_label == self._column:
            settings = settings.model_copy(update={"label": None})
        self.label = chosen_question({name: name for name in self._examples}, settings)
        self._nothing: Any = [] if settings.task == "multilabel" else None

    def answers(self) -> list[list[Vote]]:
        return [list(map(self._vote, annotations)) for annotations in self._annotations]

    def _vote(self, annotation: dict[str, Any]) -> Vote:
        who = annotation.get("completed_by")
        who = who.get("email") or who.get("id") if isinstance(who, dict) else who
        values = [each["value"] for each in as_list(annotation.get("result")) if self._is_own(each)]
        skipped = annotation.get("was_cancelled") or annotation.get("skipped")
        return Vote(cell_text(who), _answer(values[0]) if values else self._nothing, not skipped)

    def _is_own(self, result: dict[str, Any]) -> bool:
        return result.get("from_name") == self.label and bool(_key(result.get("value")))

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        """A task without an annotation gets one, in nobody's name."""
        annotations = list(self._annotations[line])
        if (at := newest(list(map(self._vote, annotations)))) is None:
            at = len(annotations)
            annotations.append({"result": []})
        results = as_list(annotations[at].get("result"))
        example = self._examples.get(self.label) or {"value": {"choices": []}, "type": "choices"}
        if not any(map(self._is_own, results)):
            control = {key: example[key] for key in ("to_name", "type") if key in example}
            results.append({"from_name": self.label, **control, "value": example["value"]})
        value = _value(str(_key(example["value"])), label)
        results = [each | {"value": value} if self._is_own(each) else each for each in results]
        annotations[at] = annotations[at] | {"result": results}
        return {self._column: annotations}


class LabelStudioTable(Adapter):
    """One choice is written as it is, and several as {"choices": [...]}."""

    layout = "Label Studio's table of annotations"
    withdrawn = "were skipped (was_cancelled)"

    @staticmethod
    def _label_columns(frame: pd.DataFrame, settings: Options) -> list[str | None]:
        """The column of plain answers, and that which JSON's nested `choices` are read into."""
        names = [settings.first_label or "label"]
        if settings.first_label is None and column_named(frame, "annotation_id"):
            names += ["choice", "sentiment"]  # The tool's templates for classification use these.
        for name in (each.removesuffix(".choices") for each in names):
            nested = column_named(frame, *(f"{name}.{key}" for key in _LIST_KEYS))
            if nested or column_named(frame, name):
                return [column_named(frame, name), nested]
        return [None, None]

    @classmethod
    def recognises(cls, frame: pd.DataFrame, settings: Options) -> bool:
        plain, nested = cls._label_columns(frame, settings)
        if len(settings.label_names) > 1 or not (plain or nested):
            return False
        has_bookkeeping = all(column_named(frame, name) for name in _BOOKKEEPING[:3])
        return has_bookkeeping or nested is not None or has_choices(frame[str(plain)])

    def __init__(self, source: Table, frame: pd.DataFrame, settings: Options) -> None:
        super().__init__(source, frame)
        self._plain, self._nested = self._label_columns(frame, settings)
        self.label = self._plain or str(self._nested).rpartition(".")[0]
        own = [self._plain, self._nested]
        if column_named(frame, "annotation_id"):
            self.item = column_named(frame, "id")
            own += [column_named(frame, name) for name in _BOOKKEEPING]
        self.features = frame.drop(columns=list(filter(None, own)))
        cells = frame.reindex(columns=[self.label])[self.label].tolist()
        for line, choices in enumerate(frame[self._nested] if self._nested else ()):
            if not is_gap(choices):
                cells[line] = {str(self._nested).rpartition(".")[2].lower(): choices}
        self._example = next((unpacked(c) for c in cells if _key(first_item([c]))), None)
        self._cells, self._is_tagged = cells, settings.task == "multilabel"

    def answers(self) -> list[list[Vote]]:
        values = list(map(choices_in, self._cells))
        if self._is_tagged and self._example:
            # A null is no label, while an empty cell of text has no tags.
            values = [v if is_gap(v) and not isinstance(v, str) else as_list(v) for v in values]
        if self.item is None:
            return [[Vote("", value)] for value in values]
        who, annotations, cancelled = (
            as_text(self.frame.get(column_named(self.frame, name), pd.Series("", self.frame.index)))
            for name in ("annotator", "annotation_id", "was_cancelled")
        )
        answers = []
        for name, value, annotation, skipped in zip(
            who, values, annotations, cancelled, strict=True
        ):
            is_answered = annotation.strip() or as_list(value)
            counts = normalise(skipped) not in ("true", "1")
            answers.append([Vote(name, value, counts)] if is_answered else [])
        return answers

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        if self._example is None:
            return {self.label: label}
        if self._plain is None:
            return {str(self._nested): as_list(label)}
        key, tags = str(_key(first_item([self._example]))), as_list(label)
        if key == "choices" and len(tags) < 2:
            return {self.label: next(iter(tags), None)}
        value = _value(key, label)
        return {self.label: [value] if isinstance(self._example, list) else value}
