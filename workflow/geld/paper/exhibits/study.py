"""An experiment with its cases and their files: all that a table or a figure is made from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import pandas as pd

from geld.base.settings import restore
from geld.paper.evaluation.measures import over_trials
from geld.paper.experiments import AnyExperiment
from geld.paper.experiments.base import Exhibit
from geld.paper.methods import AnyMethod

_Kind = TypeVar("_Kind", bound=Exhibit)


@dataclass(frozen=True)
class Entry:
    """One case or, in an experiment without methods, one data set."""

    names: dict[str, Any]
    titles: dict[str, str]
    files: dict[str, Any] = field(default_factory=dict)
    method: dict[str, Any] = field(default_factory=dict)
    has_own_learner: bool = False
    noise: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Study(Generic[_Kind]):
    experiment: _Kind
    entries: list[Entry]

    @staticmethod
    def restore(values: Mapping[str, Any], inputs: Sequence[str]) -> "Study[Any]":
        """`inputs` are its files as the job has them, which may be copies from a remote storage."""
        prefix = _common_prefix(values["entries"], inputs)

        def located(files: str | list[Any]) -> str | list[Any]:
            return prefix + files if isinstance(files, str) else list(map(located, files))

        entries = [
            Entry(**entry | {"files": {key: located(each) for key, each in entry["files"].items()}})
            for entry in values["entries"]
        ]
        return Study(restore(AnyExperiment, values["experiment"]), entries)

    def titles(self, section: str) -> dict[str, str]:
        """The titles of the data sets, noises or methods, by name."""
        return {entry.names[section]: entry.titles[section] for entry in self.entries}

    def variants(self) -> dict[str, str]:
        """What decides each method's colour, by name."""
        settings = {entry.names["method"]: entry.method for entry in self.entries}
        return {name: restore(AnyMethod, each).variant for name, each in settings.items()}

    def summary(
        self, measure: Callable[[Entry], pd.DataFrame], columns: Iterable[str]
    ) -> pd.DataFrame:
        """The mean and deviation of those columns of each case's measurements."""
        names = [entry.names for entry in self.entries]
        return over_trials(names, map(measure, self.entries), columns)


def _common_prefix(entries: list[dict[str, Any]], inputs: Sequence[str]) -> str:
    """What Snakemake has put before the planned paths: the folder of its local copies, if any."""
    planned = next(iter(entries[0]["files"].values()))
    while not isinstance(planned, str):
        planned = planned[-1]
    return next(file.removesuffix(planned) for file in inputs if file.endswith(planned))
