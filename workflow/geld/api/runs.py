"""The three ways of a call: rows that judge each other, a reference, and a batch against it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from geld.api.training import Options as Options
from geld.api.training import Training, is_pair
from geld.api.verified import decisions
from geld.base.errors import GeldError
from geld.core.settings import Ensembling
from geld.data.reference.batches import batch_prose, prepare_batch
from geld.data.sources.python import from_arrays
from geld.detect.assembly import assemble, background_of, evidence_of, record_outliers
from geld.detect.reference.batches import FittedReference
from geld.detect.tasks import likeliest
from geld.learners.training import KeptModels, predict_all

Verified = Mapping[int, Any] | None


@dataclass(frozen=True, repr=False, eq=False)
class Fitted:
    """Models that have learnt from a reference. Its only use is as `reference=`."""

    _training: Training
    _settings: Ensembling
    _kept: KeptModels
    _bench: FittedReference

    def __repr__(self) -> str:
        rows = self._training.prepared.rows.n_scored
        return f"<{len(self._kept.models)} models, fitted to a reference of {rows:,} rows>"


class _Shared(list[Any]):
    """pandas copies `attrs` in every operation, which for a large matrix would take seconds."""

    def __deepcopy__(self, memo: object) -> "_Shared":
        return self


def scored(
    X: Any, y: Any, options: Options, mu: float, verified: Verified, probabilities: Any
) -> pd.DataFrame:
    settings = options.settings(mu)
    for name in ("learner", "backbone", "trusted") if probabilities is not None else ():
        if name in options.given():
            raise GeldError(f"{name} cannot go with probabilities, which replace all training.")
    training = Training.of(X, y, options, probabilities)
    manifest, target = training.prepared.manifest, training.prepared.rows.target
    decided = decisions(verified, X, y, target, len(manifest.rows))
    means = training.means(recall=verified is not None)
    evidence = evidence_of(manifest, training.prepared.data.labels, means)
    record_outliers(manifest, target, evidence, training.vectors)
    found = assemble(manifest, target, evidence, settings, training.method(settings), decided)
    return _frame(*found, y if X is None else X)


def fitted(X: Any, y: Any, options: Options, mu: float) -> Fitted:
    settings, kept = options.settings(mu), KeptModels()
    training = Training.of(X, y, options, keeps=True)
    prepared = training.prepared
    means, data = training.means(kept=kept), prepared.data
    background = background_of(prepared.manifest, prepared.rows.target, data.labels, means)
    assert prepared.encoding is not None
    # The caller may go on to change the array, and a batch would then be compared with that.
    bench = FittedReference(background, data.features.copy(), prepared.encoding)
    # What all batches share is worked out here, so that the first is as quick as the others.
    likeliest(background.target, background, means.all_models[:1])
    _ = bench.usual
    return Fitted(training, settings, kept, bench)


def judged(
    X: Any,
    y: Any,
    options: Options,
    mu: float,
    verified: Verified,
    probabilities: Any,
    reference: Any,
) -> pd.DataFrame:
    if probabilities is not None:
        raise GeldError("reference cannot go with probabilities, which replace all training.")
    if X is None or options.groups is not None:
        raise GeldError("with a reference, give X and no groups. For the reference's, use fit.")
    if is_pair(reference):
        reference = fitted(reference[0], reference[1], options, mu)
    elif not isinstance(reference, Fitted):
        raise GeldError("reference must be a pair (X, y), or what geld.fit returned.")
    training, kept, bench = reference._training, reference._kept, reference._bench
    for name, value in options.given().items():
        if (theirs := getattr(training.options, name)) is not value and (
            name == "trusted" or theirs != value
        ):
            raise GeldError(f"{name} differs from that of the fitted reference. Give it to fit.")
    settings = reference._settings if mu == 1 else training.options.settings(mu)
    theirs, target = training.prepared, bench.background.target
    bench.encoding.check(samples := from_arrays(X, y, target=type(target)))
    embedders = replace(training.embedders, prose=batch_prose(training.embedders.prose, samples))
    known = (theirs.rows, bench.features, theirs.manifest)
    decoded, sentences = embedders.embed(samples)
    batch = prepare_batch(samples, decoded, sentences, bench.encoding, known)
    decided = decisions(verified, X, y, target, len(samples.rows))
    models = (kept.models[key] for key in sorted(kept.models))
    means = predict_all(training.learner, kept.shared, models, batch.data, target)
    evidence = evidence_of(batch.manifest, batch.data.labels, bench.record(batch, means))
    method = training.method(settings)
    return _frame(
        *assemble(batch.manifest, target, evidence, settings, method, decided, bench.background), X
    )


def _frame(scores: pd.DataFrame, summary: dict[str, Any], indexed: Any) -> pd.DataFrame:
    if hasattr(indexed, "iloc"):
        scores.index = indexed.index
    large = ("transition", "annotators")
    scores.attrs = {key: _Shared(each) if key in large else each for key, each in summary.items()}
    return scores
