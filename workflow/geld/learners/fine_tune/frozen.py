"""The one pass of the untuned backbone over all images, which every fold model shares."""

import logging

import numpy as np
import torch
from torch import Tensor

from geld.base.arrays import Array, blocks
from geld.base.hardware.devices import choose_device
from geld.base.settings import Device
from geld.base.vision.tower import MISFITS
from geld.learners.fine_tune.network import Tuned
from geld.learners.neural.feed import upload

logger = logging.getLogger(__name__)

MOST_STATE_BYTES = 2**32
"""Larger frozen states are not kept. So much data needs a GPU, which recomputes them quickly."""
_BATCH = 32


def frozen_pass(
    module: Tuned, images: Array, device: Device, threads: int, *, keep: bool
) -> dict[str, Array]:
    """Runs the untuned backbone over all images.

    It returns their `vectors` and, if they can be kept, as `features` the states that enter the
    first block that learns.
    """
    torch.set_num_threads(threads)
    place = choose_device(device)
    module.place(place)
    found: dict[str, Array] = {}
    with torch.no_grad():
        keep = keep and _can_keep(module, images, place)
        for block in blocks(len(images), _BATCH):
            for name, values in _pass(module, upload(images[block], place), keep=keep).items():
                part = (values.half() if name == "features" else values).cpu().numpy()
                if name not in found:
                    found[name] = np.empty((len(images), *part.shape[1:]), part.dtype)
                found[name][block] = part
                keep = keep and bool(np.isfinite(part).all())  # Half precision ends at 65,504.
    logger.info("the frozen part runs %s", "once" if keep else "in every fit, if there is one")
    return found if keep else {"vectors": found["vectors"]}


def _pass(module: Tuned, images: Tensor, *, keep: bool) -> dict[str, Tensor]:
    if not keep or module.entry is None:
        return {"vectors": module.vectors(images)}
    found = {}

    def note(_: object, args: tuple[Tensor, ...]) -> None:
        found["features"] = args[0].clone()

    with module.entry.register_forward_pre_hook(note):
        found["vectors"] = module.vectors(images)
    return found


def _can_keep(module: Tuned, images: Array, place: torch.device) -> bool:
    """Whether the frozen states fit in memory, and suffice to run the rest of the network.

    They do not if anything else reaches the later layers, as through a long skip connection.
    """
    if module.entry is None:
        return False
    colours = 255 * torch.eye(3, dtype=torch.uint8, device=place)
    try:
        found = _pass(module, colours[:, None, None].repeat(1, *images.shape[1:3], 1), keep=True)
        states, vectors = found["features"], found["vectors"]
        resumed = module.vectors(states)
    except MISFITS:
        return False
    if len(states) != len(colours) or resumed.shape != vectors.shape:
        return False
    agrees = (resumed - vectors).norm() <= 0.02 * (vectors - vectors.mean(dim=0)).norm()
    return bool(agrees) and len(images) * 2 * states[0].numel() <= MOST_STATE_BYTES
