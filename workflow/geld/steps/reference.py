"""Judges a batch of new rows with the models that have learnt from a reference."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from geld.base.arrays import Array
from geld.core.ensemble import Means
from geld.core.prepared import Rows
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import Sentences
from geld.data.manifest import Manifest
from geld.data.reference.batches import Batch, prepare_batch, without_labels
from geld.data.reference.encoding import Encoding
from geld.data.samples import Samples
from geld.detect.assembly import background_of
from geld.detect.reference.batches import FittedReference
from geld.learners.base import Learner, Model
from geld.learners.training import predict_all
from geld.steps.raw_rows import RawRows


@dataclass(frozen=True)
class TrainedReference:
    """All that is kept of a reference, apart from its fold models."""

    rows: Rows
    manifest: Manifest
    features: Array
    labels: Array
    means: Means
    encoding: Encoding
    learner: Learner
    shared: Mapping[str, Array]
    """What the learner has precomputed for all its fits."""
    raw: RawRows | None = None
    """Set if the learner is a pipeline that encodes the rows itself."""

    @cached_property
    def comparison(self) -> FittedReference:
        """What a batch's rows are compared with. Any number of batches share it."""
        background = background_of(self.manifest, self.rows.target, self.labels, self.means)
        return FittedReference(background, self.features, self.encoding)

    def judge(
        self,
        samples: Samples,
        decoded: Decoded | None,
        sentences: Sentences,
        models: Iterable[Model],
    ) -> tuple[Batch, Means]:
        """The batch, encoded as the reference was, and the mean predictions of its scored rows."""
        known = (self.rows, self.features, self.manifest)
        batch = prepare_batch(samples, decoded, sentences, self.encoding, known)
        data = batch.data
        if self.raw:
            data = replace(data, features=self.raw.values([without_labels(samples)]))
        means = predict_all(self.learner, self.shared, models, data, self.rows.target)
        return batch, self.comparison.record(batch, means)
