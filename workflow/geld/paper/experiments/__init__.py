"""The kinds of experiment."""

from typing import Annotated

from pydantic import Field

from geld.paper.experiments.claims import Claims
from geld.paper.experiments.detection import (
    Detection,
    F1Table,
    Histograms,
    Leaderboard,
    NoiseSamples,
    Timing,
)
from geld.paper.experiments.hardness import (
    DatasetSizes,
    Extremes,
    LongTail,
    SmallMargins,
    Uncertainty,
)
from geld.paper.experiments.retraining import Cleaning, PruningCurves, Regime, Weighting
from geld.paper.experiments.theory import Theory

AnyExperiment = Annotated[
    Detection
    | F1Table
    | Leaderboard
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
    | PruningCurves
    | Regime
    | Theory
    | Claims,
    Field(discriminator="kind"),
]
