"""The public Python functions."""

import math
import os
from collections.abc import Iterable, Mapping
from functools import partial
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from geld.base.arrays import Floats, Integers
from geld.base.errors import GeldError
from geld.core.classes import Classes
from geld.core.ensemble import Ensemble
from geld.core.measure import Variant, bias_and_variance, check_variant, log_of

if TYPE_CHECKING:
    import pandas as pd

    from geld.core.target import Target

# Wide enough for half precision, and for probabilities that were saved with few decimals.
_SUM_TOLERANCE = 0.02


class _Shared(list[Any]):
    """pandas copies `attrs` in every operation, which for a large matrix would take seconds."""

    def __deepcopy__(self, memo: object) -> "_Shared":
        return self


def decompose(
    probabilities: Iterable[ArrayLike],
    labels: ArrayLike,
    *,
    mu: float = 1.0,
    variance: Variant = "kl",
) -> "pd.DataFrame":
    """Bias, variance and GELD of each sample, from the predictions of several models.

    Args:
        probabilities: One (N, C) array of class probabilities for each model. They are read one
            at a time, so a generator keeps a single model's in memory. Probabilities are floored
            at 1e-12 and renormalised.
        labels: The N given labels, as column numbers from 0 to C - 1.
        mu: The weight of the variance: ``geld = bias + mu * variance``.
        variance: ``"kl"``, as in the code of the paper's authors, or ``"cross_entropy"``, as
            Eqs. 17-19 are printed.

    Returns:
        Columns ``bias``, ``variance`` and ``geld``, a row for each sample in the order given.
        Higher is harder. If `labels` is a Series, the result has its index.

    Raises:
        ValueError: If an argument is malformed. The message names the model and the row.
    """
    import pandas as pd  # Fold jobs import this package too, and have no use for pandas.

    from geld.data.from_python import plain

    check_variant(variance)
    if not (isinstance(mu, Real) and 0 <= float(mu) < math.inf):
        raise GeldError(f"mu must be a finite number, zero or more, but is {mu!r}.")
    given = _as_labels(plain(labels))
    ensemble = None
    for number, model in enumerate(probabilities):
        try:
            log_probs = log_of(_as_probabilities(plain(model)))
            if ensemble is None:
                ensemble = Ensemble(len(given), Classes.numbered(log_probs.shape[1]))
            ensemble.add(log_probs)
        except ValueError as error:
            raise GeldError(f"probabilities[{number}]: {error}") from None
    if ensemble is None:
        raise GeldError("probabilities is empty. Give one (N, C) array for each model.")
    mean = ensemble.mean()
    outside = np.flatnonzero((given < 0) | (given >= mean.shape[1]))
    if len(outside):
        raise GeldError(
            f"labels[{outside[0]}] is {given[outside[0]]}, but the probabilities have "
            f"{mean.shape[1]} columns. Number the classes from 0 to {mean.shape[1] - 1}."
        )
    parts = bias_and_variance(mean, given, variance)
    return pd.DataFrame(
        {"bias": parts.bias, "variance": parts.variance, "geld": parts.geld(mu)},
        index=labels.index if isinstance(labels, pd.Series) else None,
    )


def _as_labels(labels: ArrayLike) -> Integers:
    given = np.asarray(labels)
    if given.ndim != 1 or not len(given):
        raise GeldError(f"labels must hold one class a sample, but has shape {given.shape}.")
    if given.dtype.kind == "b" or (given.dtype.kind == "f" and (given == given.round()).all()):
        return given.astype(np.int64)
    if given.dtype.kind not in "iu":
        raise GeldError(
            f"labels must be integers with none missing, but are {given.dtype}. Give each "
            "label's column in the probabilities, such as np.searchsorted(model.classes_, y)."
        )
    return given


