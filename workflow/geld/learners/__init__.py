"""The kinds of learner. A new one is a module here and a member of `AnyLearner`."""

from typing import Annotated

from pydantic import Field

from geld.learners.fine_tune.learner import FineTune
from geld.learners.forest.blend import Blend
from geld.learners.forest.extra_trees import ExtraTrees
from geld.learners.neural.numpy_mlp import NumpyMlp, SigmoidMlp
from geld.learners.neural.pytorch import AlexNet, Cnn9, Convnet, Mlp, ResNet34, ResNet101
from geld.learners.own import Python
from geld.learners.ridge.kernel import Kernel
from geld.learners.ridge.linear import Linear
from geld.learners.shares import ClassShares

AnyLearner = Annotated[
    NumpyMlp
    | SigmoidMlp
    | Mlp
    | Convnet
    | AlexNet
    | Cnn9
    | ResNet34
    | ResNet101
    | FineTune
    | ExtraTrees
    | Linear
    | Kernel
    | Blend
    | ClassShares
    | Python,
    Field(discriminator="kind"),
]
