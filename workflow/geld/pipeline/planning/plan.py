"""From a config to the folders of its jobs. A user's input is planned as a data set is."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import product
from typing import Self

from geld.base.errors import GeldError
from geld.base.seeds import Seeds
from geld.learners.fine_tune.learner import FineTune
from geld.learners.forms import Form
from geld.learners.neural.pytorch import ResNet101
from geld.paper.experiments.base import Grid
from geld.paper.experiments.detection import F1Table
from geld.paper.methods.base import Baseline, FoldMethod
from geld.paper.noise import Clean
from geld.pipeline.config import Config
from geld.pipeline.planning.folders import Folders, Keys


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


class Plan(Folders):
    def __init__(self, config: Config, *, in_job: bool = False, gpus: bool = True) -> None:
        super().__init__(config, in_job=in_job, gpus=gpus)
        self.experiments = config.runnable()
        self.clean_labels = self.add("clean", "corrupt", Clean(), seeds=asdict(Seeds(0)))
        cases = {case for name in self.experiments for case in self.cases(name)}
        self._keys = {case: self._add_case(case) for case in cases}
        # A job on a cluster plans only itself, so no folder may wait for a later job to name it.
        for name, experiment in self.experiments.items():
            for dataset in getattr(experiment, "datasets", ()):
                self.add_data(dataset)
            if final := getattr(experiment, "final_learner", None):
                for case in self.cases(name):
                    self.model_of(case, final)
        self.own: Keys = {}
        """The keys of the section `score`."""
        if config.score is not None:
            from geld.pipeline.planning.inputs import add_input

            self.input = add_input(self, config.score)
            self.own = self.input.keys

    def cases(self, experiment: str) -> list[Case]:
        spec = self.experiments.get(experiment)
        if not isinstance(spec, Grid):
            return []
        parts = product(spec.datasets, spec.noises, spec.pairs(self.config), range(spec.trials))
        cases = [Case(dataset, noise, *pair, trial + 1) for dataset, noise, pair, trial in parts]
        for other in spec.also if isinstance(spec, F1Table) else ():
            cases += self.cases(other)
        return list(dict.fromkeys(cases))

    def wildcards(self, case: Case) -> Keys:
        """Enough to fill in the path of any file that the case needs."""
        return asdict(case) | self._keys[case]

    def add_data(self, dataset: str) -> str:
        return self.add(
            self.config.datasets[dataset].kind, "prepare", self.config.datasets[dataset]
        )

    def model_of(self, case: Case, learner: str, form: Form | None = None) -> str:
        """The model of any learner on the data of a case."""
        dataset, chosen = self.config.datasets[case.dataset], self.config.learners[learner]
        seeds = Seeds(self.config.seed, case.trial)
        start = chosen.pretrained if isinstance(chosen, ResNet101) else None
        if isinstance(chosen, FineTune):
            raise GeldError(f"learners.{learner}: fine_tune is for `score`, not for experiments.")
        search, chosen_side = None, "backbone_side" in dataset.model_fields_set
        if chosen.candidates():
            search = self.add(f"search-trial{seeds.trial}", "train", chosen, seeds=asdict(seeds))
        return self.add_model(
            chosen,
            seeds,
            backbone=dataset.backbone
            and self.add_backbone(dataset.backbone, dataset.backbone_side, exact=chosen_side),
            pretrained=start and self.add_backbone(start, 224, embeds=False),
            search=search,
            form=form and form.changes(),
        )

    def _add_case(self, case: Case) -> Keys:
        noise, method = self.config.noises[case.noise], self.config.methods[case.method]
        seeds, trial = Seeds(self.config.seed, case.trial), f"trial{case.trial}"
        keys: Keys = {
            "data": self.add_data(case.dataset),
            "labels": self.add(f"{noise.kind}-{trial}", "corrupt", noise, seeds=asdict(seeds))
            if noise.is_random
            else self.add(noise.kind, "corrupt", noise, seeds=asdict(Seeds(0))),
            "model": self.model_of(
                case, case.learner, method if isinstance(method, Form) else None
            ),
        }
        if isinstance(method, FoldMethod):
            return keys | self.add_splits(method, seeds)
        assert isinstance(method, Baseline)
        run = method.run_settings(noise.nominal_rate)
        name = f"{run['kind']}-{trial}"
        return keys | {"run": self.add(name, "baseline", baseline=run, seeds=asdict(seeds))}
