"""A fetched backbone's folder as arrays, which go wherever a learner's shared arrays go."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from geld.base.arrays import Array
from geld.base.files import StrPath
from geld.base.vision.card import Card

_PREFIX = "backbone."


@dataclass(frozen=True)
class Packed:
    card: Card
    files: Mapping[str, Array] = field(compare=False)
    """Mapped, so they take no memory, and outlast the folder."""

    @classmethod
    def of(cls, folder: StrPath) -> Self:
        files = {
            _PREFIX + file.name: np.asarray(np.memmap(file, mode="r"))
            for file in Path(folder).glob("[!.]*")
        }
        return cls(Card.load(folder), files)


@contextmanager
def unpacked(arrays: Mapping[str, Array]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in arrays.items():
            if name.startswith(_PREFIX):
                Path(folder, name.removeprefix(_PREFIX)).write_bytes(content.data)
        yield Path(folder)
