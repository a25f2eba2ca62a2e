"""The scores and the summary of a user's own data, from the evidence of its fold models."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Integers
from geld.base.text import as_text
from geld.base.version import SUMMARY_VERSION, __version__
from geld.core.bands import band_limits, trichotomy
from geld.core.ensemble import Means
from geld.core.scores import ranks
from geld.core.settings import Ensembling
from geld.core.target import Target
from geld.data.ledger import Ledger
from geld.detect.audit import audit_order
from geld.detect.cautions import cautions
from geld.detect.estimation import estimate
from geld.detect.evidence import OTHER_CLASS, SET_ASIDE, UNCHECKED, Checks, Evidence


def evidence_of(ledger: Ledger, labels: Integers, means: Means) -> Evidence:
    """From the labels of the scored rows, followed by those of the trusted ones."""
    groups, regions = (
        ledger.rows.loc[ledger.scored, name].to_numpy(np.int64) if name in ledger.rows else None
        for name in ("group", "region")
    )
    given, trusted = np.split(labels, [int(ledger.scored.sum())])
    return Evidence(given, trusted, means, groups, regions)


def assemble(
    ledger: Ledger,
    target: Target,
    evidence: Evidence,
    settings: Ensembling,
    method: dict[str, Any],
    decided: Mapping[int, str | None] | None = None,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A row for every row of the input, and the summary.

    `method` says what was trained. `decided` has the true label of each row that a person has
    settled, by its position in the input, or None for one that they dropped.
    """
    labels, means, decided = evidence.labels, evidence.means, decided or {}
    parts = target.decompose(means.mean_log_probs[: len(labels)], labels, settings.variance)
    geld = parts.geld(settings.mu)
    limits = band_limits(geld)
    checks = Checks(_truth(ledger, target, decided), audit_order(labels, method["seed"]))
    verdict = estimate(evidence, checks)
    probability, flagged, suggested = verdict.error_probability, verdict.flagged, verdict.suggested
    verified = ledger.spread(checks.truth != UNCHECKED, "boolean").fillna(False).astype(bool)
    verified.iloc[list(decided)] = True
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
        audit_order=ledger.spread(checks.order, "Int64"),
        verified=verified,
    )

    def ids_of(rows: Integers) -> list[str]:
        return as_text(ledger.rows["id"].iloc[np.flatnonzero(ledger.scored)[rows]]).tolist()

    summary = {
        "format": "summary",
        "version": SUMMARY_VERSION,
        "geld": __version__,
        "input": {"kind": ledger.kind, **ledger.source},
        "rows": len(scores),
        "scored": len(labels),
        "unscored": ledger.rows.loc[~ledger.scored, "note"].value_counts().to_dict(),
        "trusted": len(evidence.trusted_labels),
        "flagged": int(flagged.sum()),
        "noise_rate": float(verdict.noise_rate),
        "noise_rate_interval": verdict.interval and list(verdict.interval),
        "audited": verdict.audited,
        "verified": int(verified.sum()),
        "corrected": int(flagged[checks.answered].sum()),
        "warnings": [
            *cautions(evidence, verdict, target.names.tolist(), ids_of, settings.folds),
            *ledger.warnings,
        ],
        "method": method | {"mu": settings.mu, "variance": settings.variance},
        "bands": dict(zip(("easy_up_to", "hard_above"), limits, strict=True)),
        "duplicates": ledger.duplicates,
        "columns": ledger.uses,
        "class_codes": ledger.class_codes,
        **target.describe(means.out_of_fold_log_probs[: len(labels)], labels),
        "transition": verdict.transition.astype(np.float64).round(5).tolist(),
    }
    return scores, summary


def _truth(ledger: Ledger, target: Target, decided: Mapping[int, str | None]) -> Integers:
    """Of each scored row. A decision overrules the trusted set."""
    truth = np.full(len(ledger.rows), UNCHECKED)
    if "verified" in ledger.rows:
        truth[:] = ledger.rows["verified"].fillna(UNCHECKED).to_numpy(dtype=np.int64)
    codes = {name: code for code, name in enumerate(target.names.tolist())} | {None: SET_ASIDE}
    truth[list(decided)] = [codes.get(name, OTHER_CLASS) for name in decided.values()]
    return truth[ledger.scored]
