"""Stored outputs of each stage, which tie its number to what it computes.

If one of these fails after a deliberate change, raise that stage's number in
`geld.pipeline.planning.stages`, and put the new number and values here. Each stage gets inputs
that no other has made, so only the one that changed fails.
"""

from importlib import metadata

import numpy as np
import pandas as pd
import pytest

from geld.base.arrays import log_softmax
from geld.base.seeds import Seeds
from geld.core.ensemble import Ensemble, Means
from geld.core.prepared import Examples, Rows
from geld.core.targets.classification.target import ClassificationTarget
from geld.data.backbones.embedding import embed_images
from geld.data.backbones.graphs.images import Dinov2
from geld.data.backbones.graphs.texts import MiniLm
from geld.data.backbones.images import Backbone, fetch_backbone
from geld.data.backbones.texts import TextBackbone, fetch_text_backbone
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from geld.learners.base import TrainingSet
from geld.learners.forest.blend import Blend
from geld.learners.forest.extra_trees import ExtraTrees
from geld.learners.neural.numpy_mlp import NumpyMlp
from geld.learners.neural.pytorch import Mlp
from geld.learners.ridge.kernel import Kernel
from geld.learners.ridge.linear import Linear
from geld.learners.training import precompute, split, train_fold, with_shared
from geld.paper.datasets.digits import Digits
from geld.paper.evaluation.truth import Truth
from geld.paper.methods.ave_loss import AveLoss
from geld.paper.methods.co_teaching import CoTeaching
from geld.paper.methods.flagged import Flagged
from geld.paper.methods.geld import Geld
from geld.paper.noise import PairFlip, Symmetric
from geld.paper.theory.classifier import draw_wave
from geld.pipeline.config import load_config
from geld.pipeline.planning import stages
from geld.pipeline.planning.backbones import Backbones
from geld.pipeline.planning.plan import Plan
from samples import blobs, coloured_images, tiny_backbone, write_files
from texts import sentences, tiny_text_backbone

FEATURES, TRUE = blobs(90, spread=1.5)
LABELS = (TRUE + (np.arange(90) % 9 == 0)) % 3
TARGET = ClassificationTarget.numbered(3)
TASK = TrainingSet(Examples(FEATURES, LABELS), np.arange(90), TARGET)
LOG_PROBS = log_softmax(FEATURES[:, :3].astype(float))
IMAGES = coloured_images(TRUE[:3], side=20)


def prepared(_):
    table = pd.DataFrame(
        {
            "number": np.where(LABELS == 1, np.nan, FEATURES[:, 0]),
            "date": [f"{1 + row % 28}.0{1 + row % 7}.2021" for row in range(90)],
            "kind": np.array(["a", "b", "c", "d"])[np.arange(90) % 4],
            "text": [f"the {row % 7} of {row % 11} and {row}" for row in range(90)],
        }
    ).iloc[np.r_[0:90, 0:4]]
    found = prepare(from_arrays(table, LABELS[table.index]), None, 2)
    # Singular vectors of equal weight can turn, which the products of rows do not show.
    features = found.data.features / np.abs(found.data.features).max(axis=0)
    return [features[:, :-47].sum(axis=1), found.rows.groups, Digits(limit=9).select([]).positions]


def embedded(_):
    decoded = embed_images(list(IMAGES), 12, None)
    return [decoded.features, decoded.sketches]


def through_backbone(folder):
    from safetensors.numpy import load_file, save_file

    # Each version of transformers draws other initial weights.
    file = tiny_backbone(folder / "net") / "model.safetensors"
    weights = {
        name: np.random.default_rng(each.size).normal(0, 0.3, each.shape).astype(np.float32)
        for name, each in load_file(file).items()
    }
    save_file(weights, file, {"format": "pt"})
    fetch_backbone(str(folder / "net"), 28, folder / "fetched")
    runners = Backbone(folder / "fetched", "cpu", 1), Dinov2(folder / "fetched", 1)
    return [each.embed(coloured_images(TRUE[:3], side=28)) for each in runners]


def through_text_backbone(folder):
    fetch_text_backbone(str(tiny_text_backbone(folder / "net")), None, folder / "fetched")
    runners = TextBackbone(folder / "fetched", "cpu"), MiniLm(folder / "fetched", 1)
    return [each.embed(sentences(TRUE[:3])) for each in runners]


def corrupted(_):
    clean = Truth(TRUE, np.zeros(90, bool), np.arange(90))
    noises = (Symmetric(rate=0.3), PairFlip(rate=0.3))
    return [each.inject(clean, 3, Seeds(0).generator("noise"), [])[0] for each in noises]


