"""What the report shows of a row's content, cut down to a known number of bytes."""

import base64
import io
from dataclasses import dataclass, field
from itertools import islice

from PIL import Image

from geld.review.report.text import script_json, shorten

_LOSSLESS_SIDE = 64
_IMAGE_BYTES = 16_800
"""Holds any image of `_LOSSLESS_SIDE` as a PNG in base64, even pure noise."""
_JPEG_QUALITIES = (80, 55)
_MOST_FIELDS = 24
_LONGEST_NAME = 40
_LONGEST_CELL = 1_500
_SHORTEST_CELL = 40
_LONGEST_REMARK = 80


@dataclass(frozen=True)
class Preview:
    """A row's content. Embeddings have neither an image nor fields."""

    image: Image.Image | None = None
    """Upright, RGB, and at most 256 pixels a side."""
    fields: dict[str, str] = field(default_factory=dict)
    """A table row's cells, by column name."""
    copies: str = ""
    """A short remark, such as "copy with another label"."""


def packed(preview: Preview, room: int) -> dict[str, object]:
    """The preview as the page's script reads it, in at most `room` bytes of JSON."""
    content: dict[str, object] = {}
    if preview.copies:
        content["copies"] = shorten(preview.copies, _LONGEST_REMARK)
    if preview.image is not None:
        content["crisp"] = max(preview.image.size) <= _LOSSLESS_SIDE
        content["image"] = _image_uri(preview.image)
    if preview.fields:
        content |= _fields(preview.fields, room - len(script_json(content)))
    return content


def data_uri(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _image_uri(image: Image.Image) -> str:
    if max(image.size) <= _LOSSLESS_SIDE:
        return _encoded(image, "png")
    while True:
        for quality in _JPEG_QUALITIES:
            uri = _encoded(image, "jpeg", quality=quality)
            if len(uri) <= _IMAGE_BYTES:
                return uri
        image = image.resize((max(1, image.width * 3 // 4), max(1, image.height * 3 // 4)))


def _encoded(image: Image.Image, kind: str, **options: int) -> str:
    pixels = image.convert("RGB")
    # A colour profile or a comment can outweigh the pixels.
    pixels.info = {}
    buffer = io.BytesIO()
    pixels.save(buffer, kind, **options)
    return data_uri(buffer.getvalue(), kind)


def _fields(fields: dict[str, str], room: int) -> dict[str, object]:
    """Long cells are shortened first, and columns are left out only if that is not enough."""
    count, longest = min(len(fields), _MOST_FIELDS), _LONGEST_CELL
    while True:
        cells = list(islice(fields.items(), count))
        if max(map(len, fields)) > _LONGEST_NAME or max(map(len, fields.values())) > longest:
            cells = [(shorten(name, _LONGEST_NAME), shorten(cell, longest)) for name, cell in cells]
        content: dict[str, object] = {"fields": cells, "omitted": len(fields) - count}
        if not count or len(script_json(content)) <= room:
            return content
        if longest > _SHORTEST_CELL:
            longest //= 2
        else:
            count //= 2
