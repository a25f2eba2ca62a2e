"""Finds the files that a table's cells name, however those are spelt."""

import os
import re
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from geld.base.errors import GeldError
from geld.data.readers.folders import printable, walk
from geld.data.readers.images import SUFFIXES

Parts = tuple[str, ...]
_UPLOAD_MARK = re.compile(r"^[0-9a-f]{8}-")
"""Label Studio puts this mark before the name of an uploaded file."""


def names_image(cell: object) -> bool:
    return isinstance(cell, str | Path) and Path(str(cell).strip()).suffix.lower() in SUFFIXES


def find_images(names: Sequence[str], folders: Sequence[Path]) -> list[str]:
    """A path for each name, which need not exist. The last folder is searched, if need be."""
    found = {name: _as_written(name, folders) for name in dict.fromkeys(names) if name}
    lost = [name for name, path in found.items() if path is None]
    if lost and 2 * len(lost) < len(found):
        # Most names are right as they stand, so a namesake elsewhere is another image.
        found |= _respelt(lost, folders[0])
    elif lost:
        found |= _searched(lost, folders[-1])
    return [found[name] or str(folders[0] / name) if name else "" for name in names]


def _as_written(name: str, folders: Sequence[Path]) -> str | None:
    paths = (str(folder / name) for folder in folders)
    return next(filter(os.path.isfile, paths), None)


def is_address(name: str) -> bool:
    """Whether an image's name is a URL, or one of Label Studio's own, and not a path."""
    return bool(re.match(r"[a-z][a-z0-9+]+://|/data/(upload|local-files)/", name))


def _parts(name: str) -> Parts:
    if is_address(name):
        with suppress(ValueError):
            address = urlsplit(name)
            name = parse_qs(address.query).get("d", [unquote(address.path)])[0]
    return tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


class _Index:
    """Images by the ends of their paths, with and without their extensions."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self._by_end: dict[int, dict[Parts, list[Path]]] = {}

    def ending_in(self, parts: Parts) -> list[Path]:
        depth = len(parts)
        if depth not in self._by_end:
            index = self._by_end[depth] = defaultdict(list)
            for file in self.files:
                for name in (file.name, file.stem):
                    index[tuple(map(_folded, (*file.parts[-depth:-1], name)))].append(file)
        found = self._by_end[depth].get(tuple(map(_folded, parts)), [])
        return [file for file in found if parts[-1] in (file.name, file.stem)] or found

    def nearest(self, parts: Parts) -> tuple[int, list[Path]]:
        """The files that share the most of their path with the name, and how many parts that is."""
        best: tuple[int, list[Path]] = (0, [])
        for name in dict.fromkeys((*parts[-1:], *(_UPLOAD_MARK.sub("", n) for n in parts[-1:]))):
            for depth in range(1, len(parts) + 1):
                if not (files := self.ending_in((*parts[-depth:-1], name))):
                    break
                best = depth, files
            if best[0]:
                break
        return best


def _respelt(names: list[str], folder: Path) -> dict[str, str | None]:
    """Seeks each name in the folder that it states, in any letter case and with any extension."""
    indexes: dict[Path, _Index] = {}
    found = {}
    for name in names:
        *above, last = _parts(name) or ("",)
        place = (Path("/") if name.startswith("/") else folder).joinpath(*above)
        if place not in indexes:
            files = sorted(place.glob("*")) if os.path.isdir(place) else []  # noqa: PTH112
            indexes[place] = _Index([file for file in files if file.suffix.lower() in SUFFIXES])
        found[name] = _only(name, indexes[place].ending_in((last,)))
    return found


def _searched(names: list[str], folder: Path) -> dict[str, str | None]:
    files = (folder / file for file in walk(folder, strict=False))
    index = _Index([file for file in files if file.suffix.lower() in SUFFIXES])
    parts = {name: _parts(name) for name in names}
    matches = {name: index.nearest(parts[name]) for name in names}
    usual = statistics.median_low([depth for depth, _ in matches.values() if depth] or [0])
    found, takers = {}, defaultdict(set)
    for name, (depth, candidates) in matches.items():
        # Where the other names match with their folders, cat/1.png is not dog/1.png.
        enough = depth >= min(usual, len(parts[name]))
        exact = folder.joinpath(*parts[name][:-1])
        in_place = [candidate for candidate in candidates if candidate.parent == exact]
        found[name] = _only(name, in_place or (candidates if enough else []))
        if depth < len(parts[name]):
            takers[found[name]].add(parts[name])
    # Nor are a/1.png and b/1.png both the one 1.png that is here.
    return {name: None if len(takers[path]) > 1 else path for name, path in found.items()}


def _only(name: str, files: list[Path]) -> str | None:
    """The one file that the name can mean, if any. A link and its target count as one file."""
    if len(files) > 1:
        files = list(
            {file.resolve(): file for file in sorted(files, key=Path.is_symlink)[::-1]}.values()
        )
    if len(files) > 1:
        first, second, *_ = sorted(map(printable, files))
        raise GeldError(
            f"the image {name!r} could be {first} or {second}. Write more of its path in the table."
        )
    return str(files[0]) if files else None
