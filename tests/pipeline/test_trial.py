"""A shrunken `geld reproduce trial`, and the jobs that train a whole repeat."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from geld.base.hardware.devices import may_have_gpu
from geld.cli import main
from samples import cifar10_archive, coloured_images

LABELS = np.arange(180) % 3
ONCE = {"trials": 1, "noises": ["pair-flip-40"]}
SHRUNKEN = {
    "datasets": {"cifar10": {"path": "cifar.tar.gz", "limit": 90, "validation_limit": 15}},
    "learners": {"convnet": {"epochs": 2, "widths": [4], "batch_size": 16}},
    "methods": {"geld": {"repeats": 1, "folds": 2}},
    "experiments": dict.fromkeys(["regime", "figure_08", "figure_17"], ONCE),
}


def trial(*words):
    return main(["reproduce", "trial", "--config", "small.yaml", "--device", "cpu", *words])


def test_a_trial_goes_on_from_one_exhibit_and_trains_a_repeat_in_one_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cifar.tar.gz").write_bytes(cifar10_archive(coloured_images(LABELS), LABELS))
    (tmp_path / "small.yaml").write_text(yaml.safe_dump(SHRUNKEN))
    out = tmp_path / "out"
    assert trial("regime", "--out", "out") == 0
    assert {file.stem for file in out.glob("tables/*")} == {"regime"}
    assert trial("--out", "out") == 0
    log = (out / "work/logs/snakemake.log").read_text()
    assert re.findall(r"rule (\w*train\w*):", log) == ["train_2_folds"]
    claims = pd.read_csv(out / "tables/claims.csv")["claim"].tolist()
    assert claims == ["F1 is 95.8 on CIFAR-10 at pair-flip 40%", "Variance tells noisy from clean"]
    assert set(pd.read_csv(out / "tables/figure_08.csv")["method"]) == {"geld", "loss", "ave_loss"}
    assert all(float(file.read_text()) > 0 for file in out.glob("work/**/*.seconds"))

    # The second model of the job is the one that a job of its own trains.
    (second,) = out.glob("work/data/**/k1-m2.parquet")
    batched = second.read_bytes()
    second.unlink()
    (tmp_path / "small.yaml").write_text(yaml.safe_dump(SHRUNKEN | {"batch_folds": False}))
    assert trial("figure_17", "--out", "out", "--", "--forcerun", "aggregate") == 0
    assert "rule train_fold:" in (out / "work/logs/snakemake.log").read_text()
    assert second.read_bytes() == batched


@pytest.mark.skipif(may_have_gpu(), reason="needs a machine without a GPU")
def test_without_a_gpu_the_trial_stops_before_its_download(tmp_path, capsys):
    assert main(["reproduce", "trial", "--out", str(tmp_path / "out")]) == 1
    assert "PyTorch finds no GPU" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
