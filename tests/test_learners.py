from dataclasses import replace

import numpy as np
import pytest
import torch

from geld.devices import choose_device
from geld.errors import GeldError
from geld.learners import ExtraTrees, Mlp, NumpyMlp, ResNet34
from geld.learners.base import Task
from geld.learners.scaling import mean_and_scale
from geld.learners.torch_network import shift_and_mirror
from geld.methods import AveLoss, Loss
from geld.prepared import Examples
from samples import blobs, coloured_images

FEATURES, LABELS = blobs()
TASK = Task(Examples(FEATURES, LABELS), np.arange(90), n_classes=3)
NETWORKS = [NumpyMlp(epochs=8, batch_size=16), Mlp(epochs=8, batch_size=16)]
every_learner = pytest.mark.parametrize(
    "learner", [*NETWORKS, ExtraTrees(trees=10)], ids=lambda learner: learner.kind
)


def predict(learner, task, seed=0, features=FEATURES):
    return learner.fit(task, np.random.default_rng(seed)).log_probs(features)


@every_learner
def test_a_learner_generalises_and_covers_classes_that_it_never_saw(learner):
    log_probs = predict(learner, replace(TASK, data=Examples(FEATURES, LABELS + 1), n_classes=5))
    assert log_probs.shape == (120, 5)
    assert np.isfinite(log_probs).all()
    assert np.allclose(np.exp(log_probs).sum(axis=1), 1, atol=1e-5)
    assert (log_probs.argmax(axis=1) == LABELS + 1)[90:].all()


@every_learner
def test_a_fit_depends_on_its_seed_and_on_no_held_out_row(learner):
    features, labels = FEATURES.copy(), LABELS.copy()
    features[90:], labels[90:] = 1e6, 0
    expected = predict(learner, TASK)
    assert np.array_equal(
        predict(learner, replace(TASK, data=Examples(features, labels))), expected
    )
    assert not np.array_equal(predict(learner, TASK, seed=1), expected)


@every_learner
def test_soft_targets_replace_the_labels(learner):
    targets = np.roll(np.eye(3) * 0.7 + 0.1, 1, axis=1)[LABELS]
    if learner in NETWORKS:
        learner = learner.model_copy(update={"select": "last"})
    probabilities = np.exp(predict(learner, replace(TASK, soft_targets=targets)))
    assert np.abs(probabilities - targets).mean() < 0.05


@every_learner
def test_rows_of_weight_zero_teach_nothing(learner):
    wrong = np.arange(120) % 10 < 7
    task = replace(
        TASK,
        data=Examples(FEATURES, (LABELS + wrong) % 3),
        sample_weights=5.0 * ~wrong,
        validation=Examples(*blobs(seed=1)),
    )
    assert (predict(learner, task).argmax(axis=1) == LABELS).mean() > 0.95


def test_the_numpy_network_takes_the_same_steps_as_autograd():
    settings = {"hidden": (7, 5), "epochs": 4, "batch_size": 32, "decay_every": 2}
    settings |= {"weight_decay": 0.05, "select": "last"}
    rng = np.random.default_rng(0)
    start = NumpyMlp(**settings).network(TASK, rng).weights()
    task = replace(TASK, initial_weights=start, sample_weights=rng.random(120))
    ours, autograd = (
        kind(**settings).fit(task, np.random.default_rng(1)) for kind in (NumpyMlp, Mlp)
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
        replace(TASK, data=noisy, validation=validation),
        np.random.default_rng(0),
        lambda network: history.append(network.log_probs(validation.features)),
    )
    merits = {
        "accuracy": [(each.argmax(axis=1) == validation.labels).mean() for each in history],
        "loss": [each[np.arange(300), validation.labels].mean() for each in history],
        "last": list(range(25)),
    }[select]
    assert merits[network.epoch - 1] == max(merits)
    assert (network.epoch == 25) == (select == "last")
    assert np.array_equal(network.log_probs(validation.features), history[network.epoch - 1])


@pytest.mark.parametrize("kind", [NumpyMlp, Mlp])
def test_a_diverging_loss_is_an_error_with_a_remedy(kind):
    with pytest.raises(GeldError, match="Lower its learning_rate"):
        predict(kind(learning_rate=1e9, batch_size=8), TASK)


def test_resnet34_has_the_papers_size_and_schedule():
    learner = ResNet34()
    for classes, size in [(10, 21_282_122), (100, 21_328_292)]:
        module = learner.architecture((32, 32, 3), classes)
        assert sum(parameter.numel() for parameter in module.parameters()) == size
    rates = [learner.rate(epoch) for epoch in (1, 40, 41, 81, 200)]
    assert rates == pytest.approx([0.1, 0.1, 0.01, 0.001, 1e-5])
    assert (learner.epochs, learner.batch_size, learner.weight_decay) == (200, 128, 1e-4)


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
        ),
    ],
)
def test_resnet34_trains_on_images(device):
    images = coloured_images(LABELS[:24], side=8)
    task = Task(Examples(images, LABELS[:24]), np.arange(24), 3, device=device)
    learner = ResNet34(learning_rate=1e-3, augment=False)
    network, rng = learner.network(task, np.random.default_rng(0)), np.random.default_rng(0)
    losses = [network.train_epoch([(images, task.targets(task.rows))], 1e-3, rng) for _ in range(5)]
    assert losses[-1] < losses[0] / 2
    assert network.log_probs(images[:1]).shape == (1, 3)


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
    batch = shift_and_mirror(torch.tensor(np.stack([image] * 2000)), np.random.default_rng(0))
    assert {each.tobytes() for each in batch.numpy()} == expected


def test_scaling_is_exact_far_from_zero_and_leaves_constants_alone():
    features = np.stack([1e9 + np.arange(5.0), np.full(5, 0.1)], axis=1)
    mean, scale = mean_and_scale(features, np.arange(4))
    assert mean == pytest.approx([1e9 + 1.5, 0.1])
    assert scale == pytest.approx([1.25**0.5, 1])


def test_loss_and_ave_loss_read_their_epochs():
    record = {"losses": np.array([[8, 1], [4, 2], [2, 3], [1, 6]]), "best_epoch": np.array(2)}
    assert Loss().score(record, LABELS).tolist() == [4, 2]
    assert AveLoss().score(record, LABELS).tolist() == [1.5, 4.5]
    assert AveLoss(last_epochs=4).score(record, LABELS).tolist() == [3.75, 3]


@pytest.mark.parametrize("with_validation", [True, False])
def test_a_baseline_run_trains_on_every_row(with_validation):
    rng = np.random.default_rng(0)
    random = Examples(rng.normal(size=(60, 50)), rng.integers(0, 3, 60))
    task = Task(random, np.arange(60), 3, random if with_validation else None)
    record = Loss().run(NumpyMlp(epochs=30, batch_size=16), task, rng)
    assert record["losses"].shape == (30, 60)
    assert record["losses"][-1].max() < 0.1  # Random labels are learnt only by being trained on.
