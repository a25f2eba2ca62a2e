"""The exports of labelling tools. An adapter turns a tool's records into a plain table and back."""

from pathlib import Path

from geld.data.readers.adapters.argilla import Argilla
from geld.data.readers.adapters.base import Adapter
from geld.data.readers.adapters.chat import Chat
from geld.data.readers.adapters.crowd import Crowd
from geld.data.readers.adapters.doccano import Doccano, DoccanoFolder
from geld.data.readers.adapters.fasttext import FastText
from geld.data.readers.adapters.image_lists import FiftyOne, Roboflow
from geld.data.readers.adapters.label_studio import LabelStudioTable, LabelStudioTasks
from geld.data.readers.adapters.mechanical_turk import MechanicalTurk
from geld.data.readers.adapters.nesting import flattened
from geld.data.readers.adapters.prodigy import Prodigy
from geld.data.readers.adapters.text_folders import TextFolders
from geld.data.readers.adapters.vote_lists import VoteLists
from geld.data.readers.grid import Table
from geld.data.settings import Options, Score

_FOR_TABLES = (
    LabelStudioTasks,
    LabelStudioTable,
    Argilla,
    Prodigy,
    MechanicalTurk,
    Doccano,
    Crowd,
    VoteLists,
    Chat,
)
_FOR_FOLDERS = (Roboflow, FiftyOne, DoccanoFolder, TextFolders)
_MOST_COLUMNS = 1000
"""A wider table holds measurements, and looking into each of its columns would take seconds."""


def table_adapter(table: Table, settings: Options) -> Adapter | None:
    """The adapter for a table that a general reader gave, or None if it is plain already."""
    if table.parts or table.frame.shape[1] > _MOST_COLUMNS:
        return None
    frame = flattened(table.frame)
    for kind in _FOR_TABLES:
        if kind.recognises(frame, settings):
            return kind(table, frame, settings)
    return None


def file_adapter(path: Path, settings: Score, most_rows: int | None) -> Adapter | None:
    """The adapter for a file or folder that no general reader takes, or None."""
    if not path.is_dir():
        is_fasttext = settings.header and FastText.recognises(path, settings.encoding)
        return FastText(path, [path], settings, most_rows) if is_fasttext else None
    for kind in _FOR_FOLDERS:
        if files := kind.files(path):
            return kind(path, files, settings, most_rows)
    return None


def export_files(folder: Path) -> list[Path]:
    """The files that hold the labels, if the folder is an export."""
    return next(filter(None, (kind.files(folder) for kind in _FOR_FOLDERS)), [])
