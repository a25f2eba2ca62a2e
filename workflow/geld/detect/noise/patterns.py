"""Errors that follow a pattern, which labels alone cannot tell from classes that overlap.

Rules, language models and people repeat a mistake on similar rows. The models learn it in part, and
are left unsure, just as they are between classes that overlap. The mixture reads all such doubt as
overlap. The other reading is that the features do decide the class, so that the label says nothing
more. The posterior averages the two readings, with less than half of the weight on the second.
"""

import numpy as np

from geld.base.arrays import Floats, at_labels, log_softmax, small_blocks
from geld.base.hardware.threads import for_each
from geld.detect.evidence import Evidence
from geld.detect.noise.logits import class_shares
from geld.detect.noise.priors import Priors


def add_patterned_errors(posterior: Floats, evidence: Evidence, priors: Priors) -> None:
    """Averages the second reading into the (N, C) posterior of the mixture, in place."""
    labels, log_probs = evidence.labels, evidence.held_out
    n_classes = np.count_nonzero(evidence.class_sizes)
    disputed = max(float(np.mean(log_probs.argmax(axis=1) != labels)), 1 / len(labels))
    # A labeller whose random errors explain half of the disputes needs no other explanation.
    explained = (1 - at_labels(posterior, labels).mean()) / disputed
    rate = min(priors.pattern_share * disputed, priors.most_pattern_rate) * (1 - 2 * explained)
    if rate <= 0:
        return
    power = priors.share_correction if n_classes > 2 else 0
    offsets = power * np.log(class_shares(labels, log_probs.shape[1]))
    offsets[evidence.class_sizes == 0] = offsets.max()

    def by_features(block: slice) -> Floats:
        """The true classes under the second reading: the models' verdict, twice as sharp."""
        return np.exp(log_softmax(2 * (log_probs[block] - offsets)))

    parts = list(small_blocks(posterior.shape))
    wrong = 1 - sum(at_labels(by_features(b), labels[b]).sum() for b in parts) / len(labels)
    needed = priors.rows_a_bit * max(np.log2(n_classes), 1)
    weights = rate / max(disputed, wrong) / (1 + (needed / evidence.class_sizes[labels]) ** 4)

    def add(block: slice) -> None:
        cells = np.arange(len(labels[block])), labels[block]
        moved = weights[block] * posterior[block][cells]
        posterior[block][cells] -= moved
        posterior[block] += moved[:, None] * by_features(block)

    for_each(add, parts)
