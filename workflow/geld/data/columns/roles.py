"""The columns of a table that the flags name."""

from pathlib import Path

import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text, listing, normalise
from geld.data.readers.grid import Table, fits_pattern
from geld.data.readers.splits import is_split
from geld.data.readers.tables import find_column
from geld.data.settings import Score


def named_roles(table: Table, settings: Score, path: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the role of each column that a flag names, and one column for each role."""
    roles: dict[str, str] = {}
    columns = {}
    wanted = [(role, getattr(settings, role)) for role in ("id", "annotator", "group", "image")]
    for role, name in [*wanted, *(("ignore", name) for name in settings.ignore)]:
        if name is None:
            continue
        try:
            column = columns[role] = find_column(table, name, f"--{role}")
        except GeldError:
            # What only training needs, a batch may lack.
            lenient = path != settings.input or (settings.reference and role != "id")
            if role == "image" or not lenient:
                raise
            continue
        roles.setdefault(column, "ignored" if role == "ignore" else role)
    patterns = settings.label_names or ["label"]
    if settings.reference and not any(
        fits_pattern(n, p) for n in table.frame.columns for p in patterns
    ):
        return roles, columns
    labels = _label_columns(table, settings, roles)
    return dict.fromkeys(labels, "label") | roles, {"label": labels[0]} | columns


def _label_columns(table: Table, settings: Score, taken: dict[str, str]) -> list[str]:
    """The columns that --label names. A pattern passes over those that have another role."""
    found = []
    for name in settings.label_names or ["label"]:
        fitting = [each for each in table.frame.columns if fits_pattern(each, name)]
        if "*" in name and name not in fitting and set(fitting) - taken.keys():
            found += [each for each in fitting if each not in taken]
        elif role := taken.get(column := find_column(table, name, "--label")):
            flag = "ignore" if role == "ignored" else role
            raise GeldError(f"column '{column}' is the label, so it cannot be --{flag} too.")
        else:
            found.append(column)
    found = sorted(set(found), key=list(table.frame.columns).index)
    if len(found) > 1 and not settings.target.several_columns:
        raise GeldError(
            f"--label names the columns {listing(found, 3)}. If they are tags, give --task "
            "multilabel, and if they are several people's votes, --task votes."
        )
    if len(found) > 1 and settings.annotator:
        raise GeldError("with --annotator each line has one vote, so --label names one column.")
    return found


def split_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that say which rows are for training and which for testing."""
    return [
        name
        for name in frame.columns
        if normalise(name) in ("split", "set", "subset")
        and all(map(is_split, as_text(frame[name]).unique()))
    ]


def text_columns(table: Table, settings: Score, roles: dict[str, str]) -> list[str]:
    names = list(dict.fromkeys(find_column(table, name, "--text") for name in settings.text))
    for name in filter(roles.__contains__, names):
        raise GeldError(f"column '{name}' is no feature ({roles[name]}), so it cannot be --text.")
    return names