def _as_probabilities(model: ArrayLike) -> Floats:
    values = np.asarray(model, dtype=np.float64)
    if values.ndim != 2 or values.shape[1] < 2:
        raise GeldError(
            f"has shape {values.shape}, not (N, C) with a column for each of two or more "
            "classes. For a single model, pass [probabilities]."
        )
    sound = (values >= 0).all(axis=1) & (np.abs(values.sum(axis=1) - 1) <= _SUM_TOLERANCE)
    if not sound.all():
        row = int(sound.argmin())
        raise GeldError(
            f"row {row} has minimum {values[row].min():.3g} and sum {values[row].sum():.3g}, so "
            "it is not a probability distribution. Apply a softmax to logits."
        )
    return values


def score(
    X: Any,
    y: ArrayLike,
    *,
    learner: Any = None,
    repeats: int = 5,
    folds: int = 6,
    mu: float = 1.0,
    groups: ArrayLike | None = None,
    trusted: tuple[Any, ArrayLike] | None = None,
    seed: int = 0,
    verified: Mapping[int, Any] | None = None,
    backbone: str | tuple[str | None, str | None] | None = None,
    task: str = "classification",
) -> "pd.DataFrame":
    """How hard each row is, and whether its label is wrong. Trains in the calling process.

    Args:
        X: A frame with columns of any kind; an array, tensor or sparse matrix with a row for each
            sample; or a list of texts, PIL images or paths of images.
        y: The labels, of any type or one-hot. Rows are matched by position.
        learner: A learner's name such as ``"linear"``, or a scikit-learn classifier, which gets
            the encoded features, or an entry of the config's ``learners`` such as
            ``{"kind": "fine_tune", "blocks": "all"}``. By default it suits `X`.
        repeats: K, the number of independent splits.
        folds: M, the number of folds in each.
        mu: The weight of the variance: ``geld = bias + mu * variance``.
        groups: Rows with equal values stay in one fold.
        trusted: ``(X, y)`` of samples whose labels are verified.
        seed: The root of all random streams.
        verified: The true label of each row that a person has checked, by its ``id``. None is
            no answer. The rows that come first in ``audit_order`` measure the share of wrong
            labels. If the last call had the same data and options, and at most 2**24 rows times
            classes, its models' predictions are used again.
        backbone: What embeds the images in `X` or, if it has none, its prose: a Hugging Face id,
            a folder, or ``"none"`` to use the pixels or the words alone. A pair names one for the
            images and one for the prose. By default ``facebook/dinov2-small`` and
            ``sentence-transformers/all-MiniLM-L6-v2``.

    Returns:
        A row for each row of `X`, with its index if it has one, and the columns ``id``,
        ``label``, ``bias``, ``variance``, ``geld``, ``rank``, ``band``, ``error_probability``,
        ``flagged``, ``suggested_label``, ``duplicate_group``, ``note``, ``audit_order`` and
        ``verified``. ``attrs`` holds the summary, with its ``warnings``.

    Raises:
        ValueError: If the data or an argument cannot be used. The message names the cause.
    """
    from geld.base.seeds import Seeds
    from geld.base.validation import load_settings
    from geld.core.settings import Ensembling
    from geld.core.tasks import target_of
    from geld.data.embedding import Decoded
    from geld.data.from_python import from_arrays
    from geld.data.in_process import decode_to_tune, embed_sets
    from geld.data.labels import check_samples
    from geld.data.preparation import prepare
    from geld.data.prose import candidates
    from geld.detect.assembly import assemble, evidence_of, record_outliers
    from geld.learners.choice import default_learner, given_learner
    from geld.learners.recall import train_or_recall
    from geld.learners.targets import check_learner
    from geld.learners.training import task_of
    from geld.learners.tuning.learner import FineTune

    settings = load_settings(Ensembling, {"repeats": repeats, "folds": folds, "mu": mu})
    if not isinstance(seed, Integral) or seed < 0:
        raise GeldError(f"seed must be a whole number, zero or more, but is {seed!r}.")
    if trusted is not None and not (isinstance(trusted, tuple | list) and len(trusted) == 2):
        raise GeldError("trusted must be a pair (X, y).")
    check_learner(chosen := given_learner(learner), target := target_of(task))
    samples = from_arrays(X, y, groups=groups, target=target)
    checked = None if trusted is None else from_arrays(*trusted, target=target)
    if samples.kind == "images" or candidates(samples):  # Bad labels need not wait for embedding.
        check_samples(samples, checked, settings.folds)
    sets, cores = [*filter(None, (samples, checked))], os.cpu_count() or 1
    decoded: Decoded | None
    if isinstance(chosen, FineTune):
        decoded, sentences, embedding, start = decode_to_tune(sets, backbone)
        chosen = chosen.starting_from(start, "auto", cores)
    else:
        on_pixels = bool(chosen and chosen.needs_images)
        decoded, sentences, embedding = embed_sets(sets, backbone, on_pixels=on_pixels)
    prepared = prepare(samples, checked, settings.folds, decoded, sentences)
    rows, data = prepared.rows, prepared.data
    mixed = bool(data.embedded)
    chosen = chosen or default_learner(samples.kind, len(data), rows.target.width, mixed=mixed)
    if chosen.needs_images and data.features.ndim != 4:
        raise GeldError(f"'{learner}' needs X to be uint8 of shape (N, height, width, channels).")
    job = task_of(data, rows, None, "auto", cores)
    _refuse_other_index(verified, X)
    decided = _decided({} if verified is None else verified, rows.target, len(samples.rows))
    plan = (chosen, job, settings.repeats, settings.folds, Seeds(int(seed)))
    means = train_or_recall(*plan, recall=verified is not None)
    name = chosen.kind if isinstance(learner, str | Mapping | None) else type(learner).__name__
    method = {"learner": name, **embedding, "repeats": settings.repeats}
    method |= {"folds": settings.folds, "seed": int(seed)}
    evidence = evidence_of(prepared.ledger, data.labels, means)
    vectors = chosen.vectors(data.features) if isinstance(chosen, FineTune) else data.features
    record_outliers(prepared.ledger, rows.target, evidence, vectors)
    scores, summary = assemble(prepared.ledger, rows.target, evidence, settings, method, decided)
    if hasattr(X, "iloc"):
        scores.index = X.index
    scores.attrs = {
        k: _Shared(v) if k in ("transition", "annotators") else v for k, v in summary.items()
    }
    return scores


