"""The settings of the PyTorch learners. Torch itself is imported only when one is fitted."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from geld.base.settings import Count
from geld.learners.base import TrainingSet
from geld.learners.neural.epochs import BatchSize, Decay, EpochLearner, Fraction, Rate, SteppedRate
from geld.learners.neural.network import Callback, Network

if TYPE_CHECKING:
    from torch.optim import Optimizer

    from geld.learners.neural.architectures import Classifier


class TorchLearner(EpochLearner):
    augment: bool = False
    """Shift each image by up to 4 pixels, and mirror half of them."""
    cpu_bfloat16: bool = False
    """Train in bfloat16 on a CPU that has instructions for it, as is always done on such a GPU.
    That about halves the time of convolutions. Predictions stay in single precision."""

    shift: ClassVar[int] = 4

    @abstractmethod
    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier": ...

    @property
    def needs_images(self) -> bool:
        return self.augment

    def network(self, train_set: TrainingSet, rng: np.random.Generator) -> Network:
        from geld.learners.neural.torch_network import TorchNetwork

        return TorchNetwork(self, train_set, rng)

    def optimiser(self, module: "Classifier", *, fused: bool) -> "Optimizer":
        """The optimiser, whose rate and decay each step sets. A group's `boost` scales its rate."""
        from torch.optim import SGD

        return SGD(module.parameters(), momentum=self.momentum, fused=fused)

    def retune(self, optimiser: "Optimizer", epoch: int) -> None:
        """Changes the optimiser's other settings before an epoch."""


class ImageLearner(TorchLearner):
    augment: bool = True

    @property
    def needs_images(self) -> bool:
        return True


class Mlp(SteppedRate, TorchLearner):
    """The same perceptron as `numpy_mlp`, in PyTorch."""

    kind: Literal["mlp"] = "mlp"
    hidden: tuple[Count, ...] = (128,)
    """The widths of the hidden layers."""

    @property
    def has_hidden_layers(self) -> bool:
        return bool(self.hidden)

    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier":
        from geld.learners.neural.architectures import Perceptron

        return Perceptron(sample_shape, self.hidden, n_classes)


class ResNet34(SteppedRate, ImageLearner):
    """ResNet-34 for small images. The defaults are those of section 6.1 of the paper."""

    kind: Literal["resnet34"] = "resnet34"
    epochs: Count = 200
    learning_rate: Rate = 0.1

    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier":
        from geld.learners.neural.architectures import small_resnet

        return small_resnet(sample_shape[-1], (3, 4, 6, 3), n_classes)


class ResNet101(SteppedRate, ImageLearner):
    """ResNet-101 for photographs, with the schedule of its ImageNet training."""

    kind: Literal["resnet101"] = "resnet101"
    epochs: Count = 90
    batch_size: BatchSize = 256
    learning_rate: Rate = 0.1
    decay_every: Count = 30
    pretrained: str | None = None
    """In an experiment, start from this Hugging Face id or folder: `microsoft/resnet-101`."""

    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier":
        from geld.learners.neural.architectures import DeepResNet

        return DeepResNet(sample_shape[-1], n_classes)


class AlexNet(SteppedRate, ImageLearner):
    """AlexNet for images of 32 pixels, as in Table 5."""

    kind: Literal["alexnet"] = "alexnet"
    epochs: Count = 164
    learning_rate: Rate = 0.01
    decay_after: tuple[Count, ...] = (81, 122)
    weight_decay: Decay = 5e-4

    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier":
        from geld.learners.neural.architectures import small_alexnet

        return small_alexnet(sample_shape, n_classes)


class Cnn9(ImageLearner):
    """Co-teaching's network of nine convolutions, trained with Adam."""

    kind: Literal["cnn9"] = "cnn9"
    epochs: Count = 200
    learning_rate: Rate = 1e-3
    weight_decay: Decay = 0
    augment: bool = False
    decay_from: Count | None = None
    """The epoch after which the rate falls linearly, and the momentum is 0.1. By default 80 for
    up to ten classes and else 100, as published."""

    def fit(
        self, train_set: TrainingSet, rng: np.random.Generator, callback: Callback | None = None
    ) -> Network:
        start = self.decay_from or (80 if train_set.n_classes <= 10 else 100)
        learner = self.model_copy(update={"decay_from": start})
        return EpochLearner.fit(learner, train_set, rng, callback)

    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier":
        from geld.learners.neural.architectures import nine_layers

        return nine_layers(sample_shape, n_classes)

    def rate(self, epoch: int, progress: float = 0) -> float:
        if self.decay_from is None or epoch <= self.decay_from:
            return self.learning_rate
        return self.learning_rate * (self.epochs - epoch + 1) / (self.epochs - self.decay_from)

    def optimiser(self, module: "Classifier", *, fused: bool) -> "Optimizer":
        from torch.optim import Adam

        return Adam(module.parameters(), fused=fused)

    def retune(self, optimiser: "Optimizer", epoch: int) -> None:
        late = self.decay_from is not None and epoch > self.decay_from
        for group in optimiser.param_groups:
            group["betas"] = (0.1 if late else self.momentum, 0.999)


class Convnet(ImageLearner):
    """A network for small images that trains in few epochs, after Jordan (2024)."""

    kind: Literal["convnet"] = "convnet"
    epochs: Count = 10
    batch_size: BatchSize = 512
    learning_rate: Rate = 0.75
    momentum: Fraction = 0.85
    weight_decay: Decay = 1.3e-3
    select: Literal["accuracy", "loss", "last"] = "last"
    augment: bool = True
    """Shift each image by up to 2 pixels, and mirror half of them. A prediction is then the mean
    over an image and its mirror image."""
    widths: tuple[Count, ...] = (64, 256, 256)
    """The number of channels in each stage. A stage halves the image size."""
    depth: Count = 2
    """The number of convolutions in a stage."""
    stride: Literal[1, 2] = 1
    """The stride of the first layer. 2 saves three quarters of the work."""

    shift = 2

    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier":
        from geld.learners.neural.architectures import WhitenedNet

        return WhitenedNet(
            sample_shape[-1], self.widths, self.depth, self.stride, n_classes, mirrors=self.augment
        )

    def rate(self, epoch: int, progress: float = 0) -> float:
        return self.learning_rate * float(np.interp(progress, (0, 0.23, 1), (0.2, 1, 0.07)))

    def optimiser(self, module: "Classifier", *, fused: bool) -> "Optimizer":
        from torch.optim import SGD

        learnt = [each for each in module.parameters() if each.requires_grad]
        groups: list[dict[str, Any]] = [
            {"params": [each for each in learnt if each.ndim > 1]},
            {"params": [each for each in learnt if each.ndim == 1], "boost": 64},
        ]
        return SGD(groups, momentum=self.momentum, nesterov=self.momentum > 0, fused=fused)
