"""A sentence encoder is run as its makers define it."""

import json

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from geld.base.errors import GeldError
from geld.data.backbones.texts import TextBackbone, fetch_text_backbone
from samples import write_files
from texts import tiny_text_backbone


def loaded(name, tmp_path):
    fetch_text_backbone(str(name), None, tmp_path / "fetched")
    return TextBackbone(tmp_path / "fetched", "cpu")


def unit(vector):
    return vector / vector.norm()


@pytest.mark.parametrize(
    ("name", "options", "prefix", "longest", "pool"),
    [
        ("mean", {}, "", 12, lambda states: unit(states.mean(0))),
        ("first", {"pooling": "cls_token", "normalise": False}, "", 12, lambda states: states[0]),
        ("plain", {"pooling": None}, "", 512, lambda states: states.mean(0)),
        ("e5-small-v2", {"normalise": False}, "query: ", 12, lambda states: states.mean(0)),
        ("a", {"prompts": {"Classification": "bop "}}, "bop ", 12, lambda s: unit(s.mean(0))),
    ],
)
def test_pooling_prefix_length_and_norm_are_its_own(name, options, prefix, longest, pool, tmp_path):
    folder = tiny_text_backbone(tmp_path / name, **options)
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    room = longest - len(tokenizer(prefix)["input_ids"])
    pieces = ["cata bop", "", " ".join(["banka"] * room), " ".join(["raina"] * room)]
    with torch.inference_mode():
        tokens = (tokenizer(prefix + text, return_tensors="pt") for text in pieces)
        expected = [pool(model(**each)[0][0]) for each in tokens]
    first, second = expected[2:]
    expected.append(unit(first + second) * (first.norm() + second.norm()) / 2)
    found = loaded(folder, tmp_path).embed([*pieces, " ".join(pieces[2:])])
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_pickled_weights_and_a_models_own_code_are_refused(tmp_path):
    folder = tiny_text_backbone(tmp_path / "net")
    modules = json.loads((folder / "modules.json").read_text())
    modules[1]["type"] = "own.Pooling"
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    write_files(folder, {"modules.json": json.dumps(modules), "own.py": code})
    with pytest.raises(GeldError, match="no code of its own"):
        loaded(folder, tmp_path)
    assert not (tmp_path / "ran").exists()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(GeldError, match="no weights in safetensors"):
        loaded(folder, tmp_path)
