"""Keeps what someone saves into `scores.csv` while a run is under way."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geld.base.files import atomic, file_checksum, save_text
from geld.review.results.folder import keep_sheet

_SAFE = Path("work", "review", "scores.csv.sha256")


def note_sheet(folder: Path, checksum: str = "") -> None:
    """Records the sheet as one that may be replaced: it is unedited, or a copy has been kept."""
    sheet = folder / "scores.csv"
    save_text(folder / _SAFE, checksum or (file_checksum(sheet) if sheet.is_file() else ""))


@contextmanager
def replacing_sheet(folder: Path) -> Iterator[tuple[Path, list[Path]]]:
    """A path for the new sheet, and a list that afterwards holds the copy of an edited old one.

    The copy is made at the last moment, and on a failure too, when Snakemake restores its own.
    """
    sheet, safe = folder / "scores.csv", folder / _SAFE
    kept: list[Path] = []
    with atomic(sheet) as scratch:
        try:
            yield scratch, kept
        finally:
            if sheet.is_file() and not (
                safe.is_file() and safe.read_text() == file_checksum(sheet)
            ):
                kept.append(keep_sheet(folder))
