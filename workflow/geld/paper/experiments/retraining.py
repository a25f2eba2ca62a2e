"""Experiments that train once more, with weights from the scores, and test that model."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from geld.base.settings import Name, SettingError, Several
from geld.paper.datasets.base import ArrayDataset
from geld.paper.experiments.base import CleanGrid, Compared, Components, ProperShare
from geld.paper.methods.base import FoldMethod, Method
from geld.paper.methods.own import OwnMethod
from geld.paper.methods.training_dynamics import PlainRunBaseline
from geld.paper.pruning import BY_SCORE, WITH_FLAGS, Pruning
from geld.paper.weighting import UNIFORM, dropping, scheme_names


class Retraining(CleanGrid):
    methods: Several[Name] = ("geld",)
    final_learner: Name | None = None
    """The learner that is retrained. By default the one that gave the scores."""

    reads: ClassVar[tuple[str, ...]] = ("predictions", "test_labels")

    @abstractmethod
    def schemes(self, method: Method) -> list[str]:
        """The name of each model that is trained with the scores of this method."""

    def check(self, config: Components) -> None:
        super().check(config)
        if self.final_learner is not None:
            self.check_learner(config, "final_learner", self.final_learner)
        for name in self.datasets:
            dataset = config.datasets[name]
            if not isinstance(dataset, ArrayDataset):
                raise SettingError(
                    "datasets",
                    f"'{name}' has no rows to test on. The kinds npz and parquet_images take them.",
                )
            if dataset.validation_limit is None and not dataset.has_test_rows:
                raise SettingError(
                    "datasets",
                    f"every validation row of '{name}' may select epochs, so none is left to "
                    f"test on. Set datasets.{name}.validation_limit; the rest are the test rows.",
                )


class Weighting(Retraining):
    """Test accuracy after retraining with weights from the scores, against uniform weights."""

    kind: Literal["weighting"] = "weighting"
    drop: Several[ProperShare] = (0.1,)
    """The share of the samples to drop, hardest first, such as 0.1. Each value trains a model."""

    description = (
        "Accuracy on test rows that no fit has seen, after training on all rows with each scheme "
        "of weights. The gain is over uniform weights in the same trial."
    )
    makes = ("table", "figure")

    def schemes(self, method: Method) -> list[str]:
        return scheme_names(self.drop)


class Cleaning(Compared, Retraining):
    """Test accuracy after each method's hardest samples are dropped (Table 7)."""

    kind: Literal["cleaning"] = "cleaning"
    drop: ProperShare = 0.1
    """The share of the samples to drop."""

    description = (
        "Test accuracy (%) after dropping the hardest share of {drop:g} and training again. "
        "Samples that tie at the cut are kept."
    )
    makes = ("table",)
    compares_methods = True

    def schemes(self, method: Method) -> list[str]:
        return [UNIFORM, dropping(self.drop)]


class PruningCurves(Retraining):
    """Test accuracy against the share of the rows that is kept, for several ways to choose them."""

    kind: Literal["pruning"] = "pruning"
    methods: Several[Name] = ("geld", "el2n")
    """With `geld`, rows are kept at random, by plain covering and as `geld select` keeps them. With
    a baseline or your own, they are its hardest or its coverage-centric selection."""
    keep: Several[ProperShare] = (0.05, 0.2, 0.5)
    """The shares of the rows to keep."""
    drop: Several[Annotated[float, Field(ge=0, lt=1)]] = (0.1,)
    """The share of the hardest rows that a baseline sets aside first. Each value gives a curve."""

    description = (
        "Accuracy on test rows that no fit has seen, after training on a share of the rows. "
        "Covering and geld select leave out the flagged rows first."
    )
    makes = ("table", "figure")

    def schemes(self, method: Method) -> list[str]:
        if isinstance(method, FoldMethod) and not isinstance(method, OwnMethod):
            ways = [(way, 0.0) for way in WITH_FLAGS]
        else:
            ways = [(way, drop) for way in BY_SCORE for drop in self.drop]
        return [UNIFORM, *(Pruning(way, k, drop).name for way, drop in ways for k in self.keep)]


class Regime(Retraining):
    """A learner's test accuracy, and the share of the wrong labels that it comes to fit."""

    kind: Literal["regime"] = "regime"
    methods: Several[Name] = ("loss",)
    """The methods must record a plain training run, as `loss` does."""

    description = (
        "The accuracy on test rows of a model of all training rows, at the epoch that its learner "
        "selects. And the share of the wrong labels that the loss baselines' run predicts, at its "
        "epoch with the best validation accuracy and at its last."
    )
    makes = ("table",)
    reads = (*Retraining.reads, "record", "labels", "truth")

    def schemes(self, method: Method) -> list[str]:
        return [UNIFORM]

    def check(self, config: Components) -> None:
        super().check(config)
        for name in self.methods:
            if not isinstance(config.methods[name], PlainRunBaseline):
                raise SettingError("methods", f"'{name}' records no plain run. Use loss.")
