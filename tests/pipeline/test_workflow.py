"""The real DAG, on a small archive in CIFAR-10's layout."""

import hashlib
import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import geld
from samples import cifar10_archive, coloured_images, snakemake, write_human_labels

LABELS = np.arange(180) % 3
HUMAN = (LABELS + (np.arange(180) % 7 == 0))[:150] % 3
ARCHIVE = cifar10_archive(coloured_images(LABELS), LABELS)


def config(**geld_settings):
    return {
        "datasets": {"cifar10": {"path": "archive.tar.gz", "group_copies": True}},
        "noises": {
            "cifar10n": {"path": "human.pt"},
            "salt_and_pepper": {"rate": 0.3, "destroyed": 0.9},
        },
        "learners": {"numpy_mlp": {"epochs": 3, "hidden": [], "learning_rate": 0.0005}},
        "methods": {
            "geld": {"repeats": 2, "folds": 2, **geld_settings},
            "flagged": {"repeats": 2, "folds": 2},
        },
        "experiments": {
            "e": {
                "datasets": "cifar10",
                "noises": ["cifar10n", "salt_and_pepper"],
                "learners": "numpy_mlp",
                "methods": ["geld", "loss", "ave_loss", "flagged"],
                "trials": 1,
            }
        },
    }


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a run")
    (folder / "archive.tar.gz").write_bytes(ARCHIVE)
    write_human_labels(folder / "human.pt", clean_label=LABELS[:150], worse_label=HUMAN)
    snakemake(folder, config())
    return folder


def planned(folder, values):
    """The number of jobs of each rule in a dry run."""
    output = snakemake(folder, values, "--dry-run").stdout
    counts = {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}
    assert counts or "Nothing to be done" in output
    return counts


def predictions(folder, noise):
    return sorted(folder.glob(f"results/run/work/data/*/{noise}-*/*/*/k*-m*.parquet"))


def test_the_dag_finds_the_corrupted_samples_and_reports_them(finished):
    results = finished / "results" / "run"
    scores = pd.read_parquet(results / "scores/cifar10/cifar10n/numpy_mlp/geld/trial-1.parquet")
    assert scores["label"].tolist() == np.array(["red", "green", "blue"])[HUMAN].tolist()
    assert set(scores.query("rank <= 22")["id"]) == set(range(0, 150, 7))
    table = pd.read_csv(results / "tables/e.csv").query("r == 1")
    assert len(table) == 8
    # Salt and pepper leaves the labels right, and `flagged` looks for wrong ones.
    assert (table.query("method != 'flagged' or noise == 'cifar10n'")["f1_mean"] > 90).all()
    models = pd.read_csv(results / "tables/models/e.csv").iloc[0]
    assert models["accuracy_true_mean"] == 100
    assert models["accuracy_given_mean"] == pytest.approx(100 * 128 / 150)
    starts = {"figures/e.pdf": b"%PDF", "figures/e.png": b"\x89PNG", "tables/e.tex": b"\\begin"}
    for name, start in starts.items():
        assert (results / name).read_bytes().startswith(start)


def test_each_repeat_holds_every_sample_out_once_and_the_api_agrees(finished):
    frames = [pd.read_parquet(file) for file in predictions(finished, "cifar10n")]
    held_out = np.array([frame.pop("held_out") for frame in frames]).reshape(2, 2, 150)
    assert (held_out.sum(axis=1) == 1).all()
    assert (held_out[0] != held_out[1]).any()
    scores = pd.read_parquet(next(finished.glob("results/run/scores/*/cifar10n/*/geld/*")))
    assert np.allclose(scores["score"], geld.decompose(map(np.exp, frames), HUMAN)["geld"])


def test_only_what_a_change_touches_is_run_again(finished):
    assert planned(finished, config()) == {}
    reweighted = planned(finished, config(mu=2))
    assert reweighted["score"] == 2
    assert not {"train_fold", "train_baseline", "aggregate"} & set(reweighted)
    assert planned(finished, config(repeats=3))["train_fold"] == 4


def test_no_training_or_scoring_job_can_read_ground_truth(finished, tmp_path):
    """With every file that holds the truth made unreadable, these jobs give the same bytes."""
    shutil.copytree(finished, copy := tmp_path / "copy")
    secrets = [*copy.glob("results/run/work/truth/*/*"), copy / "archive.tar.gz", copy / "human.pt"]
    assert len(secrets) == 5
    for secret in secrets:
        secret.write_bytes(b"gone")
    rules = ["split", "train_fold", "train_baseline", "aggregate", "score"]
    scores = [str(file.relative_to(copy)) for file in copy.glob("results/run/scores/**/*.parquet")]
    done = snakemake(
        copy,
        config(),
        "--forcerun",
        *rules,
        "--allowed-rules",
        *rules,
        "--cores",
        "1",
        "--",
        *scores,
    )
    assert re.search(r"^train_fold +8$", done.stdout, re.MULTILINE)
    assert not re.search(r"^ *input: .*(truth|archive|human)", done.stdout, re.MULTILINE)
    for name in scores:
        assert (copy / name).stat().st_mtime > (finished / name).stat().st_mtime
        assert (copy / name).read_bytes() == (finished / name).read_bytes()


def test_a_source_replaced_by_an_older_file_is_read_again(finished, tmp_path):
    shutil.copytree(finished, copy := tmp_path / "copy")
    os.utime(copy / "archive.tar.gz", (0, 0))
    assert planned(copy, config())["prepare"] == 1


def test_a_download_feeds_pytorch_and_a_new_mirror_trains_nothing(site, tmp_path):
    site.answers = [ARCHIVE]
    values = config(repeats=1)
    source = {"url": site.url, "sha256": hashlib.sha256(ARCHIVE).hexdigest()}
    values |= {"datasets": {"cifar10": source}, "noises": {"symmetric": {"rate": 0.2}}}
    values["learners"] = {"mlp": {"epochs": 3, "learning_rate": 0.002, "augment": True}}
    values["experiments"]["e"] |= {"noises": "symmetric", "learners": "mlp", "methods": "geld"}
    snakemake(tmp_path, values, "results/run/tables/e.csv")
    assert pd.read_csv(tmp_path / "results/run/tables/e.csv").query("r == 1")["f1_mean"].item() > 90
    source["url"] += "?mirror"
    assert "train_fold" not in planned(tmp_path, values)


def test_a_light_fold_job_imports_nothing_heavy(finished, tmp_path, monkeypatch):
    """Each process starts its list of imports with a heading, and the job is the last."""
    shutil.copytree(finished, copy := tmp_path / "copy")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    (target := predictions(copy, "cifar10n")[0]).unlink()
    output = snakemake(
        copy, config(), "--allowed-rules", "train_fold", "--", str(target.relative_to(copy))
    ).stdout
    imported = set(re.findall(r"\| +([\w.]+)$", output.rpartition("self [us]")[2], re.MULTILINE))
    assert "pyarrow.parquet" in imported
    assert not imported & {"pandas", "scipy", "sklearn", "torch"}


def test_a_misspelt_key_stops_before_any_job(tmp_path):
    done = snakemake(tmp_path, config(repeat=3), check=False)
    assert done.returncode != 0
    assert "methods.geld.repeat: unknown key. Did you mean 'repeats'?" in done.stdout
    assert "Traceback" not in done.stdout
    assert not (tmp_path / "results").exists()
