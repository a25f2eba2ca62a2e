"""Folders of images, copied whole, so that the corrected folder can replace the original."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

import pandas as pd

from geld.base.errors import GeldError
from geld.base.files import atomic_folder
from geld.base.text import as_text, listing
from geld.data.readers import folders, metadata
from geld.reviewing.writers.edits import Corrections, Edits

Places = Mapping[PurePosixPath, Sequence[PurePosixPath]]
"""Where files go in the copy, by their paths in the original. One with no place is left out."""


def copy_tree(
    source: Path, out: Path, places: Places, linked: Collection[PurePosixPath] = ()
) -> None:
    """Copies every file, hidden ones too. Those that are `linked` become links to the originals."""
    for file in _everything(source, PurePosixPath(), frozenset()):
        original = source / file
        for place in places.get(file, [file]):
            (target := out / place).parent.mkdir(parents=True, exist_ok=True)
            if original.is_dir():
                target.mkdir(exist_ok=True)
            elif file in linked or (original.is_symlink() and not original.exists()):
                target.symlink_to(os.path.realpath(original))
            elif original.is_file():
                shutil.copy2(original, target)


def _everything(
    root: Path, below: PurePosixPath, above: frozenset[Path]
) -> Iterator[PurePosixPath]:
    """All files and empty folders. Links are followed, unless they lead back to a folder above."""
    if (real := (root / below).resolve()) in above:
        return
    entries = list(os.scandir(real))
    if not entries:
        yield below
    for entry in entries:
        if entry.is_dir():
            yield from _everything(root, below / entry.name, above | {real})
        else:
            yield below / entry.name


def write_tree(
    out: Path, source: Path, corrections: Corrections, tree: folders.Tree | None = None
) -> list[str]:
    """Writes class folders, and returns warnings. Sidecars move, or go, with their images.

    `tree` lists the samples, if they are not the folder's images.
    """
    tree = tree or folders.scan(source)
    given = pd.DataFrame([folders.printable(tree.label(image)) for image in tree.images], dtype=str)
    labels: dict[int, str] = corrections.cells(given).get(0, {})
    names = {folders.printable(name): name for name in tree.classes}
    for name in set(labels.values()) - names.keys():
        if name[:1] in ("", ".") or set(name) & set("/\\\0"):
            raise GeldError(f"the label {name!r} cannot be the name of a folder. Choose another.")
    sidecars = _sidecars(tree.images, tree.others)
    taken = {_stem_key(file) for file in (*tree.images, *tree.others)}
    places: dict[PurePosixPath, list[PurePosixPath]] = defaultdict(list)
    for row, image in enumerate(tree.images):
        new = image
        if row in labels:
            folder = tree.place(image, names.get(labels[row], labels[row]))
            new = _free_name(PurePosixPath(*folder, image.name), taken)
        for file in (image, *sidecars[image]):
            place = new.with_name(new.stem + file.name.removeprefix(image.stem))
            if place not in places[file] and corrections.keep[row]:
                places[file].append(place)
    with atomic_folder(out) as scratch:
        copy_tree(source, scratch, places, set(tree.images) if corrections.links else ())
    lists = [folders.printable(file) for file in metadata.files(tree.others)]
    if lists and (labels or not corrections.keep.all()):
        return [f"{listing(lists)} still list the images where they were."]
    return []


def copy_listed(out: Path, source: Path, corrections: Corrections, edits: Edits) -> dict[int, str]:
    """Copies all but the metadata that lists the images, and the images that were dropped.

    Returns, by line, the whole paths of the images that lie outside the folder.
    """
    samples = corrections.samples
    assert samples.table is not None
    assert isinstance(samples.content, list)
    names = as_text(samples.table.frame[samples.columns["image"]]).tolist()
    kept: dict[PurePosixPath, bool] = defaultdict(bool)
    outside = {}
    for row, ref in enumerate(samples.content):
        image = Path(os.path.normpath(ref.path))
        if image.is_relative_to(source):
            kept[PurePosixPath(image.relative_to(source))] |= bool(edits.keep[row])
        elif names[row]:
            outside[row] = str(image)
    sidecars = _sidecars(list(kept), folders.files_in(source)[1])
    needed = {file for image in kept if kept[image] for file in (image, *sidecars[image])}
    left_out = {file for image in kept for file in (image, *sidecars[image])} - needed
    left_out |= {PurePosixPath(file.relative_to(source)) for file in samples.table.parts}
    copy_tree(source, out, dict.fromkeys(left_out, ()), kept if corrections.links else ())
    return outside


def _sidecars(
    images: Sequence[PurePosixPath], others: Sequence[PurePosixPath]
) -> dict[PurePosixPath, list[PurePosixPath]]:
    """The files that belong to each image, as cat.json and cat.jpg.xmp belong to cat.jpg."""
    by_stem = defaultdict(list)
    for file in others:
        by_stem[file.parent, file.stem].append(file)
    return {
        image: by_stem.get((image.parent, image.stem), [])
        + by_stem.get((image.parent, image.name), [])
        for image in images
    }


def _stem_key(file: PurePosixPath) -> str:
    """Some file systems ignore letter case, and files with one stem are taken to go together."""
    return str(file.parent / file.stem).casefold()


def _free_name(wanted: PurePosixPath, taken: set[str]) -> PurePosixPath:
    """The name, with a number added if it is taken. It then counts as taken itself."""
    name, number = wanted, 1
    while _stem_key(name) in taken:
        number += 1
        name = wanted.with_stem(f"{wanted.stem}-{number}")
    taken.add(_stem_key(name))
    return name
