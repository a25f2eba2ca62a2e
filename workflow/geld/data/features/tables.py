"""The features of a table: its encoded columns, then the embeddings of its image and texts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.text import as_text, listing
from geld.data.backbones.embedding import comparable
from geld.data.backbones.prose import Sentences
from geld.data.columns.leaks import follows, leak_warnings, leaking_columns
from geld.data.columns.stacking import stacked_cells
from geld.data.encoders.base import Encoded
from geld.data.encoders.sparse import Reduction
from geld.data.encoders.table import TableEncoder, in_order
from geld.data.encoders.text import joined_terms
from geld.data.manifest import Manifest
from geld.data.readers.image_names import names_image
from geld.data.samples import Samples

_SURE = 0.995
"""A column beside images that alone gets more than this share of the labels right is a leak."""


@dataclass(frozen=True)
class Features:
    values: Array
    likeness: Array | None = None
    """What rows are compared by in the search for copies, if not the values."""
    rough: Array | None = None
    """The same, but equal for texts that are nearly so."""
    is_table: bool = False
    columns: list[Floats] | None = None
    """Each column's part of that, unless one is too detailed for rows to be equal by chance."""
    terms: Any = None
    embedded: tuple[int, ...] = ()
    """As in `Examples`."""
    image: Floats | None = None
    """Its embedding, if the values have more. Rows are copies if their images are."""
    encoded: Mapping[str, Encoded] = field(default_factory=dict)
    """The table's columns that are used."""
    reduction: Reduction | None = None

    @cached_property
    def comparable(self) -> Array:
        return comparable(self.values) if self.likeness is None else self.likeness

    @property
    def views(self) -> Array | None:
        """The vectors among which other views of one thing lie close, if there are such."""
        if self.image is not None:
            return self.image
        return None if self.is_table or len(self.values.shape) != 2 else self.values


def table_features(
    sets: list[Samples], sentences: Sentences, labels: Integers, manifest: Manifest
) -> Features:
    frame = stacked_cells(sets)
    encoded = TableEncoder.fit(frame, int(sets[0].usable.sum()), sets[0].text)[1]
    columns = _recorded(encoded, sets[0], sentences, manifest)
    if not columns:
        return Features(np.empty((len(frame), 0), dtype=np.float32))
    if len(columns) > 1:
        manifest.warnings += leak_warnings(leaking_columns(columns, labels))
    features = _joined(columns, _embeddings(columns, frame, sentences))
    parts = [np.asarray(c.values if c.likeness is None else c.likeness) for c in columns.values()]
    plain = all(column.likeness is None for column in columns.values())
    likeness = features.values if plain else side_by_side(parts)
    rough = None
    if any(column.originals is not None for column in columns.values()):
        pairs = zip(parts, columns.values(), strict=True)
        rough = side_by_side([p if c.originals is None else p[c.originals] for p, c in pairs])
    ends = np.cumsum([part.shape[1] for part in parts])
    # Shuffling cannot break up the repeats of a text that is all that a row has.
    detailed = any(c.detailed or (c.use == "text" and len(columns) == 1) for c in columns.values())
    apart = None if detailed else np.hsplit(likeness, ends[:-1])
    return replace(features, likeness=likeness, rough=rough, is_table=True, columns=apart)


def with_columns(
    images: Features,
    sets: list[Samples],
    sentences: Sentences,
    labels: Integers,
    manifest: Manifest,
) -> Features:
    """The features of the images, and of the columns beside them."""
    own, on_pixels = sets[0], images.values.ndim != 2
    frame = pd.DataFrame() if on_pixels else stacked_cells(sets)
    reason = "the pixels are the features" if on_pixels else "the trusted set has no such column"
    encoded = dict.fromkeys(own.cells.columns, Encoded(f"left out: {reason}"))
    if unused := [name for name in encoded if name not in frame.columns]:
        manifest.warnings.append(f"As {reason}, these are not used: {listing(unused)}.")
    if frame.shape[1]:
        encoded |= TableEncoder.fit(frame, int(own.usable.sum()), own.text)[1]
        encoded |= _giveaways(encoded, frame, own.text, labels, manifest)
    if not (columns := _recorded(encoded, own, sentences, manifest)):
        return images
    features = _joined(columns, [images.values, *_embeddings(columns, frame, sentences)])
    return replace(features, likeness=images.likeness, image=images.values)


def _giveaways(
    encoded: dict[str, Encoded],
    frame: pd.DataFrame,
    text: list[str],
    labels: Integers,
    manifest: Manifest,
) -> dict[str, Encoded]:
    """Lists of images often repeat the label as a folder or a number, and can spare the column."""
    columns = {n: each for n, each in encoded.items() if each.values is not None and n not in text}
    files = [name for name in columns if all(map(names_image, as_text(frame[name].head(10))))]
    # A long path or address can hold the label too, though prose is expected to tell it.
    others = {
        name: replace(each, detailed=each.detailed and (each.prose or each.use != "text"))
        for name, each in columns.items()
        if name not in files
    }
    shares = leaking_columns(others, labels) if others else {}
    leaks = [n for n, each in others.items() if shares.get(n, 0) > _SURE or follows(each, labels)]
    manifest.warnings += leak_warnings({n: share for n, share in shares.items() if n not in leaks})
    if leaks:
        manifest.warnings.append(
            "These columns repeat the label and would hide wrong ones, so they are left out: "
            f"{listing(leaks)}."
        )
    naming = dict.fromkeys(files, Encoded("left out: it names image files"))
    return naming | dict.fromkeys(leaks, Encoded("left out: it gives the label away"))


def _recorded(
    encoded: dict[str, Encoded], own: Samples, sentences: Sentences, manifest: Manifest
) -> dict[str, Encoded]:
    """The columns that are used, in the encoder's order. The manifest learns of all."""
    columns = {name: each for name, each in encoded.items() if each.values is not None}
    uses = own.roles | {name: column.use for name, column in encoded.items()}
    uses |= {name: "text, embedded" for name in sentences.prose.columns if name in columns}
    names = [*own.cells.columns, *own.roles] if own.table is None else own.table.frame.columns
    manifest.columns = {name: uses[name] for name in names}
    manifest.warnings += [warning for column in encoded.values() for warning in column.warnings]
    manifest.warnings += sentences.prose.warnings
    return {name: columns[name] for name in in_order(list(columns))}


def _embeddings(
    columns: dict[str, Encoded], frame: pd.DataFrame, sentences: Sentences
) -> list[Floats]:
    return [sentences.of(frame[name]) for name in columns if name in sentences.prose.columns]


def _joined(columns: dict[str, Encoded], embeddings: list[Floats]) -> Features:
    return Features(
        side_by_side([*(np.asarray(each.values) for each in columns.values()), *embeddings]),
        terms=joined_terms(column.terms for column in columns.values()),
        embedded=tuple(each.shape[1] for each in embeddings),
        encoded=columns,
    )


def side_by_side(parts: list[Floats]) -> Floats:
    """`np.hstack`, which would pass over the whole result once for every part."""
    joined = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)), dtype=np.float32)
    for block in blocks(len(joined), 2048):
        np.concatenate([part[block] for part in parts], axis=1, out=joined[block])
    return joined
