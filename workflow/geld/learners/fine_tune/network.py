"""A pretrained network under a linear head, which can be entered where its learning part begins."""

from collections.abc import Mapping
from typing import Literal, Self, cast

import torch
from torch import Tensor, nn

from geld.base.arrays import Array, Integers
from geld.base.errors import GeldError
from geld.base.vision.packing import unpacked
from geld.base.vision.tower import Tower
from geld.learners.fine_tune.blocks import block_order_of
from geld.learners.neural.architectures import Classifier
from geld.learners.neural.torch_network import trains_in_mixed_precision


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
