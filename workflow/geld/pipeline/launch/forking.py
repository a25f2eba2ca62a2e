"""Starts the fork server, and has it run jobs. Our executor plugin is its one user.

The jobs are still processes of their own, in the run's process group.
"""

import atexit
import json
import os
import pickle
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from geld.base.errors import GeldError
from geld.pipeline.installation import LIBRARY
from geld.pipeline.job import Job

CAN_FORK = sys.platform == "linux"
"""Elsewhere a system's libraries may not survive a fork."""
_EXTRA_MODULES = {"train_kept": "skops.io"}
"""What only some rules need, and the server imports for the first job of one. skops takes seconds
to import, and brings PyTorch along."""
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
    def __init__(self, activation: str | None = None) -> None:
        """`activation` is a shell command that enters the conda environment of the jobs."""
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command = [sys.executable, "-P", "-m", "geld.pipeline.launch.fork_server"]
        self._variables = None if activation is None else _variables_after(activation)
        if self._variables is not None:
            python = str(Path(self._variables["CONDA_PREFIX"], "bin", "python"))
            command = [python, "-P", "-c", _SERVER_UNDER_CONDA]
        with theirs:
            self.process = subprocess.Popen(
                [*command, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=(self._variables or dict(os.environ)) | ONE_THREAD,
            )

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self._requests.close()

    def run(self, script: str, job: Job) -> int:
        """Runs the job's script, writes its benchmark file, and returns its exit status."""
        from geld.base.hardware.devices import may_have_gpu

        # A process in which PyTorch has found a GPU cannot be forked.
        module = (
            _EXTRA_MODULES[job.rule] if job.rule in _EXTRA_MODULES and not may_have_gpu() else ""
        )
        line, theirs = socket.socketpair()
        with line, line.makefile() as answers:
            with theirs, suppress(OSError):
                socket.send_fds(self._requests, [f"import {module}".encode()], [theirs.fileno()])
            if not answers.readline():  # It would have sent the job's process id.
                return self.process.wait() or 1
            started = time.monotonic()
            line.sendall(pickle.dumps(_request(script, job, self._variables or os.environ)))
            # The line stays open until the job has ended, even if the server is lost before.
            usage = json.loads(answers.readline() or '{"status": 1}')
        status: int = usage.pop("status")
        if job.benchmark and not status:
            _write_benchmark(job.benchmark, {"s": time.monotonic() - started, **usage})
        return status


@cache
def shared_server(activation: str | None) -> ForkServer:
    """This process's one server for an environment. The first call starts it."""
    if not CAN_FORK:
        raise GeldError("the executor geld needs Linux. Use --executor local.")
    server = ForkServer(activation)
    atexit.register(server.stop)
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
