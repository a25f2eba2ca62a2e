"""From samples to the prepared data of the fold jobs, and the ledger that leads back."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.errors import GeldError
from geld.base.text import as_text, is_blank, listing, normalise
from geld.core.prepared import Examples, Rows
from geld.data import copies
from geld.data.embedding import Decoded, comparable
from geld.data.encoders.base import Encoded
from geld.data.encoders.table import TableEncoder
from geld.data.encoders.text import joined_terms
from geld.data.labels import check_samples, unlabelled_split_warnings
from geld.data.leaks import leak_warnings
from geld.data.ledger import Ledger
from geld.data.regions import find_regions
from geld.data.samples import Samples
from geld.data.sparse import is_sparse, reduce_sparse

_FEWEST_GROUPS = 3
"""For each class. If near copies leave fewer, they are tight classes, and no copies."""


@dataclass(frozen=True)
class Preparation:
    rows: Rows
    data: Examples
    ledger: Ledger


def prepare(
    samples: Samples,
    trusted: Samples | None,
    folds: int,
    decoded: Decoded | None = None,
    *,
    group_copies: bool = True,
) -> Preparation:
    """The usable rows of the input, followed by those of the trusted set."""
    sets = [samples] if trusted is None else [samples, trusted]
    if decoded is not None:
        for each, notes in zip(sets, np.split(decoded.notes, [len(samples.rows)]), strict=False):
            for note in set(notes.tolist()) - {""}:
                each.leave_out(notes == note, note)
    target, labels = check_samples(samples, trusted, folds)
    scored = samples.usable
    n_rows = int(scored.sum())
    ledger = Ledger(samples.rows[["id", "label", "note"]].copy(), samples.kind, [*samples.warnings])
    ledger.class_codes = samples.class_codes
    ledger.source = {"layout": samples.layout} if samples.layout else {}
    if trusted is not None and (lost := int((~trusted.usable).sum())):
        ledger.warnings.append(f"{lost:,} trusted rows lack a label or features, and are not used.")
    features = _features(sets, decoded, labels[:n_rows], ledger)
    splits = samples.rows.loc[scored, "split"] if "split" in samples.rows else None
    ledger.warnings += unlabelled_split_warnings(samples.rows.loc[scored, "label"], splits)
    ids = np.concatenate([np.flatnonzero(scored), -1 - np.arange(len(labels) - n_rows)])
    rows = samples.stated or Rows(ids, target, _named_groups(sets), len(labels) - n_rows)
    if group_copies:
        twins = _find_copies(features, labels, splits, ledger)
        rows = replace(rows, groups=_fold_groups([twins, rows.groups], n_rows, folds))
    own_groups = None if rows.groups is None else rows.groups[:n_rows]
    if own_groups is not None:
        ledger.rows["group"] = ledger.spread(own_groups, "Int64")
    if samples.stated is None:
        ledger.warnings += target.warnings(labels[:n_rows])
    return Preparation(rows, Examples(features.values, labels, features.terms), ledger)


@dataclass(frozen=True)
class _Features:
    values: Array
    likeness: Array | None = None
    """What rows are compared by in the search for copies, if not the values."""
    is_table: bool = False
    columns: list[Floats] | None = None
    """Each column's part of that, unless one is too detailed for rows to be equal by chance."""
    terms: Any = None

    @property
    def embedded(self) -> bool:
        return not self.is_table and len(self.values.shape) == 2


def _features(
    sets: list[Samples], decoded: Decoded | None, labels: Integers, ledger: Ledger
) -> _Features:
    if sets[0].kind == "table":
        return _joined(_table_columns(sets, ledger), labels, ledger)
    if decoded is None:
        return _Features(_vectors(sets, ledger))
    usable = np.concatenate([each.usable for each in sets])
    return _Features(decoded.features[usable], decoded.sketches[usable])


def _find_copies(
    features: _Features, labels: Integers, splits: "pd.Series[str] | None", ledger: Ledger
) -> Integers | None:
    """Records them, and returns a number that the rows share which are to stay in one fold."""
    n_rows, likeness = int(ledger.scored.sum()), features.likeness
    if likeness is None:
        likeness = comparable(features.values)
    twins = equal = copies.equal_rows(likeness)
    coarse = features.columns is not None and copies.is_coarse(features.columns, equal)
    # For embeddings with no other likeness, the wider search for views below finds these too.
    if not coarse and not (features.embedded and features.likeness is None):
        twins = copies.near_copies(likeness, equal, standardise=features.is_table)
    if features.embedded:
        views = copies.near_copies(features.values, equal, standardise=False, near=copies.NEAR_VIEW)
        twins = views if twins is equal else copies.join(twins, views)
    if twins.max() + 1 < _FEWEST_GROUPS * (labels.max() + 1):
        twins = equal
    vectors = features.values if len(features.values.shape) == 2 else likeness
    ledger.rows["region"] = ledger.spread(find_regions(vectors[:n_rows]), "Int64")
    ledger.record_copies(twins[:n_rows], labels[:n_rows], splits, coarse=coarse)
    if not coarse:
        ledger.record_verified(equal, labels, n_rows)
    # Where a few patterns make up the table, a model that never saw a pattern knows nothing of it.
    return None if coarse and 3 * (int(equal.max()) + 1) < len(equal) else twins


