"""The reasons to doubt an estimate, in plain sentences."""

from collections.abc import Callable

import numpy as np

from geld.base.arrays import Integers
from geld.base.text import listing
from geld.detect.evidence import Evidence, Verdict
from geld.detect.noise.classes.consensus import Consensus
from geld.detect.noise.classes.estimation import NoiseEstimate

LEAST_SKILL = 0.05
"""Models that remove less of a guess's error than this have learnt next to nothing."""
_MOST_MODEL_ERROR = 0.3
"""Models are weak above this share of the errors made by always naming the largest class."""
_HEAVY = 0.3
"""One wrong label that a class gets this often against its own could be the other way round."""
_FEWEST_ROWS = 20
"""A pair of classes or an annotator with fewer is not worth a warning."""
_MOST_NAMED = 3
TOO_WEAK = "The models are too weak for the flags to be trusted"
UNLEARNT_REFERENCE = (
    f"{TOO_WEAK}: they predict the reference's labels no better than chance. Nothing is flagged, "
    "which means only that nothing could be found."
)


def class_warnings(
    evidence: Evidence,
    noise: NoiseEstimate,
    found: Verdict,
    names: list[str],
    ids: Callable[[Integers], list[str]],
    folds: int,
) -> list[str]:
    """`names` are the classes' names, and `ids` gives the ids of any rows."""
    unsettled = found.interval is None and not len(evidence.trusted_labels)
    lines = _strength(evidence, noise, found) if found.interval is None else []
    if unsettled and len(names) == 2 and found.flagged.mean() > 0.05 and not lines:
        lines.append(
            "With two classes and no audit, wrong labels cannot be told from classes that "
            "overlap. If these overlap, fewer labels are wrong than are flagged."
        )
    heavy = _heavy_pairs(evidence, found)
    if heavy and unsettled:
        true, given = heavy[0]
        more = ""
        if len(heavy) > 1:
            more = f", and {len(heavy) - 1:,} more pairs of classes are as mixed"
        lines.append(
            f"An estimated {found.transition[true, given]:.0%} of the class {names[true]!r} is "
            f"labelled {names[given]!r}{more}. Labels alone cannot show which side is right. If "
            "the larger is wrong, the flags are on the correct rows. An audit settles it."
        )
    clusters = [each for each in noise.split_clusters if each.classes not in heavy]
    for cluster in clusters[:_MOST_NAMED]:
        major, minor = (names[each] for each in cluster.classes)
        lines.append(
            f"A cluster of {len(cluster.rows):,} similar rows is split between {major!r} and "
            f"{minor!r}, far more than other rows of those classes. The models cannot tell "
            "which is right, so the rows of both labels are in doubt. Among the cluster's "
            f"ids are {listing(ids(cluster.rows[:_MOST_NAMED]))}."
        )
    lines += _rare_classes(evidence, noise, names, folds)
    if noise.accuracy is not None and (rows := int(noise.ambiguous.sum())):
        lines.append(
            f"{rows:,} rows look the same to the models as many under another label. They count "
            "as ambiguous, and are not flagged for that."
        )
    return lines


def vote_warnings(consensus: Consensus, evidence: Evidence) -> list[str]:
    ballots, annotators, lines = consensus.target.ballots, consensus.target.annotators, []
    if not consensus.learnt and evidence.regions is None:
        lines.append(
            "There are no features, so the consensus rests on the votes alone, and a row with "
            "one vote is not judged. Sort by error_probability: geld, bias and variance say "
            "only how rare a row's class is."
        )
    elif not consensus.learnt:
        lines.append(
            f"{TOO_WEAK}: they predict held-out labels no better than chance. The consensus "
            "rests on the votes alone, so a row with one vote is not judged."
        )
    elif np.mean(ballots.sizes == 1) > 0.25:  # The consensus then depends on the models.
        lines += weak_models(float(np.exp(consensus.log_prior.max(axis=1)).mean()), evidence)
    for group in consensus.copiers[:_MOST_NAMED]:
        lines.append(
            f"The annotators {listing(annotators[group].tolist())} make the same mistakes, as if "
            "one had copied another. Their votes on a row count as one."
        )
    if (standoff := consensus.standoff) is not None and standoff.checked < _FEWEST_ROWS:
        lines.append(
            f"The two annotators differ systematically, on {len(standoff.rows):,} rows. The models "
            "learnt from both, so they cannot tell who is right, and each is credited with about "
            "half of those rows. Check some of them to rank the two."
        )
    guessing = ballots.accuracies(consensus.posterior) < 1.15 / ballots.n_classes
    guessing &= np.bincount(ballots.annotators) >= _FEWEST_ROWS
    if guessing.any():
        names = listing(annotators[guessing].tolist())
        lines.append(f"These annotators seem to be right no more often than chance: {names}.")
    return lines


def weak_skill(skill: float, least: float, consequence: str) -> list[str]:
    """The warning for numbers and tags, if the models remove less than `least` of the error."""
    if skill >= least:
        return []
    return [
        f"{TOO_WEAK}: they remove only {max(skill, 0):.0%} of the error of a guess without "
        f"features. {consequence}. Add features, or audit the labels."
    ]


def _rare_classes(
    evidence: Evidence, noise: NoiseEstimate, names: list[str], folds: int
) -> list[str]:
    """At most one warning, on the classes that are not judged and those judged on few rows."""
    labels, groups, width = evidence.labels, evidence.groups, len(names)
    units = labels
    if groups is not None:
        cells = np.sort(groups * width + labels)
        units = cells[np.diff(cells, prepend=-1) != 0] % width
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
        these = "These other" if sentences else "These"
        sentences.append(
            f"{these} classes are judged, but on fewer {what} than the "
            f"{folds} folds, so check their flags with care: {listing(judged)}."
        )
    return [" ".join(sentences)] if sentences else []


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
    if found.flagged.any() and found.error_probability[found.flagged].mean() <= 1 / 2:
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
    return [warning] if 1 - accuracy > _MOST_MODEL_ERROR * (1 - largest) + 0.01 else []


def _heavy_pairs(evidence: Evidence, found: Verdict) -> list[tuple[int, int]]:
    """The pairs of a true class and a label that it gets very often, the most mixed first."""
    ratios = found.transition / np.maximum(found.transition.diagonal(), 1e-9)[:, None]
    # The rows that are likelier wrong than right, so that mere overlap does not count.
    sure = found.flagged & (found.error_probability > 0.5)
    cells = found.suggested[sure] * len(ratios) + evidence.labels[sure]
    cells, counts = np.unique(cells, return_counts=True)
    pairs = [divmod(cell, len(ratios)) for cell in cells[counts >= _FEWEST_ROWS].tolist()]
    heavy = [pair for pair in pairs if ratios[pair] >= _HEAVY]
    return sorted(heavy, key=lambda pair: -ratios[pair])
