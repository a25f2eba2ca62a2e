"""ARFF, the format of Weka and OpenML."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import arff
import pandas as pd

from geld.base.errors import GeldError
from geld.base.limits import MOST_COLUMNS, MOST_ROWS, check_size
from geld.data.readers.grid import Table, typed_frame
from geld.data.readers.streams import read_lines

ATTRIBUTE = re.compile(r"""\s*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(.*?)\s*$""", re.IGNORECASE)


def decode_arff(lines: Iterable[str]) -> Any:
    """Decodes the file into its `attributes`, and its `data`, which come a row at a time."""
    return arff.load(map(_plain, lines), return_type=arff.DENSE_GEN)


def _plain(line: str) -> str:
    """Rewrites a declaration for the library, which knows no dates and takes no tabs."""
    if found := ATTRIBUTE.match(line):
        kind = "string" if found[2].lower().startswith("date") else found[2]
        return f"@attribute {found[1]} {kind}"
    return line.strip().replace("\t", " ") if line.lstrip().startswith("@") else line


def read_arff(path: Path, encoding: str | None, most_rows: int | None) -> Table:
    number = 0

    def counted() -> Iterable[str]:
        nonlocal number
        for line in read_lines(path, encoding):
            number += 1
            yield line

    try:
        content = decode_arff(counted())
        check_size(len(content["attributes"]), MOST_COLUMNS, "columns")
        rows = list(islice(content["data"], most_rows or MOST_ROWS + 1))
    except arff.ArffException as error:
        error.line = number
        raise GeldError(f"is not valid ARFF. {error}") from None
    check_size(len(rows), MOST_ROWS, "rows")
    if not rows:
        raise GeldError("has column names, but no rows.")
    names = [name for name, _ in content["attributes"]]
    return Table(typed_frame(pd.DataFrame(rows, columns=names, dtype=object).items()))
