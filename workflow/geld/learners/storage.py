"""What one job leaves on disk for others: precomputed arrays and fitted models, never pickled."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from geld.base.arrays import Array
from geld.base.files import StrPath, map_array, save_array, save_text
from geld.base.objects import load_object, save_object
from geld.learners.base import Learner, Model, TrainingSet
from geld.learners.choice import restore_learner
from geld.learners.neural.epochs import EpochLearner
from geld.learners.neural.network import Network
from geld.learners.own import Python


def save_shared(folder: StrPath, learner: Learner, arrays: Mapping[str, Array]) -> None:
    for name, array in arrays.items():
        save_array(Path(folder, f"{name}.npy"), array)
    save_text(Path(folder, "learner.json"), json.dumps(learner.dump()))


def load_shared(folder: StrPath) -> tuple[Learner, dict[str, Array]]:
    learner = restore_learner(json.loads(Path(folder, "learner.json").read_bytes()))
    return learner, {file.stem: map_array(file) for file in Path(folder).glob("[!.]*.npy")}


def keep_model(model: Model, path: StrPath) -> None:
    save_object(path, model.weights() if isinstance(model, Network) else model)


def load_model(path: StrPath, learner: Learner, train_set: TrainingSet) -> Model:
    """The model that `learner` fitted to `train_set`."""
    trusted: tuple[str, ...] = ()
    if isinstance(learner, Python):  # Its file runs anyway, and may use any package.
        learner.load_factory()
        trusted = ("",)
    model: Model = load_object(path, trusted)
    if isinstance(model, dict) and isinstance(learner, EpochLearner):
        network = learner.network(train_set, np.random.default_rng(0))
        network.load(model)
        return network
    return model
