"""The three kinds of call: rows that judge each other, a reference, and a batch against it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from geld.api.run.arguments import Arguments, is_pair
from geld.api.run.fitted import Fitted
from geld.api.run.inputs import read_rows
from geld.api.run.training import Training
from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.progress import report
from geld.core.ensemble import Means
from geld.core.prepared import Examples, Rows
from geld.data.given_models import GivenModel
from geld.data.manifest import Manifest
from geld.data.samples import Samples
from geld.data.settings import Options
from geld.detect.assembly import assemble, evidence_of, record_outliers
from geld.steps.reference import TrainedReference


@dataclass(frozen=True)
class Predicted:
    """Rows with their models' predictions: all that the last step needs, in memory or in files."""

    rows: Rows
    """Those that the models learnt from. For a batch, that is the reference."""
    manifest: Manifest
    data: Examples
    """The labels, and the features that tell best which rows are alike."""
    means: Means
    options: Options
    method: dict[str, Any]
    reference: TrainedReference | None = None

    @property
    def labels(self) -> Array:
        return self.data.labels

    def scores(self, decided: dict[int, str | None]) -> tuple[pd.DataFrame, dict[str, Any]]:
        """The scores and the summary, given the answers on the rows that a person has checked."""
        report("Scoring")
        target = self.rows.target
        evidence = evidence_of(self.manifest, self.labels, self.means, self.data)
        record_outliers(self.manifest, target, evidence, self.data.features)
        background = self.reference.comparison.background if self.reference else None
        return assemble(
            self.manifest, target, evidence, self.options, self.method, decided, background
        )


def predict_rows(training: Training, *, recall: bool) -> Predicted:
    """With `recall`, the last call's predictions are used again if it had the same data."""
    prepared, means = training.prepared, training.means(recall=recall)
    return Predicted(
        prepared.rows,
        prepared.manifest,
        training.examples,
        means,
        training.options,
        training.method(),
    )


def fit_reference(X: Any, y: Any, arguments: Arguments, mu: float | None) -> Fitted:
    options = arguments.options(mu)
    samples = read_labelled(X, y, arguments, options)
    return Fitted._trained(Training.of(samples, arguments, options, keeps=True))


def read_labelled(
    X: Any,
    y: Any,
    arguments: Arguments,
    options: Options,
    given: Iterable[GivenModel] | None = None,
) -> Samples:
    """Rows that are to judge each other. They need features unless their models are `given`."""
    if y is None:
        raise GeldError("there are no labels.")
    if X is None and given is None and not options.target.several_lines:
        raise GeldError("X is None. Give features.")
    for name in ("learner", "backbone", "trusted") if given is not None else ():
        if name in arguments.given():
            raise GeldError(f"{name} cannot go with given models, which replace all training.")
    return read_rows(X, y, options, arguments.groups)


def reference_for(reference: Any, arguments: Arguments, mu: float | None) -> tuple[Fitted, Options]:
    """The fitted reference of a batch, and the options that hold for the batch."""
    if arguments.groups is not None:
        raise GeldError("with a reference, give no groups. For the reference's, use fit.")
    if is_pair(reference):
        reference = fit_reference(reference[0], reference[1], arguments, mu)
    elif not isinstance(reference, Fitted):
        raise GeldError("reference must be a pair (X, y), or what geld.fit or geld.load returned.")
    for name, value in arguments.given().items():
        theirs = getattr(reference._arguments, name)
        if name != "ignore" and theirs is not value and (name == "trusted" or theirs != value):
            raise GeldError(f"{name} differs from that of the fitted reference. Give it to fit.")
    own, options = arguments.options(mu), reference._options
    changes = {"mu": options.mu if mu is None else own.mu, "ignore": options.ignore + own.ignore}
    return reference, options.model_copy(update=changes)


def predict_batch(samples: Samples, fitted: Fitted, options: Options) -> Predicted:
    batch, means = fitted._judge(samples)
    reference, features = fitted._reference, batch.data.features[batch.scored]
    return Predicted(
        reference.rows,
        batch.manifest,
        Examples(features, batch.data.labels),
        means,
        options,
        fitted._method,
        reference,
    )
