"""Follows a run's events, to show one progress bar and the cause of a failure."""

import errno
import json
import re
import time
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from geld.base.errors import NOTE, PREFIX
from geld.base.files import NO_ROOM
from geld.base.progress import report, showing_progress
from snakemake_logger_plugin_geld import MARK

_STAGES = {
    "fetch_backbone": "Fetching the backbone",
    "embed": "Embedding",
    "fetch_text_backbone": "Fetching the text backbone",
    "embed_texts": "Embedding text",
    "run_frozen": "Running the frozen backbone",
    "judge_batch": "Judging the batch",
}
_EMBEDDING = ("embed", "embed_texts")
_DISK_FULL = re.compile(rf"\[Errno ({errno.ENOSPC}|{errno.EDQUOT})\]")
_UNSEEN_JOB = 1.5
"""The seconds that a job is taken to need until one of its rule has finished."""


@dataclass
class Tally:
    """The jobs that a run has planned and finished, and what it has said of any failure."""

    planned: Counter[str] = field(default_factory=Counter)
    finished: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=dict)
    """The time between completions, under the rule that completed. It counts parallel jobs once."""
    stage: str = "Reading"
    failed_logs: list[str] = field(default_factory=list)
    """Those of jobs that a later attempt finished are among them."""
    disk_full: bool = False
    """Then logs cannot be written either, and whatever writes next fails in its own way."""
    causes: list[str] = field(default_factory=list)
    crash: str | None = None
    """The error of a job that failed before it opened its log, as on a missing package."""
    remarks: list[str] = field(default_factory=list)
    tail: deque[str] = field(default_factory=lambda: deque(maxlen=30))
    locked: bool = False
    _rules: dict[int, str] = field(default_factory=dict)
    _last: float = 0

    def hear(self, event: dict[str, Any], now: float) -> None:
        match event["event"]:
            case "run_info":
                self.planned = Counter({k: n for k, n in event["stats"].items() if k != "total"})
                self._last = now
            case "job_info":
                rule = self._rules[event["jobid"]] = event["rule_name"]
                has_trained = any(each.startswith("train_") for each in self.finished)
                usual = "Scoring" if has_trained else self.stage
                self.stage = _STAGES.get(rule, "Training" if rule.startswith("train_") else usual)
            case "job_finished":
                self.finished[rule := self._rules.get(event["job_id"], "")] += 1
                self.seconds[rule] = self.seconds.get(rule, 0) + now - self._last
                self._last = now
            case "job_error":
                self.failed_logs += event["log"]  # The job's own, then the scheduler's.
            case "group_error":
                self.failed_logs += [log for job in event["job_error_info"] for log in job["log"]]
                self.failed_logs += event["aux_logs"] or []
            case "error":
                self.locked |= event["exception"] == "LockException"

    def read(self, line: str) -> None:
        """What jobs and the Snakefile print, which passes through no logger."""
        self.tail.extend(filter(None, [line]))
        self.disk_full |= bool(_DISK_FULL.search(line))
        if line.startswith(PREFIX):
            self.causes.append(line.removeprefix(PREFIX))
        elif re.match(r"\w+Error: \S", line):
            self.crash = self.crash or line
        elif line.startswith(NOTE):
            self.remarks.append(line)

    def seconds_left(self) -> float | None:
        """None until it can be told: embedding may take a second or an hour a job."""
        unseen = (self.planned[rule] and not self.finished[rule] for rule in _EMBEDDING)
        if not self.finished or any(unseen):
            return None
        return sum(
            count
            * (self.seconds[rule] / self.finished[rule] if self.finished[rule] else _UNSEEN_JOB)
            for rule, count in (self.planned - self.finished).items()
        )

    def failure(self, folder: Path, log: Path, *, killed: bool = False) -> str:
        """One line: the cause, and the log to look in."""
        cause, log = self._own_failure(folder, log, killed) or self._job_failure(folder, log)
        return f"{cause} (log: {log})"

    def _own_failure(self, folder: Path, log: Path, killed: bool) -> tuple[str, Path] | None:
        """What stops Snakemake itself."""
        tail = "\n".join(self.tail)
        if killed:
            return "Snakemake was killed. The same command goes on from here.", log
        if self.disk_full:
            return f"{folder} cannot be written to: {NO_ROOM}", log
        if self.locked:
            return f"a `snakemake` is using {folder}. If none is, add `-- --unlock` once.", log
        if match := re.search(r"--executor\S*: invalid choice: '([\w-]+)'", tail):
            return f"the executor is missing: pip install snakemake-executor-plugin-{match[1]}", log
        return None

    def _job_failure(self, folder: Path, log: Path) -> tuple[str, Path]:
        job_logs = [folder / name for name in self.failed_logs if (folder / name).is_file()]
        for job_log in job_logs:
            for line in job_log.read_text("utf-8", "replace").splitlines():
                if line.startswith(PREFIX):
                    return line.removeprefix(PREFIX), job_log
        if job_logs and self.crash:
            return self.crash, log
        if job_logs:
            return "a job was killed, perhaps for lack of memory.", job_logs[-1]
        last_words = [line.strip() for line in self.tail if line.strip()][-3:]
        return self.causes[0] if self.causes else " ".join(last_words), log


def follow(lines: Iterable[str], tally: Tally, log: BinaryIO) -> None:
    """Shows the progress until the lines end. Those that are no events go to `log`."""
    with showing_progress():
        for line in lines:
            text, mark, event = line.partition(MARK)
            with suppress(OSError):  # On a full disk, the lines that follow say so.
                log.write(text.encode())
            tally.read(text.rstrip())
            with suppress(json.JSONDecodeError):  # A job may print any character.
                if mark:
                    tally.hear(json.loads(event), time.monotonic())
            done, total = tally.finished.total(), tally.planned.total()
            report(tally.stage, done, total, "jobs", tally.seconds_left())
