"""A forked job behaves as a new Python would."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

from geld.pipeline.job import Items, Job
from geld.pipeline.launch.fork_server import MODULES
from geld.pipeline.launch.forking import ONE_THREAD, ForkServer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its jobs")

REPORT = """
import json, os, tempfile
import numpy as np, threadpoolctl

with open("seen.json", "w") as file:
    json.dump({
        "name": __name__,
        "temporary": tempfile.gettempdir(),
        "variables": [os.environ["SET_LATER"], os.environ["OMP_NUM_THREADS"]],
        "threads": sorted({each["num_threads"] for each in threadpoolctl.threadpool_info()}),
        "draw": np.random.random(),
        "is_fresh": not hasattr(np, "left_by_a_job"),
    }, file)
np.left_by_a_job = True
"""


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = ForkServer.start()
    yield server
    server.stop()


def run(server, code, threads=1, temporary=None, rule="any", benchmark=None):
    Path("job.py").write_text(code)
    resources = Items.of({"tmpdir": temporary})
    return server.run("job.py", Job(rule, *[Items()] * 5, resources, threads, benchmark))


def test_a_warm_server_has_its_modules_but_no_pytorch_and_no_second_thread():
    code = (
        "import os, sys; from geld.pipeline.launch.fork_server import warm_up; list(warm_up()); "
        "print(len(os.listdir('/proc/self/task')), *sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | ONE_THREAD)
    threads, *modules = printed.decode().split()
    assert threads == "1"
    assert set(modules) & {*MODULES, "torch"} == set(MODULES)


def test_each_job_has_its_own_folder_variables_threads_and_random_state(
    server, tmp_path, monkeypatch
):
    monkeypatch.setenv("SET_LATER", "yes")
    draws = set()
    for threads in (1, 2, 1):
        assert run(server, REPORT, threads, str(tmp_path)) == 0
        seen = json.loads((tmp_path / "seen.json").read_text())
        draws.add(seen.pop("draw"))
        assert seen == {
            "name": "__main__",
            "temporary": str(tmp_path),
            "variables": ["yes", str(threads)],
            "threads": [min(threads, len(os.sched_getaffinity(0)))],
            "is_fresh": True,
        }
    assert len(draws) == 3


def test_a_job_ends_as_python_does_with_its_handlers_run_and_its_files_written(server, tmp_path):
    code = (
        "import atexit, os; atexit.register(os.mkdir, 'handled'); "
        "os.left_open = open('notes', 'w'); os.left_open.write('kept')"
    )
    assert run(server, code) == 0
    assert (tmp_path / "handled").is_dir()
    assert (tmp_path / "notes").read_text() == "kept"


def test_a_job_that_fails_or_is_killed_gives_its_status_and_leaves_the_server_working(
    server, tmp_path
):
    for code, status in [
        ("raise SystemExit(3)", 3),
        ("1 / 0", 1),
        ("import os; os.kill(os.getpid(), 9)", -9),
        ("", 0),
    ]:
        assert run(server, code) == status


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_lost_server_fails_its_job_once_that_has_ended_and_starts_no_other(
    server, tmp_path, number
):
    code = (
        f"import os, time; os.kill(os.getppid(), {number}); time.sleep(0.1); "
        "open('done', 'w').close()"
    )
    assert run(server, code) == 1
    assert (tmp_path / "done").exists()
    assert run(server, "") == -number


def test_a_benchmark_file_tells_processor_time_from_waiting(server):
    assert run(server, "import time; time.sleep(0.5)", benchmark="times.tsv") == 0
    times = pd.read_csv("times.tsv", sep="\t").iloc[0]
    assert 0 < times["cpu_time"] < 0.5 <= times["s"]


def test_jobs_that_keep_a_model_share_skops_without_pytorch(server, tmp_path, monkeypatch):
    monkeypatch.setattr("geld.base.hardware.devices.may_have_gpu", lambda: False)
    has_it = "import sys; sys.exit(sum(name in sys.modules for name in ('skops.io', 'torch')))"
    assert [run(server, has_it, rule=rule) for rule in ("train_fold", "train_kept")] == [0, 1]
    assert psutil.Process(server.pid).num_threads() == 1
    draws = "import torch; print(torch.rand(4), file=open('draws', 'a'))"
    assert [run(server, draws) for _ in range(2)] == [0, 0]
    assert len(set((tmp_path / "draws").read_text().splitlines())) == 2


def test_a_rule_whose_job_used_pytorch_shares_it_unless_there_is_a_gpu(server, monkeypatch):
    has_it = "import sys; sys.exit('torch' in sys.modules)"
    assert run(server, "import torch", rule="network") == 0
    monkeypatch.setattr("geld.base.hardware.devices.may_have_gpu", lambda: True)
    assert run(server, has_it, rule="network") == 0
    monkeypatch.setattr("geld.base.hardware.devices.may_have_gpu", lambda: False)
    assert [run(server, has_it, rule=rule) for rule in ("trees", "network")] == [0, 1]
    assert psutil.Process(server.pid).num_threads() == 1
    count = "import sys, torch; torch.ones(99, 99).mm(torch.ones(99, 99)); "
    count += "sys.exit(torch.get_num_threads())"
    cores = len(os.sched_getaffinity(0))
    assert [run(server, count, threads) for threads in (2, 1)] == [min(2, cores), 1]