def splits(_):
    rows = (Rows(np.arange(90), TARGET, groups) for groups in (None, np.arange(90) // 2))
    return [split(each, LABELS, 4, Seeds(0), 1) for each in rows]


def trained(_):
    learners = [Linear(), Kernel(landmarks=20), Blend(landmarks=20, trees=5), ExtraTrees(trees=5)]
    for learner in [*learners, NumpyMlp(epochs=3), Mlp(epochs=3)]:
        task = with_shared(TASK, learner, precompute(learner, FEATURES, Seeds(0)))
        yield np.exp(train_fold(learner, task, 1 + np.arange(90) % 4, Seeds(0), 1, 1).log_probs)


def baselines(_):
    for method in (AveLoss(), CoTeaching(forget_rate=0.2)):
        yield method.score(method.run(NumpyMlp(epochs=3), TASK, Seeds(0).generator("run")), LABELS)


def aggregated(_):
    ensemble = Ensemble(90, TARGET)
    for fold in range(2):
        ensemble.add(log_softmax(LOG_PROBS * (1 + 9 * fold)), np.arange(90) % 2 == fold)
    return vars(ensemble.means()).values()


def scored(_):
    record = vars(Means(LOG_PROBS - 0.1, LOG_PROBS))
    return [method.score(record, LABELS) for method in (Geld(mu=2), Flagged())]


def theory(_):
    return [draw_wave(Seeds(0)).train(1, steps=5)]


STORED = {
    "prepare": (prepared, 6, [0.4205, 9.3791, 248.2345]),
    "embed": (embedded, 3, [6.4021, -7.6724]),
    "backbone": (through_backbone, 2, [-0.0376, -0.0363]),
    "text": (through_text_backbone, 2, [0.0636, 0.0636]),
    "corrupt": (corrupted, 1, [0.5616, 0.342]),
    "split": (splits, 2, [1.3833, 2.1398]),
    "train": (trained, 4, [-0.016, 0.0029, 0.001, -0.0232, -0.0277, -0.0156]),
    "baseline": (baselines, 1, [-0.0158, -0.0437]),
    "aggregate": (aggregated, 1, [1.3906, -1.1617]),
    "score": (scored, 4, [-0.3573, 0.0118]),
    "theory": (theory, 1, [0.0406]),
}


def fingerprints(outputs):
    """A weighted mean of each, which any change of a value or of their order moves."""
    flat = (np.ravel(each).astype(float) for each in outputs)
    return [float(each @ np.cos(np.arange(len(each))) / len(each) ** 0.5) for each in flat]


@pytest.mark.parametrize("name", STORED)
def test_a_stage_with_its_stored_number_gives_its_stored_outputs(name, tmp_path):
    compute, number, expected = STORED[name]
    assert fingerprints(compute(tmp_path)) == pytest.approx(expected, rel=1e-3, abs=1e-3)
    assert stages.STAGES[name][0] == number


def test_every_stage_that_computes_has_stored_outputs():
    assert stages.STAGES.keys() - STORED.keys() == {"present"}


def models(**dataset):
    grid = {"datasets": "digits", "noises": "symmetric", "methods": "geld", "trials": 1}
    experiments = {"e": grid | {"learners": ["mlp", "numpy_mlp"]}}
    values = {"datasets": {"digits": dataset}, "noises": {"symmetric": {"rate": 0.2}}}
    plan = Plan(load_config(values | {"experiments": experiments}))
    return [plan.wildcards(case)["model"] for case in plan.cases("e")]


def test_a_new_pytorch_retrains_its_networks_alone(monkeypatch):
    before, version = models(), metadata.version
    monkeypatch.setattr(stages, "_installed", stages._installed.__wrapped__)
    monkeypatch.setattr(metadata, "version", lambda name: version(name) + "1" * (name == "torch"))
    assert [old == new for old, new in zip(before, models(), strict=True)] == [False, True]


def test_a_backbones_side_and_revision_are_in_its_key(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    keys = set()
    for commit, side in [("a" * 40, 98), ("a" * 40, 140), ("b" * 40, 98)]:
        files = {"refs/main": commit, f"snapshots/{commit}/config.json": "{}"}
        write_files(tmp_path / "models--maker--net", files)
        keys.add(models(backbone="maker/net", backbone_side=side)[1])
    assert len(keys) == 3


def test_a_job_on_other_hardware_follows_what_its_run_has_settled(monkeypatch, tmp_path):
    monkeypatch.setattr("geld.pipeline.planning.backbones._cached", lambda name: "abc")
    run = Backbones(tmp_path / "record", "cuda", follows=False)
    assert (run.revision("maker/net"), run.side(small_images=True)) == ("abc", 224)
    run.save()
    monkeypatch.setattr("geld.pipeline.planning.backbones._cached", lambda name: "newer")
    job = Backbones(tmp_path / "record", "cpu", follows=True)
    assert (job.revision("maker/net"), job.side(small_images=True)) == ("abc", 224)
