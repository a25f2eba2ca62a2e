"""Writes tables and pictures into the docs, each between the markers that carry its name.

<!-- results: NAME -->
<!-- end of results -->
"""

import fcntl
import re
from pathlib import Path

import pandas as pd
from benchmarks.registry import Tables
from matplotlib.figure import Figure

from geld.base.files import save_text
from geld.base.theme import save_figure, theme

END = "<!-- end of results -->"


def write_tables(root: Path, tables: Tables, stamp: str) -> None:
    """Replaces each table's block, and saves each picture as docs/results/NAME.png.

    If a table has no block, or several, nothing is written.
    """
    folder = root / "docs" / "results"
    texts = {name: each for name, each in tables.items() if not isinstance(each, Figure)}
    with (root / "pyproject.toml").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Two parts that run at once may share a page.
        paths = [root / "README.md", *sorted(folder.glob("*.md"))]
        pages = {path: path.read_text(encoding="utf-8") for path in paths}
        changed = set()
        for name, table in texts.items():
            path, block = _block_of(name, pages)
            new = f"\n\n{as_markdown(table)}\n\n<sub>{stamp}</sub>\n\n"
            pages[path] = pages[path][: block.start(1)] + new + pages[path][block.end(1) :]
            changed.add(path)
        for path in changed:
            save_text(path, pages[path])
    for name, picture in tables.items():
        if isinstance(picture, Figure):
            save_picture(picture, folder / f"{name}.png")


def save_picture(picture: Figure, path: Path) -> None:
    with theme():
        save_figure(picture, [path])


def as_markdown(table: pd.DataFrame | str) -> str:
    """Floats get one decimal, and gaps stay empty. An index is shown if it has a name."""
    if isinstance(table, str):
        return table.strip()
    if any(table.index.names):
        table = table.reset_index()
    rules = ["---:" if column.dtype.kind in "iuf" else "---" for _, column in table.items()]
    cells = table.astype(object).map(_cell).to_numpy().tolist()
    lines = [list(map(_cell, table.columns)), rules, *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:z,.1f}"
    return f"{value:,}" if isinstance(value, int) else str(value).replace("|", r"\|")


def _block_of(name: str, pages: dict[Path, str]) -> tuple[Path, re.Match[str]]:
    start = f"<!-- results: {name} -->"
    # A block that lacks its end must not swallow the prose up to the end of the next one.
    pattern = re.compile(rf"{re.escape(start)}((?:(?!<!-- results: ).)*?){END}", re.DOTALL)
    found = [(path, block) for path, text in pages.items() for block in pattern.finditer(text)]
    if len(found) != 1:
        raise LookupError(
            f"README.md and docs/results/ must hold `{start}`, followed by `{END}`, exactly once, "
            f"but hold it {len(found)} times."
        )
    return found[0]
