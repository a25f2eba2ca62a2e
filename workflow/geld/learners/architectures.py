"""The PyTorch networks."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn

from geld.errors import GeldError


class Classifier(nn.Module):
    """Maps vectors, or channels-last images, to logits. Its state includes the input's scaling."""

    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def standardise(self, features: Tensor) -> Tensor:
        return (features.float() - self.mean) / self.scale


class Perceptron(Classifier):
    def __init__(self, shape: tuple[int, ...], hidden: tuple[int, ...], n_classes: int) -> None:
        super().__init__(shape[-1])
        widths = (math.prod(shape), *hidden, n_classes)
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))

    def forward(self, features: Tensor) -> Tensor:
        values = self.standardise(features).flatten(1)
        for depth, layer in enumerate(self.layers):
            values = layer(values.relu() if depth else values)
        return values


def _convolution(n_in: int, n_out: int, size: int, stride: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(n_in, n_out, size, stride, padding=size // 2, bias=False), nn.BatchNorm2d(n_out)
    )


class _ResidualBlock(nn.Module):
    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        stride = n_out // n_in
        self.branch = nn.Sequential(
            _convolution(n_in, n_out, 3, stride), nn.ReLU(), _convolution(n_out, n_out, 3, 1)
        )
        self.shortcut = nn.Identity() if stride == 1 else _convolution(n_in, n_out, 1, stride)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu(self.branch(maps) + self.shortcut(maps))


class ResNet(Classifier):
    """The CIFAR form: a 3 x 3 stem without pooling. Each stage halves the side of the last."""

    def __init__(self, channels: int, depths: tuple[int, ...], n_classes: int) -> None:
        super().__init__(channels)
        widths = [64] + [64 * 2**stage for stage, depth in enumerate(depths) for _ in range(depth)]
        self.body = nn.Sequential(
            _convolution(channels, widths[0], 3, 1),
            nn.ReLU(),
            *(_ResidualBlock(*pair) for pair in pairwise(widths)),
        )
        self.head = nn.Linear(widths[-1], n_classes)

    def forward(self, images: Tensor) -> Tensor:
        maps = self.body(self.standardise(images).permute(0, 3, 1, 2))
        logits: Tensor = self.head(maps.mean(dim=(2, 3)))
        return logits


class Wrapped(Classifier):
    """A user's module, which gets standardised vectors or channels-first images."""

    def __init__(self, module: nn.Module, width: int, n_classes: int) -> None:
        super().__init__(width)
        self.module = module
        self.n_classes = n_classes

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.module(self.standardise(features).movedim(-1, 1).contiguous())
        if getattr(logits, "shape", None) != (len(features), self.n_classes):
            found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise GeldError(
                f"the module returned {found} for {len(features)} samples of {self.n_classes} "
                "classes. It must return a logit for each; its factory can take n_classes."
            )
        return logits
