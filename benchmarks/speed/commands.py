"""The cases that time the `geld` command."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.speed.runs import Harness, Run, by_rule, score, stages_of
from benchmarks.speed.usage import run_call, run_python
from benchmarks.speed.verdicts import F1_LOSS, NO_EARLIER, Lines, at_least, at_most

from geld.base.arrays import Mask

_DECISIONS = 200


def _earlier(bench: Harness, data: tuple[Path, Mask], learner: str | None) -> Run | None:
    return bench.earlier and bench.command(*data, learner, checkout=bench.earlier)


def _compared(now: Run, earlier: Run | None, limit: float) -> Lines:
    yield f"geld score: {now}"
    if earlier is None:
        yield NO_EARLIER
        return
    yield f"the earlier release: {earlier}"
    yield f"ratio of CPU time: {now.usage.cpu / earlier.usage.cpu:.2f}"
    yield at_most("ratio of wall time", now.usage.wall / earlier.usage.wall, limit)
    yield at_least("F1", now.f1, earlier.f1 - F1_LOSS)


def npz(bench: Harness) -> Lines:
    yield from _compared(bench.npz, _earlier(bench, bench.cifar, "linear"), 0.55)


def small_table(bench: Harness) -> Lines:
    """The earlier release embeds no text, so the same work is that without a text backbone."""
    data = bench.table_of(None)
    earlier = _earlier(bench, data, bench.learner)
    same_work = bench.command(*data, bench.learner, "--text-backbone", "none")
    yield from _compared(same_work, earlier, 0.5)
    yield f"with its column of text embedded, as by default: {bench.small_table}"
    if earlier:
        yield at_most("ratio of wall time", bench.small_table.usage.wall / earlier.usage.wall, 0.5)


def table(bench: Harness) -> Lines:
    yield from _compared(bench.table, _earlier(bench, bench.table_of(200_000), bench.learner), 0.6)
    yield at_most("GB of the largest job", bench.table.usage.peak, 4)


def classes(bench: Harness) -> Lines:
    data = bench.gaussians(50_000, min(1000, bench.rows(50_000) // 10))
    now, earlier = bench.command(*data, bench.learner), _earlier(bench, data, bench.learner)
    yield from _compared(now, earlier, 0.5)
    yield f"a fold's file: {now.fold_megabytes:.1f} MB"
    if earlier:
        yield at_most("ratio of its size", now.fold_megabytes / earlier.fold_megabytes, 0.25)
    yield at_most("GB of the largest job", now.usage.peak, 8)


def refit(bench: Harness) -> Lines:
    """A reviewer agrees with the run on the first rows of its audit."""
    first, out = bench.command(*bench.cifar, None), bench.scratch / "out"
    rows = pd.read_parquet(out / "scores.parquet").nsmallest(_DECISIONS, "audit_order")
    rows["decision"] = np.where(rows["flagged"], "relabel", "keep")
    rows["new_label"] = rows["suggested_label"].astype(str).where(rows["flagged"])
    decisions = bench.scratch / "decisions.csv"
    rows[["id", "decision", "new_label"]].to_csv(decisions, index=False)
    second = score(bench.cifar[0], out, "--decisions", decisions)
    yield f"the first run: {first}"
    yield f"with {len(rows)} decisions: {second}{by_rule(stages_of(out, second))}"
    yield at_most("ratio of wall time", second.wall / first.usage.wall, 0.2)
    in_review = run_call("refit_in_review", out)[1]
    yield at_most(f"in geld review, {in_review:.1f} s; ratio", in_review / first.usage.wall, 0.2)
    before, after = run_call("refit_in_python", bench.cifar[0], _DECISIONS)[1]
    yield at_most(f"in Python, {after:.1f} s after {before:.1f} s; ratio", after / before, 0.2)


def start(bench: Harness) -> Lines:
    times = [run_python("-m", "geld", "--help")[0].wall for _ in range(5)]
    yield at_most("seconds of geld --help", float(np.median(times)), 0.3)
    runs = {"embeddings": bench.npz, "a small table": bench.small_table, "a large one": bench.table}
    for name, run in runs.items():
        assert run.again
        yield at_most(f"seconds of a rerun with nothing to do, for {name}", run.again.wall, 4)


def fold_job(bench: Harness) -> Lines:
    """The CPU time of a run of nothing but fold jobs, less that of its plan and of the fits."""
    path, out = bench.cifar[0], bench.scratch / "folds"
    linear = partial(score, path, out, "--learner", "linear")
    until = ("--repeats", 2, "--", "--until", "train_fold")
    linear("--repeats", 2, "--", "--until", "precompute", "split")
    planning = linear(*until, "--dry-run")
    folds = linear(*until)
    job, fit = (folds.cpu - planning.cpu) / 12, run_call("fit", path)[1]
    yield f"12 fold jobs: {folds}; their plan alone: {planning}"
    yield f"a job, with Snakemake's work on it: {job:.2f} s CPU; its fit: {fit:.2f} s CPU"
    yield at_most("added CPU seconds", job - fit, 1)


def _ten_times(small: Run, large: Run) -> Lines:
    yield f"the smaller run: {small}"
    yield f"ten times the rows: {large}"
    yield at_most("ratio of wall time", large.usage.wall / small.usage.wall, 11)
    yield at_most("GB of the largest job", large.usage.peak, 8)


def npz_x10(bench: Harness) -> Lines:
    yield from _ten_times(bench.npz, bench.command(*bench.gaussians(500_000, 10), "linear"))


def table_x10(bench: Harness) -> Lines:
    yield from _ten_times(bench.table, bench.command(*bench.table_of(2_000_000), bench.learner))
