from dataclasses import replace

import numpy as np
import pytest
import torch

from geld.base.errors import GeldError
from geld.base.vision.packing import Packed
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.data.backbones.images import Backbone, fetch_backbone
from geld.learners import FineTune
from geld.learners.base import TrainingSet
from geld.learners.checkpoints import Checkpoints
from geld.learners.fine_tune import network as tuned_network
from geld.learners.storage import keep_model, load_model
from geld.learners.training import with_shared
from samples import Watch, coloured_images
from towers import SIDE, published

LABELS = np.arange(36) % 3
IMAGES = coloured_images(LABELS, side=SIDE)
BRIEF = {"epochs": 2, "batch_size": 12, "learning_rate": 1e-3, "blocks": 1, "select": "last"}


@pytest.fixture(scope="module")
def fetched(tmp_path_factory):
    root = tmp_path_factory.mktemp("backbones")

    def folder(family):
        if not (root / family).exists():
            published(family, source := root / f"{family}-source")
            fetch_backbone(str(source), SIDE, root / family)
        return root / family

    return folder


def ready(folder, data=None, device="cpu", **settings):
    """A learner, and its task on the first 30 rows."""
    data, learner = data or Examples(IMAGES, LABELS), FineTune(**BRIEF | settings)
    shared = learner.starting_from(Packed.of(folder), device, 1).precompute(data.features, rng())
    train_set = TrainingSet(data, np.arange(30), ClassificationTarget.numbered(3), device=device)
    return learner, with_shared(train_set, learner, shared)


def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("family", "last_block", "after"),
    [
        ("dinov2", "encoder.layer.1.", "network.layernorm."),
        ("mae", ".1.", "network.layernorm."),
        ("clip", "encoder.layers.1.", "tower.projection."),
        ("siglip", "encoder.layers.1.", "network.head."),
        ("swin", "layers.1.blocks.1.", "network.layernorm."),
        ("resnet", "stages.1.layers.1.", "head."),
        ("timm-vit", "blocks.1.", "timm_model.norm."),
        ("timm-resnet", "layer4.0.", "head."),
    ],
)
def test_the_last_block_learns_from_states_as_it_would_from_pixels(
    family, last_block, after, fetched
):
    learner, train_set = ready(fetched(family))
    assert train_set.data.features.dtype == np.float16
    embedded = Backbone(fetched(family), "cpu", 1).embed(IMAGES)
    assert np.allclose(train_set.shared["vectors"], embedded, atol=1e-3)
    model, start = learner.fit(train_set, rng()), learner.network(train_set, rng()).weights()
    moved = {name for name, each in model.weights().items() if not np.allclose(each, start[name])}
    assert any(last_block in name for name in moved)
    assert any(after in name for name in moved)
    blocks = {name for name in start if any(part.isdecimal() for part in name.split("."))}
    assert all(last_block in name for name in blocks)
    assert not any("embed" in name for name in start)
    expected = learner.fit(replace(train_set, data=Examples(IMAGES, LABELS)), rng()).predict(IMAGES)
    for inputs in (train_set.data.features, IMAGES):
        assert np.abs(model.predict(inputs) - expected).max() < 0.02 * expected.std()


def test_no_states_are_kept_if_they_would_not_do(fetched, monkeypatch):
    """MobileViT joins what went into its transformer blocks to what comes out."""
    cases = [("mobilevit", {}), ("dinov2", {"augment": True}), ("dinov2", {"blocks": "all"})]
    assert not any("features" in ready(fetched(name), **each)[1].shared for name, each in cases)
    monkeypatch.setattr(tuned_network, "MOST_STATE_BYTES", 36 * 17 * 16 * 2 - 1)
    assert ready(fetched("dinov2"))[1].data.features is IMAGES


