"""From samples to the prepared data of the fold jobs, and the manifest that leads back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Integers
from geld.base.errors import GeldError
from geld.base.text import as_text, is_blank
from geld.core.ensemble import Means
from geld.core.prepared import Examples, Rows
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import Sentences
from geld.data.columns.choice import Labelled
from geld.data.duplicates import search
from geld.data.duplicates.numbering import join
from geld.data.encoders.sparse import Reduction, is_sparse, stacked
from geld.data.features.copies import Copies, find_copies
from geld.data.features.regions import find_regions
from geld.data.features.tables import Features, table_features, with_columns
from geld.data.given_models import GivenModel, means_of
from geld.data.labels import check_samples, unlabelled_split_warnings
from geld.data.manifest import Manifest
from geld.data.reference.encoding import Encoding
from geld.data.reference.unlabelled import unlabelled_examples
from geld.data.samples import Samples
from geld.data.slices.gathering import gather_facets


@dataclass(frozen=True)
class Preparation:
    rows: Rows
    data: Examples
    manifest: Manifest
    means: Means | None = None
    """The user's own probabilities, if they replace the training."""
    encoding: Encoding | None = None
    """How to encode later batches, if these rows are a reference."""


def prepare(
    samples: Samples,
    trusted: Samples | None,
    folds: int,
    decoded: Decoded | None = None,
    sentences: Sentences | None = None,
    *,
    group_copies: bool = True,
    given: Iterable[GivenModel] | None = None,
    as_reference: bool = False,
) -> Preparation:
    """Prepares the usable rows of the input, followed by those of the trusted set."""
    sets = [samples] if trusted is None else [samples, trusted]
    if decoded is not None:
        for each, notes in zip(sets, np.split(decoded.notes, [len(samples.rows)]), strict=False):
            each.note_images(notes)
    folds = folds if given is None else 1  # Nothing is split then.
    target, labels = check_samples(samples, trusted, folds)
    if as_reference and not target.judges_batches:
        raise GeldError("the reference holds votes, so it cannot be one. Score all rows together.")
    scored = samples.usable
    n_rows = int(scored.sum())
    manifest, means = Manifest.of(samples), None
    if given is not None:
        target, labels, means = means_of(given, samples, manifest, target, labels)
    if trusted is not None and (lost := int((~trusted.usable).sum())):
        manifest.warnings.append(
            f"{lost:,} trusted rows lack a label or features, and are not used."
        )
    strata = target.strata(labels[:n_rows])
    groups, labelled = _named_groups(sets), None
    # Columns are chosen for the sake of the models, and a paper's data set keeps all of its own.
    if given is None and samples.stated is None:
        named = None if groups is None else groups[:n_rows]
        labelled = Labelled(target, labels[:n_rows], named, folds)
    features = _features(sets, decoded, sentences or Sentences(), labelled, manifest)
    if samples.stated is None and not manifest.facet_descriptions:
        manifest.record_facets(gather_facets(samples))
    # Votes can be weighed against each other without any features.
    if 0 in features.values.shape and given is None and not target.several_lines:
        raise GeldError(
            "no column is left to learn from. Check the separator, and --ignore. For a column that "
            "names images, give --image."
        )
    splits = samples.rows.loc[scored, "split"] if "split" in samples.rows else None
    manifest.warnings += unlabelled_split_warnings(samples.rows.loc[scored, "label"], splits)
    ids = np.concatenate([np.flatnonzero(scored), -1 - np.arange(len(labels) - n_rows)])
    rows = samples.stated or Rows(ids, target, groups, len(labels) - n_rows)
    copies = Copies.only_equal(np.arange(len(labels)))
    if group_copies and features.values.shape[1]:
        # Groups hold their own views, and a few mistaken links would chain many groups into one.
        ungrouped = rows.groups is None and features.groups is None
        copies = find_copies(features, strata, with_views=ungrouped)
        vectors = features.values if len(features.values.shape) == 2 else features.comparable
        manifest.rows["region"] = manifest.spread(find_regions(vectors[:n_rows]), "Int64")
    if group_copies:
        together = _record_copies(features, copies, target.coded(labels)[0], splits, manifest)
        rows = replace(
            rows, groups=_fold_groups([together, rows.groups, features.groups], n_rows, folds)
        )
    own_groups = None if rows.groups is None else rows.groups[:n_rows]
    if own_groups is not None:
        manifest.rows["group"] = manifest.spread(own_groups, "Int64")
    if samples.stated is None:
        manifest.warnings += target.warnings(labels[:n_rows])
    data = Examples(features.values, labels, features.terms, features.embedded, features.topics)
    encoding = Encoding.of(samples, features, strata, copies) if as_reference else None
    if 0 not in data.features.shape and not as_reference and samples.unlabelled().usable.any():
        parts = (Encoding.of(samples, features, strata, copies), decoded, sentences or Sentences())
        data = replace(data, unlabelled=unlabelled_examples(samples, *parts))
    return Preparation(rows, data, manifest, means, encoding)


