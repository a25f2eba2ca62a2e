"""Training from scratch on CIFAR-10, with a fifth of the labels pair-flipped. It needs a GPU."""

import pandas as pd
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.training.epoch import compare_epochs
from benchmarks.training.images import device_name, load_images, timed_score

from geld.core.prepared import Examples
from geld.learners import Convnet, ResNet34
from geld.paper.noise import PairFlip

_TINY = Convnet(widths=(8, 8, 8), depth=1, stride=2, batch_size=32, epochs=1)


def measure(bench: Bench) -> Rows:
    data = load_images(bench.data, PairFlip(rate=0.2), 200 if bench.quick else None)
    for learner in [_TINY] if bench.quick else (ResNet34(), Convnet()):
        seconds = compare_epochs(learner, Examples(data.features, data.labels))
        yield {"table": "epochs", "Network": learner.kind, "Device": device_name(), **seconds}
    learner, repeats, folds = (_TINY, 1, 2) if bench.quick else (Convnet(), 5, 6)
    yield {"table": "from-scratch", **timed_score(data, learner.dump(), repeats, folds)}


def tables(rows: pd.DataFrame) -> Tables:
    return {
        name: own.drop(columns="table").dropna(axis=1).convert_dtypes()
        for name, own in rows.groupby("table")
    }
