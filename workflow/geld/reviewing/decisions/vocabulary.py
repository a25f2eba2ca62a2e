"""The classes or tags that a label may name, with those that reviewers have added."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, product
from typing import Any

from geld.base.errors import GeldError, suggest
from geld.base.text import normalise
from geld.core.targets.base import Target
from geld.core.targets.tasks import TARGETS
from geld.reviewing.decisions.records import Decision, Record, latest

_LONGEST_NAME = 200


def target_in(summary: Mapping[str, Any]) -> type[Target]:
    return TARGETS[summary["task"]]


def naming_rules(summary: Mapping[str, Any], tag_separator: str) -> list[tuple[str, str]]:
    """Patterns that a new name must not match, each with its reason. The page uses them too."""
    task, columns = summary["task"], summary["columns"]
    if summary["input"]["kind"] == "images" and not columns:
        reason = "It names a folder, so it cannot start with a dot or hold a slash."
        return [(r"^\.|[/\\\x00]", reason)]
    if task == "classification" and sum(each["use"] == "label" for each in columns) > 1:
        return [("", "The input has a column for each class, and none for another.")]
    if task == "multilabel" and not columns:
        return [("", "The input's array has a column for each tag, and none for another.")]
    if not tag_separator:
        return []
    # A usual separator that no tag holds yet could be taken for the real one in the next run.
    used = set("".join(summary["classes"]))
    patterns = [tag_separator, r"^[\[{(]", *(f"[{sign}]" for sign in "|;," if sign not in used)]
    return [("|".join(patterns), "It could not be told apart in the input's lists of tags.")]


class Vocabulary:
    """The names of a run's classes or tags, and after them those that reviewers have added."""

    def __init__(self, summary: Mapping[str, Any], tag_separator: str = "") -> None:
        self.target, self.names = target_in(summary), dict.fromkeys(summary["classes"])
        self._naming_rules = naming_rules(summary, tag_separator)
        self._given = dict(self.names)
        self._naming_rows: set[int] = set()
        self._are_folders = summary["input"]["kind"] == "images" and not summary["columns"]

    @property
    def added(self) -> list[str]:
        """The names that reviewers have added, the oldest first."""
        return list(self.names)[len(self._given) :]

    def follow(self, record: Record, news: Sequence[Decision]) -> None:
        """Keeps the added names that some reviewer's newest decision still uses."""
        new_names = {
            label: [name for name in self.target.names_in(label) if name not in self._given]
            for label in {each.label for each in news} - {""}
        }
        self._naming_rows |= {each.row for each in news if new_names.get(each.label)}
        if not any(each.row in self._naming_rows for each in news):
            return
        histories = [record.history[row] for row in self._naming_rows]
        used = {each.label for history in histories for each in latest(history)} - {""}
        names = {name for label in used for name in self.target.names_in(label)}
        self.names = dict(self._given)
        self.add(each.label for each in sorted(chain(*histories), key=lambda e: (e.time, e.label)))
        self.names = self._given | {name: None for name in self.names if name in names}

    def add(self, labels: Iterable[str]) -> None:
        for label in filter(str.strip, dict.fromkeys(labels)):
            self.names |= dict.fromkeys(self.target.names_in(label))

    def checked(self, label: str, *, may_add: bool) -> str:
        """The label as the scores would write it.

        What it names must be known, or with `may_add` be a name that fits beside the others.
        """
        new: list[str] = []

        def resolve(name: str) -> str:
            if name not in self.names and name not in new:
                if not may_add:
                    hint = suggest(name, self.names)
                    raise GeldError(f"{name!r} is not a {self.target.noun}. {hint}")
                self._check_new(name, [*self.names, *new])
                new.append(name)
            return name

        return self.target.spelt(label, resolve)

    def typed(self, label: str, *, may_add: bool) -> str:
        """As `checked`, and refuses a new name that `geld apply` may not be able to write."""
        label = self.checked(label, may_add=may_add)
        new_names = [name for name in self.target.names_in(label) if name not in self.names]
        for name, (pattern, reason) in product(new_names, self._naming_rules):
            if re.search(pattern, name):
                raise GeldError(f"{name!r} cannot be a new {self.target.noun}. {reason}")
        return label

    def _check_new(self, name: str, others: Iterable[str]) -> None:
        noun = self.target.noun
        if not name.strip() or name != name.strip() or len(name) > _LONGEST_NAME:
            raise GeldError(
                f"the new {noun} {name[:60]!r} needs 1 to {_LONGEST_NAME} characters, with no "
                "space at either end."
            )
        if alike := next((each for each in others if normalise(each) == normalise(name)), None):
            raise GeldError(
                f"the new {noun} {name!r} is too like the {noun} {alike!r}. Use that one."
            )
        if self._are_folders and (name.startswith(".") or set(name) & set("/\\\0")):
            raise GeldError(
                f"the new {noun} {name!r} names a folder, so it cannot start with a dot or hold a "
                "slash."
            )
