"""Every rule and network of the experiments on made-up files, and the plans of the real configs."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

from geld.cli import main
from samples import ROOT, snakemake, tiny_backbone, write_ava, write_clothing

NETWORKS = ["resnet34", "resnet101", "alexnet", "cnn9", "convnet", "mlp"]
ONCE = {"trials": 1, "learners": "numpy_mlp", "methods": "geld"}
CLOTHES = ONCE | {"datasets": "clothes", "noises": "symmetric"}
CONFIG = {
    "datasets": {
        "clothes": {"kind": "clothing1m", "path": "clothing", "side": 32, "title": "CIFAR-10"},
        "embedded": {
            **{"kind": "clothing1m", "path": "clothing", "side": 32},
            **{"backbone": "backbone", "backbone_side": 14},
        },
        "photos": {"kind": "ava", "path": "ava", "side": 8, "first": 16, "title": "AVA"},
        "haberman": {"path": "haberman.data", "title": "Haberman"},
    },
    "noises": {
        "symmetric": {"rate": 0.3, "title": "Pair-flip 20%"},
        "salt_and_pepper": {"rate": 0.3},
    },
    "learners": {
        "numpy_mlp": {"epochs": 10, "hidden": [16], "learning_rate": 0.01, "batch_size": 8},
        "sigmoid_mlp": {"epochs": 30, "search_rates": [1e-9, 0.5], "select": "last"},
        **{name: {"epochs": 1, "learning_rate": 1e-6} for name in NETWORKS},
        "resnet101": {"epochs": 1, "learning_rate": 1e-9, "pretrained": "imagenet"},
        "convnet": {"epochs": 1, "widths": [4]},
    },
    "methods": {
        "geld": {"repeats": 1, "folds": 2},
        "passes": {"kind": "geld", "repeats": 2, "folds": 2, "dropout": 0.2},
        "warm": {"kind": "geld", "repeats": 2, "folds": 2, "warm_start": True, "warm_epochs": 1},
        **{name: {"kind": "loss", "learner": name} for name in NETWORKS},
    },
    "experiments": {
        "claims": {},
        "salt": ONCE | {"datasets": "embedded", "noises": "salt_and_pepper", "methods": "loss"},
        "f1_table": CLOTHES
        | {"methods": ["geld", "co_teaching", *NETWORKS], "also": ["salt"], "published": "table_5"},
        "timing": CLOTHES | {"methods": ["geld", "passes", "warm"], "caption": "<i>A</i> *b* $c$"},
        "histograms": CLOTHES,
        "long_tail": CLOTHES,
        "cleaning": CLOTHES | {"final_learner": "numpy_mlp"},
        "noise_samples": {"datasets": "clothes"},
        "dataset_sizes": {"datasets": "haberman", "published": "table_2"},
        "small_margins": ONCE | {"datasets": "haberman", "learners": "sigmoid_mlp"},
        "uncertainty": ONCE | {"datasets": "photos", "methods": "bnn", "published": "table_3"},
        "extremes": ONCE | {"datasets": "photos", "methods": "bnn"},
        "absent": ONCE | {"kind": "uncertainty", "datasets": "ava"},
    },
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    from transformers import ResNetConfig, ResNetModel

    folder, rng = tmp_path_factory.mktemp("paper"), np.random.default_rng(0)
    write_clothing(folder / "clothing")
    write_ava(folder / "ava", rng.integers(0, 9, (20, 10)))
    lines = (f"{age},{60 + age % 2},0,{1 + (age >= 50)}\n" for age in range(30, 70))
    (folder / "haberman.data").write_text("".join(lines))
    tiny_backbone(folder / "backbone")
    # Its last layer gives zeros, so the scores show whether training started from it.
    imagenet = ResNetModel(ResNetConfig(depths=[3, 4, 23, 3]))
    last = imagenet.encoder.stages[-1].layers[-1].layer[-1].normalization
    last.weight.data.zero_()
    last.bias.data.fill_(-1e30)
    imagenet.save_pretrained(folder / "imagenet")
    output = snakemake(folder, CONFIG).stdout
    return folder / "results/run", output


def job_counts(output):
    return {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}


def test_the_run_has_every_rule_that_no_other_test_runs(run):
    rules = {
        file.stem: set(re.findall(r"rule (\w+):", file.read_text()))
        for file in ROOT.glob("workflow/rules/*.smk")
    }
    elsewhere = (
        rules["own_data"] | rules["theory"] | {"download", "precompute", "evaluate_models", "embed"}
    )
    assert set().union(*rules.values()) - job_counts(run[1]).keys() == elsewhere


def test_every_network_scores_the_samples(run):
    for name in NETWORKS:
        scores = pd.read_parquet(run[0] / f"scores/clothes/symmetric/{name}/{name}/trial-1.parquet")
        assert np.isfinite(scores["score"]).all()
        assert (scores["score"].nunique() == 3) == (name == "resnet101")


def test_the_tables_hold_measured_and_published_values(run):
    def cells(name):
        return (run[0] / f"tables/{name}.md").read_text("utf-8")

    assert re.search(r"GELD +\| \d+\.\d\d \[97.51\]", cells("f1_table"))
    assert re.search(r"Haberman +\| 3 \[3\] +\| 2 \[2\] +\| 40 \[360\]", cells("dataset_sizes"))
    assert re.search(r"BNN +\| \d+\.\d\d \[62.71\]", cells("uncertainty"))
    assert "projected" in cells("timing")
    assert pd.read_csv(run[0] / "tables/cleaning.csv")["test_rows"].tolist() == [6, 6]
    # The classes part at one age, so a model that has learnt is least sure near it.
    assert (pd.read_csv(run[0] / "tables/small_margins.csv")["f1_mean"] > 60).all()


def test_the_cheaper_forms_train_few_networks_on_one_split(run):
    assert job_counts(run[1])["pretrain"] == 2 + 1
    for start in run[0].glob("work/data/*/*/*/*/weights-m[01].npz"):
        first, second = (pd.read_parquet(start.with_name(f"k{k}-m1.parquet")) for k in (1, 2))
        assert first.pop("held_out").equals(second.pop("held_out"))
        assert not first.equals(second)


def test_no_training_job_is_given_ground_truth(run):
    jobs = r"rule (?:train_\w+|pretrain|search|retrain|embed_data|score):\n +input: (.*)"
    inputs = re.findall(jobs, run[1])
    assert len(inputs) > 40
    assert not any("/truth/" in line for line in inputs)


def test_the_figures_are_drawn_and_the_page_says_what_was_left_out(run):
    names = ["salt", "histograms", "long_tail", "noise_samples", "small_margins", "extremes"]
    for name in names:
        with Image.open(run[0] / f"figures/{name}.png") as image:
            assert np.asarray(image.convert("L")).std() > 10
    page = (run[0] / "report.html").read_text("utf-8")
    assert page.count("<img") == len(names)
    assert "&lt;i&gt;A&lt;/i&gt;" in page
    for text in (page, run[1]):
        assert re.search(r"absent.*ava_downloader.*set datasets\.ava\.path", text)


def test_snakemakes_report_has_the_captions(run):
    snakemake(run[0].parents[1], CONFIG, "--report", "all.html")
    report = (run[0].parents[1] / "all.html").read_text("utf-8")
    assert "Bias and variance of the clean" in report
    assert "*b* $c$" in report


def plan(size, folder, capsys, changes=None):
    (folder / "mine.yaml").write_text(yaml.safe_dump(changes))
    words = ["reproduce", size, "--out", folder / "out", "--config", folder / "mine.yaml"]
    assert main([*map(str, words), "--", "--dry-run", "--quiet", "reason"]) == 0
    output = capsys.readouterr().out
    return output, set(re.findall(r"(?:figures/(figure_\d\d)|tables/(table_\d))\.", output))


EVERYTHING = {(f"figure_{n:02}", "") for n in range(1, 18)} | {
    ("", f"table_{n}") for n in range(1, 8)
}


def test_the_laptop_config_plans_every_table_and_figure(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "iris.data").touch()
    output, results = plan(
        "laptop", tmp_path, capsys, {"datasets": {"iris": {"path": "iris.data"}}}
    )
    assert results == EVERYTHING
    assert job_counts(output)["train_fold"] == 1230
    assert f"input: {tmp_path / 'iris.data'}" in output


def test_the_papers_config_plans_all_but_the_data_that_it_lacks(tmp_path, capsys):
    output, results = plan("paper", tmp_path, capsys)
    missing = {("figure_13", ""), ("figure_14", ""), ("", "table_3"), ("", "table_7")}
    assert results == EVERYTHING - missing
    assert "table_7 is left out" in output
