"""The classes of an input, and what is wrong or odd about its labels and ids."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from geld.arrays import Array, Floats, Integers
from geld.errors import GeldError, suggest
from geld.files import natural
from geld.inputs.limits import MOST_CLASSES, MOST_PROBABILITIES, check_size
from geld.inputs.samples import Samples
from geld.inputs.text import as_text, fold, is_blank, listing
from geld.inputs.values import parse_numbers


def check_samples(samples: Samples, trusted: Samples | None, folds: int) -> tuple[Array, Integers]:
    """The classes, and the labels of the usable rows of both. Needs no features, so it is quick."""
    _check_ids(samples.rows)
    if not samples.usable.any():
        notes = samples.rows["note"].value_counts().items()
        reasons = ", ".join(f"{note} ({count:,})" for note, count in notes)
        raise GeldError(f"no row can be scored: {reasons}.")
    classes, labels = _encode_labels(samples.rows.loc[samples.usable, "label"], folds)
    if trusted is None:
        return classes, labels
    if trusted.kind != samples.kind:
        raise GeldError(f"the input holds {samples.kind}, but the trusted set {trusted.kind}.")
    if not trusted.usable.any():
        raise GeldError("the trusted set has no row with both a label and features.")
    verified = _encode_trusted(trusted.rows.loc[trusted.usable, "label"], classes)
    return classes, np.concatenate([labels, verified])


def _check_ids(rows: pd.DataFrame) -> None:
    if (
        isinstance(rows["id"].dtype, np.dtype)
        and rows["id"].dtype.kind in "iu"
        and rows["id"].is_unique
    ):
        return
    ids = as_text(rows["id"])
    blank = is_blank(ids)
    if (unnamed := blank & (rows["note"] == "")).any():
        raise GeldError(
            f"data row {unnamed.argmax() + 1} has no id. Fill it in, or leave --id out."
        )
    if len(repeated := ids[~blank & ids.duplicated()].unique()):
        raise GeldError(
            f"ids must be distinct, but these are repeated: {listing(repeated.tolist())}. "
            "For a column that several rows share, use --group."
        )


def _encode_labels(labels: "pd.Series[Any]", folds: int) -> tuple[Array, Integers]:
    """The classes as text, in natural order, and each row's position among them."""
    texts = as_text(labels)
    codes, written = pd.factorize(texts)
    classes = sorted(written.tolist(), key=lambda name: (natural(name), name))
    if len(classes) < 2:
        raise GeldError(f"the rows have only the class {classes[0]!r}. At least two are needed.")
    if len(texts) < folds:
        raise GeldError(f"{len(texts)} rows cannot fill {folds} folds. Lower --folds.")
    codes = pd.Index(classes).get_indexer(written)[codes]
    _refuse_continuous(classes, np.bincount(codes))
    check_size(len(classes), MOST_CLASSES, "classes")
    check_size(len(classes) * len(codes), MOST_PROBABILITIES, "rows times classes")
    return np.array(classes), codes


def _encode_trusted(labels: "pd.Series[Any]", classes: Array) -> Integers:
    texts = as_text(labels)
    codes = pd.Index(classes).get_indexer(pd.Index(texts))
    if (codes < 0).any():
        unknown = texts.iloc[int(codes.argmin())]
        raise GeldError(
            f"the trusted label {unknown!r} is not in the input. "
            + suggest(unknown, classes.tolist())
        )
    return codes


def label_warnings(
    classes: Array, labels: Integers, groups: Integers | None, folds: int
) -> list[str]:
    warnings = []
    alike = defaultdict(list)
    for name in classes.tolist():
        alike[fold(name)].append(name)
    if sets := [listing(names) for names in alike.values() if len(names) > 1]:
        warnings.append(
            "These labels differ only in case, spacing or Unicode form, and count as different "
            f"classes: {'; '.join(sets[:10])}{' and more' * (len(sets) > 10)}."
        )
    if len(values := _numeric(classes.tolist())) > 20 and np.ptp(values) != len(values) - 1:
        warnings.append(
            f"The labels are {len(values):,} different numbers, and each counts as a class. If "
            "they are measurements, cut them into bands."
        )
    units = labels if groups is None else np.unique(groups * len(classes) + labels) % len(classes)
    if small := classes[np.bincount(units, minlength=len(classes)) < folds].tolist():
        what = "rows" if groups is None else "separate rows or groups"
        warnings.append(
            f"These classes have fewer {what} than the {folds} folds, so their scores say little: "
            f"{listing(small)}."
        )
    return warnings


def unlabelled_split_warnings(labels: Array, splits: "pd.Series[str] | None") -> list[str]:
    """Published test sets often hide their labels behind one value, such as -1."""
    if splits is None:
        return []
    by_split = pd.Series(labels).groupby(splits.to_numpy()).agg(["first", "nunique", "size"])
    return [
        f"Every row of the split {name!r} has the label {label!r}. If that stands for no label, "
        "score the other splits alone."
        for name, label in by_split.query("nunique == 1 and size > 1")["first"].items()
    ]


def _numeric(classes: list[str]) -> Floats:
    """The classes' values if there are many and nearly all are numbers, and else none."""
    numbers = parse_numbers(pd.Series(list(map(fold, classes)), dtype=str))
    values = numbers.with_comma if numbers.comma_votes > 0 else numbers.with_point
    enough = numbers.count > max(0.9 * len(classes), 5)
    return np.unique(values[np.isfinite(values) & enough])


def _refuse_continuous(classes: list[str], counts: Integers) -> None:
    values = _numeric(classes)
    numeric, measured = bool(len(values)), False
    if len(values) > 20 and (values % 1 != 0).any():
        # Codes such as 250.1 are few and far apart. Rounded measurements fill their range.
        dense = 2 * len(values) * min(np.diff(values).min(), 0.5) > np.ptp(values)
        measured = bool(dense or counts.mean() < 20)
    scattered = len(values) > 50 and counts.mean() < 5
    if measured or scattered or len(classes) > max(counts.sum() / 2, 5):
        cause = "a continuous target" if numeric else "ids or free text"
        raise GeldError(
            f"{counts.sum():,} rows have {len(classes):,} different labels, such as "
            f"{listing(classes[:3])}, which looks like {cause}. GELD scores classes: choose "
            "another column, or cut this one into bands."
        )
