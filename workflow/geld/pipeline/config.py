"""The config of a run: named components, and experiments that combine them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from geld.base.errors import suggest
from geld.base.files import StrPath
from geld.base.settings import Count, Device, LocalPath, Name, SettingError, Settings, kinds_of
from geld.base.validation import load_settings
from geld.data.settings import Score
from geld.learners import AnyLearner
from geld.paper.datasets import AnyDataset
from geld.paper.experiments import AnyExperiment
from geld.paper.experiments.base import Exhibit
from geld.paper.experiments.detection import Leaderboard
from geld.paper.methods import AnyMethod
from geld.paper.noise import AnyNoise

SECTIONS = {
    "datasets": kinds_of(AnyDataset),
    "noises": kinds_of(AnyNoise),
    "learners": kinds_of(AnyLearner),
    "methods": kinds_of(AnyMethod),
}
"""The class of each kind of component, by section."""

EXPERIMENTS = kinds_of(AnyExperiment)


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
    jobs_per_gpu: Count = 1
    """How many jobs share each GPU of one machine, unless a profile sets the resource `gpu`."""
    batch_folds: bool = False
    """In experiments, train the M models of a repeat in one job. That pays if a fit takes hardly
    longer than starting PyTorch and opening a GPU. The scores stay the same."""
    checkpoint_seconds: Annotated[int, Field(ge=0)] = 300
    """How often a network's training is saved, for a job that is stopped to go on from."""
    datasets: dict[Name, AnyDataset] = Field(default_factory=dict)
    """Data sets, by name."""
    noises: dict[Name, AnyNoise] = Field(default_factory=dict)
    """Kinds and amounts of noise, by name."""
    learners: dict[Name, AnyLearner] = Field(default_factory=dict)
    """Learners, by name."""
    methods: dict[Name, AnyMethod] = Field(default_factory=dict)
    """Scoring methods, by name."""
    experiments: dict[Name, AnyExperiment] = Field(default_factory=dict)
    """What to run. An entry without `kind` is a detection experiment."""
    score: Score | None = None
    """Your own data to score."""

    @property
    def folder(self) -> Path:
        return self.output or Path("results", self.name)

    def left_out(self) -> dict[str, str]:
        """What cannot run because its data is not at hand, with the way to get that."""
        missing, runnable = {}, self.runnable()
        for title, experiment in self._with_stand_ins().items():
            for name in getattr(experiment, "datasets", ()):
                if how := self.datasets[name].unavailable():
                    part = f"{name} in {title}" if title in runnable else title
                    missing[part] = f"{how} Then set datasets.{name}.path."
        return missing

    def runnable(self) -> dict[str, AnyExperiment]:
        """The experiments whose data is at hand. A leaderboard does with what there is."""
        chosen = {}
        for title, experiment in self._with_stand_ins().items():
            wanted = getattr(experiment, "datasets", ())
            at_hand = tuple(name for name in wanted if not self.datasets[name].unavailable())
            if at_hand == wanted:
                chosen[title] = experiment
            elif at_hand and isinstance(experiment, Leaderboard):
                chosen[title] = experiment.model_copy(update={"datasets": at_hand})
        return chosen

    def _with_stand_ins(self) -> dict[str, AnyExperiment]:
        chosen = dict(self.experiments)
        for name, experiment in self.experiments.items():
            if isinstance(experiment, Exhibit) and experiment.stand_in:
                chosen.pop(experiment.stand_in, None)
                if any(self.datasets[each].unavailable() for each in experiment.datasets):
                    chosen[name] = self.experiments[experiment.stand_in]
        return chosen

    @model_validator(mode="before")
    @classmethod
    def _fill_in_kinds(cls, values: Any) -> Any:
        """An entry that is named after a kind needs no `kind`, nor any entry if it sets nothing."""
        if not isinstance(values, Mapping):
            return values
        values = dict(values)
        if isinstance(experiments := values.get("experiments"), Mapping):
            values["experiments"] = {
                name: {"kind": name if name in EXPERIMENTS else "detection", **(entry or {})}
                if isinstance(entry or {}, Mapping)
                else entry
                for name, entry in experiments.items()
            }
            values["experiments"] = _with_own_methods(values["experiments"], values.get("methods"))
        for section, kinds in SECTIONS.items():
            entries = values.get(section) or {}
            if isinstance(entries, Mapping):
                values[section] = entries = dict(entries)
                named = {*entries, *_mentions(values.get("experiments"), section)}
                if section == "learners":
                    named |= _values_of(values.get("methods"), "learner")
                    named |= _values_of(values.get("experiments"), "final_learner")
                for name in filter(named.__contains__, kinds):
                    if isinstance(entry := entries.get(name) or {}, Mapping):
                        entries[name] = {"kind": name, **entry}
        return values

    @model_validator(mode="after")
    def _check_experiments(self) -> Self:
        if not self.experiments and self.score is None:
            raise SettingError("experiments", "is missing. Add it, or 'score' for your own data.")
        own = self.learners.get(self.score.learner or "") if self.score else None
        if own is not None and (own.candidates() or getattr(own, "pretrained", None)):
            raise SettingError(
                "score.learner", "has 'pretrained' or a search, which only experiments run."
            )
        for name, method in self.methods.items():
            self._check_learner(f"methods.{name}.learner", method.learner)
        for title, experiment in self.experiments.items():
            final = getattr(experiment, "final_learner", None)
            self._check_learner(f"experiments.{title}.final_learner", final)
            for section, kinds in SECTIONS.items():
                for name in getattr(experiment, section, ()):
                    self._check_entry(f"experiments.{title}.{section}", section, name, kinds)
            try:
                experiment.check(self)
                if isinstance(experiment, Exhibit):
                    experiment.check_stand_in(self)
            except SettingError as error:
                raise SettingError(f"experiments.{title}.{error.key}", str(error)) from None
        return self

    def _check_learner(self, key: str, name: str | None) -> None:
        if name is not None:
            self._check_entry(key, "learners", name, SECTIONS["learners"])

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


