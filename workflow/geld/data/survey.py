"""What must be known of an input before its jobs can be planned."""

import os
import statistics
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from stat import S_ISREG
from typing import Any

from geld.base.errors import GeldError
from geld.base.files import digest, file_checksum, file_stamps, reading
from geld.base.text import normalise
from geld.data.labels import check_samples
from geld.data.readers import folders, parquet
from geld.data.readers.images import ImageRef, load_images
from geld.data.samples import Samples, layout, read_samples
from geld.data.settings import Score

DEFAULT_BACKBONE = "facebook/dinov2-small"


@dataclass(frozen=True)
class Survey:
    settings: Score
    checksums: list[str]
    """Of the input, and of the trusted set if there is one."""
    images: list[ImageRef] = field(default_factory=list)
    """Those of both. Empty if the input is not images."""
    small_images: bool = False
    n_classes: int = 0
    """Known only for images, where it is worth knowing before they are embedded."""

    @property
    def run_id(self) -> str:
        """Names the input's rows. The letter keeps a spreadsheet from taking it for a number."""
        settings = self.settings
        rows = [normalise(name or "") for name in (settings.sheet, settings.label, settings.id)]
        return "r" + digest([self.checksums[0], settings.header, *rows])[:15]

    @cached_property
    def state(self) -> str:
        """Changes with the input, the trusted set, and the images that they name."""
        return digest([self.checksums, file_stamps(ref.path for ref in self.images)])

    @cached_property
    def predictions(self) -> dict[str, str]:
        """The checksum of each predictions file that was made elsewhere, by its path."""
        folder = self.settings.predictions
        files = parquet.parts(folder) if folder else []
        if folder and not files:
            raise GeldError(f"{folder} holds no .parquet files of predictions.")
        return {str(file): file_checksum(file) for file in files}

    def backbone(self, *, on_pixels: bool) -> str | None:
        """What embeds the images, for a learner that does or does not train on their pixels."""
        name, learner = self.settings.backbone, self.settings.learner
        if on_pixels and not self.images:
            raise GeldError(f"'{learner}' needs images, and the input has none.")
        if on_pixels and name not in (None, "none"):
            raise GeldError(f"'{learner}' trains on pixels, so it takes no backbone.")
        if on_pixels or not self.images or name == "none" or self.settings.predictions:
            return None
        return name or DEFAULT_BACKBONE


def content_checksum(path: Path) -> str:
    """Of a file's bytes, of the parts of a table, or of the names and sizes in a tree."""
    if not path.is_dir():
        return file_checksum(path)
    if layout(path) == "folders":
        names = map(str, folders.scan(path).images)
        return digest((name, _size(f"{path}/{name}")) for name in names)
    return digest(
        (str(part.relative_to(path)), file_checksum(part)) for part in parquet.parts(path)
    )


def _size(file: str) -> int:
    """False for what is not a file, such as a broken link."""
    with suppress(OSError):
        found = os.stat(file)  # noqa: PTH116 (a Path costs more than the call)
        return S_ISREG(found.st_mode) and found.st_size
    return False


def sources(settings: Score) -> list[Path]:
    return [settings.input] if settings.trusted is None else [settings.input, settings.trusted]


def read_sets(settings: Score, checksums: list[str]) -> tuple[Samples, Samples | None]:
    """The input and the trusted set, provided that they are as they were when planned."""
    sets = _read(settings)
    _check_unchanged(settings, checksums)
    return sets


def _read(settings: Score) -> tuple[Samples, Samples | None]:
    own, *trusted = (read_samples(settings, path) for path in sources(settings))
    return own, trusted[0] if trusted else None


def read_shown(settings: Score, checksums: list[str]) -> Samples | None:
    """The input, for the results to show its cells or images. Embeddings have neither."""
    own = None if layout(settings.input) == "npz" else read_samples(settings, settings.input)
    _check_unchanged(settings, checksums)
    return own


def _check_unchanged(settings: Score, checksums: list[str]) -> None:
    if list(map(content_checksum, sources(settings))) != checksums:
        raise GeldError(f"{settings.input} changed during the run. Run again.")


def check_as_scored(source: Path, samples: Samples, facts: Mapping[str, Any]) -> None:
    """`samples` were read from `source`, and `facts` are the summary's `input`."""
    if content_checksum(source) != facts["sha256"]:
        raise GeldError(f"{source} has changed since it was scored. Restore it, or score it again.")


def survey(settings: Score) -> Survey:
    """Of a table it reads only the first rows, unless they show that it lists images."""
    with reading(settings.input, "an input"):
        checksums = list(map(content_checksum, sources(settings)))
    kind = layout(settings.input)
    if kind == "npz" or (
        kind == "table" and read_samples(settings, settings.input, 1000).kind != "images"
    ):
        for key in ("backbone", "side"):
            if getattr(settings, key) is not None:
                raise GeldError(f"{settings.input} holds no images, so '{key}' does not apply.")
        return Survey(settings, checksums)
    own, trusted = _read(settings)
    target, _ = check_samples(own, trusted, settings.folds)
    refs = [
        ref for each in (own, trusted) if each for ref in each.content if isinstance(ref, ImageRef)
    ]
    sample = load_images(refs[:: max(len(refs) // 9, 1)], side=128)
    sides = [min(image.size) for image in sample if not isinstance(image, str)]
    return Survey(settings, checksums, refs, statistics.median(sides or [0]) <= 64, target.width)
