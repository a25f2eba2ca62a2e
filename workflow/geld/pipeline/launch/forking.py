"""Starts the fork server, and has it run jobs. Our executor plugin is its one user.

The jobs are still processes of their own, in the run's process group.
"""

import atexit
import json
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from geld.base.errors import GeldError
from geld.pipeline.installation import LIBRARY
from geld.pipeline.job import Job
from geld.pipeline.launch.fork_server import QuickEnding, serve

CAN_FORK = sys.platform == "linux"
"""Elsewhere a system's libraries may not survive a fork."""
_THREAD_VARIABLES = (
    *(f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
)
_TEMPORARY_VARIABLES = ("TMPDIR", "TMP", "TEMPDIR", "TEMP")
ONE_THREAD = dict.fromkeys(_THREAD_VARIABLES, "1") | {
    "JE_ARROW_MALLOC_CONF": "background_thread:false"
}
"""A fork keeps only the thread that asks for it, so the server must have no other."""
_SERVER_UNDER_CONDA = (
    f"import sys; sys.path.append({str(LIBRARY.parent)!r}); "
    "from geld.pipeline.launch.fork_server import main; main()"
)
"""The library comes last on the path, so that it brings no other package along."""


class ForkServer:
    def __init__(
        self, pid: int, requests: socket.socket, variables: dict[str, str] | None = None
    ) -> None:
        """`variables` are those of the jobs' conda environment, if they have one."""
        self.pid, self._requests, self._variables = pid, requests, variables
        self._status: int | None = None
        self._waiting = threading.Lock()
        # For each rule, the modules that its jobs need and that the server may still lack.
        self._slow_modules = {"train_kept": ["geld.base.lean_skops"]}

    @classmethod
    def start(cls, activation: str | None = None) -> Self:
        """A server in a new Python. The shell command `activation` enters a conda environment."""
        requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command = [sys.executable, "-P", "-m", "geld.pipeline.launch.fork_server"]
        variables = None if activation is None else _variables_after(activation)
        if variables is not None:
            python = str(Path(variables["CONDA_PREFIX"], "bin", "python"))
            command = [python, "-P", "-c", _SERVER_UNDER_CONDA]
        with theirs:
            theirs.set_inheritable(True)
            command.append(str(theirs.fileno()))
            pid = os.posix_spawn(command[0], command, {**(variables or os.environ), **ONE_THREAD})
        return cls(pid, requests, variables)

    def stop(self) -> None:
        if self._status is None:
            os.kill(self.pid, signal.SIGKILL)
        self._wait()
        self._requests.close()

    def _wait(self) -> int:
        with self._waiting:
            if self._status is None:
                self._status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            return self._status

    def run(self, script: str, job: Job) -> int:
        """Runs the job's script, writes its benchmark file, and returns its exit status."""
        from geld.base.hardware.devices import may_have_gpu

        modules = self._slow_modules.get(job.rule, [])
        # Each may bring PyTorch, and a process in which that has found a GPU cannot be forked.
        message = " ".join(["import", *(modules if modules and not may_have_gpu() else [])])
        line, theirs = socket.socketpair()
        with line, line.makefile() as answers:
            with theirs, suppress(OSError):
                socket.send_fds(self._requests, [message.encode()], [theirs.fileno()])
            if not answers.readline():  # It would have sent the job's process id.
                return self._wait() or 1
            started = time.monotonic()
            line.sendall(pickle.dumps(_request(script, job, self._variables or os.environ)))
            # The line stays open until the job has ended, even if the server is lost before.
            usage: dict[str, Any] = {}
            while "status" not in usage:
                usage |= json.loads(answers.readline() or '{"status": 1}')
        self._slow_modules[job.rule] = usage.pop("imported", modules)
        status: int = usage.pop("status")
        if job.benchmark and not status:
            _write_benchmark(job.benchmark, {"s": time.monotonic() - started, **usage})
        return status


_servers: dict[str | None, ForkServer] = {}
"""This process's one server for each conda environment, and under None for its own."""


def shared_server(activation: str | None) -> ForkServer:
    if not CAN_FORK:
        raise GeldError("the executor geld needs Linux. Use --executor local.")
    if activation not in _servers:
        _share(activation, ForkServer.start(activation))
    return _servers[activation]


def fork_shared_server(ending: QuickEnding) -> ForkServer:
    """Makes the server a copy of this process, which must have imported under `ONE_THREAD`."""
    requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    if not (pid := os.fork()):
        requests.close()
        os.environ.update(ONE_THREAD)
        serve(theirs, ending)
    theirs.close()
    return _share(None, ForkServer(pid, requests))


def stop_shared_servers() -> None:
    while _servers:
        _servers.popitem()[1].stop()


def _share(activation: str | None, server: ForkServer) -> ForkServer:
    atexit.register(stop_shared_servers)
    _servers[activation] = server
    return server


def _variables_after(activation: str) -> dict[str, str]:
    """The environment variables that a job would have after that shell command."""
    command = ["bash", "-c", f"{{ {activation}; }} >&2 && env -0"]
    listed = os.fsdecode(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return dict(each.split("=", 1) for each in listed.split("\0") if each)


def _request(script: str, job: Job, inherited: Mapping[str, str]) -> dict[str, object]:
    variables = {**inherited, **dict.fromkeys(_THREAD_VARIABLES, str(job.threads))}
    if temporary := job.resources.get("tmpdir"):
        variables |= dict.fromkeys(_TEMPORARY_VARIABLES, temporary)
    script = str(Path(script).absolute())
    return {"script": script, "folder": str(Path.cwd()), "variables": variables, "job": job}


def _write_benchmark(path: str, usage: dict[str, float]) -> None:
    """The columns are named as in Snakemake's own benchmark files."""
    values = "\t".join(f"{value:.4f}" for value in usage.values())
    Path(path).write_text("\t".join(usage) + f"\n{values}\n")
