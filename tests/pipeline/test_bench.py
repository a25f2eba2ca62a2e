"""The how-to of docs/how-to/bench.md as it is written, and exhibits by name."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import yaml

from geld.base.errors import GeldError
from geld.cli import main
from geld.pipeline.config import load_config
from geld.pipeline.planning.exhibits import exhibit_files, needs_paper_data
from samples import ROOT, blobs, snakemake

HOW_TO = re.findall(
    r"```(\w+)\n(.*?)```", (ROOT / "docs/how-to/bench.md").read_text("utf-8"), re.DOTALL
)
WRONG = np.arange(120) % 11 == 0


def bundled(name):
    return yaml.safe_load((ROOT / f"config/{name}.yaml").read_text())


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("how to")
    (_, method), (_, config), (_, command) = HOW_TO[:3]
    assert len((method + config + command).splitlines()) < 20
    (folder / "margin.py").write_text(method)
    (folder / "mine.yaml").write_text(config)
    (features, true), names = blobs(), np.array(["flu", "cold", "none"])
    patients = pd.DataFrame(features).add_prefix("x")
    patients.assign(diagnosis=names[(true + WRONG) % 3], confirmed=names[true]).to_csv(
        folder / "patients.csv", index=False
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(shlex.split(command)[1:]) == 0
    return folder


def test_the_method_finds_the_data_sets_own_errors_with_gelds_models(followed):
    results = followed / "results"
    f1 = pd.read_csv(results / "tables/found.csv").query("r == 1").set_index("method")["f1_mean"]
    assert f1.index.tolist() == ["margin", "geld", "loss"]
    assert f1["margin"] == 100
    scores = pd.read_parquet(results / "scores/patients/given/numpy_mlp/margin/trial-1.parquet")
    assert scores.query("rank <= 11")["id"].tolist() == np.flatnonzero(WRONG).tolist()
    assert len(list(results.glob("work/data/*/*/*/*/k*-m*.parquet"))) == 2 * 5
    assert (results / "figures/found.png").exists()
    assert np.load(next(results.glob("work/data/*/features.npy"))).shape == (120, 6)


def test_an_edited_method_trains_nothing_and_sees_each_model_but_no_truth(followed, monkeypatch):
    monkeypatch.chdir(followed)
    trained = {file: file.stat().st_mtime_ns for file in followed.glob("results/**/k*.parquet")}
    (followed / "margin.py").write_text(
        "import json, numpy as np\n"
        "def margin(run):\n"
        "    mean = (run.predictions * run.was_held_out[:, :, None]).sum(axis=0) / 2\n"
        "    assert np.allclose(mean, run.held_out, atol=1e-4)\n"
        "    json.dump([run.classes, run.predictions.shape], open('../seen', 'w'))\n"
        "    return np.arange(len(run.labels))\n"
    )
    words = ["reproduce", "mine.yaml", "--out", "results", "found", "--", "--until", "score"]
    assert main(words) == 0
    assert json.loads((followed / "seen").read_text()) == [["cold", "flu", "none"], [10, 120, 3]]
    assert trained == {file: file.stat().st_mtime_ns for file in trained}
    log = (followed / "results/work/logs/snakemake.log").read_text()
    (inputs,) = re.findall(r"rule run_method:\n +input: (.*)", log)
    assert not re.search("truth|patients", inputs)


def test_a_method_that_no_experiment_names_joins_those_that_compare_methods(tmp_path):
    (tmp_path / "m.py").touch()
    values = bundled("laptop")
    values["methods"]["mine"] = {"kind": "python", "function": f"{tmp_path}/m.py:f"}
    experiments = load_config(values).experiments
    joined = {name for name, each in experiments.items() if "mine" in getattr(each, "methods", ())}
    assert joined >= {"figure_08", "figure_12", "figure_15", "table_3", "table_6", "table_7"}
    assert not joined & {"figure_13", "figure_17", "regime"}
    values["experiments"]["peers"]["methods"] = ["geld", "mine"]
    assert "mine" not in load_config(values).experiments["figure_08"].methods


def test_a_leaderboard_does_with_the_data_sets_that_are_at_hand():
    config = load_config(bundled("real-noise"))
    settings = config.runnable()["leaderboard"].settings()
    assert settings == [("cifar10n", "cifar10n"), ("cifar100n", "cifar100n")]
    assert "geld reproduce` downloads it" in config.left_out()["activemq-szz in leaderboard"]
    assert "set datasets.trec-rules.path" in config.left_out()["trec-rules in leaderboard"]


def test_the_noise_given_needs_true_labels():
    experiment = {"datasets": "digits", "noises": "given", "learners": "numpy_mlp"}
    with pytest.raises(GeldError, match="with a true_label"):
        load_config({"experiments": {"e": experiment}})


def test_snakemake_makes_one_exhibit_by_its_name(tmp_path):
    sizes = {"kind": "dataset_sizes", "datasets": "digits"}
    output = snakemake(
        tmp_path, {"experiments": {"table_2": sizes, "split": sizes}}, "--", "table_2"
    )
    made = sorted(file.name for file in tmp_path.glob("results/run/tables/*"))
    assert made == ["table_2.csv", "table_2.md", "table_2.tex"], output


def test_exactly_the_papers_exhibits_that_the_default_config_lacks_choose_the_laptop():
    default, laptop = (exhibit_files(load_config(bundled(each))) for each in ("config", "laptop"))
    of_paper = {name for name in laptop if re.match("table|figure|claims", name)}
    assert {name for name in default | laptop if needs_paper_data([name])} == of_paper - {*default}


def test_the_list_has_every_exhibit_with_a_time_and_a_wrong_name_is_explained(capsys, tmp_path):
    assert main(["reproduce", "laptop", "--list"]) == 0
    minutes = dict(re.findall(r"^(\S+) +(?:under )?(\d+) min$", capsys.readouterr().out, re.M))
    assert minutes.keys() == {*exhibit_files(load_config(bundled("laptop"))), "(all)"}
    assert int(minutes["table_2"]) < int(minutes["figure_08"]) < int(minutes["(all)"])
    assert main(["reproduce", "laptop", "figure_8", "--out", str(tmp_path / "out")]) == 1
    assert "Did you mean 'figure_08'?" in capsys.readouterr().err
    assert main(["reproduce", "paper", "table_7", "--out", str(tmp_path / "out")]) == 1
    assert "datasets.clothing1m.path" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