def _table_columns(sets: list[Samples], ledger: Ledger) -> dict[str, Encoded]:
    frames = [pd.DataFrame(each.content)[each.usable] for each in sets]
    frame = frames[0] if len(frames) == 1 else _stacked(*frames)
    _, encoded = TableEncoder.fit(frame, len(frames[0]))
    uses = sets[0].roles | {name: column.use for name, column in encoded.items()}
    table = sets[0].table
    ledger.columns = {
        name: uses[name] for name in (frame if table is None else table.frame).columns
    }
    ledger.warnings += [warning for column in encoded.values() for warning in column.warnings]
    columns = {name: each for name, each in encoded.items() if each.values is not None}
    if not columns:
        raise GeldError(
            "no column is left to learn from. Check the separator, and --ignore. For a column that "
            "names images, give --image."
        )
    return columns


def _joined(columns: dict[str, Encoded], labels: Integers, ledger: Ledger) -> _Features:
    values = {name: np.asarray(column.values) for name, column in columns.items()}
    ledger.warnings += leak_warnings(columns, labels)
    parts = [values[n] if c.likeness is None else c.likeness for n, c in columns.items()]
    features = likeness = _side_by_side(list(values.values()))
    if any(column.likeness is not None for column in columns.values()):
        likeness = _side_by_side(parts)
    ends = np.cumsum([part.shape[1] for part in parts])
    # Shuffling cannot break up the repeats of a text that is all that a row has.
    detailed = any(c.detailed or (c.use == "text" and len(columns) == 1) for c in columns.values())
    apart = None if detailed else np.hsplit(likeness, ends[:-1])
    terms = joined_terms(column.terms for column in columns.values())
    return _Features(features, likeness, True, apart, terms)


def _side_by_side(parts: list[Floats]) -> Floats:
    """`np.hstack`, which would pass over the whole result once for every part."""
    joined = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)), dtype=np.float32)
    for block in blocks(len(joined), 2048):
        np.concatenate([part[block] for part in parts], axis=1, out=joined[block])
    return joined


def _stacked(own: pd.DataFrame, trusted: pd.DataFrame) -> pd.DataFrame:
    names = {normalise(name): name for name in trusted.columns} | {n: n for n in trusted.columns}
    if all(map(str.isdecimal, own.columns)) and trusted.shape[1] > own.shape[1]:
        raise GeldError(f"the trusted set has {trusted.shape[1]} features, not {own.shape[1]}.")
    columns = {}
    for name in own.columns:
        match = names.get(name, names.get(normalise(name)))
        if match is None:
            lacking = [each for each in own.columns if not {each, normalise(each)} & names.keys()]
            raise GeldError(f"the trusted set lacks the input's columns {listing(lacking)}.")
        columns[name] = pd.concat([own[name], trusted[match]], ignore_index=True)
    return pd.DataFrame(columns)


def _vectors(sets: list[Samples], ledger: Ledger) -> Array:
    arrays: list[Any] = [each.content for each in sets]  # Perhaps images that decode on demand.
    if arrays[0].shape[1:] != arrays[-1].shape[1:]:
        raise GeldError(
            f"a trusted sample has shape {arrays[1].shape[1:]}, but one of the input "
            f"has {arrays[0].shape[1:]}."
        )
    parts = [
        array if each.usable.all() else array[each.usable]
        for array, each in zip(arrays, sets, strict=True)
    ]
    if any(map(is_sparse, parts)):
        reduced = reduce_sparse(parts)
        ledger.source["layout"] = (
            f"a sparse matrix of {parts[0].shape[1]:,} columns, reduced to {reduced.shape[1]} by "
            "truncated SVD"
        )
        return reduced
    vectors: Array = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return (
        vectors if vectors.dtype in (np.int8, np.uint8) else vectors.astype(np.float32, copy=False)
    )


def _named_groups(sets: list[Samples]) -> Integers | None:
    if "group" not in sets[0].rows:
        return None
    named = [each.rows[each.usable].reindex(columns=["group"])["group"] for each in sets]
    names = as_text(pd.concat(named, ignore_index=True))
    alone = len(names) + np.arange(len(names))
    return np.where(is_blank(names), alone, pd.factorize(names.str.strip())[0])


def _fold_groups(links: list[Integers | None], n_rows: int, folds: int) -> Integers | None:
    numberings = [each for each in links if each is not None]
    if not numberings:
        return None
    groups = copies.join(*numberings)
    if (count := len(np.unique(groups[:n_rows]))) < folds:
        raise GeldError(
            f"the rows form {count} groups or sets of copies, which cannot fill {folds} folds. "
            "Lower --folds, or choose another --group."
        )
    return None if int(groups.max()) + 1 == len(groups) else groups
