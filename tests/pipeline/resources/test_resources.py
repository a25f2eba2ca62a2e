"""What jobs ask of a scheduler, the profiles, and the sharing of a machine's GPUs."""

import os
import re
import subprocess
import sys
from collections import Counter

import pytest
import torch
from snakemake.cli import parse_args

from geld.base.hardware import devices
from geld.base.hardware.gpu_slots import FOLDER_VARIABLE, count_gpus, take_slot
from geld.base.seeds import Seeds
from geld.learners.neural.pytorch import Mlp, ResNet34
from geld.learners.ridge.linear import Linear
from geld.pipeline.config import load_config
from geld.pipeline.installation import profile_folder
from geld.pipeline.launch.progress import Tally
from geld.pipeline.launch.run import default_flags
from geld.pipeline.planning.plan import Plan
from geld.pipeline.resources import costs
from samples import ROOT, snakemake, write_files

GRID = {"datasets": "digits", "noises": "symmetric", "trials": 1}
CONFIG = {
    "noises": {"symmetric": {"rate": 0.2}},
    "methods": {"geld": {"repeats": 1, "folds": 2}},
    "experiments": {"e": GRID | {"learners": ["numpy_mlp", "mlp"], "methods": ["geld", "loss"]}},
}


def test_every_job_has_memory_and_time_and_only_pytorchs_training_a_gpu(tmp_path):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    output = snakemake(tmp_path, CONFIG, "--dry-run", f"--profile={ROOT}/profiles/slurm").stdout
    jobs = re.findall(r"^(?:local)?rule (\w+):\n((?: .*\n)+)", output, re.MULTILINE)
    assert len(jobs) > 15
    for rule, facts in (job for job in jobs if job[0] != "all"):
        assert re.search(r"\bmem_mb=\d+", facts), rule
        assert re.search(r"\bruntime=\d+", facts), rule
        assert ("gpu=1" in facts) == (rule.startswith("train_") and "model=mlp-" in facts), rule
    local = {rule for rule, facts in jobs if "local_jobs=1" in facts}
    assert {"split", "score"} <= local
    assert not {"prepare", "train_fold", "train_baseline", "aggregate"} & local


def test_every_rule_declares_its_needs_under_its_own_name():
    for file in (ROOT / "workflow" / "rules").glob("*.smk"):
        for rule in re.split(r"^ *rule (?=\w+:)", file.read_text(), flags=re.MULTILINE)[1:]:
            name = rule.partition(":")[0]
            assert f'needs("{name}")' in rule, name


@pytest.fixture
def plan():
    return Plan(load_config(CONFIG))


def test_estimates_grow_with_the_input_the_epochs_and_the_attempt(plan, tmp_path):
    estimates, small, large = costs.Estimates(plan, gpus=True), [], [tmp_path]
    with (tmp_path / "features.npy").open("wb") as sparse:
        sparse.truncate(150 * 10**6)
    short, long = ({"model": plan.add_model(ResNet34(epochs=n), Seeds(0))} for n in (20, 200))
    for estimate in (estimates.memory_mb, estimates.minutes):
        first = estimate(costs.TRAINING, short, large, 1)
        assert estimate(costs.TRAINING, short, small, 1) < first
        assert estimate(costs.TRAINING, short, large, 3) == 4 * first
    minutes = [estimates.minutes(costs.TRAINING, each, large, 1) for each in (short, long)]
    on_cpu = costs.Estimates(plan, gpus=False)
    assert minutes[0] < minutes[1] < on_cpu.minutes(costs.TRAINING, long, large, 1)
    assert on_cpu.minutes(costs.TRAINING, long, large, 3) == costs.MOST_MINUTES
    assert estimates.memory_mb(costs.STREAMING, {}, large * 300, 1) == estimates.memory_mb(
        costs.STREAMING, {}, large * 30, 1
    )


def test_embedding_asks_for_a_gpu_only_if_the_plan_has_found_one(monkeypatch):
    monkeypatch.setattr(costs, "count_gpus", lambda: 0)
    monkeypatch.setattr("geld.pipeline.planning.pinned.uses_gpu", lambda device: False)
    monkeypatch.setattr("geld.pipeline.planning.pinned.may_have_gpu", lambda: False)
    plan = Plan(load_config(CONFIG))
    estimates = costs.Estimates(plan, gpus=True)
    assert estimates.gpus(costs.EMBEDDING, {"backbone": "any"}) == 0
    assert estimates.gpus(costs.TRAINING, {"model": plan.add_model(Mlp(), Seeds(0))}) == 1


