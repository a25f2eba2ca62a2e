"""Any image network of Hugging Face or timm as one module, from pixels to a vector."""

import inspect
from typing import Any, Self

import torch
import transformers
from torch import Tensor, nn

from geld.base.files import StrPath
from geld.base.vision.card import Card

MISFITS = (AssertionError, AttributeError, IndexError, RuntimeError, TypeError, ValueError)
"""The errors that libraries raise for a network of another kind, or a wrong input shape."""
_ADAPTING = {"interpolate_pos_encoding", "always_partition"}


def load_network(folder: StrPath) -> Any:
    transformers.logging.disable_progress_bar()
    return transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)


class Tower(nn.Module):
    """Maps channels-last images, with values up to 255, to the vectors that its makers use."""

    mean: Tensor
    scale: Tensor

    def __init__(self, model: Any, card: Card) -> None:
        super().__init__()
        self.card = card
        # Of a model of images and text, only the first half is kept.
        self.network: Any = getattr(model, "vision_model", model)
        self.projection: nn.Module = getattr(model, "visual_projection", nn.Identity())
        self.register_buffer("mean", 255 * torch.tensor(card.pixels.mean))
        self.register_buffer("scale", 255 * torch.tensor(card.pixels.deviation))
        self._options = _adapt(self.network, card.image_size) if card.adapted else {}
        self._masks = self.network.config.model_type == "vit_mae"
        if self._masks:
            self.network.config.mask_ratio = 0.0
        self._has_class_token = any(
            name.endswith(("cls_token", "class_embedding"))
            for name, _ in self.network.named_parameters()
        )
        self.eval()

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        return cls(load_network(folder), Card.load(folder))

    def forward(self, images: Tensor) -> Tensor:
        options: dict[str, Any] = dict(self._options)
        if self._masks:  # It would shuffle its patches, by sorting random numbers.
            count = (self.card.image_size // self.network.config.patch_size) ** 2
            options["noise"] = torch.arange(count, device=images.device).expand(len(images), -1)
        output = self.network(pixel_values=self._input(images), **options)
        vectors: Tensor = self.projection(self._pooled(output))
        return vectors.float()

    def _input(self, images: Tensor) -> Tensor:
        image_size, channels = self.card.image_size, list(self.card.pixels.channels)
        if channels != [0, 1, 2]:
            images = torch.stack([images[..., channel] for channel in channels], dim=-1)
        pixels = ((images - self.mean) / self.scale).permute(0, 3, 1, 2)
        if pixels.shape[2:] == (image_size, image_size):
            return pixels
        resized: Tensor = nn.functional.interpolate(
            pixels, (image_size, image_size), mode="bicubic", antialias=True
        )
        return resized

    def _pooled(self, output: Any) -> Tensor:
        pooled: Tensor | None = getattr(output, "pooler_output", None)
        # A dense pooler, as ViT's, is read by none of its classifiers, and is often untrained.
        if pooled is not None and not hasattr(getattr(self.network, "pooler", None), "dense"):
            return pooled.flatten(1)
        states: Tensor = output.last_hidden_state
        if states.ndim == 4:
            return states.mean(dim=(2, 3))
        return states[:, 0] if self._has_class_token else states.mean(dim=1)


def _adapt(network: Any, image_size: int) -> dict[str, bool]:
    """Prepares the network for an image size that it was not made for. Returns its options."""
    if resize := getattr(getattr(network, "timm_model", None), "set_input_size", None):
        resize(img_size=(image_size, image_size))
    parts = (network, getattr(network, "encoder", network))
    takes = {name for part in parts for name in inspect.signature(part.forward).parameters}
    return dict.fromkeys(_ADAPTING & takes, True)