def _features(
    sets: list[Samples],
    decoded: Decoded | None,
    sentences: Sentences,
    labelled: Labelled | None,
    manifest: Manifest,
) -> Features:
    if sets[0].use and not sets[0].cells.size:
        raise GeldError("the input has no columns, so --use does not apply.")
    if sets[0].kind == "table":
        return table_features(sets, sentences, labelled, manifest)
    if decoded is None:
        return _vectors(sets, manifest)
    usable = np.concatenate([each.usable for each in sets])
    images = Features(decoded.features[usable], decoded.sketches[usable])
    if not sets[0].cells.size:
        return images
    return with_columns(images, sets, sentences, labelled, manifest)


def _record_copies(
    features: Features,
    found: Copies,
    labels: Integers,
    splits: "pd.Series[str] | None",
    manifest: Manifest,
) -> Integers | None:
    """Records the copies, and returns a number that rows share if they must stay in one fold."""
    n_rows = int(manifest.scored.sum())
    equal, near, together, coarse = found
    manifest.record_copies(near[:n_rows], labels[:n_rows], splits, coarse=coarse)
    has_trusted = len(labels) > n_rows
    # One image may have another true label beside other cells.
    if has_trusted and features.image is not None:
        plain = features.values[:, : -sum(features.embedded)]
        manifest.record_verified(search.equal_rows(np.column_stack([equal, plain])), labels, n_rows)
    elif has_trusted and not coarse:
        manifest.record_verified(equal, labels, n_rows)
    # Where a few patterns make up the table, a model that never saw a pattern knows nothing of it.
    return None if coarse and 3 * (int(equal.max()) + 1) < len(equal) else together


def _vectors(sets: list[Samples], manifest: Manifest) -> Features:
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
        reduced = (reduction := Reduction.fit(whole := stacked(parts)))(whole)
        manifest.source["layout"] = (
            f"a sparse matrix of {parts[0].shape[1]:,} columns, reduced to {reduced.shape[1]} by "
            "truncated SVD"
        )
        return Features(reduced, reduction=reduction)
    vectors: Array = parts[0] if len(parts) == 1 else np.concatenate(parts)
    small = vectors.dtype in (np.int8, np.uint8)
    return Features(vectors if small else vectors.astype(np.float32, copy=False))


def _named_groups(sets: list[Samples]) -> Integers | None:
    if "group" not in sets[0].rows:
        return None
    named = [each.rows[each.usable].reindex(columns=["group"])["group"] for each in sets]
    names = as_text(pd.concat(named, ignore_index=True))
    alone = len(names) + np.arange(len(names))
    return np.where(is_blank(names), alone, pd.factorize(names.str.strip())[0])


def _fold_groups(links: list[Integers | None], n_rows: int, folds: int) -> Integers | None:
    """The sets of rows that must stay in one fold, or None if every row is alone."""
    numberings = [each for each in links if each is not None and np.bincount(each).max() > 1]
    if not numberings:
        return None
    groups = join(*numberings)
    if (count := int(groups[:n_rows].max()) + 1) < folds:
        raise GeldError(
            f"the rows form {count} groups or sets of copies, which cannot fill {folds} folds. "
            "Lower --folds, or choose another --group."
        )
    return groups
