"""Training time, from Snakemake's benchmark files (Table 6)."""

import heapq
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from geld.paper.exhibits.comparison import method_rows, published_of
from geld.paper.exhibits.study import Entry, Study
from geld.paper.experiments.detection import Timing
from geld.paper.tables import ExhibitTable, mean_and_deviation


def times(study: Study[Timing]) -> ExhibitTable:
    summary = study.summary(
        lambda entry: _measure(entry, study.experiment.workers), ["seconds", "projected"]
    )
    projected = summary.pop("projected_mean") > 0
    summary = summary.drop(columns="projected_std").assign(projected=projected)
    datasets, methods = (summary[key].map(study.titles(key)) for key in ("dataset", "method"))
    readable = pd.DataFrame(
        {
            "Data set": datasets,
            "Noise": summary["noise"].map(study.titles("noise")),
            "Method": method_rows(summary, study.titles("method")),
            "Workers": summary["workers"].astype(str),
            "Seconds": mean_and_deviation(summary, "seconds", 1),
            "Hours": (summary["seconds_mean"] / 3600).map("{:.3f}".format),
            "Basis": projected.map({True: "projected", False: "measured"}),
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


def most_at_once(ends: Sequence[float], seconds: Sequence[float]) -> int:
    """The most jobs that were running halfway through one of them."""
    spans = [(end - duration, end) for end, duration in zip(ends, seconds, strict=True)]
    middles = ((start + end) / 2 for start, end in spans)
    return max(sum(start <= moment <= end for start, end in spans) for moment in middles)


def _measure(entry: Entry, workers: Iterable[int]) -> pd.DataFrame:
    """The time on each number of workers. Jobs run in stages that wait for one another."""
    stages = entry.files["times"]
    seconds = [[float(pd.read_csv(file, sep="\t")["s"].mean()) for file in each] for each in stages]
    ends = [Path(file).stat().st_mtime for stage in stages for file in stage]
    used = most_at_once(ends, [duration for stage in seconds for duration in stage])
    return pd.DataFrame(
        {
            "workers": count,
            "seconds": sum(makespan(stage, count) for stage in seconds),
            "projected": float(count > used),
        }
        for count in (workers if len(ends) > 1 else [1])
    )
