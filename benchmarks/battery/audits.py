"""Simulated audits: `python -m benchmarks.battery.audits --data data`."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.battery.sets import Data, load
from benchmarks.wrong_labels.contenders import trained
from benchmarks.wrong_labels.measures import calibration_error
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from geld.base.arrays import Integers, log_softmax
from geld.base.seeds import Seeds
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from geld.detect.checks.audit import USUAL_ROWS, audit_order
from geld.detect.evidence import UNCHECKED, Checks
from geld.detect.noise.estimation import estimate


def audits(data: Data, labels: Integers, count: int) -> Iterator[dict[str, float]]:
    """The models are trained once, as by `geld.score`. Each audit draws another order."""
    prepared = prepare(from_arrays(data.features, labels), None, 6)
    evidence = trained(prepared)
    wrong, before = labels != data.true, estimate(evidence).flagged
    terms = np.hstack([log_softmax(evidence.held_out), prepared.rows.target.vectors(labels)])
    for seed in range(count):
        order = audit_order(labels, seed)
        rest = order > USUAL_ROWS
        found = estimate(evidence, Checks(np.where(rest, UNCHECKED, data.true), order))
        plain = LogisticRegression(max_iter=2000).fit(terms[~rest], data.true[~rest])
        assert found.interval is not None
        low, high = found.interval
        yield {
            "wrong": wrong.mean(),
            "F1 before": f1_score(wrong[rest], before[rest]),
            "F1": f1_score(wrong[rest], found.flagged[rest]),
            "F1, logistic fit": f1_score(wrong[rest], (plain.predict(terms) != labels)[rest]),
            "ECE": calibration_error(found.error_probability[rest], wrong[rest]),
            "covered": low <= wrong.mean() <= high,
            "width": high - low,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures audits of 200 rows, in percent.")
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--audits", type=int, default=200, help="of each text; a 40th of images")
    options = parser.parse_args()
    cases = {name: load(options.data, name) for name in ("ag-news", "yoruba", "cifar10")}
    for name, data in cases.items():
        labels, count = data.real, options.audits
        if name == "cifar10" or labels is None:
            flipped = Seeds(0).generator("noise").random(len(data.true)) < 0.6
            name, labels, count = (
                f"{name}, pair-flip 60%",
                (data.true + flipped) % 10,
                -(-count // 40),
            )
        means = 100 * pd.DataFrame(audits(data, labels, count)).mean()
        print(f"{name}, {count} audits:", means.round(1).to_dict(), flush=True)


if __name__ == "__main__":
    main()
