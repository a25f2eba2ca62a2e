"""Runs that are killed, interrupted or out of disk, against one that is left alone."""

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest

from faults import (
    gated_run,
    geld_command,
    is_dead,
    score_words,
    wait_until,
    with_startup_code,
    write_input,
)
from geld.cli import main
from geld.pipeline.launch.recovery import recovered
from samples import ROOT, write_files

# The report costs more than all other jobs together, and is no score.
SCORES_ONLY = ["--", "--until", "score_own"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_input(tmp_path_factory.mktemp("input"))


@pytest.fixture(scope="module")
def unbroken(source):
    out = source.parent / "out"
    assert main(score_words(source, out, "--cores", 2, *SCORES_ONLY)) == 0
    return out


def same_scores(folder, other):
    return pd.read_parquet(folder / "scores.parquet").equals(
        pd.read_parquet(other / "scores.parquet")
    )


def halves(folder):
    return list(folder.rglob(".partial-*"))


def test_a_run_survives_a_kill_at_each_stage_and_keeps_its_finished_jobs(
    source, unbroken, tmp_path, capsys
):
    """It has one core where the unbroken run has two, so its jobs run in another order too."""
    out, finished = tmp_path / "out", {}
    words = score_words(source, out, "--cores", 1, *SCORES_ONLY)

    def kill_geld(run, snakemake):
        run.process.kill()

    def kill_snakemake(run, snakemake):
        snakemake.kill()
        assert "Snakemake was killed" in run.output()

    def press_ctrl_c(run, snakemake):
        config = (out / "work" / "config.json").read_bytes()
        assert main(score_words(source, out, "--seed", 1)) == 1
        assert "another run is using" in capsys.readouterr().err
        assert (out / "work" / "config.json").read_bytes() == config
        os.killpg(run.process.pid, signal.SIGINT)
        assert "interrupted" in run.output()
        assert run.process.returncode == 130

    def kill_everything(run, snakemake):
        os.killpg(os.getpgid(snakemake.pid), signal.SIGKILL)
        run.process.kill()

    for gated_file, fault, kept in [
        ("manifest.parquet", kill_geld, None),
        ("learner.json", kill_snakemake, "manifest.parquet"),
        ("k1-m2.parquet", press_ctrl_c, "learner.json"),
        ("summary.json", kill_everything, "k1-m?.parquet"),
    ]:
        with gated_run(words, gated_file, tmp_path / "gate") as run:
            job = psutil.Process(run.held()[0])
            (snakemake,) = (each for each in job.parents() if each.ppid() == run.process.pid)
            fault(run, snakemake)
            run.output()
            wait_until(lambda processes=(job, snakemake): all(map(is_dead, processes)))
        assert not list(out.rglob(gated_file))
        left_behind = fault is not press_ctrl_c
        assert bool(halves(out)) == any(out.glob(".snakemake/locks/*")) == left_behind
        finished |= {file: file.stat().st_mtime_ns for file in (out.rglob(kept) if kept else ())}

    assert main(words) == 0
    assert same_scores(out, unbroken)
    assert len(finished) == 4
    assert {file: file.stat().st_mtime_ns for file in finished} == finished
    assert not halves(out)


def test_recovery_leaves_alone_what_may_belong_to_a_live_run(tmp_path):
    lock = ".snakemake/locks/0.output.lock"
    nested = {"inner/work/run.lock": "", "inner/work/.partial-0123abc1-a": ""}
    write_files(tmp_path, {lock: "by hand", "work/.partial-0123abc2-a": "", **nested})
    for _ in range(2):
        with recovered(tmp_path, tmp_path / "absent.log"):
            assert (tmp_path / lock).exists()
    (tmp_path / lock).unlink()
    with recovered(tmp_path, tmp_path / "absent.log"):
        (tmp_path / lock).write_text("ours")
    with recovered(tmp_path, tmp_path / "absent.log"):
        assert not (tmp_path / lock).exists()
    assert halves(tmp_path) == [tmp_path / "inner/work/.partial-0123abc1-a"]


FILL_THE_DISK = """
import os, sys

def fill(event, arguments):
    if event == "open" and ".partial-" in str(arguments[0]) and "means-" in str(arguments[0]):
        with open(os.environ["BALLAST"], "ab", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(4096))
            except OSError:
                pass

if "BALLAST" in os.environ:
    sys.addaudithook(fill)
"""


def on_small_disk(folder, size, script, *arguments, environment=None):
    """Runs a shell script in `folder`, in a private namespace where `disk` has that size."""
    (folder / "disk").mkdir()
    mount = f"mount -t tmpfs -o size={size} tmpfs disk"
    shell = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.run([*shell, mount], cwd=folder).returncode:
        pytest.skip("This system does not let a user mount a small disk.")
    command = [*shell, f"{mount} && {script}", "sh", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_a_disk_that_fills_is_named_and_the_run_goes_on_once_there_is_room(
    source, unbroken, tmp_path
):
    script = """{
        BALLAST=$PWD/disk/ballast "$@" 2>first.txt; cp -a disk/out first
        rm disk/ballast; "$@"; cp -a disk/out second
    }"""
    done = on_small_disk(
        tmp_path,
        "4m",
        script,
        *geld_command(score_words(source, "disk/out", *SCORES_ONLY)),
        environment=with_startup_code(FILL_THE_DISK, tmp_path / "startup"),
    )
    (line,) = (tmp_path / "first.txt").read_text().splitlines()
    assert "the disk or its quota is full" in line
    assert not [*tmp_path.glob("first/scores.*"), *tmp_path.glob("first/**/*means-*")]
    assert "Scored 90 of 90" in done.stdout, done.stderr
    assert same_scores(tmp_path / "second", unbroken)


def test_an_array_whose_last_bytes_do_not_fit_is_not_taken_for_whole(tmp_path):
    """With its header it is 16 bytes too long, which NumPy's own writer does not notice."""
    page = os.sysconf("SC_PAGE_SIZE")
    save = f"save_array('disk/a.npy', np.zeros({(2 * page - 128) // 8 + 2}))"
    code = f"import numpy as np; from geld.base.files import save_array; {save}"
    done = on_small_disk(tmp_path, 2 * page, '{ "$@"; ls -A disk; }', sys.executable, "-c", code)
    assert "disk/a.npy could not be written: the disk" in done.stderr
    assert not done.stdout


def test_a_truncated_predictions_file_stops_the_run_and_is_named(
    source, unbroken, tmp_path, capsys
):
    out = shutil.copytree(unbroken, tmp_path / "out")
    (file,) = out.rglob("k1-m1.parquet")
    file.write_bytes(file.read_bytes()[:-100])
    assert main(score_words(source, out, *SCORES_ONLY)) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "k1-m1.parquet: cannot be read as a predictions file" in line
    assert not list(out.rglob("means-*"))


def test_the_summary_says_how_the_scores_came_about(source, unbroken):
    summary = json.loads((unbroken / "summary.json").read_text())
    assert (summary["format"], summary["version"]) == ("summary", 1)
    assert summary["seeds"] == {"seed": 0, "trials": [1]}
    assert summary["checksums"] == {"input": hashlib.sha256(source.read_bytes()).hexdigest()}
    assert summary["execution"] == {"device": "auto", "threads": 1}
    assert (summary["config"]["folds"], summary["learner"]["kind"]) == (2, "linear")
    assert (summary["packages"]["numpy"], summary["packages"]["pandas"]) == (
        np.__version__,
        pd.__version__,
    )


def test_a_reworded_message_reruns_nothing_and_a_new_stage_number_just_what_follows(
    source, unbroken, tmp_path
):
    for name in ("workflow", "profiles", "envs", "config"):
        shutil.copytree(ROOT / name, tmp_path / name, copy_function=shutil.copyfile)
    shutil.copyfile(ROOT / "Snakefile", tmp_path / "Snakefile")

    def planned():
        command = geld_command(score_words(source, unbroken, *SCORES_ONLY, "--dry-run"))
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "workflow")}
        output = subprocess.check_output(command, env=environment, text=True)
        assert str(tmp_path / "Snakefile") in output
        return set(re.findall(r"^(?:local)?rule (\w+):$", output, re.MULTILINE))

    def edit(module, old, new):
        file = tmp_path / "workflow" / "geld" / module
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    edit("learners/training.py", "predicts values that are", "gives numbers that are")
    assert planned() == set()
    edit("steps/stages.py", '"train": (', '"train": (100 + ')
    assert planned() == {"precompute", "train_2_folds", "aggregate", "score_own"}
