"""What experiments have in common."""

from itertools import product
from typing import TYPE_CHECKING

from geld.settings import Count, Name, SettingError, Settings, Several

if TYPE_CHECKING:
    from geld.config import Config


class Experiment(Settings):
    kind: str

    def check(self, config: "Config") -> None:
        """Raises a `SettingError` for a key that does not fit the rest of the config."""


class Grid(Experiment):
    """An experiment on the scores of every combination of the named components."""

    datasets: Several[Name]
    """Names from the section `datasets`. A kind stands for itself with its default settings."""
    noises: Several[Name]
    """Names from `noises`, or kinds."""
    learners: Several[Name]
    """Names from `learners`, or kinds."""
    methods: Several[Name]
    """Names from `methods`, or kinds."""
    trials: Count = 3
    """How often to repeat everything, with new noise, splits and initial weights."""

    def check(self, config: "Config") -> None:
        for dataset, section in product(self.datasets, ("noises", "learners")):
            for name in getattr(self, section):
                needs_images = getattr(config, section)[name].needs_images
                if needs_images and not config.datasets[dataset].holds_images:
                    raise SettingError(
                        section,
                        f"'{name}' needs images, but '{dataset}' holds vectors. Remove one.",
                    )
        for method, learner in product(self.methods, self.learners):
            if objection := config.methods[method].objection(config.learners[learner]):
                raise SettingError("methods", f"with '{learner}', '{method}' {objection}")
