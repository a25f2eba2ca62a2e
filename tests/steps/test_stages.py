"""Stored outputs of each stage, which tie its number to what it computes.

If one of these fails after a deliberate change, raise that stage's number in
`geld.steps.stages`, and put the new number and values here. Each stage gets inputs
that no other has made, so only the one that changed fails.
"""

from dataclasses import replace
from functools import partial
from importlib import metadata
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

import geld
from geld.base.arrays import log_softmax
from geld.base.seeds import Seeds
from geld.core.ensemble import Ensemble, Means
from geld.core.prepared import Examples, Rows
from geld.core.targets.classification.target import ClassificationTarget
from geld.core.targets.tasks import target_of
from geld.data.backbones.embedding import embed_images
from geld.data.backbones.graphs.images import Dinov2
from geld.data.backbones.graphs.texts import MiniLm
from geld.data.backbones.images import Backbone, fetch_backbone
from geld.data.backbones.texts import TextBackbone, fetch_text_backbone
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from geld.detect.outliers.search import find_outliers
from geld.learners.base import TrainingSet
from geld.learners.choice import default_learner
from geld.learners.forest.blend import Blend
from geld.learners.forest.extra_trees import ExtraTrees
from geld.learners.neural.numpy_mlp import NumpyMlp
from geld.learners.neural.pytorch import Mlp
from geld.learners.ridge.kernel import Kernel
from geld.learners.ridge.linear import Linear
from geld.learners.training import precompute, split, train_fold, training_set_of, with_shared
from geld.paper.datasets.digits import Digits
from geld.paper.evaluation.truth import Truth
from geld.paper.methods.co_teaching import CoTeaching
from geld.paper.methods.flagged import Flagged
from geld.paper.methods.geld import Geld
from geld.paper.methods.training_dynamics import AveLoss
from geld.paper.noise import PairFlip, Symmetric
from geld.paper.theory.classifier import draw_wave
from geld.pipeline.config import load_config
from geld.pipeline.planning.pinned import Pinned
from geld.pipeline.planning.plan import Plan
from geld.steps import stages
from samples import blobs, coloured_images, tiny_backbone, write_files
from tasks import as_lists, measurements, tagged, voted
from texts import sentences, tiny_text_backbone

FEATURES, TRUE = blobs(90, spread=1.5)
LABELS = (TRUE + (np.arange(90) % 9 == 0)) % 3
TARGET = ClassificationTarget.numbered(3)
TRAIN_SET = TrainingSet(Examples(FEATURES, LABELS), np.arange(90), TARGET)
LOG_PROBS = log_softmax(FEATURES[:, :3].astype(float))
IMAGES = coloured_images(TRUE[:3], side=20)
TASKS = ("regression", "multilabel", "votes")
SOLVED_LEARNERS = [
    Linear(),
    Kernel(landmarks=20),
    Blend(landmarks=20, trees=5),
    ExtraTrees(trees=5),
]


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
    for learner in [*SOLVED_LEARNERS, NumpyMlp(epochs=3), Mlp(epochs=3)]:
        task = with_shared(TRAIN_SET, learner, precompute(learner, FEATURES, Seeds(0)))
        yield np.exp(train_fold(learner, task, 1 + np.arange(90) % 4, Seeds(0), 1, 1).values)


def task_data(task):
    """Features, and labels as a user gives them."""
    features, labels, _ = {"regression": measurements, "multilabel": tagged, "votes": voted}[task]()
    return features, as_lists(labels) if task == "multilabel" else labels


def prepared_for(task):
    return prepare(from_arrays(*task_data(task), target=target_of(task)), None, 2)


def prepared_tasks(_):
    numbers, tags, votes = map(prepared_for, TASKS)
    scaled = numbers.rows.target.vectors(numbers.data.labels)
    return [scaled, tags.data.labels, votes.data.labels, votes.rows.target.weights]


def split_tasks(_):
    for found in map(prepared_for, TASKS):
        yield split(found.rows, found.data.labels, 4, Seeds(0), 1)


