"""How soon `geld review` opens and answers on a large table, also while it fits again."""

import argparse
import http.client
import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil

from geld.cli import main as geld
from geld.reviewing.decisions.store import STORE
from geld.reviewing.results.folder import read_summary

_CLASSES = 10
_WORDS = ("order", "late", "refund", "card", "parcel", "broken", "account", "thanks", "wrong")
_SEARCHES = ("e", "refund card", "row-765432", "nowhere", "0.12")


def _score(folder: Path, rows: int, cores: str) -> None:
    """16 numbers and a note of ten words, with a tenth of the labels wrong."""
    rng = np.random.default_rng(0)
    true = rng.integers(_CLASSES, size=rows)
    table = pd.DataFrame((rng.normal(size=(rows, 16)) + 4 * np.eye(_CLASSES, 16)[true]).round(3))
    notes = np.array([" ".join(rng.choice(_WORDS, 10)) for _ in range(10_000)], dtype=object)
    table = table.add_prefix("x").assign(note=rng.choice(notes, rows))
    table["id"] = "row-" + table.index.astype(str)
    table["label"] = (true + rng.integers(1, _CLASSES, rows) * (rng.random(rows) < 0.1)) % _CLASSES
    folder.parent.mkdir(parents=True, exist_ok=True)
    table.to_parquet(path := folder.with_suffix(".parquet"))
    quick = ["--learner", "linear", "--repeats", "1", "--folds", "2", "--cores", cores]
    if geld(["score", str(path), "--out", str(folder), "--id", "id", "--ignore", "note", *quick]):
        raise SystemExit(1)


class _Client:
    def __init__(self, address: str, run: str, server: psutil.Process) -> None:
        self.server = server
        self.processor_times: dict[str, list[float]] = defaultdict(list)
        self.url, self.run, self.when = urlsplit(address), run, ""
        self.connection = http.client.HTTPConnection(self.url.netloc)
        self.times: dict[tuple[str, str], list[float]] = defaultdict(list)

    def call(self, title: str, name: str, **values: Any) -> Any:
        used = self.processor_time()
        start, body = time.perf_counter(), json.dumps({"run": self.run} | values)
        self.connection.request("POST", f"{self.url.path}calls/{name}", body)
        answer = json.load(self.connection.getresponse())
        self.times[title, self.when].append(1000 * (time.perf_counter() - start))
        if self.when == "idle":
            self.processor_times[title].append(1000 * (self.processor_time() - used))
        return answer

    def processor_time(self) -> float:
        """The server's seconds so far. They are counted in ticks, so only means are of use."""
        return float(sum(self.server.cpu_times()[:2]))

    def page(self, title: str, count: int = 48, **query: str) -> Any:
        self.stamp = str(time.time_ns())
        return self.call(title, "page", query=query, stamp=self.stamp, start=0, count=count)

    def status(self) -> Any:
        return self.call("status", "status", reviewer="ann")

    def work(self, turn: int) -> None:
        """One of everything that the page does."""
        items = self.page("batch", 20, view="queue" if turn % 2 else "audit")["items"]
        self.call("neighbours of 20", "neighbours", rows=[item["row"] for item in items])
        for item in items:
            label = item.get("suggested", item["label"])
            answer = {"row": item["row"], "decision": "relabel", "label": label}
            self.call("decide", "decide", reviewer="ann", answer=answer)
        self.call("overview", "groups")
        self.call("typical rows", "typical", label=str(turn % _CLASSES))
        self.page("search", view="all", search=_SEARCHES[turn % len(_SEARCHES)])
        query = {"given": str(turn % _CLASSES), "suggested": str((turn + 1) % _CLASSES)}
        self.page("filter", **query)
        group = {"query": query, "stamp": self.stamp, "answer": {"decision": "relabel"}}
        size = self.call("plan a confusion", "plan_group", **group)["count"]
        self.call("decide a confusion", "decide_group", reviewer="ann", expected=size, **group)
        self.call("undo it", "undo", reviewer="ann")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a results folder, made if missing")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--cores", default="all")
    options = parser.parse_args()
    if not options.out.exists():
        _score(options.out, options.rows, options.cores)
    (options.out / STORE).unlink(missing_ok=True)
    command = [sys.executable, "-m", "geld", "review", str(options.out), "--no-browser"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, run = server.stdout.readline().split()[-1], read_summary(options.out)["run_id"]
            client = _Client(address, run, psutil.Process(server.pid))
            client.when = "idle"
            client.status()
            client.call("overview", "groups")
            client.page("batch", 30, view="queue")
            print(
                f"The first screen's data came {time.perf_counter() - start:.1f} s after the start."
            )
            print(f"That took {client.processor_time():.1f} s of processor time.")
            client.call("", "neighbours", rows=[])
            print(f"Neighbours were ready after {time.perf_counter() - start:.1f} s.")
            for turn in range(10):
                client.work(turn)
            client.when, start, turn = "during a fit", time.perf_counter(), 0
            client.call("", "learn")
            while client.status()["learning"]:
                client.work(turn := turn + 1)
                time.sleep(1)
            print(f"The fit took {time.perf_counter() - start:.0f} s.")
        finally:
            server.kill()
    times = (
        pd.Series(client.times).sort_index().drop("").explode().astype(float).groupby(level=[0, 1])
    )
    means = pd.Series(client.processor_times).drop("").map(np.mean).round()
    print("Mean milliseconds of processor time, idle:", means.to_string(), sep="\n")
    print("Milliseconds:", times.agg(["median", "max"]).round().unstack().to_string(), sep="\n")


if __name__ == "__main__":
    main()
