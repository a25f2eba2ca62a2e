import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
import yaml
from packaging.requirements import Requirement

from geld.cli import main
from samples import ROOT


def test_the_wheel_carries_a_workflow_that_runs_outside_the_checkout(tmp_path):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")

    def demo(*arguments):
        command = [sys.executable, "-m", "geld", "demo", "--out", "my {demo}", "--", *arguments]
        environment = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    plan = demo("--dry-run", "--profile", "slurm")
    assert "train_fold" in plan
    assert str(site / "geld" / "bundle" / "profiles" / "slurm") in plan
    scripts = [file.read_bytes() for file in site.glob("geld/bundle/envs/*.post-deploy.sh")]
    assert scripts == [(ROOT / "envs/cpu.post-deploy.sh").read_bytes()] * 2
    target = "scores/digits/pair-flip-20/numpy_mlp/loss/trial-1.parquet"
    demo(target)
    assert (
        str(site / "geld" / "bundle")
        in (tmp_path / "my {demo}/work/logs/snakemake.log").read_text()
    )
    assert (tmp_path / "my {demo}" / target).is_file()


@pytest.mark.parametrize("name", ["config.yaml", "report.html"])
def test_the_demo_never_overwrites_a_users_file(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert main(["demo", "--out", str(tmp_path)]) == 1
    assert "Choose another folder" in capsys.readouterr().err
    assert (tmp_path / name).read_text() == "mine"


def pins_of(environment):
    """Of conda's packages, and of those that pip adds."""
    listed = yaml.safe_load(environment.read_text())["dependencies"]
    pins = (pin for each in listed for pin in (each["pip"] if isinstance(each, dict) else [each]))
    return {pin.replace("==", "=") for pin in pins} - {"pip"}


@pytest.mark.parametrize(
    "environment", sorted((ROOT / "envs").glob("*.yaml")), ids=lambda p: p.name
)
def test_conda_pins_cover_the_requirements_and_lie_within_their_ranges(environment):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    renamed = {"pytorch-cpu": "torch", "pytorch-gpu": "torch"}
    pins = (pin.split("=") for pin in pins_of(environment))
    pinned = {renamed.get(name, name).removesuffix("-base"): version for name, version in pins}
    for requirement in map(Requirement, project["dependencies"]):
        # These never run in a job.
        if requirement.name not in ("snakemake", "pyyaml", "rich", "starlette", "uvicorn"):
            assert pinned[requirement.name] in requirement.specifier


def test_the_cuda_environment_differs_from_the_cpus_only_in_its_pytorch():
    cpu, cuda = (pins_of(ROOT / "envs" / name) for name in ("cpu.yaml", "cuda.yaml"))
    (only_cpu,), (only_cuda,) = cpu - cuda, cuda - cpu
    assert only_cuda == only_cpu.replace("pytorch-cpu=", "pytorch-gpu=")
