"""The comparisons. Each yields the lines of its result."""

from collections.abc import Callable
from functools import partial

import numpy as np
from benchmarks.speed import commands, inputs
from benchmarks.speed.growth import WORK
from benchmarks.speed.precision import precision
from benchmarks.speed.runs import Harness
from benchmarks.speed.usage import Usage, run_call, run_python
from benchmarks.speed.verdicts import NO_EARLIER, Lines, at_least, at_most

from geld.base.arrays import log_softmax
from geld.core.predictions import Predictions, write_predictions
from geld.core.prepared import Rows
from geld.core.targets.classification.target import ClassificationTarget
from geld.data.backbones.runners import DEFAULT_BACKBONE
from geld.steps.survey import CPU_SIZES

_EARLIER_SIDES = {False: 140, True: 98}
_FETCH_EARLIER = (
    "import sys, pathlib; from geld.backbone import fetch_backbone; "
    "fetch_backbone(sys.argv[1], int(sys.argv[2]), pathlib.Path(sys.argv[3]))"
)


def _against_peer(bench: Harness, learner: str | None, limit: float) -> Lines:
    yield f"logistic regression and cleanlab: {bench.peer}"
    ours = bench.call("ours", learner)
    yield f"geld.score: {ours}"
    yield f"ratio of CPU time: {ours.usage.cpu / bench.peer.usage.cpu:.2f}"
    yield at_most("ratio of wall time", ours.usage.wall / bench.peer.usage.wall, limit)
    yield at_least("F1", ours.f1, bench.peer.f1)


def _aggregation(bench: Harness) -> Lines:
    rng, n_rows, n_classes = np.random.default_rng(bench.seed), bench.rows(50_000), 30
    rows = Rows(np.arange(n_rows), ClassificationTarget.numbered(n_classes))
    rows.save(bench.scratch / "rows.npz")
    files = [bench.scratch / f"m{m}.parquet" for m in range(6)]
    for m, file in enumerate(files):
        log_probs = log_softmax(rng.standard_normal((n_rows, n_classes)))
        write_predictions(file, Predictions(log_probs, rows.ids % 6 == m), rows)
    few, many = (run_call("aggregation", bench.scratch / "rows.npz", files * k)[0] for k in (5, 50))
    yield f"30 files: {few}"
    yield f"300 files: {many}"
    yield at_most("ratio of peak memory", many.peak / few.peak, 1.05)


def _decompose(bench: Harness) -> Lines:
    n_rows = bench.rows(200_000)
    usage, each = run_call("decomposition", n_rows, 5000, bench.seed)
    yield f"three models of {n_rows:,} x 5,000: {usage}"
    yield at_most("bytes for each row and class", each, 16)
    yield at_most("GB", usage.peak, 16)


def _embedding(bench: Harness, *, small: bool) -> Lines:
    from geld.data.backbones.images import fetch_backbone

    side, count = CPU_SIZES[small], max(bench.rows(256 if small else 128), 32)
    backbone = bench.scratch / f"backbone-{side}"
    fetch_backbone(DEFAULT_BACKBONE, side, backbone)
    if small:
        paths = inputs.write_small_images(bench.scratch, bench.data, count)
    else:
        paths = inputs.write_photos(bench.scratch, bench.data, count, bench.seed)
    whole, seconds = run_call("embedding", backbone, paths)
    ours, bare = (Usage(*seconds[name], whole.peak) for name in ("ours", "bare"))
    yield f"bare forward pass at {side} px: {bare}, {count / bare.wall:.1f} images a second"
    yield f"from files: {ours}, {count / ours.wall:.1f} images a second"
    yield f"not counted: {seconds['start_up']:.1f} s for each job to import and load the backbone"
    if not bench.earlier:
        yield NO_EARLIER
        return
    backbone = bench.scratch / f"earlier-backbone-{side}"
    run_python(
        "-c",
        _FETCH_EARLIER,
        DEFAULT_BACKBONE,
        _EARLIER_SIDES[small],
        backbone,
        checkout=bench.earlier,
    )
    wall, _ = run_call("embedding", backbone, paths, checkout=bench.earlier)[1]["ours"]
    yield f"the earlier release: {count / wall:.1f} images a second"
    yield at_least("ratio of the rates", wall / ours.wall, 2)


def _growth(bench: Harness) -> Lines:
    for name, (full, _) in WORK.items():
        n_rows = max(bench.rows(full), 200)
        small, large = (
            Usage(*run_call("growth", name, n, bench.seed)[1]) for n in (n_rows, 10 * n_rows)
        )
        yield f"{name}, {n_rows:,} rows: {small}; ten times as many: {large}"
        yield at_most("  ratio of wall time", large.wall / small.wall, 11)
        yield at_most("  ratio of memory", large.peak / max(small.peak, 1e-3), 11)


TARGETS: dict[str, Callable[[Harness], Lines]] = {
    "default": partial(_against_peer, learner=None, limit=1),
    "linear": partial(_against_peer, learner="linear", limit=0.4),
    "npz": commands.npz,
    "small-table": commands.small_table,
    "small-images": partial(_embedding, small=True),
    "photos": partial(_embedding, small=False),
    "table": commands.table,
    "classes": commands.classes,
    "decompose": _decompose,
    "refit": commands.refit,
    "start": commands.start,
}
CASES = TARGETS | {
    "precision": precision,
    "growth": _growth,
    "fold-job": commands.fold_job,
    "aggregation": _aggregation,
    "npz-x10": commands.npz_x10,
    "table-x10": commands.table_x10,
}
