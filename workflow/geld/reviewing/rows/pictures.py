"""The data set's images by row, in a form that any browser shows."""

import base64
import io
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from PIL import Image

from geld.base.arrays import Integers
from geld.base.errors import GeldError
from geld.data.readers.images import ImageRef, image_or_note, image_sources

_LOSSLESS_SIDE = 64
_CHECKED_BYTES = 2**16
_MOST_KEPT = 200


class Pictures:
    """Reads images by row number. `refs` says where the images of some rows are."""

    def __init__(self, refs: Callable[[list[int]], list[ImageRef]]) -> None:
        self._refs = refs
        self._kept: dict[int, Any] = {}
        self._expected: list[int] = []
        self._lock = threading.Lock()

    def expect(self, rows: Sequence[int]) -> None:
        """Notes rows that will be asked for soon, so that one pass over their file reads all."""
        self._expected = [*self._expected, *rows][-_MOST_KEPT // 2 :]

    def one(self, row: int, side: int) -> bytes | None:
        return _encoded(self._source(row), side)

    def many(self, rows: Sequence[int], side: int) -> Iterator[tuple[int, bytes]]:
        """Each row with its image, in the input's order, but for those that cannot be read."""
        for row, source in self._sources(rows):
            if content := _encoded(source, side):
                yield row, content

    def starts(self, rows: Sequence[int] | Integers) -> list[bytes]:
        """Enough of each image's file to tell it from another."""
        wanted = list(map(int, rows))
        sources = [(wanted[0], self._source(wanted[0]))] if len(wanted) == 1 else None
        found = {row: _start(source) for row, source in sources or self._sources(wanted)}
        return [found.get(row, b"") for row in wanted]

    def all_starts(self, n_rows: int) -> Iterator[bytes]:
        """The same for every row, one at a time."""
        found = (_start(source) for _, source in self._sources(range(n_rows)))
        return islice(chain(found, repeat(b"")), n_rows)

    def _source(self, row: int) -> Any:
        with self._lock:
            if row not in self._kept:
                wanted = [each for each in (*self._expected, row) if each not in self._kept]
                self._expected = []
                self._kept = dict([*self._kept.items()][-_MOST_KEPT:]) | dict(self._sources(wanted))
            return self._kept.get(row)

    def _sources(self, rows: Sequence[int]) -> Iterator[tuple[int, Any]]:
        ordered = sorted(set(rows))
        with suppress(OSError, GeldError):  # The file that holds them may be gone.
            yield from zip(ordered, image_sources(self._refs(ordered)), strict=False)


def suffix(content: bytes) -> str:
    return "png" if content.startswith(b"\x89PNG") else "jpeg"


def data_uri(content: bytes) -> str:
    return f"data:image/{suffix(content)};base64,{base64.b64encode(content).decode()}"


def _encoded(source: Any, side: int) -> bytes | None:
    """The image is decoded and written anew, so that nothing but an image ever leaves a file."""
    image = image_or_note(source, side // 2)
    if isinstance(image, str):
        return None
    image.thumbnail((side, side), Image.Resampling.BICUBIC)
    image.info = {}  # A colour profile or a comment can outweigh the pixels.
    buffer = io.BytesIO()
    image.save(buffer, "png" if max(image.size) <= _LOSSLESS_SIDE else "jpeg", quality=80)
    return buffer.getvalue()


def _start(source: Any) -> bytes:
    source = source.get("bytes") if isinstance(source, dict) else source
    if isinstance(source, bytes):
        return b"%d " % len(source) + source[:_CHECKED_BYTES]
    with suppress(OSError, ValueError):
        if source and (path := Path(source)).is_file():
            with path.open("rb") as stream:
                return b"%d " % path.stat().st_size + stream.read(_CHECKED_BYTES)
    return b""
