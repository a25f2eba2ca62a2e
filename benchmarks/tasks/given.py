"""The flags from given probabilities, and from a reference's models."""

import time
from pathlib import Path

import numpy as np
from benchmarks.battery import peer
from benchmarks.battery.sets import load
from benchmarks.parts import Runs
from benchmarks.tasks.measures import flagging
from benchmarks.wrong_labels.cases import embedding_case

import geld

_REFERENCE, _BATCH, _BATCHES = 20_000, 300, 10


def probabilities(folder: Path, repeats: int) -> Runs:
    """Both get those of five logistic regressions."""
    from cleanlab.filter import find_label_issues

    images = load(folder, "cifar10")
    for name in ("aggre", "random1", "worse"):
        case = embedding_case(folder, name)
        chances = peer.probabilities(images, labels := case.problem.labels, 0)
        ours = geld.score(None, labels, probabilities=chances)["flagged"]
        theirs = flagging(case.wrong, find_label_issues(labels, chances, n_jobs=1), "cleanlab")
        yield {"case": name, **flagging(case.wrong, ours, "GELD"), **theirs}


def reference(folder: Path, repeats: int) -> Runs:
    """Batches of test images with symmetric noise, against training images with crowd labels."""
    with np.load(folder / "cifar10/dinov2-small.npz") as archive:
        test, true = archive["test"], archive["test_labels"].astype(int)
    for name in ("random1", "worse"):
        known = embedding_case(folder, name).problem.data.take(np.arange(_REFERENCE))
        start = time.perf_counter()
        fitted = geld.fit(known.features, known.labels, repeats=repeats)
        fitting = time.perf_counter() - start
        for share in (0.2, 0):
            for batch in range(_BATCHES):
                rng, rows = (
                    np.random.default_rng(batch),
                    slice(batch * _BATCH, (batch + 1) * _BATCH),
                )
                wrong = rng.permutation(_BATCH) < share * _BATCH
                given = (true[rows] + wrong * rng.integers(1, 10, _BATCH)) % 10
                start = time.perf_counter()
                scores = geld.score(test[rows], given, reference=fitted)
                yield {
                    "case": f"{name}, {share:.0%} wrong",
                    **flagging(wrong, scores["flagged"], "GELD"),
                    "% of the fit's time": 100 * (time.perf_counter() - start) / fitting,
                    "called unlike": 100 * scores.attrs["reference"]["unlike"],
                }
