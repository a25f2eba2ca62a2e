"""What only a GPU can show. Tests that take the `device` fixture run on one too."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from geld.backbone import Backbone, fetch_backbone
from geld.learners import AlexNet, Cnn9, Convnet, Mlp, ResNet34, ResNet101, feed, torch_network
from geld.learners.base import Task
from geld.learners.own import Python
from geld.methods import CoTeaching, MentorNet
from geld.prepared import Examples
from samples import coloured_images, tiny_backbone

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("gpu")]

LABELS = np.arange(23) % 3
IMAGES = Examples(coloured_images(LABELS), LABELS)
# Its batches have 8, 8 and 7 rows.
TASK = Task(IMAGES, np.arange(23), 3, IMAGES, device="cuda")
BRIEF = {"epochs": 2, "batch_size": 8, "learning_rate": 1e-3}
SMALL = Convnet(widths=(8, 8), **BRIEF)
NETWORKS = [SMALL, *(kind(**BRIEF) for kind in (ResNet34, ResNet101, AlexNet, Cnn9))]
NETWORKS.append(Mlp(dropout=0.3, **BRIEF))
every_network = pytest.mark.parametrize("learner", NETWORKS, ids=lambda learner: learner.kind)


@pytest.fixture
def replayed_and_plain(monkeypatch):
    """Does a piece of work both ways."""
    replays, replay = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda graph: replays.append(replay(graph)))

    def both(work):
        replayed, count = work(), len(replays)
        monkeypatch.setattr(torch_network, "ReplayedPasses", torch_network.Passes)
        plain = work()
        assert len(replays) == count > 0
        assert replayed.keys() == plain.keys()
        for name, values in plain.items():
            assert np.allclose(replayed[name], values, rtol=1e-4, atol=1e-6), name

    return both


@every_network
def test_replayed_passes_train_the_same_network(learner, replayed_and_plain):
    soft = (0.7 * np.eye(3) + 0.1)[LABELS]
    task = replace(TASK, sample_weights=np.arange(23.0), soft_targets=soft)
    replayed_and_plain(lambda: learner.fit(task, np.random.default_rng(0)).weights())


@pytest.mark.parametrize(
    "method",
    [CoTeaching(forget_rate=0.3, ramp_epochs=1), MentorNet(quantile=0.7, mentor_steps=20)],
    ids=lambda method: method.kind,
)
def test_replayed_passes_follow_a_coach(method, replayed_and_plain):
    learner = SMALL.model_copy(update={"epochs": 6, "learning_rate": 0.1})
    replayed_and_plain(lambda: method.run(learner, TASK, np.random.default_rng(0)))


def test_a_users_module_runs_its_own_code_for_every_batch(tmp_path):
    (tmp_path / "net.py").write_text(
        "import torch\n"
        "class Net(torch.nn.Linear):\n"
        "    def __init__(self, n_features, n_classes):\n"
        "        super().__init__(n_features, n_classes)\n"
        "        self.register_buffer('seen', torch.zeros(()))\n"
        "    def forward(self, images):\n"
        "        self.seen += images.isfinite().all().item()\n"
        "        return super().forward(images.flatten(1))\n"
    )
    learner = Python(path=tmp_path / "net.py", factory="Net", select="last", **BRIEF)
    assert learner.fit(TASK, np.random.default_rng(0)).weights()["module.seen"] == 6


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("small_batch", [0, 2**22], ids=["plain", "replayed"])
def test_no_step_waits_for_the_gpu(streamed, small_batch, monkeypatch):
    monkeypatch.setattr(torch_network, "_SMALL_BATCH", small_batch)
    monkeypatch.setattr(feed, "room_for_data", lambda device: 0 if streamed else np.inf)
    rng = np.random.default_rng(0)
    network = SMALL.fit(TASK, rng)
    with network.training(np.array_split(TASK.rows, 3), rng):
        torch.cuda.set_sync_debug_mode("error")
        try:
            for _ in range(3):
                network.forward()
                network.update(0.1)
            with pytest.raises(RuntimeError, match="synchronizing"):
                network.batch_losses()
        finally:
            torch.cuda.set_sync_debug_mode("default")


@every_network
def test_the_same_weights_predict_the_same_on_the_cpu(learner):
    trained = learner.fit(TASK, np.random.default_rng(0))
    on_cpu = learner.network(replace(TASK, device="cpu"), np.random.default_rng(1))
    on_cpu.load(trained.weights())
    expected = on_cpu.log_probs(IMAGES.features)
    gap = np.abs(trained.log_probs(IMAGES.features) - expected).max()
    assert gap < 0.02 * expected.std()


def test_a_backbone_embeds_as_on_the_cpu(tmp_path):
    fetch_backbone(str(tiny_backbone(tmp_path / "source")), 28, tmp_path / "fetched")
    images = coloured_images(LABELS, side=28)
    on_cpu, on_gpu = (Backbone(tmp_path / "fetched", on, 1).embed(images) for on in ("cpu", "cuda"))
    assert 0 < np.abs(on_gpu - on_cpu).max() < 0.05 * on_cpu.std()
