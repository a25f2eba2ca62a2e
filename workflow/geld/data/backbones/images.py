"""Pretrained networks from Hugging Face that turn an image into a vector."""

import logging
import shutil
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from geld.base.arrays import Array, Floats
from geld.base.errors import GeldError
from geld.base.files import digest, file_checksum
from geld.base.hardware.devices import choose_device
from geld.base.settings import Device
from geld.base.vision.card import Card
from geld.base.vision.tower import MISFITS, Tower, load_network
from geld.data.backbones.hub import ModelFiles, first_line
from geld.data.backbones.processors import PROCESSOR_FILES, makers_input

logger = logging.getLogger(__name__)

_IMAGE_FILES = ModelFiles(
    "backbone",
    patterns=("model.safetensors", "model-*-of-*.safetensors", "*.json"),
    optional=PROCESSOR_FILES,
    alternatives=True,
)


def fetch_backbone(
    name: str, side: int, folder: Path, revision: str | None = None, *, exact: bool = False
) -> Card:
    """Saves the model where jobs without internet can load it, once it has embedded an image.

    A network that was made for one side gets that one, unless `side` is `exact`.
    """
    transformers.logging.disable_progress_bar()
    source = _IMAGE_FILES.folder(name, revision)
    try:
        # Safetensors and the library's own classes only: a download never runs code.
        model, loading = transformers.AutoModel.from_pretrained(
            source, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
        pixels, own_side = makers_input(source, model.config)
    except (OSError, ValueError, ImportError, KeyError) as error:
        raise GeldError(
            f"the backbone '{name}' could not be loaded ({first_line(error)}) "
            "Name a vision model with weights in safetensors."
        ) from error
    card = Card(name, _checksum(source) if Path(name).is_dir() else source.name, pixels, side)
    shutil.rmtree(folder, ignore_errors=True)
    model.save_pretrained(folder)
    if exact:
        cards = [card, replace(card, adapted=True)]
    else:
        cards = [replace(card, image_size=_whole_patches(side, model.config))]
        cards += [replace(card, image_size=own_side)] if own_side else []
    card = _first_that_fits(cards, folder, loading["missing_keys"], own_side)
    logger.info("%s at revision %s sees %d pixels a side", name, card.revision, card.image_size)
    card.save(folder)
    return card


def _checksum(folder: Path) -> str:
    files = [*folder.glob("*.safetensors"), *folder.glob("*config.json")]
    return digest(map(file_checksum, sorted(files)))


def _whole_patches(side: int, config: Any) -> int:
    """A network drops the edge that fills no patch."""
    patch = getattr(config, "patch_size", None)
    return -(-side // patch) * patch if isinstance(patch, int) else side


def _first_that_fits(
    cards: list[Card], folder: Path, missing: Collection[str], own_side: int | None
) -> Card:
    for card in cards:
        model = load_network(folder)  # Afresh, since a failed pass can leave a network changed.
        for key, weights in model.named_parameters():
            if key in missing and weights.ndim > 1:  # These were drawn at random.
                weights.data = torch.full_like(weights, torch.nan)
        try:
            with torch.inference_mode():
                vector = Tower(model, card)(torch.zeros(1, card.image_size, card.image_size, 3))
        except MISFITS as error:
            fault = error
            continue
        if not vector.isfinite().all():
            raise GeldError(
                f"the backbone '{card.name}' lacks weights that its vectors depend on, or has "
                "some that are not finite. Choose another, or save it again with save_pretrained."
            )
        return card
    remedy = f", or its own side of {own_side}" if own_side not in (None, card.image_size) else ""
    raise GeldError(
        f"the backbone '{card.name}' cannot embed images of side {card.image_size} "
        f"({first_line(fault)}). Choose a vision model{remedy}."
    ) from fault


class Backbone:
    """An image backbone run by PyTorch, in half precision on a GPU."""

    def __init__(self, folder: Path, device: Device, threads: int) -> None:
        torch.set_num_threads(threads)
        self._device = choose_device(device)
        self._tower = Tower.load(folder).to(self._device)
        self.image_size = self._tower.card.image_size
        self.resample = self._tower.card.pixels.resample

    def embed(self, images: Array) -> Floats:
        """The vector of each 8-bit, channels-last image."""
        with torch.inference_mode():
            pixels = torch.tensor(images, device=self._device)
            vectors = self._vectors(pixels, mixed=self._device.type == "cuda")
            if self._device.type == "cuda" and not np.isfinite(vectors).all():
                # Some networks have activations beyond the range of half precision.
                return self._vectors(pixels, mixed=False)
            return vectors

    def _vectors(self, pixels: torch.Tensor, *, mixed: bool) -> Floats:
        with torch.autocast(self._device.type, dtype=torch.float16, enabled=mixed):
            return np.array(self._tower(pixels).cpu().numpy())
