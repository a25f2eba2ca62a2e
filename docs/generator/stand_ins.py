"""Small made-up files in place of those that the how-to pages ask the reader to imagine."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from geld.cli import main

_X, _Y = load_iris(return_X_y=True)
_CLASSES = np.array(["ash", "birch", "cedar"])[_Y]
_ROWS = np.arange(len(_Y))
_TEXTS = [f"a note on {kind} number {row} of the forest" for row, kind in enumerate(_CLASSES)]


def provide(words: list[str]) -> None:
    """Writes the files that a command names and that no earlier example has made."""
    if "--per-sample" in words:  # It needs the results of votes, whatever was scored before.
        shutil.rmtree("scored", ignore_errors=True)
        _score("votes.csv", "scored", "--task", "votes", "--label", "vote")
    for word in words[2:]:
        if word in _FILES and not Path(word).exists() and words[words.index(word) - 1] != "--out":
            _FILES[word](word, words)


def _table(rows: slice = slice(None), **columns: object) -> Callable[[str, list[str]], None]:
    frame = pd.DataFrame(_X).add_prefix("x").assign(**columns)[rows]
    return lambda name, _: frame.to_csv(name, index=False)


def _scored(name: str, words: list[str]) -> None:
    # `geld apply` must have something to apply.
    options = ["--decisions", "review.csv"] if words[1] == "apply" else []
    _score("data.csv", name, *options)


def _score(source: str, out: str, *options: str) -> None:
    words = ["score", source, *options, "--repeats", "1", "--out", out]
    provide(["geld", *words])
    main(words)


def _votes(name: str, _: list[str]) -> None:
    items = pd.DataFrame(_X).add_prefix("x").assign(item=_ROWS, vote=_CLASSES)
    pd.concat(items.assign(worker=who) for who in "abc").to_csv(name, index=False)


def _decisions(row: int) -> Callable[[str, list[str]], object]:
    return lambda name, _: Path(name).write_text(f"id,decision\n{row},keep\n")


def _label_studio(name: str, _: list[str]) -> None:
    def task(row: int) -> dict[str, object]:
        result = {"from_name": "topic", "type": "choices", "value": {"choices": [_CLASSES[row]]}}
        return {"id": row, "data": {"text": _TEXTS[row]}, "annotations": [{"result": [result]}]}

    Path(name).write_text(json.dumps(list(map(task, range(len(_Y))))))


def _mechanical_turk(name: str, _: list[str]) -> None:
    answers = {"Input.text": _TEXTS, "Answer.topic": _CLASSES, "Answer.long": _ROWS % 2}
    pd.DataFrame(
        {"HITId": _ROWS, "AssignmentId": _ROWS, "WorkerId": "w", "AssignmentStatus": "Approved"}
        | answers
    ).to_csv(name, index=False)


def _doccano(name: str, _: list[str]) -> None:
    tags = [[kind, "tall"][: 1 + row % 2] for row, kind in enumerate(_CLASSES)]
    records = pd.DataFrame({"id": _ROWS, "text": _TEXTS, "label": tags})
    records.assign(Comments=[[]] * len(tags)).to_json(name, orient="records", lines=True)


_FILES: dict[str, Callable[[str, list[str]], object]] = {
    **dict.fromkeys(["data.csv", "crowd.csv", "train.csv"], _table(label=_CLASSES)),
    **dict.fromkeys(["experts.csv", "today.csv"], _table(slice(0, None, 5), label=_CLASSES)),
    "january.csv": _table(slice(140), case=_ROWS, label=_CLASSES),
    "february.csv": _table(case=_ROWS, label=_CLASSES),
    "patients.csv": _table(diagnosis=_CLASSES),
    "visits.csv": _table(diagnosis=_CLASSES, visit=_ROWS, patient=_ROWS // 2, comment="none"),
    "tickets.csv": _table(text=_TEXTS, intent=_CLASSES),
    "houses.csv": _table(price=np.round(_X.sum(axis=1) + np.sin(_ROWS), 2)),
    "songs.csv": _table(tag_fast=_Y == 0, tag_loud=_Y > 1),
    "votes.csv": _votes,
    "project-12.json": _label_studio,
    "Batch_4711_results.csv": _mechanical_turk,
    "all.jsonl": _doccano,
    "embeddings.npz": lambda name, _: np.savez(name, X=_X, y=_Y),
    "batch.npz": lambda name, _: np.savez(name, X=_X[1::2], y=_Y[1::2]),
    "probs.npy": lambda name, _: np.save(name, 0.1 + 0.7 * np.eye(3)[_Y]),
    "ann.csv": _decisions(1),
    "ben.csv": _decisions(2),
    "decisions.csv": _decisions(3),
    "review.csv": _decisions(4),
    "scored": _scored,
}
