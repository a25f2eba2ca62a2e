"""The classes or tags that a label may name, with those that reviewers have added."""

from collections.abc import Iterable, Mapping
from typing import Any

from geld.base.errors import GeldError, suggest
from geld.base.text import normalise
from geld.core.targets.base import Target
from geld.core.targets.tasks import TARGETS

_LONGEST_NAME = 200


def target_in(summary: Mapping[str, Any]) -> type[Target]:
    return TARGETS[summary.get("task", "classification")]


class Vocabulary:
    def __init__(self, summary: Mapping[str, Any]) -> None:
        self.target, self.names = target_in(summary), dict.fromkeys(summary["classes"])
        self._n_given = len(self.names)
        self._are_folders = summary["input"].get("kind") == "images" and not summary["columns"]

    @property
    def added(self) -> list[str]:
        return sorted(list(self.names)[self._n_given :])

    def add(self, labels: Iterable[str]) -> None:
        for label in filter(str.strip, dict.fromkeys(labels)):
            self.names |= dict.fromkeys(self.target.names_in(label))

    def checked(self, label: str, *, may_add: bool) -> str:
        """As the scores would write it. What it names must be known, or fit beside the others."""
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
