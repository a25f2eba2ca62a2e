"""What rounding the default image backbone to 8 bits costs, on CIFAR-10N."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.measures import f1
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.sets import noisy_labels

import geld
from geld.base.hardware.threads import available_cores
from geld.data.backbones.embedding import embed_images
from geld.data.backbones.images import fetch_backbone
from geld.data.backbones.runners import DEFAULT_BACKBONE, image_runner
from geld.paper.datasets import ParquetImages
from geld.steps.survey import CPU_SIZES


def measure(bench: Bench) -> Rows:
    """The stored embeddings were resized in another way, so both kinds are made here."""
    source = ParquetImages(path=bench.data / "cifar10/train", limit=100 if bench.quick else 10_000)
    chosen = source.select([])
    images, true = list(chosen.train.features), np.asarray(chosen.train.labels)
    with tempfile.TemporaryDirectory() as scratch:
        fetch_backbone(DEFAULT_BACKBONE, CPU_SIZES[True], folder := Path(scratch, "backbone"))
        for title, quantise in {"Single precision": False, "8 bits": True}.items():
            runner = image_runner(folder, "cpu", available_cores(), quantise=quantise)
            embedded = embed_images(images, runner.image_size, runner.embed, runner.resample)
            row = {"Backbone": title}
            for name in ("aggre_label", "random_label1", "worse_label"):
                labels = noisy_labels(bench.data, true, chosen.positions, name)
                scores = geld.score(embedded.features, labels)
                row[f"F1 on `{name}`"] = f1(labels != true, scores["flagged"])
            yield row | {"Images with a near copy": int(scores["duplicate_group"].notna().sum())}


def tables(rows: pd.DataFrame) -> Tables:
    return {"precision": rows}
