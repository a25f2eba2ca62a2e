"""Tables of how well the methods find the samples that are hardest by a ground truth."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from geld.base.arrays import Floats
from geld.base.files import map_array
from geld.core.scores import read_scores
from geld.paper.evaluation.measures import overlap
from geld.paper.evaluation.truth import Truth
from geld.paper.exhibits.comparison import methods_by_settings
from geld.paper.exhibits.study import Entry, ExhibitTable, Study
from geld.paper.experiments.hardness import SmallMargins, Uncertainty


def small_margins(study: Study[SmallMargins]) -> ExhibitTable:
    return _table(study, lambda entry: -map_array(entry.files["margins"]))


def uncertainty(study: Study[Uncertainty]) -> ExhibitTable:
    return _table(study, disagreement)


def disagreement(entry: Entry) -> Floats:
    values = Truth.load(entry.files["truth"]).uncertainty
    assert values is not None
    return values


def share_title(share: float) -> str:
    return f"v = {100 * share:g}%"


def _table(study: Study[Any], hardness: Callable[[Entry], Floats]) -> ExhibitTable:
    def measure(entry: Entry) -> pd.DataFrame:
        scores, truth, shares = (
            read_scores(entry.files["scores"]),
            hardness(entry),
            study.experiment.shares,
        )
        return pd.DataFrame({"v": shares, "f1": [overlap(scores, truth, v) for v in shares]})

    summary = study.summary(measure, ["f1"])
    return methods_by_settings(summary, study, "f1", summary["v"].map(share_title))
