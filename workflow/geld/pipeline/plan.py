"""From a config to the folders of its jobs, and from a folder back to a job's settings.

A folder under `work/` is a readable name and a hash of what its content depends on, nested under
the folders of its inputs. So experiments share whatever they can, and a change leads to new
folders for exactly the steps that it touches. A user's input is planned as a data set is.
"""

from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass
from itertools import product
from typing import TYPE_CHECKING, Any, Self

from geld.base.arrays import blocks
from geld.base.errors import GeldError
from geld.base.files import digest, file_stamps, sizes_and_times
from geld.base.seeds import Seeds
from geld.base.settings import Component
from geld.core.settings import Splits
from geld.data.sides import PIXEL_SIDE, tuned_backbone, tuning_side
from geld.learners.base import Learner
from geld.learners.choice import named_learner
from geld.learners.forms import Form
from geld.learners.own import Python
from geld.learners.pytorch import ResNet101, TorchLearner
from geld.learners.targets import check_learner
from geld.learners.tuning.learner import FineTune
from geld.paper.experiments.base import Grid
from geld.paper.experiments.detection import F1Table
from geld.paper.methods.base import Baseline, FoldMethod
from geld.paper.noise import Clean
from geld.paper.remote import Remote
from geld.pipeline.backbones import Backbones
from geld.pipeline.config import Config
from geld.pipeline.stages import stage

if TYPE_CHECKING:
    from geld.data.survey import Survey

TEXT_BACKBONES = "text_backbones"