def test_a_gpu_goes_only_to_a_job_that_can_use_it():
    plan = Plan(load_config(CONFIG | {"device": "cuda"}))
    jobs = [
        (costs.TRAINING, {"model": plan.add_model(Mlp(), Seeds(0))}, 1),
        (costs.TRAINING, {"model": plan.add_model(Linear(), Seeds(0))}, 0),
        (costs.TRAINING, {"model": plan.add_model(None, Seeds(0))}, 0),
        (costs.EMBEDDING, {"backbone": "any"}, 1),
        (costs.EMBEDDING, {"shard": plan.add("shard", "embed", backbone="net")}, 1),
        (costs.EMBEDDING, {"shard": plan.add("shard", "embed", backbone=None)}, 0),
        (costs.ORDINARY, {"model": plan.add_model(Mlp(), Seeds(0))}, 0),
    ]
    for cost, wildcards, wanted in jobs:
        assert costs.Estimates(plan, gpus=True).gpus(cost, wildcards) == wanted
        assert costs.Estimates(plan, gpus=False).gpus(cost, wildcards) == 0


def settings_of(monkeypatch, *words):
    words = ["--snakefile", str(ROOT / "Snakefile"), *map(str, words)]
    monkeypatch.setattr(sys, "argv", ["snakemake", *words])
    return parse_args(words)[1]


def test_the_default_profile_yields_to_a_chosen_one_key_by_key(monkeypatch, tmp_path):
    write_files(tmp_path, {"config.yaml": "cores: 77\nscheduler: ilp"})
    plain = settings_of(monkeypatch, *default_flags([]))
    chosen = settings_of(monkeypatch, *default_flags(["--profile"]), "--profile", tmp_path)
    monkeypatch.setenv("SNAKEMAKE_PROFILE", str(tmp_path))
    assert settings_of(monkeypatch, *default_flags([])).cores == 77
    assert (plain.cores == 77, plain.scheduler) == (False, "greedy")
    assert (chosen.cores, chosen.scheduler, chosen.rerun_incomplete) == (77, "ilp", True)


def test_the_gpu_profile_admits_two_jobs_for_each_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,2,3")
    settings = settings_of(monkeypatch, "--profile", profile_folder("gpu"))
    assert (settings.resources["gpu"].value, settings.config) == (6, ["device=cuda"])


def test_without_a_profile_each_gpu_gets_one_job(monkeypatch, tmp_path):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1,2")
    output = snakemake(tmp_path, CONFIG, "--until", "prepare").stdout
    assert re.search(r"^Provided resources: gpu=\D*3\b", output, re.MULTILINE)


def test_a_folder_that_is_no_profile_does_not_hide_the_bundled_one(monkeypatch, tmp_path):
    monkeypatch.chdir(write_files(tmp_path, {"slurm/job.log": "", "gpu/config.yaml": "cores: 1"}))
    assert profile_folder("slurm") == str(ROOT / "profiles" / "slurm")
    assert profile_folder("gpu") == str(tmp_path / "gpu")


def test_the_cause_of_a_failure_is_not_sought_in_a_job_that_a_retry_finished(tmp_path):
    write_files(tmp_path, {"retried.log": "epoch 60", "failed.log": "geld: the cause"})
    tally = Tally()
    for name in ("retried.log", "failed.log"):
        tally.hear({"event": "job_error", "log": [name, "slurm/7.log"]}, 0)
    assert tally.failure(tmp_path, tmp_path / "all.log").startswith("the cause")


def test_gpus_are_counted_by_the_driver_unless_some_are_hidden(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert count_gpus() == 0
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: A'; echo 'GPU 1: B'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert count_gpus() == 2
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert count_gpus() == 0


HOLDER = """
import pathlib, sys
from geld.base.hardware.gpu_slots import take_slot
gpu, lock = take_slot(pathlib.Path(sys.argv[1]), 2)
print(gpu, flush=True)
sys.stdin.read()
"""


def test_jobs_spread_evenly_and_a_killed_one_frees_its_place(tmp_path):
    command, pipes = [sys.executable, "-c", HOLDER, tmp_path], {"stdin": -1, "stdout": -1}
    jobs = [subprocess.Popen(command, **pipes) for _ in range(4)]
    try:
        gpus = [int(job.stdout.readline()) for job in jobs]
        assert Counter(gpus) == {0: 2, 1: 2}
        (victim := jobs[gpus.index(1)]).kill()
        victim.wait()
        assert take_slot(tmp_path, 2)[0] == 1
    finally:
        for job in jobs:
            job.kill()
            job.communicate()


def test_a_job_keeps_to_the_gpu_of_its_slot(monkeypatch, tmp_path):
    """PyTorch is only told that there are two."""
    current = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", current.append)
    monkeypatch.setattr(devices, "_kernel_fault", lambda gpu: None)
    assert FOLDER_VARIABLE not in os.environ
    assert devices.choose_device("auto") == torch.device("cuda")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    _, other_job = take_slot(tmp_path, 2)
    try:
        assert [str(devices.choose_device("auto")) for _ in range(2)] == ["cuda:1", "cuda:1"]
        assert current == [1]
        assert take_slot(tmp_path, 2)[0] == 0
    finally:
        other_job.release()
        devices._own_slot.cache_clear()
