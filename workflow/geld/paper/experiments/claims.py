"""The verdicts on the paper's claims."""

from typing import ClassVar, Literal

from geld.base.settings import SettingError
from geld.paper.experiments.base import Components, Experiment

EVIDENCE = {
    "figure_08": "detection",
    "figure_09": "detection",
    "figure_11": "detection",
    "figure_12": "small_margins",
    "figure_15": "long_tail",
    "figure_16": "long_tail",
    "figure_17": "histograms",
    "table_1": "f1_table",
    "table_3": "uncertainty",
    "table_4": "f1_table",
    "table_6": "timing",
    "table_7": "cleaning",
}
"""The name and the kind of each experiment that a claim reads."""


class Claims(Experiment):
    """A table of the paper's claims, each of which holds, fails or is undecided. It reads the
    experiments that are named after the paper's exhibits, such as `figure_08` and `table_1`. In
    each, the first method of the kind `geld` is GELD."""

    kind: Literal["claims"] = "claims"
    caption: str = ""
    """Further text to print with the table."""
    measured_only: bool = False
    """Leave out the claims for which the config has no experiment, setting or method."""
    fewer_datasets: bool = False
    """Judge a claim that rests on several data sets by those that the config has."""

    makes: ClassVar[tuple[str, ...]] = ("table",)

    def check(self, config: Components) -> None:
        for name, kind in EVIDENCE.items():
            if name in config.experiments and config.experiments[name].kind != kind:
                raise SettingError(
                    "kind", f"reads '{name}' as an experiment of the kind {kind}. Rename that one."
                )

    def full_caption(self) -> str:
        description = (
            "The paper's claims on this run. A figure comes from the means over the trials, and ± "
            "is its deviation between trials, by the jackknife. A claim holds if the figure's 90% "
            "interval meets the condition, and fails if no part of it does. Else, and with one "
            "trial, it is undecided. A lead is over the best other method, at r = 1."
        )
        return " ".join([description, *self.caption.split()])

    def choice(self) -> dict[str, bool]:
        """The settings that say which claims are judged."""
        return self.model_dump(include={"measured_only", "fewer_datasets"})
