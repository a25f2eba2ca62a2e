"""Runs the steps from the arguments of a call to the predictions of its fold models."""

from dataclasses import dataclass
from typing import Any, Self

from geld.api.arguments import Arguments, is_pair
from geld.api.embedding import Backbones
from geld.api.memory import arrays_key, last_means, learner_key
from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.hardware.threads import available_cores
from geld.base.seeds import Seeds
from geld.core.ensemble import Means
from geld.data.preparation import Preparation, prepare
from geld.data.probabilities import Probabilities
from geld.data.settings import Options
from geld.data.sources.python import from_arrays, plain
from geld.learners.base import Learner
from geld.learners.choice import given_learner
from geld.learners.fine_tune.learner import FineTune
from geld.learners.training import KeptModels, train_all, training_set_of
from geld.steps.learner import default_for, wanted_learner, with_backbone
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

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        arguments: Arguments,
        mu: float | None,
        probabilities: Any = None,
        *,
        keeps: bool = False,
    ) -> Self:
        options = arguments.options(mu)
        wanted = wanted_learner(given_learner(arguments.learner), options.target, keeps=keeps)
        if y is None or (X is None and probabilities is None and not options.target.several_lines):
            raise GeldError("there are no labels." if y is None else "X is None. Give features.")
        given = None if probabilities is None else Probabilities.of(plain(probabilities))
        samples = from_arrays(X, y, groups=arguments.groups, target=options.target)
        trusted = None
        if arguments.trusted is not None:
            trusted = from_arrays(*arguments.trusted, target=options.target)
        if samples.kind != "images" and is_pair(arguments.backbone) and options.backbone == "none":
            options = options.model_copy(update={"backbone": None})  # It names the images' alone.
        sets = [samples] if trusted is None else [samples, trusted]
        found = survey(sets, options, wanted, trains=given is None)
        backbones = Backbones.fetch(found, arguments.device)
        decoded, sentences = backbones.embed(backbones.survey)
        prepared = prepare(
            samples,
            trusted,
            options.folds,
            decoded,
            sentences,
            probabilities=given,
            as_reference=keeps,
        )
        learner = wanted or default_for(samples.kind, prepared.data, prepared.rows.target)
        learner = with_backbone(
            learner, backbones.image_folder, arguments.device, available_cores()
        )
        return cls(arguments, options, prepared, learner, backbones)

    def train(self, kept: KeptModels | None = None) -> Means:
        """Trains the K x M fold models, and returns their mean predictions."""
        data, rows, options = self.prepared.data, self.prepared.rows, self.options
        training = training_set_of(data, rows, None, self.arguments.device, available_cores())
        seeds = Seeds(int(self.arguments.seed))
        return train_all(self.learner, training, options.repeats, options.folds, seeds, kept)

    def means(self, *, recall: bool) -> Means:
        """The caller's own probabilities, the last call's if `recall` allows, or new ones."""
        if self.prepared.means is not None:
            return self.prepared.means
        data, rows = self.prepared.data, self.prepared.rows
        key = (
            learner_key(self.learner),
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

    def method(self) -> dict[str, Any]:
        one_model = self.prepared.manifest.one_model
        return method_facts(
            None if one_model else self.arguments.model_name or self.learner.kind,
            self.options,
            int(self.arguments.seed),
            one_model=one_model,
            backbone=self.backbones.image_folder,
            text_backbone=self.backbones.text_folder,
        )
