"""The reasons to doubt an estimate, in plain sentences."""

from collections.abc import Callable

import numpy as np

from geld.base.arrays import Integers
from geld.base.text import listing
from geld.detect.evidence import Evidence, Verdict
from geld.detect.noise.estimation import NoiseEstimate

_MOST_MODEL_ERROR = 0.3
"""As a share of the errors made by always naming the largest class."""
_LEAST_PRECISION = 0.6
_HEAVY = 0.3
"""One wrong label that a class gets this often against its own could be the other way round."""
_FEWEST_IN_HEAVY = 20
_MOST_NAMED = 3
TOO_WEAK = "The models are too weak for the flags to be trusted"
UNLEARNT_REFERENCE = (
    f"{TOO_WEAK}: they predict the reference's labels no better than chance. Nothing is flagged, "
    "which means only that nothing could be found."
)


def cautions(
    evidence: Evidence,
    noise: NoiseEstimate,
    found: Verdict,
    names: list[str],
    ids: Callable[[Integers], list[str]],
    folds: int,
) -> list[str]:
    """`names` are those of the classes, and `ids` gives those of any rows."""
    unsettled = found.interval is None and not len(evidence.trusted_labels)
    lines = _strength(evidence, noise, found) if found.interval is None else []
    if unsettled and len(names) == 2 and found.noise_rate > 0.05 and not lines:
        lines.append(
            "With two classes and no audit, wrong labels cannot be told from classes that "
            "overlap. If these overlap, fewer labels are wrong than estimated."
        )
    heavy = _heavy_pairs(evidence, found)
    if heavy and unsettled:
        true, given = heavy[0]
        more = f", and {len(heavy) - 1:,} more pairs of classes are as mixed" * (len(heavy) > 1)
        lines.append(
            f"An estimated {found.transition[true, given]:.0%} of the class {names[true]!r} is "
            f"labelled {names[given]!r}{more}. Labels alone cannot show which side is right. If "
            "the larger is wrong, the flags are on the correct rows. An audit settles it."
        )
    contests = [each for each in noise.contests if each.classes not in heavy]
    for contest in contests[:_MOST_NAMED]:
        major, minor = (names[each] for each in contest.classes)
        lines.append(
            f"A cluster of {len(contest.rows):,} similar rows is split between {major!r} and "
            f"{minor!r}, far more than other rows of those classes. The models cannot tell "
            "which is right, so the rows of both labels are in doubt. Among the cluster's "
            f"ids are {listing(ids(contest.rows[:5]))}."
        )
    lines += _rare_classes(evidence, noise, names, folds)
    if noise.accuracy is not None and (rows := int(noise.ambiguous.sum())):
        lines.append(
            f"{rows:,} rows look the same to the models as many under another label. They count "
            "as ambiguous, and are not flagged for that."
        )
    return lines


def _rare_classes(
    evidence: Evidence, noise: NoiseEstimate, names: list[str], folds: int
) -> list[str]:
    """One warning, in which each class has one fate."""
    labels, groups, width = evidence.labels, evidence.groups, len(names)
    units = labels if groups is None else np.unique(groups * width + labels) % width
    small = (sizes := np.bincount(units, minlength=width)) < folds
    small &= sizes > 0
    what = "rows" if (np.bincount(labels, minlength=width)[small] < folds).all() else "groups"
    sentences = []
    if (unlearnt := noise.unlearnt).any():
        cause = (
            f"have fewer {what} than the {folds} folds"
            if small[unlearnt].all()
            else "have few rows, lie in one fold or look like other classes"
        )
        sentences.append(
            f"The models could not learn {unlearnt.sum():,} of the classes, which {cause}: "
            f"{listing([names[at] for at in np.flatnonzero(unlearnt)])}. They give no reason to "
            f"flag a row with such a label ({unlearnt[labels].sum():,} in all)."
        )
    if judged := [names[at] for at in np.flatnonzero(small & ~unlearnt)]:
        sentences.append(
            f"These {'other ' * bool(sentences)}classes are judged, but on fewer {what} than the "
            f"{folds} folds, so check their flags with care: {listing(judged)}."
        )
    return [" ".join(sentences)] * bool(sentences)


def _strength(evidence: Evidence, noise: NoiseEstimate, found: Verdict) -> list[str]:
    if noise.accuracy is None:
        rare = (
            "Rare labels are flagged only because their rows look like all the others, so they "
            "may be right"
            if found.flagged.any()
            else "Nothing is flagged, which means only that nothing could be found"
        )
        return [
            f"{TOO_WEAK}: they predict held-out labels no better than chance. {rare}. Add rows "
            "or features, or audit the labels."
        ]
    if weak := weak_models(noise.accuracy, evidence):
        return weak
    if found.flagged.any() and found.error_probability[found.flagged].mean() < _LEAST_PRECISION:
        return [
            "Most flags are uncertain: the models dispute those labels, but the rows may just be "
            "hard. An audit tells which."
        ]
    return []


def weak_models(accuracy: float, evidence: Evidence) -> list[str]:
    largest = evidence.class_sizes.max() / evidence.class_sizes.sum()
    warning = (
        f"{TOO_WEAK}: they find the true class of only about {accuracy:.0%} of the rows, and "
        f"{largest:.0%} have the most frequent label. Many flagged rows may be hard and not wrong. "
        "Add features, or audit the labels."
    )
    return [warning] * bool(1 - accuracy > _MOST_MODEL_ERROR * (1 - largest) + 0.01)


def _heavy_pairs(evidence: Evidence, found: Verdict) -> list[tuple[int, int]]:
    """True class and given label, the most mixed first."""
    ratios = found.transition / np.maximum(found.transition.diagonal(), 1e-9)[:, None]
    # The rows that are likelier wrong than right, so that mere overlap does not count.
    sure = found.flagged & (found.error_probability > 0.5)
    pairs, counts = np.unique(
        np.column_stack([found.suggested[sure], evidence.labels[sure]]), axis=0, return_counts=True
    )
    heavy = [
        (true, given)
        for true, given in pairs[counts >= _FEWEST_IN_HEAVY].tolist()
        if ratios[true, given] >= _HEAVY
    ]
    return sorted(heavy, key=lambda pair: -ratios[pair])
