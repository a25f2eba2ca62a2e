import numpy as np
import pytest

from geld.base.errors import GeldError
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import Cifar10N, PairFlip, SaltAndPepper, Symmetric
from samples import coloured_images, write_human_labels


def inject(noise, labels, positions=None, files=()):
    positions = np.arange(len(labels)) if positions is None else positions
    clean = Truth(labels, np.zeros(len(labels), bool), positions)
    return noise.inject(clean, 4, np.random.default_rng(0), list(files))


@pytest.mark.parametrize(
    ("noise", "first_row"),
    [(Symmetric(rate=0.3), [0.7, 0.1, 0.1, 0.1]), (PairFlip(rate=0.3), [0.7, 0.3, 0, 0])],
)
def test_label_noise_follows_its_transition_matrix(noise, first_row):
    labels = np.arange(80_000) % 4
    given, truth = inject(noise, labels)
    observed = [np.bincount(given[labels == true], minlength=4) / 20_000 for true in range(4)]
    assert np.allclose(observed, [np.roll(first_row, true) for true in range(4)], atol=0.01)
    assert (truth.corrupted == (given != labels)).all()
    assert (truth.labels == labels).all()


def test_salt_and_pepper_destroys_its_share_of_the_chosen_images_alone():
    labels = np.arange(400) % 4
    images, noise = coloured_images(labels), SaltAndPepper(rate=0.25)
    given, truth = inject(noise, labels)
    noisy = noise.corrupt_images(images, truth.corrupted, np.random.default_rng(0))
    assert (given == labels).all()
    assert truth.corrupted.mean() == pytest.approx(0.25, abs=0.06)
    assert ((noisy != images).any(axis=(1, 2, 3)) == truth.corrupted).all()
    chosen = noisy[truth.corrupted]
    for value in (0, 255):
        assert (chosen == value).all(axis=3).mean() == pytest.approx(0.3, abs=0.01)
    assert (chosen == images[truth.corrupted]).all(axis=3).mean() == pytest.approx(0.4, abs=0.01)


@pytest.fixture
def human(tmp_path):
    sets = {"clean_label": np.array([0, 1, 2, 3]), "worse_label": np.array([0, 2, 2, 0])}
    return write_human_labels(tmp_path / "human.pt", **sets)


def test_human_labels_follow_a_subset_of_rows(human):
    given, truth = inject(Cifar10N(), np.array([1, 2]), np.array([1, 2]), [human])
    assert given.tolist() == [2, 2]
    assert truth.corrupted.tolist() == [True, False]


@pytest.mark.parametrize("labels", [[1, 0, 2, 3], [0, 1, 2, 3, 0]])
def test_human_labels_for_other_rows_are_refused(human, labels):
    with pytest.raises(GeldError, match="upstream's order"):
        inject(Cifar10N(), np.array(labels), files=[human])
