"""The PyTorch networks."""

import math
from itertools import pairwise
from typing import Self

import torch
from torch import Tensor, nn

from geld.base.arrays import Array, Integers
from geld.base.errors import GeldError
from geld.base.numeric.scaling import mean_and_scale

_WHITENING_IMAGES = 2000
_LOGIT_SCALE = 1 / 9
_RESNET101_DEPTHS = [3, 4, 23, 3]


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

    def prepare(self, features: Array, rows: Integers) -> None:
        self.mean, self.scale = map(torch.tensor, mean_and_scale(features, rows))
        self.adapt(features, rows)

    def learnt_state(self) -> dict[str, Tensor]:
        """The part of the state that a fit can change."""
        return self.state_dict()

    def adapt(self, features: Array, rows: Integers) -> None:
        """Sets the layers that are computed from the training rows, and not learnt."""

    def place(self, device: torch.device) -> Self:
        # Images arrive channels-last, and convolutions are fastest if their weights are so too.
        placed: Self = self.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        return placed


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


class _Stack(Classifier):
    """A sequence of layers, followed by global average pooling and a linear layer."""

    def __init__(self, channels: int, layers: list[nn.Module], width: int, n_classes: int) -> None:
        super().__init__(channels)
        self.body = nn.Sequential(*layers)
        self.head = nn.Linear(width, n_classes)

    def forward(self, images: Tensor) -> Tensor:
        maps = self.body(self.standardise(images).permute(0, 3, 1, 2))
        logits: Tensor = self.head(maps.mean(dim=(2, 3)))
        return logits


def small_resnet(channels: int, depths: tuple[int, ...], n_classes: int) -> Classifier:
    """A ResNet for CIFAR, with a 3 x 3 stem and no pooling. Each stage halves the image size."""
    widths = [64] + [64 * 2**stage for stage, depth in enumerate(depths) for _ in range(depth)]
    layers = [_convolution(channels, widths[0], 3, 1), nn.ReLU()]
    layers += [_ResidualBlock(*pair) for pair in pairwise(widths)]
    return _Stack(channels, layers, widths[-1], n_classes)


def small_alexnet(shape: tuple[int, ...], n_classes: int) -> Classifier:
    _check_image_size(shape, 29, "alexnet")
    layers = [nn.Conv2d(shape[-1], 64, 11, stride=4, padding=5), nn.ReLU(), nn.MaxPool2d(2)]
    layers += [nn.Conv2d(64, 192, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)]
    for pair in pairwise((192, 384, 256, 256)):
        layers += [nn.Conv2d(*pair, 3, padding=1), nn.ReLU()]
    return _Stack(shape[-1], [*layers, nn.MaxPool2d(2)], 256, n_classes)


def nine_layers(shape: tuple[int, ...], n_classes: int) -> Classifier:
    _check_image_size(shape, 28, "cnn9")
    widths = (shape[-1], 128, 128, 128, 256, 256, 256, 512, 256, 128)
    layers: list[nn.Module] = []
    for depth, (n_in, n_out) in enumerate(pairwise(widths), start=1):
        convolution = nn.Conv2d(n_in, n_out, 3, padding=int(depth <= 6))
        layers += [convolution, nn.BatchNorm2d(n_out), nn.LeakyReLU(0.01)]
        if depth in (3, 6):
            layers += [nn.MaxPool2d(2), nn.Dropout2d(0.25)]
    return _Stack(shape[-1], layers, widths[-1], n_classes)


def _check_image_size(shape: tuple[int, ...], least: int, kind: str) -> None:
    if min(shape[:2]) < least:
        raise GeldError(
            f"{kind} needs images of at least {least} pixels a side, but these have {shape[:2]}. "
            "Use convnet or resnet34."
        )


class Wrapped(Classifier):
    """A user's module, which gets standardised vectors or channels-first images."""

    def __init__(self, module: nn.Module, width: int, n_classes: int) -> None:
        super().__init__(width)
        self.module = module
        self.n_classes = n_classes

    def place(self, device: torch.device) -> Self:
        """Keeps the memory layout, since the user's code may take views that depend on it."""
        return self.to(device)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.module(self.standardise(features).movedim(-1, 1).contiguous())
        if getattr(logits, "shape", None) != (len(features), self.n_classes):
            found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise GeldError(
                f"the module returned {found} for {len(features)} samples of {self.n_classes} "
                "classes. It must return a logit for each; its factory can take n_classes."
            )
        return logits


