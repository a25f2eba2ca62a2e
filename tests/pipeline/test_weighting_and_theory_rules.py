"""The rules of the retraining and theory experiments, run for real on a tiny config."""

import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from samples import snakemake

CONFIG = {
    "datasets": {
        "npz": {
            "path": "data.npz",
            "validation_features": "V",
            "validation_labels": "v",
            "validation_limit": 10,
            "imbalance": 2,
        }
    },
    "learners": {"numpy_mlp": {"epochs": 10, "hidden": []}},
    "methods": {"geld": {"repeats": 1, "folds": 2}},
    "experiments": {
        "theory": {"trials": 1},
        "weighting": {"datasets": "npz", "learners": "numpy_mlp", "trials": 1, "drop": 0.05},
        "pruning": {
            "datasets": "npz",
            "learners": "numpy_mlp",
            "trials": 1,
            "methods": "geld",
            "keep": 0.5,
        },
    },
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two far-apart classes. The validation set labels a fifth of one class as the other."""
    folder, rng = tmp_path_factory.mktemp("rules"), np.random.default_rng(0)
    labels = np.arange(200) % 2
    features = rng.normal(size=(200, 3)) + 8 * labels[:, None]
    other = np.where(np.arange(100) % 10 == 0, 1, labels[100:])
    np.savez(folder / "data.npz", X=features[:100], y=labels[:100], V=features[100:], v=other)
    done = snakemake(folder, CONFIG, "--executor", "geld")
    return folder / "results/run", done.stdout


def test_all_figures_are_drawn(run):
    for name in ("weighting", "pruning", *(f"figure_0{number}" for number in range(1, 8))):
        assert (run[0] / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        with Image.open(run[0] / f"figures/{name}.png") as image:
            assert np.asarray(image.convert("L")).std() > 10


def test_the_theorys_tables_agree_with_each_other(run):
    tables = {path.stem: pd.read_csv(path) for path in run[0].glob("tables/theory/*.csv")}
    assert len(tables) == 6
    samples, focal = tables["samples"], tables["focal"].set_index("gamma")
    best = 10 ** tables["optima"]["log10_complexity_mean"][1]
    np.testing.assert_allclose(samples["ld"] / samples["ldc"], best)
    assert focal["optimal_complexity"][0] == pytest.approx(best)
    checks = tables["propositions"][["as_predicted", "unmoved", "contrary"]].sum(axis="columns")
    assert checks.tolist() == 2 * ([1] * 11 + [8])


def test_accuracy_is_that_on_the_spare_validation_rows(run):
    table = pd.read_csv(run[0] / "tables/weighting.csv").set_index("weights")
    features = np.load(next(run[0].glob("work/data/*/test_features.npy")))
    labels = np.load(next(run[0].glob("work/truth/*/test_labels.npy")))
    ceiling = 100 * ((features.mean(axis=1) > 4) == labels).mean()
    assert 85 < ceiling < 95
    assert table["test_rows"].tolist() == [90] * 5
    assert table["accuracy_mean"]["uniform"] == pytest.approx(ceiling)
    assert "Hardest 5% dropped" in (run[0] / "tables/weighting.md").read_text(encoding="utf-8")


def test_half_of_two_far_classes_teaches_as_much_as_all(run):
    table = pd.read_csv(run[0] / "tables/pruning.csv").set_index("selection")
    assert table["kept"].to_dict() == {
        "All rows": 1,
        "Random": 0.5,
        "Plain covering": 0.5,
        "geld select": 0.5,
    }
    assert table["accuracy_mean"].min() > 80


def test_retraining_reads_no_ground_truth(run):
    inputs = re.findall(r"rule retrain:\n +input: (.*)", run[1])
    assert len(inputs) == 8
    assert not any("truth" in line or "data.npz" in line for line in inputs)
