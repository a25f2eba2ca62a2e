"""A text file for each sample, in a folder for each class. The folders nest as those of images."""

from pathlib import Path, PurePosixPath

import pandas as pd

from geld.base.files import reading
from geld.base.limits import MOST_ROWS, check_size
from geld.core.targets.votes.lists import Vote
from geld.data.readers import folders, images, parquet, streams
from geld.data.readers.adapters.base import FileAdapter
from geld.data.readers.grid import Table
from geld.data.readers.unsupported import names_recording
from geld.data.settings import Score

_SUFFIXES = (".txt", ".text", ".md", ".eml", "")
_MOST_MEDIA = 20
"""Beside more images or recordings, the texts are taken for captions, boxes or transcripts."""
_FEWEST_LOOSE = 20
"""Fewer texts than this outside class folders are taken for tables and notes."""


class TextFolders(FileAdapter):
    """`geld apply` moves these files as it moves images."""

    id = "file"
    withdrawn = "lie in a folder that is named like no label"

    @staticmethod
    def files(folder: Path) -> list[Path]:
        texts, media = [], 0
        for file in folders.walk(folder):
            suffix = file.suffix.lower()
            media += suffix in images.SUFFIXES or names_recording(file.name)
            if media > _MOST_MEDIA or suffix in parquet.SUFFIXES:
                return []
            if suffix in _SUFFIXES or suffix[1:].isdecimal():
                texts.append(file)
                check_size(len(texts), MOST_ROWS, "text files")
        if len(texts) <= 10 * media:
            return []
        tree = folders.tree_of(texts, [])
        if len(tree.classes) > 1:  # What lies outside them is a README or a list.
            return [folder / text for text in texts if tree.label(text)]
        return [folder / text for text in texts] if len(texts) >= _FEWEST_LOOSE else []

    def __init__(
        self, path: Path, files: list[Path], settings: Score, most_rows: int | None
    ) -> None:
        names = [PurePosixPath(file.relative_to(path)) for file in files]
        self._root = path
        self.tree = folders.tree_of(names, sorted(set(folders.walk(path)) - set(names)))
        self._names = self.tree.images[:most_rows]
        self.layout = self.tree.pattern("TEXT")
        texts = [self._read(name, settings.encoding) for name in self._names]
        frame = pd.DataFrame(
            {"file": map(folders.printable, self._names), "text": texts}, dtype=str
        )
        splits = list(map(self.tree.split, self._names)) if self.tree.has_splits else None
        super().__init__(Table(frame, splits=splits), frame)
        self.features = frame[["text"]]

    def _read(self, name: PurePosixPath, encoding: str | None) -> str:
        with reading(folders.printable(name), "text"), streams.decoding(encoding):
            return (self._root / name).read_text(encoding or "utf-8-sig").strip()

    def answers(self) -> list[list[Vote]]:
        labels = map(self.tree.label, self._names)
        return [
            [Vote("", folders.printable(label), label not in self.tree.unlabelled)] if label else []
            for label in labels
        ]