def test_the_whole_network_learns_labels_that_its_frozen_vectors_cannot_tell_apart(fetched, device):
    """No linear head on 16 features fits 90 arbitrary labels."""
    data = Examples(rng().integers(0, 256, (90, SIDE, SIDE, 3), np.uint8), np.arange(90) % 3)
    settings = {"blocks": "all", "epochs": 15, "batch_size": 30, "layer_decay": 1}
    learner, train_set = ready(fetched("dinov2"), data, device, **settings)
    assert any("patch_embeddings" in name for name in learner.network(train_set, rng()).weights())

    def accuracy(rate):
        chosen = learner.model_copy(update={"learning_rate": rate})
        model = chosen.fit(replace(train_set, rows=np.arange(90)), rng())
        return np.mean(model.predict(data.features).argmax(axis=1) == data.labels)

    assert accuracy(1e-9) < 0.8
    assert accuracy(1e-2) > 0.95


def test_earlier_blocks_learn_more_slowly(fetched):
    """AdamW's first step moves a weight by its rate, which starts at a twentieth."""
    settings = {"blocks": 2, "epochs": 1, "batch_size": 64, "weight_decay": 0, "layer_decay": 0.5}
    learner, train_set = ready(fetched("dinov2"), **settings)
    before, after = (
        learner.network(train_set, rng()).weights(),
        learner.fit(train_set, rng()).weights(),
    )
    names = (f"tower.network.encoder.layer.{block}.mlp.fc1.weight" for block in range(2))
    steps = [np.median(np.abs(after[name] - before[name])) for name in names]
    assert steps == pytest.approx([2.5e-5, 5e-5], rel=0.02)


def test_tuning_that_does_harm_on_held_out_rows_is_undone(fetched):
    learner, train_set = ready(fetched("dinov2"), learning_rate=3, select="loss")
    model = learner.fit(train_set, rng())
    assert model.epoch == 0
    assert model.predict(train_set.data.features[30:]).argmax(axis=1).tolist() == [0, 1, 2] * 2


def test_no_label_outside_the_rows_is_read(fetched):
    learner, train_set = ready(fetched("dinov2"), select="loss")
    other = replace(train_set, data=replace(train_set.data, labels=np.r_[LABELS[:30], [0] * 6]))
    first, second = (learner.fit(each, rng()).predict(IMAGES) for each in (train_set, other))
    assert np.array_equal(first, second)


def test_a_stopped_fit_goes_on_to_the_same_model_which_can_be_kept(fetched, tmp_path, device):
    def stop(network):
        epochs.append(network.epoch)
        if epochs == [1, 2]:
            raise KeyboardInterrupt

    epochs, (learner, train_set) = [], ready(fetched("dinov2"), device=device, epochs=3)
    expected = learner.fit(train_set, rng()).predict(IMAGES)
    saving = replace(train_set, checkpoints=Checkpoints(tmp_path, 0))
    with pytest.raises(KeyboardInterrupt):
        learner.fit(saving, rng(), Watch(stop))
    keep_model(learner.fit(saving, rng(), Watch(stop)), tmp_path / "model")
    assert epochs == [1, 2, 2, 3]
    found = load_model(tmp_path / "model", learner, train_set).predict(IMAGES)
    assert np.allclose(found, expected, atol=0.05 if device == "cuda" else 0, rtol=0)


def test_more_blocks_than_there_are_is_refused(fetched):
    with pytest.raises(GeldError, match=r"has 2\. Give fewer, or 'blocks: all'"):
        ready(fetched("dinov2"), blocks=3)


@pytest.mark.gpu
@pytest.mark.parametrize("blocks", [1, "all"])
def test_a_gpu_runs_the_backbone_in_bfloat16_and_the_head_in_full(blocks, fetched, gpu):
    learner, train_set = ready(fetched("dinov2"), device="cuda", blocks=blocks)
    types = {}

    def note(module, _, output):
        if isinstance(module, torch.nn.Linear):
            types[module.out_features] = output.dtype

    trained = learner.fit(train_set, rng())
    with torch.nn.modules.module.register_module_forward_hook(note):
        found = trained.predict(train_set.data.features)
    mixed = torch.cuda.is_bf16_supported(including_emulation=False)
    assert (types[16], types[3]) == (torch.bfloat16 if mixed else torch.float32, torch.float32)
    on_cpu = learner.network(replace(train_set, device="cpu"), rng())
    on_cpu.load(trained.weights())
    assert np.abs(found - on_cpu.predict(IMAGES)).max() < 0.2 * found.std()
