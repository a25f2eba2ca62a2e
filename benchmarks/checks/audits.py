"""What random checks teach and measure, on real wrong labels and on clean ones."""

import numpy as np
import pandas as pd
from benchmarks.checks.contenders import first_by
from benchmarks.measures import REAL_NOISE_MEANS, average_precision, means_by, with_means
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.runs import Run, train
from benchmarks.sets import REAL_NOISE, load

from geld.detect.checks.audit import FIRST_ROUND, USUAL_ROWS, Audit, audit_order

_SEEDS, _INTERVALS = 4, 1000


def measure(bench: Bench) -> Rows:
    for name in ["labelme-crowd"] if bench.quick else REAL_NOISE:
        data = load(bench.data, name)
        run, clean = train(data, bench), train(data.cleaned(), bench)
        found = {
            "audit": [_audit(run, seed) for seed in range(1 if bench.quick else _SEEDS)],
            "audit-intervals": [_intervals(run)],
            "audit-clean": [_clean_labels(clean)],
        }
        for table, rows in found.items():
            yield from ({"table": table, "Set": name, **row} for row in rows)


def _audit(run: Run, seed: int) -> dict[str, float]:
    """What the first 200 rows of an audit do for the other rows."""
    labels, true, wrong = run.data.labels, run.data.true, run.data.wrong
    scores = run.scores(np.argsort(audit_order(labels, seed))[:USUAL_ROWS], seed=seed)
    others, best = ~scores["verified"].to_numpy(), scores["best_label"].to_numpy()
    changed, stated = others & (best != labels), scores.attrs["best_labels"]
    right = 100 * np.mean((best == true)[changed]) if changed.any() else np.nan
    return {
        "AP": average_precision(wrong[others], scores["error_probability"][others]),
        "Errors removed": 100 - 100 * np.sum((best != true)[others]) / wrong[others].sum(),
        "Changes that are right": right,
        "`share_right` is off by": abs(100 * (stated["share_right"] or 0) - right),
        "`errors_left` is off by": abs(100 * stated["errors_left"] / np.sum(best != true) - 100),
    }


def _intervals(run: Run) -> dict[str, float]:
    """How often the interval of an audit covers the true rate, and how wide it is."""
    wrong, rng, found = run.data.wrong, np.random.default_rng(0), {}
    probability = run.scores()["error_probability"].to_numpy()
    for size in (FIRST_ROUND, USUAL_ROWS):
        samples = (rng.permutation(len(wrong)) < size for _ in range(_INTERVALS))
        low, high = np.transpose(
            [Audit(np.flatnonzero(each), 0).rate(probability, wrong, each)[1] for each in samples]
        )
        found[f"{size} rows: covered"] = 100 * np.mean(
            (low <= wrong.mean()) & (wrong.mean() <= high)
        )
        found[f"{size} rows: width"] = 100 * np.mean(high - low)
    return found


def _clean_labels(run: Run) -> dict[str, float]:
    """The false flags and changes where every label is right, before and after 100 checks."""
    before = run.scores()
    after = run.scores(first_by(before["check_order"], FIRST_ROUND))
    return {
        "Flagged before": 100 * before["flagged"].mean(),
        "Flagged after": 100 * after["flagged"].mean(),
        "Changed before": 100 * np.mean(before["best_label"] != run.data.labels),
        "Changed after": 100 * np.mean(after["best_label"] != run.data.labels),
    }


def tables(rows: pd.DataFrame) -> Tables:
    found = {}
    for name, own in rows.groupby("table"):
        means = means_by(own, "Set")
        found[name] = with_means(means, REAL_NOISE_MEANS)
    return found
