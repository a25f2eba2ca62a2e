"""A process that has imported what jobs need, and forks a copy of itself for each.

`forking.py` is the other end. It sends the name of any further module to import, with a socket
that is the line to one job.
"""

import atexit
import gc
import io
import json
import os
import pickle
import runpy
import select
import signal
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from geld.pipeline.job import Job

MODULES = (
    "geld.pipeline.training_job",
    "geld.data.preparation",
    "geld.data.input_files",
    "geld.paper.datasets",
    "pyarrow.dataset",
    "pyarrow.pandas_compat",
    "sklearn.tree",
    "lightgbm",
    "geld.reviewing.results.scoring",
    "geld.reviewing.web.offline",
    "matplotlib.backends.backend_agg",
)
"""They are in the order of their use. PyTorch is left out: few runs need it, and it may start a
GPU's driver."""
_SLOW_MODULES = ("torch", "torch._dynamo", "seaborn", "geld.base.lean_skops")
"""A job says which of these it had to import itself, so that the server can import them for later
jobs. PyTorch's optimisers import `torch._dynamo`."""


def warm_up() -> Iterator[bool]:
    """Imports a module at a time, so that a job need not wait for those of later ones."""
    for name in MODULES:
        with suppress(Exception):  # The job that needs it will fail, and say why.
            module = import_module(name)
            if name == "sklearn.tree":  # Its first fit searches all packages for plugins.
                module.ExtraTreeClassifier(random_state=0).fit([[0]], [0])
        yield True


def next_job(requests: socket.socket) -> socket.socket:
    """Returns only in a job's process, with its line to Snakemake.

    The server sends the job's process id on that line, and later its exit status and what it used.
    """
    jobs: dict[int, socket.socket] = {}
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    steps, cold = warm_up(), True
    while True:
        if not (ready := select.select([requests, woken], [], [], 0 if cold else None)[0]):
            cold = next(steps, False)
            continue
        if woken in ready:
            woken.recv(4096)
            _report_ended(jobs)
            continue
        message, descriptors, *_ = socket.recv_fds(requests, 256, 1)
        if not descriptors:
            os._exit(0)
        for name in message.decode().split()[1:]:
            with suppress(Exception):  # As in `warm_up`.
                import_module(name)
        line = socket.socket(fileno=descriptors[0])
        gc.freeze()  # A collection in the job would write to every page, and so copy it.
        if not (pid := os.fork()):
            break
        jobs[pid] = line
        line.sendall(b"%d\n" % pid)
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for each in (requests, woken, waker, *jobs.values()):
        each.close()
    line.set_inheritable(False)
    return line


def _report_ended(jobs: dict[int, socket.socket]) -> None:
    for pid in list(jobs):
        ended, status, usage = os.wait4(pid, os.WNOHANG)
        if ended:
            report = {
                "status": os.waitstatus_to_exitcode(status),
                "max_rss": usage.ru_maxrss / 1024,
                "cpu_time": usage.ru_utime + usage.ru_stime,
            }
            with jobs.pop(pid) as line, suppress(OSError):
                line.sendall(json.dumps(report).encode() + b"\n")


def run(script: str, folder: str, variables: dict[str, str], job: Job) -> None:
    """Runs the script as a new Python would, in the job's folder and with its variables."""
    import numpy as np
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

    gc.enable()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None
    np.random.seed()  # noqa: NPY002 (a user's learner may draw from it)
    # From a variable too, BLAS takes no more threads than there are cores.
    threads = min(job.threads, len(os.sched_getaffinity(0)))
    if torch := sys.modules.get("torch"):
        torch.default_generator.seed()
        torch.set_num_threads(threads)
    if threads > 1:
        threadpool_limits(threads)
    sys.argv = [script]
    sys.path.insert(0, str(Path(script).parent))
    runpy.run_path(script, {"snakemake": job}, run_name="__main__")


class QuickEnding:
    """Spares a process that has succeeded from freeing every module, which takes as long as a fit.

    Make it before importing any library, so that their exit handlers run before its own.
    """

    def __init__(self) -> None:
        self._is_allowed = False
        atexit.register(self._leave)

    def allow(self) -> None:
        for each in gc.get_objects():
            if type(each) in (
                io.TextIOWrapper,
                io.BufferedWriter,
            ):  # Left open by a user's learner.
                with suppress(ValueError):
                    each.flush()
        self._is_allowed = True

    def _leave(self) -> None:
        if self._is_allowed:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)


def serve(requests: socket.socket, ending: QuickEnding) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()
    # Open until the job ends, which is how Snakemake can tell even if the server is gone.
    with next_job(requests) as line, line.makefile("rb") as request:
        missing = [name for name in _SLOW_MODULES if name not in sys.modules]
        run(**pickle.load(request))  # Only the process that started the server can write here.
        imported = [name for name in missing if name in sys.modules]
        with suppress(OSError):
            line.sendall(json.dumps({"imported": imported}).encode() + b"\n")
    ending.allow()
    sys.exit()


def main() -> None:
    serve(socket.socket(fileno=int(sys.argv[1])), QuickEnding())


if __name__ == "__main__":
    main()
