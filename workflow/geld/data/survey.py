"""What must be known of an input before its jobs can be planned."""

import os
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
from geld.data.backbones.image_sizes import DEFAULT_BACKBONE, are_small
from geld.data.backbones.prose import FIRST_ROWS, MOST_ROWS, Prose, candidates
from geld.data.labels import check_samples
from geld.data.readers import folders, metadata, parquet
from geld.data.readers.images import ImageRef, load_images
from geld.data.readers.layouts import layout, table_files
from geld.data.reference.batches import batch_prose
from geld.data.samples import Samples
from geld.data.settings import Score
from geld.data.sources.files import read_samples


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
    prose: Prose = field(default_factory=Prose)

    @property
    def run_id(self) -> str:
        """Names the input's rows. The letter keeps a spreadsheet from taking it for a number."""
        settings = self.settings
        names = (settings.sheet, ",".join(settings.label_names), settings.id)
        rows = [normalise(name or "") for name in names]
        # An answer means something else under another task. The first task's ids stay as they were.
        rows += settings.model_dump(include={"task", "annotator"}, exclude_defaults=True).values()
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
        if on_pixels or not self.images or name == "none" or not self.settings.trains:
            return None
        return name or DEFAULT_BACKBONE


def content_checksum(path: Path, label: str | None = None) -> str:
    """Of a file's bytes, of the parts of a table, or of a tree's names, sizes and metadata."""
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
    """False for what is not a file, such as a broken link."""
    with suppress(OSError, ValueError):
        found = os.stat(file)  # noqa: PTH116 (a Path costs more than the call)
        return S_ISREG(found.st_mode) and found.st_size
    return False


def sources(settings: Score) -> list[Path]:
    """With a reference, the trusted set belongs to that."""
    return [settings.input, *filter(None, [None if settings.reference else settings.trusted])]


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
    """`samples` were read from `source`, and `facts` are the summary's `input`."""
    # Results from before the images' bytes were summed have only their names and sizes.
    same_images = "images_sha256" not in facts or image_facts(samples).items() <= facts.items()
    if not same_images or content_checksum(source, samples.columns.get("label")) != facts["sha256"]:
        raise GeldError(f"{source} has changed since it was scored. Restore it, or score it again.")


def survey(
    settings: Score, checksums: list[str] | None = None, *, learns_pixels: bool = False
) -> Survey:
    """Of a table it reads only the first rows, unless they show that it has images or prose."""
    checksums = checksums or input_checksums(settings)
    with reading(settings.input, "an input"):
        kind = layout(settings.input, settings.first_label)
    head = read_samples(settings, settings.input, FIRST_ROWS) if kind == "table" else None
    if kind == "npz" or (head and head.kind != "images"):
        for key in ("backbone", "side"):
            if getattr(settings, key) is not None:
                hint = " For text, give --text-backbone." * (key == "backbone" and kind == "table")
                raise GeldError(
                    f"{settings.input} holds no images, so '{key}' does not apply.{hint}"
                )
        return Survey(settings, checksums, prose=_table_prose(settings, head))
    own, trusted = _read(settings)
    target, _ = check_samples(own, trusted, settings.folds)
    refs = [
        ref for each in (own, trusted) if each for ref in each.content if isinstance(ref, ImageRef)
    ]
    sample = load_images(refs[:: max(len(refs) // 9, 1)], side=128)
    on_pixels = learns_pixels or settings.backbone == "none" or not settings.trains
    prose = Prose.of([*filter(None, (own, trusted))], settings.text_backbone, on_pixels=on_pixels)
    return Survey(settings, checksums, refs, are_small(sample), target.width, prose)


def survey_batch(settings: Score, reference: Survey) -> Survey:
    """It is read only if the reference has images or prose."""
    checksums = input_checksums(settings)
    if not (reference.images or reference.prose.columns):
        return Survey(settings, checksums)
    samples = read_samples(settings, settings.input)
    images = samples.content if isinstance(samples.content, list) else []
    if bool(images) != bool(reference.images):
        raise GeldError("of the input and the reference, only one holds images.")
    return Survey(settings, checksums, images, prose=batch_prose(reference.prose, samples))


def _table_prose(settings: Score, head: Samples | None) -> Prose:
    wanted = settings.text_backbone if settings.trains else "none"
    if wanted == "none" or not (wanted or (head and candidates(head))):
        return Prose()
    most = None if wanted else MOST_ROWS + FIRST_ROWS
    own = read_samples(settings, settings.input, most)
    trusted = [read_samples(settings, path) for path in sources(settings)[1:]]
    if wanted or len(own.rows) <= MOST_ROWS:  # Bad labels need not wait for the embedding.
        check_samples(own, next(iter(trusted), None), settings.folds)
    return Prose.of([own, *trusted], wanted)
