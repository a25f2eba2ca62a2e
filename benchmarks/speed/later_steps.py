"""What follows a first run on the mixed table. No peer has these steps."""

import http.client
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
from benchmarks.speed.grid import ROWS, Cell, first_run, score
from benchmarks.speed.inputs import mixed_table
from benchmarks.speed.usage import Usage, run_call, run_python

import geld
from geld.base.files import map_array
from geld.core.ensemble import Means
from geld.core.prepared import Rows
from geld.data.manifest import Manifest
from geld.data.slices.disputes import Disputes
from geld.data.slices.scan import find_slices
from geld.reviewing.results.folder import read_summary
from geld.reviewing.results.opening import Results

_CHECKS = 200
_PAGE_CALLS = 10


def measure(data: Path, ways: Sequence[str]) -> Iterator[Cell]:
    """The cells of these steps. Their files go into the working directory."""
    folder = Path("results").resolve()
    for rows in (ROWS["table"].rows // 10, ROWS["table"].rows):
        arguments, _ = mixed_table(data, rows).write(Path("input").resolve())
        first_run(arguments)
        if "python" in ways:
            for name, setup in _CALLS.items():
                yield Cell(name, "python", rows, run_call(partial(setup, folder, rows))[0])
        if "command" in ways:
            for name, usage in _commands(folder, arguments):
                yield Cell(name, "command", rows, usage)


def _checked(folder: Path) -> pd.DataFrame:
    """The first rows of the audit, each with the answer of a person who agrees with the run."""
    rows = pd.read_parquet(folder / "scores.parquet").nsmallest(_CHECKS, "audit_order")
    return rows.assign(answer=rows["suggested_label"].where(rows["flagged"], rows["label"]))


def _refit(folder: Path, rows: int) -> Callable[[], Any]:
    table, checked = mixed_table(folder, rows), _checked(folder)
    score(table.X, table.y)
    answers = dict(zip(checked["id"].astype(int), checked["answer"].astype(int), strict=True))
    return partial(score, table.X, table.y, verified=answers)


def _slices(folder: Path, _: int) -> Callable[[], Any]:
    files = Results.open(folder).cached
    manifest, target = Manifest.load(files["manifest"]), Rows.load(files["rows"]).target
    labels, held_out = map_array(files["labels"]), Means.load(files["means"]).out_of_fold
    return lambda: find_slices(manifest.facets(), Disputes.of_means(target, labels, held_out))


def _select(folder: Path, rows: int) -> Callable[[], Any]:
    table = mixed_table(folder, rows)
    return partial(geld.select, table.X, table.y, 0.2, scores=score(table.X, table.y))


def _apply(folder: Path, _: int) -> Callable[[], Any]:
    return partial(geld.apply, folder, best_labels=True)


_CALLS = {
    "Refit after 200 checks": _refit,
    "Search for slices": _slices,
    "Select a fifth": _select,
    "Apply the best labels": _apply,
}


def _commands(folder: Path, arguments: Sequence[Any]) -> Iterator[tuple[str, Usage]]:
    command, written = partial(run_python, "-m", "geld"), folder.with_name("written.csv")
    yield "Rerun with nothing to do", command("score", *arguments, "--out", folder)
    yield "Select a fifth", command("select", folder, "--size", 0.2, "--out", written)
    written.unlink()
    yield "Apply the best labels", command("apply", folder, "--best-labels", "--out", written)
    written.unlink()
    checked = _checked(folder)
    checked["decision"] = np.where(checked["flagged"], "relabel", "keep")
    checked["new_label"] = checked["answer"].astype(str).where(checked["flagged"])
    checked[["id", "decision", "new_label"]].to_csv(file := Path("checks.csv"), index=False)
    refit = command("score", *arguments, "--out", folder, "--decisions", file)
    yield "Refit after 200 checks", refit
    yield from _page(folder)


def _page(folder: Path) -> Iterator[tuple[str, Usage]]:
    """Makes the calls that the review page makes, to a `geld review` of its own."""
    run, start = read_summary(folder)["run_id"], time.perf_counter()
    command = [sys.executable, "-m", "geld", "review", str(folder), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            server, url = (
                psutil.Process(process.pid),
                urlsplit(process.stdout.readline().split()[-1]),
            )
            connection = http.client.HTTPConnection(url.netloc)

            def call(name: str, **values: Any) -> Any:
                body = json.dumps({"run": run} | values)
                connection.request("POST", f"{url.path}calls/{name}", body)
                answer = connection.getresponse()
                if answer.status != 200:
                    raise RuntimeError(f"the page's call {name} failed: {answer.read()!r}")
                return json.load(answer)

            def page(**query: str) -> Any:
                return call("page", query=query, stamp=str(time.time_ns()), start=0, count=20)

            def since(wall: float, processor: float = 0, calls: int = 1) -> Usage:
                used = sum(server.cpu_times()[:2]) - processor
                memory = server.memory_info().rss / 1e6
                return Usage((time.perf_counter() - wall) / calls, used / calls, memory)

            def refit() -> None:
                call("learn")
                while call("status", reviewer="timer")["learning"]:
                    time.sleep(0.02)

            call("status", reviewer="timer")
            call("groups")
            rows = [item["row"] for item in page(view="queue")["items"]]
            yield "Page: from the command to the first screen", since(start)
            refit()
            call("neighbours", rows=[])
            keep = ({"row": row, "decision": "keep"} for row in rows)
            steps = {
                "one decision": lambda: call("decide", reviewer="timer", answer=next(keep)),
                "the next 20 rows": partial(page, view="queue"),
                "their neighbours": partial(call, "neighbours", rows=rows),
                "a search of all cells": partial(page, view="all", search="0.12"),
                "a later refit": refit,
            }
            for name, step in steps.items():
                calls = 1 if step is refit else _PAGE_CALLS
                before = time.perf_counter(), sum(server.cpu_times()[:2])
                for _ in range(calls):
                    step()
                yield f"Page: {name}", since(*before, calls)
        finally:
            process.kill()
