"""Fashion-MNIST (Xiao, Rasul and Vollgraf 2017), from its four compressed IDX files."""

import gzip
import math
from pathlib import Path
from typing import Literal

import numpy as np

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.files import StrPath, reading
from geld.base.settings import LocalPath
from geld.paper.datasets.base import ArrayDataset, Extent, Part, Source
from geld.paper.remote import Downloadable, Sha256, Url

FILE_NAMES = (
    "train-images-idx3-ubyte.gz",
    "train-labels-idx1-ubyte.gz",
    "t10k-images-idx3-ubyte.gz",
    "t10k-labels-idx1-ubyte.gz",
)
CLASSES = (
    "T-shirt/top",
    "Trouser",
    "Pullover",
    "Dress",
    "Coat",
    "Sandal",
    "Shirt",
    "Sneaker",
    "Bag",
    "Ankle boot",
)
_UNSIGNED_BYTES = 8
"""The code with which an IDX file says that its values are unsigned bytes."""


class FashionMnist(ArrayDataset, Downloadable):
    """Fashion-MNIST: 60,000 training and 10,000 validation images of clothes, grey and of 28 x 28
    pixels (Xiao, Rasul and Vollgraf 2017, MIT licence)."""

    kind: Literal["fashion_mnist"] = "fashion_mnist"
    url: Url = (
        "https://github.com/zalandoresearch/fashion-mnist/raw/"
        "b2617bb6d3ffa2e429640350f613e3291e10b141/data/fashion"
    )
    """The address of the folder that holds the four files."""
    sha256: tuple[Sha256, Sha256, Sha256, Sha256] = (
        "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
        "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
        "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
        "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
    )
    """The checksums that the downloads must have: those of the training images, the training
    labels, the test images and the test labels."""
    path: LocalPath | None = None
    """A local folder with the four `.gz` files, used instead of the downloads. Debian's package
    `dataset-fashion-mnist` puts them in `/usr/share/datasets/fashion-mnist`."""

    def downloads(self) -> dict[str, str]:
        if self.path is not None:
            return {}
        return {
            sha256.lower(): f"{self.url.rstrip('/')}/{name}"
            for sha256, name in zip(self.sha256, FILE_NAMES, strict=True)
        }

    def local_files(self) -> dict[str, list[Path]]:
        return {} if self.path is None else {"path": [self.path / name for name in FILE_NAMES]}

    def source_extent(self) -> Extent:
        return Extent(60_000, 10_000, 28)

    def read(self, files: list[StrPath]) -> Source:
        train_images, train_labels, test_images, test_labels = files
        return Source(
            train=_part(train_images, train_labels),
            validation=_part(test_images, test_labels),
            classes=np.array(CLASSES),
        )


def _part(image_file: StrPath, label_file: StrPath) -> Part:
    images, labels = _read_idx(image_file, n_axes=3), _read_idx(label_file, n_axes=1)
    if len(images) != len(labels):
        raise GeldError(
            f"{image_file} has {len(images):,} images, but {label_file} has {len(labels):,} "
            "labels. Use upstream's files as they are."
        )
    return Part(labels, lambda rows: images[rows, :, :, None])


def _read_idx(path: StrPath, n_axes: int) -> Array:
    """Reads an IDX file, which has a type code, the length of each axis, and then the values."""
    with reading(path, "a compressed IDX file"):
        content = gzip.decompress(Path(path).read_bytes())
        if content[:4] != bytes([0, 0, _UNSIGNED_BYTES, n_axes]):
            what = "labels" if n_axes == 1 else "images"
            raise GeldError(f"is not an IDX file of {what}. Use upstream's files as they are.")
        shape = np.frombuffer(content, ">u4", count=n_axes, offset=4).tolist()
        values = np.frombuffer(content, np.uint8, offset=4 + 4 * n_axes)
        if len(values) != math.prod(shape):
            raise GeldError(
                f"has {len(values):,} values, where its header announces {math.prod(shape):,}. "
                "Fetch it again."
            )
        return values.reshape(shape)
