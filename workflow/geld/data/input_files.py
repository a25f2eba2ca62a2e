"""Checksums of the input's files, by which a run and a review notice that they have changed."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from stat import S_ISREG
from typing import Any, Self

from geld.base.errors import GeldError
from geld.base.files import digest, file_checksum, file_stamps, reading
from geld.base.text import normalise
from geld.data.readers import folders, metadata, parquet
from geld.data.readers.images import ImageRef
from geld.data.readers.layouts import layout, table_files
from geld.data.samples import Samples
from geld.data.settings import Score
from geld.data.sources.files import read_samples


@dataclass(frozen=True)
class InputFiles:
    """The files of a run, as they were when it was planned."""

    settings: Score
    checksums: list[str]
    """The checksum of the input, and that of the trusted set if there is one."""

    @classmethod
    def of(cls, settings: Score) -> Self:
        return cls(settings, input_checksums(settings))

    @property
    def run_id(self) -> str:
        """Names the input's rows. The letter keeps a spreadsheet from taking it for a number."""
        settings = self.settings
        names = (settings.sheet, ",".join(settings.label_names), settings.id)
        rows = [normalise(name or "") for name in names]
        # An answer means something else under another task. The first task's ids stay as they were.
        rows += settings.model_dump(include={"task", "annotator"}, exclude_defaults=True).values()
        return "r" + digest([self.checksums[0], settings.header, *rows])[:15]

    def state(self, images: Iterable[ImageRef]) -> str:
        """A stamp that changes with the input, the trusted set, and the images that they name."""
        return digest([self.checksums, file_stamps(image.path for image in images)])

    @cached_property
    def predictions(self) -> dict[str, str]:
        """The checksum of each predictions file that was made elsewhere, by its path."""
        folder = self.settings.predictions
        files = parquet.parts(folder) if folder else []
        if folder and not files:
            raise GeldError(f"{folder} holds no .parquet files of predictions.")
        return {str(file): file_checksum(file) for file in files}


def content_checksum(path: Path, label: str | None = None) -> str:
    """The checksum of a file's bytes, a table's parts, or a tree's names, sizes and metadata."""
    if not path.is_dir():
        return file_checksum(path)
    if (kind := layout(path, label)) == "table":
        return digest((str(f.relative_to(path)), file_checksum(f)) for f in table_files(path))
    images, others = folders.files_in(path)
    lists = metadata.files(others) if kind == "metadata" else []
    sizes = [(name, _size(f"{path}/{name}")) for name in map(str, images)]
    return digest([*sizes, *((str(file), file_checksum(path / file)) for file in lists)])


def image_facts(samples: Samples) -> dict[str, str]:
    """For the summary's `input`: a checksum of the bytes of the image files, if there are any."""

    def checksum(file: str) -> str | None:
        with suppress(OSError, ValueError):
            return file_checksum(Path(file)) if _size(file) else None
        return None

    refs = samples.content if isinstance(samples.content, list) else []
    files = [ref.path for ref in refs if ref.column is None]
    return {"images_sha256": digest(map(checksum, files))} if files else {}


def input_checksums(settings: Score) -> list[str]:
    with reading(settings.input, "an input"):
        return [content_checksum(path, settings.first_label) for path in sources(settings)]


def _size(file: str) -> int:
    """The size of a file, or False for what is not one, such as a broken link."""
    with suppress(OSError, ValueError):
        found = os.stat(file)  # noqa: PTH116 (a Path costs more than the call)
        return S_ISREG(found.st_mode) and found.st_size
    return False


def sources(settings: Score) -> list[Path]:
    """The input and the trusted set. With a reference, the trusted set belongs to that instead."""
    return [settings.input, *filter(None, [None if settings.reference else settings.trusted])]


def read_sets(settings: Score, checksums: list[str]) -> tuple[Samples, Samples | None]:
    """The input and the trusted set, provided that they are as they were when planned."""
    own, *trusted = (read_samples(settings, path) for path in sources(settings))
    _check_unchanged(settings, checksums)
    return own, trusted[0] if trusted else None


def read_shown(settings: Score, checksums: list[str]) -> Samples | None:
    """The input, for the results to show its cells or images. Embeddings have neither."""
    own = (
        None
        if layout(settings.input, settings.first_label) == "npz"
        else read_samples(settings, settings.input)
    )
    _check_unchanged(settings, checksums)
    return own


def _check_unchanged(settings: Score, checksums: list[str]) -> None:
    if input_checksums(settings) != checksums:
        raise GeldError(f"{settings.input} changed during the run. Run again.")


def check_as_scored(source: Path, samples: Samples, facts: Mapping[str, Any]) -> None:
    """Refuses `samples` of a `source` that differs from `facts`, the summary's `input`."""
    # Results from before the images' bytes were summed have only their names and sizes.
    same_images = "images_sha256" not in facts or image_facts(samples).items() <= facts.items()
    if not same_images or content_checksum(source, samples.columns.get("label")) != facts["sha256"]:
        raise GeldError(f"{source} has changed since it was scored. Restore it, or score it again.")
