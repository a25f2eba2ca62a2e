"""The experiments of section 6.1, and those of section 6.5 on the same scores."""

from typing import Annotated, Literal

from pydantic import Field

from geld.base.errors import suggest
from geld.base.settings import Count, Name, SettingError, Several
from geld.paper.experiments.base import Compared, Components, Exhibit, Grid, check_images
from geld.paper.methods.geld import Geld


class Detection(Grid):
    """How well each method finds each noise in each data set with each learner."""

    kind: Literal["detection"] = "detection"
    methods: Several[Name] = ("geld", "loss", "ave_loss")
    r: Several[Annotated[float, Field(gt=0)]] = (0.8, 0.9, 1.0, 1.1, 1.2)
    """Flag r times as many samples as are corrupted."""

    description = "Detection when a method flags r times as many samples as are corrupted."
    makes = ("table", "figure")
    reads = ("scores", "truth")
    needs_corruption = True
    compares_methods = True


class F1Table(Compared, Grid):
    """F1 at r = 1, with a row for each method (Tables 1, 4 and 5)."""

    kind: Literal["f1_table"] = "f1_table"
    also: tuple[Name, ...] = ()
    """Detection experiments whose cases are added."""

    description = "F1 (%) when a method flags as many samples as are corrupted."
    makes = ("table",)
    reads = ("scores", "truth")
    needs_corruption = True
    compares_methods = True

    def check(self, config: Components) -> None:
        super().check(config)
        known = [name for name, each in config.experiments.items() if isinstance(each, Detection)]
        for name in self.also:
            if name not in known:
                raise SettingError(
                    "also", f"'{name}' is not a detection experiment. {suggest(name, known)}"
                )


class Leaderboard(Grid):
    """The methods, ranked by how well they find wrong labels on average over the data sets. A data
    set that is not at hand is left out."""

    kind: Literal["leaderboard"] = "leaderboard"
    noises: Several[Name] = ("given",)
    noise_of: dict[Name, Name] = Field(default_factory=dict)
    """The one noise of each data set that has another than `noises`."""

    description = (
        "F1 (%) when a method flags as many samples as are corrupted. AP is the average precision "
        "(%) of the whole ranking. In a mean, each data set and noise counts once."
    )
    makes = ("table",)
    reads = ("scores", "truth")
    needs_corruption = True
    compares_methods = True

    def settings(self) -> list[tuple[str, str]]:
        pairs = ((name, self.noise_of.get(name, noise)) for name, noise in super().settings())
        return list(dict.fromkeys(pairs))

    def check(self, config: Components) -> None:
        for dataset, noise in self.noise_of.items():
            for name, known in ((dataset, config.datasets), (noise, config.noises)):
                if name not in known:
                    raise SettingError("noise_of", f"'{name}' is unknown. {suggest(name, known)}")
        super().check(config)


class Histograms(Grid):
    """GELD's bias and variance, of clean against corrupted samples (Figure 17)."""

    kind: Literal["histograms"] = "histograms"
    methods: Several[Name] = ("geld",)
    trials: Count = 1

    description = (
        "Bias and variance of the clean and the corrupted samples. Histograms pool trials."
    )
    makes = ("table", "figure")
    reads = ("record", "labels", "truth")
    needs_corruption = True

    def check(self, config: Components) -> None:
        super().check(config)
        for name in self.methods:
            if not isinstance(config.methods[name], Geld):
                raise SettingError("methods", f"'{name}' has no bias and variance. Remove it.")


class Timing(Compared, Grid):
    """The processor time of each method's training (Table 6)."""

    kind: Literal["timing"] = "timing"
    workers: Several[Count] = (1, 2, 3, 4)
    """The numbers of cores or GPUs over which a method's jobs are spread."""

    description = (
        "Training time: the processor time of each fit and its predictions, without the start of "
        "its job, so that other work on the machine hardly counts. With several workers it is "
        "projected. A fit that went on from a checkpoint counts its last attempt only."
    )
    makes = ("table",)
    reads = ("times",)
    compares_methods = True


class NoiseSamples(Exhibit):
    """Images under salt-and-pepper noise of several strengths (Figure 10)."""

    kind: Literal["noise_samples"] = "noise_samples"
    snr: Several[Annotated[float, Field(ge=0, lt=1)]] = (0.9, 0.8, 0.6, 0.4, 0.2)
    """The shares of the pixels that are kept."""

    description = "Salt-and-pepper noise. A pixel is kept with the probability SNR."
    makes = ("figure",)
    reads = ("features",)

    def check(self, config: Components) -> None:
        check_images(config, self.datasets)
