"""The target of an input, and what is wrong with its labels and ids."""

import shlex
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.text import as_text, is_blank, listing
from geld.core.targets.base import Target
from geld.data.samples import Samples


def check_samples(samples: Samples, trusted: Samples | None, folds: int) -> tuple[Target, Array]:
    """Checks ids and labels, and returns the target and the labels of both sets' usable rows.

    It needs no features, so it is quick.
    """
    if samples.stated is not None:
        return samples.stated.target, samples.rows["label"].to_numpy()
    check_ids(samples.rows)
    if not samples.usable.any():
        raise GeldError(f"no row can be scored: {samples.reasons}.")
    target, labels = samples.target.parse(samples.reading, samples.usable)
    if len(labels) < folds:
        raise GeldError(f"{len(labels)} rows cannot fill {folds} folds. Lower --folds.")
    if trusted is None:
        return target, labels
    if trusted.kind != samples.kind:
        raise GeldError(f"the input holds {samples.kind}, but the trusted set {trusted.kind}.")
    if not trusted.usable.any():
        raise GeldError("the trusted set has no row with both a label and features.")
    verified = target.encode(trusted.rows.loc[trusted.usable, "label"], "trusted")
    return target, np.concatenate([labels, verified])


def check_ids(rows: pd.DataFrame) -> None:
    if isinstance(rows["id"].dtype, np.dtype) and rows["id"].dtype.kind in "iu":
        numbers = rows["id"].to_numpy()
        if (numbers[1:] > numbers[:-1]).all() or rows["id"].is_unique:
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


def unlabelled_split_warnings(
    cells: "pd.Series[Any]", splits: "pd.Series[str] | None"
) -> list[str]:
    """Warns of a split whose rows all have one label, as test sets hide theirs behind -1."""
    if splits is None:
        return []
    by_split = as_text(cells).groupby(splits.to_numpy()).agg(["first", "nunique", "size"])
    return [
        f"Every row of the split {name!r} has the label {label!r}. If that stands for no label, "
        f"give --missing-label={shlex.quote(label)}, or score the other splits alone."
        for name, label in by_split.query("nunique == 1 and size > 1")["first"].items()
    ]
