"""Each kind of file from a user or a download, with a pickle in it that would make a folder."""

import io
import os
import pickle

import numpy as np
import pytest

from geld.base.errors import GeldError
from geld.base.files import load_arrays, map_array
from geld.paper.array_pickles import load_array_dict
from geld.paper.datasets.embeddings import Embeddings
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import Cifar10N
from samples import read, tiny_backbone, write_human_labels


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.fixture
def trap(tmp_path):
    pickle.loads(pickle.dumps(MakesAFolder(tmp_path / "proof")))
    assert (tmp_path / "proof").is_dir()
    yield MakesAFolder(tmp_path / "ran")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "reader", [read, load_arrays, lambda path: Embeddings(path=path).select([path])]
)
def test_no_reader_of_npz_files_unpickles(trap, tmp_path, reader):
    np.savez(tmp_path / "inside.npz", X=np.zeros((2, 2)), y=np.array([trap, trap]))
    (tmp_path / "whole.npz").write_bytes(pickle.dumps(trap))
    for name in ("inside.npz", "whole.npz"):
        with pytest.raises(GeldError, match=name):
            reader(tmp_path / name)


def test_an_array_of_objects_is_not_mapped(trap, tmp_path):
    np.save(tmp_path / "a.npy", np.array([trap]))
    with pytest.raises(GeldError, match="cannot be read"):
        map_array(tmp_path / "a.npy")


def test_human_labels_run_nothing(trap, tmp_path):
    file = write_human_labels(tmp_path / "human.pt", clean_label=trap, worse_label=trap)
    clean = Truth(np.arange(2), np.zeros(2, dtype=bool), np.arange(2))
    with pytest.raises(GeldError, match="mkdir"):
        Cifar10N().inject(clean, 2, np.random.default_rng(0), [file])


def test_a_backbones_pickled_weights_are_not_opened(trap, tmp_path):
    from geld.data.backbones.images import fetch_backbone

    source = tiny_backbone(tmp_path / "source")
    (source / "model.safetensors").unlink()
    (source / "pytorch_model.bin").write_bytes(pickle.dumps(trap))
    with pytest.raises(GeldError, match="could not be loaded"):
        fetch_backbone(str(source), 28, tmp_path / "fetched")


def test_a_pickle_sets_the_byte_order_of_its_numbers_and_nothing_else():
    class Flagged:
        def __reduce__(self):
            return np.dtype, ("i8", False, True), (3, ">", None, None, None, -1, -1, 63)

    class Numbers:
        def __reduce__(self):
            maker, arguments, _ = np.empty(0).__reduce__()
            return maker, arguments, (1, (1,), Flagged(), False, (5).to_bytes(8, "big"))

    (array,) = load_array_dict(io.BytesIO(pickle.dumps({"a": Numbers()}, protocol=2)), "a")
    assert (array.tolist(), array.dtype.hasobject) == ([5], False)
