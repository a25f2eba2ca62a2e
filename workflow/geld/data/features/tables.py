"""The features of a table: its encoded columns, then the embeddings of its image and texts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.errors import GeldError, suggest
from geld.base.text import as_text, listing
from geld.data.backbones.embedding import comparable
from geld.data.backbones.prose import Sentences
from geld.data.columns.choice import (
    GROUP,
    IMAGE,
    LEAK,
    SOURCE,
    Labelled,
    choose_columns,
    group_numbers,
)
from geld.data.columns.stacking import matching, stacked_cells
from geld.data.encoders.base import Encoded
from geld.data.encoders.pairs import Pair, pair_features, related_pairs
from geld.data.encoders.sparse import Reduction
from geld.data.encoders.table import TableEncoder, in_order
from geld.data.encoders.text import joined_terms
from geld.data.manifest import Manifest
from geld.data.readers.image_names import names_image
from geld.data.samples import Samples
from geld.data.slices.columns import Column
from geld.data.slices.gathering import gather_facets


@dataclass(frozen=True)
class Features:
    values: Array
    likeness: Array | None = None
    """What rows are compared by in the search for copies, if not the values."""
    rough: Array | None = None
    """Like `likeness`, except that texts which are nearly equal have equal values."""
    is_table: bool = False
    columns: list[Floats] | None = None
    """Each column's part of `likeness`. None if a column is too detailed for rows to be equal by
    chance."""
    terms: Any = None
    embedded: tuple[int, ...] = ()
    """As in `Examples`."""
    image: Floats | None = None
    """The image's embedding, if there are columns too. Rows are copies if their images are."""
    encoded: Mapping[str, Encoded] = field(default_factory=dict)
    """The table's columns that are used."""
    pairs: list[Pair] = field(default_factory=list)
    """The text columns that are also compared with each other."""
    reduction: Reduction | None = None
    groups: Integers | None = None
    """A number that the rows of one id share, if a column of repeating ids was found."""

    @cached_property
    def comparable(self) -> Array:
        return comparable(self.values) if self.likeness is None else self.likeness

    @property
    def topics(self) -> tuple[int, ...]:
        """As in `Examples`."""
        widths = [np.asarray(each.values).shape[1] for each in self.encoded.values()]
        has_terms = [each.terms is not None for each in self.encoded.values()]
        return tuple(np.flatnonzero(np.repeat(has_terms, widths)).tolist()) if widths else ()

    @property
    def views(self) -> Array | None:
        """The vectors among which other views of one thing lie close, if there are such."""
        if self.image is not None:
            return self.image
        return None if self.is_table or len(self.values.shape) != 2 else self.values


def table_features(
    sets: list[Samples], sentences: Sentences, labelled: Labelled | None, manifest: Manifest
) -> Features:
    """The features of the columns that are chosen. Without `labelled`, all are."""
    frame = stacked_cells(sets)
    encoded, groups = _chosen(sets[0], frame, {}, sentences, labelled, manifest)
    columns = _recorded(encoded, sets[0], sentences, manifest)
    if not columns:
        return Features(np.empty((len(frame), 0), dtype=np.float32))
    features = _joined(columns, frame, sentences)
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
    return replace(
        features, likeness=likeness, rough=rough, is_table=True, columns=apart, groups=groups
    )


def with_columns(
    images: Features,
    sets: list[Samples],
    sentences: Sentences,
    labelled: Labelled | None,
    manifest: Manifest,
) -> Features:
    """The features of the images, and of the columns beside them."""
    own, on_pixels = sets[0], images.values.ndim != 2
    frame = pd.DataFrame() if on_pixels else stacked_cells(sets)
    reason = "the pixels are the features" if on_pixels else "the trusted set has no such column"
    encoded = dict.fromkeys(own.cells.columns, Encoded(f"left out: {reason}"))
    if unused := [name for name in encoded if name not in frame.columns]:
        manifest.warnings.append(f"As {reason}, these are not used: {listing(unused)}.")
    groups = None
    if frame.shape[1]:
        image = {IMAGE: images.values}
        chosen, groups = _chosen(own, frame, image, sentences, labelled, manifest)
        encoded |= chosen
    if not (columns := _recorded(encoded, own, sentences, manifest)):
        return replace(images, groups=groups)
    features = _joined(columns, frame, sentences, images.values)
    return replace(features, likeness=images.likeness, image=images.values, groups=groups)


