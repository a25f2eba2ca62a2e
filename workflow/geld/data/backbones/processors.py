"""How a backbone's makers prepare an image, told from what their own processor does to one."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from PIL import Image

from geld.base.errors import GeldError
from geld.base.vision.card import Pixels

logger = logging.getLogger(__name__)

PROCESSOR_FILES = ("preprocessor_config.json", "processor_config.json")
_PROBES = ((0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255))


def makers_input(folder: Path, config: Any) -> tuple[Pixels, int | None]:
    """The treatment of the pixels, and the side that the network was trained at, if stated."""
    has_processor = any((folder / file).is_file() for file in PROCESSOR_FILES)
    if not (has_processor or hasattr(config, "pretrained_cfg")):
        logger.info("%s has no image processor, so it gets ImageNet's scaling", folder)
        side = getattr(getattr(config, "vision_config", config), "image_size", None)
        return Pixels(), side if isinstance(side, int) else None
    processor = transformers.AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
    # Processors have many switches, and defaults of their own. Plain colours show their sum.
    images = [Image.new("RGB", (64, 64), colour) for colour in _PROBES]
    values = processor(images, return_tensors="pt")["pixel_values"].double().numpy()
    if values.ndim != 4 or values.shape[1] != 3:
        raise GeldError(f"its processor makes an image into an array of {values.shape[1:]}")
    black, *primaries = values[:, :, values.shape[2] // 2, values.shape[3] // 2]
    response = np.array(primaries) - black
    channels = np.abs(response).argmax(axis=0)
    gains = response[channels, range(3)]
    pixels = Pixels(
        tuple(channels.tolist()), _rounded(-black / gains), _rounded(1 / gains), _filter(processor)
    )
    return pixels, values.shape[-1]


def _rounded(values: Any) -> tuple[float, ...]:
    """The values without the rounding error of the processor's single precision."""
    return tuple(float(f"{value:.6g}") for value in values)


def _filter(processor: Any) -> int:
    if settings := getattr(processor, "data_config", None):
        named = Image.Resampling.__members__.get(settings["interpolation"].upper())
    else:
        named = getattr(processor, "resample", None)
    return int(named) if isinstance(named, int) else Pixels.resample
