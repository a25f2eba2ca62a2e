"""From a config to the paths of its jobs, and from a path back to a job's settings.

A folder under `work/` is a readable name and a hash of the settings that its content depends on,
nested under the folders of its inputs. So experiments share whatever they can, and a change of
settings leads to new folders for exactly the steps that it touches.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import Any, Self

from geld.config import Config
from geld.experiments.base import Grid
from geld.experiments.detection import F1Table
from geld.files import sizes_and_times
from geld.forms import Form
from geld.learners.base import Learner
from geld.learners.own import Python
from geld.learners.pytorch import ResNet101
from geld.methods.base import Baseline
from geld.methods.geld import Geld
from geld.remote import Remote
from geld.seeds import Seeds
from geld.settings import Component


@dataclass(frozen=True)
class Case:
    """One score table, by the names in the config."""

    dataset: str
    noise: str
    learner: str
    method: str
    trial: int

    @classmethod
    def of(cls, wildcards: Mapping[str, str]) -> Self:
        names = (wildcards[key] for key in ("dataset", "noise", "learner", "method"))
        dataset, noise, learner, method = names
        return cls(dataset, noise, learner, method, int(wildcards["trial"]))


@dataclass(frozen=True)
class Step:
    """What one folder name stands for."""

    component: Component | None
    values: dict[str, Any]


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._steps: dict[str, Step] = {}
        self._urls: dict[str, str] = {}
        left_out = config.left_out()
        self.experiments = {
            name: each for name, each in config.experiments.items() if name not in left_out
        }
        """Those that can run."""
        cases = {case for name in self.experiments for case in self.cases(name)}
        self._keys = {case: self._register(case) for case in cases}
        # A job on a cluster plans only itself, so no folder may wait for a later job to name it.
        for name, experiment in self.experiments.items():
            for dataset in getattr(experiment, "datasets", ()):
                self.add_data(dataset)
            if final := getattr(experiment, "final_learner", None):
                for case in self.cases(name):
                    self.model_of(case, final)

    def cases(self, experiment: str) -> list[Case]:
        spec = self.experiments.get(experiment)
        if not isinstance(spec, Grid):
            return []
        parts = product(spec.datasets, spec.noises, spec.pairs(self.config), range(spec.trials))
        cases = [Case(dataset, noise, *pair, trial + 1) for dataset, noise, pair, trial in parts]
        for other in spec.also if isinstance(spec, F1Table) else ():
            cases += self.cases(other)
        return list(dict.fromkeys(cases))

    def wildcards(self, case: Case) -> dict[str, Any]:
        """Enough to fill in the path of any file that the case needs."""
        return asdict(case) | self._keys[case]

    def describe(self, case: Case) -> dict[str, Any]:
        """What tables and figures know of a case."""
        noise, method = self.config.noises[case.noise], self.config.methods[case.method]
        titles = self.describe_dataset(case.dataset)["titles"]
        titles |= {"noise": noise.title_as(case.noise), "method": method.title_as(case.method)}
        return {
            "names": asdict(case),
            "titles": titles,
            "method": method.dump(),
            "has_own_learner": method.learner is not None,
        }

    def describe_dataset(self, name: str) -> dict[str, Any]:
        title = self.config.datasets[name].title_as(name)
        return {"names": {"dataset": name}, "titles": {"dataset": title}}

    def is_geld(self, case: Case) -> bool:
        return isinstance(self.config.methods[case.method], Geld)

    def values(self, key: str) -> dict[str, Any]:
        """The settings behind a folder name."""
        return self._steps[key].values

    def component(self, key: str) -> Component:
        component = self._steps[key].component
        assert component is not None
        return component

    def checksums(self, key: str) -> list[str]:
        """Those of the downloads that a data set or a noise needs."""
        component = self.component(key)
        if isinstance(component, Remote) and component.path is None:
            return [component.sha256.lower()]
        return []

    def url(self, sha256: str) -> str:
        return self._urls[sha256]

    def local_files(self, key: str) -> list[str]:
        named = self.component(key).local_files()
        return [str(file) for files in named.values() for file in files]

    def stamps(self, key: str) -> list[tuple[int, int]]:
        """Size and time of the local files. Snakemake alone misses a change to an older file."""
        named = self.component(key).local_files()
        return sizes_and_times(file for files in named.values() for file in files)

    def corrupts_images(self, labels: str) -> bool:
        noise = self._steps[labels].component
        return noise is not None and noise.needs_images

    def add(self, readable: str, component: Component | None, **values: Any) -> str:
        """The folder name that stands for this component and these values from now on."""
        if component is not None:
            values["settings"] = component.dump()
        if isinstance(component, Remote) and component.path is None:
            self._urls[component.sha256.lower()] = component.url
        digest = hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
        key = f"{readable}-{digest[:10]}"
        self._steps[key] = Step(component, values)
        return key

    def add_split(self, folds: int, seeds: Seeds) -> str:
        return self.add(f"{folds}folds-trial{seeds.trial}", None, folds=folds, seeds=asdict(seeds))

    def add_data(self, dataset: str) -> str:
        return self.add(self.config.datasets[dataset].kind, self.config.datasets[dataset])

    def add_model(self, learner: Learner | None, seeds: Seeds, **options: Any) -> str:
        """Without a learner, the job that precomputes chooses one to suit the data.

        The options that are set go into its values.
        """
        name = "default" if learner is None else learner.kind
        code = {"code": learner.checksum()} if isinstance(learner, Python) else {}
        shared = None
        if learner is None or learner.precomputes:
            shared = self.add(f"{name}-trial{seeds.trial}", learner, seeds=asdict(seeds))
        chosen = {option: value for option, value in options.items() if value}
        return self.add(name, learner, shared=shared, **code, **chosen)

    def model_of(self, case: Case, learner: str, form: Form | None = None) -> str:
        """The model of any learner on the data of a case."""
        dataset, chosen = self.config.datasets[case.dataset], self.config.learners[learner]
        seeds = Seeds(self.config.seed, case.trial)
        start = chosen.pretrained if isinstance(chosen, ResNet101) else None
        search = None
        if chosen.candidates():
            search = self.add(f"search-trial{seeds.trial}", chosen, seeds=asdict(seeds))
        return self.add_model(
            chosen,
            seeds,
            backbone=self._add_backbone(dataset.backbone, dataset.backbone_side),
            pretrained=self._add_backbone(start, 224),
            search=search,
            form=form and form.changes(),
        )

    def _add_backbone(self, name: str | None, side: int) -> str | None:
        if name is None:
            return None
        files = sizes_and_times(sorted(Path(name).glob("*")))
        return self.add("backbone", None, name=name, side=side, files=files)

    def _register(self, case: Case) -> dict[str, Any]:
        config = self.config
        noise, method = config.noises[case.noise], config.methods[case.method]
        seeds, trial = Seeds(config.seed, case.trial), f"trial{case.trial}"
        keys: dict[str, Any] = {
            "data": self.add_data(case.dataset),
            "labels": self.add(f"{noise.kind}-{trial}", noise, seeds=asdict(seeds))
            if noise.is_random
            else self.add(noise.kind, noise, seeds=asdict(Seeds(0))),
            "model": self.model_of(
                case, case.learner, method if isinstance(method, Geld) else None
            ),
        }
        if isinstance(method, Baseline):
            run = method.run_settings(noise.nominal_rate)
            keys["run"] = self.add(
                f"{run['kind']}-{trial}", None, baseline=run, seeds=asdict(seeds)
            )
        elif isinstance(method, Geld):
            keys |= {"split": self.add_split(method.folds, seeds), "repeats": method.repeats}
        return keys
