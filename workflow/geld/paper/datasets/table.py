"""A user's own data as a data set: any input of `geld score`, perhaps with its true labels."""

import logging
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import urlsplit

import numpy as np
from pydantic import ConfigDict, Field

from geld.base.arrays import Integers
from geld.base.errors import GeldError
from geld.base.files import digest, reading
from geld.base.settings import Count, LocalPath
from geld.core.prepared import Examples, Rows
from geld.core.targets.classification.target import ClassificationTarget
from geld.paper.datasets.base import Dataset, Extent
from geld.paper.evaluation.truth import Truth
from geld.paper.remote import Address, Sha256, download

if TYPE_CHECKING:
    from geld.data.backbones.embedding import Decoded
    from geld.data.backbones.prose import Sentences
    from geld.data.samples import Samples
    from geld.data.settings import Score

logger = logging.getLogger(__name__)

_FEWEST_FOLDS = 2


class OwnTable(Dataset):
    """Any input of `geld score` with one class for each row. It is read, embedded and encoded as
    that command does it, and the keys that both have mean the same."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    kind: Literal["table"] = "table"
    path: LocalPath | None
    """A table, an export, a folder of images or texts, or a `.npz` file. With `null` and no
    `url`, what needs this data set is left out."""
    url: Address | None = None
    """Where `geld reproduce` downloads the file if `path` is null. The address must end in the
    file's suffix, such as `.csv`. Plain `snakemake` does not download it."""
    sha256: Sha256 | None = None
    """The checksum that the download must have."""
    label: str | None = None
    """The column or array of the labels that methods are given. By default `label`."""
    true_label: str | None = None
    """The column or array of the true labels, which no method sees. The noise `given` needs it.
    Without it, the labels count as true."""
    id: str | None = None
    """The column of ids."""
    group: str | None = None
    """A column whose equal values keep rows in one fold."""
    image: str | None = None
    """The column of images."""
    text: tuple[str, ...] = ()
    """The columns of text to embed. By default all that hold prose."""
    ignore: tuple[str, ...] = ()
    """Columns that are not features. List all that say something about the true labels."""
    use: tuple[str, ...] = ()
    """Columns that are features in any case."""
    missing_label: tuple[str, ...] = ()
    """Labels that stand for no label. Their rows are left out."""
    header: bool = True
    """Whether the table has column names."""
    sheet: str | None = None
    """The sheet of a workbook."""
    encoding: str | None = None
    """That of a text file. By default UTF-8."""
    backbone: str | None = None
    """What embeds images. With `none`, learners get the pixels."""
    text_backbone: str | None = None
    """What embeds text. With `none`, learners get its words alone."""
    side: Annotated[Count, Field(ge=8, le=1024)] | None = None
    """The size in pixels that images are resized to."""
    source: str = ""
    """Where to get the data. It is printed if `path` is null."""

    unhashed = ("title", "source", "url", "sha256")

    @property
    def has_pixels(self) -> bool:
        return self.backbone == "none"

    def unavailable(self) -> str | None:
        if self.path is not None:
            return None
        if self.url is not None:
            return f"A run of `geld reproduce` downloads it. For any other, save {self.url}."
        return f"Get it from {self.source}." if self.source else "It has no path."

    def fetch(self, folder: Path) -> Path:
        """Downloads the file into `folder`, unless an earlier run has, and returns its path.

        This cannot be a job, because the jobs on a table are planned from what it holds.
        """
        assert self.url is not None
        name = PurePosixPath(urlsplit(self.url).path).name
        target = folder / f"{digest([self.url])[:16]}-{name}"
        download(self.url, self.sha256, target)
        return target

    def local_files(self) -> dict[str, list[Path]]:
        """A folder is keyed by its content alone, since it may hold a million files."""
        return {} if self.path is None or self.path.is_dir() else {"path": [self.path]}

    def as_input(self) -> "Score":
        """The settings with which `geld score` would read it, less the column of true labels."""
        from geld.base.validation import load_settings
        from geld.data.readers.layouts import layout
        from geld.data.settings import Score

        assert self.path is not None
        values = self.model_dump(include=set(Score.model_fields)) | {"input": self.path}
        with reading(self.path, "an input"):
            is_table = layout(self.path, self.label) in ("table", "metadata")
        if is_table and self.true_label and self.true_label not in self.ignore:
            values["ignore"] = (*self.ignore, self.true_label)
        settings: Score = load_settings(Score, values)
        return settings

    def extent(self) -> Extent:
        from geld.data.sources.files import read_samples

        settings = self.as_input()
        samples = read_samples(settings, settings.input)
        rows = int(samples.usable.sum())
        return Extent(min(rows, self.limit or rows), 0, self.side or 32)

    def prepare(
        self, samples: "Samples", decoded: "Decoded | None", sentences: "Sentences"
    ) -> tuple[Rows, Examples, Truth]:
        """Encodes the chosen rows. That sees the given labels, and never the true ones."""
        from geld.data.preparation import prepare

        self._choose_rows(samples)
        prepared = prepare(samples, None, _FEWEST_FOLDS, decoded, sentences)
        for warning in prepared.manifest.warnings:
            logger.warning("%s", warning)
        positions = np.flatnonzero(samples.usable)
        rows = replace(prepared.rows, ids=samples.rows["id"].to_numpy()[positions])
        untouched = np.zeros(len(positions), dtype=bool)
        given = prepared.data.labels
        truth = Truth(self._true_labels(samples, rows, given), untouched, positions, given=given)
        return rows, prepared.data, truth

    def _choose_rows(self, samples: "Samples") -> None:
        """Leaves out the rows that `limit` and `imbalance` do not keep."""
        if samples.target is not ClassificationTarget:
            raise GeldError(
                f"{self.path} holds several votes for a row, but experiments need one class. "
                "`geld apply --per-sample` writes their consensus."
            )
        usable = np.flatnonzero(samples.usable)
        _, labels = ClassificationTarget.parse(samples.reading, samples.usable)
        kept = usable[self.chosen_positions(labels)]
        samples.leave_out(~np.isin(np.arange(len(samples.rows)), kept), "not chosen")

    def _true_labels(self, samples: "Samples", rows: Rows, given: Integers) -> Integers:
        """The true class of each usable row, as a position among the given labels' classes."""
        from geld.data.sources.files import read_samples

        if self.true_label is None:
            return given
        settings = self.as_input().model_copy(update={"label": self.true_label, "ignore": ()})
        verified = read_samples(settings, settings.input)
        with reading(settings.input, "an input"):
            if len(unknown := np.flatnonzero(samples.usable & ~verified.usable)):
                raise GeldError(
                    f"'{self.true_label}' is empty in {len(unknown):,} labelled rows, such as data "
                    f"row {unknown[0] + 1}. Fill it in, also where the label is right, or remove "
                    "those rows."
                )
            true = rows.target.encode(verified.rows.loc[samples.usable, "label"], "true")
            self._refuse_leaks(samples, given, true)
        return true

    def _refuse_leaks(self, samples: "Samples", given: Integers, true: Integers) -> None:
        """Refuses a feature that is the true label, or the mark of a wrong one, in other words."""
        import pandas as pd

        from geld.base.text import as_text, normalise

        if (given == true).all():
            return
        truths = {"true labels": true, "wrong labels": given != true}
        patterns = {what: pd.factorize(values)[0] for what, values in truths.items()}
        for name, column in samples.cells[samples.usable].items():
            if normalise(str(name)) in map(normalise, self.use):
                continue
            pattern = pd.factorize(as_text(column))[0]
            for what in patterns:
                if np.array_equal(pattern, patterns[what]):
                    raise GeldError(
                        f"the column '{name}' gives away the {what}, and methods would see it. Add "
                        "it to the data set's 'ignore', or to 'use' if it is a feature."
                    )
