"""From a config to the paths of its jobs, and from a path back to a job's settings.

A folder under `work/` is a readable name and a hash of the settings that its content depends on,
nested under the folders of its inputs. So experiments share whatever they can, and a change of
settings leads to new folders for exactly the steps that it touches.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any, Self

from geld.config import Config
from geld.experiments.base import Grid
from geld.learners.base import Learner
from geld.learners.own import Python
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
        self._keys = {
            case: self._register(case) for name in config.experiments for case in self.cases(name)
        }

    def cases(self, experiment: str) -> Iterator[Case]:
        spec = self.config.experiments[experiment]
        if not isinstance(spec, Grid):
            return
        trials = range(1, spec.trials + 1)
        for parts in product(spec.datasets, spec.noises, spec.learners, spec.methods, trials):
            yield Case(*parts)

    def wildcards(self, case: Case) -> dict[str, Any]:
        """Enough to fill in the path of any file that the case needs."""
        return asdict(case) | self._keys[case]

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
        stats = (file.stat() for files in named.values() for file in files)
        return [(stat.st_size, stat.st_mtime_ns) for stat in stats]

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

    def add_model(self, learner: Learner | None, seeds: Seeds) -> str:
        """Without a learner, the job that precomputes chooses one to suit the data."""
        name = "default" if learner is None else learner.kind
        code = {"code": learner.checksum()} if isinstance(learner, Python) else {}
        shared = None
        if learner is None or learner.precomputes:
            shared = self.add(f"{name}-trial{seeds.trial}", learner, seeds=asdict(seeds))
        return self.add(name, learner, shared=shared, **code)

    def _register(self, case: Case) -> dict[str, Any]:
        config = self.config
        dataset, noise = config.datasets[case.dataset], config.noises[case.noise]
        learner, method = config.learners[case.learner], config.methods[case.method]
        seeds, trial = Seeds(config.seed, case.trial), f"trial{case.trial}"
        keys: dict[str, Any] = {
            "data": self.add(dataset.kind, dataset),
            "labels": self.add(f"{noise.kind}-{trial}", noise, seeds=asdict(seeds))
            if noise.is_random
            else self.add(noise.kind, noise, seeds=asdict(Seeds(0))),
            "model": self.add_model(learner, seeds),
        }
        if isinstance(method, Baseline):
            name = f"{method.run_name}-{trial}"
            keys["run"] = self.add(name, None, baseline=method.run_settings(), seeds=asdict(seeds))
        elif isinstance(method, Geld):
            keys |= {"split": self.add_split(method.folds, seeds), "repeats": method.repeats}
        return keys
