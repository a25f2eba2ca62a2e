"""What every kind of data set provides, and the choice of its rows."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from geld.base.arrays import Array, Floats, Integers
from geld.base.errors import GeldError
from geld.base.files import StrPath
from geld.base.settings import Count, SettingError, Titled
from geld.core.prepared import Examples, Rows
from geld.core.targets.classification.target import ClassificationTarget

if TYPE_CHECKING:
    from geld.data.samples import Samples


@dataclass(frozen=True)
class Part:
    """The training or the validation rows, as their source has them."""

    labels: Array
    """Each row's class: a name or a number, or a position in `Source.classes`."""
    features: Callable[[Integers], Array]
    """Gives the features of the rows asked for, so that only those rows are decoded."""


@dataclass(frozen=True)
class Source:
    train: Part
    validation: Part | None = None
    classes: Array | None = None
    """The classes' names. By default they are the distinct labels in sorted order."""
    ids: Array | None = None
    """The training rows' ids. By default a row's id is its number, from 0."""
    groups: Array | None = None
    test: Part | None = None
    """The test rows. By default they are the validation rows that are left over."""
    uncertainty: Floats | None = None
    """Ground truth: how much people disagree on each training row."""


@dataclass(frozen=True)
class Selection:
    """The rows of a source that the settings choose."""

    rows: Rows
    train: Examples
    validation: Examples
    """The validation rows, which are empty if the source has none."""
    positions: Integers
    """Where each training row stands in the source."""
    uncertainty: Floats | None

    def samples(self) -> "Samples":
        """The training rows, in the form in which a user's file is prepared too."""
        import pandas as pd

        from geld.data.samples import Samples

        rows = pd.DataFrame({"id": self.rows.ids, "label": self.train.labels, "note": ""})
        return Samples(rows, self.train.features, stated=self.rows)


class Extent(NamedTuple):
    rows: int
    validation_rows: int
    image_size: int
    """The width and height of an image in pixels, or the length of a vector."""


class Dataset(Titled):
    limit: Count | None = None
    """Use only this many training rows: a fixed random subset, in the source's order."""
    imbalance: Annotated[float, Field(ge=1)] | None = None
    """Give the training rows a long tail, before `limit` applies. Class sizes fall exponentially,
    and the first class has this many times the rows of the last."""

    @property
    @abstractmethod
    def has_pixels(self) -> bool:
        """Whether its features are stored as images, which can be shown and corrupted."""

    @property
    def learners_see_pixels(self) -> bool:
        return self.has_pixels

    def unavailable(self) -> str | None:
        """Instructions for getting the data, if it can be neither downloaded nor found."""
        return None

    @abstractmethod
    def extent(self) -> Extent:
        """About how much of the source the settings choose."""

    def chosen_positions(self, labels: Array) -> Integers:
        """The training rows that `imbalance` and `limit` keep."""
        positions: Integers = np.arange(len(labels))
        if self.imbalance is not None:
            positions = long_tail(labels, self.imbalance)
        return positions[_subset(len(positions), self.limit)]


