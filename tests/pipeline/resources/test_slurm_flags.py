"""The flags that SLURM's plugin makes of our jobs. They need no SLURM."""

import json
import re
import subprocess
import sys

import pytest
import yaml

from samples import ROOT, write_files

pytest.importorskip("snakemake_executor_plugin_slurm")

# A dry run, in which the plugin words each job as it would for sbatch.
DRY_RUN = """
import json
from snakemake.cli import main
from snakemake.executors.dryrun import Executor
from snakemake_executor_plugin_slurm.submit_string import get_submit_command
from snakemake_executor_plugin_slurm.utils import set_gres_string

def run_job(self, job, pretend=Executor.run_job):
    first = next(iter(job.jobs)) if job.is_group() else job
    unused = ("run_uuid", "slurm_logfile", "comment_str", "account", "partition", "workdir")
    words = get_submit_command(job, dict.fromkeys(unused, "")) + set_gres_string(job)
    learner = first.wildcards.get("model", "").partition("-")[0]
    print("CALL", json.dumps([first.name, learner, words, first.resources.get("runtime")]))
    pretend(self, job)

Executor.run_job = run_job
main()
"""


def calls(folder, learners, site):
    """By rule and learner: each call of sbatch, and the minutes of one of the jobs in it."""
    grid = {"datasets": "digits", "noises": "symmetric", "methods": ["geld", "loss"], "trials": 1}
    config = {"noises": {"symmetric": {"rate": 0.2}}, "methods": {"geld": {"repeats": 2}}}
    config["experiments"] = {"e": grid | {"learners": learners}}
    write_files(folder, {"run.yaml": yaml.dump(config), "site/config.yaml": yaml.dump(site)})
    words = ["--snakefile", ROOT / "Snakefile", "--configfile", "run.yaml", "--dry-run"]
    words += ["--profile", ROOT / "profiles/slurm", "--profile", "site", "--cores", "64"]
    done = subprocess.run(
        [sys.executable, "-c", DRY_RUN, *words], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr + done.stdout
    found = {}
    for rule, learner, *call in map(json.loads, re.findall(r"^CALL (.*)", done.stdout, re.M)):
        found.setdefault((rule, learner), []).append(call)
    return found


def gpu_flags(words):
    return [word for word in words.split() if word.startswith(("--gres", "--gpus"))]


def test_only_jobs_that_can_use_a_gpu_ask_for_one_and_in_one_way(tmp_path):
    site = {"default-resources": {"gpu_model": "a100"}}
    site["set-resources"] = {
        "train_baseline": {"gres": "gpu:v100:1"},
        "prepare": {"gres": "tmp:9G"},
    }
    expected = {
        ("train_fold", "mlp"): ["--gpus=a100:1"],
        ("train_baseline", "mlp"): ["--gres=gpu:v100:1"],
        ("prepare", ""): ["--gres=tmp:9G"],
    }
    found = calls(tmp_path, ["mlp", "numpy_mlp"], site)
    assert found.keys() >= {*expected, ("train_fold", "numpy_mlp"), ("aggregate", "mlp")}
    for job, ((words, _), *_) in found.items():
        assert gpu_flags(words) == expected.get(job, []), job


@pytest.mark.parametrize(
    ("resources", "flag"), [({}, "--gpus=1"), ({"gres": "gpu:1"}, "--gres=gpu:1")]
)
def test_a_group_of_six_folds_asks_for_one_gpu_and_six_times_as_long(resources, flag, tmp_path):
    site = {"groups": {"train_fold": "folds"}, "group-components": {"folds": 6}}
    site["default-resources"] = {"slurm_account": "mine", **resources}
    repeats = calls(tmp_path, "mlp", site)["train_fold", "mlp"]
    assert len(repeats) == 2
    for words, minutes in repeats:
        assert gpu_flags(words) == [flag]
        assert f" -t {6 * minutes} " in words
