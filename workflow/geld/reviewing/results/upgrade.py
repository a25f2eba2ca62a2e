"""Brings results that earlier versions wrote up to today's form, as they are read.

The files are not changed. Whatever reads them through here can count on today's keys and columns,
except for estimates that only scoring again can supply, such as `best_label`.
"""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Integers
from geld.base.seeds import Seeds
from geld.base.text import as_text

_RENAMED_FILES = {"ledger": "manifest", "reference_ledger": "reference_manifest"}


def upgrade_summary(summary: Mapping[str, Any]) -> dict[str, Any]:
    """The summary, with every key that its version lacked."""
    added: dict[str, Any] = {
        "task": "classification",
        "labels": f"in {len(summary['classes']):,} classes",
        "class_codes": {},
        "outliers": 0,
        "verified": 0,
        "corrected": 0,
        "audited": 0,
        "noise_rate_interval": None,
        "slices": [],
        "merges": [],
        "changes": None,
        "best_labels": None,
        "consistency": None,
    }
    if "accuracy" in summary:
        added["disputed"] = round((1 - summary["accuracy"]) * summary["scored"])
    found = added | dict(summary)
    found["checksums"] = {"decisions": []} | summary.get("checksums", {})
    found["config"] = _upgrade_config(summary["config"], found["task"])
    return found


def _upgrade_config(config: Mapping[str, Any], task: str) -> dict[str, Any]:
    added: dict[str, Any] = {
        "annotator": None,
        "encoding": None,
        "reference": None,
        "decisions": [],
    }
    found = added | dict(config)
    # A task with one column of labels used to take the last of several, and now refuses them.
    if task in ("classification", "regression") and isinstance(found["label"], list):
        found["label"] = next(reversed(found["label"]), None)
    return found


def upgrade_scores(scores: pd.DataFrame, summary: Mapping[str, Any]) -> pd.DataFrame:
    """The scores, with the columns that the first version lacked."""
    if "audit_order" in scores:
        return scores
    scored = scores["rank"].notna().to_numpy()
    codes = pd.Index(summary["classes"]).get_indexer(pd.Index(as_text(scores["label"][scored])))
    order = pd.Series(_first_audit_order(codes, summary["method"]["seed"]), scores.index[scored])
    added = {"verified": False, "outlier_score": np.nan, "outlier": False}
    return scores.assign(audit_order=order.astype("Int64"), **added)


def _first_audit_order(codes: Integers, seed: int) -> Integers:
    """The order in which reviews have always asked about such results. It must never change."""
    stream = zlib.crc32(np.asarray(codes, dtype="<i8").tobytes())
    return 1 + Seeds(seed).generator("audit", stream).permutation(len(codes))


def upgrade_cache(paths: Mapping[str, str]) -> dict[str, str]:
    """The files of a run's cache, under today's names."""
    return {_RENAMED_FILES.get(name, name): path for name, path in paths.items()}
