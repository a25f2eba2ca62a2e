"""CIFAR-10 and CIFAR-100 (Krizhevsky 2009), from upstream's Python archives."""

import tarfile
from pathlib import PurePosixPath
from typing import Any, ClassVar, Literal

import numpy as np

from geld.base.errors import GeldError
from geld.base.files import StrPath, reading
from geld.paper.array_pickles import load_array_dict
from geld.paper.datasets.base import ArrayDataset, Extent, Part, Source
from geld.paper.remote import Remote, Sha256, Url


class Cifar(ArrayDataset, Remote):
    """As in the paper, the test set serves as the validation set."""

    train_members: ClassVar[tuple[str, ...]]
    test_member: ClassVar[str]
    meta_member: ClassVar[str]
    label_key: ClassVar[str]
    names_key: ClassVar[str]

    def source_extent(self) -> Extent:
        return Extent(50_000, 10_000, 32)

    def read(self, files: list[StrPath]) -> Source:
        batches = (*self.train_members, self.test_member)
        keys = dict.fromkeys(batches, ("data", self.label_key))
        wanted: dict[str, tuple[str, ...]] = {**keys, self.meta_member: (self.names_key,)}
        found: dict[str, list[Any]] = {}
        with reading(files[0], "a CIFAR archive"), tarfile.open(files[0]) as archive:
            # Members are read in place and in the archive's order: nothing is unpacked.
            for member in archive:
                name = PurePosixPath(member.name).name
                if name in wanted and (stream := archive.extractfile(member)):
                    found[name] = load_array_dict(stream, *wanted[name])
            if missing := sorted(wanted.keys() - found.keys()):
                raise GeldError(
                    f"holds no '{missing[0]}'. Use upstream's Python version of {self.kind}."
                )
            return Source(
                train=_part([found[name] for name in self.train_members]),
                validation=_part([found[self.test_member]]),
                classes=np.array(found[self.meta_member][0]),
            )


def _part(batches: list[list[Any]]) -> Part:
    planes, labels = (np.concatenate(column) for column in zip(*batches, strict=True))
    images = planes.reshape(len(labels), 3, 32, 32).transpose(0, 2, 3, 1)
    return Part(labels, lambda rows: np.ascontiguousarray(images[rows]))


class Cifar10(Cifar):
    """CIFAR-10: 50,000 training and 10,000 validation images of 32 x 32 pixels."""

    kind: Literal["cifar10"] = "cifar10"
    url: Url = "https://www.cs.toronto.edu/~kriz/cifar-10-python.tar.gz"
    sha256: Sha256 = "6d958be074577803d12ecdefd02955f39262c83c16fe9348329d7fe0b5c001ce"

    train_members = tuple(f"data_batch_{number}" for number in range(1, 6))
    test_member = "test_batch"
    meta_member = "batches.meta"
    label_key = "labels"
    names_key = "label_names"


class Cifar100(Cifar):
    """CIFAR-100 with its fine labels: 50,000 training and 10,000 validation images."""

    kind: Literal["cifar100"] = "cifar100"
    url: Url = "https://www.cs.toronto.edu/~kriz/cifar-100-python.tar.gz"
    sha256: Sha256 = "85cd44d02ba6437773c5bbd22e183051d648de2e7d6b014e1ef29b855ba677a7"

    train_members = ("train",)
    test_member = "test"
    meta_member = "meta"
    label_key = "fine_labels"
    names_key = "fine_label_names"
