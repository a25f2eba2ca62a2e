"""How a reference's rows became features, so that new rows become features in the same way."""

import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.errors import GeldError
from geld.base.text import as_text, listing, normalise_all
from geld.base.values import MISSING
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import Sentences
from geld.data.columns.stacking import matching
from geld.data.duplicates.near_texts import near_texts
from geld.data.encoders.pairs import Pair
from geld.data.encoders.sparse import Reduction, is_sparse, stacked
from geld.data.encoders.spellings import DateReader, month_first_warning
from geld.data.encoders.table import TableEncoder
from geld.data.features.copies import Copies, find_copies
from geld.data.features.tables import Features, side_by_side, text_embeddings
from geld.data.samples import Samples

_MOST_SLIPS = 2


@dataclass(frozen=True)
class Encoding:
    kind: str
    shape: tuple[int, ...]
    """The shape of one row, if the reference is an array."""
    table: TableEncoder
    pairs: list[Pair]
    reduction: Reduction | None
    coarse: bool
    strata: Integers
    """The class or the like of each of the reference's rows."""
    sketches: Array | None
    """The sketches of its images. Like the fields below, they serve only to find its copies."""
    texts: bytes
    """JSON of the cells of each column of text."""
    from_text: Mask
    """For each feature that the table's columns give, whether it comes from a text."""

    @classmethod
    def of(cls, samples: Samples, features: Features, strata: Integers, copies: Copies) -> Self:
        columns, count = features.encoded, int(samples.usable.sum())
        table = TableEncoder({name: each.encoder for name, each in columns.items() if each.encoder})
        cells = samples.cells[samples.usable]
        texts = {name: _texts(cells[name]) for name, each in columns.items() if each.use == "text"}
        widths = [np.asarray(each.values).shape[1] for each in columns.values()]
        from_text = np.repeat(np.array([name in texts for name in columns], dtype=bool), widths)
        sketches = features.comparable[:count] if samples.kind == "images" else None
        shape = _shape(samples) if samples.kind == "embeddings" else samples.cells.shape[1:]
        kept = (copies.coarse, strata, sketches, json.dumps(texts).encode(), from_text)
        return cls(samples.kind, tuple(shape), table, features.pairs, features.reduction, *kept)

    def learnt(self, width: int) -> Mask:
        """The features that were fitted to the reference, and so suit its own rows best."""
        return np.pad(self.from_text, (0, width - len(self.from_text))) | bool(self.reduction)

    def check(self, samples: Samples) -> None:
        """Refuses samples of another kind or shape. It needs no features, so it is quick."""
        if samples.kind != self.kind:
            raise GeldError(f"the input holds {samples.kind}, but the reference {self.kind}.")
        numbered = self.kind == "table" and all(map(str.isdecimal, self.table.encoders))
        if (self.kind == "embeddings" or numbered) and _shape(samples) != self.shape:
            raise GeldError(
                f"a row has shape {_shape(samples)}, but one of the reference has {self.shape}."
            )
        self.cells(samples)

    def cells(self, samples: Samples) -> pd.DataFrame:
        """The cells of the usable rows, under the reference's column names."""
        return columns_like(samples, list(self.table.encoders))

    def check_cells(self, samples: Samples) -> list[str]:
        """Warns of filled cells that cannot be read as the numbers, dates or vectors expected.

        If they are most of a column, the flags would mean nothing, and the batch is refused.
        """
        cells, warnings = self.cells(samples), []
        for name, encoder in self.table.suited_to(cells).items():
            if not isinstance(values := encoder.read(cells[name]), np.ndarray):
                continue
            gaps = np.isnan(values).all(axis=1)
            lost = as_text(cells[name].iloc[np.flatnonzero(gaps)])
            lost = lost[~normalise_all(lost).isin(MISSING)]
            if len(lost):
                fault = (
                    f"column '{name}', cells such as {lost.iloc[0][:40]!r} cannot be read as the "
                    "reference's were"
                )
                if len(lost) > max(int(np.count_nonzero(~gaps)), _MOST_SLIPS):
                    raise GeldError(f"in {fault}. Save them in the reference's form and unit.")
                warnings.append(f"In {fault}. They count as missing ({len(lost):,}).")
            if isinstance(encoder.read, DateReader) and encoder.read.is_unsure(cells[name]):
                warnings.append(month_first_warning(name))
        return warnings

    def features(self, samples: Samples, decoded: Decoded | None, sentences: Sentences) -> Features:
        """The features of the usable rows."""
        usable, cells = samples.usable, self.cells(samples)
        if self.kind == "embeddings":
            content: Any = samples.content
            rows = content[usable]
            if self.reduction is not None:
                return Features(self.reduction(stacked([rows])))
            rows = rows.toarray() if is_sparse(rows) else rows
            return Features(rows if rows.ndim == 4 else rows.astype(np.float32))
        images = [] if decoded is None else [decoded.features[usable]]
        sketches = None if decoded is None else decoded.sketches[usable]
        if not self.table.encoders:
            return Features(images[0], sketches)
        values, terms = self.table.transform(cells)
        texts = text_embeddings(cells, sentences, self.pairs)
        widths = tuple(each.shape[1] for each in (*images, *texts))
        joined = side_by_side([values, *images, *texts])
        return Features(joined, sketches, terms=terms, embedded=widths, image=(*images, None)[0])

    def copies(self, known: Array, samples: Samples, new: Features) -> Copies:
        """The copies among the reference's rows, whose features are `known`, and the new ones."""
        values = np.concatenate([known, new.values])
        if self.sketches is not None:
            start = values.shape[1] - sum(new.embedded)
            image = None if new.image is None else values[:, start:][:, : new.embedded[0]]
            sketches = np.concatenate([self.sketches, new.comparable])
            return find_copies(Features(values, sketches, image=image), self.strata)
        if self.kind == "embeddings":
            return find_copies(Features(values), self.strata)
        cells, parts = self.cells(samples), [values[:, np.flatnonzero(~self.from_text)]]
        parts += [_likeness([*old, *_texts(cells[n])]) for n, old in json.loads(self.texts).items()]
        found = find_copies(Features(values, side_by_side(parts), is_table=True), self.strata)
        return Copies.only_equal(found.equal, coarse=True) if self.coarse else found


def columns_like(samples: Samples, names: list[str]) -> pd.DataFrame:
    """Those columns of the usable rows, whatever their letter case."""
    cells = samples.cells[samples.usable]
    matches = matching(names, cells.columns)
    if lacking := [name for name, match in matches.items() if match is None]:
        raise GeldError(f"the input lacks the reference's columns {listing(lacking)}.")
    return cells[list(matches.values())].set_axis(names, axis=1).reset_index(drop=True)


def _shape(samples: Samples) -> tuple[int, ...]:
    return tuple(getattr(samples.content, "shape", ())[1:])


def _texts(column: "pd.Series[Any]") -> list[str]:
    return normalise_all(as_text(column)).tolist()


def _likeness(texts: list[str]) -> Floats:
    """A random point for each text, which its near copies share."""
    codes, distinct = pd.factorize(pd.Series(texts, dtype=str))
    points = np.random.default_rng(0).standard_normal((len(distinct), 16), dtype=np.float32)
    return points[near_texts(pd.Series(distinct, dtype=str))[codes]]
