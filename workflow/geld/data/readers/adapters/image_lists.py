"""Folders of images with a list of their labels, as Roboflow and FiftyOne export them."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.arrays import Mask
from geld.base.errors import GeldError
from geld.base.text import cell_text
from geld.core.targets.classification.names import says_no_label
from geld.core.targets.votes.lists import Vote
from geld.data.readers import folders, metadata, streams
from geld.data.readers.adapters.base import FileAdapter, Rewrite
from geld.data.readers.adapters.marks import Marks
from geld.data.readers.adapters.nesting import as_list
from geld.data.readers.grid import Table
from geld.data.readers.splits import split_in
from geld.data.readers.unsupported import refuse_regions
from geld.data.settings import Score


def _lists_named(folder: Path, name: str) -> list[Path]:
    """The files of this name in the folder or in each of its splits, also inside wrappers."""
    if (folder / name).is_file():
        return [folder / name]
    entries = (entry for entry in os.scandir(folder) if entry.name[0] not in "._")
    inner = sorted(Path(entry.path) for entry in entries if entry.is_dir())
    found = [each / name for each in inner if (each / name).is_file()]
    is_wrapper = len(inner) == 1 and not found and not inner[0].is_symlink()
    return _lists_named(inner[0], name) if is_wrapper else found


class _ImageList(FileAdapter):
    id = image = "image"

    def _start(self, root: Path, source: Table, paths: list[Path]) -> None:
        """Takes the table as it was read, and the image of each of its lines."""
        self._paths = paths
        names = (path.relative_to(root) if path.is_relative_to(root) else path for path in paths)
        self.features = pd.DataFrame({"image": map(folders.printable, names)}, dtype=str)
        FileAdapter.__init__(self, source, self.features)

    def _dropped(self, keep: Mask) -> set[Path]:
        kept = {path for path, stays in zip(self._paths, keep, strict=True) if stays}
        return set(self._paths) - kept


class Roboflow(_ImageList):
    """Each split has a `_classes.csv`, with a file's name and then a 0 or 1 for each class."""

    layout = "Roboflow's folders"
    withdrawn = "are marked as Unlabeled"

    @staticmethod
    def files(folder: Path) -> list[Path]:
        return _lists_named(folder, "_classes.csv")

    def __init__(
        self, path: Path, files: list[Path], settings: Score, most_rows: int | None
    ) -> None:
        lists = [file.relative_to(path) for file in files]
        source = metadata.read_metadata(path, lists, "filename", settings.encoding)  # type: ignore[arg-type]
        self._lines: list[tuple[Marks, int]] = []
        self._tags: list[list[str]] = []
        paths: list[str] = []
        for file, part in source.parts.items():  # Each may spell and order its columns otherwise.
            names, found = metadata.listed_images(Table(part.frame, parts={file: part}), None)
            classes = {name.strip(): name for name in part.frame.columns if name != names}
            if not classes:
                raise GeldError("its _classes.csv has no column for a class.")
            marks = Marks(part.frame, classes)
            self._lines += [(marks, line) for line in range(len(found))]
            self._tags += marks.lists()
            paths += found
        self._start(path, source, list(map(Path, paths)))

    def answers(self) -> list[list[Vote]]:
        return [[Vote("", tags, not any(map(says_no_label, tags)))] for tags in self._tags]

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        marks, line_in_part = self._lines[line]
        return marks.corrected(line_in_part, label)

    def rewrite(self, keep: Mask, labels: Mapping[int, Any]) -> Rewrite:
        return Rewrite(removed=self._dropped(keep))


class FiftyOne(_ImageList):
    """`labels.json` maps each file in `data/`, without its extension, to a target.

    A target is a label, a record with a `label`, or a list of those. With `classes`, a label is a
    position among them.
    """

    layout = "FiftyOne's image classification data set"

    @staticmethod
    def files(folder: Path) -> list[Path]:
        lists = _lists_named(folder, "labels.json")
        starts = (streams.first_text(file, None, 2**22) for file in lists)
        return lists if all(re.search(r'"labels"\s*:\s*\{', start) for start in starts) else []

    def __init__(
        self, path: Path, files: list[Path], settings: Score, most_rows: int | None
    ) -> None:
        self._documents = {file: json.loads(file.read_bytes()) for file in files}
        self._lines = [
            (file, key) for file, each in self._documents.items() for key in each["labels"]
        ]
        targets = (self._documents[file]["labels"][key] for file, key in self._lines)
        refuse_regions(item for target in targets for item in as_list(target))
        found = {file: _images_by_key(file.parent / "data") for file in files}
        paths = [found[file].get(key, file.parent / "data" / key) for file, key in self._lines]
        splits = [split_in(str(file.parent.relative_to(path))) for file, _ in self._lines]
        source = Table(
            pd.DataFrame(index=range(len(paths))), splits=splits if all(splits) else None
        )
        self._start(path, source, paths)

    def _label(self, file: Path, item: Any) -> Any:
        label = item.get("label") if isinstance(item, dict) else item
        classes = self._documents[file].get("classes") or []
        if label is None or not classes or (isinstance(label, str) and label in classes):
            return label
        if not (code := cell_text(label)).isdecimal():
            return label
        if int(code) >= len(classes):
            raise GeldError(
                f"the label {code} is none of the {len(classes):,} classes that it lists."
            )
        return classes[int(code)]

    def answers(self) -> list[list[Vote]]:
        answers = []
        for file, key in self._lines:
            target = self._documents[file]["labels"][key]
            items = target if isinstance(target, list) else [target]
            answers.append(
                [] if target is None else [Vote("", [self._label(file, i) for i in items])]
            )
        return answers

    def rewrite(self, keep: Mask, labels: Mapping[int, Any]) -> Rewrite:
        documents = {file: each | {"labels": {}} for file, each in self._documents.items()}
        for line, (file, key) in enumerate(self._lines):
            target = self._documents[file]["labels"][key]
            if line in labels:
                target = self._target(file, documents[file], target, labels[line])
            if keep[line]:
                documents[file]["labels"][key] = target
        texts = {
            file: [json.dumps(document, indent=4 if file.read_bytes().count(b"\n") > 1 else None)]
            for file, document in documents.items()
            if document != self._documents[file]
        }
        return Rewrite(texts, self._dropped(keep))

    def _target(self, file: Path, document: dict[str, Any], old: Any, label: Any) -> Any:
        """The label in the form of the file's other targets. A new class joins the document's."""
        example = old or next(filter(None, self._documents[file]["labels"].values()), None)
        kept = {self._label(file, item): item for item in as_list(old)}
        is_record = any(isinstance(item, dict) for item in as_list(example))
        attributes = old if isinstance(old, dict) else {}
        items = []
        for tag in as_list(label):
            code = tag
            if classes := document.get("classes"):
                document["classes"] = list(dict.fromkeys([*classes, tag]))
                code = document["classes"].index(tag)
            items.append(kept.get(tag, attributes | {"label": code} if is_record else code))
        return items if isinstance(example, list) or len(items) != 1 else items[0]


def _images_by_key(data: Path) -> dict[str, Path]:
    files = folders.files_in(data)[0] if data.is_dir() else []
    return {str(file.with_suffix("")): data / file for file in files}
