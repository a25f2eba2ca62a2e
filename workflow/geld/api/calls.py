"""The signatures of `score` and `fit`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from geld.base.errors import GeldError
from geld.base.settings import Device

if TYPE_CHECKING:
    import pandas as pd

    from geld.api.scoring import Fitted


def score(
    X: Any,
    y: Any,
    *,
    learner: Any = None,
    repeats: int = 5,
    folds: int = 6,
    mu: float | None = None,
    groups: Any = None,
    trusted: tuple[Any, Any] | None = None,
    seed: int = 0,
    verified: Mapping[int, Any] | None = None,
    backbone: str | tuple[str | None, str | None] | None = None,
    task: str = "classification",
    probabilities: Any = None,
    reference: "tuple[Any, Any] | Fitted | None" = None,
    device: Device = "auto",
) -> "pd.DataFrame":
    """How hard each row is, and whether its label is wrong. Trains in the calling process.

    Args:
        X: A frame with columns of any kind; an array, tensor or sparse matrix with a row for each
            sample; or a list of texts, PIL images or paths of images.
        y: The labels, of any type or one-hot. Rows are matched by position.
        learner: A learner's name such as ``"linear"``, or a scikit-learn model, which gets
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
        task: ``"classification"``; ``"regression"``, for a number a row; ``"multilabel"``, for a
            list of tags a row or a table of 0 and 1; or ``"votes"``, for a table with a column
            for each annotator, and gaps.
        probabilities: Out-of-sample probabilities, in place of training: an (N, C) array whose
            columns are the sorted classes, or a frame with the classes as headings. `X` may then
            be None. ``variance`` is empty, since it takes several models.
        reference: ``(X, y)`` to train on in place of these rows, or what `fit` returned, whose
            options then hold. Labels may be missing, or `y` None. If the rows are a test set, a
            person must check each flag: dropping what a model disputes inflates its test score.

    Returns:
        A row for each row of `X`, with its index if it has one, and the columns ``id``,
        ``label``, ``bias``, ``variance``, ``geld``, ``rank``, ``band``, ``error_probability``,
        ``flagged``, ``suggested_label``, ``duplicate_group``, ``note``, ``audit_order``,
        ``verified``, ``outlier_score``, ``outlier`` and ``slice``, then those of the task.
        ``attrs`` holds the summary, with its ``warnings``.

    Raises:
        ValueError: If the data or an argument cannot be used. The message names the cause.
    """
    from geld.api.arguments import Arguments
    from geld.api.scoring import score_batch, score_rows

    arguments = Arguments(learner, repeats, folds, groups, trusted, seed, backbone, task, device)
    if reference is None:
        return score_rows(X, y, arguments, mu, verified, probabilities)
    if probabilities is not None:
        raise GeldError("reference cannot go with probabilities, which replace all training.")
    return score_batch(X, y, arguments, mu, verified, reference)


def fit(
    X: Any,
    y: Any,
    *,
    learner: Any = None,
    repeats: int = 5,
    folds: int = 6,
    mu: float = 1.0,
    groups: Any = None,
    trusted: tuple[Any, Any] | None = None,
    seed: int = 0,
    backbone: str | tuple[str | None, str | None] | None = None,
    task: str = "classification",
    device: Device = "auto",
) -> "Fitted":
    """Trains on a reference and keeps the models, for any number of later batches.

    It takes what `score` takes, and the labels may be noisy. Pass the result to `score` as
    ``reference=``, which then trains nothing.
    """
    from geld.api.arguments import Arguments
    from geld.api.scoring import fit_reference

    arguments = Arguments(learner, repeats, folds, groups, trusted, seed, backbone, task, device)
    return fit_reference(X, y, arguments, mu)
