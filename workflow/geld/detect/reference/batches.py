"""All that can be said of a batch before anybody has checked a row of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from geld.base.arrays import Array
from geld.core.ensemble import Means
from geld.data.reference.batches import Batch
from geld.data.reference.encoding import Encoding
from geld.detect.background import Background
from geld.detect.outliers.search import outlier_inputs
from geld.detect.reference.comparison import Reference
from geld.detect.tasks import likeliest

CAUTION = (
    "If these are test rows, a person must check each flag. Dropping or relabelling whatever a "
    "model disputes inflates its test score."
)


@dataclass(frozen=True)
class FittedReference:
    """What is known of a reference, by which any number of batches can be judged."""

    background: Background
    features: Array
    """The features of the reference's rows."""
    encoding: Encoding

    @cached_property
    def usual(self) -> Reference:
        """How the reference's rows are spread, which tells outliers and unlike batches."""
        known = outlier_inputs(self.background.target, self.background.evidence, self.features)
        return Reference.fit(*known, learnt=self.encoding.learnt(self.features[0].size))

    def record(self, batch: Batch, means: Means) -> Means:
        """Completes the batch's manifest from its mean predictions, and returns the scored ones."""
        background, manifest, scored = self.background, batch.manifest, batch.scored
        target, all_rows = background.target, means.all_models
        rows, loss = manifest.rows.index[batch.predictable], np.full(len(scored), np.nan)
        loss[scored] = target.losses(all_rows[scored], batch.data.labels)
        loss /= target.guessing_loss(background.evidence.labels)
        outliers, shift = self.usual.judge(batch.data.features, loss)
        manifest.rows["outlier_score"] = pd.Series(outliers.score, rows)
        if not scored.all():
            guess = likeliest(target, background, all_rows[~scored])
            manifest.rows["suggested_probability"] = pd.Series(guess.probability, rows[~scored])
            manifest.rows["suggested_doubt"] = pd.Series(guess.doubt, rows[~scored])
            guesses = background.written(guess.labels)
            guesses = guesses.convert_dtypes() if guesses.dtype.kind in "biu" else guesses
            manifest.rows["suggested"] = guesses.set_axis(rows[~scored])
        manifest.reference = {**(manifest.reference or {}), "unlike": shift.unlike}
        if shift.unlike:
            manifest.warnings.append(
                f"This batch looks unlike the reference: {shift.reason}. Its flags may mark rows "
                "that are new to the models, and not wrong."
            )
        if scored.any():
            manifest.warnings.append(CAUTION)
        return Means(all_rows[scored], all_rows[scored])
