"""What the folder of a fetched backbone says besides its weights. Reading it needs no PyTorch."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from geld.base.files import StrPath, save_text

CARD_FILE = "card.json"


@dataclass(frozen=True)
class Pixels:
    """How a backbone's input is made from 8-bit RGB. The defaults are those of ImageNet."""

    channels: tuple[int, ...] = (0, 1, 2)
    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    """The mean of each channel, on a scale from 0 to 1."""
    deviation: tuple[float, ...] = (0.229, 0.224, 0.225)
    resample: int = 3
    """Pillow's number for the filter that resizes an image."""


@dataclass(frozen=True)
class Card:
    name: str
    revision: str
    """The hub's commit, or a checksum of a folder's files."""
    pixels: Pixels
    image_size: int
    adapted: bool = False
    """Whether position embeddings and windows made for another image size are adapted."""

    def facts(self) -> dict[str, Any]:
        """The entries that the summary's `method` has about the backbone."""
        return {"backbone": self.name, "backbone_revision": self.revision, "side": self.image_size}

    def save(self, folder: StrPath) -> None:
        save_text(Path(folder, CARD_FILE), json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        values = json.loads(Path(folder, CARD_FILE).read_bytes())
        return cls(**values | {"pixels": Pixels(**values["pixels"])})
