"""Refuses what GELD does not judge: labels of a part of a sample, and audio and video."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from geld.base.errors import GeldError
from geld.base.text import cell_text, normalise
from geld.core.targets.votes.lists import is_gap, names_voters, unpacked
from geld.data.readers import streams
from geld.data.readers.folders import Tree
from geld.data.readers.image_names import names_image
from geld.data.readers.images import ImageRef, image_sources
from geld.data.readers.splits import split_in
from geld.data.readers.tables import table_format

TOKENS, BOXES, MASKS = "labels of tokens or spans", "boxes or key points", "masks"
_REMEDIES = {
    TOKENS: "To check the classes of spans, give each span a row with its text.",
    BOXES: "To check the classes of boxes, save each as an image of its own.",
    MASKS: "",
}
_KEYS = {
    MASKS: {"rle", "segmentation", "mask", "brushlabels", "polygonlabels"},
    BOXES: {"bbox", "boxes", "bboxes", "bounding_box", "bndbox", "xmin", "x_min", "points", "x"},
    TOKENS: {"start", "start_offset", "token_start", "offsets", "answer_start"},
}
_TOKEN_TAG = re.compile(r"O|[BILUES]-\S+")
_RECORDING = re.compile(
    r"\.(wav|mp3|flac|ogg|oga|opus|m4a|aac|wma|aiff?|(?<!(?:com|net|org|edu|gov)\.)au|sph|amr|mp4|avi|mov|mkv|webm)(\?\S*)?$",
    re.IGNORECASE,
)
_NO_RECORDINGS = (
    "audio and video are not supported. Embed the recordings with a model of your own, and score "
    "the vectors."
)
_FIRST_ROWS = 100
_FEWEST_MEASUREMENTS = 10
"""Fewer columns beside a recording's name are taken to be notes on it, and not its features."""


def refusal(kind: str, where: str) -> GeldError:
    return GeldError(
        f"{where} {kind}, which are not supported: a label must belong to a whole row, text or "
        f"image. {_REMEDIES[kind]}".strip()
    )


def region_kind(item: Any) -> str | None:
    """What kind of part of a sample this item of a list describes, if it describes one."""
    if isinstance(item, Mapping):
        keys = {key for key, value in item.items() if value is not None}
        return next((kind for kind, telling in _KEYS.items() if telling & keys), None)
    if isinstance(item, list | tuple) and len(item) in (3, 4, 5):
        numbers = [isinstance(each, int | float) for each in item]
        if numbers == [True, True, False]:
            return TOKENS
        return BOXES if sum(numbers) >= 4 else None
    return None


def refuse_regions(items: Iterable[Any]) -> None:
    if kind := next(filter(None, map(region_kind, items)), None):
        raise refusal(kind, "its annotations are")


def refuse_labels(labels: pd.DataFrame, beside: Any, names: Mapping[str, list[str]]) -> None:
    """Refuses the first of these columns that labels parts of its rows.

    `beside` are the rows' features, and `names` the classes that a column's numbers stand for.
    """
    features = beside.head(_FIRST_ROWS) if isinstance(beside, pd.DataFrame) else pd.DataFrame()
    for name, column in labels.head(_FIRST_ROWS).select_dtypes(["object", "string"]).items():
        cells = list(map(unpacked, column))
        kind = _kind_of_cells(str(name), cells, names.get(str(name)))
        if kind is None and _has_one_for_each_token(
            cells, features.drop(columns=name, errors="ignore")
        ):
            kind = TOKENS
        if kind:
            raise refusal(kind, f"column '{name}' holds" if isinstance(name, str) else "y holds")


def _kind_of_cells(name: str, cells: list[Any], names: list[str] | None) -> str | None:
    filled = [cell for cell in cells if not is_gap(cell)]
    lists = [cell for cell in filled if isinstance(cell, list | tuple)]
    items = [unpacked(item) for cell in lists for item in cell[:20]]
    if lists and normalise(name).rpartition(".")[2] in _KEYS[BOXES] - {"x", "points"}:
        return BOXES
    if any(isinstance(item, list) and len(item) > 5 and np.isscalar(item[0]) for item in items):
        return MASKS
    records = (cell for cell in filled if isinstance(cell, Mapping))
    if kind := next(filter(None, map(region_kind, [*items, *records])), None):
        return kind
    texts = [cell for cell in filled if isinstance(cell, str)]
    sequences = [names] if names and lists else [*lists, *(re.split(r"[\s,]+", t) for t in texts)]
    return TOKENS if _are_token_tags(sequences) else None


def _are_token_tags(sequences: list[Any]) -> bool:
    """Whether these are sequences such as B-PER, I-PER, O."""
    tags = {cell_text(tag) for sequence in sequences for tag in sequence}
    has_sequences = any(len(sequence) > 2 for sequence in sequences)
    return has_sequences and "O" in tags and len(tags) > 1 and all(map(_TOKEN_TAG.fullmatch, tags))


