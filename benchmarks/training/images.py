"""CIFAR-10's images, and a timed `geld score` of them."""

import io
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import yaml
from benchmarks.measures import f1
from benchmarks.runs import run_command
from benchmarks.sets import DataSet, noisy_labels
from PIL import Image

from geld.base.arrays import Array
from geld.paper.datasets import ParquetImages
from geld.paper.noise import Noise


def load_images(folder: Path, noise: Noise | str, count: int | None) -> DataSet:
    """That many random training images, or all of them."""
    chosen = ParquetImages(path=folder / "cifar10/train", limit=count).select([])
    true = np.asarray(chosen.train.labels)
    labels = noisy_labels(folder, true, chosen.positions, noise)
    return DataSet("images", chosen.train.features, true, labels)


def device_name() -> str:
    return torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU"


def timed_score(
    data: DataSet, learner: dict[str, Any] | None, repeats: int, folds: int
) -> dict[str, Any]:
    """Runs the command, which unlike Python trains several fold models on a GPU at once."""
    with tempfile.TemporaryDirectory() as scratch:
        images, config, out = (Path(scratch, name) for name in ("in.parquet", "c.yaml", "out"))
        table = pd.DataFrame({"image": list(map(_png, data.features)), "label": data.labels})
        table.to_parquet(images)
        flags: list[object] = ["--repeats", repeats, "--folds", folds]
        if learner:
            config.write_text(yaml.safe_dump({"learners": {"chosen": learner}}))
            flags += ["--config", config, "--learner", "chosen"]
        if torch.cuda.is_available():
            flags += ["--profile", "gpu"]
        start = time.perf_counter()
        run_command("score", images, "--out", out, *flags)
        minutes = (time.perf_counter() - start) / 60
        flagged = pd.read_parquet(out / "scores.parquet")["flagged"]
    return {
        "Device": device_name(),
        "Images": len(data),
        "Models": repeats * folds,
        "F1": f1(data.wrong, flagged),
        "Minutes": minutes,
    }


def _png(pixels: Array) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()
