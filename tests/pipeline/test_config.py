import copy

import pytest
import yaml

from geld.base.errors import GeldError
from geld.pipeline.config import load_config
from geld.pipeline.installation import check_checkout
from geld.pipeline.planning.plan import Plan
from samples import ROOT

BASE = {
    "noises": {"flips": {"kind": "pair_flip", "rate": 0.2}},
    "experiments": {"e": {"datasets": "digits", "noises": "flips", "learners": "numpy_mlp"}},
}


def changed(changes):
    config = copy.deepcopy(BASE)
    for path, value in changes.items():
        *sections, key = path.split(".")
        place = config
        for section in sections:
            place = place.setdefault(section, {})
        place[key] = value
    return config


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sed": 1}, "sed: unknown key. Did you mean 'seed'?"),
        (
            {"learners.numpy_mlp.epoch": 3},
            "learners.numpy_mlp.epoch: unknown key. Did you mean 'epochs'?",
        ),
        ({"learners.numpy_mlp.epochs": True}, "learners.numpy_mlp.epochs: is not a switch"),
        ({"learners.numpy_mlp.hidden": 64}, "learners.numpy_mlp.hidden: should be a list"),
        (
            {"noises.flips.rate": 20},
            "noises.flips.rate: should be less than or equal to 1, but is 20. Write 20% as 0.2.",
        ),
        (
            {"noises.flips.kind": "pair-flip"},
            "noises.flips.kind: 'pair-flip' is not a kind. Did you mean 'pair_flip'?",
        ),
        ({"noises.other.rate": 0.1}, "noises.other.kind: is missing. Choose from: symmetric"),
        ({"experiments.e.noises": "symmetric"}, "noises.symmetric.rate: is missing"),
        ({"methods.geld.folds": 1}, "methods.geld.folds: should be greater than or equal to 2"),
        ({"methods.geld.mu": float("nan")}, "methods.geld.mu: should be"),
        (
            {"methods.geld.variance": "mse"},
            "methods.geld.variance: should be 'kl' or 'cross_entropy'",
        ),
        (
            {"methods.ave_loss.last_epochs": 100},
            "experiments.e.methods: with 'numpy_mlp', 'ave_loss' has more",
        ),
        ({"experiments.e.learners": "extra_trees"}, "'loss' needs a learner that trains by epochs"),
        (
            {"experiments.e.noises": "flip"},
            "experiments.e.noises: 'flip' is not defined. Did you mean 'flips'?",
        ),
        ({"experiments.e.trails": 2}, "experiments.e.trails: unknown key. Did you mean 'trials'?"),
        ({"experiments.e.r": [1, 1.0]}, "experiments.e.r: has 1.0 twice"),
        ({"experiments.e.r": []}, "experiments.e.r: is empty"),
        ({"experiments.e": 3}, "experiments.e: should hold indented"),
        ({"methods.loss.learner": "cnn"}, "methods.loss.learner: 'cnn' is not defined"),
        ({"methods.geld": {"dropout": 0.1, "warm_start": True}}, "cannot go with warm_start"),
        ({"datasets.iris.backbone": "a/b"}, "datasets.iris.backbone: needs images"),
        (
            {"datasets.digits.backbone": "a/b", "methods.loss.learner": "convnet"},
            "'convnet' needs images, but 'digits' holds vectors",
        ),
        (
            {"experiments.e.noises": "cifar10n", "experiments.e.methods": "co_teaching"},
            "methods.co_teaching.forget_rate is missing",
        ),
        ({"experiments.e.kind": "extremes"}, "'digits' has no votes"),
        ({"experiments.e.noises": "cifar10h"}, "'cifar10h' corrupts no sample"),
        ({"datasets.digits": {"kind": "ava", "path": "absent"}}, "AVA.txt is not a file"),
        (
            {
                "score": {"input": __file__, "learner": "resnet101"},
                "learners.resnet101.pretrained": "a",
            },
            "score.learner: has 'pretrained'",
        ),
        ({"name": "../up"}, "name: '../up' cannot be a name"),
        (
            {"datasets.digits": {"kind": "npz", "path": "absent.npz"}},
            "datasets.digits.path: absent.npz is not a file",
        ),
        (
            {
                "datasets.digits": {"kind": "npz", "path": __file__},
                "experiments.e.learners": "resnet34",
            },
            "experiments.e.learners: 'resnet34' needs images",
        ),
    ],
)
def test_a_fault_is_named_by_its_key_with_a_remedy(changes, message):
    with pytest.raises(GeldError) as caught:
        load_config(changed(changes))
    assert message in str(caught.value)


