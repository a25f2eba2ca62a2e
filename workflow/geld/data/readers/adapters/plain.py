"""From what an adapter found to a plain table with the same lines, and the settings to read it."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from geld.base.arrays import Mask
from geld.base.text import as_text, is_blank
from geld.core.targets.votes.lists import ANONYMOUS, Vote, is_gap
from geld.data.readers.adapters.base import Adapter, column_named
from geld.data.readers.adapters.chat import with_transcripts
from geld.data.readers.grid import Table, typed_frame
from geld.data.settings import Options

_Settings = TypeVar("_Settings", bound=Options)


@dataclass(frozen=True)
class PlainTable(Generic[_Settings]):
    table: Table
    settings: _Settings
    """They name the table's columns, and their task may have become `votes`."""
    unanswered: Mask
    """The lines without an answer. Among tags, a blank cell alone would not say so."""


def plain_table(
    adapter: Adapter, settings: _Settings, *, may_be_votes: bool
) -> PlainTable[_Settings]:
    """With `may_be_votes`, classes that several annotators gave to one sample are read as votes."""
    given = adapter.answers()
    answers = [_counting(line, is_tagged=settings.task == "multilabel") for line in given]
    item = column_named(adapter.frame, settings.id) or adapter.item
    are_votes = settings.task == "votes" or (
        may_be_votes and settings.task == "classification" and _overlap(adapter, answers, item)
    )
    labels = [line[-1].value if line else None for line in answers]
    annotators = [line[-1].annotator if line else "" for line in answers]
    warnings = [*adapter.source.warnings]
    if withdrawn := sum(not answer.counts for line in given for answer in line):
        warnings.append(f"{withdrawn:,} answers {adapter.withdrawn}, so they are not labels.")

    named = (settings.group, *settings.text, *settings.ignore, *settings.use)
    features = with_transcripts(adapter.features, labels)
    columns: dict[str, Any] = dict(features.items())  # type: ignore[arg-type]
    flags: dict[str, Any] = {"label": adapter.label, "annotator": None, "id": settings.id}
    if are_votes and adapter.item is None:
        labels = [[{"annotator": a.annotator, "vote": a.value} for a in line] for line in answers]
    elif are_votes:
        own = column_named(adapter.frame, settings.annotator)
        columns[adapter.annotator] = (
            adapter.frame[own] if own else [each or ANONYMOUS for each in annotators]
        )
        flags |= {"annotator": adapter.annotator, "id": item}
    else:
        if len(set(annotators) - {""}) > 1 or adapter.annotator in named:
            columns.setdefault(adapter.annotator, annotators)
        if several := sum(len(line) > 1 for line in answers):
            warnings.append(f"{several:,} rows have several answers. Only the last one is scored.")
        if adapter.item and settings.group is None and not adapter.frame[adapter.item].is_unique:
            flags["group"] = adapter.item
    if flags["id"] is None and adapter.id and _are_distinct(adapter.frame[adapter.id]):
        flags["id"] = adapter.id
    flags |= {
        "task": "votes" if are_votes else settings.task,
        "image": settings.image or adapter.image,
    }
    settings = settings.model_copy(update=flags)

    # The tool's bookkeeping comes along only where a flag names it.
    for name in (settings.id, settings.group, settings.image, *named):
        if column := column_named(adapter.frame, name):
            columns.setdefault(column, adapter.frame[column])
    cells = pd.Series(np.fromiter(labels, dtype=object, count=len(labels)), dtype=object)
    columns[adapter.label] = typed_frame([("label", cells)])["label"]
    table = Table(pd.DataFrame(columns), splits=adapter.source.splits, warnings=warnings)
    table.sheet, table.uncomputed = adapter.source.sheet, adapter.source.uncomputed
    table.cut_short = None if adapter.has_short_lines else adapter.source.cut_short
    for name, classes in adapter.source.class_names.items():
        if f"{name}.".startswith(f"{adapter.label}."):
            table.class_names[adapter.label] = classes
    return PlainTable(table, settings, np.array([not line for line in answers], dtype=bool))


def _counting(answers: list[Vote], *, is_tagged: bool) -> list[Vote]:
    """The answers that give a label. Except among tags, a list of one choice is that choice."""
    found = []
    for answer in answers:
        value = answer.value.tolist() if isinstance(answer.value, np.ndarray) else answer.value
        if isinstance(value, list) and len(value) < 2 and not is_tagged:
            only = next(iter(value), None)
            value = value if isinstance(only, list) else only  # A span stays in its list.
        if answer.counts and not (is_gap(value) and not (is_tagged and value == "")):
            found.append(Vote(answer.annotator.strip(), value))
    return found


def _overlap(adapter: Adapter, answers: list[list[Vote]], item: str | None) -> bool:
    """Whether any sample has answers by two annotators."""
    samples = adapter.frame[item] if item and adapter.item else range(len(answers))
    first: dict[Any, str] = {}
    return any(
        first.setdefault(sample, answer.annotator) != answer.annotator
        for sample, line in zip(samples, answers, strict=True)
        for answer in line
    )


def _are_distinct(ids: "pd.Series[Any]") -> bool:
    texts = as_text(ids)
    return texts.is_unique and not is_blank(texts).any()
