"""`geld score` as a process of its own, and ways to hold one of its jobs in mid-write."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import numpy as np
import psutil

from samples import blobs

# A job stops just before it gives the gated file its name.
_GATE = """
import os, sys, time

def hold(event, arguments):
    if event == "os.rename" and os.fspath(arguments[1]).endswith(os.environ["GATED_FILE"]):
        with open(os.environ["GATE_RECORD"], "a") as record:
            print(os.getpid(), os.environ.get("SLURM_JOB_ID", 0), file=record)
        time.sleep(3600)

sys.addaudithook(hold)
"""
PATIENCE = 900
"""Seconds after which a test gives up. No passing test waits for them."""


def write_input(folder):
    features, labels = blobs(90, spread=1.5)
    np.savez(folder / "data.npz", X=features, y=labels)
    return folder / "data.npz"


def score_words(source, out, *flags):
    words = ["score", source, "--out", out, "--learner", "linear", "--repeats", 1, "--folds", 2]
    return list(map(str, [*words, *flags]))


def geld_command(words):
    return [sys.executable, "-m", "geld", *words]


def with_startup_code(code, folder):
    """An environment in which every Python process first runs `code`."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(code)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    return os.environ | {"PYTHONPATH": path}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value


def is_dead(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class GatedRun:
    def __init__(self, process, record):
        self.process, self._record = process, record

    def held(self, count=1):
        """Waits until that many jobs have reached the gate. The last one's pid and SLURM id."""

        def arrivals():
            assert self.process.poll() is None, self.process.stdout.read()
            return self._record.read_text().split("\n")[:-1][count - 1 :]

        return tuple(map(int, wait_until(arrivals)[0].split()))

    def output(self):
        return self.process.communicate(timeout=PATIENCE)[0]


@contextmanager
def gated_run(words, gated_file, scratch):
    environment = with_startup_code(_GATE, scratch)
    (record := scratch / "arrivals").write_text("")
    with subprocess.Popen(
        geld_command(words),
        env=environment | {"GATED_FILE": gated_file, "GATE_RECORD": str(record)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield GatedRun(process, record)
        finally:
            with suppress(psutil.NoSuchProcess):
                if process.poll() is None:
                    for child in psutil.Process(process.pid).children(recursive=True):
                        child.kill()
            process.kill()
