"""From the arguments of a call to prepared data and its models' predictions."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.seeds import Seeds
from geld.base.validation import load_settings
from geld.core.ensemble import Means
from geld.core.settings import Ensembling
from geld.core.targets.tasks import target_of
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import candidates
from geld.data.in_process import Embedders, decode_to_tune, embed_sets
from geld.data.labels import check_samples
from geld.data.preparation import Preparation, prepare
from geld.data.probabilities import Probabilities
from geld.data.sources.python import from_arrays, plain
from geld.learners.base import Learner
from geld.learners.choice import default_learner, given_learner
from geld.learners.fine_tune.learner import FineTune
from geld.learners.recall import train_or_recall
from geld.learners.tasks.dispatch import check_for_batches, check_learner
from geld.learners.training import KeptModels, train_all, training_set_of


@dataclass(frozen=True)
class Options:
    """All that decides what is trained."""

    learner: Any = None
    repeats: int = 5
    folds: int = 6
    groups: Any = None
    trusted: Any = None
    seed: int = 0
    backbone: Any = None
    task: str = "classification"

    def settings(self, mu: float) -> Ensembling:
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise GeldError(f"seed must be a whole number, zero or more, but is {self.seed!r}.")
        if self.trusted is not None and not is_pair(self.trusted):
            raise GeldError("trusted must be a pair (X, y).")
        return load_settings(Ensembling, {"repeats": self.repeats, "folds": self.folds, "mu": mu})

    def given(self) -> dict[str, Any]:
        """Those that are not at their defaults."""
        values = ((each.name, getattr(self, each.name), each.default) for each in fields(self))
        return {k: v for k, v, usual in values if v is not None and (usual is None or v != usual)}


def is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2


@dataclass(frozen=True)
class Training:
    """Ready to start."""

    options: Options
    prepared: Preparation
    learner: Learner
    embedders: Embedders

    @classmethod
    def of(
        cls, X: Any, y: Any, options: Options, probabilities: Any = None, *, keeps: bool = False
    ) -> "Training":
        check_learner(learner := given_learner(options.learner), target := target_of(options.task))
        if keeps:
            check_for_batches(learner, target)
        if y is None or (X is None and probabilities is None):
            raise GeldError("there are no labels." if y is None else "X is None. Give features.")
        given = None if probabilities is None else Probabilities.of(plain(probabilities))
        samples = from_arrays(X, y, groups=options.groups, target=target)
        checked = None if options.trusted is None else from_arrays(*options.trusted, target=target)
        if samples.kind == "images" or candidates(samples):  # Bad labels need not wait.
            check_samples(samples, checked, int(options.folds))
        sets = [*filter(None, (samples, checked))]
        decoded: Decoded | None
        if isinstance(learner, FineTune):
            decoded, sentences, embedders, start = decode_to_tune(sets, options.backbone)
            learner = learner.starting_from(start, "auto", os.cpu_count() or 1)
        else:
            on_pixels = bool(given or (learner and learner.needs_images))
            decoded, sentences, embedders = embed_sets(sets, options.backbone, on_pixels=on_pixels)
        parts = (samples, checked, int(options.folds), decoded, sentences)
        prepared = prepare(*parts, probabilities=given, as_reference=keeps)
        data, width = prepared.data, prepared.rows.target.width
        learner = learner or default_learner(
            samples.kind, len(data), width, mixed=bool(data.embedded)
        )
        if learner.needs_images and data.features.ndim != 4:
            raise GeldError(
                f"'{options.learner}' needs X to be uint8 of shape (N, height, width, channels)."
            )
        return cls(options, prepared, learner, embedders)

    def means(self, *, recall: bool = False, kept: KeptModels | None = None) -> Means:
        prepared, options = self.prepared, self.options
        if prepared.means is not None:
            return prepared.means
        task = training_set_of(prepared.data, prepared.rows, None, "auto", os.cpu_count() or 1)
        plan = (
            self.learner,
            task,
            int(options.repeats),
            int(options.folds),
            Seeds(int(options.seed)),
        )
        return train_or_recall(*plan, recall=recall) if kept is None else train_all(*plan, kept)

    @property
    def vectors(self) -> Array:
        """Those that tell best which rows are alike."""
        features = self.prepared.data.features
        return self.learner.vectors(features) if isinstance(self.learner, FineTune) else features

    def method(self, settings: Ensembling) -> dict[str, Any]:
        wanted = self.options.learner
        name = (
            self.learner.kind if isinstance(wanted, str | Mapping | None) else type(wanted).__name__
        )
        splits: dict[str, int | None] = {"repeats": settings.repeats, "folds": settings.folds}
        if self.prepared.manifest.one_model:
            name, splits = "given probabilities", dict.fromkeys(splits)
        return {"learner": name, **self.embedders.facts, **splits, "seed": int(self.options.seed)}
