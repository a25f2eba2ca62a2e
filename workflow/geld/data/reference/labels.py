"""Reads a batch's labels by the classes, tags or range of its reference.

A batch may be too small to show its own separator or decimal mark, and may spell a class otherwise.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from geld.base.text import as_text, cell_text, listing, normalise
from geld.base.values import whole_number
from geld.core.targets.base import Target
from geld.core.targets.multilabel import cells as tags
from geld.data.encoders.spellings import TRUTH_VALUES, NumberReader
from geld.data.samples import Samples

UNSEEN = "class not in the reference"


def read_like_reference(samples: Samples, target: Target, theirs: "pd.Series[Any]") -> None:
    """Rewrites the labels of the samples. `theirs` are those of the reference's scored rows."""
    written, labels = samples.written_labels, samples.rows["label"]
    has_texts = written is not None and written.dtype.kind == "O" and not tags.has_lists(written)
    if not samples.usable.any():
        return
    if target.task == "regression":
        if written is not None and has_texts:
            values = NumberReader.fitted(theirs.to_numpy(dtype=float))(written)[:, 0]
            samples.rows["label"] = labels.mask(labels.notna() & np.isfinite(values), values)
            samples.warnings = [each for each in samples.warnings if " was read as " not in each]
        return
    resolve = _resolver(target.classes)
    if target.task == "multilabel":
        if written is not None and has_texts and _lacks_tags(labels, resolve):
            labels = _split_again(samples, as_text(written), resolve)
        samples.rows["label"] = labels.map(
            lambda row: tags.in_order(_respelt(tag, resolve) for tag in row), na_action="ignore"
        )
    else:
        spellings = {cell: _respelt(cell, resolve) for cell in labels.dropna().unique()}
        if any(new is not old for old, new in spellings.items()):
            samples.rows["label"] = as_text(labels.astype(object).map(spellings))
    _leave_out_unseen(samples, target)


Resolve = Callable[[str], str | None]
"""Gives the reference's name for a class or tag, or None if it has no such name."""


def _resolver(names: list[str]) -> Resolve:
    """Case, spacing and the spelling of a truth value are ignored, unless they tell names apart."""
    is_binary = {TRUTH_VALUES.get(normalise(name)) for name in names} == {"0", "1"}

    def key(name: str) -> str:
        plain = whole_number(normalise(name))
        return TRUTH_VALUES.get(plain, plain) if is_binary else plain

    alike = defaultdict(list)
    for name in names:
        alike[key(name)].append(name)
    exact = set(names)

    def resolve(name: str) -> str | None:
        if name in exact:
            return name
        found = alike.get(key(name), [])
        return found[0] if len(found) == 1 else None

    return resolve


def _respelt(cell: Any, resolve: Resolve) -> Any:
    """The cell itself, which may be a number, unless the reference spells it otherwise."""
    text = cell_text(cell)
    name = resolve(text)
    return cell if name is None or whole_number(name) == whole_number(text) else name


def _lacks_tags(labels: "pd.Series[Any]", resolve: Resolve) -> bool:
    return any(resolve(tag) is None for tag in tags.tags_in(labels.dropna()))


def _split_again(samples: Samples, texts: "pd.Series[str]", resolve: Resolve) -> "pd.Series[Any]":
    """Splits the texts at the separator that leaves the fewest rows with an unknown tag."""
    labels = samples.rows["label"]
    distinct = texts[labels.notna().to_numpy()].unique().tolist()

    def unknown(separator: str) -> int:
        sample = distinct[:: max(len(distinct) // 2000, 1)]
        return sum(None in map(resolve, tags.split_tags(text, separator)) for text in sample)

    separator = min([tags.separator_of(distinct), *tags.ALL_SEPARATORS], key=unknown)
    if separator == tags.separator_of(distinct):
        return labels
    samples.warnings = [each for each in samples.warnings if each != tags.SPLIT_AT_SPACES]
    lists = {text: tags.split_tags(text, separator) for text in distinct}
    return pd.Series([lists.get(text) for text in texts], labels.index, dtype=object)


def _leave_out_unseen(samples: Samples, target: Target) -> None:
    known = {*target.classes, *map(whole_number, target.classes)}
    codes, texts = pd.factorize(as_text(samples.rows["label"]))
    unseen = [
        [name for name in target.names_in(text) if not known & {name, whole_number(name)}]
        for text in texts
    ]
    rows = np.array(list(map(bool, unseen)))[codes] & samples.usable
    if rows.any():
        names = sorted({name for code in np.unique(codes[rows]) for name in unseen[code]})
        samples.leave_out(rows, UNSEEN)
        samples.warnings.append(
            f"The reference lacks the classes {listing(names)}. Their rows ({rows.sum():,}) are "
            "not scored, and their suggested_label is the reference's nearest."
        )
