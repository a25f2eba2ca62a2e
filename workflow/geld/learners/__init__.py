"""The kinds of learner. A new one is a module here and a member of `AnyLearner`."""

from typing import Annotated

from pydantic import Field

from geld.learners.blend import Blend
from geld.learners.kernel import Kernel
from geld.learners.numpy_mlp import NumpyMlp, SigmoidMlp
from geld.learners.own import Python
from geld.learners.pytorch import AlexNet, Cnn9, Convnet, Mlp, ResNet34, ResNet101
from geld.learners.ridge import Linear
from geld.learners.trees import ExtraTrees
from geld.learners.tuning.learner import FineTune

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
    | Python,
    Field(discriminator="kind"),
]
