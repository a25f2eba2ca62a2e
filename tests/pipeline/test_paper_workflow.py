"""A shrunken `gpu` config with every rule and network, and the plans of the real configs."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

from geld.base.errors import GeldError
from geld.cli import main
from geld.paper.experiments.claims import EVIDENCE
from geld.pipeline.config import load_config
from geld.pipeline.planning.paths import Paths
from geld.pipeline.planning.plan import Plan
from geld.pipeline.planning.studies import Studies
from samples import ROOT, snakemake, tiny_backbone, write_ava, write_clothing

NETWORKS = ["resnet34", "resnet101", "alexnet", "cnn9", "convnet", "mlp"]


def bundled(size):
    """Through JSON, so that no two entries are one object."""
    return json.loads(json.dumps(yaml.safe_load((ROOT / f"config/{size}.yaml").read_text())))


def shrunken():
    """The `gpu` config with one setting and a few methods in each experiment.

    A perceptron does most of the training, since a job takes seconds to import PyTorch. The theory
    has its own test.
    """
    config = bundled("gpu") | {"name": "run", "device": "cpu"}
    datasets, methods, experiments = (config[key] for key in ("datasets", "methods", "experiments"))
    clothes = {"kind": "clothing1m", "path": "clothing", "side": 32}
    datasets |= {
        "cifar10": clothes | {"title": "CIFAR-10"},
        "clothing1m": clothes,
        "embedded": clothes | {"backbone": "backbone", "backbone_side": 14},
        "ava": datasets["ava"] | {"path": "ava", "side": 8, "first": 16},
        "unobtained": {"kind": "ava"},
        "haberman": datasets["haberman"] | {"path": "haberman.data"},
    }
    perceptron = {"epochs": 10, "hidden": [16], "learning_rate": 0.01, "batch_size": 8}
    config["learners"] |= {
        "numpy_mlp": perceptron,
        "sigmoid_mlp": {"epochs": 30, "search_rates": [1e-9, 0.5], "select": "last"},
        **{name: {"epochs": 1, "learning_rate": 1e-6} for name in NETWORKS},
        "resnet101": {"epochs": 1, "learning_rate": 1e-9, "pretrained": "imagenet"},
        "convnet": {"epochs": 1, "widths": [4]},
    }
    for name, method in methods.items():
        if method.get("kind") == "geld":
            method |= {"repeats": 1 + (name in ("geld-dropout", "geld-warm")), "folds": 2}
            method["learner"] = None
    methods |= {name: {"kind": "loss", "learner": name} for name in NETWORKS}
    del experiments["theory"]
    for each in experiments.values():
        if "learners" in each:
            each |= {"trials": 1, "methods": each.get("methods", ["geld"])[:2]}
        if "iris" in each.get("datasets", ()):
            each["datasets"] = ["haberman"]
        elif each.get("datasets") == ["ava"]:
            each |= {"learners": ["numpy_mlp"], "methods": ["bnn"]}
        elif "learners" in each and "cifar10h" not in each["noises"]:
            each |= {"datasets": ["cifar10"], "noises": ["pair-flip-20"], "learners": ["numpy_mlp"]}
    changes = {
        "regime": {"methods": ["loss"]},
        "gaps": {"methods": ["geld-warm", "geld-warm-clean"]},
        "figure_11": {"datasets": ["embedded"], "noises": ["salt-40"], "methods": ["loss"]},
        "figure_12": {"methods": ["geld"]},
        "table_5": {"methods": ["geld", "co_teaching", *NETWORKS]},
        "table_6": {"methods": ["geld", "geld-dropout", "geld-warm-clean"]},
        "table_7": {"methods": ["geld"], "final_learner": "numpy_mlp"},
    }
    for name, change in changes.items():
        experiments[name] |= change
    experiments["table_6"]["caption"] = "<i>A</i> *b* $c$"
    experiments["absent"] = experiments["table_3"] | {"datasets": "unobtained", "stand_in": None}
    return config


CONFIG = shrunken()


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
    output = snakemake(folder, CONFIG, "--executor", "geld").stdout
    return folder / "results/run", output


def job_counts(output):
    return {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}


def test_the_run_has_every_rule_that_no_other_test_runs(run):
    rules = {
        file.stem: set(re.findall(r"rule (\w+):", file.read_text()))
        for file in ROOT.glob("workflow/rules/*.smk")
    }
    elsewhere = {"download", "precompute", "embed", "prepare_table", "run_method"}
    elsewhere |= rules["deferred"]
    elsewhere |= rules["own_data"] | rules["reference"] | rules["texts"] | rules["theory"]
    assert set().union(*rules.values()) - job_counts(run[1]).keys() == elsewhere


def test_every_network_scores_the_samples(run):
    for name in NETWORKS:
        scores = pd.read_parquet(
            run[0] / f"scores/cifar10/pair-flip-20/{name}/{name}/trial-1.parquet"
        )
        assert np.isfinite(scores["score"]).all()
        assert (scores["score"].nunique() == 3) == (name == "resnet101")


def test_the_tables_hold_measured_and_published_values(run):
    def cells(name):
        return (run[0] / f"tables/{name}.md").read_text("utf-8")

    assert re.search(r"GELD +\| \d+\.\d\d \[97.51\]", cells("table_5"))
    assert re.search(r"Haberman +\| 3 \[3\] +\| 2 \[2\] +\| 40 \[360\]", cells("table_2"))
    assert re.search(r"BNN +\| \d+\.\d\d \[62.71\]", cells("table_3"))
    assert "projected" in cells("table_6")
    assert pd.read_csv(run[0] / "tables/table_7.csv")["test_rows"].tolist() == [6, 6]
    # The classes part at one age, so a model that has learnt is least sure near it.
    assert (pd.read_csv(run[0] / "tables/figure_12.csv")["f1_mean"] > 60).all()


def test_the_cheaper_forms_train_few_networks_on_one_split(run):
    assert job_counts(run[1])["pretrain"] == 2 + 1 + 1
    repeated = list(run[0].glob("work/data/*/*/*/*/k2-m1.parquet"))
    assert len(repeated) == 2
    for file in repeated:
        first, second = map(pd.read_parquet, (file.with_name("k1-m1.parquet"), file))
        assert first.pop("held_out").equals(second.pop("held_out"))
        assert not first.equals(second)


def test_only_the_clean_start_has_learnt_other_labels_than_its_fold_models(run):
    starts = re.findall(
        r"rule train_fold:\n +input: .*?/(\w+)-[^/]*/2folds[^ ]*/weights-m0", run[1]
    )
    assert sorted(starts) == ["clean"] * 2 + ["pair_flip"] * 4


def test_a_claim_has_the_figure_of_its_experiments_table(run):
    claims = pd.read_csv(run[0] / "tables/claims.csv", index_col="claim")
    f1 = pd.read_csv(run[0] / "tables/figure_08.csv").query("r == 1").set_index("method")["f1_mean"]
    assert claims["value"]["F1 is 97.5 on CIFAR-10 at pair-flip 20%"] == pytest.approx(f1["geld"])
    assert claims["value"].iloc[0] == pytest.approx(f1["geld"] - f1["loss"])
    assert set(claims["verdict"]) == {"undecided"}


def test_no_training_job_is_given_ground_truth(run):
    jobs = r"rule (?:train_\w+|pretrain|search|retrain|embed_data|score):\n +input: (.*)"
    inputs = re.findall(jobs, run[1])
    assert len(inputs) > 40
    assert not any("/truth/" in line for line in inputs)


def test_the_figures_are_drawn_and_the_page_says_what_was_left_out(run):
    names = [*(f"figure_{n:02}" for n in range(8, 18)), "simple_model"]
    for name in names:
        with Image.open(run[0] / f"figures/{name}.png") as image:
            assert np.asarray(image.convert("L")).std() > 10
    page = (run[0] / "report.html").read_text("utf-8")
    assert page.count("<img") == len(names)
    assert "&lt;i&gt;A&lt;/i&gt;" in page
    for text in (page, run[1]):
        assert re.search(r"absent.*ava_downloader.*set datasets\.unobtained\.path", text)


def test_snakemakes_report_has_the_captions(run):
    snakemake(run[0].parents[1], CONFIG, "--report", "all.html")
    report = (run[0].parents[1] / "all.html").read_text("utf-8")
    assert "Bias and variance of the clean" in report
    assert "*b* $c$" in report


EVERYTHING = {
    *(f"figure_{n:02}" for n in range(1, 18)),
    *(f"table_{n}" for n in range(1, 8)),
    "claims",
}


def test_the_gpu_config_plans_everything_and_projects_its_time(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "iris.data").touch()
    (tmp_path / "mine.yaml").write_text("datasets: {iris: {path: iris.data}}")
    words = ["reproduce", "gpu", "--out", "out", "--config", "mine.yaml", "--dry-run"]
    assert main([*words, "--", "--quiet", "reason"]) == 0
    output = capsys.readouterr().out
    assert set(re.findall(r"(?:figures|tables)/(\w+)\.", output)) >= EVERYTHING
    assert "left out" not in output
    assert f"input: {tmp_path / 'iris.data'}" in output
    hours, jobs = re.search(r"Projected GPU time.* ([\d.]+) hours .* ([\d,]+) tr", output).groups()
    assert 1.5 < float(hours) < 2.5
    assert int(jobs.replace(",", "")) == len(re.findall(r"resources: .*\bgpu=1", output))


@pytest.mark.parametrize(
    ("size", "missing"),
    [("laptop", set()), ("paper", {"figure_13", "figure_14", "table_3", "table_7"})],
)
def test_the_other_configs_plan_all_but_the_data_that_they_lack(size, missing):
    plan = Plan(load_config(bundled(size)))
    studies = Studies(plan, Paths(plan))
    planned = {section["name"] for section in studies.sections(ROOT / "workflow/report")}
    assert EVERYTHING - planned == missing == plan.config.left_out().keys()
    assert studies.evidence({}).keys() == EVIDENCE.keys() - missing
    for name in {*studies.tables, *studies.figures} - {"claims"}:
        assert studies.files({"experiment": name})


def test_a_stand_in_runs_under_the_name_of_the_experiment_whose_data_is_missing(tmp_path):
    values = bundled("gpu")
    values["datasets"]["ava"]["path"] = write_ava(tmp_path, np.ones((2, 10), int))
    chosen = load_config(values).runnable()
    assert (chosen["table_3"].datasets, chosen["table_7"].noises) == (("ava",), ("cifar10n",))
    assert not {"table_3_votes", "table_7_crowd"} & chosen.keys()
    values["experiments"]["table_3"]["stand_in"] = "table_7_crowd"
    with pytest.raises(GeldError, match=r"table_3.stand_in: .* not an experiment of this kind"):
        load_config(values)
