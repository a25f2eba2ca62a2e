"""From an encoded image of any mode to upright 8-bit RGB."""

import io
import re
from contextlib import suppress
from typing import IO, Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.limits import MOST_PIXELS

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "AVIF", "JPEG2000")
"""The formats that are read. Some of Pillow's other readers start outside programs."""
_HEIF = re.compile(rb".{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)", re.DOTALL)
_DEEP = re.compile(r"(RGB[AX]?;16)([BLN])")
_END_OF_JPEG = b"\xff\xd9"


def read_picture(stream: IO[bytes], side: int | None) -> Image.Image:
    """Decodes an image. With `side`, a JPEG may be reduced towards that size on the way."""
    start = stream.read(132)
    stream.seek(0)
    if start[128:] == b"DICM":
        return _dicom(stream)
    try:
        return _by_pillow(stream, side)
    except UnidentifiedImageError:
        if _HEIF.match(start):
            return _heif(stream)
        raise
    except OSError:
        if start.startswith(b"\xff\xd8"):
            return _unended_jpeg(stream, side)
        raise


def _check_pixels(count: int) -> None:
    if count > MOST_PIXELS:
        raise Image.DecompressionBombError


def _by_pillow(stream: IO[bytes], side: int | None) -> Image.Image:
    image = Image.open(stream, formats=_FORMATS)
    _check_pixels(image.width * image.height)
    if side is not None:
        image.draft("RGB", (2 * side, 2 * side))
    low_tiles = _low_byte_tiles(image)
    image.load()
    if low_tiles and (high := np.asarray(image))[..., :3].max() < 64:
        # Pillow keeps the high bytes, where a camera of 14 bits or fewer has next to nothing.
        low = Image.open(stream, formats=_FORMATS)
        low.tile = low_tiles
        values = 256.0 * high[..., :3] + np.asarray(low)[..., :3]
        image.paste(Image.fromarray(np.dstack([_stretched(values), high[..., 3:]])))
    return upright_rgb(image)


def _low_byte_tiles(image: Any) -> list[Any]:
    """For 16-bit colour, how to decode it in the other byte order, which yields the low bytes."""
    tiles = []
    for tile in image.tile:
        mode, *rest = tile.args if isinstance(tile.args, tuple) else (tile.args,)
        if not (found := _DEEP.fullmatch(str(mode))):
            return []
        tiles.append(tile._replace(args=(found[1] + ("L" if found[2] == "B" else "B"), *rest)))
    return tiles


def _unended_jpeg(stream: IO[bytes], side: int | None) -> Image.Image:
    """If only the end marker is absent, bytes before it change nothing. Else they are decoded."""
    stream.seek(0)
    content = stream.read().removesuffix(b"\xff")
    ended, padded = (
        _by_pillow(io.BytesIO(content + padding + _END_OF_JPEG), side)
        for padding in (b"", bytes(range(1, 255)))
    )
    if ended.tobytes() != padded.tobytes():
        raise EOFError
    return ended


def _heif(stream: IO[bytes]) -> Image.Image:
    try:
        import pillow_heif
    except ImportError:
        raise GeldError("HEIC image: install the extra heic (pip install pillow-heif)") from None
    stream.seek(0)
    file = pillow_heif.open_heif(stream)
    _check_pixels(file.size[0] * file.size[1])
    return upright_rgb(file.to_pillow())


def _dicom(stream: IO[bytes]) -> Image.Image:
    """Decodes a DICOM scan as a viewer first shows it, and of several frames the middle one."""
    try:
        from pydicom import dcmread, pixels
    except ImportError:
        raise GeldError("DICOM image: install the extra dicom (pip install pydicom)") from None
    scan = dcmread(stream)
    _check_pixels(scan.Rows * scan.Columns)
    if not pixels.get_decoder(scan.file_meta.TransferSyntaxUID).is_available:
        raise GeldError("compressed DICOM image: pip install python-gdcm")
    values = pixels.pixel_array(scan, index=int(scan.get("NumberOfFrames") or 1) // 2)
    if (colours := scan.PhotometricInterpretation) == "PALETTE COLOR":
        values = pixels.apply_color_lut(values, scan)
    elif values.ndim == 2:
        values = pixels.apply_voi_lut(pixels.apply_modality_lut(values, scan), scan)
    shown = values if values.dtype == np.uint8 else _stretched(values)
    return upright_rgb(Image.fromarray(255 - shown if colours == "MONOCHROME1" else shown))


def _stretched(values: Array) -> Array:
    """Stretches the pixel values to 8 bits, since few scans use their whole range."""
    values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
    scaled: Array = np.rint(255 * (values - values.min()) / (np.ptp(values) or 1))
    return scaled.astype(np.uint8)


def upright_rgb(image: Image.Image) -> Image.Image:
    """Converts the image to RGB and rotates it by its EXIF. It may rotate `image` in place."""
    # Pillow turns the pixels first, and then raises anything as it rewrites a malformed tag.
    with suppress(Exception):
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode[0] in "IF":  # Pillow would clip these at 255.
        image = Image.fromarray(_stretched(np.asarray(image)))
    if image.has_transparency_data:
        # What lies under a transparent pixel is arbitrary, and grey hides neither ink nor chalk.
        backdrop = Image.new("RGBA", image.size, (128, 128, 128, 255))
        image = Image.alpha_composite(backdrop, image.convert("RGBA"))
    return image.convert("RGB")
