"""A fine-tuned backbone against the same one frozen, on CIFAR-10N's crowd labels."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.training.recipe import score, write_images

from geld.base.arrays import Integers
from geld.core.prepared import Examples
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import Cifar10N


def compare_tuning(data: Examples, rows: Integers, crowd: Cifar10N, flags: list[Any]) -> None:
    """`rows` are the images' places in CIFAR-10's training set."""
    clean = Truth(data.labels, np.zeros(len(data), dtype=bool), rows)
    labels, truth = crowd.inject(clean, 10, np.random.default_rng(0), [str(crowd.path)])
    print(f"{len(data):,} images with {crowd.labels}, of which {truth.corrupted.mean():.1%} wrong")
    with tempfile.TemporaryDirectory() as scratch:
        write_images(images := Path(scratch, "in.parquet"), data.features, labels)
        for name, learner in {"frozen": [], "fine_tune": ["--learner", "fine_tune"]}.items():
            run = score(images, truth.corrupted, Path(scratch, "out"), [*learner, *flags])
            print(f"  {name}: {run}", flush=True)
