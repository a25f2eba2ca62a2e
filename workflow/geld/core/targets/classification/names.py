"""The classes among a column's cells, and what is wrong or odd about them."""

import re
import shlex
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers
from geld.base.errors import GeldError, suggest
from geld.base.files import natural_order
from geld.base.limits import MOST_CLASSES, MOST_PROBABILITIES, check_size
from geld.base.text import as_text, listing, normalise
from geld.base.values import MISSING, parse_numbers, whole_number

_MAY_BE_MISSING = MISSING | {"-1", "-99", "-100", "-999", "-9999", "skip", "skipped", "cancelled"}
_NO_LABEL = re.compile(r"_*((no|not|un|without)[ _-]?(label+(s|ed)?|annotat(ed|ions?))|unsup)_*")
_JOINER = re.compile(r"\s*(?:[|;,\uff5c\uff1b\uff0c\u3001]|#(?=[^\s#]))\s*")


def says_no_label(name: str) -> bool:
    """Whether a name such as `no_label` or `_unlabeled` says that its rows have none."""
    return bool(_NO_LABEL.fullmatch(normalise(name)))


def find_classes(cells: "pd.Series[Any]") -> tuple[Array, Integers]:
    """The classes as text, in natural order, and each row's position among them."""
    codes, written = pd.factorize(as_text(cells))
    classes = sorted(written.tolist(), key=natural_order)
    if len(classes) < 2:
        raise GeldError(f"the rows have only the class {classes[0]!r}. At least two are needed.")
    codes = pd.Index(classes).get_indexer(written)[codes]
    _refuse_tags(classes, np.bincount(codes))
    _refuse_continuous(classes, np.bincount(codes))
    if len(classes) > MOST_CLASSES:
        raise GeldError(
            f"the rows have {len(classes):,} classes, and the limit is {MOST_CLASSES:,} classes. "
            "Merge the rare ones, or score a part at a time."
        )
    check_size(len(classes) * len(codes), MOST_PROBABILITIES, "rows times classes")
    # Text of a fixed width would make every name as long as the longest.
    return np.array(classes, dtype=object), codes


def positions_among(classes: Array, cells: "pd.Series[Any]", whose: str) -> Integers:
    """Each cell's position among the classes. `whose` names the rows if one is unknown."""
    texts, names = as_text(cells), list(enumerate(map(str, classes.tolist())))
    places = {whole_number(name): at for at, name in names} | {name: at for at, name in names}
    rows, written = pd.factorize(texts)
    found = [places.get(text, places.get(whole_number(text), -1)) for text in written]
    codes: Integers = np.array(found, dtype=np.int64)[rows]
    if (codes < 0).any():
        unknown = texts.iloc[int(codes.argmin())]
        raise GeldError(
            f"the {whose} label {unknown!r} is not in the input. "
            + suggest(unknown, classes.tolist())
        )
    return codes


def class_warnings(classes: Array, labels: Integers) -> list[str]:
    warnings = _doubtful(classes.tolist(), np.bincount(labels, minlength=len(classes)))
    warnings += alike_warnings(classes.tolist(), "classes")
    if len(values := _numeric(classes.tolist())) > 20 and np.ptp(values) != len(values) - 1:
        warnings.append(
            f"The labels are {len(values):,} different numbers, and each counts as a class. If "
            "they are measurements, give --task regression."
        )
    return warnings


def alike_warnings(names: list[str], what: str) -> list[str]:
    alike = defaultdict(list)
    for name in names:
        alike[normalise(name)].append(name)
    sets = [listing(each) for each in alike.values() if len(each) > 1]
    if not sets:
        return []
    more = " and more" if len(sets) > 10 else ""
    return [
        "These labels differ only in case, spacing or Unicode form, and count as different "
        f"{what}: {'; '.join(sets[:10])}{more}."
    ]


def _doubtful(classes: list[str], counts: Integers) -> list[str]:
    """Warns of labels that may stand for no label, or for several."""
    warnings, known = [], set(classes)
    doubted = [
        at
        for at, name in enumerate(classes)
        if whole_number(normalise(name)) in _MAY_BE_MISSING or says_no_label(name)
    ]
    if doubted and len(classes) > 2:  # Of just two, as with -1 and 1, each is a class.
        names = [classes[at] for at in doubted]
        flags = " ".join(f"--missing-label={shlex.quote(name)}" for name in names[:5])
        warnings.append(
            f"{counts[doubted].sum():,} rows are labelled {listing(names)}, which was taken for a "
            f"class. If it means no label, give {flags}."
        )
    parts = {name: set(_JOINER.split(name)) for name in classes}
    if tagged := [name for name, tags in parts.items() if len(tags) > 1 and tags <= known]:
        warnings.append(
            f"Labels such as {listing(tagged, 2)} join other labels, and each counts as a class of "
            "its own. If they are tags, give --task multilabel."
        )
    return warnings


def _numeric(classes: list[str]) -> Floats:
    """The classes' values if there are many and nearly all are numbers, and else none."""
    numbers = parse_numbers(pd.Series(list(map(normalise, classes)), dtype=str))
    values = numbers.with_comma if numbers.comma_votes > 0 else numbers.with_point
    enough = numbers.count > max(0.9 * len(classes), 5)
    return np.unique(values[np.isfinite(values) & enough])


def _refuse_tags(classes: list[str], counts: Integers) -> None:
    """Refuses classes that look like joined tags, whose names turn up in any position.

    In a path such as `animal|dog`, or in `Paris, France`, each name keeps to its own position.
    """
    parts = [_JOINER.split(name) for name in classes]
    joined = np.array([len(each) > 1 for each in parts])
    leading = {each[0] for each in parts if len(each) > 1 and not each[0].isdecimal()}
    mixed = any(leading.intersection(each[1:]) for each in parts) and len(set(map(len, parts))) > 1
    if mixed and joined.sum() >= 3 and counts[joined].sum() >= 0.1 * counts.sum():
        raise GeldError(
            f"labels such as {listing([classes[at] for at in np.flatnonzero(joined)], 2)} look "
            "like lists of tags. Give --task multilabel. If each is one class, "
            "join its parts with another sign, such as +."
        )


def _refuse_continuous(classes: list[str], counts: Integers) -> None:
    values = _numeric(classes)
    numeric, measured = bool(len(values)), False
    if len(values) > 20 and (values % 1 != 0).any():
        # Codes such as 250.1 are few and far apart. Rounded measurements fill their range.
        dense = 2 * len(values) * min(np.diff(values).min(), 0.5) > np.ptp(values)
        measured = bool(dense or counts.mean() < 20)
    # Classes are numbered without a gap from 0 or 1, which measurements hardly are.
    numbered = numeric and values[0] in (0, 1) and (np.diff(values) == 1).all()
    scattered = len(values) > 50 and counts.mean() < 5 and not numbered
    too_many = len(classes) > MOST_CLASSES and counts.mean() >= 1.5
    if measured or (not too_many and (scattered or len(classes) > max(counts.sum() / 2, 5))):
        cause = (
            "a continuous target. Give --task regression"
            if numeric and not numbered
            else "ids or free text. Choose another column, or for lists of tags --task multilabel"
        )
        raise GeldError(
            f"{counts.sum():,} rows have {len(classes):,} different labels, such as "
            f"{listing(classes[:3])}, which looks like {cause}."
        )
