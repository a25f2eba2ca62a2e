"""The config of a run: named components, and experiments that combine them."""

from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from geld.datasets import AnyDataset
from geld.errors import suggest
from geld.learners import AnyLearner
from geld.learners.base import Device
from geld.methods import AnyMethod
from geld.noise import AnyNoise
from geld.settings import Count, LocalPath, SettingError, Settings

_Item = TypeVar("_Item")


def _distinct(items: tuple[Any, ...]) -> tuple[Any, ...]:
    if not items:
        raise ValueError("is empty. Give at least one value.")
    for position, item in enumerate(items):
        if item in items[:position]:
            raise ValueError(f"has {item!r} twice. Remove one.")
    return items


Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,79}$")]
"""Names become parts of paths and cells of tables."""

Several = Annotated[
    tuple[_Item, ...],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(_distinct),
]

SECTIONS: dict[str, dict[str, Any]] = {
    section: {kind.model_fields["kind"].default: kind for kind in get_args(get_args(union)[0])}
    for section, union in {
        "datasets": AnyDataset,
        "noises": AnyNoise,
        "learners": AnyLearner,
        "methods": AnyMethod,
    }.items()
}
"""The class of each kind, by section."""


class Experiment(Settings):
    """How well each method finds each noise in each data set with each learner (section 6.1)."""

    datasets: Several[Name]
    """Names from the section `datasets`. A kind stands for itself with its default settings."""
    noises: Several[Name]
    """Names from `noises`, or kinds."""
    learners: Several[Name]
    """Names from `learners`, or kinds."""
    methods: Several[Name] = ("geld", "loss", "ave_loss")
    """Names from `methods`, or kinds."""
    trials: Count = 3
    """How often to repeat everything, with new noise, splits and initial weights."""
    r: Several[Annotated[float, Field(gt=0)]] = (0.8, 0.9, 1.0, 1.1, 1.2)
    """Flag r times as many samples as are corrupted."""


class Config(Settings):
    """The config of a GELD run."""

    name: Name = "default"
    """Results go to `results/<name>`. A file given with `--configfile` is named by its stem."""
    output: LocalPath | None = None
    """Another folder for the results."""
    seed: Annotated[int, Field(ge=0)] = 0
    """The root of all random streams."""
    device: Device = "auto"
    """Where PyTorch learners train. `auto` takes a GPU if there is one."""
    threads: Count = 1
    """The cores of each training job."""
    datasets: dict[Name, AnyDataset] = Field(default_factory=dict)
    """Data sets, by name."""
    noises: dict[Name, AnyNoise] = Field(default_factory=dict)
    """Kinds and amounts of noise, by name."""
    learners: dict[Name, AnyLearner] = Field(default_factory=dict)
    """Learners, by name."""
    methods: dict[Name, AnyMethod] = Field(default_factory=dict)
    """Scoring methods, by name."""
    experiments: Annotated[dict[Name, Experiment], Field(min_length=1)]
    """What to run. Each one makes a figure and a table under its name."""

    @property
    def folder(self) -> Path:
        return self.output or Path("results", self.name)

    @model_validator(mode="before")
    @classmethod
    def _fill_in_kinds(cls, values: Any) -> Any:
        """An entry that is named after a kind needs no `kind`, nor any entry if it sets nothing."""
        if not isinstance(values, Mapping):
            return values
        values = dict(values)
        for section, kinds in SECTIONS.items():
            entries = values.get(section) or {}
            if isinstance(entries, Mapping):
                values[section] = entries = dict(entries)
                for name in kinds.keys() & {*entries, *_mentions(values, section)}:
                    if isinstance(entry := entries.get(name) or {}, Mapping):
                        entries[name] = {"kind": name, **entry}
        return values

    @model_validator(mode="after")
    def _check_experiments(self) -> Self:
        for title, experiment in self.experiments.items():
            for section, kinds in SECTIONS.items():
                for name in getattr(experiment, section):
                    self._check_entry(f"experiments.{title}.{section}", section, name, kinds)
            self._check_combinations(f"experiments.{title}", experiment)
        return self

    def _check_entry(self, key: str, section: str, name: str, kinds: Mapping[str, Any]) -> None:
        entries = getattr(self, section)
        if name not in entries:
            raise SettingError(key, f"'{name}' is not defined. {suggest(name, entries | kinds)}")
        for setting, files in entries[name].local_files().items():
            absent = [file for file in files if not file.is_file()]
            if absent or not files:
                fault = f"{absent[0]} is not a file" if absent else "has no files of this kind"
                raise SettingError(
                    f"{section}.{name}.{setting}",
                    f"{fault}. Correct the path; a relative one starts from {Path.cwd()}.",
                )

    def _check_combinations(self, key: str, experiment: Experiment) -> None:
        for dataset, section in product(experiment.datasets, ("noises", "learners")):
            for name in getattr(experiment, section):
                needs_images = getattr(self, section)[name].needs_images
                if needs_images and not self.datasets[dataset].holds_images:
                    raise SettingError(
                        f"{key}.{section}",
                        f"'{name}' needs images, but '{dataset}' holds vectors. Remove one.",
                    )
        for method, learner in product(experiment.methods, experiment.learners):
            if objection := self.methods[method].objection(self.learners[learner]):
                raise SettingError(f"{key}.methods", f"with '{learner}', '{method}' {objection}")


def _mentions(values: Mapping[str, Any], section: str) -> Iterator[str]:
    """The names that the still unvalidated experiments take from a section."""
    experiments = values.get("experiments")
    for experiment in experiments.values() if isinstance(experiments, Mapping) else ():
        if isinstance(experiment, Mapping):
            names = experiment.get(section, Experiment.model_fields[section].default)
            yield from map(str, names if isinstance(names, list | tuple) else [names])
