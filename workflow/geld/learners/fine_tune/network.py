"""A pretrained network under a linear head, and the frozen pass that all fold models share."""

import logging
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal, Self, cast

import numpy as np
import torch
from torch import Tensor, nn

from geld.base.arrays import Array, Integers, blocks
from geld.base.errors import GeldError
from geld.base.hardware.devices import choose_device
from geld.base.settings import Device
from geld.base.vision.packing import unpacked
from geld.base.vision.tower import MISFITS, Tower
from geld.learners.neural.architectures import Classifier
from geld.learners.neural.feed import upload
from geld.learners.neural.torch_network import trains_in_mixed_precision

logger = logging.getLogger(__name__)

MOST_STATE_BYTES = 2**32
"""Larger frozen states are not kept. So much data needs a GPU, which recomputes them quickly."""
_BATCH = 32


@dataclass(frozen=True)
class BlockOrder:
    blocks: list[nn.Module]
    """The network's repeated blocks, in the order in which they run."""
    depths: dict[str, int]
    """How many blocks start after each parameter's layer has run, by the parameter's name."""


def block_order_of(network: nn.Module, run: Callable[[], object]) -> BlockOrder:
    """Finds the blocks by watching the one forward pass that `run` makes."""
    order: dict[nn.Module, None] = {}
    with ExitStack() as hooks, torch.no_grad():
        for module in network.modules():
            hook = module.register_forward_pre_hook(lambda entered, _: order.setdefault(entered))
            hooks.enter_context(hook)
        run()
    blocks = set(_blocks(network)).intersection(order)
    left, depths = len(blocks), dict[nn.Parameter, int]()
    # A layer is entered after the modules that hold it, so it has the last word on its parameters.
    for module in order:
        left -= module in blocks
        depths |= dict.fromkeys(module.parameters(), left)
    named = {name: depths[parameter] for name, parameter in network.named_parameters()}
    return BlockOrder([module for module in order if module in blocks], named)


def _blocks(module: nn.Module) -> list[nn.Module]:
    """The members of the innermost lists in which each member is more than a single layer."""
    members = list(module.children())
    inner = [_blocks(member) for member in members]
    if isinstance(module, nn.ModuleList | nn.Sequential) and all(map(_is_deep, members)):
        inner = [found or [member] for found, member in zip(inner, members, strict=True)]
    return [block for found in inner for block in found]


def _is_deep(module: nn.Module) -> bool:
    return sum(parameter.ndim > 1 for parameter in module.parameters()) > 1


class Tuned(Classifier):
    """A backbone with a linear head. It takes 8-bit images, or their frozen states."""

    blank: Tensor

    def __init__(
        self, backbone: Mapping[str, Array], blocks: int | Literal["all"], n_classes: int
    ) -> None:
        tower, outputs = Tower.load(unpacked(backbone)), list[Tensor]()
        blank = torch.zeros(1, tower.card.image_size, tower.card.image_size, 3)
        order = block_order_of(tower, lambda: outputs.append(tower(blank)))
        super().__init__(width := outputs[0].shape[1])
        self.register_buffer("blank", blank, persistent=False)
        self.tower, self.head, self._order = tower, nn.Linear(width, n_classes), order
        self._blocks = blocks
        if blocks == "all":
            return
        if blocks > len(order.blocks):
            raise GeldError(
                f"fine_tune has blocks: {blocks}, but the backbone '{tower.card.name}' has "
                f"{len(order.blocks)}. Give fewer, or 'blocks: all'."
            )
        for name, parameter in tower.named_parameters():
            if order.depths[name] >= blocks:
                parameter.requires_grad = False

    @property
    def entry(self) -> nn.Module | None:
        """The first block that learns, unless no part is frozen."""
        return None if self._blocks == "all" else self._order.blocks[-self._blocks]

    def learnt_by_depth(self) -> dict[int, list[nn.Parameter]]:
        groups = {0: list(self.head.parameters())}
        for name, parameter in self.tower.named_parameters():
            if parameter.requires_grad:
                groups.setdefault(self._order.depths[name], []).append(parameter)
        return groups

    def learnt_state(self) -> dict[str, Tensor]:
        learnt = {name for name, each in self.named_parameters() if each.requires_grad}
        kept = learnt | {"mean", "scale"}
        return {name: values for name, values in self.state_dict().items() if name in kept}

    def prepare(self, features: Array, rows: Integers) -> None:
        """Does nothing: the scaling of the vectors comes with the head's initial weights."""

    def place(self, device: torch.device) -> Self:
        return self.to(device)

    def train(self, mode: bool = True) -> Self:
        """The backbone keeps its batch statistics and drops nothing: its batches are small."""
        return super().train(False)

    def vectors(self, inputs: Tensor) -> Tensor:
        mixed = trains_in_mixed_precision(inputs.device)
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled=mixed):
            if inputs.dtype == torch.uint8 or self.entry is None:
                return cast(Tensor, self.tower(inputs))
            # No network can start halfway. So a blank image leads there, and the batch takes over.
            with self.entry.register_forward_pre_hook(lambda _, args: (inputs.clone(), *args[1:])):
                return cast(Tensor, self.tower(self.blank))

    def forward(self, inputs: Tensor) -> Tensor:
        vectors = self.vectors(inputs)
        # The three digits of bfloat16 would tie scores.
        with torch.autocast(inputs.device.type, enabled=False):
            logits: Tensor = self.head(self.standardise(vectors))
        return logits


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
