"""A fetched backbone's folder as arrays, which go wherever a learner's shared arrays go."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from geld.base.arrays import Array
from geld.base.files import StrPath, atomic
from geld.base.home import lasting_scratch
from geld.base.vision.card import CARD_FILE, Card

_PREFIX = "backbone."


@dataclass(frozen=True)
class Packed:
    card: Card
    files: Mapping[str, Array] = field(compare=False)
    """The files are mapped, so they take no memory."""

    @classmethod
    def of(cls, folder: StrPath) -> Self:
        files = {
            _PREFIX + file.name: np.asarray(np.memmap(file, mode="r"))
            for file in Path(folder).glob("[!.]*")
        }
        return cls(Card.load(folder), files)


def unpacked(arrays: Mapping[str, Array]) -> Path:
    """A folder with the backbone's files. All fits of one process share it."""
    files = {
        name.removeprefix(_PREFIX): content
        for name, content in arrays.items()
        if name.startswith(_PREFIX)
    }
    folder = _folder_for(files[CARD_FILE].tobytes())
    for name, content in files.items():
        if not (folder / name).exists():
            with atomic(folder / name) as scratch:
                scratch.write_bytes(content.data)
    return folder


@cache
def _folder_for(card: bytes) -> Path:
    """The card names the revision of the weights, so equal cards mean equal files."""
    return lasting_scratch()
