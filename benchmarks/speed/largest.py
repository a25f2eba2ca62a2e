"""One `geld score` of a very large table, with the default settings."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

import pandas as pd
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.speed.grid import first_run
from benchmarks.speed.inputs import mixed_table

_ROWS = 10_000_000


def measure(bench: Bench) -> Rows:
    rows = 5000 if bench.quick else _ROWS
    with tempfile.TemporaryDirectory(prefix="geld-speed-") as scratch, chdir(scratch):
        table = Path(scratch, "input.parquet")
        with ProcessPoolExecutor(1) as process:  # Its memory is free again before the run.
            process.submit(_write, table, rows).result()
        usage = first_run([table])
        flagged = pd.read_parquet("results/scores.parquet", columns=["flagged"])["flagged"]
        written = sum(each.stat().st_size for each in Path("results").rglob("*") if each.is_file())
    yield {
        "Rows": rows,
        "Minutes": usage.wall / 60,
        "Largest process, GB": usage.megabytes / 1000,
        "Disk, GB": written / 1e9,
        "Flagged, %": 100 * flagged.mean(),
    }


def _write(path: Path, rows: int) -> None:
    made = mixed_table(path, rows)
    made.X.assign(label=made.y).to_parquet(path)


def tables(rows: pd.DataFrame) -> Tables:
    return {"largest": rows}