class ArrayDataset(Dataset):
    """A data set whose features are arrays already, and which may have validation and test rows."""

    validation_limit: Annotated[int, Field(ge=0)] | None = None
    """Use only this many validation rows. A weighting experiment tests on those left over. With 0,
    no clean label selects an epoch."""
    test_limit: Count | None = None
    """Use only this many test rows."""
    swap: bool = False
    """Train on the source's validation rows, and validate on its training rows."""
    group_copies: bool = False
    """Keep copies and near copies in one fold, as `geld score` does. The paper does not."""
    backbone: str | None = None
    """A Hugging Face id or a folder. Learners then see its vectors in place of the images."""
    backbone_side: Annotated[int, Field(ge=8, le=1024)] = 98
    """The width and height in pixels at which the backbone sees the images."""

    unhashed = ("title", "backbone", "backbone_side")
    holds_images: ClassVar[bool] = True
    has_votes: ClassVar[bool] = False
    has_test_rows: ClassVar[bool] = False

    @model_validator(mode="after")
    def _backbone_has_images(self) -> Self:
        if self.backbone is not None and not self.holds_images:
            raise SettingError("backbone", "needs images, but this kind holds vectors. Remove it.")
        return self

    @property
    def has_pixels(self) -> bool:
        return self.holds_images

    @property
    def learners_see_pixels(self) -> bool:
        return self.holds_images and not self.backbone

    @abstractmethod
    def read(self, files: list[StrPath]) -> Source:
        """The data set, from its download or from its local files."""

    def source_extent(self) -> Extent:
        """The size of the whole source. A kind that is slow to read or download overrides this."""
        source = self.read([file for files in self.local_files().values() for file in files])
        validation_rows = len(source.validation.labels) if source.validation else 0
        image_size = source.train.features(np.arange(1)).shape[1]
        return Extent(len(source.train.labels), validation_rows, image_size)

    def extent(self) -> Extent:
        rows, validation_rows, image_size = self.source_extent()
        if self.swap:
            rows, validation_rows = validation_rows, rows
        if self.imbalance is not None and self.imbalance > 1:
            rows = round(rows * (1 - 1 / self.imbalance) / math.log(self.imbalance))
        if self.validation_limit is not None:
            validation_rows = min(validation_rows, self.validation_limit)
        return Extent(min(rows, self.limit or rows), validation_rows, image_size)

    def _source_from(self, files: list[StrPath]) -> Source:
        source = self.read(files)
        if not self.swap:
            return source
        if source.validation is None:
            raise GeldError(f"this {self.kind} data set has no validation rows to swap with.")
        return Source(source.validation, source.train, source.classes, test=source.test)

    def select(self, files: list[StrPath]) -> Selection:
        source = self._source_from(files)
        classes = _classes(source)
        positions = self.chosen_positions(source.train.labels)
        train = _examples(source, source.train, positions, classes)
        if len(np.unique(train.labels)) < 2:
            raise GeldError("the training rows have fewer than two classes, so nothing to learn.")
        validation = train.take(positions[:0])
        if source.validation is not None and self.validation_limit != 0:
            chosen = _subset(len(source.validation.labels), self.validation_limit)
            validation = _examples(source, source.validation, chosen, classes)
        if validation.features.shape[1:] != train.features.shape[1:]:
            raise GeldError(
                f"a validation sample has shape {validation.features.shape[1:]}, but a training "
                f"sample has {train.features.shape[1:]}. Prepare both in the same way."
            )
        ids = positions if source.ids is None else source.ids[positions]
        groups = None
        if source.groups is not None:
            groups = np.unique(source.groups[positions], return_inverse=True)[1]
        uncertainty = None if source.uncertainty is None else source.uncertainty[positions]
        return Selection(
            Rows(ids, ClassificationTarget(classes), groups),
            train,
            validation,
            positions,
            uncertainty,
        )

    def test_examples(self, files: list[StrPath]) -> Examples:
        """The rows that no fit sees: the source's test rows, or the validation rows left over."""
        source = self._source_from(files)
        if (test := source.test) is not None:
            return _examples(
                source, test, _subset(len(test.labels), self.test_limit), _classes(source)
            )
        if source.validation is None:
            raise GeldError(
                f"this {self.kind} data set has no validation rows to test on. Give it some."
            )
        length = len(source.validation.labels)
        spare = np.setdiff1d(np.arange(length), _subset(length, self.validation_limit))
        if not len(spare):
            raise GeldError(
                f"all {length} validation rows of this {self.kind} data set may select epochs, "
                f"so none is left to test on. Set its validation_limit below {length}."
            )
        chosen = spare[_subset(len(spare), self.test_limit)]
        return _examples(source, source.validation, chosen, _classes(source))


def long_tail(labels: Array, imbalance: float) -> Integers:
    """The rows that remain when class k of C keeps N / imbalance^(k / (C - 1)) of its rows.

    N is the size of the first class. A class keeps at least one row, and all if it has too few.
    """
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    kept = np.zeros(len(labels), dtype=bool)
    for rows, divisor in zip(members, imbalance ** np.linspace(0, 1, len(members)), strict=True):
        # A quotient that is whole must not fall short by a rounding error.
        size = max(int(len(members[0]) / divisor + 1e-9), 1)
        kept[rows[_subset(len(rows), size)]] = True
    return np.flatnonzero(kept)


def _subset(length: int, limit: int | None) -> Integers:
    # Random, because sources are often sorted by class. Fixed, so that all trials share it.
    return np.sort(np.random.default_rng(0).permutation(length)[:limit])


def _classes(source: Source) -> Array:
    if source.classes is not None:
        return source.classes
    classes = np.unique(source.train.labels)
    if source.validation is not None:
        unknown = set(source.validation.labels.tolist()) - set(classes.tolist())
        if unknown:
            raise GeldError(
                f"the validation label {min(unknown)!r} is not among the training labels, such "
                f"as {classes[:3].tolist()}. Write the classes of both in the same way."
            )
    return classes


def _examples(source: Source, part: Part, rows: Integers, classes: Array) -> Examples:
    labels = part.labels[rows]
    if source.classes is None:
        labels = np.searchsorted(classes, labels)
    elif labels.dtype.kind not in "iu" or ((labels < 0) | (labels >= len(classes))).any():
        raise GeldError(
            f"with {len(classes)} class names, every label must be a whole number from 0 to "
            f"{len(classes) - 1}."
        )
    return Examples(part.features(rows), labels.astype(np.int64))


def upstream_lines(
    path: StrPath, width: int, separator: str | None = None
) -> Iterator[tuple[int, list[str]]]:
    """Yields the number and the cells of each line of a published text file that has any.

    Without a separator, the cells are split at spaces.
    """
    with Path(path).open(encoding="utf-8-sig") as stream:
        for number, line in enumerate(stream, start=1):
            cells = [cell.strip(' "\n') for cell in line.split(separator)]
            if not any(cells):
                continue
            if len(cells) != width:
                raise GeldError(
                    f"line {number} has {len(cells)} values, where upstream's file has {width}, "
                    f"parted by {separator or ' '!r}. Use that file as it is."
                )
            yield number, cells
