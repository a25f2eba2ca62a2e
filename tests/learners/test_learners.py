from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch

from geld.base.errors import GeldError
from geld.base.hardware.devices import choose_device
from geld.base.numeric.scaling import mean_and_scale
from geld.base.seeds import Seeds
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.learners import (
    AlexNet,
    Cnn9,
    Convnet,
    ExtraTrees,
    Mlp,
    NumpyMlp,
    ResNet34,
    ResNet101,
    SigmoidMlp,
)
from geld.learners.base import TrainingSet
from geld.learners.choice import best_candidate
from geld.learners.neural import feed, torch_network
from samples import Watch, blobs, coloured_images

FEATURES, LABELS = blobs()
TRAIN_SET = TrainingSet(Examples(FEATURES, LABELS), np.arange(90), ClassificationTarget.numbered(3))
NETWORKS = [NumpyMlp(epochs=8, batch_size=16), Mlp(epochs=8, batch_size=16)]
every_learner = pytest.mark.parametrize(
    "learner", [*NETWORKS, ExtraTrees(trees=10)], ids=lambda learner: learner.kind
)


def predict(learner, train_set, seed=0, features=FEATURES):
    return learner.fit(train_set, np.random.default_rng(seed)).predict(features)


@every_learner
def test_a_learner_generalises_and_covers_classes_that_it_never_saw(learner):
    log_probs = predict(
        learner,
        replace(
            TRAIN_SET, data=Examples(FEATURES, LABELS + 1), target=ClassificationTarget.numbered(5)
        ),
    )
    assert log_probs.shape == (120, 5)
    assert np.isfinite(log_probs).all()
    assert np.allclose(np.exp(log_probs).sum(axis=1), 1, atol=1e-5)
    assert (log_probs.argmax(axis=1) == LABELS + 1)[90:].all()


@every_learner
def test_a_fit_depends_on_its_seed_and_on_no_held_out_row(learner):
    features, labels = FEATURES.copy(), LABELS.copy()
    features[90:], labels[90:] = 1e6, 0
    expected = predict(learner, TRAIN_SET)
    assert np.array_equal(
        predict(learner, replace(TRAIN_SET, data=Examples(features, labels))), expected
    )
    assert not np.array_equal(predict(learner, TRAIN_SET, seed=1), expected)


@every_learner
def test_rows_of_weight_zero_teach_nothing(learner):
    wrong = np.arange(120) % 10 < 7
    train_set = replace(
        TRAIN_SET,
        data=Examples(FEATURES, (LABELS + wrong) % 3),
        sample_weights=5.0 * ~wrong,
        validation=Examples(*blobs(seed=1)),
    )
    assert (predict(learner, train_set).argmax(axis=1) == LABELS).mean() > 0.95


def test_the_numpy_network_takes_the_same_steps_as_autograd():
    settings = {"hidden": (7, 5), "epochs": 4, "batch_size": 32, "decay_every": 2}
    settings |= {"weight_decay": 0.05, "select": "last"}
    rng = np.random.default_rng(0)
    start = NumpyMlp(**settings).network(TRAIN_SET, rng).weights()
    train_set = replace(TRAIN_SET, initial_weights=start, sample_weights=rng.random(120))
    ours, autograd = (
        kind(**settings).fit(train_set, np.random.default_rng(1)) for kind in (NumpyMlp, Mlp)
    )
    assert not np.allclose(ours.weights()["layers.0.weight"], start["layers.0.weight"], atol=1e-2)
    for name, values in autograd.weights().items():
        assert np.allclose(ours.weights()[name], values, atol=1e-5)


@pytest.mark.parametrize("kind", [NumpyMlp, Mlp])
@pytest.mark.parametrize("select", ["accuracy", "loss", "last"])
def test_the_selected_epoch_is_the_best_on_the_validation_data(kind, select):
    features, labels = blobs(width=40, spread=2)
    validation = Examples(*blobs(300, width=40, spread=2, seed=1))
    noisy = Examples(features, (labels + (np.arange(120) % 5 < 2)) % 3)
    history = []
    network = kind(epochs=25, batch_size=16, learning_rate=0.01, select=select).fit(
        replace(TRAIN_SET, data=noisy, validation=validation),
        np.random.default_rng(0),
        Watch(lambda network: history.append(network.predict(validation.features))),
    )
    merits = {
        "accuracy": [(each.argmax(axis=1) == validation.labels).mean() for each in history],
        "loss": [each[np.arange(300), validation.labels].mean() for each in history],
        "last": list(range(25)),
    }[select]
    assert merits[network.epoch - 1] == max(merits)
    assert (network.epoch == 25) == (select == "last")
    assert np.array_equal(network.predict(validation.features), history[network.epoch - 1])


@pytest.mark.parametrize("kind", [NumpyMlp, Mlp])
def test_a_diverging_loss_is_an_error_with_a_remedy(kind):
    with pytest.raises(GeldError, match="Lower its learning_rate"):
        predict(kind(learning_rate=1e9, batch_size=8), TRAIN_SET)


