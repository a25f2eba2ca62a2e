"""The kinds of noise of section 6.1, and real human labels."""

import zipfile
from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from geld.base.arrays import Array, Integers, Mask
from geld.base.errors import GeldError
from geld.base.files import StrPath, map_array, reading
from geld.base.settings import Share, Titled
from geld.paper.array_pickles import load_array_dict
from geld.paper.evaluation.truth import Truth
from geld.paper.remote import Remote, Sha256, Url

_CROWD_LABELS = (
    "https://raw.githubusercontent.com/UCSC-REAL/cifar-10-100n/"
    "49df7d8a69e355470c77c1c2f2424916325a394b/data/"
)


class Noise(Titled):
    is_random: ClassVar[bool] = True

    @property
    def nominal_rate(self) -> float | None:
        return None

    @abstractmethod
    def inject(
        self, clean: Truth, n_classes: int, rng: np.random.Generator, files: list[StrPath]
    ) -> tuple[Integers, Truth]:
        """The given labels, and the truth about them."""


class Clean(Noise):
    """Every label and image stays as the source has it."""

    kind: Literal["clean"] = "clean"

    is_random = False

    def inject(
        self, clean: Truth, n_classes: int, rng: np.random.Generator, files: list[StrPath]
    ) -> tuple[Integers, Truth]:
        return clean.labels, clean


class Given(Noise):
    """The data set's own wrong labels: those that differ from its `true_label`."""

    kind: Literal["given"] = "given"

    is_random = False

    def inject(
        self, clean: Truth, n_classes: int, rng: np.random.Generator, files: list[StrPath]
    ) -> tuple[Integers, Truth]:
        assert clean.given is not None
        return clean.given, replace(clean, corrupted=clean.given != clean.labels)


class RandomNoise(Noise):
    rate: Share
    """The chance of each sample to be corrupted, such as 0.2 for 20%."""

    @property
    def nominal_rate(self) -> float:
        return self.rate

    @abstractmethod
    def relabel(self, labels: Integers, n_classes: int, rng: np.random.Generator) -> Integers:
        """The labels that these samples have once they are corrupted."""

    def inject(
        self, clean: Truth, n_classes: int, rng: np.random.Generator, files: list[StrPath]
    ) -> tuple[Integers, Truth]:
        chosen = rng.random(len(clean.labels)) < self.rate
        given = np.where(chosen, self.relabel(clean.labels, n_classes, rng), clean.labels)
        return given, replace(clean, corrupted=chosen)


class Symmetric(RandomNoise):
    """A label moves to any other class with equal chance."""

    kind: Literal["symmetric"] = "symmetric"

    def relabel(self, labels: Integers, n_classes: int, rng: np.random.Generator) -> Integers:
        return (labels + rng.integers(1, n_classes, len(labels))) % n_classes


class PairFlip(RandomNoise):
    """A label moves to the next class, and the last class to the first."""

    kind: Literal["pair_flip"] = "pair_flip"

    def relabel(self, labels: Integers, n_classes: int, rng: np.random.Generator) -> Integers:
        return (labels + 1) % n_classes


class SaltAndPepper(RandomNoise):
    """Pixels of an image turn black or white. Its label stays."""

    kind: Literal["salt_and_pepper"] = "salt_and_pepper"
    destroyed: Share = 0.6
    """The chance of each pixel of a corrupted image to be destroyed: 1 - the paper's SNR."""

    @property
    def needs_images(self) -> bool:
        return True

    def relabel(self, labels: Integers, n_classes: int, rng: np.random.Generator) -> Integers:
        return labels

    def corrupt_images(self, images: Array, chosen: Mask, rng: np.random.Generator) -> Array:
        corrupted = np.array(images)
        for row in np.flatnonzero(chosen):
            draw = rng.random(images.shape[1:3])
            corrupted[row, draw < self.destroyed] = 255
            corrupted[row, draw < self.destroyed / 2] = 0
        return corrupted


