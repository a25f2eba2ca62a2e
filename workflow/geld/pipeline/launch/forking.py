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
from contextlib import suppress
from functools import cache
from pathlib import Path

from geld.base.errors import GeldError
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


class ForkServer:
    def __init__(self) -> None:
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command = [sys.executable, "-P", "-m", "geld.pipeline.launch.fork_server"]
        with theirs:
            self.process = subprocess.Popen(
                [*command, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=os.environ | ONE_THREAD,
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
            line.sendall(pickle.dumps(_request(script, job)))
            # The line stays open until the job has ended, even if the server is lost before.
            usage = json.loads(answers.readline() or '{"status": 1}')
        status: int = usage.pop("status")
        if job.benchmark and not status:
            _write_benchmark(job.benchmark, {"s": time.monotonic() - started, **usage})
        return status


@cache
def shared_server() -> ForkServer:
    """The one server of this process. The first call starts it."""
    if not CAN_FORK:
        raise GeldError("the executor geld needs Linux. Use --executor local.")
    server = ForkServer()
    atexit.register(server.stop)
    return server


def _request(script: str, job: Job) -> dict[str, object]:
    variables = os.environ | dict.fromkeys(_THREAD_VARIABLES, str(job.threads))
    if temporary := job.resources.get("tmpdir"):
        variables |= dict.fromkeys(_TEMPORARY_VARIABLES, temporary)
    script = str(Path(script).absolute())
    return {"script": script, "folder": str(Path.cwd()), "variables": variables, "job": job}


def _write_benchmark(path: str, usage: dict[str, float]) -> None:
    """The columns are named as in Snakemake's own benchmark files."""
    values = "\t".join(f"{value:.4f}" for value in usage.values())
    Path(path).write_text("\t".join(usage) + f"\n{values}\n")
