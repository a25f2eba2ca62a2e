"""Labels of tokens, boxes and masks, and recordings, are refused by name."""

import json

import numpy as np
import pytest

from exports import MULTILABEL, Export, lines, parquet, table, tasks
from geld.base.errors import GeldError
from geld.data.sources.python import from_arrays
from samples import read

WORDS = [["Kai", "left", "Oslo", *["again"] * n] for n in range(6)]
BIO = [["B-PER", "O", "B-LOC", *["O"] * n] for n in range(6)]
CODES = [[3, 0, 5, *[0] * n] for n in range(6)]
WAVE = b"RIFF\0\0\0\0WAVEfmt " + bytes(60)


def beside_words(name, labels):
    return [{"tokens": words, name: each} for words, each in zip(WORDS, labels, strict=True)]


def regions(value):
    return json.dumps(tasks([[{"result": [{"from_name": "r", "value": value}]}]] * 6))


def records(**fields):
    return {"t.jsonl": lines([{"text": "Kai left", **fields}] * 3)}


REFUSED = {
    "tokens": [
        Export({"t.jsonl": lines(beside_words("label", BIO))}),
        Export({"t.csv": table(beside_words("label", BIO))}, MULTILABEL),
        Export({"t.parquet": parquet(beside_words("ner_tags", CODES))}),
        Export({"t.parquet": parquet(beside_words("pos", CODES))}, MULTILABEL | {"label": "pos"}),
        Export({"t.csv": "text,label\nKai left Oslo,B-PER O B-LOC\nIt is so,O O O\n"}, MULTILABEL),
        Export({"eng.train": "-DOCSTART- O\n\n" + "Kai NNP B-PER\nleft VBD O\n. . O\n\n" * 5}),
        Export(records(label=[[0, 3, "PER"]], id=1, Comments=[])),
        Export(records(spans=[{"start": 0, "end": 3, "label": "PER"}], answer="accept")),
        Export({"t.json": regions({"start": 0, "end": 4, "labels": ["PER"]})}),
    ],
    "boxes": [
        Export({"t.json": regions({"x": 1, "y": 2, "width": 3, "rectanglelabels": ["car"]})}),
        Export(
            {"t.json": json.dumps({"images": [{"id": 1}], "annotations": [{"bbox": [1, 2, 3, 4]}]})}
        ),
        Export(records(objects={"bbox": [[1, 2, 3, 4]], "category": [0]})),
        Export({"set/train/images/a.png": "", "set/train/labels/a.txt": "0 .5 .5 .1 .1"}),
        Export({"set/train/a.png": "", "set/train/_annotations.coco.json": "{}"}),
        Export({"set/JPEGImages/a.jpg": "", "set/Annotations/a.xml": ""}),
        Export(
            {"set/labels.json": json.dumps({"labels": {"a": [{"bounding_box": [0, 0, 1, 1]}]}})}
        ),
    ],
    "masks": [
        Export({"set/images/a.png": "", "set/masks/a.png": ""}),
        Export({"t.csv": "image,label\na.jpg,a_mask.png\nb.jpg,b_mask.png\n"}),
        Export({"t.json": regions({"format": "rle", "rle": [0, 1], "brushlabels": ["sky"]})}),
    ],
    "audio": [
        Export({"t.csv": "path,fold,label\ndog/1.WAV,1,dog\ncat/2.mp3,2,cat\n"}),
        Export({"t.parquet": parquet([{"audio": {"bytes": WAVE, "path": None}, "label": 1}] * 2)}),
        Export({"set/dog/1.flac": "", "set/cat/2.flac": "", "set/README.txt": ""}),
    ],
}


@pytest.mark.parametrize(("kind", "export"), [(k, e) for k, each in REFUSED.items() for e in each])
def test_the_refusal_says_what_is_not_supported(tmp_path, kind, export):
    with pytest.raises(GeldError, match=f" {kind}.* are not supported"):
        read(export.saved(tmp_path), **export.flags)


@pytest.mark.parametrize(
    ("kind", "X", "y"),
    [
        ("tokens", WORDS, BIO),
        ("tokens", list(map(" ".join, WORDS)), CODES),
        ("masks", np.zeros((4, 8, 8, 3), np.uint8), np.zeros((4, 8, 8), int)),
        ("audio", ["dog/1.wav", "cat/2.ogg"], ["dog", "cat"]),
    ],
)
def test_python_refuses_the_same(kind, X, y):
    with pytest.raises(GeldError, match=f" {kind}.* are not supported"):
        from_arrays(X, y)


@pytest.mark.parametrize(
    "features", [{f"mfcc{n}": n for n in range(12)}, {"said": "please turn the lights on"}]
)
def test_what_was_taken_from_recordings_is_scored_without_their_names(tmp_path, features):
    rows = [{"file": f"{label}/1.wav", **features, "label": label} for label in "ab"]
    samples = read(Export({"t.csv": table(rows)}).saved(tmp_path))
    assert list(samples.content.columns) == list(features)


def test_classes_named_like_masks_or_token_tags_are_classes(tmp_path):
    files = {"set/mask/a.png": "", "set/no_mask/b.png": "", "set/mask/a.xml": ""}
    assert read(Export(files).saved(tmp_path)).rows["label"].tolist() == ["mask", "no_mask"]
    blood = Export({"t.csv": "x,label\n1,O\n2,B-neg\n3,O\n"})
    assert read(blood.saved(tmp_path)).rows["label"].tolist() == ["O", "B-neg", "O"]


def test_tags_beside_their_names_and_australian_addresses_are_read(tmp_path):
    rows = [
        {"site": f"shop{n}.com.au", "names": list("abcde"[:n]), "label": list(range(n))}
        for n in range(6)
    ]
    samples = read(Export({"t.jsonl": lines(rows)}).saved(tmp_path), **MULTILABEL)
    assert list(samples.content.columns) == ["site", "names"]
