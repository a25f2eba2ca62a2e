"""Has Snakemake start its local jobs from `fork_server.py`, in place of a new Python each.

They are still processes of their own, in the run's process group. Jobs in another environment,
and those of a cluster, start as usual.
"""

import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from geld.pipeline.launch.fork_server import KEEPS_A_MODEL

_THREAD_VARIABLES = (
    *(f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
)
_TEMPORARY_VARIABLES = ("TMPDIR", "TMP", "TEMPDIR", "TEMP")
ONE_THREAD = dict.fromkeys(_THREAD_VARIABLES, "1") | {
    "JE_ARROW_MALLOC_CONF": "background_thread:false"
}
"""A fork keeps only the thread that asks for it, so the server must have no other."""

Watcher = Callable[[int], AbstractContextManager[object]]
"""Is given a job's process id, and entered while it runs."""


class ForkServer:
    """It imports while Snakemake does, on a core that would be idle."""

    def __init__(self) -> None:
        self._requests, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "geld.pipeline.launch.fork_server",
                    str(theirs.fileno()),
                ],
                pass_fds=[theirs.fileno()],
                env=os.environ | ONE_THREAD,
            )

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self._requests.close()

    def run(
        self,
        script: str,
        threads: int,
        temporary: str | None,
        watch: Watcher = nullcontext,
        *,
        keeps: bool = False,
    ) -> int | None:
        """The script's exit status, or None if the server is gone and did not start it."""
        variables = os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads))
        job = {
            "script": str(Path(script).absolute()),
            "folder": str(Path.cwd()),
            "variables": variables
            | dict.fromkeys(_TEMPORARY_VARIABLES if temporary else (), temporary),
            # BLAS takes no more than that from a variable either.
            "threads": min(threads, len(os.sched_getaffinity(0))),
        }
        line, theirs = socket.socketpair()
        with line, line.makefile() as answers:
            with theirs, suppress(OSError):
                socket.send_fds(
                    self._requests, [KEEPS_A_MODEL if keeps else b"."], [theirs.fileno()]
                )
            if not (pid := answers.readline()):
                return -signal.SIGINT if self.process.wait() == -signal.SIGINT else None
            # The job waits for its request, so the watcher finds it alive.
            with watch(int(pid)):
                line.sendall(json.dumps(job).encode() + b"\n")
                return int(answers.readline() or 1)


@contextmanager
def fork_server() -> Iterator[ForkServer | None]:
    """None outside Linux, where a system's libraries may not survive a fork."""
    if sys.platform != "linux":
        yield None
        return
    server = ForkServer()
    try:
        yield server
    finally:
        server.stop()


def start_jobs_from(server: ForkServer) -> None:
    from snakemake.benchmark import benchmarked
    from snakemake.script import PythonScript

    from geld.base.hardware.gpu_slots import count_gpus

    as_usual = PythonScript.execute_script

    def execute_script(job: Any, fname: str, edit: bool = False) -> None:
        def watch(pid: int) -> AbstractContextManager[object]:
            return nullcontext() if job.bench_record is None else benchmarked(pid, job.bench_record)

        status = None
        if not (job.conda_env or job.container_img or job.env_modules):
            keeps = job.rulename == "train_kept" and not count_gpus()
            status = server.run(fname, job.threads, job.resources.get("tmpdir"), watch, keeps=keeps)
        if status is None:
            as_usual(job, fname, edit)
        elif status:
            raise subprocess.CalledProcessError(status, fname)

    PythonScript.execute_script = execute_script
