"""How well a ranking finds the corrupted samples (section 6.1)."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Integers, Mask
from geld.base.errors import GeldError
from geld.core.measure import bias_and_variance
from geld.paper.evaluation.truth import Truth
from geld.paper.methods.base import Record
from geld.paper.methods.geld import Geld

SETTING = ["dataset", "noise", "learner"]
DETECTION_MEASURES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}
MODEL_MEASURES = {
    "corrupted": "Corrupted (%)",
    "accuracy_given": "Held-out accuracy, given labels (%)",
    "accuracy_true": "Held-out accuracy, true labels (%)",
    "bias": "Mean bias",
    "variance": "Mean variance",
}


def flagged(scores: Floats, n_flagged: int) -> Floats:
    """1 for the `n_flagged` highest scores, and else 0.

    Samples that tie at the cut share the places left, so that the order of the rows never counts.
    """
    cut = np.partition(scores, -n_flagged)[-n_flagged]
    above, tied = scores > cut, scores == cut
    shares: Floats = above + tied * (n_flagged - above.sum()) / tied.sum()
    return shares


def top_share(scores: Floats, share: float) -> Floats:
    return flagged(scores, max(round(share * len(scores)), 1))


def expected_hits(scores: Floats, corrupted: Mask, n_flagged: int) -> float:
    """How many of the `n_flagged` highest scores are corrupted."""
    return float(flagged(scores, n_flagged) @ corrupted)


def overlap(scores: Floats, truth: Floats, share: float) -> float:
    """The F1 in percent, at r = 1, of finding that share of samples with the highest `truth`."""
    wanted = top_share(truth, share)
    return float(100 * (top_share(scores, share) @ wanted) / wanted.sum())


def detection(scores: Floats, corrupted: Mask, ratios: Iterable[float]) -> pd.DataFrame:
    """Precision, recall and F1 in percent when the top N·v·r are flagged, a row for each r.

    N·v is the number of samples that really are corrupted, not its expectation.
    """
    n_corrupted = int(corrupted.sum())
    if not n_corrupted:
        raise GeldError("the noise corrupted no sample, so there is none to find. Raise its rate.")
    rows = []
    for r in ratios:
        n_flagged = min(max(round(n_corrupted * r), 1), len(scores))
        hits = 100 * expected_hits(scores, corrupted, n_flagged)
        f1 = 2 * hits / (n_flagged + n_corrupted)
        rows.append({"r": r, "f1": f1, "precision": hits / n_flagged, "recall": hits / n_corrupted})
    return pd.DataFrame(rows)


def f1_ceiling(r: Floats) -> Floats:
    """The F1 of a perfect ranking, in percent."""
    ceiling: Floats = 200 * np.minimum(r, 1) / (1 + r)
    return ceiling


def model_quality(method: Geld, record: Record, labels: Integers, truth: Truth) -> pd.DataFrame:
    """One row of `MODEL_MEASURES` for the fold models behind a GELD score."""
    predicted = record["out_of_fold_log_probs"].argmax(axis=1)
    parts = bias_and_variance(record["mean_log_probs"], labels, method.variance)
    values = {
        "corrupted": 100 * truth.corrupted,
        "accuracy_given": 100 * (predicted == labels),
        "accuracy_true": 100 * (predicted == truth.labels),
        "bias": parts.bias,
        "variance": parts.variance,
    }
    return pd.DataFrame(values).mean().to_frame().T


def over_trials(
    cases: Iterable[Mapping[str, Any]], results: Iterable[pd.DataFrame], measures: Iterable[str]
) -> pd.DataFrame:
    """Mean and sample deviation of each measure, over the cases that differ only in `trial`."""
    measures = list(measures)
    table = pd.concat(
        pd.DataFrame(case, index=result.index).join(result)
        for case, result in zip(cases, results, strict=True)
    )
    keys = [column for column in table.columns if column not in ("trial", *measures)]
    groups = table.groupby(keys, sort=False)
    summary = groups[measures].agg(["mean", "std"])
    summary.columns = pd.Index([f"{name}_{part}" for name in measures for part in ("mean", "std")])
    summary.insert(0, "trials", groups.size())
    return summary.reset_index()
