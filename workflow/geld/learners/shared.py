"""The folder in which one job leaves the learner, and what it precomputed, for all its fits."""

import json
from collections.abc import Mapping
from pathlib import Path

from geld.base.arrays import Array
from geld.base.files import StrPath, map_array, save_array, save_text
from geld.learners.base import Learner
from geld.learners.choice import restore_learner


def save_shared(folder: StrPath, learner: Learner, arrays: Mapping[str, Array]) -> None:
    for name, array in arrays.items():
        save_array(Path(folder, f"{name}.npy"), array)
    save_text(Path(folder, "learner.json"), json.dumps(learner.dump()))


def load_shared(folder: StrPath) -> tuple[Learner, dict[str, Array]]:
    learner = restore_learner(json.loads(Path(folder, "learner.json").read_bytes()))
    return learner, {file.stem: map_array(file) for file in Path(folder).glob("[!.]*.npy")}
