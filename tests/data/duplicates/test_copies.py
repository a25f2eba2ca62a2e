import numpy as np
import pytest
from PIL import Image

from geld.data.backbones.embedding import embed_images
from geld.data.duplicates.numbering import components, join
from geld.data.duplicates.search import equal_rows, near_copies
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from samples import encoded, read, write_files


@pytest.mark.parametrize("width", [2, 8, 200])
def test_near_copies_are_found_and_ordinary_neighbours_are_left(width):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(3000, width))
    points[:100] = points[100:200] + rng.normal(0, 1e-5 if width == 2 else 0.02, (100, width))
    twins = near_copies(points, equal_rows(points), standardise=True)
    assert (twins[:100] == twins[100:200]).mean() >= 0.98
    assert len(set(twins[200:])) > 2800 - 10


def test_numberings_are_joined_through_chains():
    assert join(np.array([5, 5, 6, 7]), np.array([0, 1, 1, 2])).tolist() == [0, 0, 0, 1]


def test_resized_and_recompressed_images_are_copies_across_splits_and_labels(tmp_path):
    rng = np.random.default_rng(0)
    small = (Image.fromarray(rng.integers(0, 256, (5, 5, 3), np.uint8)) for _ in range(40))
    images = [image.resize((96, 96)) for image in small]
    files = {
        f"train/{n % 2}/{n:02}.png": encoded(np.asarray(each)) for n, each in enumerate(images)
    }
    files["val/1/copy.jpg"] = encoded(np.asarray(images[0].resize((64, 64))), "JPEG", quality=70)
    samples = read(write_files(tmp_path, files))
    result = prepare(samples, None, 2, embed_images(samples.content, 8, None))
    copies = result.manifest.rows.dropna(subset="duplicate_group")
    assert copies["id"].tolist() == ["train/0/00.png", "val/1/copy.jpg"]
    assert set(copies["copies"]) == {"copy with another label, across splits"}
    assert result.rows.groups[0] == result.rows.groups[-1]
    assert result.manifest.duplicates == dict.fromkeys(
        ["groups", "conflicting_groups", "cross_split_groups"], 1
    ) | {"rows": 2}


def test_equal_rows_of_a_coarse_table_are_ambiguous_and_are_learnt_from():
    rng = np.random.default_rng(0)
    result = prepare(from_arrays(rng.integers(0, 3, (300, 2)), rng.integers(0, 2, 300)), None, 6)
    assert result.rows.groups is None
    assert any("ambiguous" in warning for warning in result.manifest.warnings)


def test_a_table_that_repeats_every_row_is_not_coarse():
    features = np.repeat(np.random.default_rng(0).normal(size=(50, 6)), 5, axis=0)
    result = prepare(from_arrays(features, np.arange(250) // 125), None, 6)
    assert result.rows.groups.tolist() == np.repeat(np.arange(50), 5).tolist()


def test_repeated_texts_are_copies_and_texts_of_one_topic_are_not():
    rng = np.random.default_rng(0)
    words = [f"word{n}" for n in range(300)]
    texts = [" ".join(rng.choice(words, 12)) for _ in range(60)]
    result = prepare(from_arrays(np.repeat(texts, 4), np.arange(240) // 120), None, 6)
    assert result.rows.groups.tolist() == np.repeat(np.arange(60), 4).tolist()


@pytest.mark.parametrize("n_links", [0, 40, 150, 600])
def test_sets_are_the_connected_components_that_scipy_finds(n_links):
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    pairs = np.random.default_rng(n_links).integers(300, size=(2, n_links))
    graph = coo_array((np.ones(n_links), tuple(pairs)), shape=(300, 300))
    assert np.array_equal(components(300, pairs), connected_components(graph, directed=False)[1])


def test_a_long_chain_in_any_order_is_one_set():
    chain = np.random.default_rng(0).permutation(5000)
    assert not components(5000, np.stack([chain[:-1], chain[1:]])).any()
