"""Reads Snakemake's output, to show one progress bar and the cause of a failure in its place."""

import re
import time
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from geld.job import PREFIX

_STAGES = {
    "fetch_backbone": "Fetching the backbone",
    "embed": "Embedding",
    "train_fold": "Training",
}
_UNSEEN_JOB = 1.5
"""The seconds that a job is taken to need until one of its rule has finished."""


@dataclass
class Tally:
    planned: Counter[str] = field(default_factory=Counter)
    finished: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=dict)
    """The time between completions, under the rule that completed. It counts parallel jobs once."""
    stage: str = "Reading"
    failed_log: str | None = None
    causes: list[str] = field(default_factory=list)
    crash: str | None = None
    """The error of a job that failed before it opened its log, as on a missing package."""
    remarks: list[str] = field(default_factory=list)
    tail: deque[str] = field(default_factory=lambda: deque(maxlen=30))
    _last: float | None = None

    def read(self, line: str, now: float) -> None:
        self.tail.append(line)
        if self._last is None and (match := re.fullmatch(r"(\w+) +(\d+)", line)):
            if match[1] == "total":
                self._last = now
            else:
                self.planned[match[1]] = int(match[2])
        elif match := re.match(r"Finished jobid: \d+ \(Rule: (\w+)\)", line):
            self.finished[match[1]] += 1
            self.seconds[match[1]] = self.seconds.get(match[1], 0) + now - (self._last or now)
            self._last = now
        elif match := re.fullmatch(r"(?:local)?rule (\w+):", line):
            self.stage = _STAGES.get(
                match[1], "Scoring" if self.finished["train_fold"] else self.stage
            )
        elif match := re.match(r" +log: (.+?) \(check log file", line):
            self.failed_log = self.failed_log or match[1]
        elif line.startswith(PREFIX):
            self.causes.append(line.removeprefix(PREFIX))
        elif re.match(r"\w+Error: \S", line):
            self.crash = self.crash or line
        elif line.startswith("Your edited "):
            self.remarks.append(line)

    def seconds_left(self) -> float | None:
        """None until it can be told: embedding may take a second or an hour a job."""
        if not self.finished or (self.planned["embed"] and not self.finished["embed"]):
            return None
        return sum(
            count
            * (self.seconds[rule] / self.finished[rule] if self.finished[rule] else _UNSEEN_JOB)
            for rule, count in (self.planned - self.finished).items()
        )

    def failure(self, folder: Path, log: Path) -> str:
        """One line: the cause, and the log to look in."""
        causes, own_log = self.causes[:1], log
        if self.failed_log is not None and (job_log := folder / self.failed_log).is_file():
            log, lines = job_log, job_log.read_text("utf-8", "replace").splitlines()
            causes = [line.removeprefix(PREFIX) for line in lines if line.startswith(PREFIX)]
            if not causes and self.crash:
                log, causes = own_log, [self.crash]
            causes = causes or ["a job was killed, perhaps for lack of memory."]
        if any("LockException" in line for line in self.tail):
            causes = [f"another run is using {folder}. If none is, add `-- --unlock` once."]
        last_words = [line.strip() for line in self.tail if line.strip()][-3:]
        return f"{(causes or [' '.join(last_words)])[0]} (log: {log})"


def follow(lines: Iterable[str], tally: Tally) -> None:
    """Shows the bar, on a terminal, until the lines end."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[left]}"),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(tally.stage, total=None, left="")
        for line in lines:
            tally.read(line.rstrip(), time.monotonic())
            left = tally.seconds_left()
            bar.update(
                task,
                description=tally.stage,
                total=tally.planned.total() or None,
                completed=tally.finished.total(),
                left="jobs"
                + ("" if left is None else f", about {timedelta(seconds=round(left))} left"),
            )
