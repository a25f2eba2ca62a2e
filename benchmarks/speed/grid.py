"""The rows of the grid, and the measurement of each beside its peer."""

import pickle
import shutil
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.runs import embed_texts
from benchmarks.speed import inputs, peers
from benchmarks.speed.inputs import Input
from benchmarks.speed.usage import Usage, median_runs, run_call, run_python

import geld

_SECONDS_FOR_A_TARGET = 10
"""A cell with a target is measured again until each side has had this long."""


@dataclass(frozen=True)
class Cell:
    """One piece of work at one size."""

    name: str
    way: str
    """Either python or command."""
    rows: int
    ours: Usage
    peer: Usage | None = None
    target: float | None = None
    """The most that our wall time may be, as a multiple of the peer's."""


def score(X: Any, y: Any, **options: Any) -> Any:
    warnings.simplefilter("ignore", geld.GeldWarning)
    return geld.score(X, y, progress=False, **options)


def _embed(X: Any, _: Any, **options: Any) -> Any:
    return embed_texts(X["text"].tolist())


@dataclass(frozen=True)
class Row:
    title: str
    make: Callable[[Path, int], Input]
    rows: int
    """The larger size. The smaller is a tenth of it."""
    peer: Callable[..., Any]
    targets: dict[str, float | None]
    """The ways in which it is run, each with its target at the larger size, if it has one."""
    ours: Callable[..., Any] = score


def _keel(name: str, columns: str, rows: int, target: float = 1) -> Row:
    title = f"KEEL {name}, {columns}"
    return Row(title, partial(inputs.keel, name), rows, peers.boosting, {"python": target})


def _given(classes: int, rows: int, targets: dict[str, float | None]) -> Row:
    title = f"Probabilities of {classes:,} classes"
    return Row(title, partial(inputs.probabilities, classes), rows, peers.cleanlab, targets)


_BOTH: dict[str, float | None] = {"python": None, "command": None}
ROWS = {
    "breast-cancer": Row(
        "Breast cancer, 30 columns",
        inputs.breast_cancer,
        569,
        peers.boosting,
        {"python": 1, "command": 1.5},
    ),
    "phoneme": _keel("phoneme", "5 columns", 5404),
    "magic": _keel("magic", "10 columns", 19_020),
    "letter": _keel("letter", "16 columns, 26 classes", 20_000, 0.5),
    "satimage": _keel("satimage", "36 columns, 6 classes", 6435),
    "texture": _keel("texture", "40 columns, 11 classes", 5500),
    "spambase": _keel("spambase", "57 columns", 4597),
    "mushroom": _keel("mushroom", "22 columns of categories", 5644),
    "table": Row("Mixed table, 20 columns", inputs.mixed_table, 100_000, peers.boosting, _BOTH),
    "numbers": Row(
        "Regression, 64 columns", inputs.numbers, 10_000, peers.regression, _BOTH | {"python": 1.5}
    ),
    "tags": Row("Tags, Yeast", inputs.yeast, 2417, peers.tags, _BOTH | {"python": 3}),
    "votes": Row("Votes of three annotators", inputs.votes, 5000, peers.crowdlab, _BOTH),
    "probabilities": _given(10, 1_000_000, _BOTH | {"python": 1}),
    "probabilities-small": _given(10, 50_000, {"python": 3}),
    "probabilities-wide": _given(1000, 50_000, {"python": 3}),
    "embeddings": Row(
        "Embeddings, 384 columns",
        inputs.embeddings,
        50_000,
        peers.logistic,
        _BOTH | {"python": 0.7},
    ),
    "encoder": Row(
        "Text encoder alone", inputs.news, 2000, peers.sentence_encoder, {"python": 0.5}, _embed
    ),
    "text": Row("Text, news items", inputs.news, 2000, peers.text, _BOTH),
    "images": Row("Images, CIFAR-10", inputs.images, 1000, peers.images, _BOTH),
    "reference": Row(
        "Batch against a reference", inputs.reference, 10_000, peers.boosting_on_reference, _BOTH
    ),
}


def measure(name: str, data: Path, ways: Sequence[str]) -> Iterator[Cell]:
    """The cells of a row. Their files go into the working directory."""
    row, imported = ROWS[name], {}
    for rows in (round(row.rows / 10), row.rows):
        made, file = row.make(data, rows), Path("input.pickle").resolve()
        for way in (way for way in ways if way in row.targets):
            if way == "python":
                file.write_bytes(pickle.dumps(made))
                setups = [partial(_our_call, row.ours, file), partial(_peer_call, row.peer, file)]
                # A first run, which does not count, shows what each side imports as it goes.
                imported = imported or {side: run_call(setups[side])[1] for side in (0, 1)}
                sides = [partial(_usage, setups[side], imported[side]) for side in (0, 1)]
            else:
                arguments, files = made.write(Path("input").resolve())
                script = partial(run_python, "-P", peers.__file__, row.peer.__name__, *files)
                sides = [partial(first_run, arguments), script]
            target = row.targets[way] if rows == row.rows else None
            seconds = _SECONDS_FOR_A_TARGET if target else 0
            ours, peer = median_runs(sides, seconds)
            yield Cell(name, way, rows, ours, peer, target)


def first_run(arguments: Sequence[Any]) -> Usage:
    """`geld score` into the folder `results`, which is emptied first."""
    shutil.rmtree("results", ignore_errors=True)
    return run_python("-m", "geld", "score", *arguments, "--out", "results")


def _usage(setup: Any, modules: Sequence[str]) -> Usage:
    return run_call(setup, modules)[0]


def _loaded(file: Path) -> tuple[Input, dict[str, Any]]:
    """The input, and its probabilities or its reference as a keyword argument."""
    with file.open("rb") as stream:
        made = pickle.load(stream)
    if made.probabilities is not None:
        return made, {"probabilities": made.probabilities}
    if made.reference is not None:
        return made, {"reference": (made.reference.X, made.reference.y)}
    return made, {}


def _our_call(function: Callable[..., Any], file: Path) -> Callable[[], Any]:
    made, options = _loaded(file)
    return partial(function, made.X, made.y, task=made.task, **options)


def _peer_call(function: Callable[..., Any], file: Path) -> Callable[[], Any]:
    made, options = _loaded(file)
    return partial(function, made.X, made.y, **options)
