"""Images in a folder for each class, optionally under a folder for each split."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from geld.base.errors import GeldError
from geld.base.limits import MOST_ROWS, check_size
from geld.base.text import normalise
from geld.data.readers.images import SUFFIXES

_SPLITS = frozenset({"train", "training", "val", "valid", "validation", "dev", "test", "testing"})
_LITTER = frozenset({"__macosx", "thumbs.db", "desktop.ini", "@eadir", "__pycache__"})


@dataclass(frozen=True)
class Tree:
    images: list[PurePosixPath]
    """Relative to the folder, in sorted order."""
    others: list[PurePosixPath]
    """The files that are neither images nor hidden."""
    has_splits: bool

    def split(self, image: PurePosixPath) -> str:
        return image.parts[0] if self.has_splits and len(image.parts) > 1 else ""

    def label(self, image: PurePosixPath) -> str:
        """Empty for an image outside every class folder."""
        folders = image.parts[self.has_splits : -1]
        return folders[0] if folders else ""

    def shared_subfolders(self) -> list[str]:
        """The names that every class has a folder of, if there are several: classes, perhaps."""
        inner: dict[str, set[str]] = {}
        for image in () if self.has_splits else self.images:
            inner.setdefault(self.label(image), set()).update(image.parts[1:-1][:1])
        inner.pop("", None)
        shared = set.intersection(*inner.values()) if inner else set()
        return sorted(map(printable, shared)) if len(shared) > 1 else []


def is_split(name: str) -> bool:
    return normalise(name) in _SPLITS


def split_in(name: str) -> str:
    """The split that a name such as seg_train or test-00001.parquet mentions, or nothing."""
    return next(filter(is_split, re.findall("[a-z]+", normalise(name))), "")


def scan(root: Path) -> Tree:
    images: list[PurePosixPath] = []
    others: list[PurePosixPath] = []
    for file in _walk(root, PurePosixPath(), frozenset()):
        (images if file.suffix.lower() in SUFFIXES else others).append(file)
        check_size(len(images), MOST_ROWS, "images")
    return Tree(images, others, _has_splits(images))


def holds_images(root: Path) -> bool:
    """Looks no further than the first."""
    files = _walk(root, PurePosixPath(), frozenset())
    return any(file.suffix.lower() in SUFFIXES for file in files)


def printable(name: object) -> str:
    """A file's name as valid text, even if its bytes are not UTF-8."""
    return os.fsencode(str(name)).decode("utf-8", "backslashreplace")


def _walk(folder: Path, below: PurePosixPath, above: frozenset[Path]) -> Iterator[PurePosixPath]:
    """Follows links, except those that lead back to a folder above."""
    if (real := folder.resolve()) in above:
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith(".") and entry.name.lower() not in _LITTER:
            if entry.is_dir():
                yield from _walk(Path(entry.path), below / entry.name, above | {real})
            else:
                yield below / entry.name


def _has_splits(images: list[PurePosixPath]) -> bool:
    """A folder named train is a split if it holds the classes. Among other classes it is one."""
    tops = {image.parts[0] for image in images if len(image.parts) > 1}
    inner = {image.parts[:2] for image in images if len(image.parts) > 2}
    nested = {top for top, _ in inner}
    if tops and nested and all(map(split_in, tops)):
        return True
    classes = {name for top, name in inner if is_split(top)}
    others = {top for top in tops if not is_split(top)}
    if not classes or not others:
        return bool(tops) and not others
    if clash := sorted({top for top, name in inner if name in classes} & others | classes & others):
        raise GeldError(
            f"'{clash[0]}' lies beside the folders of the splits. Move it into one, or name it "
            "train, val or test."
        )
    if len(tops - others) > 1:
        raise GeldError(f"'{min(others)}' holds images, but is not a split. Move it elsewhere.")
    return False
