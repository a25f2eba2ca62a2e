"""Tables of the samples that are hard without being wrong (sections 6.2 to 6.4)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats
from geld.base.files import map_array
from geld.core.prepared import Rows
from geld.core.scores import read_scores
from geld.paper.evaluation.measures import overlap, top_share
from geld.paper.evaluation.truth import Truth
from geld.paper.exhibits.comparison import beside, method_rows, methods_by_settings, published_of
from geld.paper.exhibits.study import Entry, Study
from geld.paper.experiments.hardness import DatasetSizes, LongTail, SmallMargins, Uncertainty
from geld.paper.tables import ExhibitTable, mean_and_deviation

AT_EACH_END = 5


def sizes(study: Study[DatasetSizes]) -> ExhibitTable:
    published = published_of(study)
    exact, readable = [], []
    for entry in study.entries:
        features, title = map_array(entry.files["features"]), entry.titles["dataset"]
        counts = {
            "Dimensions": features[0].size,
            "Classes": Rows.load(entry.files["rows"]).target.width,
            "Instances": len(features),
        }
        theirs = {name: published.value((title, name, "")) for name in counts}
        exact.append(entry.names | {name.lower(): count for name, count in counts.items()})
        exact[-1] |= {f"published_{name.lower()}": each for name, each in theirs.items() if each}
        readable.append(
            {"Data set": title} | {n: beside(str(counts[n]), theirs[n]) for n in counts}
        )
    return ExhibitTable(pd.DataFrame(exact), pd.DataFrame(readable))


def small_margins(study: Study[SmallMargins]) -> ExhibitTable:
    return _overlap_table(study, lambda entry: -map_array(entry.files["margins"]))


def uncertainty(study: Study[Uncertainty]) -> ExhibitTable:
    return _overlap_table(study, disagreement)


def disagreement(entry: Entry) -> Floats:
    values = Truth.load(entry.files["truth"]).uncertainty
    assert values is not None
    return values


def share_title(share: float) -> str:
    return f"v = {100 * share:g}%"


def _overlap_table(study: Study[Any], hardness: Callable[[Entry], Floats]) -> ExhibitTable:
    def measure(entry: Entry) -> pd.DataFrame:
        scores, truth = read_scores(entry.files["scores"]), hardness(entry)
        shares = study.experiment.shares
        return pd.DataFrame({"v": shares, "f1": [overlap(scores, truth, v) for v in shares]})

    summary = study.summary(measure, ["f1"])
    return methods_by_settings(summary, study, "f1", summary["v"].map(share_title))


def hard_counts(study: Study[LongTail]) -> ExhibitTable:
    def measure(entry: Entry) -> pd.DataFrame:
        labels = map_array(entry.files["labels"])
        hard = top_share(read_scores(entry.files["scores"]), study.experiment.share)
        n_classes = Rows.load(entry.files["rows"]).target.width
        samples, counts = (np.bincount(labels, each, n_classes) for each in (None, hard))
        return pd.DataFrame({"class": range(n_classes), "samples": samples, "hard": counts})

    summary = study.summary(measure, ["samples", "hard"])
    shown = head_and_tail(summary)
    readable = pd.DataFrame(
        {
            "Data set": shown["dataset"].map(study.titles("dataset")),
            "Noise": shown["noise"].map(study.titles("noise")),
            "Class": shown["class"].astype(str),
            "Samples": shown["samples_mean"].map("{:.0f}".format),
            "method": method_rows(shown, study.titles("method")),
            "hard": mean_and_deviation(shown, "hard", 0),
        }
    )
    keys = ["Data set", "Noise", "Class", "Samples"]
    wide = readable.pivot_table("hard", keys, "method", aggfunc=" / ".join, sort=False)
    return ExhibitTable(summary, wide.reset_index())


def head_and_tail(summary: pd.DataFrame) -> pd.DataFrame:
    """The rows of each case's largest and smallest classes, from the largest down."""
    keys, summary = ["dataset", "noise", "learner", "method"], summary[summary["samples_mean"] > 0]
    cases = summary.groupby(keys, sort=False).ngroup()
    ordered = summary.iloc[np.lexsort((-summary["samples_mean"], cases))]
    by_case = ordered.groupby(keys)
    places = np.minimum(by_case.cumcount(), by_case.cumcount(ascending=False))
    return ordered[places < AT_EACH_END]
