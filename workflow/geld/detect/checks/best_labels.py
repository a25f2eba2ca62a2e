"""The columns `best_label`, `best_label_probability` and `check_order`, for all rows."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.core.targets.base import Target
from geld.data.manifest import Manifest
from geld.data.samples import NO_LABEL
from geld.detect.checks.answers import Answers, encode_answers
from geld.detect.checks.order import check_order, pending_audit, spread_out
from geld.detect.checks.unlabelled import guess_labels
from geld.detect.evidence import SET_ASIDE, Evidence, Verdict


def best_label_columns(
    manifest: Manifest,
    target: Target,
    evidence: Evidence,
    answers: Answers,
    verdict: Verdict,
    decided: Mapping[int, str | None],
    written: Callable[[Array], "pd.Series[Any]"],
) -> dict[str, "pd.Series[Any]"]:
    """`decided` is as in `assemble`, and `written` writes labels as the user does."""
    rows, scored = manifest.rows, manifest.scored
    parts = [written(verdict.best).set_axis(rows.index[scored])] if scored.any() else []
    probability = manifest.spread(verdict.best_probability, float).to_numpy(copy=True)
    uncertainty = np.where(answers.checks.unchecked, verdict.uncertainty, np.nan)
    if evidence.similarity is not None and answers.checks.answered.any():
        uncertainty = spread_out(uncertainty, evidence.similarity)
    doubts = manifest.spread(uncertainty, float).to_numpy(copy=True)

    unlabelled: Mask = (rows["note"] == NO_LABEL).to_numpy()
    answered, true = encode_answers(target, {r: t for r, t in decided.items() if not scored[r]})
    guessed = unlabelled.copy()
    guessed[answered] = False
    if "suggested" in rows and guessed.any():  # The rows are a batch, which other models predict.
        parts.append(rows["suggested"][guessed])
        # The cache of an earlier version has neither column.
        beliefs = rows[guessed].reindex(columns=["suggested_probability", "suggested_doubt"])
        probability[guessed], doubts[guessed] = beliefs.to_numpy().T
    elif evidence.unlabelled is not None and guessed.any() and (answers.states != SET_ASIDE).any():
        sample, coordinates = evidence.unlabelled.sample, evidence.unlabelled.coordinates
        labelled, new = np.split(coordinates, [len(sample)])
        kept = answers.states[sample] != SET_ASIDE
        known, labels = labelled[kept], verdict.best[sample[kept]]
        if (teaching := unlabelled[answered]).any():
            known = np.vstack([known, new[(np.cumsum(unlabelled) - 1)[answered[teaching]]]])
            labels = np.concatenate([labels, true[teaching]])
        guess = guess_labels(target, known, labels, new)
        is_open = guessed[unlabelled]
        parts.append(written(guess.labels[is_open]).set_axis(rows.index[guessed]))
        probability[guessed], doubts[guessed] = guess.probability[is_open], guess.doubt[is_open]
    if len(answered):
        parts.append(written(true).set_axis(rows.index[answered]))
        probability[answered] = 1

    doubts[list(decided)] = np.nan
    pending = np.flatnonzero(scored)[pending_audit(answers.checks)]
    return {
        "best_label": _joined(parts, rows),
        "best_label_probability": pd.Series(probability, rows.index),
        "check_order": _places(doubts, pending, scored).set_axis(rows.index),
    }


def _joined(parts: list["pd.Series[Any]"], rows: pd.DataFrame) -> "pd.Series[Any]":
    if not parts:
        return rows["label"].mask(np.ones(len(rows), dtype=bool))
    joined: pd.Series[Any] = pd.concat(parts)
    return joined.reindex(rows.index)


def _places(doubts: Floats, pending: Integers, scored: Mask) -> "pd.Series[Any]":
    is_open = ~np.isnan(doubts)
    order = check_order(doubts, pending, (is_open & scored).sum() / max(is_open.sum(), 1))
    places = np.zeros(len(doubts), dtype=np.int64)
    places[order] = 1 + np.arange(len(order))
    return pd.Series(pd.arrays.IntegerArray(places, places == 0))
