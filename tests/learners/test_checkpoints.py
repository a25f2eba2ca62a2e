"""A fit that is stopped goes on from its checkpoint, with the result of an unbroken one."""

import logging
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import yaml

from faults import with_startup_code
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.learners import Cnn9, Convnet, Mlp, NumpyMlp
from geld.learners.base import TrainingSet
from geld.learners.checkpoints import Checkpoints, checkpoints_of
from geld.paper.methods import Bnn, CoTeaching, Loss, MentorNet, O2uNet, Vog
from samples import ROOT, blobs, coloured_images, snakemake

LABELS = np.arange(6) % 3
VECTORS = TrainingSet(
    Examples(*blobs(spread=2)),
    np.arange(120),
    ClassificationTarget.numbered(3),
    Examples(*blobs(spread=2, seed=1)),
)
IMAGES = Examples(coloured_images(LABELS, side=28), LABELS)
SMALL = NumpyMlp(epochs=5, batch_size=16, dropout=0.1)


class Preempted(Exception):
    pass


class Stopping(Checkpoints):
    def __init__(self, folder, saves):
        super().__init__(folder, seconds=0)
        self.saves = saves

    def save(self, fit, state):
        super().save(fit, state)
        self.saves -= 1
        if not self.saves:
            raise Preempted


@pytest.mark.parametrize(
    ("method", "learner", "saves"),
    [
        (Loss(), SMALL, 3),
        (Loss(), Mlp(epochs=5, batch_size=16, dropout=0.2), 3),
        (Loss(), Convnet(epochs=4, widths=(4,), batch_size=3), 2),
        (CoTeaching(forget_rate=0.3, ramp_epochs=2), Cnn9(epochs=2, decay_from=1), 1),
        (O2uNet(cycle=3), SMALL, 8),
        (MentorNet(quantile=0.7, mentor_steps=20), SMALL, 4),
        (Vog(), SMALL, 4),
        (Bnn(passes=2), SMALL, 5),
    ],
    ids=lambda each: getattr(each, "kind", None),
)
def test_a_resumed_run_gives_the_same_record(method, learner, saves, device, tmp_path, caplog):
    train_set = (
        TrainingSet(IMAGES, np.arange(6), ClassificationTarget.numbered(3), IMAGES)
        if learner.needs_images
        else VECTORS
    )

    def run(checkpoints):
        caplog.clear()
        with caplog.at_level(logging.INFO, "geld"):
            stoppable = replace(train_set, checkpoints=checkpoints, device=device)
            record = method.run(learner, stoppable, np.random.default_rng(0))
        return record, caplog.text.count("training loss")

    unbroken, all_epochs = run(None)
    with pytest.raises(Preempted):
        run(Stopping(tmp_path, saves))
    resumed, epochs = run(Checkpoints(tmp_path, seconds=1000))
    assert epochs == all_epochs - saves * (2 if method.kind == "co_teaching" else 1)
    assert resumed.keys() == unbroken.keys()
    for name, values in unbroken.items():
        assert np.array_equal(resumed[name], values), name


def test_a_checkpoint_of_other_inputs_or_code_or_a_damaged_one_is_not_used(tmp_path):
    (data := tmp_path / "data").write_text("1")

    def found(code="a"):
        with pytest.raises(Preempted), checkpoints_of(tmp_path / "o", [data], [code], 0) as store:  # noqa: PT012
            state = store.load("fit")
            store.save("fit", {"part": {"x": np.ones(500)}})
            raise Preempted
        return state is not None

    assert [found(), found(), found("b")] == [False, True, False]
    for file in tmp_path.rglob("*.npz"):
        file.write_bytes(file.read_bytes()[:999])
    assert [found(), found()] == [False, True]
    data.write_text("22")
    assert not found()


# The workflow has a session of its own, so this kills it and its jobs, as a pre-emption does.
_KILL_AT_THIRD_CHECKPOINT = """
import itertools, os, signal, sys

saved = itertools.count(1)

def kill(event, arguments):
    if event == "os.rename" and ".checkpoints-" in os.fspath(arguments[1]) and next(saved) == 3:
        os.killpg(0, signal.SIGKILL)

sys.addaudithook(kill)
"""


def test_a_killed_job_goes_on_from_its_checkpoint(tmp_path):
    experiment = {"datasets": "digits", "noises": "symmetric", "learners": "numpy_mlp"}
    config = {
        "checkpoint_seconds": 0,
        "datasets": {"digits": {"limit": 300}},
        "noises": {"symmetric": {"rate": 0.2}},
        "learners": {"numpy_mlp": {"epochs": 6, "hidden": [16]}},
        "experiments": {"e": experiment | {"methods": "ave_loss", "trials": 1}},
    }
    target = "results/run/scores/digits/symmetric/numpy_mlp/ave_loss/trial-1.parquet"
    (tmp_path / "run.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", target, "--nolock", "--configfile", "run.yaml"]
    command += ["--snakefile", ROOT / "Snakefile"]
    environment = with_startup_code(_KILL_AT_THIRD_CHECKPOINT, tmp_path / "startup")
    killed = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, start_new_session=True
    )
    assert killed.returncode == -signal.SIGKILL
    snakemake(tmp_path, config, target)
    (log,) = tmp_path.glob("results/run/work/logs/train_baseline/**/*.log")
    assert "resumed after epoch 2" in log.read_text()
    assert "epoch 1:" not in log.read_text()
    assert not list(tmp_path.rglob(".checkpoints-*"))
    resumed = (tmp_path / target).read_bytes()
    snakemake(tmp_path, config | {"checkpoint_seconds": 300}, target, "-R", "train_baseline")
    assert "epoch 1:" in log.read_text()
    assert (tmp_path / target).read_bytes() == resumed
