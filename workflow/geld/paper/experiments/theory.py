"""The examples, propositions and figures of sections 3 and 5."""

import re
from typing import Literal

from geld.base.settings import Count, SettingError
from geld.paper.experiments.base import Components, Experiment
from geld.paper.theory.examples import Scaling


class Theory(Experiment):
    """Figures 1-7, and tables that check the assumptions and propositions. It needs no data set."""

    kind: Literal["theory"] = "theory"
    scaling: Scaling = "raw"
    """What the polynomials of Examples 1 and 2 take powers of: x as it is (`raw`), with mean 0 and
    variance 1 (`standard`), in [-1, 1] (`symmetric`) or in [0, 1] (`unit`)."""
    trials: Count = 10
    """How many draws of the examples the tables cover. The figures show the first."""

    def check(self, config: Components) -> None:
        for name, other in config.experiments.items():
            if other is not self and (
                other.kind == self.kind or re.fullmatch("figure_0[1-7]", name)
            ):
                raise SettingError(
                    "kind",
                    f"writes figure_01 to figure_07, and '{name}' would write there too. Move one "
                    "of them to a config of its own.",
                )
