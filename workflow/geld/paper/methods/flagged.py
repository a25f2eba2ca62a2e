"""Our own estimate of wrong labels, as a method beside the paper's."""

from typing import Literal

from geld.base.arrays import Floats, Integers
from geld.core.ensemble import Means
from geld.paper.methods.base import FoldMethod, Record


class Flagged(FoldMethod):
    """The `error_probability` behind the flags of `geld score`. It is not from the paper. With the
    same `repeats` and `folds` as `geld`, it shares that method's models."""

    kind: Literal["flagged"] = "flagged"

    published_name = "Flagged"

    def score(self, record: Record, labels: Integers) -> Floats:
        from geld.detect.evidence import Evidence
        from geld.detect.noise.classes.estimation import estimate

        evidence = Evidence(labels, labels[:0], Means.from_arrays(record), record.get("groups"))
        return estimate(evidence).error_probability
