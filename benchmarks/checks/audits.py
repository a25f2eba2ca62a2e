"""What random checks teach and measure, on real wrong labels and on clean ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from benchmarks.checks.reviewer import first_by, scores_after
from benchmarks.checks.sets import Run
from sklearn.metrics import average_precision_score

from geld.detect.checks.audit import FIRST_ROUND, USUAL_ROWS, Audit, audit_order
from geld.detect.noise.estimation import estimate_noise


def random_checks(run: Run, seeds: int) -> Iterator[dict[str, Any]]:
    """An audit of 200 rows, judged on the other rows. All figures are percentages."""
    labels, true = run.evidence.labels, run.true
    wrong = labels != true
    for seed in range(seeds):
        rows = np.argsort(audit_order(labels, seed))[:USUAL_ROWS]
        scores, summary = scores_after(run, rows, true, seed)
        others, best = ~scores["verified"].to_numpy(), scores["best_label"].to_numpy()
        changed, stated = others & (best != labels), summary["best_labels"]
        right = 100 * np.mean((best == true)[changed]) if changed.any() else np.nan
        yield {
            "AP": 100 * average_precision_score(wrong[others], scores["error_probability"][others]),
            "removed": 100 - 100 * np.sum((best != true)[others]) / wrong[others].sum(),
            "changes right": right,
            "stated right, off by": abs(100 * (stated["share_right"] or 0) - right),
            "stated left, off by": abs(100 * stated["errors_left"] / np.sum(best != true) - 100),
        }


def intervals(run: Run, count: int = 1000) -> Iterator[dict[str, Any]]:
    """How often the interval of an audit covers the true rate, and its width, in percent."""
    wrong, rng = run.evidence.labels != run.true, np.random.default_rng(0)
    chance = estimate_noise(run.evidence).error_probability
    for _ in range(count):
        order, line = rng.permutation(len(wrong)), {}
        for size in (FIRST_ROUND, USUAL_ROWS):
            answered = order < size
            low, high = Audit(np.flatnonzero(answered), 0).rate(chance, wrong, answered)[1]
            line[f"{size} rows, covered"] = 100 * float(low <= wrong.mean() <= high)
            line[f"{size} rows, width"] = 100 * (high - low)
        yield line


def clean_labels(run: Run, seeds: int) -> Iterator[dict[str, Any]]:
    """Percentages of the rows, where every label is right, before and after 100 checks."""
    labels = run.evidence.labels
    for seed in range(seeds):
        before, _ = scores_after(run, np.arange(0), labels, seed)
        after, _ = scores_after(run, first_by(before["check_order"], FIRST_ROUND), labels, seed)
        yield {
            "changed before": 100 * np.mean(before["best_label"] != labels),
            "changed after": 100 * np.mean(after["best_label"] != labels),
            "flagged before": 100 * before["flagged"].mean(),
            "flagged after": 100 * after["flagged"].mean(),
        }
