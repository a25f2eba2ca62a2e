"""The three kinds of call: rows that judge each other, a reference, and a batch against it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from geld.api.arguments import Arguments, is_pair
from geld.api.training import Training
from geld.api.verified import decisions
from geld.base.errors import GeldError
from geld.data.sources.python import from_arrays
from geld.detect.assembly import assemble, evidence_of, record_outliers
from geld.detect.tasks import likeliest
from geld.learners.base import Model
from geld.learners.training import KeptModels
from geld.steps.reference import TrainedReference

Verified = Mapping[int, Any] | None


@dataclass(frozen=True, repr=False, eq=False)
class Fitted:
    """Models that have learnt from a reference. Pass them to `score` as ``reference=``."""

    _training: Training
    _reference: TrainedReference
    _models: list[Model]

    def __repr__(self) -> str:
        rows = self._reference.rows.n_scored
        return f"<{len(self._models)} models, fitted to a reference of {rows:,} rows>"


class _Shared(list[Any]):
    """pandas copies `attrs` in every operation, which for a large matrix would take seconds."""

    def __deepcopy__(self, memo: object) -> "_Shared":
        return self


def score_rows(
    X: Any, y: Any, arguments: Arguments, mu: float | None, verified: Verified, probabilities: Any
) -> pd.DataFrame:
    for name in ("learner", "backbone", "trusted") if probabilities is not None else ():
        if name in arguments.given():
            raise GeldError(f"{name} cannot go with probabilities, which replace all training.")
    training = Training.of(X, y, arguments, mu, probabilities)
    manifest, target = training.prepared.manifest, training.prepared.rows.target
    decided = decisions(verified, X, y, target, len(manifest.rows))
    means = training.means(recall=verified is not None)
    evidence = evidence_of(manifest, training.prepared.data.labels, means)
    record_outliers(manifest, target, evidence, training.vectors)
    found = assemble(manifest, target, evidence, training.options, training.method(), decided)
    return _frame(*found, y if X is None else X)


def fit_reference(X: Any, y: Any, arguments: Arguments, mu: float | None) -> Fitted:
    training, kept = Training.of(X, y, arguments, mu, keeps=True), KeptModels()
    prepared, means = training.prepared, training.train(kept)
    assert prepared.encoding is not None
    reference = TrainedReference(
        prepared.rows,
        prepared.manifest,
        # The caller may go on to change the array, and a batch would then be compared with that.
        prepared.data.features.copy(),
        prepared.data.labels,
        means,
        prepared.encoding,
        training.learner,
        kept.shared,
    )
    # What all batches share is worked out here, so that the first is as quick as the others.
    likeliest(prepared.rows.target, reference.comparison.background, means.all_models[:1])
    _ = reference.comparison.usual
    return Fitted(training, reference, [kept.models[key] for key in sorted(kept.models)])


def score_batch(
    X: Any, y: Any, arguments: Arguments, mu: float | None, verified: Verified, fitted: Any
) -> pd.DataFrame:
    if X is None or arguments.groups is not None:
        raise GeldError("with a reference, give X and no groups. For the reference's, use fit.")
    if is_pair(fitted):
        fitted = fit_reference(fitted[0], fitted[1], arguments, mu)
    elif not isinstance(fitted, Fitted):
        raise GeldError("reference must be a pair (X, y), or what geld.fit returned.")
    training, reference = fitted._training, fitted._reference
    for name, value in arguments.given().items():
        theirs = getattr(training.arguments, name)
        if theirs is not value and (name == "trusted" or theirs != value):
            raise GeldError(f"{name} differs from that of the fitted reference. Give it to fit.")
    options = training.options if mu is None else training.arguments.options(mu)
    target, backbones = reference.rows.target, training.backbones
    reference.encoding.check(samples := from_arrays(X, y, target=type(target)))
    decoded, sentences = backbones.embed(backbones.survey.for_batch(samples))
    batch, means = reference.judge(samples, decoded, sentences, fitted._models)
    decided = decisions(verified, X, y, target, len(samples.rows))
    evidence = evidence_of(batch.manifest, batch.data.labels, means)
    background = reference.comparison.background
    found = assemble(
        batch.manifest, target, evidence, options, training.method(), decided, background
    )
    return _frame(*found, X)


def _frame(scores: pd.DataFrame, summary: dict[str, Any], indexed: Any) -> pd.DataFrame:
    if hasattr(indexed, "iloc"):
        scores.index = indexed.index
    large = ("transition", "annotators")
    scores.attrs = {key: _Shared(each) if key in large else each for key, each in summary.items()}
    return scores
