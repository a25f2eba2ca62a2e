"""Fitted models on disk, so that they can predict rows that arrive later. Nothing is pickled."""

import numpy as np

from geld.base.files import StrPath
from geld.base.objects import load_object, save_object
from geld.learners.base import Learner, Model, TrainingSet
from geld.learners.neural.epochs import EpochLearner
from geld.learners.neural.network import Network
from geld.learners.own import Python


def keep_model(model: Model, path: StrPath) -> None:
    save_object(path, model.weights() if isinstance(model, Network) else model)


def load_model(path: StrPath, learner: Learner, task: TrainingSet) -> Model:
    """The model that `learner` fitted to `task`."""
    trusted: tuple[str, ...] = ()
    if isinstance(learner, Python):  # Its file runs anyway, and may use any package.
        learner.load_factory()
        trusted = ("",)
    model: Model = load_object(path, trusted)
    if isinstance(model, dict) and isinstance(learner, EpochLearner):
        network = learner.network(task, np.random.default_rng(0))
        network.load(model)
        return network
    return model
