"""Runs the steps from the arguments of a call to the predictions of its fold models."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from geld.api.run.arguments import Arguments, is_pair
from geld.api.run.embedding import Backbones
from geld.api.run.inputs import read_rows
from geld.api.run.memory import arrays_key, last_means, learner_key
from geld.base.arrays import Array
from geld.base.hardware.threads import available_cores
from geld.base.progress import report
from geld.base.seeds import Seeds
from geld.core.ensemble import Means
from geld.core.prepared import Examples
from geld.data.given_models import GivenModel
from geld.data.preparation import Preparation, prepare
from geld.data.samples import Samples
from geld.data.settings import Options
from geld.learners.base import Learner
from geld.learners.choice import given_learner
from geld.learners.fine_tune.learner import FineTune
from geld.learners.own import Estimator
from geld.learners.training import KeptModels, train_all, training_set_of
from geld.steps.learner import default_for, wanted_learner, with_backbone
from geld.steps.raw_rows import RawRows
from geld.steps.summary import method_facts
from geld.steps.survey import survey


@dataclass(frozen=True)
class Training:
    """The prepared data of a call, and the learner that is to be fitted to it."""

    arguments: Arguments
    options: Options
    prepared: Preparation
    learner: Learner
    backbones: Backbones
    raw: RawRows | None
    """Set if the learner is a pipeline that encodes the rows itself."""
    inputs: Examples
    """What the learner is fitted to: the prepared features, or else those rows."""

    @classmethod
    def of(
        cls,
        samples: Samples,
        arguments: Arguments,
        options: Options,
        given: Iterable[GivenModel] | None = None,
        *,
        keeps: bool = False,
    ) -> Self:
        """With the caller's `given` models nothing will be trained. A reference `keeps` its own."""
        wanted = wanted_learner(given_learner(arguments.learner), options.target, keeps=keeps)
        if samples.kind != "images" and is_pair(arguments.backbone) and options.backbone == "none":
            options = options.model_copy(update={"backbone": None})  # It names the images' alone.
        trusted = None
        if arguments.trusted is not None:
            X, y = arguments.trusted
            trusted = read_rows(X, y, options, is_batch=True)
        sets = [samples] if trusted is None else [samples, trusted]
        found = survey(sets, options, wanted, trains=given is None)
        backbones = Backbones.fetch(found, arguments.device)
        decoded, sentences = backbones.embed(backbones.survey)
        report("Preparing")
        prepared = prepare(
            samples, trusted, options.folds, decoded, sentences, given=given, as_reference=keeps
        )
        inputs, raw = prepared.data, None
        learner = wanted or default_for(samples.kind, inputs, prepared.rows.target)
        learner = with_backbone(
            learner, backbones.image_folder, arguments.device, available_cores()
        )
        if isinstance(learner, Estimator):
            raw = RawRows.wanted_by(learner.estimator, samples, prepared.manifest, inputs.labels)
            if raw:
                learner = Estimator(estimator=raw.ahead_of(learner.estimator))
                inputs = Examples(raw.values(sets), inputs.labels)
        return cls(arguments, options, prepared, learner, backbones, raw, inputs)

    def train(self, kept: KeptModels | None = None) -> Means:
        """Trains the K x M fold models, and returns their mean predictions."""
        data, rows, options = self.inputs, self.prepared.rows, self.options
        training = training_set_of(data, rows, None, self.arguments.device, available_cores())
        seeds = Seeds(int(self.arguments.seed))
        return train_all(self.learner, training, options.repeats, options.folds, seeds, kept)

    def means(self, *, recall: bool) -> Means:
        """The caller's own probabilities, the last call's if `recall` allows, or new ones."""
        if self.prepared.means is not None:
            return self.prepared.means
        data, rows = self.prepared.data, self.prepared.rows
        key = (
            learner_key(given_learner(self.arguments.learner) if self.raw else self.learner),
            arrays_key(data.features, data.labels, rows.groups, rows.target.weights),
            (rows.target.task, rows.n_scored),
            (self.options.repeats, self.options.folds, self.arguments.seed),
        )
        means = last_means.recall(key)
        if means is None or not recall:
            means = self.train()
            last_means.keep(key, means, means.all_models.size)
        return means

    @property
    def vectors(self) -> Array:
        """The features that tell best which rows are alike: for images, never their pixels."""
        features = self.prepared.data.features
        return self.learner.vectors(features) if isinstance(self.learner, FineTune) else features

    @property
    def examples(self) -> Examples:
        """The prepared data, with `vectors` for its features."""
        data = self.prepared.data
        return Examples(self.vectors, data.labels) if isinstance(self.learner, FineTune) else data

    def method(self) -> dict[str, Any]:
        """What the summary says of how the scores came about."""
        trains = self.prepared.means is None
        return method_facts(
            (self.arguments.model_name or self.learner.kind) if trains else None,
            self.options,
            int(self.arguments.seed),
            one_model=self.prepared.manifest.one_model,
            backbone=self.backbones.image_folder,
            text_backbone=self.backbones.text_folder,
        )
