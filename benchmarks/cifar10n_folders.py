"""Writes 5,000 CIFAR-10 images as class folders under CIFAR-10N's labels, and checks their scores.

python benchmarks/cifar10n_folders.py write DIR
python benchmarks/cifar10n_folders.py check RESULTS
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.metrics import precision_recall_fscore_support

from geld.paper.datasets import ParquetImages
from geld.paper.noise import Cifar10N
from geld.paper.truth import Truth

DATA = Path("data/cifar10")


def write(folder: Path) -> None:
    """A file is named by its row in CIFAR-10, which `check` needs and scoring never reads."""
    prepared = ParquetImages(path=DATA / "train", limit=5000).select([])
    clean = Truth(prepared.train.labels, np.zeros(5000, dtype=bool), prepared.positions)
    noise = Cifar10N(labels="random_label1")
    given, _ = noise.inject(clean, 10, np.random.default_rng(), [DATA / "CIFAR-10_human.pt"])
    for pixels, label, row in zip(prepared.train.features, given, prepared.positions, strict=True):
        path = folder / prepared.rows.target.names[label] / f"{row:05}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)


def check(results: Path) -> None:
    scores = pd.read_parquet(results / "scores.parquet")
    rows = [int(Path(name).stem) for name in scores["id"]]
    true = pd.read_parquet(DATA / "train", columns=["label"])["label"].to_numpy()[rows]
    wrong, flagged = scores["label"] != true, scores["flagged"]
    precision, recall, f1, _ = precision_recall_fscore_support(wrong, flagged, average="binary")
    print(f"wrong {wrong.mean():.1%}, estimated {scores['error_probability'].mean():.1%}")
    print(f"flagged {flagged.sum()}: precision {precision:.1%}, recall {recall:.1%}, F1 {f1:.1%}")
    left = (scores["suggested_label"].where(flagged, scores["label"]) != true).mean()
    print(f"wrong once every suggestion is accepted: {left:.1%}")


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
