"""The settings of the PyTorch learners. Torch itself is imported only when one is fitted."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Literal

import numpy as np

from geld.learners.base import Task
from geld.learners.epochs import EpochLearner, Network, Rate
from geld.settings import Count

if TYPE_CHECKING:
    from geld.learners.architectures import Classifier


class TorchLearner(EpochLearner):
    augment: bool = False
    """Shift each image by up to 4 pixels, and mirror half of them."""

    @abstractmethod
    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier": ...

    @property
    def needs_images(self) -> bool:
        return self.augment

    def network(self, task: Task, rng: np.random.Generator) -> Network:
        from geld.learners.torch_network import TorchNetwork

        return TorchNetwork(self, task, rng)


class Mlp(TorchLearner):
    """The same perceptron as `numpy_mlp`, in PyTorch."""

    kind: Literal["mlp"] = "mlp"
    hidden: tuple[Count, ...] = (128,)
    """The widths of the hidden layers."""

    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier":
        from geld.learners.architectures import Perceptron

        return Perceptron(sample_shape, self.hidden, n_classes)


class ResNet34(TorchLearner):
    """ResNet-34 for small images. The defaults are those of section 6.1 of the paper."""

    kind: Literal["resnet34"] = "resnet34"
    epochs: Count = 200
    learning_rate: Rate = 0.1
    augment: bool = True

    @property
    def needs_images(self) -> bool:
        return True

    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier":
        from geld.learners.architectures import ResNet

        return ResNet(sample_shape[-1], (3, 4, 6, 3), n_classes)
