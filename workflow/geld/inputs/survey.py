"""What must be known of an input before its jobs can be planned."""

import hashlib
import json
import statistics
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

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
        files = ((str(image), path / image) for image in folders.scan(path).images)
        return digest((name, file.is_file() and file.stat().st_size) for name, file in files)
    return digest(
        (str(part.relative_to(path)), file_checksum(part)) for part in parquet.parts(path)
    )


def file_stamps(paths: Iterable[str | Path]) -> str:
    """Changes whenever one of the files does, without reading them.

    A copy that keeps the time of modification still sets the time of the last change.
    """
    stamps = []
    for path in dict.fromkeys(paths):
        with suppress(OSError, ValueError):
            stat = Path(path).stat()
            stamps.append((str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return digest(stamps)


def sources(settings: Score) -> list[Path]:
    return [settings.input] if settings.trusted is None else [settings.input, settings.trusted]


def read_sets(settings: Score, checksums: list[str]) -> tuple[Samples, Samples | None]:
    """The input and the trusted set, provided that they are as they were when planned."""
    own, *trusted = (read_samples(settings, path) for path in sources(settings))
    if list(map(content_checksum, sources(settings))) != checksums:
        raise GeldError(f"{settings.input} changed during the run. Run again.")
    return own, trusted[0] if trusted else None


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
    own, trusted = read_sets(settings, checksums)
    classes, _ = check_samples(own, trusted, settings.folds)
    refs = [
        ref for each in (own, trusted) if each for ref in each.content if isinstance(ref, ImageRef)
    ]
    sample = load_images(refs[:: max(len(refs) // 9, 1)], side=128)
    sides = [min(image.size) for image in sample if not isinstance(image, str)]
    return Survey(checksums, refs, statistics.median(sides or [0]) <= 64, len(classes))
