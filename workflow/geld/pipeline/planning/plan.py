"""From a config to the folders of its jobs. A user's input is planned as a data set is."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import product
from typing import TYPE_CHECKING, Self

from geld.base.errors import GeldError
from geld.base.files import file_checksum, megabytes
from geld.base.seeds import Seeds
from geld.learners.fine_tune.learner import FineTune
from geld.learners.forms import Form
from geld.learners.neural.pytorch import ResNet101, TorchLearner
from geld.learners.own import Python
from geld.paper.datasets.base import ArrayDataset
from geld.paper.datasets.table import OwnTable
from geld.paper.experiments.base import Grid
from geld.paper.experiments.detection import F1Table
from geld.paper.methods.base import Baseline, FoldMethod
from geld.paper.methods.own import OwnMethod
from geld.paper.noise import Clean
from geld.pipeline.config import Config
from geld.pipeline.planning.folders import Folders, Keys

if TYPE_CHECKING:
    from geld.pipeline.planning.inputs import Surveyed

_SMALL_MEGABYTES, _FEW_IMAGES = 2, 5000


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
        self._data: dict[str, str] = {}
        self.tables: dict[str, Surveyed] = {}
        """What the data sets of the kind `table` hold, by their folders."""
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
        parts = product(spec.settings(), spec.pairs(self.config), range(spec.trials))
        cases = [Case(*setting, *pair, trial + 1) for setting, pair, trial in parts]
        for other in spec.also if isinstance(spec, F1Table) else ():
            cases += self.cases(other)
        return list(dict.fromkeys(cases))

    def wildcards(self, case: Case) -> Keys:
        """Enough to fill in the path of any file that the case needs."""
        return asdict(case) | self._keys[case]

    def add_data(self, name: str) -> str:
        if name not in self._data:
            dataset = self.config.datasets[name]
            if isinstance(dataset, OwnTable):
                from geld.pipeline.planning.inputs import add_table

                key, surveyed = add_table(self, name, dataset)
                self._data[name], self.tables[key] = key, surveyed
            else:
                self._data[name] = self.add(dataset.kind, "prepare", dataset)
        return self._data[name]

    def repeats_to_batch(self, *, under_conda: bool) -> dict[int, Keys]:
        """For each number of folds, the splits and models whose repeats are one job each.

        Under conda a job takes longer to start than most learners without PyTorch take to fit.
        So does any job on a small input of the user's.
        """
        runs = [self.own] if self.own and self._has_short_fits() else []
        for keys in self._keys.values():
            form = Form(**self.values(keys["model"]).get("form", {}))
            is_light = not isinstance(self.component(keys["model"]), TorchLearner)
            is_wanted = self.config.batch_folds or (under_conda and is_light)
            if is_wanted and "split" in keys and not form.reuses_weights:
                runs.append(keys)
        batched: dict[int, Keys] = {}
        for keys in runs:
            folds = self.values(keys["split"])["folds"]
            for wildcard in ("split", "model"):
                batched.setdefault(folds, {}).setdefault(wildcard, set()).add(keys[wildcard])
        return batched

    def _has_short_fits(self) -> bool:
        """Whether a fit on the user's input takes about as long as starting a job for it."""
        settings, images = self.input.learnt.files.settings, self.input.learnt.survey.images
        learner = self.component(self.own["model"])
        if isinstance(learner, TorchLearner | Python) or self.own.get("batch"):
            return False
        if images:
            return len(images) <= _FEW_IMAGES
        return megabytes(settings.input) <= _SMALL_MEGABYTES

    def model_of(self, case: Case, learner: str, form: Form | None = None) -> str:
        """The model of any learner on the data of a case."""
        dataset, chosen = self.config.datasets[case.dataset], self.config.learners[learner]
        seeds = Seeds(self.config.seed, case.trial)
        start = chosen.pretrained if isinstance(chosen, ResNet101) else None
        if isinstance(chosen, FineTune):
            raise GeldError(f"learners.{learner}: fine_tune is for `score`, not for experiments.")
        search = backbone = None
        if isinstance(dataset, ArrayDataset) and dataset.backbone:
            exact = "backbone_side" in dataset.model_fields_set
            backbone = self.add_backbone(dataset.backbone, dataset.backbone_side, exact=exact)
        if chosen.candidates():
            search = self.add(f"search-trial{seeds.trial}", "train", chosen, seeds=asdict(seeds))
        return self.add_model(
            chosen,
            seeds,
            backbone=backbone,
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
        if isinstance(method, OwnMethod):
            code = file_checksum(method.file)
            keys["function"] = self.add(
                f"python-{trial}", "baseline", method, code=code, seeds=asdict(seeds)
            )
        if isinstance(method, FoldMethod):
            return keys | self.add_splits(method, seeds)
        assert isinstance(method, Baseline)
        run = method.run_settings(noise.nominal_rate)
        name = f"{run['kind']}-{trial}"
        return keys | {"run": self.add(name, "baseline", baseline=run, seeds=asdict(seeds))}
