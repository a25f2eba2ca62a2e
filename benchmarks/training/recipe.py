"""`geld score` from scratch on CIFAR-10 with a fifth of the labels pair-flipped."""

import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from PIL import Image
from sklearn.metrics import f1_score

from geld.arrays import Array
from geld.evaluation import detection
from geld.learners.base import Learner
from geld.prepared import Examples


def score_from_scratch(learner: Learner, data: Examples, flags: list[str]) -> None:
    wrong = np.random.default_rng(0).random(len(data)) < 0.2
    with tempfile.TemporaryDirectory() as scratch:
        images, config, out = (Path(scratch, name) for name in ("in.parquet", "c.yaml", "out"))
        columns = {"image": list(map(_png, data.features)), "label": (data.labels + wrong) % 10}
        pd.DataFrame(columns).to_parquet(images)
        values = {"learners": {"net": learner.dump()}, "score": {"learner": "net", "side": 32}}
        config.write_text(yaml.safe_dump(values))
        command = [sys.executable, "-m", "geld", "score", images, "--out", out, "--config", config]
        start = time.perf_counter()
        subprocess.run([*map(str, command), *flags], check=True)
        minutes = (time.perf_counter() - start) / 60
        scores = pd.read_parquet(out / "scores.parquet")
    flags_f1 = 100 * f1_score(wrong, scores["flagged"].astype(bool))
    geld_f1 = detection(scores["geld"].to_numpy(), wrong, [1])["f1"].item()
    print(f"{learner.kind} on {len(data):,} images: {minutes:.1f} min, from start to report")
    print(f"  F1 of the flags {flags_f1:.1f}, and of GELD at r = 1 {geld_f1:.1f}")
    print("  target, for all images at K = 5, M = 6 on one H100: 10 min, and 95 for the flags")


def _png(pixels: Array) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()
