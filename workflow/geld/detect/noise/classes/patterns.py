"""Errors that follow a pattern, which labels alone cannot tell from classes that overlap.

Rules, language models and people repeat a mistake on similar rows. The models learn it in part, and
are left unsure, just as they are between classes that overlap. The mixture reads all such doubt as
overlap. The other reading is that the features do decide the class, so that the label says nothing
more. The posterior averages the two readings, with less than half of the weight on the second.
"""

import numpy as np

from geld.base.arrays import Floats, at_labels, small_blocks, softmax
from geld.base.hardware.threads import for_each, in_parallel
from geld.detect.evidence import Evidence, error_chance
from geld.detect.noise.classes.logits import class_shares
from geld.detect.noise.classes.priors import Priors


def add_patterned_errors(posterior: Floats, evidence: Evidence, priors: Priors) -> None:
    """Averages the second reading into the (N, C) posterior of the mixture, in place."""
    labels, log_probs = evidence.labels, evidence.held_out
    n_classes = np.count_nonzero(evidence.class_sizes)
    disputed = max(float(np.mean(evidence.predicted != labels)), 1 / len(labels))
    # A labeller whose random errors explain half of the disputes needs no other explanation.
    explained = error_chance(posterior, labels).mean() / disputed
    rate = min(priors.pattern_share * disputed, priors.most_pattern_rate) * (1 - 2 * explained)
    if rate <= 0:
        return
    power = priors.share_correction if n_classes > 2 else 0
    offsets = power * np.log(class_shares(labels, log_probs.shape[1]))
    offsets[evidence.class_sizes == 0] = offsets.max()

    def by_features(block: slice) -> Floats:
        """The true classes under the second reading: the models' verdict, twice as sharp."""
        return softmax(2 * np.subtract(log_probs[block], offsets, dtype=posterior.dtype))

    parts = list(small_blocks(posterior.shape))
    right = in_parallel(lambda b: float(at_labels(by_features(b), labels[b]).sum()), parts)
    wrong = 1 - sum(right) / len(labels)
    needed = priors.rows_a_bit * max(np.log2(n_classes), 1)
    sizes = np.maximum(evidence.class_sizes, 1e-9)
    weights = (rate / max(disputed, wrong) / (1 + (needed / sizes) ** 4)).astype(posterior.dtype)

    def add(block: slice) -> None:
        cells = np.arange(len(labels[block])), labels[block]
        moved = weights[labels[block]] * posterior[block][cells]
        posterior[block][cells] -= moved
        posterior[block] += moved[:, None] * by_features(block)

    for_each(add, parts)
