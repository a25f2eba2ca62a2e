"""The kinds of experiment. `geld.exhibits` makes their tables and figures, but the theory's."""

from typing import Annotated

from pydantic import Field

from geld.experiments.detection import Detection, F1Table, Histograms, NoiseSamples, Timing
from geld.experiments.hardness import DatasetSizes, Extremes, LongTail, SmallMargins, Uncertainty
from geld.experiments.retraining import Cleaning, Weighting
from geld.experiments.theory import Theory

AnyExperiment = Annotated[
    Detection
    | F1Table
    | Histograms
    | Timing
    | NoiseSamples
    | DatasetSizes
    | SmallMargins
    | Uncertainty
    | Extremes
    | LongTail
    | Cleaning
    | Weighting
    | Theory,
    Field(discriminator="kind"),
]
