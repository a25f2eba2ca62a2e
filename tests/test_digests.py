"""Which jobs an edit to the library reruns."""

import ast
import inspect
import shutil

import pytest

from geld.config import SECTIONS
from geld.digests import Digests
from geld.job_settings import JobSettings
from geld.plan import Plan
from geld.seeds import Seeds
from geld.sources import LIBRARY
from geld.validation import load_config
from samples import ROOT, write_files

JOBS = {
    "prepare digits": ("prepare", {"digits"}),
    "prepare cifar10": ("prepare", {"cifar10"}),
    "corrupt symmetric": ("corrupt", {"digits", "symmetric"}),
    "corrupt pair_flip": ("corrupt", {"digits", "pair_flip"}),
    "precompute linear": ("precompute", {"linear"}),
    "precompute default": ("precompute", {"default"}),
    "fold linear": ("train_fold", {"digits", "symmetric", "linear"}),
    "fold default": ("train_fold", {"default"}),
    "fold numpy_mlp": ("train_fold", {"numpy_mlp"}),
    "fold mlp": ("train_fold", {"mlp"}),
    "fold resnet34": ("train_fold", {"resnet34"}),
    "baseline mlp": ("train_baseline", {"mlp", "loss"}),
    "score loss": ("score", {"mlp", "loss"}),
    "score ave_loss": ("score", {"mlp", "ave_loss"}),
    "plot": ("plot_theory", set()),
    "report": ("report_own", set()),
}


def digests(library):
    reader = Digests(library)
    return {
        job: reader.of(ROOT / f"workflow/scripts/{script}.py", frozenset(kinds))
        for job, (script, kinds) in JOBS.items()
    }


@pytest.fixture(scope="module")
def before():
    return digests(LIBRARY)


@pytest.fixture
def library(tmp_path):
    return shutil.copytree(LIBRARY, tmp_path / "geld", ignore=shutil.ignore_patterns("__pycache__"))


def changed(library, before):
    return {job for job, digest in digests(library).items() if digest != before[job]}


def edit(file, name):
    """Adds a statement to a class or function."""
    tree = ast.parse(file.read_text())
    (definition,) = (each for each in tree.body if getattr(each, "name", None) == name)
    definition.body += ast.parse("edited = 1").body
    file.write_text(ast.unparse(tree))


@pytest.mark.parametrize(
    ("edits", "jobs"),
    [
        (
            {"learners/pytorch.py": "ResNet34", "noise.py": "PairFlip"},
            {"fold resnet34", "corrupt pair_flip"},
        ),
        (
            {"learners/numpy_mlp.py": "NumpyMlp", "datasets/cifar.py": "Cifar"},
            {"fold numpy_mlp", "prepare cifar10"},
        ),
        (
            {"learners/blend.py": "Blend", "methods/ave_loss.py": "AveLoss"},
            {"precompute default", "fold default", "score ave_loss"},
        ),
        ({"training.py": "train_fold"}, {job for job in JOBS if job.startswith("fold")}),
    ],
)
def test_an_edit_reruns_just_the_jobs_that_can_run_it(library, before, edits, jobs):
    for module, name in edits.items():
        edit(library / module, name)
    assert changed(library, before) == jobs


def test_a_new_learner_a_plot_and_a_template_train_nothing(library, before):
    registry = library / "learners" / "__init__.py"
    text = registry.read_text()
    assert "| Linear" in text
    registry.write_text("from geld.new import New\n" + text.replace("| Linear", "| New | Linear"))
    (library / "new.py").write_text("class New:\n    kind: str = 'new'\n")
    with (library / "figures" / "theme.py").open("a") as file:
        file.write("print('edited')\n")
    (library / "review" / "static" / "page.css").write_text("")
    assert changed(library, before) == {"plot", "report"}


@pytest.mark.parametrize(
    ("section", "script"),
    {
        "datasets": "prepare",
        "noises": "corrupt",
        "learners": "train_fold",
        "methods": "score",
    }.items(),
)
def test_every_kind_depends_on_each_class_that_it_inherits_from(section, script):
    """What Python says of the classes, against what is read from their source."""
    reader = Digests(LIBRARY)
    for kind, component in SECTIONS[section].items():
        covered = reader.units(ROOT / f"workflow/scripts/{script}.py", frozenset([kind]))
        for base in inspect.getmro(component):
            if base.__module__.startswith("geld."):
                assert (base.__module__, base.__name__) in covered, kind


@pytest.mark.parametrize(
    "modules",
    [
        {"a.py": "from .b import g\ndef f(): return g()", "b.py": "def g(): return VALUE"},
        {"a.py": "from geld import b\ndef f(): return b.g()", "b.py": "def g(): return VALUE"},
        {"a.py": "from geld.b import *\ndef f(): return g()", "b.py": "def g(): return VALUE"},
        {"a.py": "def f():\n from geld.b import N\n return N", "b.py": "N = VALUE"},
        {"a.py": "N, M = VALUE, 0\ndef f(): return N"},
        {"a.py": "T = {}\nT['k'] = VALUE\ndef f(): return T"},
        {"a.py": "T = []\ndef add(g): T.append(g)\n@add\ndef g(): return VALUE\ndef f(): return T"},
        {"a.py": "import libVALUE as lib\ndef f(): return lib.g()"},
        {"a.py": 'def f(): return open("table.csv")', "table.csv": "VALUE"},
    ],
)
def test_indirect_uses_are_followed(tmp_path, modules):
    def digest(value):
        files = {name: text.replace("VALUE", value) for name, text in modules.items()}
        library = write_files(tmp_path / value, files | {"s.py": "from geld.a import f\nf()"})
        return Digests(library).of(library / "s.py", frozenset())

    assert digest("1") != digest("2")


def test_a_jobs_kinds_are_read_from_its_wildcards():
    names = {"datasets": "digits", "noises": "cifar10n", "learners": "mine", "methods": "ave_loss"}
    plan = Plan(load_config({"learners": {"mine": {"kind": "mlp"}}, "experiments": {"e": names}}))
    settings, wildcards = JobSettings(plan), plan.wildcards(plan.cases("e")[0])
    folders = {name: wildcards[name] for name in ("data", "labels", "run", "model")}
    assert settings.kinds(folders | {"k": "1"}) == {"digits", "cifar10n", "loss", "mlp"}
    assert settings.kinds({"learner": "mine", "method": "ave_loss"}) == {"mlp", "ave_loss"}
    assert settings.kinds({"model": plan.add_model(None, Seeds(0))}) == {"default"}
