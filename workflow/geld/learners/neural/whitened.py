"""The fast network for small images: a fixed whitening layer, and convolutions that start idle."""

import torch
from torch import Tensor, nn

from geld.base.arrays import Array, Integers
from geld.learners.neural.architectures import Classifier

_WHITENING_IMAGES = 2000
_LOGIT_SCALE = 1 / 9


class WhitenedNet(Classifier):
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
