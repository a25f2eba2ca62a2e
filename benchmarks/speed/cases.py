"""The comparisons. Each yields the lines of its result."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from benchmarks.speed import inputs
from benchmarks.speed.runs import Bench, Run
from benchmarks.speed.usage import Usage, run_call, run_module

from geld.base.arrays import log_softmax
from geld.core.classes import Classes
from geld.core.predictions import Predictions, write_predictions
from geld.core.prepared import Rows
from geld.data.sides import CPU_SIDES, DEFAULT_BACKBONE

Lines = Iterator[str]


def _at_most(what: str, value: float, limit: float) -> str:
    return f"{what}: {value:.2f}, target <= {limit:g}: {'met' if value <= limit else 'MISSED'}"


def _at_least(what: str, value: float, limit: float) -> str:
    return f"{what}: {value:.2f}, target >= {limit:.4g}: {'met' if value >= limit else 'MISSED'}"


def _against_peer(bench: Bench, learner: str | None, limit: float) -> Lines:
    yield f"logistic regression and cleanlab: {bench.peer}"
    ours = bench.call("ours", learner)
    yield f"geld.score: {ours}"
    yield f"ratio of CPU time: {ours.usage.cpu / bench.peer.usage.cpu:.2f}"
    yield _at_most("ratio of wall time", ours.usage.wall / bench.peer.usage.wall, limit)
    yield _at_least("F1", ours.f1, bench.peer.f1)


def _npz(bench: Bench) -> Lines:
    yield f"geld score: {bench.npz}"
    yield _at_most("seconds", bench.npz.usage.wall, 30)


def _fold_job(bench: Bench) -> Lines:
    """The CPU time of a run of nothing but fold jobs, less that of its plan and of the fits."""
    path, out = bench.cifar[0], bench.scratch / "folds"
    score = partial(run_module, "geld", "score", path, "--out", out, "--learner", "linear")
    until = ("--repeats", 2, "--", "--until", "train_fold")
    score("--repeats", 2, "--", "--until", "precompute", "split")
    planning = score(*until, "--dry-run")[0]
    folds = score(*until)[0]
    job, fit = (folds.cpu - planning.cpu) / 12, run_call("fit", path)[1]
    yield f"12 fold jobs: {folds}; their plan alone: {planning}"
    yield f"a job, with Snakemake's work on it: {job:.2f} s CPU; its fit: {fit:.2f} s CPU"
    yield _at_most("added CPU seconds", job - fit, 1)


def _table(bench: Bench) -> Lines:
    yield f"geld score: {bench.table}"
    yield _at_most("minutes", bench.table.usage.wall / 60, 5)
    yield _at_most("GB of the largest job", bench.table.usage.peak, 4)


def _ten_times(small: Run, larger: Callable[[], Run]) -> Lines:
    yield f"the smaller run: {small}"
    large = larger()
    yield f"ten times the rows: {large}"
    yield _at_most("ratio of wall time", large.usage.wall / small.usage.wall, 12)
    yield _at_most("GB of the largest job", large.usage.peak, 8)


def _aggregation(bench: Bench) -> Lines:
    rng, n_rows, n_classes = np.random.default_rng(bench.seed), bench.rows(50_000), 30
    rows = Rows(np.arange(n_rows), Classes.numbered(n_classes))
    rows.save(bench.scratch / "rows.npz")
    files = [bench.scratch / f"m{m}.parquet" for m in range(6)]
    for m, file in enumerate(files):
        log_probs = log_softmax(rng.standard_normal((n_rows, n_classes)))
        write_predictions(file, Predictions(log_probs, rows.ids % 6 == m), rows)
    few, many = (run_call("aggregation", bench.scratch / "rows.npz", files * k)[0] for k in (5, 50))
    yield f"30 files: {few}"
    yield f"300 files: {many}"
    yield _at_most("ratio of peak memory", many.peak / few.peak, 1.05)


def _classes(bench: Bench) -> Lines:
    run = bench.on_gaussians(50_000, min(1000, bench.rows(50_000) // 10), bench.learner)
    yield f"geld score: {run}"
    yield _at_most("GB of the largest job", run.usage.peak, 8)


def _photos(bench: Bench) -> Lines:
    from geld.data.backbone import fetch_backbone

    backbone, count = bench.scratch / "backbone", max(bench.rows(128), 32)
    fetch_backbone(DEFAULT_BACKBONE, CPU_SIDES[False], backbone)
    paths = inputs.write_photos(bench.scratch, bench.data, count, bench.seed)
    whole, seconds = run_call("embedding", backbone, paths)
    ours, bare = (Usage(*seconds[name], whole.peak) for name in ("ours", "bare"))
    yield f"bare forward pass: {bare}, {count / bare.wall:.1f} images a second"
    yield f"from JPEG files: {ours}, {count / ours.wall:.1f} images a second"
    yield f"not counted: {seconds['start_up']:.1f} s for each job to import and load the backbone"
    yield _at_least("share of the bare throughput", bare.wall / ours.wall, 0.85)


CASES: dict[str, Callable[[Bench], Lines]] = {
    "linear": partial(_against_peer, learner="linear", limit=0.6),
    "default": partial(_against_peer, learner=None, limit=3),
    "npz": _npz,
    "fold-job": _fold_job,
    "aggregation": _aggregation,
    "photos": _photos,
    "table": _table,
    "npz-x10": lambda bench: _ten_times(
        bench.npz, partial(bench.on_gaussians, 500_000, 10, "linear")
    ),
    "classes": _classes,
    "table-x10": lambda bench: _ten_times(bench.table, partial(bench.on_table, 2_000_000)),
}
