"""The public functions that score rows: `score`, `fit`, `load` and `select`."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from geld.api.messages import in_python, python_errors, warn
from geld.api.run.arguments import Arguments
from geld.api.run.fitted import Fitted, load_fitted
from geld.api.run.frames import finished, index_of
from geld.api.run.inputs import given_models, read_rows
from geld.api.run.scoring import (
    fit_reference,
    predict_batch,
    predict_rows,
    read_labelled,
    reference_for,
)
from geld.api.run.training import Training
from geld.api.run.verified import decisions
from geld.base.errors import GeldError
from geld.base.hardware.threads import limited_to
from geld.base.progress import report, showing_progress
from geld.base.settings import Device
from geld.base.text import as_text
from geld.core.targets import TaskName
from geld.data.manifest import Manifest
from geld.data.sources.frames import column_names
from geld.detect.selection import count_of, select_scored


class Sized(Protocol):
    """A frame of any library, a `Dataset`, a tensor, or a list of texts or images."""

    def __len__(self) -> int: ...


class Model(Protocol):
    """A scikit-learn estimator or pipeline."""

    def fit(self, X: Any, y: Any) -> Any: ...


Data = Sized | ArrayLike
Labels = str | int | Sized | ArrayLike
Columns = Hashable | Sequence[Hashable] | None
LearnerChoice = str | Mapping[str, Any] | Model | None
BackboneChoice = str | os.PathLike[str] | tuple[str | None, str | None] | None


def score(
    X: Data | None,
    y: Labels | None,
    *,
    task: TaskName = "classification",
    ignore: Columns = None,
    use: Columns = None,
    groups: Labels | None = None,
    learner: LearnerChoice = None,
    backbone: BackboneChoice = None,
    repeats: int = 5,
    folds: int = 6,
    mu: float | None = None,
    seed: int = 0,
    trusted: tuple[Data, Labels] | None = None,
    verified: "Mapping[Any, Any] | pd.Series[Any] | None" = None,
    probabilities: ArrayLike | pd.DataFrame | None = None,
    predictions: Iterable[ArrayLike | tuple[ArrayLike, ArrayLike]] | None = None,
    reference: tuple[Data, Labels] | Fitted | None = None,
    out: str | os.PathLike[str] | None = None,
    device: Device = "auto",
    cores: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Says how hard each row is, and whether its label is wrong. It trains in this process.

    Args:
        X: A pandas or polars frame or a Hugging Face ``Dataset``, with columns of any kind. Or an
            array, tensor or sparse matrix with a row for each sample. Or a list of texts, PIL
            images or paths of images.
        y: The name of the column of `X` that holds the labels. For tags and votes it may be a
            list of names, or a pattern such as ``"tag_*"``. Or the labels themselves, of any type
            or one-hot, which are matched to the rows by position.
        task: ``"classification"``; ``"regression"``, for a number a row; ``"multilabel"``, for a
            list of tags a row or a table of 0 and 1; or ``"votes"``, for a column for each
            annotator, with gaps, or a list of votes a row. Votes need no features, so `X` may be
            None, or a frame of ``task``, ``worker`` and the column that `y` names.
        ignore: Columns of `X` that are not features.
        use: Columns that stay features, even if they look like ids or seem to give the label away.
        groups: A value for each row, or a column's name. Rows with equal values stay in one fold.
        learner: A learner's name such as ``"linear"``, an entry of the config's ``learners`` such
            as ``{"kind": "fine_tune", "blocks": "all"}``, or a scikit-learn model. A pipeline that
            encodes texts or columns itself gets the raw rows, and any other model gets our
            encoding of them. By default the learner suits `X`.
        backbone: What embeds the images in `X` or, if it has none, its prose: a Hugging Face id,
            a folder, or ``"none"`` to use the pixels or the words alone. A pair names one for the
            images and one for the prose. The defaults are ``facebook/dinov2-small`` and
            ``sentence-transformers/all-MiniLM-L6-v2``.
        repeats: K, the number of independent splits.
        folds: M, the number of folds in each split.
        mu: The weight of the variance in ``geld = bias + mu * variance``. By default it is 1, or
            that of a fitted `reference`.
        seed: The root of all random streams.
        trusted: ``(X, y)`` of further samples whose labels are known to be right.
        verified: The true label of each row that a person has checked, by the row's ``id`` or by
            its value in the index of `X`. If those could be confused, give a Series with the whole
            index of `X`. None is no answer. If the last call had the same data and options, and
            at most 2**24 rows times classes, nothing is trained again.
        probabilities: One model's out-of-sample probabilities, in place of training: an (N, C)
            array whose columns are the sorted classes, or a frame with the classes as headings.
            `X` may then be None. ``variance`` is empty, since it takes several models.
        predictions: Several models' outputs, in place of training. Each item is a pair: the
            model's probabilities for all rows (for regression, its numbers), and a mask or the
            positions of the rows that it did not learn from. Outputs that are out-of-sample for
            every row need no second part. Items are read one at a time.
        reference: ``(X, y)`` to train on in place of these rows, or a `Fitted`, whose options then
            hold. Labels may be missing, or `y` None. If the rows are a test set, a person must
            check each flag: dropping what a model disputes inflates its test score.
        out: A folder for the results, with a copy of the data, for `review` and `apply`. The
            decisions that are already in it refine the scores.
        device: Where networks run. ``"auto"`` takes a GPU if there is one that works.
        cores: How many cores to use. By default all.
        progress: Whether to show the progress on standard error.

    Returns:
        A row for each row of `X`, with its index if it has one. The main columns are:

        - ``id`` and ``label``: the row's position, and its given label.
        - ``bias``, ``variance`` and ``geld``: the paper's measure, where higher is harder.
          ``rank`` counts from the hardest row, and ``band`` is easy, medium or hard.
        - ``error_probability``: the chance that the label is wrong. ``flagged`` marks the rows
          that are worth a check, and ``suggested_label`` is what each might be instead.
        - ``best_label``: the label to train on, and ``best_label_probability`` its chance.
        - ``check_order``: the order in which checking rows improves the labels most.
          ``audit_order`` is a random order, whose first rows measure the share of wrong labels.
        - ``outlier`` and ``outlier_score``: whether the row belongs to no class, and how clearly.
        - ``slice``: the place, from 1, of the row's slice in ``attrs["slices"]``, if it is in one.
        - ``duplicate_group``: a number that copies of one row share.
        - ``verified``: whether a person has checked the row. ``note``: why it has no score.

        ``attrs`` holds the summary. docs/reference/formats.md describes it, and every column.

    Raises:
        GeldError: If the data or an argument cannot be used. It is a ``ValueError``.

    Warns:
        GeldWarning: For each thing in the data that may make the scores mislead.

    Examples:
        >>> import geld
        >>> from sklearn.datasets import load_iris
        >>> flowers = load_iris(as_frame=True).frame
        >>> flowers.loc[7, "target"] = 2
        >>> scores = geld.score(flowers, "target", repeats=1)
        >>> scores.nlargest(1, "error_probability")[["label", "suggested_label", "flagged"]]
           label  suggested_label  flagged
        7      2                0     True
    """
    with _running(cores, progress):
        arguments = Arguments(
            learner, repeats, folds, groups, trusted, seed, backbone, task, device, ignore, use
        )
        given = given_models(probabilities, predictions)
        if out is not None and verified is not None:
            raise GeldError("with out=, the checked rows are those of the folder's review.")
        if reference is None:
            options = arguments.options(mu)
            samples = read_labelled(X, y, arguments, options, given)
        elif given is not None:
            raise GeldError("reference cannot go with given models, which replace all training.")
        elif X is None:
            raise GeldError("with a reference, give X.")
        else:
            reference, options = reference_for(reference, arguments, mu)
            samples = read_rows(X, y, options, is_batch=True)
        index = index_of(y if X is None else X, len(samples.rows))
        with ExitStack() as stack:
            if out is not None:
                from geld.api.run.folder import FolderRun

                folder = stack.enter_context(
                    FolderRun.of(
                        out, X, y, groups, samples, options, is_batch=reference is not None
                    )
                )
            if reference is None:
                training = Training.of(samples, arguments, options, given)
                target = training.prepared.rows.target
            else:
                target = reference._reference.rows.target
            decided = decisions(verified, index, y, target, samples)
            if reference is None:
                predicted = predict_rows(training, recall=verified is not None or out is not None)
            else:
                predicted = predict_batch(samples, reference, options)
            scores, summary = (
                predicted.scores(decided) if out is None else folder.write(predicted, device)
            )
        summary["warnings"] = list(map(in_python, summary["warnings"]))
        scores = finished(scores, summary, index, samples)
    warn(summary["warnings"])
    return scores


