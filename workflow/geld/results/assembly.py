"""The scores and the summary of a user's own data, from the evidence of its fold models."""

from typing import Any

import numpy as np
import pandas as pd

from geld import __version__
from geld.arrays import Array, Integers
from geld.bands import band_limits, trichotomy
from geld.estimate import estimate
from geld.estimate.evidence import Evidence
from geld.measure import bias_and_variance
from geld.methods.geld import Ensembling
from geld.results.folder import FORMAT_VERSION
from geld.results.ledger import Ledger
from geld.scores import ranks


def assemble(
    ledger: Ledger, classes: Array, evidence: Evidence, settings: Ensembling, method: dict[str, Any]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A row for every row of the input, and the summary. `method` says what was trained."""
    labels, first = evidence.labels, evidence.rounds[0]
    parts = bias_and_variance(first.mean_log_probs[: len(labels)], labels, settings.variance)
    geld = parts.geld(settings.mu)
    limits = band_limits(geld)
    verdict = estimate(evidence)
    probability, flagged, suggested = verdict.error_probability, verdict.flagged, verdict.suggested
    if "verified" in ledger.rows:
        verified = ledger.rows.loc[ledger.scored, "verified"].fillna(-1).to_numpy(dtype=np.int64)
        suggested = np.where(verified < 0, suggested, verified)
        flagged = np.where(verified < 0, flagged, verified != labels)
        probability = np.where(verified < 0, probability, flagged)
    # A class is written as its first row has it, which keeps the type of the user's labels.
    as_written = ledger.rows.loc[ledger.scored, "label"].iloc[
        np.unique(labels, return_index=True)[1]
    ]
    if not ledger.scored.all() and as_written.dtype.kind in "biu":
        as_written = as_written.convert_dtypes()
    scores = ledger.rows[["id", "label"]].assign(
        bias=ledger.spread(parts.bias),
        variance=ledger.spread(parts.variance),
        geld=ledger.spread(geld),
        rank=ledger.spread(ranks(geld), "Int64"),
        band=ledger.spread(trichotomy(geld, *limits), str),
        error_probability=ledger.spread(probability, float),
        flagged=ledger.spread(flagged, "boolean").fillna(False).astype(bool),
        suggested_label=ledger.spread(as_written.iloc[suggested]),
        duplicate_group=ledger.rows["duplicate_group"],
        note=ledger.rows["note"],
    )
    predicted = first.out_of_fold_log_probs[: len(labels)].argmax(axis=1)
    summary = {
        "format": "summary",
        "version": FORMAT_VERSION,
        "geld": __version__,
        "input": {"kind": ledger.kind},
        "rows": len(scores),
        "scored": len(labels),
        "unscored": ledger.rows.loc[~ledger.scored, "note"].value_counts().to_dict(),
        "trusted": len(evidence.trusted_labels),
        "flagged": int(flagged.sum()),
        "noise_rate": float(verdict.noise_rate),
        "accuracy": float((predicted == labels).mean()),
        "warnings": [*verdict.warnings, *ledger.warnings],
        "method": method | {"mu": settings.mu, "variance": settings.variance},
        "bands": dict(zip(("easy_up_to", "hard_above"), limits, strict=True)),
        "duplicates": ledger.duplicates,
        "columns": [{"name": name, "use": use} for name, use in ledger.columns.items()],
        "classes": classes.tolist(),
        "class_counts": np.bincount(labels).tolist(),
        "confusions": _confusions(classes, labels, predicted),
        "transition": verdict.transition.astype(np.float64).round(5).tolist(),
    }
    return scores, summary


def _confusions(classes: Array, labels: Integers, predicted: Integers) -> list[dict[str, Any]]:
    pairs = (labels * len(classes) + predicted)[labels != predicted]
    pairs, counts = np.unique(pairs, return_counts=True)
    distinct = np.stack(np.divmod(pairs, len(classes)), axis=1)
    return [
        {
            "label": str(classes[distinct[at, 0]]),
            "predicted": str(classes[distinct[at, 1]]),
            "count": int(counts[at]),
        }
        for at in np.argsort(-counts, kind="stable")[:20]
    ]