def _has_one_for_each_token(cells: list[Any], features: pd.DataFrame) -> bool:
    """Whether each row's list is as long as its text, which a list of tags or votes hardly is."""
    lengths = [len(cell) if isinstance(cell, list | tuple) else None for cell in cells]
    if None in lengths or len(set(lengths)) < 4:
        return False
    if all(len(set(map(cell_text, cell))) == len(cell) for cell in cells):
        return False  # Tags never repeat, and the other column may list their names.
    for name, column in features.select_dtypes(["object", "string"]).items():
        texts = (each.split() if isinstance(each, str) else each for each in map(unpacked, column))
        words = [list(text) if isinstance(text, list | tuple) else [] for text in texts]
        is_text = all(isinstance(word, str) for text in words for word in text)
        if is_text and list(map(len, words)) == lengths and not names_voters(str(name)):
            return True
    return False


def refuse_image_labels(labels: pd.DataFrame) -> None:
    """Labels that are images themselves are masks."""
    for name, column in labels.head(10).select_dtypes(["object", "string"]).items():
        if all(isinstance(cell, ImageRef | Image.Image) or names_image(cell) for cell in column):
            raise refusal(MASKS, f"column '{name}' holds" if isinstance(name, str) else "y holds")


def names_recording(name: str) -> bool:
    return bool(_RECORDING.search(name.strip()[-2000:]))


def recording_columns(features: pd.DataFrame) -> list[str]:
    """The columns of audio or video files. They are refused if nothing else describes the rows."""
    head = features.head(10).select_dtypes(["object", "string"])
    columns = zip(head.columns, head.to_numpy(object).T, strict=True)
    names = [name for name, cells in columns if 2 * sum(map(_is_recording, cells)) > len(cells)]
    if not names:
        return []
    others = features.head(1).drop(columns=names)
    if others.shape[1] < _FEWEST_MEASUREMENTS and not any(map(_is_rich, others.iloc[0])):
        hint = " To score the other columns, --ignore this one." if others.shape[1] else ""
        raise GeldError(f"column '{names[0]}' holds recordings, and {_NO_RECORDINGS}{hint}")
    return names


def _is_recording(cell: Any) -> bool:
    if isinstance(cell, ImageRef):  # Any column of bytes in Parquet or Arrow has such cells.
        cell = next(image_sources([cell]))
    if isinstance(cell, Mapping):
        return "sampling_rate" in cell or any(_is_recording(cell.get(k)) for k in ("path", "bytes"))
    if isinstance(cell, bytes):
        return cell.startswith((b"fLaC", b"OggS", b"ID3")) or cell[8:12] == b"WAVE"
    return isinstance(cell, str | Path) and names_recording(str(cell))


def _is_rich(cell: Any) -> bool:
    """Whether a cell is a transcript or a vector."""
    cell = unpacked(cell)
    return len(cell.split()) > 3 if isinstance(cell, str) else isinstance(cell, list)


def refuse_file(path: Path, encoding: str | None) -> None:
    """For a file that could not be read as labelled rows: refuses CoNLL, COCO and a recording."""
    if names_recording(path.name):
        raise GeldError(_NO_RECORDINGS)
    if table_format(path) not in ("text", "json"):
        return
    text = streams.first_text(path, encoding, 2**26)
    lines = text[: 2**14].splitlines()[1:-1]
    tags = [line.split()[-1] for line in lines if line.strip() and not line.startswith("#")]
    if path.suffix.lower() == ".conllu" or _are_token_tags([tags]):
        raise refusal(TOKENS, "holds")
    if re.search(r'"images"\s*:\s*\[', text) and re.search(r'"(bbox|segmentation)"\s*:', text):
        raise refusal(BOXES, "holds")


def refuse_folder(tree: Tree) -> None:
    """Refuses recordings, and images that lie beside their masks or boxes and not in classes."""
    if not tree.images:
        if any(names_recording(file.name) for file in tree.others):
            raise GeldError(f"holds recordings, and {_NO_RECORDINGS}")
        return
    places = {
        normalise(part)
        for folder in {image.parent for image in tree.images}
        for part in folder.parts
    }
    has_originals = places & {"images", "image", "imgs", "img", "jpegimages"}
    if has_originals and places & {"masks", "mask", "labels", "annotations", "segmentationclass"}:
        raise refusal(MASKS, "holds images and their")
    has_classes = len([name for name in tree.classes if not split_in(name)]) > 1
    if not has_classes and any(map(_lists_boxes, tree.others)):
        raise refusal(BOXES, "holds images and their")


def _lists_boxes(file: PurePosixPath) -> bool:
    """Whether a file is named like those of YOLO, Pascal VOC or COCO."""
    is_yolo = file.suffix == ".txt" and "labels" in file.parts[:-1]
    is_coco = file.suffix == ".json" and (file.name.startswith("instances_") or "coco" in file.name)
    return is_yolo or is_coco or file.suffix == ".xml"
