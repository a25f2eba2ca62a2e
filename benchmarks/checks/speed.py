"""The processor time and the memory of a refit, as the rows grow."""

import time
import tracemalloc
from collections.abc import Iterator
from typing import Any

import numpy as np

from geld.base.arrays import log_softmax
from geld.core.ensemble import Means
from geld.core.prepared import Examples
from geld.detect.checks.audit import audit_order
from geld.detect.evidence import UNCHECKED, Checks, Evidence
from geld.detect.noise.estimation import estimate
from geld.detect.similarity import Similarity

_CLASSES, _WIDTH, _CHECKS = 10, 384, 400


def refits(sizes: list[int]) -> Iterator[dict[str, Any]]:
    """On made-up embeddings. The first refit also works out which rows are alike."""
    for n_rows in sizes:
        rng = np.random.default_rng(0)
        true = rng.integers(_CLASSES, size=n_rows)
        labels = np.where(rng.random(n_rows) < 0.2, rng.integers(_CLASSES, size=n_rows), true)
        features = rng.integers(-8, 9, (n_rows, _WIDTH), dtype=np.int8)
        features[np.arange(n_rows), true] += 20
        log_probs = log_softmax(features[:, :_CLASSES] / 5)
        similarity = Similarity(Examples(features, labels), n_rows)
        evidence = Evidence(labels, labels[:0], Means(log_probs, log_probs), similarity=similarity)
        order = audit_order(labels, 0)
        checks = Checks(np.where(order <= _CHECKS, true, UNCHECKED), order)
        line: dict[str, Any] = {"set": f"{n_rows:,} rows"}
        for name in ("first refit, s", "later refit, s"):
            if is_first := len(line) == 1:
                tracemalloc.start()
            start = time.process_time()
            estimate(evidence, checks)
            line[name] = time.process_time() - start
            if is_first:
                line["peak, GB"] = tracemalloc.get_traced_memory()[1] / 1e9
                tracemalloc.stop()
        yield line
