"""The kinds of experiment. Each has a module here and a rule file of its own."""

from typing import Annotated

from pydantic import Field

from geld.experiments.detection import Detection
from geld.experiments.theory import Theory
from geld.experiments.weighting import Weighting

AnyExperiment = Annotated[Detection | Theory | Weighting, Field(discriminator="kind")]
