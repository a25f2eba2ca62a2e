"""Training from scratch on CIFAR-10 with a fifth of the labels pair-flipped."""

import io
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import yaml
from benchmarks.speed.usage import run_python
from PIL import Image
from sklearn.metrics import f1_score

from geld.base.arrays import Array, Integers, Mask
from geld.base.seeds import Seeds
from geld.core.ensemble import Means
from geld.core.prepared import Examples, Rows
from geld.core.targets.classification.target import ClassificationTarget
from geld.detect.evidence import Evidence
from geld.detect.noise.estimation import estimate
from geld.learners.base import Learner, TrainingSet
from geld.learners.training import split, train_fold
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import PairFlip


def score_from_scratch(learner: Learner, data: Examples, flags: list[str]) -> None:
    labels, wrong = _pair_flipped(data)
    with tempfile.TemporaryDirectory() as scratch:
        images, config, out = (Path(scratch, name) for name in ("in.parquet", "c.yaml", "out"))
        write_images(images, data.features, labels)
        config.write_text(yaml.safe_dump({"learners": {"net": learner.dump()}}))
        run = score(images, wrong, out, ["--config", config, "--learner", "net", *flags])
    print(f"geld score with {learner.kind} on {len(data):,} images: {run}")
    print("  target, for all images at K = 5, M = 6 on one H100: 10 min, and 95 for the flags")


def judge_one_fold(learner: Learner, data: Examples, folds: int) -> None:
    """One of those K x M models, for a machine that is too slow for all of them."""
    labels, wrong = _pair_flipped(data)
    seeds, rows, threads = Seeds(0), np.arange(len(data)), torch.get_num_threads()
    train_set = TrainingSet(
        Examples(data.features, labels),
        rows,
        ClassificationTarget.numbered(10),
        device="auto",
        threads=threads,
    )
    assignment = split(Rows(rows, train_set.target), labels, folds, seeds, 1)
    start = time.perf_counter()
    predictions = train_fold(learner, train_set, assignment, seeds, 1, 1)
    minutes, unseen = (time.perf_counter() - start) / 60, predictions.held_out
    log_probs = predictions.values[unseen].astype(np.float64)
    verdict = estimate(Evidence(labels[unseen], labels[:0], Means(log_probs, log_probs)))
    accuracy = np.mean(log_probs.argmax(axis=1) == data.labels[unseen])
    print(f"One {learner.kind} on {np.sum(~unseen):,} images: {minutes:.1f} min")
    print(f"  on the other {unseen.sum():,}: {accuracy:.1%} of the true labels predicted")
    print(f"  F1 of their flags: {100 * f1_score(wrong[unseen], verdict.flagged):.1f}")


def score(images: Path, wrong: Mask, out: Path, flags: list[object]) -> str:
    """Runs `geld score`, and says how long it took and how good its flags are."""
    usage = run_python("-m", "geld", "score", images, "--out", out, *flags)
    flagged = pd.read_parquet(out / "scores.parquet")["flagged"]
    return f"{usage.wall / 60:.1f} min, F1 {100 * f1_score(wrong, flagged):.1f}"


def write_images(path: Path, pixels: Array, labels: Integers) -> None:
    pd.DataFrame({"image": list(map(_png, pixels)), "label": labels}).to_parquet(path)


def _pair_flipped(data: Examples) -> tuple[Integers, Mask]:
    clean = Truth(data.labels, np.zeros(len(data), dtype=bool), np.arange(len(data)))
    labels, truth = PairFlip(rate=0.2).inject(clean, 10, np.random.default_rng(0), [])
    return labels, truth.corrupted


def _png(pixels: Array) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()
