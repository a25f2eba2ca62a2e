"""Which texts of a table a sentence encoder is to embed, and their vectors."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats
from geld.base.errors import GeldError
from geld.base.text import as_text, listing
from geld.data.backbones.texts import DEFAULT_TEXT_BACKBONE
from geld.data.columns.stacking import stacked_cells
from geld.data.encoders.cells import check_lengths
from geld.data.encoders.table import in_order, may_be_prose, prose_columns
from geld.data.samples import Samples

FIRST_ROWS = 1000
"""These tell whether a table may have prose, and so whether planning must read on."""
MOST_ROWS = 100_000
_MOST_WORK = 10_000_000
"""Unless a backbone is named, more rows or characters than these are not embedded."""
_OVERHEAD = 10
"""What any text costs to embed, in characters."""
_SHARD_WORK = (400_000, 1_000_000)
"""Large enough to outweigh loading the model, and small enough to lose little in a crash."""


@dataclass(frozen=True)
class Prose:
    """The texts that a sentence encoder is to embed.

    Without a backbone there are none, and the warnings say why unless the user asked for that.
    """

    backbone: str | None = None
    columns: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """The distinct texts of those columns, sorted by length so that a batch has little padding."""
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, sets: list[Samples], backbone: str | None, *, on_pixels: bool = False) -> Self:
        """`backbone` is the user's choice, if any. The first set may end after `MOST_ROWS`."""
        own = sets[0]
        if on_pixels and backbone not in (None, "none"):
            raise GeldError("pixels are trained on alone, so a text backbone does not apply.")
        if on_pixels or backbone == "none" or not (backbone or candidates(own)):
            return cls()
        frame = stacked_cells(sets)
        too_long = backbone is None and len(own.rows) > MOST_ROWS
        columns = in_order([name for name in candidates(own) if name in frame.columns])
        if not own.text:
            columns = prose_columns(frame.head(10 * FIRST_ROWS) if too_long else frame, columns)
        if backbone and not columns:
            raise GeldError(
                f"no column holds prose, so the backbone '{backbone}' does not apply. For "
                "short texts, name their column with --text."
            )
        texts = [] if too_long else _distinct_texts(sets, columns)
        prose = cls(backbone or DEFAULT_TEXT_BACKBONE, columns, texts)
        if columns and (too_long or (backbone is None and _work(texts).sum() > _MOST_WORK)):
            return prose._declined(
                "embedding so much text would take long on a CPU. To embed it all the same, give "
                f"--text-backbone {DEFAULT_TEXT_BACKBONE}"
            )
        return prose if texts else cls()

    def with_texts(self, sets: list[Samples]) -> Self:
        """The same backbone and columns, with the texts of these other samples."""
        if not self.columns:
            return self
        return replace(self, texts=_distinct_texts(sets, self.columns))

    def offline(self) -> Self:
        """No prose, and a warning that the default backbone could not be fetched."""
        return self._declined(
            f"the sentence encoder {self.backbone} could not be fetched. To use it, "
            "run again with a network, or give --text-backbone a folder"
        )

    def _declined(self, reason: str) -> Self:
        warning = (
            f"The text in {listing(self.columns)} was judged by its words alone, because {reason}. "
            "--text-backbone none ends this warning."
        )
        return type(self)(warnings=[warning])

    def shards(self) -> list[list[str]]:
        """The texts in parts of about equal work, each of which one job embeds."""
        if not self.texts:
            return []
        work = _work(self.texts).cumsum()
        count = int(np.ceil(work[-1] / np.clip(work[-1] / 8, *_SHARD_WORK)))
        ends = np.searchsorted(work, np.linspace(0, work[-1], count + 1), side="right")
        return [self.texts[start:end] for start, end in pairwise(ends) if start < end]


@dataclass(frozen=True)
class Sentences:
    """Prose, and a vector for each of its texts."""

    prose: Prose = field(default_factory=Prose)
    vectors: Array = field(default_factory=lambda: np.empty((0, 0), np.float32))

    @classmethod
    def join(cls, prose: Prose, shards: Iterable[Array]) -> Self:
        return cls(prose, np.concatenate(list(shards))) if prose.texts else cls(prose)

    def of(self, cells: "pd.Series[Any]") -> Floats:
        """The vector of each cell."""
        places = pd.Index(self.prose.texts, dtype=str).get_indexer(_as_read(cells))
        assert (places >= 0).all(), "a text was not embedded"
        return self.vectors[places]


def candidates(samples: Samples) -> list[str]:
    """The columns that may hold prose."""
    head = samples.cells.head(FIRST_ROWS)
    return samples.text or [name for name in head.columns if may_be_prose(head[name])]


def _distinct_texts(sets: list[Samples], columns: list[str]) -> list[str]:
    """Those of the usable rows, and of the input's unlabelled rows, which get a best label."""
    frame = pd.concat(
        [stacked_cells(sets)[columns], stacked_cells([sets[0].unlabelled()])[columns]]
    )
    for name in columns:
        check_lengths(as_text(frame[name]), name)
    texts = {text for name in columns for text in _as_read(frame[name]).tolist()}
    return sorted(texts, key=lambda text: (len(text), text))


def _as_read(cells: "pd.Series[Any]") -> "pd.Index[str]":
    return pd.Index(as_text(cells).str.strip())


def _work(texts: list[str]) -> Array:
    return np.array(list(map(len, texts)), dtype=np.int64) + _OVERHEAD
