import json

import numpy as np
import pandas as pd
import pytest

import geld
from geld.base.errors import GeldError
from geld.cli import main
from geld.pipeline.config import load_config
from geld.pipeline.planning.plan import Plan
from geld.pipeline.resources.costs import COSTS, Estimates
from samples import coloured_images, encoded, write_files
from towers import SIDE, published

TRUE = np.arange(60) % 3
GIVEN = (TRUE + (np.arange(60) < 3)) % 3
SETTINGS = {"blocks": 1, "epochs": 2, "learning_rate": 1e-3, "select": "last"}


@pytest.fixture
def paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {f"{row}.png": encoded(each) for row, each in enumerate(coloured_images(TRUE, 20))}
    write_files(tmp_path, files)
    pd.DataFrame({"file": list(files), "label": GIVEN}).to_csv("photos.csv", index=False)
    return list(files)


def test_the_command_and_python_tune_alike_and_record_the_backbone(paths, tmp_path):
    published("siglip", tmp_path / "net")
    write_files(tmp_path, {"tune.yaml": json.dumps({"learners": {"fine_tune": SETTINGS}})})
    flags = ["--learner", "fine_tune", "--backbone", "net", "--repeats", "1", "--folds", "2"]
    assert main(["score", "photos.csv", "--out", "out", "--config", "tune.yaml", *flags]) == 0
    learner = {"kind": "fine_tune", **SETTINGS}
    scores = geld.score(
        paths, GIVEN, learner=learner, backbone=tmp_path / "net", repeats=1, folds=2
    )
    assert set(scores.nlargest(3, "geld")["id"]) == {0, 1, 2}
    columns = ["geld", "outlier_score"]
    assert np.allclose(pd.read_parquet("out/scores.parquet")[columns], scores[columns], atol=1e-3)
    method = json.loads((tmp_path / "out/summary.json").read_text())["method"]
    assert method == scores.attrs["method"]
    assert (method["learner"], method["side"]) == ("fine_tune", SIDE)
    assert len(method["backbone_revision"]) == 64


def test_another_backbone_decodes_nothing_again_and_decoding_takes_no_gpu(paths):
    score = {"input": "photos.csv", "learner": "fine_tune"}
    plans = [Plan(load_config({"score": score | {"backbone": name}})) for name in ("a/b", "a/c")]
    first, second = (plan.own for plan in plans)
    assert (first["data"] == second["data"], first["model"] == second["model"]) == (True, False)
    (shard,), estimates = plans[0].values(first["data"])["shards"], Estimates(plans[0], gpus=True)
    jobs = {"embed": {"shard": shard}, "run_frozen": {}, "train_fold": first}
    assert [estimates.gpus(COSTS[step], each) for step, each in jobs.items()] == [0, 1, 1]


def test_what_cannot_be_tuned_is_refused(paths):
    for X, options, message in [
        (np.eye(60), {}, "needs images"),
        (paths, {"backbone": "none"}, "needs a backbone"),
        (paths, {"learner": {"kind": "fine_tune", "block": 1}}, "Did you mean 'blocks'"),
        (paths, {"learner": {"kind": "finetune"}}, "Did you mean 'fine_tune'"),
    ]:
        with pytest.raises(GeldError, match=message):
            geld.score(X, GIVEN, **{"learner": "fine_tune"} | options)
    grid = {"datasets": "digits", "noises": "symmetric", "methods": "geld", "learners": "fine_tune"}
    with pytest.raises(GeldError, match="not for experiments"):
        Plan(load_config({"noises": {"symmetric": {"rate": 0.2}}, "experiments": {"e": grid}}))
