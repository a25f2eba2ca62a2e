"""What only a GPU can show. Tests that take the `device` fixture run on one too."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.data.backbones.images import Backbone, fetch_backbone
from geld.learners import AlexNet, Cnn9, Convnet, Mlp, ResNet34, ResNet101
from geld.learners.base import TrainingSet
from geld.learners.neural import feed
from samples import coloured_images, tiny_backbone

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("gpu")]

LABELS = np.arange(23) % 3
IMAGES = Examples(coloured_images(LABELS), LABELS)
TRAIN_SET = TrainingSet(
    IMAGES, np.arange(23), ClassificationTarget.numbered(3), IMAGES, device="cuda"
)
BRIEF = {"epochs": 2, "batch_size": 8, "learning_rate": 1e-3}
SMALL = Convnet(widths=(8, 8), **BRIEF)
NETWORKS = [SMALL, *(kind(**BRIEF) for kind in (ResNet34, ResNet101, AlexNet, Cnn9))]
NETWORKS.append(Mlp(dropout=0.3, **BRIEF))


@pytest.mark.parametrize("streamed", [False, True])
def test_no_step_waits_for_the_gpu(streamed, monkeypatch):
    monkeypatch.setattr(feed, "room_for_data", lambda device: 0 if streamed else np.inf)
    rng = np.random.default_rng(0)
    network = SMALL.fit(TRAIN_SET, rng)
    with network.training(np.array_split(TRAIN_SET.rows, 3), rng):
        torch.cuda.set_sync_debug_mode("error")
        try:
            for _ in range(3):
                network.forward()
                network.update(0.1)
            with pytest.raises(RuntimeError, match="synchronizing"):
                network.batch_losses()
        finally:
            torch.cuda.set_sync_debug_mode("default")


@pytest.mark.parametrize("learner", NETWORKS, ids=lambda learner: learner.kind)
def test_the_same_weights_predict_the_same_on_the_cpu(learner):
    trained = learner.fit(TRAIN_SET, np.random.default_rng(0))
    on_cpu = learner.network(replace(TRAIN_SET, device="cpu"), np.random.default_rng(1))
    on_cpu.load(trained.weights())
    expected = on_cpu.predict(IMAGES.features)
    gap = np.abs(trained.predict(IMAGES.features) - expected).max()
    assert gap < 0.02 * expected.std()


def test_a_backbone_embeds_as_on_the_cpu(tmp_path):
    fetch_backbone(str(tiny_backbone(tmp_path / "source")), 28, tmp_path / "fetched")
    images = coloured_images(LABELS, side=28)
    on_cpu, on_gpu = (Backbone(tmp_path / "fetched", on, 1).embed(images) for on in ("cpu", "cuda"))
    assert 0 < np.abs(on_gpu - on_cpu).max() < 0.05 * on_cpu.std()
