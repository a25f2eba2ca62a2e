"""A simulated reviewer, and GELD's scores under the answers."""

from typing import Any

import numpy as np
import pandas as pd
from benchmarks.checks.sets import Run

from geld.base.arrays import Array, Integers
from geld.base.text import as_text
from geld.core.settings import Ensembling
from geld.detect.assembly import assemble


def answers_of(run: Run, erring: float, seed: int) -> Integers:
    """What the reviewer would say of each row: a random other class for the share `erring`."""
    rng, width = np.random.default_rng(seed), run.target.width
    slips = rng.random(len(run.true)) < erring
    return (run.true + slips * rng.integers(1, width, len(run.true))) % width


def scores_after(
    run: Run, rows: Integers, answers: Array, seed: int
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The scored rows' scores and the summary, once the `rows` among them have been checked.

    The seed draws the audit. `best_label` is encoded, like the run's labels.
    """
    scored, target = run.manifest.scored, run.target
    cells = run.manifest.rows.loc[scored, "label"]
    texts = as_text(target.decode(answers[rows], cells, run.evidence.labels)).tolist()
    decided = dict(zip(np.flatnonzero(scored)[rows].tolist(), texts, strict=True))
    method = {"seed": seed}
    scores, summary = assemble(run.manifest, target, run.evidence, Ensembling(), method, decided)
    scores = scores[scored].reset_index(drop=True)
    return scores.assign(best_label=list(target.encode(scores["best_label"], "best"))), summary


def first_by(places: "pd.Series[Any]", count: int) -> Integers:
    """The rows that come first in an order, in which a missing place comes last."""
    return np.argsort(places.to_numpy(float, na_value=np.inf), kind="stable")[:count]
