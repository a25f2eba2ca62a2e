"""Folders of images, as links and not copies."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from geld.base.arrays import Mask
from geld.base.errors import GeldError
from geld.base.files import atomic_folder
from geld.base.text import as_text
from geld.data.readers import folders
from geld.data.samples import Samples
from geld.review.writers.edits import Corrections


def write_tree(out: Path, source: Path, corrections: Corrections) -> None:
    """A relabelled image whose name is taken gets a number."""
    tree, keep = folders.scan(source), corrections.keep
    given = pd.DataFrame([folders.printable(tree.label(image)) for image in tree.images], dtype=str)
    labels: dict[int, str] = corrections.cells(given).get(0, {})
    names = {folders.printable(name): name for name in tree.classes}
    for name in set(labels.values()) - names.keys():
        if name[:1] in ("", ".") or set(name) & set("/\\\0"):
            raise GeldError(f"the label {name!r} cannot be the name of a folder. Choose another.")
    with atomic_folder(out) as scratch:
        for row in sorted(np.flatnonzero(keep).tolist(), key=labels.__contains__):
            image = tree.images[row]
            link = scratch / image
            if row in labels:
                place = scratch.joinpath(*tree.place(image, names.get(labels[row], labels[row])))
                link, number = place / image.name, 1
                while os.path.lexists(link):
                    link = place / f"{image.stem}-{(number := number + 1)}{image.suffix}"
            _link(link, source / image)


def link_listed(out: Path, source: Path, samples: Samples, keep: Mask) -> dict[int, str]:
    """Links the images that metadata lists. Returns new names for those outside its folder."""
    assert samples.table is not None
    assert isinstance(samples.content, list)
    names, outside = as_text(samples.table.frame[samples.columns["image"]]), dict[int, str]()
    for row in np.flatnonzero(keep).tolist():
        image = Path(os.path.normpath(samples.content[row].path))
        if not image.is_relative_to(source):
            outside |= {row: str(image)} if names.iloc[row] else {}
        elif image.is_file() and not os.path.lexists(link := out / image.relative_to(source)):
            _link(link, image)
    return outside


def _link(link: Path, image: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(image.resolve())
