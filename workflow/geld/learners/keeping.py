"""Fitted models on disk, so that they can predict rows that arrive later. Nothing is pickled."""

import numpy as np
import skops.io

from geld.base.errors import GeldError
from geld.base.files import StrPath, atomic, reading
from geld.learners.base import Learner, Model, Task
from geld.learners.epochs import EpochLearner
from geld.learners.network import Network

_KNOWN = ("geld.learners.", "sklearn.")


def keep_model(model: Model, path: StrPath) -> None:
    with atomic(path) as scratch:
        skops.io.dump(model.weights() if isinstance(model, Network) else model, scratch)


def load_model(path: StrPath, learner: Learner, task: Task, trusted: tuple[str, ...] = ()) -> Model:
    """The model that `learner` fitted to `task`. `trusted` names packages of the user's own."""
    with reading(path, "a model"):
        types = skops.io.get_untrusted_types(file=path)
        if unknown := [name for name in types if not name.startswith(_KNOWN + trusted)]:
            raise GeldError(f"holds a {unknown[0]}, which is no part of this learner.")
        model: Model = skops.io.load(path, trusted=types)
    if isinstance(model, dict) and isinstance(learner, EpochLearner):
        network = learner.network(task, np.random.default_rng(0))
        network.load(model)
        return network
    return model