def fold_predictions(learner, whole):
    data = whole.data
    shared = precompute(learner, data.features, Seeds(0), data.terms, data.embedded)
    folds = 1 + np.arange(len(data)) % 6
    return train_fold(learner, with_shared(whole, learner, shared), folds, Seeds(0), 1, 1).values


def trained_for(task, _):
    found = prepared_for(task)
    for learner in SOLVED_LEARNERS:
        yield fold_predictions(learner, training_set_of(found.data, found.rows, None, "cpu", 1))


def trained_on_other_shapes(_):
    """Groups, enough rows for conjugate gradients, many columns, words with an embedding, and
    enough rows for boosting."""
    features, true = blobs(3000, width=130, spread=2)
    wide = blobs(90, width=1100, spread=1.5)[0]
    many = blobs(15_000)[0]
    stripes = (3 * many[:, 0]).astype(int) % 3
    terms = csr_matrix(np.maximum(wide[:, :200] - 1, 0))
    sets = [
        (Blend(landmarks=20, trees=5), replace(TRAIN_SET, groups=np.arange(90) // 3)),
        (Linear(), TrainingSet(Examples(features, true), np.arange(3000), TARGET)),
        (Linear(), replace(TRAIN_SET, data=Examples(wide, LABELS))),
        (
            Blend(landmarks=20, trees=5),
            replace(TRAIN_SET, data=Examples(FEATURES, LABELS, terms, (2,))),
        ),
        (
            Blend(landmarks=20, trees=5),
            TrainingSet(Examples(many, stripes), np.arange(len(many)), TARGET),
        ),
    ]
    return [np.exp(fold_predictions(*each)) for each in sets]


def default_sizes(_):
    """Only a new stage number makes a stored run train again when the default learner changes."""
    shapes = product((1000, 6000, 10**7), (2, 30, 200), (False, True))
    chosen = [
        default_learner("table", n_rows, ClassificationTarget.numbered(n_classes), mixed=mixed)
        for n_rows, n_classes, mixed in shapes
    ]
    return [[each.landmarks for each in chosen], [each.trees for each in chosen]]


def baselines(_):
    for method in (AveLoss(), CoTeaching(forget_rate=0.2)):
        yield method.score(
            method.run(NumpyMlp(epochs=3), TRAIN_SET, Seeds(0).generator("run")), LABELS
        )


def aggregated(_):
    ensemble = Ensemble(90, TARGET)
    for fold in range(2):
        ensemble.add(log_softmax(LOG_PROBS * (1 + 9 * fold)), np.arange(90) % 2 == fold)
    return vars(ensemble.means()).values()


def scored(_):
    record = Means(LOG_PROBS - 0.1, LOG_PROBS).arrays()
    return [method.score(record, LABELS) for method in (Geld(mu=2), Flagged())]


def aggregated_tasks(_):
    for found in map(prepared_for, TASKS):
        target, labels = found.rows.target, found.data.labels
        ensemble = Ensemble(len(labels), target)
        for fold in range(2):
            predictions = np.random.default_rng(fold).uniform(0.1, 2, (len(labels), target.width))
            predictions = log_softmax(predictions) if target.exclusive else predictions
            ensemble.add(predictions, np.arange(len(labels)) % 2 == fold)
        overall, out_of_fold = vars(ensemble.means()).values()
        yield from (out_of_fold, target.decompose(overall, labels, "kl").variance)


def scored_tasks(_):
    """Tags and votes are scored from given probabilities. A regression takes none, so it trains."""
    features, labels = task_data("regression")
    frames = [geld.score(features, labels, task="regression", learner="linear", repeats=1, folds=3)]
    features, labels = task_data("multilabel")
    chances = 1 / (1 + np.exp(2 - features.to_numpy()))
    frames.append(geld.score(None, labels, task="multilabel", probabilities=chances))
    features, labels = task_data("votes")
    chances = np.exp(log_softmax(features.to_numpy()))
    frames.append(geld.score(None, labels, task="votes", probabilities=chances))
    return [frame["error_probability"] for frame in frames]


def outliers(_):
    """Of few columns, and of so many rows and columns that they are reduced to leading axes."""
    for n_rows, width in [(300, 6), (8200, 140)]:
        features, labels = blobs(n_rows, width=width)
        features[::50] *= 3
        loss = 0.2 + (np.arange(n_rows) % 25 == 0)
        yield find_outliers(features, np.eye(3)[labels], loss, np.arange(n_rows) // 2).score


def theory(_):
    return [draw_wave(Seeds(0)).train(1, steps=5)]


# A key is a stage's name, and after a colon the case of that stage.
STORED = {
    "prepare": (prepared, 14, [0.4205, 9.3791, 248.2345]),
    "prepare: tasks": (prepared_tasks, 14, [0.4049, 0.5202, -0.0341, -0.2152]),
    "embed": (embedded, 3, [6.4021, -7.6724]),
    "backbone": (through_backbone, 3, [-0.0376, -0.0363]),
    "text": (through_text_backbone, 4, [0.0636, 0.0636]),
    "corrupt": (corrupted, 1, [0.5616, 0.342]),
    "split": (splits, 2, [1.3833, 2.1398]),
    "split: tasks": (split_tasks, 2, [0.1294, -0.1855, 0.1093]),
    "train": (trained, 9, [-0.0166, 0.0029, 0.0017, -0.0232, -0.0277, -0.0156]),
    "train: regression": (
        partial(trained_for, "regression"),
        9,
        [16.7273, 14.8722, 16.6798, 15.1133],
    ),
    "train: multilabel": (partial(trained_for, "multilabel"), 9, [4.575, 4.1461, 3.9937, 3.004]),
    "train: votes": (partial(trained_for, "votes"), 9, [-0.6608, -0.7577, -0.7711, -15.1212]),
    "train: other shapes": (trained_on_other_shapes, 9, [0.0056, -0.0305, -0.0041, 0.0305, -0.215]),
    "train: defaults": (default_sizes, 9, [-327.9083, -15.1798]),
    "baseline": (baselines, 1, [-0.0158, -0.0437]),
    "aggregate": (aggregated, 1, [1.3906, -1.1617]),
    "aggregate: tasks": (aggregated_tasks, 1, [45.2982, 0.0669, -0.3772, -0.0152, 0.0387, -0.002]),
    "score": (scored, 10, [-0.3573, 0.0197]),
    "score: tasks": (scored_tasks, 10, [0.0274, 0.0088, 0.3582]),
    "score: outliers": (outliers, 10, [2.2412, -0.3063]),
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
    assert stages.STAGES[name.partition(":")[0]][0] == number


def test_every_stage_that_computes_has_stored_outputs():
    assert stages.STAGES.keys() - STORED.keys() == {"present"}


def models(device="auto", **dataset):
    grid = {"datasets": "digits", "noises": "symmetric", "methods": "geld", "trials": 1}
    experiments = {"e": grid | {"learners": ["mlp", "numpy_mlp"]}}
    values = {"datasets": {"digits": dataset}, "noises": {"symmetric": {"rate": 0.2}}}
    plan = Plan(load_config(values | {"experiments": experiments, "device": device}))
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


def test_the_device_is_in_the_key_of_a_backbones_vectors(tmp_path):
    values = {"backbone": str(tmp_path), "backbone_side": 98}
    assert models(device="cpu", **values) != models(device="cuda", **values)


def test_a_job_on_other_hardware_follows_what_its_run_has_settled(monkeypatch, tmp_path):
    monkeypatch.setattr("geld.pipeline.planning.pinned.local_revision", lambda name: "abc")
    run = Pinned(tmp_path / "record", "cuda", follows=False)
    assert (run.revision("maker/net"), run.device) == ("abc", "cuda")
    run.save()
    monkeypatch.setattr("geld.pipeline.planning.pinned.local_revision", lambda name: "newer")
    job = Pinned(tmp_path / "record", "cpu", follows=True)
    assert (job.revision("maker/net"), job.device) == ("abc", "cuda")