def test_a_rate_that_yaml_reads_as_text_is_a_number():
    values = changed({"learners": yaml.safe_load("numpy_mlp: {weight_decay: 1e-3}")})
    assert load_config(values).learners["numpy_mlp"].weight_decay == 0.001


def test_results_are_named_after_the_config_file():
    assert load_config(BASE, ["config/my run.yaml"]).folder.as_posix() == "results/my_run"


def keys(changes):
    plan = Plan(load_config(changed(changes)))
    found = {}
    for case in plan.cases("e"):
        found |= plan.wildcards(case) if case.trial == 1 else {}
    return {name: found[name] for name in ("data", "labels", "split", "model", "run")}


@pytest.mark.parametrize(
    ("changes", "moved"),
    [
        ({"methods.geld": {"mu": 2, "variance": "cross_entropy", "repeats": 9}}, set()),
        ({"methods.ave_loss.last_epochs": 3, "experiments.e.r": 1, "device": "cpu"}, set()),
        ({"learners.mine.kind": "numpy_mlp", "experiments.e.learners": "mine"}, set()),
        ({"methods.geld.folds": 3}, {"split"}),
        ({"noises.flips.rate": 0.3}, {"labels"}),
        ({"learners.numpy_mlp.epochs": 3}, {"model"}),
        ({"datasets.digits.limit": 99}, {"data"}),
        (
            {"datasets.digits.title": "A", "noises.flips.title": "B", "methods.loss.title": "C"},
            set(),
        ),
        ({"datasets.digits.backbone": "a/b"}, {"model"}),
        ({"seed": 1}, {"labels", "split", "run"}),
    ],
)
def test_a_setting_moves_only_the_folders_that_depend_on_it(changes, moved):
    before, after = keys({}), keys(changes)
    assert {name for name in before if before[name] != after[name]} == moved


def test_a_fresh_plan_knows_the_folders_that_no_case_names():
    cleaning = BASE["experiments"]["e"] | {"kind": "cleaning", "final_learner": "mlp"}
    experiments = {"c": cleaning, "dataset_sizes": {"datasets": "iris"}}
    config = load_config(
        changed({"experiments": experiments, "datasets.digits.validation_limit": 9})
    )
    controller, job = Plan(config), Plan(config)
    model = controller.model_of(controller.cases("c")[0], "mlp")
    assert job.values(model)["settings"]["kind"] == "mlp"
    assert job.values(controller.add_data("iris"))["settings"]["kind"] == "iris"


def test_a_case_that_a_table_takes_from_another_experiment_too_counts_once():
    table = BASE["experiments"]["e"] | {"kind": "f1_table", "methods": "geld", "also": ["e"]}
    assert len(Plan(load_config(changed({"experiments.t": table}))).cases("t")) == 3 * 3


def test_an_installed_library_that_differs_from_the_checkout_is_refused(tmp_path):
    (own := tmp_path / "workflow" / "geld").mkdir(parents=True)
    (own / "__main__.py").write_bytes((ROOT / "workflow/geld/__main__.py").read_bytes())
    check_checkout(tmp_path)
    (own / "__main__.py").write_text("edited")
    with pytest.raises(GeldError, match="pip install -e"):
        check_checkout(tmp_path)
