"""The methods' training times, from the processor time that each job has recorded (Table 6)."""

import heapq
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from geld.paper.exhibits.comparison import method_rows, published_of
from geld.paper.exhibits.study import Entry, Study
from geld.paper.experiments.detection import Timing
from geld.paper.tables import ExhibitTable, mean_and_deviation


def times(study: Study[Timing]) -> ExhibitTable:
    summary = study.summary(lambda entry: _measure(entry, study.experiment.workers), ["seconds"])
    summary["projected"] = summary["workers"] > 1
    datasets, methods = (summary[key].map(study.titles(key)) for key in ("dataset", "method"))
    readable = pd.DataFrame(
        {
            "Data set": datasets,
            "Noise": summary["noise"].map(study.titles("noise")),
            "Method": method_rows(summary, study.titles("method")),
            "Workers": summary["workers"].astype(str),
            "Seconds": mean_and_deviation(summary, "seconds", 1),
            "Hours": (summary["seconds_mean"] / 3600).map("{:.3f}".format),
            "Basis": summary["projected"].map({True: "projected", False: "measured"}),
        }
    )
    if published := published_of(study):
        cells = zip(datasets, readable["Workers"], methods, strict=True)
        summary["published"] = [published.value(cell) for cell in cells]
        readable["Hours"] += summary["published"].map(lambda value: value and f" [{value}]")
    return ExhibitTable(summary, readable)


def makespan(seconds: Iterable[float], workers: int) -> float:
    """When the last job ends, if each goes in turn to the worker that is free first."""
    free = [0.0] * workers
    for duration in seconds:
        heapq.heapreplace(free, free[0] + duration)
    return max(free)


def _measure(entry: Entry, workers: Iterable[int]) -> pd.DataFrame:
    """The time on each number of workers. Jobs run in stages that wait for one another."""
    stages = [[float(Path(file).read_bytes()) for file in each] for each in entry.files["times"]]
    has_several_jobs = sum(map(len, stages)) > 1
    return pd.DataFrame(
        {"workers": count, "seconds": sum(makespan(stage, count) for stage in stages)}
        for count in (workers if has_several_jobs else [1])
    )
