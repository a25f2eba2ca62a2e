"""The target of each task."""

from typing import Literal

from geld.base.errors import GeldError, suggest
from geld.core.classes import Classes
from geld.core.quantity import Quantity
from geld.core.tags import Tags
from geld.core.target import Target
from geld.core.votes import Votes

TaskName = Literal["classification", "regression", "multilabel", "votes"]
TARGETS: dict[str, type[Target]] = {each.task: each for each in (Classes, Quantity, Tags, Votes)}


def target_of(task: object) -> type[Target]:
    if not isinstance(task, str) or task not in TARGETS:
        raise GeldError(f"there is no task {task!r}. {suggest(task, TARGETS)}")
    return TARGETS[task]
