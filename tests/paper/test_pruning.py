import numpy as np
import pytest

from geld.paper.pruning import BY_SCORE, WITH_FLAGS, Pruning
from samples import blobs

FEATURES, LABELS = blobs(200)
SCORES = np.linspace(0, 1, 200) ** 4


def kept(pruning):
    doubt = SCORES if pruning.needs_flags else None
    return pruning.rows(FEATURES, LABELS, SCORES, doubt, np.random.default_rng(0))


@pytest.mark.parametrize("way", WITH_FLAGS | BY_SCORE)
@pytest.mark.parametrize("share", [0.01, 0.3, 0.95])
def test_each_way_keeps_its_share_and_is_found_by_its_name(way, share):
    pruning = Pruning(way, share, 0.1)
    assert len(set(kept(pruning))) == round(200 * share)
    assert Pruning.named(pruning.name) == pruning


def test_the_hardest_are_taken_below_those_that_are_set_aside():
    assert sorted(kept(Pruning("hardest", 0.1, 0.25))) == list(range(130, 150))


def test_coverage_centric_selection_spreads_over_the_range_of_a_skewed_score():
    chosen = SCORES[kept(Pruning("coverage", 0.25))]
    assert np.median(chosen) == pytest.approx(0.5, abs=0.05)  # At random it would be 0.06.
