"""`--use-conda`, from no environment at all. Opt-in: `make test-conda`."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from geld.cli import main
from samples import ROOT, coloured_images, encoded, snakemake, tiny_backbone, write_files

pytestmark = pytest.mark.conda

# Each process of the environment lists the files of its modules as it ends.
RECORDER = """
import atexit, json, os, sys

@atexit.register
def record():
    job = getattr(sys.modules["__main__"], "snakemake", None)
    if job is not None:
        files = {name: vars(module).get("__file__") for name, module in list(sys.modules.items())
                 if hasattr(module, "__dict__")}
        with open(os.path.join({folder!r}, f"{job.rule}-{os.getpid()}.json"), "w") as stream:
            json.dump({name: file for name, file in files.items() if isinstance(file, str)}, stream)
"""
GRID = {"datasets": "digits", "noises": "symmetric", "trials": 1}
CONFIG = {
    "datasets": {"digits": {"limit": 200, "validation_limit": 60}},
    "noises": {"symmetric": {"rate": 0.2}},
    "learners": {"mlp": {"epochs": 2}},
    "methods": {"geld": {"repeats": 1, "folds": 2}},
    "experiments": {"e": GRID | {"learners": "mlp", "methods": ["geld", "loss"]}},
    "score": {"input": "photos", "backbone": "net", "repeats": 1, "folds": 2},
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    assert shutil.which("conda"), "These tests need conda on the path."
    folder, labels = tmp_path_factory.mktemp("conda"), np.arange(30) % 3
    images = coloured_images(labels, side=20)
    write_files(folder, {f"photos/{labels[n]}/{n}.png": encoded(images[n]) for n in range(30)})
    tiny_backbone(folder / "net")
    snakemake(folder, CONFIG, "--use-conda", "--conda-create-envs-only")
    (site,) = {each.resolve() for each in folder.glob(".snakemake/conda/*/lib/*/site-packages")}
    (folder / "imports").mkdir()
    recorder = RECORDER.replace("{folder!r}", repr(str(folder / "imports")))
    (site / "sitecustomize.py").write_text(recorder)
    snakemake(folder, CONFIG, "--use-conda")
    yield folder
    shutil.rmtree(folder / ".snakemake" / "conda")


def test_a_job_imports_nothing_from_the_host_but_snakemake_and_geld(finished):
    records = list(finished.glob("imports/*.json"))
    rules = {file.stem.rpartition("-")[0] for file in records}
    assert rules >= {"prepare", "embed", "train_fold", "summarise", "score_own", "report_own"}
    host = (sys.prefix, sys.base_prefix, ROOT / "workflow")
    borrowed = {
        name.partition(".")[0]
        for record in records
        for name, file in json.loads(record.read_text()).items()
        if name != "__main__" and any(map(Path(file).is_relative_to, host))
    }
    assert {name for name in borrowed if not name.startswith("snakemake")} == {"geld"}


def test_the_summaries_record_the_environments_versions(finished):
    pins = yaml.safe_load((ROOT / "envs/cpu.yaml").read_text())["dependencies"]
    for name in ("summary.json", "experiments.json"):
        packages = json.loads((finished / "results/run" / name).read_text())["packages"]
        for package in ("numpy", "pandas", "pyarrow", "scikit-learn"):
            assert f"{package}={packages[package]}" in pins
    assert pd.read_parquet(finished / "results/run/scores.parquet")["geld"].notna().all()


def test_the_command_forks_its_jobs_inside_the_environment(finished, tmp_path):
    (tmp_path / "where.py").write_text(
        "import os, sys\n"
        "def where(run):\n"
        "    places = [sys.prefix, os.environ['CONDA_PREFIX'], sys.orig_argv[-2]]\n"
        f"    open({str(tmp_path / 'seen')!r}, 'w').write('\\n'.join(places))\n"
        "    return run.held_out[:, 0]\n"
    )
    method = {"kind": "python", "function": f"{tmp_path}/where.py:where", "repeats": 1, "folds": 2}
    experiment = GRID | {"learners": "numpy_mlp", "methods": "where"}
    config = {key: CONFIG[key] for key in ("datasets", "noises")}
    config |= {"methods": {"where": method}, "experiments": {"e": experiment}}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(config))
    environments = finished / ".snakemake" / "conda"
    words = ["reproduce", f"{tmp_path}/mine.yaml", "--out", f"{tmp_path}/out"]
    assert main([*words, "--", "--use-conda", "--conda-prefix", str(environments)]) == 0
    prefix, activated, program = (tmp_path / "seen").read_text().splitlines()
    assert Path(prefix).parent == Path(activated).parent == environments
    assert "fork_server" in program
    assert "rule train_2_folds:" in (tmp_path / "out/work/logs/snakemake.log").read_text()