def fit(
    X: Data,
    y: Labels,
    *,
    task: TaskName = "classification",
    ignore: Columns = None,
    use: Columns = None,
    groups: Labels | None = None,
    learner: LearnerChoice = None,
    backbone: BackboneChoice = None,
    repeats: int = 5,
    folds: int = 6,
    mu: float = 1.0,
    seed: int = 0,
    trusted: tuple[Data, Labels] | None = None,
    device: Device = "auto",
    cores: int | None = None,
    progress: bool = True,
) -> Fitted:
    """Trains on a reference and keeps the models, to judge any number of later batches.

    The arguments are those of `score`, and the labels may be noisy.

    Returns:
        The models. Pass them to `score` as ``reference=``, or keep them with their ``save``.

    Examples:
        >>> import geld
        >>> from sklearn.datasets import load_iris
        >>> X, y = load_iris(return_X_y=True)
        >>> fitted = geld.fit(X[::2], y[::2], repeats=1)
        >>> geld.score(X[1::50], None, reference=fitted)["suggested_label"].tolist()
        [0, 1, 2]
    """
    with _running(cores, progress):
        arguments = Arguments(
            learner, repeats, folds, groups, trusted, seed, backbone, task, device, ignore, use
        )
        fitted = fit_reference(X, y, arguments, mu)
    warn(fitted._reference.manifest.warnings)
    return fitted