def test_resnet34_has_the_papers_size_and_schedule():
    learner = ResNet34()
    for classes, size in [(10, 21_282_122), (100, 21_328_292)]:
        module = learner.architecture((32, 32, 3), classes)
        assert sum(parameter.numel() for parameter in module.parameters()) == size
    rates = [learner.rate(epoch) for epoch in (1, 40, 41, 81, 200)]
    assert rates == pytest.approx([0.1, 0.1, 0.01, 0.001, 1e-5])
    assert (learner.epochs, learner.batch_size, learner.weight_decay) == (200, 128, 1e-4)


def test_the_other_networks_have_their_published_sizes_and_schedules():
    # ResNet-101's is for ImageNet's 1,000 classes. That of the nine layers is summed by hand.
    widths = [3, 128, 128, 128, 256, 256, 256, 512, 256, 128]
    nine = sum(9 * a * b + 3 * b for a, b in pairwise(widths)) + 1290
    for learner, classes, size in [
        (AlexNet(), 10, 2_472_266),
        (ResNet101(), 1000, 44_549_160),
        (Cnn9(), 10, nine),
    ]:
        with torch.device("meta"):
            module = learner.architecture((32, 32, 3), classes)
        assert sum(parameter.numel() for parameter in module.parameters()) == size
    assert [AlexNet().rate(e) for e in (81, 82, 123)] == pytest.approx([1e-2, 1e-3, 1e-4])
    assert [Cnn9(decay_from=80).rate(e) for e in (80, 141, 200)] == pytest.approx(
        [1e-3, 5e-4, 1e-3 / 120]
    )
    rates = [Convnet(learning_rate=1).rate(1, progress) for progress in (0, 0.23, 1)]
    assert rates == pytest.approx([0.2, 1, 0.07])


def image_task(side, device="cpu", n_rows=12):
    images = coloured_images(LABELS[:n_rows], side=side)
    return TrainingSet(
        Examples(images, LABELS[:n_rows]),
        np.arange(n_rows),
        ClassificationTarget.numbered(3),
        device=device,
    )


@pytest.mark.parametrize(
    ("kind", "side", "rate"),
    [
        (ResNet34, 8, 1e-3),
        (ResNet101, 40, 1e-7),
        (AlexNet, 32, 3e-2),
        (Cnn9, 28, 1e-3),
        (Convnet, 9, 0.1),
    ],
)
def test_each_network_learns_from_images(kind, side, rate, device):
    train_set, losses = image_task(side, device, n_rows=6), []
    learner = kind(learning_rate=rate, augment=False, epochs=3, select="last")
    watch = Watch(lambda network: losses.append(network.epoch_losses().mean()))
    network = learner.fit(train_set, np.random.default_rng(0), watch)
    assert losses[-1] < losses[0]
    assert network.predict(train_set.data.features[:1]).shape == (1, 3)


@pytest.mark.parametrize("kind", [AlexNet, Cnn9])
def test_images_that_are_too_small_are_refused(kind):
    with pytest.raises(GeldError, match="needs images of at least"):
        kind().network(image_task(16), np.random.default_rng(0))


def test_the_convnets_first_layer_whitens_the_patches():
    images = np.random.default_rng(0).integers(0, 4, (300, 8, 8, 3)).cumsum(axis=2) * 10
    train_set = TrainingSet(
        Examples(images.astype(np.uint8), np.zeros(300, int)),
        np.arange(300),
        ClassificationTarget.numbered(2),
    )
    weights = Convnet(widths=(4,)).network(train_set, np.random.default_rng(0)).weights()
    scaled = (images - weights["mean"]) / weights["scale"]
    patches = scaled.reshape(300, 4, 2, 4, 2, 3).transpose(0, 1, 3, 5, 2, 4).reshape(-1, 12)
    white = patches @ weights["whitening"].reshape(24, 12)[:12].T
    assert not np.allclose(patches.T @ patches / len(patches), np.eye(12), atol=0.3)
    assert np.allclose(white.T @ white / len(white), np.eye(12), atol=0.02)


SMALL_CONVNET = Convnet(widths=(8,), epochs=4, batch_size=4, learning_rate=0.05)


@pytest.mark.parametrize("augment", [False, True])
def test_a_convnet_that_learns_mirror_images_predicts_them_alike(augment):
    images = np.random.default_rng(0).integers(0, 256, (12, 8, 8, 3), dtype=np.uint8)
    train_set = TrainingSet(
        Examples(images, LABELS[:12]), np.arange(12), ClassificationTarget.numbered(3)
    )
    learner = SMALL_CONVNET.model_copy(update={"augment": augment})
    log_probs = learner.fit(train_set, np.random.default_rng(0)).predict
    assert np.allclose(log_probs(images), log_probs(images[:, :, ::-1]), atol=1e-5) == augment
    assert not np.allclose(log_probs(images), log_probs(images[:, ::-1]), atol=1e-5)


