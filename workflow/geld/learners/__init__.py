"""The kinds of learner. A new one is a module here and a member of `AnyLearner`."""

from typing import Annotated

from pydantic import Field

from geld.learners.numpy_mlp import NumpyMlp
from geld.learners.pytorch import Mlp, ResNet34
from geld.learners.trees import ExtraTrees

AnyLearner = Annotated[NumpyMlp | Mlp | ResNet34 | ExtraTrees, Field(discriminator="kind")]