class WhitenedNet(Classifier):
    """A fast network for small images: fixed whitening, and convolutions that start idle."""

    whitening: Tensor

    def __init__(
        self,
        channels: int,
        widths: tuple[int, ...],
        depth: int,
        stride: int,
        n_classes: int,
        *,
        mirrors: bool,
    ) -> None:
        super().__init__(channels)
        self.stride, self.mirrors = stride, mirrors
        # Each direction of a 2 x 2 patch comes with both signs, so the activation loses none.
        width = 2 * 4 * channels
        self.register_buffer("whitening", torch.zeros(width, channels, 2, 2))
        layers: list[nn.Module] = [nn.GELU()]
        for n_out in widths:
            for place in range(depth):
                pooling = [] if place else [nn.MaxPool2d(2, ceil_mode=True)]
                layers += [_idle_convolution(width, n_out), *pooling, _norm(n_out), nn.GELU()]
                width = n_out
        self.body = nn.Sequential(*layers)
        self.head = nn.Linear(width, n_classes, bias=False)

    def adapt(self, features: Array, rows: Integers) -> None:
        chosen = rows[:: -(-len(rows) // _WHITENING_IMAGES)]
        images = self.standardise(torch.tensor(features[chosen, :64, :64])).permute(0, 3, 1, 2)
        patches = nn.functional.unfold(images, 2, stride=2).transpose(1, 2).flatten(0, 1)
        variances, directions = torch.linalg.eigh((patches.T @ patches).double() / len(patches))
        filters = (directions / (variances + 5e-4).sqrt()).T.float()
        self.whitening = torch.cat([filters, -filters]).reshape(self.whitening.shape)

    def forward(self, images: Tensor) -> Tensor:
        if self.mirrors and not self.training:
            return (self._logits(images) + self._logits(images.flip(2))) / 2
        return self._logits(images)

    def _logits(self, images: Tensor) -> Tensor:
        pixels = self.standardise(images).permute(0, 3, 1, 2)
        maps = self.body(nn.functional.conv2d(pixels, self.whitening, stride=self.stride))
        logits: Tensor = self.head(maps.amax(dim=(2, 3)))
        return _LOGIT_SCALE * logits


def _idle_convolution(n_in: int, n_out: int) -> nn.Module:
    """A convolution whose first channels start as copies of its input."""
    layer = nn.Conv2d(n_in, n_out, 3, padding=1, bias=False)
    nn.init.dirac_(layer.weight.data[:n_in])
    return layer


def _norm(width: int) -> nn.Module:
    layer = nn.BatchNorm2d(width, momentum=0.4)
    layer.weight.requires_grad_(False)
    return layer


class DeepResNet(Classifier):
    """ResNet-101, in the form of Hugging Face's library, so that published weights fit it."""

    def __init__(self, channels: int, n_classes: int) -> None:
        import transformers

        super().__init__(channels)
        shape = transformers.ResNetConfig(num_channels=channels, depths=_RESNET101_DEPTHS)
        self.body = transformers.ResNetModel(shape)
        self.head = nn.Linear(shape.hidden_sizes[-1], n_classes)

    def forward(self, images: Tensor) -> Tensor:
        pooled = self.body(self.standardise(images).permute(0, 3, 1, 2)).pooler_output
        logits: Tensor = self.head(pooled.flatten(1))
        return logits


def body_weights(folder: str) -> dict[str, Array]:
    """The initial weights that a fetched backbone gives everything but the head."""
    import transformers

    model = transformers.AutoModel.from_pretrained(folder)
    if model.config.model_type != "resnet" or list(model.config.depths) != _RESNET101_DEPTHS:
        raise GeldError("the 'pretrained' model is not a ResNet-101. Try microsoft/resnet-101.")
    return {f"body.{name}": values.numpy() for name, values in model.state_dict().items()}
