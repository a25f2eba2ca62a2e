"""A text file's bytes and lines, whether it is compressed or not."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

import pyarrow as pa

from geld.base.errors import USUAL_ENCODINGS, GeldError
from geld.base.limits import MOST_ROWS, check_size, check_unpacked
from geld.base.text import listing


def _arrow(codec: str) -> Callable[[BinaryIO, str], Any]:
    def opened(raw: BinaryIO, mode: str) -> Any:
        kind = pa.CompressedInputStream if mode == "rb" else pa.CompressedOutputStream
        return kind(raw, codec)

    return opened


_CODECS: dict[str, tuple[bytes, Callable[[BinaryIO, str], Any]]] = {
    ".gz": (rb"\x1f\x8b", gzip.open),
    ".bz2": (rb"BZh\d1AY&SY", bz2.open),
    ".xz": (rb"\xfd7zXZ", lzma.open),
    ".zst": (rb"\x28\xb5\x2f\xfd", _arrow("zstd")),
    ".lz4": (rb"\x04\x22\x4d\x18", _arrow("lz4")),
}
"""For each suffix, the first bytes of such a file and the function that opens it."""


def compression(path: Path) -> str:
    """The suffix that the file's content calls for, or nothing if it is not compressed."""
    with path.open("rb") as stream:
        start = stream.read(10)
    found = (suffix for suffix, (mark, _) in _CODECS.items() if re.match(mark, start))
    return ".zip" if start.startswith(b"PK\x03\x04") else next(found, "")


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in (*_CODECS, ".zip") else path


def inner_suffix(path: Path) -> str:
    """The suffix of the file that unpacking would give."""
    if compression(path) == ".zip":
        with zipfile.ZipFile(path) as archive:
            return PurePosixPath(_only_member(archive)).suffix.lower()
    return without_compression(path).suffix.lower()


def _only_member(archive: zipfile.ZipFile) -> str:
    litter = re.compile(r"(^|/)(\.[^/]|__MACOSX)|/$")
    names = [name for name in archive.namelist() if not litter.search(name)]
    if len(names) != 1:
        raise GeldError(f"holds {listing(names, 3) or 'nothing'}, not one table. Unpack it.")
    if archive.getinfo(names[0]).flag_bits & 1:
        raise GeldError("has a password. Unpack it.")
    return names[0]


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    with path.open("rb") as raw, _unpacked(raw, compression(path)) as stream:
        yield stream


def _unpacked(raw: BinaryIO, kind: str) -> Any:
    if kind == ".zip":
        with zipfile.ZipFile(raw) as archive:
            return archive.open(_only_member(archive))
    return _CODECS[kind][1](raw, "rb") if kind else raw


def check_compressed(path: Path) -> None:
    """Refuses what unpacks to more than the limits, before any of it is parsed or kept."""
    if kind := compression(path):
        size, lines = 0, 0
        with path.open("rb") as raw, _unpacked(raw, kind) as stream:
            while block := stream.read(2**22):
                check_unpacked(size := size + len(block), raw.tell())
                check_size((lines := lines + block.count(b"\n")) - 1, MOST_ROWS, "lines")


def is_marked(path: Path) -> bool:
    """Whether the file declares itself UTF-8, as scores.csv does."""
    with open_bytes(path) as stream:
        return bool(stream.read(3) == codecs.BOM_UTF8)


def text_encoding(path: Path, encoding: str | None) -> str:
    return "utf-8-sig" if is_marked(path) else encoding or "utf-8"


@contextmanager
def decoding(encoding: str | None) -> Iterator[None]:
    """Asks for --encoding if the block meets bytes that are not text in this one."""
    try:
        yield
    except UnicodeError:
        raise GeldError(
            f"is not {encoding or 'UTF-8'} text. Name its encoding with --encoding. The usual "
            f"ones are {USUAL_ENCODINGS}."
        ) from None


def first_text(path: Path, encoding: str | None, size: int) -> str:
    """The text in the first `size` bytes, by which a format is told before it is read."""
    with open_bytes(path) as stream:
        return str(stream.read(size).decode(text_encoding(path, encoding), "replace"))


def read_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """Yields the lines of a text file, with their endings as they are."""
    with open_bytes(path) as stream:
        yield from io.TextIOWrapper(stream, text_encoding(path, encoding), newline="")


@contextmanager
def create_text(path: Path, name: Path, encoding: str) -> Iterator[io.TextIOWrapper]:
    """Opens `path` for writing, compressed as its final `name` says."""
    suffix = name.suffix.lower()
    with ExitStack() as stack:
        stream: Any = stack.enter_context(path.open("wb"))
        if suffix == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED))
            stream = archive.open(name.stem, "w", force_zip64=True)
        elif suffix == ".gz":  # It notes a name to unpack to, which must not be that of `path`.
            stream = gzip.GzipFile(name.name, "wb", 6, stream)
        elif suffix in _CODECS:
            stream = _CODECS[suffix][1](stream, "wb")
        yield stack.enter_context(io.TextIOWrapper(stream, encoding, newline=""))
