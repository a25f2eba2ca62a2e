"""The workflow through whatever SLURM is running. Opt-in: `make test-slurm`.

GELD_TEST_PROFILE may name a further profile, with an account and a partition.
"""

import os
import re
import shutil
import subprocess

import pandas as pd
import pytest

from faults import gated_run, score_words, wait_until, write_input
from geld.cli import main
from samples import ROOT, snakemake

pytestmark = pytest.mark.slurm

SITE = [f"--profile={name}" for name in filter(None, [os.environ.get("GELD_TEST_PROFILE")])]
PROMPT = [
    *SITE,
    "--slurm-status-command=squeue",
    "--slurm-init-seconds-before-status-checks=2",
    "--seconds-between-status-checks=2",
]
EXPERIMENT = {
    "device": "cpu",
    "datasets": {"digits": {"limit": 200}},
    "noises": {"symmetric": {"rate": 0.2}},
    "learners": {"mlp": {"epochs": 3}},
    "methods": {"geld": {"repeats": 1, "folds": 2}},
    "experiments": {
        "e": {
            "datasets": "digits",
            "noises": "symmetric",
            "learners": "mlp",
            "methods": ["geld", "loss"],
            "trials": 1,
        }
    },
}


@pytest.fixture(autouse=True)
def slurm():
    assert shutil.which("sbatch"), "These tests need SLURM's commands on the path."
    subprocess.run(["sinfo"], check=True, capture_output=True)


def job_facts(job):
    shown = subprocess.check_output(["scontrol", "show", "job", str(job)], text=True)
    return dict(re.findall(r"(\w+)=(\S*)", shown))


def submitted(output):
    """SLURM's record of each job, by its rule."""
    found = re.findall(r"with SLURM jobid (\d+) \(log: .*?/rule_(\w+)/", output)
    return [(rule, job_facts(job)) for job, rule in found]


def test_an_experiment_gives_the_scores_of_a_local_run(tmp_path):
    for place in ("local", "cluster"):
        (tmp_path / place).mkdir()
    snakemake(tmp_path / "local", EXPERIMENT)
    done = snakemake(tmp_path / "cluster", EXPERIMENT, f"--profile={ROOT}/profiles/slurm", *PROMPT)
    rules = sorted(re.findall(r"with SLURM jobid \d+ \(log: .*?/rule_(\w+)/", done.stdout))
    assert rules == ["aggregate", "prepare", "train_baseline", "train_fold", "train_fold"]
    tables = sorted(tmp_path.glob("local/results/run/scores/**/*.parquet"))
    assert len(tables) == 2
    for table in tables:
        there = tmp_path / "cluster" / table.relative_to(tmp_path / "local")
        assert pd.read_parquet(there).equals(pd.read_parquet(table))


def test_a_killed_job_is_retried_with_more_and_a_killed_run_leaves_no_jobs(tmp_path):
    source, out = write_input(tmp_path), tmp_path / "my results"
    words = score_words(source, out, "--learner", "mlp", "--profile", "slurm", "--", *PROMPT)
    # On a node with fewer than four cores, the job that prepares the data would wait for ever.
    words += ["--cores", "2", "--until", "score_own"]
    with gated_run(words, "k1-m2.parquet", tmp_path / "gate") as run:
        first = job_facts(run.held()[1])
        jobs = submitted((out / "work/logs/snakemake.log").read_text())
        subprocess.run(["scancel", "--signal=KILL", "--full", first["JobId"]], check=True)
        second = job_facts(run.held(2)[1])
        run.process.kill()
        run.output()
    try:
        with_gpu = {rule: "gpu" in facts.get("TresPerJob", "") for rule, facts in jobs}
        assert with_gpu == {"prepare_own": False, "train_fold": True}
        memory = [int(facts["MinMemoryNode"].removesuffix("M")) for facts in (first, second)]
        assert memory[1] == 2 * memory[0]
        assert pd.Timedelta(second["TimeLimit"]) == 2 * pd.Timedelta(first["TimeLimit"])
        assert job_facts(second["JobId"])["JobState"] == "RUNNING"
        assert main(words) == 0
        wait_until(lambda: job_facts(second["JobId"])["JobState"] != "COMPLETING")
        assert job_facts(second["JobId"])["JobState"] == "CANCELLED"
    finally:
        subprocess.run(["scancel", second["JobId"]], capture_output=True)
    assert pd.read_parquet(out / "scores.parquet")["geld"].notna().sum() == 90
