"""What experiments have in common."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Annotated, ClassVar, Literal, Protocol

from pydantic import Field

from geld.base.errors import suggest
from geld.base.settings import Count, Name, SettingError, Settings, Several
from geld.learners.base import Learner
from geld.paper.datasets.base import Dataset
from geld.paper.datasets.table import OwnTable
from geld.paper.methods.base import Baseline, Method
from geld.paper.noise import Clean, Given, Noise

ProperShare = Annotated[float, Field(gt=0, lt=1)]


class Components(Protocol):
    """The sections of a config that an experiment names its parts from."""

    @property
    def datasets(self) -> Mapping[str, Dataset]: ...
    @property
    def noises(self) -> Mapping[str, Noise]: ...
    @property
    def learners(self) -> Mapping[str, Learner]: ...
    @property
    def methods(self) -> Mapping[str, Method]: ...
    @property
    def experiments(self) -> Mapping[str, "Experiment"]: ...


class Experiment(Settings):
    kind: str

    def check(self, config: Components) -> None:
        """Raises a `SettingError` for a key that does not fit the rest of the config."""


class Exhibit(Experiment):
    """An experiment that ends in a table, a figure or both, named after it."""

    datasets: Several[Name]
    """Names from the section `datasets`. A kind stands for itself with its default settings."""
    caption: str = ""
    """Printed with its table and figure, after the description of its kind."""

    stand_in: Name | None = None
    """An experiment of the same kind that runs under this one's name if this one's data is not at
    hand, and otherwise not at all."""

    description: ClassVar[str]
    makes: ClassVar[tuple[Literal["table", "figure"], ...]]
    reads: ClassVar[tuple[str, ...]]
    """The files that it needs of each case. `geld.pipeline.planning.studies` finds their paths."""

    def check_stand_in(self, config: Components) -> None:
        known = [
            name
            for name, each in config.experiments.items()
            if isinstance(each, Exhibit) and each.kind == self.kind and each.stand_in is None
        ]
        if self.stand_in is not None and self.stand_in not in known:
            raise SettingError(
                "stand_in",
                f"'{self.stand_in}' is not an experiment of this kind without a stand-in of its "
                f"own. {suggest(self.stand_in, known)}",
            )

    def full_caption(self) -> str:
        sentences = [self.description.format(**dict(self))]
        if (trials := getattr(self, "trials", 1)) > 1 and "table" in self.makes:
            sentences.append(f"Mean ± standard deviation over {trials} trials.")
        if table := getattr(self, "published", None):
            sentences.append(f"In brackets, as published in the paper's Table {table[-1]}.")
        return " ".join(" ".join([*sentences, self.caption]).split())


class Compared(Settings):
    published: Literal[
        None, "table_1", "table_2", "table_3", "table_4", "table_5", "table_6", "table_7"
    ] = None
    """The paper's table whose values are printed beside these, matched by titles."""
    stands_for: dict[str, str] = Field(default_factory=dict)
    """The paper's title for each title here that differs from it."""


class Grid(Exhibit):
    """An experiment on the scores of every combination of the named components."""

    noises: Several[Name]
    """Names from `noises`, or kinds."""
    learners: Several[Name]
    """Names from `learners`, or kinds."""
    methods: Several[Name]
    """Names from `methods`, or kinds."""
    trials: Count = 3
    """How often to repeat everything, with new noise, splits and initial weights."""

    needs_corruption: ClassVar[bool] = False
    compares_methods: ClassVar[bool] = False
    """Whether it sets any methods side by side, so that a method of the user's can join."""

    def settings(self) -> list[tuple[str, str]]:
        """Each data set with each noise."""
        return list(product(self.datasets, self.noises))

    def pairs(self, config: Components) -> Iterator[tuple[str, str]]:
        """Each learner with each method, unless the method has a learner of its own."""
        pairs = product(self.learners, self.methods)
        return iter(dict.fromkeys((config.methods[m].learner or each, m) for each, m in pairs))

    def check(self, config: Components) -> None:
        for learner, method in self.pairs(config):
            self.check_learner(config, "learners", learner)
            if objection := config.methods[method].objection(config.learners[learner]):
                raise SettingError("methods", f"with '{learner}', '{method}' {objection}")
        for dataset, noise in self.settings():
            _check_setting(config, dataset, noise)
        for (_, noise), name in product(self.settings(), self.methods):
            if self.needs_corruption and isinstance(config.noises[noise], Clean):
                raise SettingError(
                    "noises", f"'{noise}' corrupts no sample, so there is none to find. Remove it."
                )
            if isinstance(baseline := config.methods[name], Baseline):
                try:
                    baseline.run_settings(config.noises[noise].nominal_rate)
                except SettingError as error:
                    message = f"with '{noise}', methods.{name}.{error.key} {error} Add it."
                    raise SettingError("methods", message) from None

    def check_learner(self, config: Components, key: str, learner: str) -> None:
        if not config.learners[learner].needs_images:
            return
        for name in self.datasets:
            if not config.datasets[name].learners_see_pixels:
                raise SettingError(
                    key, f"'{learner}' needs images, but '{name}' holds vectors. Remove one."
                )


class CleanGrid(Grid):
    noises: Several[Name] = ("clean",)


def _check_setting(config: Components, dataset: str, noise: str) -> None:
    data = config.datasets[dataset]
    if config.noises[noise].needs_images and not data.has_pixels:
        raise SettingError(
            "noises", f"'{noise}' needs images, but '{dataset}' holds vectors. Remove one."
        )
    knows_errors = isinstance(data, OwnTable) and data.true_label is not None
    if isinstance(config.noises[noise], Given) and not knows_errors:
        raise SettingError(
            "noises",
            f"'{noise}' needs a data set of the kind table with a true_label, which '{dataset}' "
            "is not. Add that key, or choose another noise.",
        )


def check_images(config: Components, datasets: tuple[str, ...]) -> None:
    for name in datasets:
        if not config.datasets[name].has_pixels:
            raise SettingError("datasets", f"'{name}' has no images to show. Remove it.")
