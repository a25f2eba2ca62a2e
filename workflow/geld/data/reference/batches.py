"""From a batch of new samples to features that a reference's models can judge."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Mask
from geld.base.errors import GeldError
from geld.core.prepared import Examples, Rows
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import Prose, Sentences
from geld.data.labels import check_ids
from geld.data.manifest import Manifest
from geld.data.reference.encoding import Encoding, columns_like
from geld.data.reference.labels import read_like_reference
from geld.data.samples import NO_LABEL, Samples
from geld.data.slices.gathering import gather_facets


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
    """The samples as the models see them: a row that lacks only a label is usable."""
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
    """Encodes the samples as the `reference` was, whose rows, features and manifest are given."""
    (rows, known, theirs), target = reference, reference[0].target
    encoding.check(samples)
    check_ids(samples.rows)
    if decoded is not None:
        samples.note_images(decoded.notes)
    visible = without_labels(samples)
    if not visible.usable.any():
        raise GeldError(f"no row can be judged: {samples.reasons}.")
    reading_warnings = encoding.check_cells(visible)
    features = encoding.features(visible, decoded, sentences)
    read_like_reference(samples, target, theirs.rows.loc[theirs.scored, "label"])
    manifest, scored = Manifest.of(samples), samples.usable[visible.usable]
    manifest.warnings += reading_warnings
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
