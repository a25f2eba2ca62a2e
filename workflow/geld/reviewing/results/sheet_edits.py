"""Keeps what someone saves into `scores.csv` while a run is under way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from geld.base.files import atomic, file_checksum, save_text
from geld.reviewing.results.folder import keep_sheet

_SAFE = Path("work", "review", "scores.csv.sha256")


def note_sheet(folder: Path, checksum: str = "") -> None:
    """Records the sheet as one that may be replaced: it is unedited, or a copy has been kept."""
    sheet = folder / "scores.csv"
    save_text(folder / _SAFE, checksum or (file_checksum(sheet) if sheet.is_file() else ""))


@contextmanager
def replacing_sheet(folder: Path) -> Iterator[tuple[Path, Callable[[], Path | None]]]:
    """A path for the new sheet, and a function that copies the old one aside if it was edited.

    That is done again at the last moment, also after a failure.
    """
    sheet, safe = folder / "scores.csv", folder / _SAFE

    def keep_edits() -> Path | None:
        if not sheet.is_file() or (safe.is_file() and safe.read_text() == file_checksum(sheet)):
            return None
        return keep_sheet(folder)

    with atomic(sheet) as scratch:
        try:
            yield scratch, keep_edits
        finally:
            keep_edits()