def load(path: str | os.PathLike[str], *, device: Device = "auto") -> Fitted:
    """Reads the file that `Fitted.save` wrote.

    Nothing is unpickled. The file can hold only arrays, and objects of geld, scikit-learn and
    LightGBM.

    Raises:
        GeldError: If it is another file, or from a version of geld that trains in another way.
    """
    with python_errors():
        return load_fitted(Path(path).expanduser(), device)


def select(
    X: Data, y: Labels, size: int | float, *, scores: pd.DataFrame | None = None, **options: Any
) -> NDArray[np.int64]:
    """Chooses the rows to train on, when only a part of them can be used.

    It leaves out flagged rows and outliers, covers each class and each kind of row in it, and
    leans towards hard rows as `size` grows.

    Args:
        X: The data, as `score` takes it.
        y: The labels or the name of their column, as `score` takes them.
        size: The number of rows as an ``int``, or their share as a ``float`` such as 0.2.
        scores: What `score` returned for this data, whose task and ignored columns then hold.
            Without it, the data is scored first.
        **options: Those of `fit`, such as ``task`` or ``ignore``.

    Returns:
        The positions of the chosen rows in ascending order, as ``iloc`` and ``Dataset.select``
        take them.

    Examples:
        >>> import geld
        >>> from sklearn.datasets import load_iris
        >>> X, y = load_iris(return_X_y=True)
        >>> y[geld.select(X, y, 6, repeats=1)].tolist()
        [0, 0, 1, 1, 2, 2]
    """
    with _running(options.pop("cores", None), options.pop("progress", True)):
        if scores is not None:
            options = _options_of(scores, X) | options
        mu, arguments = options.pop("mu", None), Arguments.of(options)
        settings = arguments.options(mu)
        samples = read_labelled(X, y, arguments, settings)
        count_of(size, len(samples.rows))
        training = Training.of(samples, arguments, settings)
        prepared, warnings = training.prepared, []
        if scores is None:
            scores, summary = predict_rows(training, recall=True).scores({})
            warnings = summary["warnings"]
        elif not _are_scores_of(scores, prepared.manifest, index_of(X, len(samples.rows))):
            raise GeldError("scores must be what geld.score returned for this data, in its order.")
        report("Choosing")
        count = prepared.rows.n_scored
        strata = prepared.rows.target.strata(prepared.data.labels[:count])
        rows = select_scored(scores, training.vectors[:count], strata, size)
    warn(warnings)
    return rows.astype(np.int64)


def _options_of(scores: pd.DataFrame, X: Any) -> dict[str, Any]:
    """The task that these scores were made for, and the columns that were no features."""
    uses = {each["name"]: each["use"] for each in scores.attrs.get("columns", [])}
    ignored = [name for name in column_names(X) if uses.get(name) in ("ignored", "group")]
    return {"task": scores.attrs.get("task", "classification"), "ignore": ignored}


def _are_scores_of(scores: pd.DataFrame, manifest: Manifest, index: "pd.Index[Any] | None") -> bool:
    """Ids are only positions, so it takes the labels and the index to notice shuffled data."""
    if not {"id", "label", "geld", "flagged", "outlier", "error_probability"} <= set(scores):
        return False
    has_own_index = not scores.index.equals(pd.RangeIndex(len(scores)))
    if index is not None and has_own_index and not index.equals(scores.index):
        return False
    return (
        np.array_equal(scores["id"], manifest.rows["id"])
        and np.array_equal(scores["geld"].notna(), manifest.scored)
        and np.array_equal(_label_codes(scores), _label_codes(manifest.rows))
    )


def _label_codes(rows: pd.DataFrame) -> NDArray[np.intp]:
    """Numbers the labels in the order of their first rows, however they are spelt."""
    return pd.factorize(as_text(rows["label"]))[0]


@contextmanager
def _running(cores: int | None, progress: bool) -> Iterator[None]:
    if cores is not None and not (isinstance(cores, Integral) and cores >= 1):
        raise GeldError(f"cores must be a whole number, one or more, but is {cores!r}.")
    with ExitStack() as stack:
        stack.enter_context(python_errors())
        if cores is not None:
            stack.enter_context(limited_to(int(cores)))
        if progress:
            stack.enter_context(showing_progress())
        yield