def test_streamed_data_gives_the_same_network_as_resident_data(device, monkeypatch):
    train_set = replace(image_task(8, device), sample_weights=np.arange(12.0))
    resident = predict(SMALL_CONVNET, train_set, features=train_set.data.features)
    monkeypatch.setattr(feed, "room_for_data", lambda device: 0)
    assert np.array_equal(
        predict(SMALL_CONVNET, train_set, features=train_set.data.features), resident
    )


def test_mixed_precision_gives_nearly_the_same_network(monkeypatch):
    train_set = image_task(8)
    single = predict(SMALL_CONVNET, train_set, features=train_set.data.features)
    monkeypatch.setattr(torch_network, "trains_in_mixed_precision", lambda device: True)
    mixed = predict(SMALL_CONVNET, train_set, features=train_set.data.features)
    assert 0 < np.abs(mixed - single).max() < 0.1


def test_no_step_of_an_epoch_reads_from_the_device(monkeypatch):
    """Tensors on the meta device have no values, so any read of one fails."""
    monkeypatch.setattr(torch_network, "choose_device", lambda wanted: torch.device("meta"))
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    train_set, rng = image_task(8), np.random.default_rng(0)
    network = SMALL_CONVNET.network(train_set, rng)
    with network.training(np.split(train_set.rows, 3), rng):
        for _ in range(3):
            network.forward()
            network.update(0.1)
    with pytest.raises(NotImplementedError, match="meta tensor"):
        network.epoch_losses()


@pytest.mark.parametrize("kind", [NumpyMlp, Mlp])
def test_dropout_is_on_only_in_training_and_in_a_pass_that_asks_for_it(kind, device):
    train_set = replace(TRAIN_SET, device=device)
    plain, dropping = (
        kind(epochs=2, dropout=rate, hidden=(64,)).fit(train_set, np.random.default_rng(0))
        for rate in (0, 0.5)
    )
    steady = dropping.predict(FEATURES)
    assert not np.allclose(plain.predict(FEATURES), steady)
    assert np.array_equal(dropping.predict(FEATURES), steady)
    rng = np.random.default_rng(0)
    passes = np.array([dropping.predict(FEATURES, rng) for _ in range(200)])
    leads, lead = passes[..., 0] - passes[..., 1], steady[:, 0] - steady[:, 1]
    assert leads.std(axis=0).min() > 0.05
    # The logits are linear in the units, so the passes scatter around the steady ones.
    assert (np.abs(leads.mean(axis=0) - lead) < 4.5 * leads.std(axis=0) / 200**0.5).all()


@pytest.mark.parametrize("kind", [NumpyMlp, Mlp, SigmoidMlp])
def test_input_gradients_are_the_slopes_of_the_loss(kind, device):
    network = kind(epochs=3).fit(replace(TRAIN_SET, device=device), np.random.default_rng(0))
    gradients = network.input_gradients(FEATURES, LABELS, "loss")
    nudge = 0.005 * np.eye(6)[2] * network.weights()["scale"]
    up, down = (network.predict(FEATURES + each)[range(120), LABELS] for each in (nudge, -nudge))
    assert np.median(np.abs(gradients[:, 2])) > 1e-2
    assert np.quantile(np.abs((down - up) / 0.01 - gradients[:, 2]), 0.9) < 5e-4


def test_the_search_picks_the_settings_that_learn():
    learner = SigmoidMlp(epochs=10, search_widths=(1, 8), search_rates=(1e-6, 1), select="last")
    best = best_candidate(learner, TRAIN_SET, Seeds(0))
    assert (best.hidden, best.learning_rate, best.candidates()) == ((8,), 1, [])


def test_asking_for_an_absent_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(GeldError, match="finds no GPU"):
        choose_device("cuda")


def test_augmentation_gives_every_crop_and_its_mirror_image():
    image = np.arange(1.0, 121).reshape(10, 12, 1)
    padded = np.pad(image, ((4, 4), (4, 4), (0, 0)))
    crops = [padded[y : y + 10, x : x + 12] for y in range(9) for x in range(9)]
    expected = {each.tobytes() for crop in crops for each in (crop, crop[:, ::-1])}
    train_set = TrainingSet(
        Examples(np.stack([image] * 2000), np.zeros(2000, int)),
        np.arange(2000),
        ClassificationTarget.numbered(2),
    )
    epoch = feed.Feed(train_set, torch.device("cpu"), 4).epoch(
        [train_set.rows], np.random.default_rng(0)
    )
    batch = next(epoch).inputs.double()
    assert {each.tobytes() for each in batch.numpy()} == expected


def test_images_are_scaled_by_channel():
    images = coloured_images(LABELS[:50] // 2)
    mean, scale = mean_and_scale(images, np.arange(40))
    assert mean == pytest.approx(images[:40].mean(axis=(0, 1, 2)))
    assert scale == pytest.approx(images[:40].std(axis=(0, 1, 2)))


def test_scaling_is_exact_far_from_zero_and_leaves_constants_alone():
    features = np.stack([1e9 + np.arange(5.0), np.full(5, 0.1)], axis=1)
    mean, scale = mean_and_scale(features, np.arange(4))
    assert mean == pytest.approx([1e9 + 1.5, 0.1])
    assert scale == pytest.approx([1.25**0.5, 1])