class CrowdLabels(Noise, Remote):
    """The labels that crowd workers gave a CIFAR's training images, in upstream's file."""

    labels: str

    cifar: ClassVar[str]
    is_random = False

    def inject(
        self, clean: Truth, n_classes: int, rng: np.random.Generator, files: list[StrPath]
    ) -> tuple[Integers, Truth]:
        expected = f"{self.cifar}N's label file"
        with reading(files[0], expected), zipfile.ZipFile(files[0]) as archive:
            members = [name for name in archive.namelist() if name.endswith("/data.pkl")]
            if not members:
                raise GeldError(f"is not {expected}: it holds no data.pkl.")
            with archive.open(members[0]) as stream:
                original, human = load_array_dict(stream, "clean_label", self.labels)
            if clean.positions.max() >= len(original) or not np.array_equal(
                original[clean.positions], clean.labels
            ):
                raise GeldError(
                    f"its clean labels differ from the data set's. {self.cifar}N fits only "
                    f"{self.cifar}'s training set, with rows and classes in upstream's order."
                )
        given = human[clean.positions]
        return given, replace(clean, corrupted=given != clean.labels)


class Cifar10N(CrowdLabels):
    """The labels that crowd workers gave CIFAR-10's training images (Wei et al. 2022, CC BY-NC)."""

    kind: Literal["cifar10n"] = "cifar10n"
    labels: Literal[
        "aggre_label", "random_label1", "random_label2", "random_label3", "worse_label"
    ] = "worse_label"
    """Which of the five label sets to use."""
    url: Url = f"{_CROWD_LABELS}CIFAR-10_human.pt"
    sha256: Sha256 = "873e69c39cb9b5e97fb6bae2d60bb59b38a5cbc31d2b868f7903dcb2b9dd2310"

    cifar = "CIFAR-10"


class Cifar100N(CrowdLabels):
    """The same for CIFAR-100's fine labels, of which 40% are wrong."""

    kind: Literal["cifar100n"] = "cifar100n"
    labels: Literal["noisy_label"] = "noisy_label"
    """The one set of fine labels."""
    url: Url = f"{_CROWD_LABELS}CIFAR-100_human.pt"
    sha256: Sha256 = "bd2d80409754d420292d622e15e25248ba21e37d27429efac49c8da723f44394"

    cifar = "CIFAR-100"


class Cifar10H(Clean, Remote):
    """No noise, but some 50 people's votes on each of CIFAR-10's test images as ground truth
    (Peterson et al. 2019, CC BY-NC-SA). The data set needs `swap: true`."""

    kind: Literal["cifar10h"] = "cifar10h"  # type: ignore[assignment]
    url: Url = (
        "https://raw.githubusercontent.com/jcpeterson/cifar-10h/"
        "48da312b193b82e6939ec20f23d1f09cbdd849c8/data/cifar10h-counts.npy"
    )
    sha256: Sha256 = "9b36b4550349af56c79083356312eb4af856cc5fd3caf1f669d40b9d0bbb69ff"

    def inject(
        self, clean: Truth, n_classes: int, rng: np.random.Generator, files: list[StrPath]
    ) -> tuple[Integers, Truth]:
        votes = map_array(files[0])
        fits = votes.shape[1:] == (n_classes,) and clean.positions.max() < len(votes)
        if not fits or (votes[clean.positions].argmax(axis=1) == clean.labels).mean() < 0.8:
            raise GeldError(
                f"{files[0]}: these votes are not on the data set's images. CIFAR-10H fits only "
                "CIFAR-10's test set, in upstream's order: set 'swap: true' on the data set."
            )
        shares = votes[clean.positions] / votes[clean.positions].sum(axis=1, keepdims=True)
        # The variance of a vote as a one-hot vector, as AVA has that of a rating.
        return clean.labels, replace(clean, uncertainty=1 - (shares**2).sum(axis=1))


AnyNoise = Annotated[
    Symmetric | PairFlip | SaltAndPepper | Cifar10N | Cifar100N | Cifar10H | Given | Clean,
    Field(discriminator="kind"),
]
