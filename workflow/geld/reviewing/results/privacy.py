"""Keeps what is made from an input as private as the input is."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def denied_bits(sources: Iterable[Path], place: Path) -> int:
    """The permissions that files in the folder `place` must not have.

    The group, or others, lose all of theirs unless they can read every source. A folder above a
    source counts too, unless it is also above `place`.
    """
    place = place.resolve()
    group = next(each for each in (place, *place.parents) if each.exists()).stat()
    own_group = group.st_gid if group.st_mode & stat.S_ISGID else os.getegid()
    denied = 0
    for source in map(Path.resolve, sources):
        above = [folder for folder in source.parents if not place.is_relative_to(folder)]
        for path, needed in [(source, stat.S_IROTH), *((each, stat.S_IXOTH) for each in above)]:
            with suppress(FileNotFoundError):
                found = path.stat()
                if not found.st_mode & needed:
                    denied |= stat.S_IRWXO
                if not found.st_mode & (needed << 3 if found.st_gid == own_group else needed):
                    denied |= stat.S_IRWXG
    return denied


@contextmanager
def as_private_as(sources: Iterable[Path], place: Path) -> Iterator[None]:
    """Files that are created meanwhile can be read only by those who can read the sources."""
    denied = denied_bits(sources, place)
    usual = os.umask(0o077)
    os.umask(usual | denied)
    try:
        yield
    finally:
        os.umask(usual)


def withdraw(paths: Iterable[Path], denied: int) -> None:
    """Takes these permissions from the files and folders that exist and are the user's own."""
    for path in paths:
        with suppress(FileNotFoundError, PermissionError):
            if (mode := stat.S_IMODE(path.stat().st_mode)) & denied:
                path.chmod(mode & ~denied)
