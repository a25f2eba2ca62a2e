"""The data sets, each with noisy training labels, clean test labels and a model to train."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.embedding import sentence_vectors
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import geld
from geld.base.arrays import Array, Integers
from geld.base.files import digest
from geld.data.sources.python import EMBEDDING_WIDTH
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import Cifar10N
from geld.steps.stages import STAGES

DEVELOPMENT = ("digits", "vowel", "vehicle", "cifar100n-25-classes", "labelme-crowd")
"""The constants of the selection were chosen on these alone."""
REPORTED = ("cifar100", "cifar10n", "letter", "satellite", "banking77")

_MLBENCH = {
    "letter": ("LetterRecognition", "lettr", 10_000),
    "satellite": ("Satellite", "classes", 4435),
    "vowel": ("Vowel", "Class", 700),
    "vehicle": ("Vehicle", "Class", 600),
}
"""The file, its label and the number of training rows, in Debian's package r-cran-mlbench."""
_MLBENCH_FOLDER = Path("/usr/lib/R/site-library/mlbench/data")
_NOISE = 0.1
"""The share of the labels that is made wrong in a set with no wrong labels of its own."""


@dataclass(frozen=True)
class Split:
    features: Array
    labels: Integers
    test_features: Array
    test_labels: Integers

    def accuracy(self, rows: Integers, seed: int = 0) -> float:
        """In percent, of a logistic regression on embeddings or a forest on a table."""
        if self.features.shape[1] >= EMBEDDING_WIDTH:
            model = LogisticRegression(C=0.01, max_iter=300)
        else:
            model = ExtraTreesClassifier(60, random_state=seed)
        scaler = StandardScaler().fit(self.features)
        model.fit(scaler.transform(self.features[rows]), self.labels[rows])
        return 100 * float(model.score(scaler.transform(self.test_features), self.test_labels))


def scored(name: str, data: Path, cache: Path) -> tuple[Split, pd.DataFrame]:
    """The set, and the default scores of its training rows. Each is made once."""
    split = _cached(cache / f"{name}.pickle", lambda: _load(name, data))
    stages = digest([STAGES])[:8]
    scores = _cached(
        cache / f"{name}-{stages}.pickle", lambda: geld.score(split.features, split.labels)
    )
    return split, scores


def _cached(file: Path, make: Callable[[], Any]) -> Any:
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(make()))
    return pickle.loads(file.read_bytes())


def _load(name: str, data: Path) -> Split:
    if name == "digits":
        return _split(*load_digits(return_X_y=True), None, 1200)
    if name in _MLBENCH:
        import rdata

        file, label, count = _MLBENCH[name]
        table = rdata.read_rda(_MLBENCH_FOLDER / f"{file}.rda", default_encoding="ascii")[file]
        return _split(table.select_dtypes("number"), table[label], None, count)
    if name == "banking77":
        table = pd.read_parquet(data / "text/banking77.parquet")
        return _split(sentence_vectors(table["text"].tolist()), table["true_label"], None, 7000)
    if name in ("cifar100", "cifar10n"):
        arrays = np.load(data / name.removesuffix("n") / "dinov2-small.npz")
        count, labels = 10_000, arrays["train_labels"]
        if name == "cifar10n":
            clean = Truth(labels, np.zeros(len(labels), bool), np.arange(len(labels)))
            crowd, files = Cifar10N(labels="random_label1"), [data / "cifar10/CIFAR-10_human.pt"]
            count, labels = 6000, crowd.inject(clean, 10, np.random.default_rng(0), files)[0]
        features, test = (arrays[part].astype(np.float32) for part in ("train", "test"))
        return Split(features[:count], labels[:count], test, arrays["test_labels"])
    table = pd.read_parquet(data / f"real-noise/{name}.parquet")
    features = table.drop(columns=["label", "true_label"]).select_dtypes("number")
    return _split(features, table["true_label"], table["label"], 7 * len(table) // 10)


def _split(features: Any, true: Any, given: Any, count: int) -> Split:
    rng, features = np.random.default_rng(0), np.asarray(features, dtype=np.float32)
    classes, true = np.unique(np.asarray(true), return_inverse=True)
    if given is None:
        shifts = rng.integers(1, len(classes), len(true)) * (rng.random(len(true)) < _NOISE)
        given = (true + shifts) % len(classes)
    else:
        given = np.searchsorted(classes, np.asarray(given))
    train, test = np.split(rng.permutation(len(true)), [count])
    return Split(features[train], given[train], features[test], true[test])
