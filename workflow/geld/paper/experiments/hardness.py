"""The experiments of sections 6.2 to 6.4, in which samples are hard without being wrong."""

from itertools import product
from typing import Literal

from geld.base.settings import Count, Name, SettingError, Several
from geld.paper.datasets.base import ArrayDataset
from geld.paper.experiments.base import (
    CleanGrid,
    Compared,
    Components,
    Exhibit,
    ProperShare,
    check_images,
)
from geld.paper.noise import Cifar10H


class DatasetSizes(Compared, Exhibit):
    """The features, classes and samples of each data set (Table 2)."""

    kind: Literal["dataset_sizes"] = "dataset_sizes"

    description = "The data sets, as prepared."
    makes = ("table",)
    reads = ("features", "rows")


class HardnessRanking(Compared, CleanGrid):
    shares: Several[ProperShare] = (0.2, 0.4, 0.6)
    """The shares v of the samples that count as hard, and that each method flags."""

    compares_methods = True


class SmallMargins(HardnessRanking):
    """How well each method finds the samples nearest an SVM's boundary (Figure 12)."""

    kind: Literal["small_margins"] = "small_margins"

    description = (
        "F1 (%) in finding the share v of samples with the smallest margins under a tuned RBF "
        "SVM. Chance reaches v."
    )
    makes = ("table", "figure")
    reads = ("scores", "margins")


class VotedGrid(CleanGrid):
    def check(self, config: Components) -> None:
        super().check(config)
        for dataset, noise in product(self.datasets, self.noises):
            data = config.datasets[dataset]
            own = isinstance(data, ArrayDataset) and data.has_votes and not data.swap
            if not (own or isinstance(config.noises[noise], Cifar10H)):
                raise SettingError(
                    "datasets", f"'{dataset}' has no votes. Use ava, or the noise cifar10h."
                )


class Uncertainty(HardnessRanking, VotedGrid):
    """How well each method finds the samples on which people disagree (Table 3)."""

    kind: Literal["uncertainty"] = "uncertainty"

    description = (
        "F1 (%) in finding the share v of samples on which people disagree most. Chance reaches v."
    )
    makes = ("table",)
    reads = ("scores", "truth")


class Extremes(VotedGrid):
    """The five images at one end of people's disagreement, and of a score (Figures 13 and 14)."""

    kind: Literal["extremes"] = "extremes"
    methods: Several[Name] = ("geld",)
    trials: Count = 1
    end: Literal["highest", "lowest"] = "highest"
    """Whether to show the images with the highest or the lowest values."""

    description = (
        "The five images with the {end} disagreement among people, and the five with the {end} "
        "score. Ties stand in the order of the rows."
    )
    makes = ("figure",)
    reads = ("scores", "truth", "features", "rows", "labels")

    def check(self, config: Components) -> None:
        super().check(config)
        check_images(config, self.datasets)


class LongTail(CleanGrid):
    """How many of each class's samples are among the hardest (Figures 15 and 16)."""

    kind: Literal["long_tail"] = "long_tail"
    share: ProperShare = 0.4
    """The share of all samples that a method calls hard."""

    description = (
        "The samples among the hardest share of {share:g} by each method, in the five largest "
        "and the five smallest classes."
    )
    makes = ("table", "figure")
    reads = ("scores", "labels", "rows")
    compares_methods = True
