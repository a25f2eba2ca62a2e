"""Signals to `geld` reach the command that it runs, which has a process group of its own."""

import signal
import subprocess
import sys

import psutil
import pytest

from faults import is_dead, wait_until

CHILD = "import os, time; print(os.getpid(), flush=True); time.sleep(3600)"
PARENT = f"""
import signal, sys
from geld.pipeline.launch.supervision import Supervised

signal.signal(signal.SIGHUP, getattr(signal, sys.argv[1]))
signal.signal(signal.SIGINT, signal.SIG_IGN)  # As in the background of a script.
with Supervised([sys.executable, "-c", {CHILD!r}]).running("") as process:
    for line in process.stdout:
        print(line, end="", flush=True)
"""


@pytest.fixture
def start():
    parents = []

    def start(on_hangup="SIG_DFL"):
        command = [sys.executable, "-c", PARENT, on_hangup]
        parent = subprocess.Popen(command, stdout=-1, stderr=subprocess.DEVNULL, text=True)
        parents.append(parent)
        return parent, psutil.Process(int(parent.stdout.readline()))

    yield start
    for parent in parents:
        parent.kill()
        parent.wait()
        parent.stdout.close()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_kill_and_a_lost_terminal_arrive_as_ctrl_c(start, number):
    parent, child = start()
    parent.send_signal(number)
    assert "KeyboardInterrupt" in parent.stdout.read()
    wait_until(lambda: is_dead(child))


def test_nohup_and_ctrl_z_work_and_a_suspended_run_dies_with_its_parent(start):
    parent, child = start("SIG_IGN")
    both = (psutil.Process(parent.pid), child)

    def suspend():
        parent.send_signal(signal.SIGTSTP)
        wait_until(lambda: all(each.status() == psutil.STATUS_STOPPED for each in both))

    parent.send_signal(signal.SIGHUP)
    suspend()
    parent.send_signal(signal.SIGCONT)
    wait_until(lambda: child.status() == psutil.STATUS_SLEEPING)
    suspend()
    parent.kill()
    wait_until(lambda: is_dead(child))
