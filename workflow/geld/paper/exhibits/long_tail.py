"""Which classes the hardest samples belong to (section 6.4)."""

import numpy as np
import pandas as pd

from geld.base.files import map_array
from geld.core.prepared import Rows
from geld.core.scores import read_scores
from geld.paper.evaluation.measures import top_share
from geld.paper.exhibits.comparison import method_rows
from geld.paper.exhibits.study import Entry, ExhibitTable, Study
from geld.paper.experiments.hardness import LongTail
from geld.paper.tables import mean_and_deviation

AT_EACH_END = 5


def hard_counts(study: Study[LongTail]) -> ExhibitTable:
    def measure(entry: Entry) -> pd.DataFrame:
        labels = map_array(entry.files["labels"])
        hard = top_share(read_scores(entry.files["scores"]), study.experiment.share)
        n_classes = Rows.load(entry.files["rows"]).target.width
        samples, counts = (np.bincount(labels, each, n_classes) for each in (None, hard))
        return pd.DataFrame({"class": range(n_classes), "samples": samples, "hard": counts})

    summary = study.summary(measure, ["samples", "hard"])
    shown = ends(summary)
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


def ends(summary: pd.DataFrame) -> pd.DataFrame:
    """The rows of each case's largest and smallest classes, from the largest down."""
    keys, summary = ["dataset", "noise", "learner", "method"], summary[summary["samples_mean"] > 0]
    cases = summary.groupby(keys, sort=False).ngroup()
    ordered = summary.iloc[np.lexsort((-summary["samples_mean"], cases))]
    by_case = ordered.groupby(keys)
    places = np.minimum(by_case.cumcount(), by_case.cumcount(ascending=False))
    return ordered[places < AT_EACH_END]
