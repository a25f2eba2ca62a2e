"""The readers of the paper's other data sets, on made-up files in upstream's layouts."""

from types import SimpleNamespace

import numpy as np
import pytest

from geld.base.errors import GeldError
from geld.base.files import map_array
from geld.core.prepared import save_features
from geld.data.backbones.embedding import ImageEmbedder, embed_images
from geld.paper.datasets import Abalone, Ava, Clothing1M, Digits, Haberman, Iris, Mammographic
from geld.paper.evaluation.margins import svm_margins
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import Cifar10H
from samples import coloured_images, encoded, write_ava, write_clothing


def prepared(dataset):
    return dataset.select(dataset.local_files()["path"])


def uci(kind, text, folder):
    (folder / "file").write_bytes(text.encode())
    return prepared(kind(path=folder / "file"))


def test_iris_and_abalone_keep_two_classes(tmp_path):
    iris = uci(
        Iris, "1,2,3,4,Iris-virginica\n5,6,7,8,Iris-versicolor\n9,8,7,6,Iris-setosa\n\n", tmp_path
    )
    assert iris.train.features.tolist() == [[5, 6, 7, 8], [9, 8, 7, 6]]
    assert (iris.train.labels.tolist(), iris.rows.ids.tolist()) == ([1, 0], [1, 2])
    lines = (
        f"{sex},1,2,3,4,5,6,7,{rings}" for sex, rings in zip("MFIM", (10, 9, 9, 11), strict=True)
    )
    abalone = uci(Abalone, "\n".join(lines), tmp_path)
    assert abalone.train.features[:, 0].tolist() == [1, -1, 0]
    assert abalone.rows.target.names[abalone.train.labels].tolist() == ["10", "9", "9"]


def test_a_missing_cell_gets_its_columns_median(tmp_path):
    text = "5,67,3,5,?,1\r\n4,?,1,1,1,0\r\n5,58,4,5,3,1\r\n4,20,1,1,4,0\r\n"
    features = uci(Mammographic, text, tmp_path).train.features
    assert (features[0, 4], features[1, 1]) == (3, 58)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("30;64;1;1\n", "line 1 has 1 values"),
        ("age,year,nodes,status\n30,64,1,1\n", "line 1 ends in 'status'"),
        ("30,64,1,1\n30,x,1,2\n", "line 2 has 'x'"),
        ("30,64,1,1\n30,inf,1,2\n", "line 2 has 'inf'"),
        ("", "fewer than two classes"),
    ],
)
def test_a_changed_uci_file_is_refused_with_its_line(text, message, tmp_path):
    with pytest.raises(GeldError, match=message):
        uci(Haberman, text, tmp_path)


def test_ava_has_its_classes_and_variances_from_the_votes(tmp_path):
    votes = np.zeros((7, 10), int)
    votes[:, 4] = 1
    votes[0] = [0, 1, 5, 17, 38, 36, 15, 6, 5, 1]
    votes[3, [0, 8]] = 1  # A mean of exactly 5 is low.
    write_ava(tmp_path, votes, absent=[1])
    (tmp_path / "images/102.jpg").write_bytes(b"\xff\xd8 cut")
    ava = prepared(Ava(path=tmp_path, side=16, first=3, following=1))
    assert ava.rows.ids.tolist() == [100, 103, 104]
    assert ava.train.labels.tolist() == [1, 0, 0]
    assert ava.uncertainty == pytest.approx([2.0215, 32 / 3, 0], abs=1e-4)
    save_features(tmp_path / "x.npy", ava.train.features)
    images = map_array(tmp_path / "x.npy")
    assert images.shape == (3, 16, 16, 3)
    assert images[:, 0, 0, 0].tolist() == [0, 3, 4]
    assert ava.validation.features[:][:, 0, 0, 0].tolist() == [5]


@pytest.mark.parametrize("texts", ["annotations/", ""])
def test_clothing1m_trains_on_noisy_labels_and_tests_on_clean_ones(texts, tmp_path):
    dataset = Clothing1M(path=write_clothing(tmp_path, texts), side=8)
    clothing, test = prepared(dataset), dataset.test_examples([])
    assert clothing.rows.target.names.tolist() == ["T-Shirt", "Down Coat", "Vest"]
    assert np.flatnonzero(clothing.train.labels != np.arange(24) % 3).tolist() == [0, 8, 16]
    for part in (clothing.validation, test):
        assert part.labels.tolist() == [0, 1, 2, 0, 1, 2]
        assert part.features[:].mean(axis=(1, 2)).argmax(axis=1).tolist() == part.labels.tolist()


def test_clothing1m_takes_the_centre_and_names_an_absent_image(tmp_path):
    write_clothing(tmp_path)
    framed = np.pad(np.full((60, 60, 3), 200, np.uint8), ((2, 2), (30, 30), (0, 0)))
    (tmp_path / "images/0/0.jpg").write_bytes(encoded(framed))
    (tmp_path / "images/1/1.jpg").unlink()
    features = prepared(Clothing1M(path=tmp_path, side=8)).train.features
    assert (features[:1] == 200).all()
    with pytest.raises(GeldError, match=r"1\.jpg: missing image"):
        features[:2]


def test_cifar10h_gives_disagreement_and_checks_the_rows(tmp_path):
    np.save(file := tmp_path / "votes.npy", [[50, 0], [0, 9], [10, 30], [25, 25]])
    clean = Truth(np.array([0, 1, 0]), np.zeros(3, bool), np.array([0, 2, 3]))
    labels, truth = Cifar10H().inject(clean, 2, None, [file])
    assert labels.tolist() == [0, 1, 0]
    assert truth.uncertainty.tolist() == [0, 0.375, 0.5]
    with pytest.raises(GeldError, match="swap: true"):
        Cifar10H().inject(Truth(1 - labels, clean.corrupted, clean.positions), 2, None, [file])


def test_swap_trains_on_the_validation_rows():
    plain, swapped = (Digits(swap=swap).select([]) for swap in (False, True))
    assert np.array_equal(swapped.train.features, plain.validation.features)
    assert np.array_equal(swapped.validation.labels, plain.train.labels)


def test_margins_grow_with_the_distance_from_the_boundary():
    x = np.linspace(-1, 1, 40)
    labels = (x > 0).astype(int)
    labels[3] = 1
    margins = svm_margins(x[:, None], labels, np.random.default_rng(0))
    assert margins.argmin() == 3
    assert margins[3] < 0
    assert margins[18:22].max() < margins[[8, 10, 29, 31]].min()
    apart = svm_margins((x + np.sign(x))[:, None], (x > 0).astype(int), np.random.default_rng(0))
    assert apart.min() > 0.99  # Of the many settings that separate them, not one without a margin.
    with pytest.raises(GeldError, match="two classes"):
        svm_margins(x[:, None], np.arange(40) % 3, np.random.default_rng(0))


def test_only_changed_images_are_embedded_again():
    seen = []

    def embed(images):
        seen.append(len(images))
        return images.mean(axis=(1, 2))

    backbone, clean = (
        SimpleNamespace(image_size=8, embed=embed),
        coloured_images(np.arange(70), side=4),
    )
    noisy = clean.copy()
    noisy[[5, 69], 0] = 255

    def embedded(images):
        return embed_images(images, backbone.image_size, backbone.embed).features

    vectors = ImageEmbedder(backbone.image_size, backbone.embed).changes(
        noisy, clean, embedded(clean)
    )
    assert seen == [32, 32, 6, 2]
    assert np.array_equal(vectors, embedded(noisy))
    assert embedded(clean[:0]).shape == (0, 3)
