"""The flags on all 50,000 embeddings of a CIFAR, and on new batches against a reference."""

import numpy as np
import pandas as pd
from benchmarks.flags.rules import compare_rules
from benchmarks.measures import Answer, side_by_side
from benchmarks.peer import cleanlab_answer, own_probabilities
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.runs import train
from benchmarks.sets import cifar, load

import geld
from geld.paper.noise import PairFlip, Symmetric

CASES = {
    "CIFAR-10N, `aggre_label`": ("cifar10", "aggre_label"),
    "CIFAR-10N, `random_label1`": ("cifar10", "random_label1"),
    "CIFAR-10N, `worse_label`": ("cifar10", "worse_label"),
    "CIFAR-10, symmetric 20%": ("cifar10", Symmetric(rate=0.2)),
    "CIFAR-10, pair-flip 40%": ("cifar10", PairFlip(rate=0.4)),
    "CIFAR-100, symmetric 40%": ("cifar100", Symmetric(rate=0.4)),
    "CIFAR-10, true labels": ("cifar10", None),
}
OWN_MODELS = "cleanlab, logistic"
_TRUSTED, _REFERENCE, _BATCH, _BATCHES = 1000, 20_000, 300, 10


def measure(bench: Bench) -> Rows:
    rows = slice(1500 if bench.quick else None)
    for title in list(CASES)[:1] if bench.quick else CASES:
        data = cifar(bench.data, *CASES[title]).take(rows)
        for row in compare_rules(train(data, bench if CASES[title][1] == "aggre_label" else None)):
            yield {"Labels": title, **row}
        probabilities = own_probabilities(data)
        answers = {
            "GELD, logistic": Answer.of(geld.score(None, data.labels, probabilities=probabilities)),
            OWN_MODELS: cleanlab_answer(data.labels, probabilities),
        }
        for method, answer in answers.items():
            yield {"Labels": title, "method": method, **answer.measures(data.wrong)}
    yield from _majority_wrong(bench, rows)
    yield from _batches(bench)


def _majority_wrong(bench: Bench, rows: slice) -> Rows:
    """Most labels of each class are wrong, which only trusted rows can show."""
    data = cifar(bench.data, "cifar10", PairFlip(rate=0.6)).take(rows)
    trusted = load(bench.data, "cifar10-test").take(slice(_TRUSTED))
    for title, given in {"none": None, f"{_TRUSTED:,}": (trusted.features, trusted.true)}.items():
        scores = geld.score(data.features, data.labels, trusted=given)
        yield {"Trusted rows": title, **Answer.of(scores).measures(data.wrong)}


def _batches(bench: Bench) -> Rows:
    """Batches of test images with symmetric noise, against training images with crowd labels."""
    test = load(bench.data, "cifar10-test")
    for labels in ("random_label1", "worse_label"):
        known = cifar(bench.data, "cifar10", labels).take(slice(500 if bench.quick else _REFERENCE))
        fitted = geld.fit(known.features, known.labels)
        for number in range(1 if bench.quick else _BATCHES):
            right = test.take(slice(number * _BATCH, (number + 1) * _BATCH))
            noisy = right.with_random_errors(0.2, np.random.default_rng(number))
            scores, clean = (
                geld.score(each.features, each.labels, reference=fitted) for each in (noisy, right)
            )
            yield {
                "Labels of the reference": f"`{labels}`",
                "F1": Answer.of(scores).measures(noisy.wrong)["F1"],
                "Flagged in a clean batch": 100 * clean["flagged"].mean(),
                "Batches called unlike it": 100.0 * scores.attrs["reference"]["unlike"],
            }


def tables(rows: pd.DataFrame) -> Tables:
    cases = rows.dropna(subset="Labels")
    noisy, clean = cases[cases["F1"].notna()], cases[cases["F1"].isna()]
    stated = ["Wrong", "noise_rate", "Changed", "Changed rows that were wrong"]
    batches = ["F1", "Flagged in a clean batch", "Batches called unlike it"]
    return {
        "cifar": side_by_side(noisy, "Labels", ["F1"]),
        "cifar-false-flags": side_by_side(cases if clean.empty else clean, "Labels", ["Flagged"]),
        "cifar-rates": cases[cases["method"] == "GELD"].set_index("Labels")[stated],
        "cifar-trusted": rows.groupby("Trusted rows", sort=False)[["F1"]].mean(),
        "cifar-batches": rows.groupby("Labels of the reference")[batches].mean(),
    }
