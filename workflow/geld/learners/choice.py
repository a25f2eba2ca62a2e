"""Which learner to use: by its name, by default, or by a cross-validated search."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from geld.base.errors import GeldError, suggest
from geld.base.seeds import Seeds
from geld.base.settings import kinds_of, restore
from geld.base.validation import load_settings
from geld.core.measure import cross_entropy
from geld.core.targets.base import Target
from geld.learners import AnyLearner
from geld.learners.base import Learner, TrainingSet
from geld.learners.forest.blend import Blend
from geld.learners.own import Estimator, Python
from geld.learners.ridge.kernel import Kernel

_MOST_SIMILARITIES = 2**29
"""The limit on rows times landmarks: two gigabytes, which every fold job maps."""
_SMALL_ROWS, _TREES_A_CLASS = 4000, 6


def named_learner(name: str, defined: Mapping[str, Learner]) -> Learner:
    """The learner that `name` stands for: a config entry, a kind, or `FILE.py:FACTORY`."""
    kinds = {kind: each for kind, each in kinds_of(AnyLearner).items() if each is not Python}
    path, _, factory = name.rpartition(":")
    if name in defined:
        return defined[name]
    if name in kinds:
        learner: Learner = kinds[name]()
        return learner
    if not path:
        hint = (
            "Write FILE.py:FACTORY."
            if name.endswith(".py")
            else suggest(name, kinds | dict(defined))
        )
        raise GeldError(f"there is no learner '{name}'. {hint}")
    if not Path(path).expanduser().is_file():
        raise GeldError(f"the learner's file {path} does not exist.")
    return Python(path=Path(path).expanduser().resolve(), factory=factory)


def given_learner(wanted: object) -> Learner | None:
    """The learner for the argument of `geld.score`: a name, a config entry, a model or None."""
    if isinstance(wanted, Mapping):
        kinds = kinds_of(AnyLearner)
        if (kind := str(wanted.get("kind"))) not in kinds:
            raise GeldError(f"the learner's kind is {kind}. {suggest(kind, kinds)}")
        learner: Learner = load_settings(kinds[kind], dict(wanted))
        if learner.candidates() or getattr(learner, "pretrained", None):
            raise GeldError("the learner has 'pretrained' or a search, which only experiments run.")
        return learner
    if wanted is None or isinstance(wanted, str):
        return None if wanted is None else named_learner(wanted, {})
    return Estimator(estimator=wanted)


def default_learner(kind: str, n_rows: int, target: Target, *, mixed: bool = False) -> Learner:
    """Chosen from the kind and size of the input alone. Images count as embeddings,
    unless they are `mixed` with other columns."""
    affordable, width = max(_MOST_SIMILARITIES // n_rows, 64), target.width
    # A ridge fit tells apart no more classes than it has landmarks.
    if kind != "table" and not mixed:
        return Kernel(landmarks=min(896 if width <= 128 else 2048, affordable))
    most = min(512 if width <= 128 else 1024, affordable)
    if mixed and target.exclusive and n_rows < _SMALL_ROWS:
        # The fits to the embeddings take most of the time, so fewer landmarks and trees would save
        # little, and the predictions would vary more with the seed.
        return Blend(landmarks=most)
    # The trees supply the fine detail, so a table needs fewer.
    landmarks = min(max(10 * width, 192), most)
    return Blend(landmarks=landmarks, trees=_default_trees(n_rows, target))


def _default_trees(n_rows: int, target: Target) -> int:
    """Each row's prediction is a mean over many fold models, so one of them needs few trees.

    A small table gets more trees the more classes it has, since each class's share of their votes
    must be estimated. The trees for a number are small, and those for tags are all grown only where
    they help.
    """
    if not target.exclusive:
        return 32
    return min(_TREES_A_CLASS * target.width, 60) if n_rows < _SMALL_ROWS else 8


def restore_learner(settings: dict[str, Any]) -> Learner:
    learner: Learner = restore(AnyLearner, settings)
    return learner


logger = logging.getLogger(__name__)

_SEARCH_FOLDS = 5


def best_candidate(learner: Learner, train_set: TrainingSet, seeds: Seeds) -> Learner:
    """The candidate that is most accurate on held-out labels (section 6.2). Loss breaks ties."""
    labels = train_set.data.labels[train_set.rows]
    folds = train_set.parts(_SEARCH_FOLDS, seeds.generator("search"))

    def merit(candidate: Learner) -> tuple[float, float]:
        log_probs = np.empty((len(labels), train_set.n_classes))
        for fold in range(_SEARCH_FOLDS):
            part = replace(train_set, rows=train_set.rows[folds != fold])
            model = candidate.fit(part, seeds.generator("search", m=fold + 1))
            held_out = train_set.rows[folds == fold]
            log_probs[folds == fold] = model.predict(train_set.data.features[held_out])
        accuracy = float((log_probs.argmax(axis=1) == labels).mean())
        logger.info("held-out accuracy %.4f with %s", accuracy, candidate.dump())
        return accuracy, -float(cross_entropy(log_probs, labels).mean())

    return max(learner.candidates(), key=merit)
