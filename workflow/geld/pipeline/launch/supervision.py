"""Runs a command so that neither it nor its children can outlive this process."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

# Its input ends when this process does, even by `kill -9`. It then kills its own process group.
_LIFELINE = "trap '' INT TERM HUP TSTP; read _; kill -s KILL 0"
_STREAMS: dict[str, Any] = {
    "stdin": subprocess.DEVNULL,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
    "encoding": "utf-8",
    "errors": "replace",
}


@contextmanager
def supervised(command: Sequence[str]) -> Iterator["subprocess.Popen[str]"]:
    """The process, with its output piped. Read that to its end.

    Ctrl-C, `kill` and a lost terminal all reach it as Ctrl-C, on which Snakemake stops its jobs and
    releases its lock. `KeyboardInterrupt` is raised once it has.
    """
    requests: list[int] = []
    with ExitStack() as stack:
        if os.name == "posix":
            yield _in_own_group(command, stack, requests)
        else:
            _handle(stack, signal.SIGINT, lambda number, _: requests.append(number))
            yield stack.enter_context(subprocess.Popen(command, **_STREAMS))
    if requests:
        raise KeyboardInterrupt


def _in_own_group(
    command: Sequence[str], stack: ExitStack, requests: list[int]
) -> "subprocess.Popen[str]":
    lifeline = subprocess.Popen(
        ["/bin/sh", "-c", _LIFELINE], stdin=subprocess.PIPE, process_group=0
    )
    stack.enter_context(lifeline)
    assert lifeline.stdin is not None
    cut = lifeline.stdin.close

    def send(number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(lifeline.pid, number)

    def interrupt(number: int, _: object) -> None:
        requests.append(number)
        send(signal.SIGINT)

    def suspend(*_: object) -> None:
        send(signal.SIGTSTP)
        os.kill(os.getpid(), signal.SIGSTOP)
        send(signal.SIGCONT)

    _handle(stack, signal.SIGINT, interrupt)
    _handle(stack, signal.SIGTERM, interrupt)
    _handle(stack, signal.SIGTSTP, suspend)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        _handle(stack, signal.SIGHUP, interrupt)
    process = subprocess.Popen(command, process_group=lifeline.pid, **_STREAMS)
    stack.enter_context(process)

    def end_orphans() -> None:
        """If Snakemake alone is killed, its jobs run on and keep its output open."""
        process.wait()
        cut()

    threading.Thread(target=end_orphans, daemon=True).start()
    stack.push(lambda error, *_: cut() if error else None)
    return process


def _handle(stack: ExitStack, number: int, handler: Callable[[int, Any], None]) -> None:
    stack.callback(signal.signal, number, signal.signal(number, handler))
