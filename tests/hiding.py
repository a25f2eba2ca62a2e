"""Made-up tables in which something can hide the wrong labels."""

import numpy as np
import pandas as pd

from geld.core.targets.tasks import target_of
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays

TREES = np.array(["ash", "birch", "cedar", "elm", "fir", "oak"], dtype=object)


def classes(rng, rows, count=3, separation=3.0):
    """Classes that overlap a little, and the true class of each row."""
    true = rng.integers(count, size=rows)
    values = rng.standard_normal((rows, 8)) + separation * np.eye(count, 8)[true]
    return pd.DataFrame(values.round(3)).add_prefix("x"), true


def numbers(rng, rows):
    frame = pd.DataFrame(rng.standard_normal((rows, 5)).round(3)).add_prefix("x")
    return frame, (100 + 10 * frame["x0"] + 5 * frame["x1"] + rng.normal(0, 3, rows)).to_numpy()


def tags(rng, rows):
    true = rng.random((rows, 4)) < 0.4
    values = rng.standard_normal((rows, 6)) + 4 * np.pad(true, ((0, 0), (0, 2)))
    return pd.DataFrame(values.round(3)).add_prefix("x"), true


def flipped(rng, true, rate):
    count = true.max() + 1
    others = (true + rng.integers(1, count, len(true))) % count
    return np.where(rng.random(len(true)) < rate, others, true)


def prepared(frame, labels, task="classification", use=(), **options):
    samples = from_arrays(frame, labels, target=target_of(task))
    samples.use = list(use)
    return prepare(samples, options.pop("trusted", None), 3, **options)


def left_out(frame, labels, task="classification", **options):
    """The columns that are no features, each with the reason."""
    reasons = {"label away": "leak", "a slice": "source", "like an id": "group"}
    uses = prepared(frame, labels, task, group_copies=False, **options).manifest.columns
    return {n: why for n, use in uses.items() for end, why in reasons.items() if use.endswith(end)}


def f1(scores, wrong):
    flagged = scores["flagged"].to_numpy()
    return 2 * (flagged & wrong).sum() / (flagged.sum() + wrong.sum())
