"""Published text files, whose layout is known and need not be found out."""

from collections.abc import Iterator
from pathlib import Path

from geld.base.errors import GeldError
from geld.base.files import StrPath


def upstream_lines(
    path: StrPath, width: int, separator: str | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The number and the cells of each line that has any. Without a separator, spaces part them."""
    with Path(path).open(encoding="utf-8-sig") as stream:
        for number, line in enumerate(stream, start=1):
            cells = [cell.strip(' "\n') for cell in line.split(separator)]
            if not any(cells):
                continue
            if len(cells) != width:
                raise GeldError(
                    f"line {number} has {len(cells)} values, where upstream's file has {width}, "
                    f"parted by {separator or ' '!r}. Use that file as it is."
                )
            yield number, cells