def _with_own_methods(experiments: dict[str, Any], methods: Any) -> dict[str, Any]:
    """Adds the user's methods that no experiment names to each one that compares methods."""
    named = set(_mentions(experiments, "methods"))
    own = [
        name
        for name, entry in (methods.items() if isinstance(methods, Mapping) else ())
        if isinstance(entry, Mapping) and entry.get("kind", name) == "python" and name not in named
    ]
    joined = dict(experiments)
    for title, entry in experiments.items():
        listed = list(_mentions({title: entry}, "methods"))
        if own and listed and getattr(EXPERIMENTS[entry["kind"]], "compares_methods", False):
            joined[title] = {**entry, "methods": [*listed, *own]}
    return joined


def _values_of(entries: Any, key: str) -> set[str]:
    """What the still unvalidated entries of a section have under one key."""
    listed = entries.values() if isinstance(entries, Mapping) else ()
    return {str(entry.get(key)) for entry in listed if isinstance(entry, Mapping)}


def _mentions(experiments: Any, section: str) -> Iterator[str]:
    """The names that the still unvalidated experiments take from a section."""
    for experiment in experiments.values() if isinstance(experiments, Mapping) else ():
        if isinstance(experiment, Mapping) and (kind := EXPERIMENTS.get(str(experiment["kind"]))):
            field = kind.model_fields.get(section)
            default = () if field is None or field.is_required() else field.default
            names = experiment.get(section, default)
            yield from map(str, names if isinstance(names, list | tuple) else [names])


def load_config(values: Mapping[str, Any], files: Sequence[StrPath] = ()) -> Config:
    """The validated config. Unless it has a name, the last of the `files` it came from names it."""
    if files:
        stem = re.sub(r"[^A-Za-z0-9_.-]+", "_", Path(files[-1]).stem).lstrip("_.-")[:80]
        values = {"name": stem or "default", **values}
    return load_settings(Config, values, SECTIONS | {"experiments": EXPERIMENTS})
