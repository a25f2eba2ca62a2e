"""The scores and the summary of a user's own data, from the evidence of its fold models."""

from typing import Any

import numpy as np
import pandas as pd

from geld.base.version import SUMMARY_VERSION, __version__
from geld.core.bands import band_limits, trichotomy
from geld.core.scores import ranks
from geld.core.settings import Ensembling
from geld.core.target import Target
from geld.data.ledger import Ledger
from geld.detect.estimation import estimate
from geld.detect.evidence import Evidence


def assemble(
    ledger: Ledger, target: Target, evidence: Evidence, settings: Ensembling, method: dict[str, Any]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A row for every row of the input, and the summary. `method` says what was trained."""
    labels, first = evidence.labels, evidence.means
    parts = target.decompose(first.mean_log_probs[: len(labels)], labels, settings.variance)
    geld = parts.geld(settings.mu)
    limits = band_limits(geld)
    verdict = estimate(evidence)
    probability, flagged, suggested = verdict.error_probability, verdict.flagged, verdict.suggested
    if "verified" in ledger.rows:
        verified = ledger.rows.loc[ledger.scored, "verified"].fillna(-1).to_numpy(dtype=np.int64)
        suggested = np.where(verified < 0, suggested, verified)
        flagged = np.where(verified < 0, flagged, verified != labels)
        probability = np.where(verified < 0, probability, flagged)
    cells = ledger.rows.loc[ledger.scored, "label"]
    if not ledger.scored.all() and cells.dtype.kind in "biu":
        cells = cells.convert_dtypes()
    scores = ledger.rows[["id", "label"]].assign(
        bias=ledger.spread(parts.bias),
        variance=ledger.spread(parts.variance),
        geld=ledger.spread(geld),
        rank=ledger.spread(ranks(geld), "Int64"),
        band=ledger.spread(trichotomy(geld, *limits), str),
        error_probability=ledger.spread(probability, float),
        flagged=ledger.spread(flagged, "boolean").fillna(False).astype(bool),
        suggested_label=ledger.spread(target.decode(suggested, cells, labels)),
        duplicate_group=ledger.rows["duplicate_group"],
        note=ledger.rows["note"],
    )
    summary = {
        "format": "summary",
        "version": SUMMARY_VERSION,
        "geld": __version__,
        "input": {"kind": ledger.kind},
        "rows": len(scores),
        "scored": len(labels),
        "unscored": ledger.rows.loc[~ledger.scored, "note"].value_counts().to_dict(),
        "trusted": len(evidence.trusted_labels),
        "flagged": int(flagged.sum()),
        "noise_rate": float(verdict.noise_rate),
        "warnings": [*verdict.warnings, *ledger.warnings],
        "method": method | {"mu": settings.mu, "variance": settings.variance},
        "bands": dict(zip(("easy_up_to", "hard_above"), limits, strict=True)),
        "duplicates": ledger.duplicates,
        "columns": [{"name": name, "use": use} for name, use in ledger.columns.items()],
        **target.describe(first.out_of_fold_log_probs[: len(labels)], labels),
        "transition": verdict.transition.astype(np.float64).round(5).tolist(),
    }
    return scores, summary
