"""The cheaper forms of GELD (section 6.5), and the warm start of its authors' code."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from geld.base.arrays import Floats
from geld.base.settings import Count, SettingError, Settings, Share
from geld.learners.base import Learner, Model, TrainingSet
from geld.learners.neural.epochs import EpochLearner, Rate
from geld.learners.neural.network import Callback, ConstantRate
from geld.learners.tasks.dispatch import fit_to

Keep = Callable[[Model], None]


def discard(model: Model) -> None:
    pass


class Form(Settings):
    """How the K x M predictions come about. By default each is a new fit on all other folds."""

    subset: Share = 1
    """Each model trains on this random share of its rows."""
    dropout: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Train only M models, with this rate of dropout. Each repeat is then a dropout pass."""
    warm_start: bool = False
    """As in the authors' code: fine-tune one model of all rows, on one split for all repeats."""
    warm_rate: Rate = 1e-6
    """The learning rate of that fine-tuning."""
    warm_epochs: Count = 100
    """The number of epochs of that fine-tuning."""
    warm_labels: Literal["given", "clean"] = "given"
    """The labels of the model that is fine-tuned. `clean` hands GELD the answer, and serves only
    to measure what such a start would do to a result."""

    @model_validator(mode="after")
    def _one_way_to_reuse_weights(self) -> Self:
        if self.dropout and self.warm_start:
            raise SettingError("dropout", "cannot go with warm_start. Remove one.")
        if self.warm_labels == "clean" and not self.warm_start:
            raise SettingError("warm_labels", "needs warm_start. Set that, or remove this.")
        return self

    @property
    def reuses_weights(self) -> bool:
        """Whether its fold jobs start from a pretrained network, and so share one split."""
        return self.warm_start or self.dropout is not None

    def start_of(self, m: int) -> int:
        """The fold that was left out of the network from which fold m starts, or 0 for none."""
        return 0 if self.warm_start else m

    def changes(self) -> dict[str, object]:
        """The settings of the form alone that differ from the defaults."""
        return self.model_dump(include=set(Form.model_fields), exclude_defaults=True)

    def pretrain(
        self, learner: Learner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Floats]:
        """Trains the network that the fold jobs start from, and returns its weights."""
        assert isinstance(learner, EpochLearner)
        if self.dropout is not None:
            learner = learner.model_copy(update={"dropout": self.dropout})
        return learner.fit(self._thinned(train_set, rng), rng, Callback()).weights()

    def predict(
        self,
        learner: Learner,
        train_set: TrainingSet,
        rng: np.random.Generator,
        keep: Keep = discard,
    ) -> Floats:
        """One of the K x M predictions, for every sample. `keep` gets a plain fit's model."""
        if self.dropout is not None:
            assert isinstance(learner, EpochLearner)
            network = learner.model_copy(update={"dropout": self.dropout}).network(train_set, rng)
            network.load(train_set.initial_weights or {})
            return network.predict(train_set.data.features, rng)
        train_set = self._thinned(train_set, rng)
        if not self.warm_start:
            model = fit_to(train_set.target, learner, train_set, rng)
            keep(model)
            return model.predict(train_set.data.features)
        assert isinstance(learner, EpochLearner)
        tuning = {"epochs": self.warm_epochs, "learning_rate": self.warm_rate}
        if "augment" in type(learner).model_fields:
            tuning["augment"] = False
        tuned = learner.model_copy(update=tuning).fit(train_set, rng, ConstantRate(self.warm_rate))
        return tuned.predict(train_set.data.features)

    def _thinned(self, train_set: TrainingSet, rng: np.random.Generator) -> TrainingSet:
        if self.subset == 1:
            return train_set
        size = max(round(self.subset * len(train_set.rows)), 2)
        return replace(train_set, rows=np.sort(rng.permutation(train_set.rows)[:size]))
