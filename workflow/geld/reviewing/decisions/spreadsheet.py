"""CSV files that are opened in spreadsheets, where text must not turn into a formula."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geld.base.arrays import blocks
from geld.base.files import StrPath, atomic
from geld.base.hardware.threads import in_parallel
from geld.base.text import as_text, normalise
from geld.data.readers.grid import distinct_names
from geld.data.readers.images import ImageRef
from geld.data.samples import Samples
from geld.reviewing.decisions.records import Decision
from geld.reviewing.rows.vote_texts import partial_labels, vote_texts

VOTES_COLUMN = "given_votes"
_RISKY = tuple("=+-@\t\r'")
_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"


def guard(texts: "pd.Series[str]") -> "pd.Series[str]":
    """Puts an apostrophe before each text that a spreadsheet would run, or that starts with one."""
    risky = np.flatnonzero(texts.str.startswith(_RISKY))
    risky = risky[~texts.iloc[risky].str.fullmatch(_NUMBER)]
    if len(risky):
        texts = texts.copy()
        texts.iloc[risky] = "'" + texts.iloc[risky]
    return texts


def unguard(text: str) -> str:
    return text.removeprefix("'")


def write_scores_csv(
    path: StrPath,
    scores: pd.DataFrame,
    samples: Samples | None,
    run_id: str,
    decided: Sequence[Decision] = (),
) -> None:
    """Writes the scores, the reviewer's columns with what is `decided`, and the input's columns."""
    columns: dict[str, Any] = {name: scores[name] for name in scores.columns}
    if samples and (votes := vote_texts(samples, ": ", "; ")) is not None:
        columns[VOTES_COLUMN] = pd.Series(votes, dtype=str)
    added = {"decision": "", "new_label": "", "row": scores.index, "run": run_id}
    sheet = pd.DataFrame(added)
    if decided:
        rows = [each.row for each in decided]
        sheet.loc[rows, "decision"] = [each.action for each in decided]
        sheet.loc[rows, "new_label"] = [each.label for each in decided]
    columns |= {str(name): column for name, column in sheet.items()}
    ours = set(columns)
    names = list(columns)
    cells = list(columns.values())
    table, roles = (samples.table, samples.roles) if samples else (None, {})
    # A correction that was typed into one of these could not be noticed.
    left_out = partial_labels(samples) if samples else set()
    for name, column in table.frame.items() if table else ():
        key = normalise(str(name))
        if name not in left_out and (roles.get(str(name)) != key or key not in ours):
            first = column.iloc[0]
            if not isinstance(first, ImageRef) and pd.api.types.is_scalar(first):
                names.append(f"input_{name}" if key in ours else str(name))
                cells.append(column)
    header = guard(pd.Series(distinct_names(names), dtype=str))
    with atomic(path) as scratch, scratch.open("wb") as stream:
        # The byte-order mark is what makes Excel read the file as UTF-8.
        stream.write(("\ufeff" + ",".join(_quoted(header).to_pylist()) + "\r\n").encode())
        parts = ([cell.iloc[block] for cell in cells] for block in blocks(len(scores), 2**15))
        stream.writelines(in_parallel(_lines, parts))


def _lines(columns: "list[pd.Series[Any]]") -> bytes:
    """The rows as CSV. pandas would write cell by cell in Python, and Arrow quote every text."""
    cells = [pc.fill_null(_cells(column).cast(pa.string()), "") for column in columns]
    lines = pa.chunked_array(pc.binary_join_element_wise(*cells, ",")).combine_chunks()
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\r\n")
    return bytes(whole[0].as_buffer()) + b"\r\n"


def _cells(column: "pd.Series[Any]") -> pa.Array:
    if column.dtype.kind in "iuf":
        return pa.array(column)
    if column.dtype.kind == "b":
        return pc.if_else(pa.array(column), "True", "False")
    if column.dtype.kind in "mM":
        return _quoted(column.astype(str).mask(column.isna(), ""))
    return _quoted(guard(as_text(column)))


def _quoted(texts: "pd.Series[str]") -> pa.Array:
    special = texts.str.contains('[",\r\n]')
    if special.any():
        texts = texts.mask(special, '"' + texts.str.replace('"', '""') + '"')
    return pa.array(texts)
