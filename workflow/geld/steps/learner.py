"""Which learner the fold models are fitted with."""

from geld.base.files import StrPath
from geld.base.settings import Device
from geld.base.vision.packing import Packed
from geld.core.prepared import Examples
from geld.core.targets.base import Target
from geld.learners.base import Learner
from geld.learners.choice import default_learner
from geld.learners.fine_tune.learner import FineTune
from geld.learners.shares import ClassShares
from geld.learners.tasks.dispatch import check_for_batches, check_learner


def wanted_learner(learner: Learner | None, target: type[Target], *, keeps: bool) -> Learner | None:
    """The user's learner, unless it cannot learn this target or, if it `keeps`, judge new rows."""
    check_learner(learner, target)
    if keeps:
        check_for_batches(learner, target)
    return learner


def default_for(kind: str, data: Examples, target: Target) -> Learner:
    """The learner that suits this `kind` and size of input, for a user who has named none."""
    if 0 in data.features.shape:
        return ClassShares()
    return default_learner(kind, len(data), target, mixed=bool(data.embedded))


def with_backbone(
    learner: Learner, backbone: StrPath | None, device: Device, threads: int
) -> Learner:
    """Gives a learner that fine-tunes the folder of its backbone. Others stay as they are."""
    if backbone and isinstance(learner, FineTune):
        return learner.starting_from(Packed.of(backbone), device, threads)
    return learner
