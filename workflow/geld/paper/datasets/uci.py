"""The four UCI sets of section 6.2 (CC BY 4.0), each reduced to two classes."""

import re
from collections.abc import Mapping
from typing import ClassVar, Literal

import numpy as np

from geld.base.arrays import Floats
from geld.base.errors import GeldError
from geld.base.files import StrPath, reading
from geld.paper.datasets.base import ArrayDataset, Extent, Part, Source, upstream_lines
from geld.paper.remote import Remote, Sha256, Url

_HOME = "https://archive.ics.uci.edu/ml/machine-learning-databases/"


class Uci(ArrayDataset, Remote):
    """Upstream's file has commas, no header, and the class last."""

    n_rows: ClassVar[int]
    n_features: ClassVar[int]
    classes: ClassVar[tuple[str, str]]
    """The two classes that are used. The rows of other classes are left out."""
    other_classes: ClassVar[tuple[str, ...]] = ()
    codes: ClassVar[Mapping[str, float]] = {}
    """The numbers for cells that are not written as one."""

    holds_images = False

    def source_extent(self) -> Extent:
        return Extent(self.n_rows, 0, self.n_features)

    def read(self, files: list[StrPath]) -> Source:
        with reading(files[0], f"UCI's {self.kind} file"):
            lines = list(upstream_lines(files[0], self.n_features + 1, ","))
            names = {name.casefold(): name for name in (*self.classes, *self.other_classes)}
            for number, (*_, label) in lines:
                if label.casefold() not in names:
                    raise GeldError(f"line {number} ends in {label!r}, which is not a class.")
            labels = np.array([names[cells[-1].casefold()] for _, cells in lines])
            features = np.array([self._numbers(number, cells[:-1]) for number, cells in lines])
        kept = np.flatnonzero(np.isin(labels, self.classes))
        part = Part(
            (labels[kept] == self.classes[1]).astype(int), _imputed(features[kept]).__getitem__
        )
        return Source(part, classes=np.array(self.classes), ids=kept)

    def _numbers(self, number: int, cells: list[str]) -> list[float]:
        for cell in cells:
            if cell.upper() not in self.codes and not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", cell):
                raise GeldError(f"line {number} has {cell!r}, which is not a number.")
        return [self.codes[c.upper()] if c.upper() in self.codes else float(c) for c in cells]


def _imputed(features: Floats) -> Floats:
    """Each missing cell gets its column's median."""
    if not len(features):
        return features
    return np.where(np.isnan(features), np.nanmedian(features, axis=0), features)


class Iris(Uci):
    """Fisher's irises: the 100 of setosa and versicolor."""

    kind: Literal["iris"] = "iris"
    url: Url = f"{_HOME}iris/iris.data"
    sha256: Sha256 = "6f608b71a7317216319b4d27b4d9bc84e6abd734eda7872b71a458569e2656c0"

    n_rows = 100
    n_features = 4
    classes = ("Iris-setosa", "Iris-versicolor")
    other_classes = ("Iris-virginica",)


class Mammographic(Uci):
    """Elter's 961 mammographic masses. A missing cell gets its column's median."""

    kind: Literal["mammographic"] = "mammographic"
    url: Url = f"{_HOME}mammographic-masses/mammographic_masses.data"
    sha256: Sha256 = "072051c896fb14f8f25c64eed30ba1333290af41e6c9ffad4e1ca573daa865a8"

    n_rows = 961
    n_features = 5
    classes = ("0", "1")
    codes: ClassVar[Mapping[str, float]] = {"?": np.nan}


class Haberman(Uci):
    """Haberman's 306 patients, by survival."""

    kind: Literal["haberman"] = "haberman"
    url: Url = f"{_HOME}haberman/haberman.data"
    sha256: Sha256 = "b4b7a32586a5668f9f4d6dc8be9d1bc8cd4822523affb1f6b5bfc350681ef3e2"

    n_rows = 306
    n_features = 3
    classes = ("1", "2")


class Abalone(Uci):
    """The 1,323 abalones of Nash et al. with 9 or 10 rings. Sex is one number: -1, 0 or 1."""

    kind: Literal["abalone"] = "abalone"
    url: Url = f"{_HOME}abalone/abalone.data"
    sha256: Sha256 = "de37cdcdcaaa50c309d514f248f7c2302a5f1f88c168905eba23fe2fbc78449f"

    n_rows = 1323
    n_features = 8
    classes = ("9", "10")
    other_classes = tuple(str(rings) for rings in range(1, 30))
    codes: ClassVar[Mapping[str, float]] = {"F": -1, "I": 0, "M": 1}
