"""The projection of GPU time, against arithmetic by hand."""

import pytest

from geld.paper.datasets.cifar import Cifar10
from geld.pipeline.config import load_config
from geld.pipeline.planning.plan import Plan
from geld.pipeline.resources import gpu_time
from geld.pipeline.resources.fits import planned_fits

# Whitening at 31 x 31, one convolution there from 24 to 512 channels, and the last layer.
FORWARD = 2 * (31**2 * 24 * (2 * 2 * 3) + 31**2 * 512 * (3 * 3 * 24) + 512 * 10)
NET = {"widths": [512], "depth": 1, "epochs": 100, "augment": False, "batch_size": 4096}


def plan(*methods, learner="convnet", **top):
    grid = {"datasets": "cifar10", "noises": "symmetric", "learners": learner, "trials": 1}
    experiments = {f"e{n}": grid | {"methods": each} for n, each in enumerate(methods)}
    parts = {"noises": {"symmetric": {"rate": 0.2}}, "learners": {"convnet": NET}}
    return Plan(load_config(parts | {"experiments": experiments} | top))


def test_a_gpu_that_is_kept_busy_takes_the_time_of_the_arithmetic():
    jobs = planned_fits(plan("geld"))
    training = 100 * 50_000 * 5 / 6 * 3 * FORWARD / gpu_time.TRAINING_FLOPS
    fold = training + 50_000 * FORWARD / gpu_time.PREDICTION_FLOPS
    assert 3600 * gpu_time.hours(jobs, 8) == pytest.approx(30 * fold)
    assert 3600 * gpu_time.hours(jobs, 1) == pytest.approx(30 * (fold + gpu_time.START_SECONDS))


def test_the_folds_of_a_batched_repeat_share_one_start():
    apart, batched = (planned_fits(plan("geld", batch_folds=each)) for each in (False, True))
    saved = 3600 * (gpu_time.hours(apart, 1) - gpu_time.hours(batched, 1))
    assert saved == pytest.approx((30 - 5) * gpu_time.START_SECONDS)


def test_a_job_that_methods_share_counts_once():
    assert len(planned_fits(plan(["geld", "loss"], ["geld", "ave_loss"]))) == 30 + 1


def test_a_config_without_networks_on_pixels_needs_no_gpu():
    assert "none for training" in gpu_time.describe(plan("geld", learner="numpy_mlp"))


def test_the_extent_of_a_data_set_follows_its_settings():
    assert Cifar10(swap=True, validation_limit=500).extent() == (10_000, 500, 32)
    # Class k keeps 5,000 / 20^(k / 9) images, which come to 17,023.
    assert Cifar10(imbalance=20).extent().rows == pytest.approx(17_023, rel=0.1)
