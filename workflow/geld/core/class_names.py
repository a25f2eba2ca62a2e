"""The classes among a column's cells, and what is wrong or odd about them."""

import re
import shlex
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers
from geld.base.errors import GeldError, suggest
from geld.base.files import natural
from geld.base.limits import MOST_CLASSES, MOST_PROBABILITIES, check_size
from geld.base.text import as_text, listing, normalise
from geld.base.values import MISSING, parse_numbers, whole_number

_MAY_BE_MISSING = MISSING | {"-1", "-99", "-100", "-999", "-9999", "unlabeled", "unlabelled"}


def find_classes(cells: "pd.Series[Any]") -> tuple[Array, Integers]:
    """The classes as text, in natural order, and each row's position among them."""
    codes, written = pd.factorize(as_text(cells))
    classes = sorted(written.tolist(), key=lambda name: (natural(name), name))
    if len(classes) < 2:
        raise GeldError(f"the rows have only the class {classes[0]!r}. At least two are needed.")
    codes = pd.Index(classes).get_indexer(written)[codes]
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
    alike = defaultdict(list)
    for name in classes.tolist():
        alike[normalise(name)].append(name)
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
    return warnings


def _doubtful(classes: list[str], counts: Integers) -> list[str]:
    """Labels that may be no classes at all."""
    warnings, known = [], set(classes)
    doubted = [at for at, n in enumerate(classes) if whole_number(normalise(n)) in _MAY_BE_MISSING]
    if doubted and len(classes) > 2:  # Of just two, as with -1 and 1, each is a class.
        names = [classes[at] for at in doubted]
        flags = " ".join(f"--missing-label={shlex.quote(name)}" for name in names[:5])
        warnings.append(
            f"{counts[doubted].sum():,} rows are labelled {listing(names)}, which was taken for a "
            f"class. If it means no label, give {flags} (in Python, set it to None)."
        )
    parts = {name: set(re.split(r"\s*[|;,]\s*", name)) for name in classes}
    if tagged := [name for name, tags in parts.items() if len(tags) > 1 and tags <= known]:
        warnings.append(
            f"Labels such as {listing(tagged, 2)} join other labels, and each counts as a class of "
            "its own. If this is multilabel data, score one tag at a time, as a column of 0 and 1."
        )
    return warnings


def _numeric(classes: list[str]) -> Floats:
    """The classes' values if there are many and nearly all are numbers, and else none."""
    numbers = parse_numbers(pd.Series(list(map(normalise, classes)), dtype=str))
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
    # Classes are numbered without a gap from 0 or 1, which measurements hardly are.
    numbered = numeric and values[0] in (0, 1) and (np.diff(values) == 1).all()
    scattered = len(values) > 50 and counts.mean() < 5 and not numbered
    too_many = len(classes) > MOST_CLASSES and counts.mean() >= 1.5
    if measured or (not too_many and (scattered or len(classes) > max(counts.sum() / 2, 5))):
        cause = "a continuous target" if numeric and not numbered else "ids or free text"
        raise GeldError(
            f"{counts.sum():,} rows have {len(classes):,} different labels, such as "
            f"{listing(classes[:3])}, which looks like {cause}. GELD scores classes: choose "
            "another column, or cut this one into bands."
        )
