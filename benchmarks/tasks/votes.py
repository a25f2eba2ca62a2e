"""The consensus of real crowds, and of made-up annotators of uneven skill."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.measures import means_by
from benchmarks.peer import own_probabilities
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.sets import DataSet, load, load_votes, noisy_labels

import geld
from geld.base.arrays import Integers

_ANNOTATORS = 30


def measure(bench: Bench) -> Rows:
    for title, data, votes in _cases(bench.data):
        rows = slice(None, None, len(data) // 300 if bench.quick else 1)
        votes = votes[rows].reset_index(drop=True).dropna(axis=1, how="all")
        yield {
            "Votes": title,
            **_compare(data.take(rows), votes.astype("Int64").rename(columns=str)),
        }


def _cases(folder: Path) -> Iterator[tuple[str, DataSet, pd.DataFrame]]:
    images, rows = load(folder, "cifar10").take(slice(20_000)), np.arange(20_000)
    crowd = {n: noisy_labels(folder, images.true, rows, f"random_label{n}") for n in (1, 2, 3)}
    yield "CIFAR-10N, three real votes on 20,000 images", images, pd.DataFrame(crowd)
    yield "LabelMe, real votes on 1,000 images", *load_votes(folder, "labelme")
    yield "Music genres, real votes on 700 songs", *load_votes(folder, "music")
    for name in ("cifar10", "air-quality", "yeast"):
        data = images.take(slice(5000)) if name == "cifar10" else load(folder, name)
        yield f"{name}, made-up annotators", data, _made_up(data.true, np.random.default_rng(0))


def _made_up(true: Integers, rng: np.random.Generator) -> pd.DataFrame:
    """A row has two votes on average. Each annotator is right 35% to 95% of the time, and
    otherwise guesses among the other classes. Some are far busier than others."""
    n_classes, shape = true.max() + 1, (len(true), _ANNOTATORS)
    skills = rng.uniform(max(0.35, 1 / n_classes), 0.95, _ANNOTATORS)
    turns = np.log(rng.dirichlet(np.full(_ANNOTATORS, 1.5))) + rng.gumbel(size=shape)
    asked = (-turns).argsort(axis=1).argsort(axis=1) <= rng.poisson(1, (len(true), 1))
    slips = (rng.random(shape) > skills) * rng.integers(1, n_classes, shape)
    return pd.DataFrame(np.where(asked, (true[:, None] + slips) % n_classes, np.nan))


def _compare(data: DataSet, votes: pd.DataFrame) -> dict[str, float]:
    from cleanlab import multiannotator

    scores = geld.score(data.features, votes, task="votes")
    majority = multiannotator.get_majority_vote_label(votes, verbose=False)
    crowdlab = multiannotator.get_label_quality_multiannotator(
        votes, own_probabilities(data.with_labels(majority)), verbose=False
    )
    labels = {
        "Majority": majority,
        "CROWDLAB": crowdlab["label_quality"]["consensus_label"],
        "GELD": scores["consensus_label"],
        "GELD without features": geld.score(None, votes, task="votes")["consensus_label"],
    }
    real = (votes.eq(data.true, axis=0).sum() / votes.count()).astype(float)
    stated = pd.DataFrame(scores.attrs["annotators"]).set_index("name")["accuracy"]
    accuracies = {method: 100 * np.mean(each == data.true) for method, each in labels.items()}
    return accuracies | {"Stated accuracies are off by": 100 * (stated - real).abs().mean()}


def tables(rows: pd.DataFrame) -> Tables:
    return {"votes": means_by(rows, "Votes")}
