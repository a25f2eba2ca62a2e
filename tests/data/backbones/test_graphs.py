import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from geld.base.vision.card import Card
from geld.data.backbones import runners
from geld.data.backbones.graphs.images import Dinov2
from geld.data.backbones.graphs.layers import EightBitGraph, Graph
from geld.data.backbones.graphs.texts import MiniLm
from geld.data.backbones.images import Backbone, fetch_backbone
from geld.data.backbones.runners import DEFAULT_BACKBONE
from geld.data.backbones.texts import DEFAULT_TEXT_BACKBONE, TextBackbone, fetch_text_backbone
from samples import tiny_backbone
from texts import sentences, tiny_text_backbone

KINDS = (Graph, EightBitGraph)
TEXTS = [*sentences(range(3)), "", "Cata  BANKB, café 猫", "raina " * 40 + "cata"]


def images(side):
    return np.random.default_rng(0).integers(256, size=(11, side, side, 3), dtype=np.uint8)


@pytest.fixture(scope="module")
def nets(tmp_path_factory):
    """Fetched under the defaults' names: for images by their side, and for text."""
    from safetensors.numpy import load_file, save_file

    root, rng = tmp_path_factory.mktemp("nets"), np.random.default_rng(0)
    file = tiny_backbone(root / "net", num_hidden_layers=2, image_size=42) / "model.safetensors"
    # Biases and gains start as zeros and ones, which would hide a graph that leaves them out.
    weights = {k: v + rng.normal(0, 0.2, v.shape).astype("f4") for k, v in load_file(file).items()}
    save_file(weights, file, {"format": "pt"})
    for side in (28, 42, 70):
        card = fetch_backbone(str(file.parent), side, root / str(side))
        replace(card, name=DEFAULT_BACKBONE).save(root / str(side))
    fetch_text_backbone(str(tiny_text_backbone(root / "bert")), None, root / "text")
    (root / "text/geld.json").write_text(json.dumps([DEFAULT_TEXT_BACKBONE, "abc"]))
    return root


@pytest.mark.parametrize("side", [28, 42, 70])
def test_the_image_graph_is_the_makers_network_but_for_its_rounding(nets, side):
    folder = nets / str(side)
    expected = Backbone(folder, "cpu", 1).embed(images(side))
    exact, rounded = (Dinov2(folder, 1, kind).embed(images(side)) for kind in KINDS)
    np.testing.assert_allclose(exact, expected, atol=2e-4)
    assert 1e-3 < np.linalg.norm(rounded - expected) / np.linalg.norm(expected) < 0.1


def test_the_text_graph_is_the_makers_encoder_but_for_its_rounding(nets):
    texts = TEXTS + sentences(np.arange(200) % 3)
    expected = TextBackbone(nets / "text", "cpu").embed(texts)
    exact, rounded = (MiniLm(nets / "text", 1, kind).embed(texts) for kind in KINDS)
    np.testing.assert_allclose(exact, expected, atol=1e-5)
    assert 1e-4 < np.linalg.norm(rounded - expected) / np.linalg.norm(expected) < 0.1


def test_the_largest_inputs_and_weights_do_not_overflow(nets):
    graph = EightBitGraph(nets / "28")
    weights = np.float32([[1] * 64, [-1] * 64, [1, 0] * 32, [1, 1, 0, 0] * 16, [0] * 64])
    graph.weights |= {"layer.weight": weights, "layer.bias": np.ones(5, np.float32)}
    network = graph.finish(graph.dense("input", "layer"), np.float32, 1)
    found = network.vectors([np.float32([[[1] * 64], [[0] * 64]])])
    np.testing.assert_allclose(found, [[65, -63, 33, 33, 1], [1] * 5], rtol=0.02)


@pytest.mark.parametrize(
    ("kind", "name", "samples"), [(Dinov2, "28", images(28)), (MiniLm, "text", TEXTS)]
)
def test_a_vector_depends_on_neither_its_batch_nor_the_threads(nets, kind, name, samples):
    alone = kind(nets / name, 1)
    expected = np.vstack([alone.embed(samples[at : at + 1]) for at in range(len(samples))])
    assert np.array_equal(kind(nets / name, 3).embed(samples), expected)


def test_only_the_defaults_on_a_cpu_run_as_graphs(nets, tmp_path, monkeypatch):
    assert isinstance(runners.image_runner(nets / "28", "cpu", 1), Dinov2)
    assert isinstance(runners.text_runner(nets / "text", "cpu"), MiniLm)
    assert isinstance(runners.image_runner(nets / "28", "cpu", 1, quantise=False), Backbone)
    fetch_backbone(str(nets / "net"), 28, tmp_path / "images")
    fetch_text_backbone(str(nets / "bert"), None, tmp_path / "text")
    assert Card.load(tmp_path / "images").name != DEFAULT_BACKBONE
    assert isinstance(runners.image_runner(tmp_path / "images", "cpu", 1), Backbone)
    assert isinstance(runners.text_runner(tmp_path / "text", "cpu"), TextBackbone)
    monkeypatch.setattr(runners, "uses_gpu", lambda device: True)
    assert isinstance(runners.image_runner(nets / "28", "auto", 1), Backbone)
    assert isinstance(runners.text_runner(nets / "text", "auto"), TextBackbone)


_EMBEDDING = """
import os, sys
from pathlib import Path
from geld.data.backbones.runners import image_runner, text_runner

def check(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        print("silenced")

sys.addaudithook(check)
text_runner(Path("text"), "auto").embed(["cata"])
image_runner(Path("28"), "auto", 1)
print("torch" in sys.modules)
"""


def test_they_need_no_pytorch_and_their_runtime_reports_to_nobody(nets):
    variables = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    variables.pop("ORT_DISABLE_TELEMETRY", None)
    command = [sys.executable, "-c", _EMBEDDING]
    printed = subprocess.check_output(command, cwd=nets, env=variables, text=True)
    assert printed.split() == ["silenced", "False"]
