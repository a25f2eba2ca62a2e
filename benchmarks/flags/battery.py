"""The battery: the flags on fifteen data sets under many kinds of made-up noise."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.flags.battery_cases import cases
from benchmarks.flags.rules import compare_rules
from benchmarks.measures import side_by_side, with_means
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.runs import train
from benchmarks.sets import DataSet, load, load_numbers

SETS = (
    *("cifar10", "cifar100"),
    *("noisy-ag-news", "yoruba-news", "banking77"),
    *("digits", "breast_cancer", "abalone", "emotions", "wine"),
    *("iris", "mammographic", "haberman", "yeast", "air-quality"),
)


def measure(bench: Bench) -> Rows:
    for name in ["iris"] if bench.quick else SETS:
        for noise, shape, data in cases(load(bench.data, name)):
            for row in compare_rules(train(data, backbone="none")):
                yield {"Set": name, "noise": noise, "Shape": shape, **row}
    for name, data in _grades(bench.data):
        data = data.take(slice(200)) if bench.quick else data
        for row in compare_rules(train(data)):
            yield {"Set": name, "noise": "none", "Shape": "fine grades", **row}


def _grades(folder: Path) -> Iterator[tuple[str, DataSet]]:
    """Right labels that the features predict only roughly: abalone's rings, and made-up grades."""
    abalone = load_numbers(folder, "abalone")
    rings = abalone.true.astype(int)
    yield "rings", DataSet("table", abalone.features, rings, rings).as_matrix()
    rng = np.random.default_rng(0)
    for steps in (5, 12):
        features = rng.standard_normal((2000, 4))
        merit = features[:, 0] + features[:, 1] / 2 + 0.6 * rng.standard_normal(2000)
        grades = np.digitize(merit, np.linspace(-2, 2, steps - 1))
        yield f"{steps} grades", DataSet("table", features, grades, grades)


def tables(rows: pd.DataFrame) -> Tables:
    clean, noisy = rows[rows["noise"] == "none"], rows[rows["noise"] != "none"]
    titles = noisy["noise"].where(noisy["Shape"] == "plain", "symmetric, with " + noisy["Shape"])
    by_noise = side_by_side(noisy.assign(Noise=titles), "Noise", ["F1", "AP", "Calibration error"])
    return {
        "battery-by-noise": with_means(by_noise, {"Mean": by_noise.index}),
        "battery-by-set": side_by_side(noisy, "Set", ["F1"]),
        "battery-false-flags": side_by_side(clean, "Shape", ["Flagged", "Changed"]),
    }