def _chosen(
    own: Samples,
    frame: pd.DataFrame,
    image: Mapping[str, Array],
    sentences: Sentences,
    labelled: Labelled | None,
    manifest: Manifest,
) -> tuple[dict[str, Encoded], Integers | None]:
    """Every column of the frame, encoded or left out, and the groups if a column names them."""
    n_own, used = int(own.usable.sum()), _used_columns(own)
    encoded = TableEncoder.fit(frame, n_own, own.text, used)[1]
    kept = [*used, *own.text]
    features = {name: each.values for name, each in encoded.items() if each.values is not None}
    in_file = [name for name in frame.columns if name in features]
    readings = (Column.of(name, frame[name].iloc[:n_own], encoded[name]) for name in in_file)
    columns = {each.name: each for each in readings if each is not None}
    for name in [name for name in features if image and name not in kept]:
        if all(map(names_image, as_text(frame[name].head(10)))):
            encoded[name] = Encoded("left out: it names image files")
            del features[name]
    if labelled is None:
        manifest.record_facets(gather_facets(own, columns))
        return encoded, None
    for name in features.keys() & sentences.prose.columns:
        features[name] = sentences.of(frame[name])
    candidates = {n: c for n, c in columns.items() if n in features and n not in kept}
    # Prose is what a label is about, so it is expected to tell it.
    candidates = {n: c for n, c in candidates.items() if c.kind == "path" or not encoded[n].prose}
    choice = choose_columns(candidates, {**image, **features}, labelled)
    manifest.warnings += choice.warnings
    leaks, sources = choice.having(LEAK), choice.having(SOURCE)
    manifest.record_facets(gather_facets(own, columns, leaks=leaks, sources=sources))
    groups = None
    for name in choice.having(GROUP):  # The trusted rows may have these ids too.
        groups = group_numbers(Column.of(name, frame[name], encoded[name]))
    return encoded | {name: Encoded(use) for name, use in choice.uses.items()}, groups


def _used_columns(own: Samples) -> list[str]:
    """The feature columns that the user has named with --use."""
    used = []
    for name, match in matching(own.use, [*own.roles, *own.cells.columns]).items():
        if match is None:
            hint = suggest(name, list(own.cells.columns))
            raise GeldError(f"there is no column '{name}' for --use. {hint}")
        if match in own.roles:
            raise GeldError(
                f"column '{match}' is no feature ({own.roles[match]}), so it cannot be --use."
            )
        used.append(match)
    return used


def _recorded(
    encoded: dict[str, Encoded], own: Samples, sentences: Sentences, manifest: Manifest
) -> dict[str, Encoded]:
    """Records each column's use in the manifest. Returns those used, in the encoder's order."""
    columns = {name: each for name, each in encoded.items() if each.values is not None}
    uses = own.roles | {name: column.use for name, column in encoded.items()}
    uses |= {name: "text, embedded" for name in sentences.prose.columns if name in columns}
    names = [*own.cells.columns, *own.roles] if own.table is None else own.table.frame.columns
    manifest.columns = {name: uses[name] for name in names}
    manifest.warnings += [warning for column in encoded.values() for warning in column.warnings]
    manifest.warnings += sentences.prose.warnings
    return {name: columns[name] for name in in_order(list(columns))}


def _joined(
    columns: dict[str, Encoded], frame: pd.DataFrame, sentences: Sentences, *image: Floats
) -> Features:
    pairs = related_pairs(frame, columns)
    embeddings = [*image, *text_embeddings(frame[list(columns)], sentences, pairs)]
    values = side_by_side([*(np.asarray(each.values) for each in columns.values()), *embeddings])
    start = 0
    for each in columns.values():  # Each column gives up its own copy of its features.
        end = start + np.asarray(each.values).shape[1]
        each.values, start = values[:, start:end], end
    return Features(
        values,
        terms=joined_terms(column.terms for column in columns.values()),
        embedded=tuple(each.shape[1] for each in embeddings),
        encoded=columns,
        pairs=pairs,
    )


def text_embeddings(frame: pd.DataFrame, sentences: Sentences, pairs: list[Pair]) -> list[Floats]:
    """The vectors of each column of prose, followed by the features of the pairs of texts."""
    names = [name for name in frame.columns if name in sentences.prose.columns]
    vectors = {name: sentences.of(frame[name]) for name in names}
    return [*vectors.values(), *pair_features(frame, pairs, vectors)]


def side_by_side(parts: list[Floats]) -> Floats:
    """`np.hstack`, which would pass over the whole result once for every part."""
    joined = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)), dtype=np.float32)
    for block in blocks(len(joined), 2048):
        np.concatenate([part[block] for part in parts], axis=1, out=joined[block])
    return joined
