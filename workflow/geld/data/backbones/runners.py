"""What runs a fetched backbone. PyTorch does, but for the two defaults on a CPU."""

from pathlib import Path
from typing import TYPE_CHECKING

from geld.base.hardware.devices import uses_gpu
from geld.base.settings import Device
from geld.base.vision.card import Card
from geld.data.backbones.texts import DEFAULT_TEXT_BACKBONE, TextBackbone, text_facts

if TYPE_CHECKING:
    from geld.data.backbones.graphs.images import Dinov2
    from geld.data.backbones.graphs.texts import MiniLm
    from geld.data.backbones.images import Backbone

DEFAULT_BACKBONE = "facebook/dinov2-small"


def image_runner(
    folder: Path, device: Device, threads: int, *, quantise: bool = True
) -> "Backbone | Dinov2":
    """The paper's experiments do not `quantise`, so that they agree across devices."""
    if quantise and Card.load(folder).name == DEFAULT_BACKBONE and not uses_gpu(device):
        from geld.data.backbones.graphs.images import Dinov2

        return Dinov2(folder, threads)
    from geld.data.backbones.images import Backbone

    return Backbone(folder, device, threads)


def text_runner(
    folder: Path, device: Device, threads: int | None = None
) -> "TextBackbone | MiniLm":
    is_default = text_facts(folder)["text_backbone"] == DEFAULT_TEXT_BACKBONE
    if is_default and not uses_gpu(device):
        from geld.data.backbones.graphs.texts import MiniLm

        return MiniLm(folder, threads)
    return TextBackbone(folder, device, threads)
