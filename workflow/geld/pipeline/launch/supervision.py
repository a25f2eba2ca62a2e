"""Runs a command so that neither it nor its children can outlive this process."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Self

# Its input ends when this process does, even by `kill -9`. It then kills its own process group.
_LIFELINE = "trap '' INT TERM HUP TSTP; read _; kill -s KILL 0"


class Supervised:
    """A command that starts at once in a process group of its own, and waits for its input.

    It is killed, with all its children, when the `with` block ends.
    """

    def __init__(self, command: Sequence[str]) -> None:
        self._lifeline = subprocess.Popen(
            ["/bin/sh", "-c", _LIFELINE], stdin=subprocess.PIPE, process_group=0
        )
        with ExitStack() as stack:
            # A script's `&` has Ctrl-C ignored. The command would inherit that, and never stop.
            _handle(stack, signal.SIGINT, signal.default_int_handler)
            self._process = subprocess.Popen(
                command,
                process_group=self._lifeline.pid,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process, self._lifeline:
            self._cut_lifeline()

    @contextmanager
    def running(self, text: str) -> Iterator["subprocess.Popen[str]"]:
        """Gives the process its input. Read its output to the end.

        Ctrl-C, `kill` and a lost terminal all reach it as Ctrl-C, on which Snakemake stops its jobs
        and releases its lock. `KeyboardInterrupt` is raised once it has.
        """
        interrupted = threading.Event()

        def interrupt(*_: object) -> None:
            interrupted.set()
            self._send(signal.SIGINT)

        with ExitStack() as stack:
            _handle(stack, signal.SIGINT, interrupt)
            _handle(stack, signal.SIGTERM, interrupt)
            _handle(stack, signal.SIGTSTP, self._suspend)
            if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
                _handle(stack, signal.SIGHUP, interrupt)
            stack.enter_context(self)
            threading.Thread(target=self._end_orphans, daemon=True).start()
            assert self._process.stdin is not None
            with suppress(BrokenPipeError), self._process.stdin as pipe:  # Its output says why.
                pipe.write(text)
            yield self._process
            self._process.wait()
        if interrupted.is_set():
            raise KeyboardInterrupt

    def _send(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._lifeline.pid, number)

    def _suspend(self, *_: object) -> None:
        self._send(signal.SIGTSTP)
        os.kill(os.getpid(), signal.SIGSTOP)
        self._send(signal.SIGCONT)

    def _end_orphans(self) -> None:
        """If Snakemake alone is killed, its jobs would run on and keep its output open."""
        self._process.wait()
        self._cut_lifeline()

    def _cut_lifeline(self) -> None:
        assert self._lifeline.stdin is not None
        self._lifeline.stdin.close()


def _handle(stack: ExitStack, number: int, handler: Callable[[int, Any], None]) -> None:
    stack.callback(signal.signal, number, signal.signal(number, handler))
