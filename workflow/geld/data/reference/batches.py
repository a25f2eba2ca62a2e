"""From a batch of new samples to features that a reference's models can judge."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Mask
from geld.base.errors import GeldError
from geld.base.text import as_text, listing
from geld.base.values import whole_number
from geld.core.prepared import Examples, Rows
from geld.core.targets.base import Target
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import Prose, Sentences
from geld.data.labels import check_ids
from geld.data.manifest import Manifest
from geld.data.reference.encoding import Encoding, columns_like
from geld.data.samples import NO_LABEL, Samples
from geld.data.slices.gathering import gather_facets

UNSEEN = "class not in the reference"


@dataclass(frozen=True)
class Batch:
    manifest: Manifest
    data: Examples
    """The features of every row that has any, and the labels of those that are scored."""
    predictable: Mask
    """Which of the input's rows have features."""

    @property
    def scored(self) -> Mask:
        """Which of the rows that have features also have a label that can be judged."""
        return self.manifest.scored[self.predictable]


def without_labels(samples: Samples) -> Samples:
    """As models see them, for which a row needs no label."""
    return replace(
        samples, rows=samples.rows.assign(note=samples.rows["note"].replace(NO_LABEL, ""))
    )


def batch_prose(prose: Prose, samples: Samples) -> Prose:
    """The batch's texts in the columns that were embedded for the reference."""
    cells = columns_like(without_labels(samples), prose.columns)
    return prose.with_texts([Samples(pd.DataFrame({"note": ""}, cells.index), cells)])


def prepare_batch(
    samples: Samples,
    decoded: Decoded | None,
    sentences: Sentences,
    encoding: Encoding,
    reference: tuple[Rows, Array, Manifest],
) -> Batch:
    """`reference` has its rows, its features and its manifest."""
    (rows, known, theirs), target = reference, reference[0].target
    encoding.check(samples)
    check_ids(samples.rows)
    if decoded is not None:
        samples.note_images(decoded.notes)
    visible = without_labels(samples)
    if not visible.usable.any():
        raise GeldError(f"no row can be judged: {samples.reasons}.")
    features = encoding.features(visible, decoded, sentences)
    _leave_out_unseen(samples, target)
    manifest, scored = Manifest.of(samples), samples.usable[visible.usable]
    manifest.warnings += encoding.unread(visible)
    manifest.record_facets(gather_facets(samples))
    uses = theirs.columns | samples.roles
    names = samples.cells.columns if samples.table is None else samples.table.frame.columns
    manifest.columns = {name: uses.get(name, "left out: the reference lacks it") for name in names}
    manifest.columns = {name: use.partition(", ")[0] for name, use in manifest.columns.items()}
    labels = target.encode(samples.rows.loc[samples.usable, "label"], "given")
    found = encoding.copies(known[: rows.n_scored], visible, features)
    old, new = np.split(found.near, [rows.n_scored])
    manifest.record_copies(new[scored], target.coded(labels)[0], None, coarse=found.coarse)
    manifest.rows["in_reference"] = False
    manifest.rows.loc[visible.usable, "in_reference"] = np.isin(new, old) & (not found.coarse)
    copies = int(manifest.rows["in_reference"].sum())
    manifest.reference = {"rows": rows.n_scored, "copies": copies}
    if copies:
        manifest.warnings.append(
            f"Copies of rows in the reference: {copies:,}. That is a leak, as the models have "
            "learnt them with their labels. See in_reference."
        )
    return Batch(manifest, Examples(features.values, labels, features.terms), visible.usable)


def _leave_out_unseen(samples: Samples, target: Target) -> None:
    known = {*target.classes, *map(whole_number, target.classes)}
    codes, texts = pd.factorize(as_text(samples.rows["label"]))
    unseen = [
        [name for name in target.names_in(text) if not known & {name, whole_number(name)}]
        for text in texts
    ]
    rows = np.array(list(map(bool, unseen)))[codes] & samples.usable
    if rows.any():
        names = sorted({name for code in np.unique(codes[rows]) for name in unseen[code]})
        samples.leave_out(rows, UNSEEN)
        samples.warnings.append(
            f"The reference lacks the classes {listing(names)}. Their rows ({rows.sum():,}) are "
            "not scored, and their suggested_label is the reference's nearest."
        )
