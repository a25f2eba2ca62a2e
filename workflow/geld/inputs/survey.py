"""What must be known of an input before its jobs can be planned."""

import hashlib
import json
import os
import statistics
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG

from geld.errors import GeldError
from geld.files import file_checksum, reading
from geld.inputs import folders, parquet
from geld.inputs.images import ImageRef, load_images
from geld.inputs.labels import check_samples
from geld.inputs.samples import Samples, layout, read_samples
from geld.inputs.settings import Score


@dataclass(frozen=True)
class Survey:
    checksums: list[str]
    """Of the input, and of the trusted set if there is one."""
    images: list[ImageRef] = field(default_factory=list)
    """Those of both. Empty if the input is not images."""
    small_images: bool = False
    n_classes: int = 0
    """Known only for images, where it is worth knowing before they are embedded."""


def digest(values: Iterable[object]) -> str:
    return hashlib.sha256(json.dumps(list(values)).encode()).hexdigest()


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


def file_stamps(paths: Iterable[str | Path]) -> str:
    """Changes whenever one of the files does, without reading them.

    A copy that keeps the time of modification still sets the time of the last change.
    """
    stamps = []
    for path in dict.fromkeys(paths):
        with suppress(OSError, ValueError):
            stat = os.stat(path)  # noqa: PTH116
            stamps.append((str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return digest(stamps)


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
        return Survey(checksums)
    own, trusted = _read(settings)
    classes, _ = check_samples(own, trusted, settings.folds)
    refs = [
        ref for each in (own, trusted) if each for ref in each.content if isinstance(ref, ImageRef)
    ]
    sample = load_images(refs[:: max(len(refs) // 9, 1)], side=128)
    sides = [min(image.size) for image in sample if not isinstance(image, str)]
    return Survey(checksums, refs, statistics.median(sides or [0]) <= 64, len(classes))
