"""Pretrained networks from Hugging Face that turn an image into a vector."""

import inspect
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from geld.base.arrays import Array, Floats
from geld.base.devices import choose_device
from geld.base.errors import GeldError
from geld.base.files import save_text
from geld.base.settings import Device

_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
_PREPROCESSING = "preprocessing.json"


def fetch_backbone(name: str, side: int, folder: Path, revision: str | None = None) -> None:
    """Saves the model where jobs without internet can load it, once it has embedded an image."""
    transformers.logging.disable_progress_bar()
    try:
        # Safetensors and the library's own classes only: a download never runs code.
        model = transformers.AutoModel.from_pretrained(
            name, revision=revision, use_safetensors=True, trust_remote_code=False
        )
        found = transformers.utils.cached_file(
            name,
            "preprocessor_config.json",
            revision=revision,
            _raise_exceptions_for_missing_entries=False,
        )
    except (OSError, ValueError, ImportError) as error:
        raise GeldError(
            f"the backbone '{name}' could not be fetched ({str(error).strip().splitlines()[0]}) "
            "Check its name and the network, or give --backbone a local folder."
        ) from error
    stated = json.loads(Path(found).read_bytes()) if found else {}
    shutil.rmtree(folder, ignore_errors=True)
    model.save_pretrained(folder)
    scaling = {key: stated.get(key) or default for key, default in _IMAGENET.items()}
    save_text(folder / _PREPROCESSING, json.dumps({"side": side, **scaling}))
    try:
        Backbone(folder, "cpu", 1).embed(np.zeros((1, side, side, 3), dtype=np.uint8))
    except (TypeError, ValueError, RuntimeError, AttributeError) as error:
        raise GeldError(
            f"the backbone '{name}' cannot embed images of side {side} ({error}). Choose a vision "
            "model, or set the side that it needs."
        ) from error


class Backbone:
    def __init__(self, folder: Path, device: Device, threads: int) -> None:
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(threads)
        self._device = choose_device(device)
        model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
        self._model: Any = getattr(model, "vision_model", model).to(self._device).eval()
        preprocessing = json.loads((folder / _PREPROCESSING).read_bytes())
        self.side: int = preprocessing["side"]
        self._mean, self._scale = (
            255 * torch.tensor(preprocessing[key], device=self._device) for key in _IMAGENET
        )
        takes = inspect.signature(self._model.forward).parameters
        self._options = dict.fromkeys({"interpolate_pos_encoding"} & takes.keys(), True)
        self._has_class_token = any(
            name.endswith(("cls_token", "class_embedding"))
            for name, _ in self._model.named_parameters()
        )

    def embed(self, images: Array) -> Floats:
        """The class token of each 8-bit, channels-last image, or else the mean over its places."""
        with torch.inference_mode():
            pixels = (torch.tensor(images, device=self._device) - self._mean) / self._scale
            vectors = self._vectors(pixels, mixed=self._device.type == "cuda")
            if self._device.type == "cuda" and not np.isfinite(vectors).all():
                # Some networks have activations beyond the range of half precision.
                return self._vectors(pixels, mixed=False)
            return vectors

    def _vectors(self, pixels: torch.Tensor, *, mixed: bool) -> Floats:
        with torch.autocast(self._device.type, dtype=torch.float16, enabled=mixed):
            output = self._model(pixel_values=pixels.permute(0, 3, 1, 2), **self._options)
        states = output.last_hidden_state.float()
        if states.ndim == 4:
            return np.array(states.mean(dim=(2, 3)).cpu().numpy())
        return np.array(
            (states[:, 0] if self._has_class_token else states.mean(dim=1)).cpu().numpy()
        )
