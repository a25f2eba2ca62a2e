"""The target of each task."""

from geld.base.errors import GeldError, suggest
from geld.core.targets.base import Target
from geld.core.targets.classification.target import ClassificationTarget
from geld.core.targets.multilabel.target import MultilabelTarget
from geld.core.targets.regression.target import RegressionTarget
from geld.core.targets.votes.target import VotesTarget

TARGETS: dict[str, type[Target]] = {
    each.task: each
    for each in (ClassificationTarget, RegressionTarget, MultilabelTarget, VotesTarget)
}


def target_of(task: object) -> type[Target]:
    if not isinstance(task, str) or task not in TARGETS:
        raise GeldError(f"there is no task {task!r}. {suggest(task, TARGETS)}")
    return TARGETS[task]
