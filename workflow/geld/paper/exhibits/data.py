"""The sizes of the data sets (Table 2)."""

import pandas as pd

from geld.base.files import map_array
from geld.core.prepared import Rows
from geld.paper.exhibits.comparison import beside, published_of
from geld.paper.exhibits.study import ExhibitTable, Study
from geld.paper.experiments.hardness import DatasetSizes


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