def _refuse_other_index(verified: Any, X: Any) -> None:
    """A Series that was cut from a shuffled frame has that frame's keys, which look like ids."""
    if not (hasattr(verified, "iloc") and hasattr(X, "iloc")) or verified.index.name == "id":
        return
    places = X.index.get_indexer_for(verified.index).tolist()
    if -1 not in places and places != verified.index.tolist():
        raise GeldError(
            "verified is a Series whose keys could be ids, which are positions, or from the index "
            "of X, which differs. Give a dict by the column id of the scores."
        )


def _decided(verified: Mapping[int, Any], target: "Target", n_rows: int) -> dict[int, str | None]:
    import pandas as pd

    from geld.base.text import as_text
    from geld.data.from_python import plain

    if not hasattr(verified, "items"):
        raise GeldError("verified must map the id of each checked row to its true label.")
    answers = {plain(row): plain(label) for row, label in verified.items()}
    for row in answers:
        if isinstance(row, bool) or not isinstance(row, Integral) or not 0 <= int(row) < n_rows:
            raise GeldError(
                f"verified has the key {row!r}, which is no id. The column id of the scores has "
                f"them: a row's position, from 0 to {n_rows - 1}."
            )
    cells = pd.Series(list(answers.values()), list(map(int, answers)), dtype=object)
    named = cells.dropna()
    target.encode(named, "verified")
    names = [target.spelt(text, partial(_name_among, target)) for text in as_text(named)]
    return dict(zip(named.index.tolist(), names, strict=True))


def _name_among(target: "Target", text: str) -> str:
    import pandas as pd

    from geld.core.class_names import positions_among

    return str(target.names[positions_among(target.names, pd.Series([text]), "verified")[0]])