Keys = dict[str, Any]
"""The wildcards of one run of the steps, from its data to its models."""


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
    def __init__(self, config: Config, *, in_job: bool = False, gpus: bool = True) -> None:
        self.config = config
        self._steps: dict[str, Step] = {}
        self.urls: dict[str, str] = {}
        """The address of each download, by its checksum."""
        record = config.folder / "work" / "backbones.json"
        self.backbones = Backbones(record, config.device if gpus else "cpu", follows=in_job)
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
            from geld.data.survey import survey
            from geld.review.folder import check_folder

            check_folder(config.folder, config.score)
            wanted = config.score.learner
            learner = None if wanted is None else named_learner(wanted, config.learners)
            check_learner(learner, config.score.target)
            self.survey = survey(config.score, learns_pixels=bool(learner and learner.needs_images))
            self.own = self._add_input(self.survey, learner, in_job=in_job)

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

    def values(self, key: str) -> dict[str, Any]:
        """The settings behind a folder name."""
        return self._steps[key].values

    def component(self, key: str) -> Component | None:
        return self._steps[key].component

    def local_files(self, key: str) -> list[str]:
        named = component.local_files() if (component := self.component(key)) else {}
        return [str(file) for files in named.values() for file in files]

    def stamps(self, key: str) -> list[tuple[int, int]]:
        """Size and time of the local files. Snakemake alone misses a change to an older file."""
        return sizes_and_times(self.local_files(key))

    def add(self, readable: str, of: str, component: Component | None = None, **values: Any) -> str:
        """The folder name that stands for these values and this component `of` a stage."""
        values["stage"] = stage(of, *(["torch"] if isinstance(component, TorchLearner) else []))
        if component is not None:
            values["settings"] = component.dump()
        if isinstance(component, Remote) and component.path is None:
            self.urls[component.sha256.lower()] = component.url
        key = f"{readable}-{digest([values])[:10]}"
        self._steps[key] = Step(component, values)
        return key

    def add_data(self, dataset: str) -> str:
        return self.add(
            self.config.datasets[dataset].kind, "prepare", self.config.datasets[dataset]
        )

    def add_model(
        self, learner: Learner | None, seeds: Seeds, tuned: str | None = None, **options: Any
    ) -> str:
        """Without a learner, the job that precomputes chooses one to suit the data.

        `tuned` is the backbone that it starts from. The options that are set go into its values.
        """
        name = "default" if learner is None else learner.kind
        code = {"code": learner.checksum()} if isinstance(learner, Python) else {}
        shared = None
        if learner is None or learner.precomputes:
            source = {"seeds": asdict(seeds)} | ({"tuned": tuned} if tuned else {})
            shared = self.add(f"{name}-trial{seeds.trial}", "train", learner, **source)
        chosen = {option: value for option, value in options.items() if value}
        return self.add(name, "train", learner, shared=shared, **code, **chosen)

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
            and self._add_backbone(dataset.backbone, dataset.backbone_side, exact=chosen_side),
            pretrained=start and self._add_backbone(start, 224),
            search=search,
            form=form and form.changes(),
        )

    def _add_backbone(self, name: str, side: int, *, exact: bool = False) -> str:
        wanted = {"name": name, "side": side, "revision": self.backbones.revision(name)}
        return self.add("backbone", "backbone", None, **wanted, exact=exact, **stage("embed"))

    def _add_splits(self, splits: Splits, seeds: Seeds) -> Keys:
        name = f"{splits.folds}folds-trial{seeds.trial}"
        split = self.add(name, "split", folds=splits.folds, seeds=asdict(seeds))
        return {"split": split, "repeats": splits.repeats}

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
            return keys | self._add_splits(method, seeds)
        assert isinstance(method, Baseline)
        run = method.run_settings(noise.nominal_rate)
        name = f"{run['kind']}-{trial}"
        return keys | {"run": self.add(name, "baseline", baseline=run, seeds=asdict(seeds))}

    def _add_prose(self, survey: "Survey", *, in_job: bool) -> tuple[str | None, dict[str, Any]]:
        """The text backbone's key, and what the prepared data depends on."""
        from geld.data.text_backbone import can_be_fetched

        prose, key = survey.prose, None
        if name := prose.backbone:
            revision = self.backbones.revision(name)
            key = self.add("text", "text", name=name, revision=revision)
            # Other jobs start after the one that fetches, so its folder tells what the run chose.
            sure = survey.settings.text_backbone or self._fetched(key)
            if not sure and (in_job or revision is None or not can_be_fetched(name, revision)):
                prose, key = prose.offline(), None
        shards = [self.add("shard", "text", texts=texts, backbone=key) for texts in prose.shards()]
        return key, {"prose": vars(prose) | {"texts": []}, "text_shards": shards}

    def _fetched(self, text_backbone: str) -> bool:
        return (self.config.folder / "work" / TEXT_BACKBONES / text_backbone).is_dir()

    def _add_input(self, survey: "Survey", learner: Learner | None, *, in_job: bool) -> Keys:
        from geld.data.embedding import shard_size

        settings, seeds, images = survey.settings, Seeds(self.config.seed), survey.images
        backbone, side = None, settings.side or PIXEL_SIDE
        tuned = isinstance(learner, FineTune)
        if tuned and images:
            name: str | None = tuned_backbone(settings.backbone)
        else:
            name = survey.backbone(on_pixels=bool(learner and learner.needs_images))
        if name:
            side = settings.side or self.backbones.side(small_images=survey.small_images)
            backbone = self._add_backbone(name, side, exact=settings.side is not None)
        if tuned:
            side = tuning_side(small=survey.small_images, chosen=settings.side)
        shards = [
            self.add(
                "shard",
                "embed",
                images=list(map(astuple, images[block])),
                files=file_stamps(image.path for image in images[block]),
                backbone=None if tuned else backbone,
                side=side,
            )
            for block in blocks(len(images), shard_size(len(images)))
        ]
        source = {"reading": settings.reading(), "checksums": survey.checksums, "shards": shards}
        text_backbone, prose = self._add_prose(survey, in_job=in_job)
        return {
            "data": self.add("own", "prepare", None, **source, **prose),
            "text_backbone": text_backbone,
            "labels": self.add("given", "prepare"),
            "model": self.add_model(learner, seeds, backbone if tuned else None),
            "backbone": backbone,
            "given": self.add("given", "aggregate", files=list(survey.predictions.values())),
            **self._add_splits(settings, seeds),
        }
