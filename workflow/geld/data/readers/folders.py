"""Samples in a folder for each class, perhaps inside wrappers and a folder for each split."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from geld.base.errors import GeldError
from geld.base.limits import MOST_ROWS, check_size
from geld.core.targets.classification.names import says_no_label
from geld.data.readers.images import SUFFIXES
from geld.data.readers.splits import is_split, split_in

_LITTER = frozenset({"__macosx", "thumbs.db", "desktop.ini", "@eadir", "__pycache__"})
_MOST_STRAYS = 3

Folder = tuple[str, ...]


@dataclass(frozen=True)
class Tree:
    images: list[PurePosixPath]
    """The samples' files, relative to the folder and in sorted order. They may be texts too."""
    others: list[PurePosixPath]
    """The files that are neither samples nor hidden."""
    homes: dict[Folder, str]
    """The folders that hold class folders, each with its split, if it is in one."""

    def home(self, image: PurePosixPath) -> Folder | None:
        above = (image.parts[:depth] for depth in range(len(image.parts)))
        return next((folder for folder in above if folder in self.homes), None)

    def _inside(self, image: PurePosixPath) -> Folder:
        """The image's class, and the folders below that."""
        return () if (home := self.home(image)) is None else image.parts[len(home) : -1]

    def label(self, image: PurePosixPath) -> str:
        """The name of the image's class folder, or nothing if it lies outside all of them."""
        return "".join(self._inside(image)[:1])

    def split(self, image: PurePosixPath) -> str:
        if self.splits_are_below:
            return "".join(self._inside(image)[1:2])
        return "" if (home := self.home(image)) is None else self.homes[home]

    def place(self, image: PurePosixPath, label: str) -> Folder:
        """The folder that the image would lie in with that label.

        One that lies beside the splits joins the first of them.
        """
        above = image.parts[:-1]
        homes = (home for home in self.homes if home[: len(above)] == above)
        home = self.home(image) or next(homes, next(iter(self.homes)))
        below = self._inside(image)[1:2]
        return (*home, label, *(n for n in below if self.splits_are_below or n in self.shared))

    @cached_property
    def classes(self) -> dict[str, set[str]]:
        """Each class folder's name, with the names of its subfolders."""
        found: dict[str, set[str]] = defaultdict(set)
        for inside in filter(None, map(self._inside, self.images)):
            found[inside[0]].update(inside[1:2])
        return dict(found)

    @cached_property
    def unlabelled(self) -> list[str]:
        """The class folders with a name such as `no_label`, provided that two classes remain."""
        names = sorted(filter(says_no_label, self.classes))
        return names if len(self.classes) - len(names) > 1 else []

    @cached_property
    def shared(self) -> set[str]:
        """The names that every class has a folder of."""
        return set.intersection(*self.classes.values()) if self.classes else set()

    @cached_property
    def splits_are_below(self) -> bool:
        names = set[str]().union(*self.classes.values())
        return not any(self.homes.values()) and len(names) > 1 and all(map(is_split, names))

    @property
    def has_splits(self) -> bool:
        return self.splits_are_below or any(self.homes.values())

    def pattern(self, sample: str = "IMAGE") -> str:
        """Describes the layout in a form such as data/train/CLASS/IMAGE."""
        below = list(self.shared) if len(self.shared) == 1 else []
        if self.splits_are_below:
            below = ["SPLIT"]
        used = {self.home(image) for image in self.images if self.label(image)}
        paths = ("/".join([*home, "CLASS", *below, sample]) for home in self.homes if home in used)
        return printable(", ".join(paths))


def scan(root: Path) -> Tree:
    return tree_of(*files_in(root))


def tree_of(images: list[PurePosixPath], others: list[PurePosixPath]) -> Tree:
    return Tree(images, others, _homes(Counter(image.parts[:-1] for image in images)))


def files_in(root: Path) -> tuple[list[PurePosixPath], list[PurePosixPath]]:
    """Returns the images in and below the folder, and the other files."""
    images: list[PurePosixPath] = []
    others: list[PurePosixPath] = []
    for file in walk(root):
        (images if file.suffix.lower() in SUFFIXES else others).append(file)
        check_size(len(images), MOST_ROWS, "images")
    return images, others


def printable(name: object) -> str:
    """A file's name as valid text, even if its bytes are not UTF-8."""
    return os.fsencode(str(name)).decode("utf-8", "backslashreplace")


def walk(root: Path, *, strict: bool = True) -> Iterator[PurePosixPath]:
    """Yields all visible files. It follows links, except those that lead back to a folder above.

    Unless `strict`, it passes over a folder that may not be read.
    """

    def files(below: PurePosixPath, above: frozenset[Path]) -> Iterator[PurePosixPath]:
        folder = root / below
        if (real := folder.resolve()) in above or not (
            strict or os.access(folder, os.R_OK | os.X_OK)
        ):
            return
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if not entry.name.startswith(".") and entry.name.lower() not in _LITTER:
                if entry.is_dir():
                    yield from files(below / entry.name, above | {real})
                else:
                    yield below / entry.name

    return files(PurePosixPath(), frozenset())


def _within(counts: Counter[Folder], folder: Folder) -> Counter[Folder]:
    """The numbers of images in the folders below this one, by their paths from it."""
    depth = len(folder)
    return Counter(
        {path[depth:]: n for path, n in counts.items() if path[:depth] == folder and path[depth:]}
    )


def _tops(counts: Counter[Folder]) -> set[str]:
    return {path[0] for path in counts}


def _homes(counts: Counter[Folder]) -> dict[Folder, str]:
    root: Folder = ()
    while not _has_splits(inside := _within(counts, root)):
        if (wrapper := _wrapper(inside)) is None:
            return {root: ""}
        root += (wrapper,)
    homes = {}
    for split in sorted(_tops(inside)):
        home = (*root, split)
        while wrapper := _wrapper(_within(counts, home)):
            home += (wrapper,)
        homes[home] = split
    names = {home: _tops(_within(counts, home)) for home in homes}
    classes = {name for each in names.values() if len(each) > 1 for name in each}
    return {_settled(home, len(root), names[home], classes): homes[home] for home in homes}


def _settled(home: Folder, split_at: int, names: set[str], classes: set[str]) -> Folder:
    """The folder that holds a split's classes.

    If the split has only one folder, that is a class if other splits have it, and else a wrapper.
    """
    for depth in range(split_at + 1, len(home)):
        if (home[depth] in classes and not names & classes) or not classes:
            return home[:depth]
    return (*home, *names) if len(names) == 1 and classes and not names & classes else home


def _wrapper(inside: Counter[Folder]) -> str | None:
    """The folder that holds all the others, beside at most a few stray pictures."""
    nested = Counter[str]()
    for path, count in inside.items():
        nested[path[0]] += count * (len(path) > 1)
    for name, count in nested.most_common(1):
        strays = sum(n for path, n in inside.items() if path[0] != name)
        if count and strays <= min(_MOST_STRAYS, count // 20):
            return name
    return None


def _has_splits(inside: Counter[Folder]) -> bool:
    """Whether the top folders are splits.

    A folder named train is a split if it holds the classes, and a class if it lies among them.
    """
    tops, inner = _tops(inside), {path[:2] for path in inside if len(path) > 1}
    if inner and all(map(split_in, tops)):
        # A wrapper may have any name, such as train_data or my-test.
        return len(tops) > 1 or not all(is_split(name) for _, name in inner)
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
