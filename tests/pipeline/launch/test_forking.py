"""A forked job behaves as a new Python would."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from faults import is_dead, wait_until
from geld.pipeline.launch.fork_server import MODULES
from geld.pipeline.launch.forking import ONE_THREAD, fork_server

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
    with fork_server() as server:
        monkeypatch.chdir(tmp_path)
        yield server


def script(folder, code):
    (folder / "job.py").write_text(code)
    return "job.py"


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
        assert server.run(script(tmp_path, REPORT), threads, str(tmp_path)) == 0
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
    assert server.run(script(tmp_path, code), 1, None) == 0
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
        assert server.run(script(tmp_path, code), 1, None) == status


@pytest.mark.parametrize(
    ("number", "later"), [(signal.SIGKILL, None), (signal.SIGINT, -signal.SIGINT)]
)
def test_a_lost_server_fails_its_job_once_that_has_ended_and_after_ctrl_c_none_starts(
    server, tmp_path, number, later
):
    @contextmanager
    def watch(pid):
        job = psutil.Process(pid)
        server.process.send_signal(number)
        yield
        assert (tmp_path / "done").exists()
        wait_until(lambda: is_dead(job))

    name = script(tmp_path, "import time; time.sleep(0.1); open('done', 'w').close()")
    assert server.run(name, 1, None, watch) == 1
    assert server.run(name, 1, None) == later


def test_jobs_that_keep_a_model_share_one_import_of_skops(server, tmp_path):
    has_it = script(tmp_path, "import sys; sys.exit('skops.io' in sys.modules)")
    assert [server.run(has_it, 1, None, keeps=each) for each in (False, True)] == [0, 1]
    assert psutil.Process(server.process.pid).num_threads() == 1
    draws = script(tmp_path, "import torch; print(torch.rand(4), file=open('draws', 'a'))")
    assert [server.run(draws, 1, None) for _ in range(2)] == [0, 0]
    assert len(set((tmp_path / "draws").read_text().splitlines())) == 2
