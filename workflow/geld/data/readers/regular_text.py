"""Reads regular delimited text with Arrow, where that finds the same cells as Python's `csv`."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from geld.data.readers.grid import filled
from geld.data.readers.streams import open_bytes


def read_regular(path: Path, names: list[str], dialect: dict[str, Any]) -> pd.DataFrame | None:
    """The rows that are not empty, the header's too, as text.

    None unless every line has a cell for each name, and all quotation marks enclose whole cells.
    """
    quoted = dialect.get("quotechar", '"') is not None
    parsing = pyarrow.csv.ParseOptions(
        delimiter=dialect["delimiter"], quote_char=quoted and '"', newlines_in_values=quoted
    )
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()))
    # Left to itself Arrow takes all cores, and not just the job's.
    reading = pyarrow.csv.ReadOptions(column_names=names, block_size=2**23, use_threads=False)
    try:
        if quoted and not _quotes_are_sound(path, dialect["delimiter"]):
            return None
        with open_bytes(path) as stream:
            columns = pyarrow.csv.read_csv(stream, reading, parsing, as_text).columns
    except pa.ArrowInvalid:
        return None
    # Arrow would otherwise join a column's chunks anew for every look-up of a few rows.
    frame = pd.DataFrame(
        {name: pd.Series(columns.pop(0).combine_chunks(), dtype=str) for name in names}, copy=False
    )
    return _without_empty_rows(frame)


def _quotes_are_sound(path: Path, separator: str) -> bool:
    """Whether all quotation marks enclose whole cells. Arrow lets a stray one swallow rows."""
    end = re.escape(separator) + r"\r\n"
    cell = f'(?:[^"{end}]*|"(?:[^"]|"")*")'
    with open_bytes(path) as stream:
        content = stream.read().removeprefix(b"\xef\xbb\xbf")
    if b'"' not in content:
        return True
    buffers = [None, pa.py_buffer(np.array([0, len(content)])), pa.py_buffer(content)]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, buffers)
    return bool(pc.match_substring_regex(whole, rf"\A{cell}(?:[{end}]{cell})*\z")[0].as_py())


def _without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    suspects = np.arange(len(frame))
    for name in frame.columns:
        suspects = suspects[~frame[name].iloc[suspects].str.contains("[!-~]").to_numpy(bool)]
        if not len(suspects):
            return frame
    empty = [number for number, *cells in frame.iloc[suspects].itertuples() if not filled(cells)]
    return frame.drop(index=empty).reset_index(drop=True) if empty else frame
