"""CSV files that are opened in spreadsheets, where text must not turn into a formula."""

from typing import Any

import pandas as pd

from geld.files import StrPath, atomic
from geld.inputs.grid import distinct_names
from geld.inputs.images import ImageRef
from geld.inputs.samples import Samples
from geld.inputs.text import as_text, fold

_RISKY = r"[=+\-@\t\r']"
_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"


def guard(texts: "pd.Series[str]") -> "pd.Series[str]":
    """An apostrophe before each text that a spreadsheet would run, or that starts with one."""
    return texts.mask(texts.str.match(_RISKY) & ~texts.str.fullmatch(_NUMBER), "'" + texts)


def unguard(text: str) -> str:
    return text.removeprefix("'")


def write_scores_csv(path: StrPath, scores: pd.DataFrame, samples: Samples, run_id: str) -> None:
    """The scores, empty columns for the reviewer, and the input's own columns."""
    columns: dict[str, Any] = {name: scores[name] for name in scores.columns}
    columns |= {"decision": "", "new_label": "", "row": scores.index, "run": run_id}
    ours = set(columns)
    names = list(columns)
    cells = list(columns.values())
    for name, column in samples.table.frame.items() if samples.table else ():
        key = fold(str(name))
        if samples.roles.get(str(name)) != key or key not in ours:
            first = column.iloc[0]
            if not isinstance(first, ImageRef) and pd.api.types.is_scalar(first):
                names.append(f"input_{name}" if key in ours else str(name))
                cells.append(column)
    header = guard(pd.Series(distinct_names(names), dtype=str))
    table = pd.DataFrame({name: _safe(each) for name, each in zip(header, cells, strict=True)})
    with atomic(path) as scratch:
        # The byte-order mark is what makes Excel read the file as UTF-8.
        table.to_csv(scratch, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def _safe(column: Any) -> Any:
    is_text = isinstance(column, pd.Series) and column.dtype.kind not in "biufmM"
    return guard(as_text(column)) if is_text else column
