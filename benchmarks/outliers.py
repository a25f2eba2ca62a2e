"""Planted outliers beside cleanlab, false alarms on clean data, and batches with a new class."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from benchmarks.measures import average_precision, means_by
from benchmarks.peer import own_probabilities, vectors
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.runs import sentence_vectors
from benchmarks.sets import DataSet, load
from sklearn.neighbors import NearestNeighbors

import geld
from geld.base.arrays import Floats, Mask
from geld.detect.reference.comparison import Reference

_SHARE = 0.02
_REFERENCE, _SPLITS = 2500, 10


@dataclass(frozen=True)
class Recipe:
    data: str
    rows: int = 10_000
    left_out: int = 0
    """How many classes the outliers come from."""
    noise: float = 0
    """The share of the other rows that get a random label too."""
    one_label: bool = False
    rare: bool = False
    """Whether the classes are thinned out, down to a twentieth."""
    draws: int = 1


PLANTED = {
    "CIFAR-10": Recipe("cifar10", left_out=1, draws=2),
    "CIFAR-10, 20% of the labels random": Recipe("cifar10", left_out=1, noise=0.2),
    "CIFAR-10, the outliers share one label": Recipe("cifar10", left_out=1, one_label=True),
    "CIFAR-100, outliers from 90 classes": Recipe("cifar100", left_out=90),
    "Banking77": Recipe("banking77", left_out=2),
    "Letter": Recipe("letter", 4000, left_out=1),
    "Satellite": Recipe("satellite", 4000, left_out=1, draws=2),
}
CLEAN = ("cifar10", "banking77", "letter", "satellite", "mammographic", "yeast", "air-quality")
_CLEAN_VARIANTS = {"True labels": {}, "20% random": {"noise": 0.2}, "Rare classes": {"rare": True}}


def measure(bench: Bench) -> Rows:
    planted = {"Satellite": Recipe("satellite", 500, left_out=1)} if bench.quick else PLANTED
    for title, recipe in planted.items():
        for seed in range(100, 100 + recipe.draws):
            yield {"Data": title, **_compare(*_draw(bench, recipe, seed))}
    for name in ["mammographic"] if bench.quick else CLEAN:
        for variant, options in _CLEAN_VARIANTS.items():
            data, _ = _draw(bench, Recipe(name, 2500, **options), 100)
            yield {"Clean data": name, variant: 100 * _score(data)["outlier"].mean()}
    for name in ["satellite"] if bench.quick else CLEAN[:4]:
        yield from _batches(_load(bench, name), 1 if bench.quick else _SPLITS)


@cache
def _load(bench: Bench, name: str) -> DataSet:
    data = load(bench.data, name)
    if data.kind == "text":
        return replace(data, kind="embeddings", features=sentence_vectors(data.features, bench))
    return data.as_matrix()


def _draw(bench: Bench, recipe: Recipe, seed: int) -> tuple[DataSet, Mask]:
    """The data, and which of its rows are outliers."""
    data, rng = _load(bench, recipe.data), np.random.default_rng(seed)
    order = rng.permutation(data.true.max() + 1)
    kept = order[recipe.left_out :]
    chances = np.zeros(len(order))
    chances[kept] = np.geomspace(1, 0.05 if recipe.rare else 1, len(kept))
    own = np.flatnonzero(rng.random(len(data)) < chances[data.true])
    own = rng.permutation(own)[: recipe.rows]
    others = rng.permutation(np.flatnonzero(~np.isin(data.true, kept)))
    others = others[: round(len(own) * _SHARE / (1 - _SHARE))]
    drawn = data.take(rng.permutation(np.concatenate([own, others])))
    outliers = ~np.isin(drawn.true, kept)
    random = outliers | (rng.random(len(outliers)) < recipe.noise)
    labels = np.where(random, rng.choice(kept, len(random)), drawn.true)
    if recipe.one_label:
        labels[outliers] = kept[0]
    return drawn.with_labels(labels), outliers


def _score(data: DataSet) -> pd.DataFrame:
    return geld.score(data.features, data.labels, repeats=2)


def _compare(data: DataSet, outliers: Mask) -> dict[str, float]:
    scores = _score(data)
    called = scores["outlier"].to_numpy(bool)
    ours = average_precision(outliers, scores["outlier_score"])
    peers = [average_precision(outliers, each) for each in _cleanlab_scores(data)]
    return {
        "AP: GELD": ours,
        "AP: cleanlab's default": peers[0],
        "AP: its best form": max(peers),
        "Draws that GELD loses": 100.0 * (ours < max(peers)),
        "Outliers marked": 100 * called[outliers].mean(),
        "Other rows marked": 100 * called[~outliers].mean(),
    }


def _cleanlab_scores(data: DataSet) -> list[Floats]:
    """`OutOfDistribution` in all its usual forms, of which the first is its default."""
    from cleanlab.outlier import OutOfDistribution

    features, scores = vectors(data), []
    for count in (10, round(2 * _SHARE * len(data))):  # The second reaches beyond a group.
        forms = [{"k": count}]
        if data.kind == "table":  # A given search counts the row itself.
            forms.append({"knn": NearestNeighbors(n_neighbors=count + 1).fit(features)})
        for form in forms:
            scores.append(OutOfDistribution(form).fit_score(features=features, verbose=False))
    probabilities, labels = own_probabilities(data), np.unique(data.labels, return_inverse=True)[1]
    for method in ("entropy", "least_confidence", "gen"):
        for adjusted in (True, False):
            finder = OutOfDistribution({"method": method, "adjust_pred_probs": adjusted})
            given = labels if adjusted else None
            scores.append(finder.fit_score(pred_probs=probabilities, labels=given, verbose=False))
    return [-each for each in scores]


def _batches(data: DataSet, splits: int) -> Rows:
    """Whether a batch is called unlike its reference, by its share of a class that is new."""
    for seed in range(splits):
        order = np.random.default_rng(seed).permutation(len(data))
        is_new = data.true[order] == seed % (data.true.max() + 1)
        own, new = order[~is_new], order[is_new]
        reference = Reference.fit(data.features[own[:_REFERENCE]])
        for size in (10, 100, 1000):
            for share in (0, 0.1, 1):
                count = round(share * size)
                rows = np.concatenate([new[:count], own[_REFERENCE:][: size - count]])
                unlike = reference.judge(data.features[rows])[1].unlike
                yield {"Batch": f"{size:,} rows", f"{share:.0%} new": 100.0 * unlike}


def tables(rows: pd.DataFrame) -> Tables:
    return {
        "outliers": means_by(rows, "Data"),
        "outliers-clean": means_by(rows, "Clean data").map("{:.2f}".format),
        "outliers-batches": means_by(rows, "Batch"),
    }
