"""Runs a config of experiments: one that comes with geld, or the user's."""

import multiprocessing
import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import yaml

from geld.base.errors import GeldError, suggest
from geld.base.files import save_text
from geld.base.hardware.devices import gpu_name
from geld.cli.options import read_config, running_flags
from geld.paper.datasets.table import OwnTable
from geld.paper.methods.own import OwnMethod
from geld.pipeline.config import SECTIONS, load_config
from geld.pipeline.installation import workflow_root
from geld.pipeline.launch.engine import start_engine
from geld.pipeline.launch.run import run_workflow
from geld.pipeline.planning.exhibits import exhibit_files, files_of
from geld.reviewing.results.folder import claimed, summary_format

DEFAULT_CONFIG = workflow_root() / "config" / "config.yaml"


def config_file(name: str) -> Path:
    """The config that comes with geld under this name, or else the user's file."""
    bundled = {file.stem: file for file in sorted(DEFAULT_CONFIG.parent.glob("*.yaml"))}
    del bundled[DEFAULT_CONFIG.stem]
    file = bundled.get(name, Path(name).expanduser())
    if not file.is_file():
        raise GeldError(
            f"'{name}' is neither a config of geld nor a file. {suggest(name, bundled)}"
        )
    return file


def list_exhibits(file: Path, options: Namespace) -> list[str]:
    from geld.pipeline.planning.plan import Plan
    from geld.pipeline.resources.exhibit_times import describe_exhibits

    return describe_exhibits(Plan(load_config(_values(file, options))))


def run_config(file: Path, command: str, options: Namespace, exhibits: Sequence[str] = ()) -> None:
    """Makes these exhibits, or else all, and leaves the config in the folder `--out`."""
    out: Path = options.out.expanduser()
    if out.exists() and not out.is_dir():
        raise GeldError(f"{out} is a file. Give --out a folder.")
    config = out / "config.yaml"
    header = f"# Written by `geld {command}`, which overwrites it. Work on a copy.\n"
    if config.exists() and not config.read_bytes().startswith(header.encode()):
        raise GeldError(
            f"{config} is not from `geld {command}`, and would be lost. Choose another folder."
        )
    if not config.exists() and summary_format(out) is None:
        for file in filter(Path.exists, (out / "report.html", out / "summary.json")):
            raise GeldError(f"{file} is not from geld, and would be lost. Choose another folder.")
    values, flags = _values(file, options) | {"output": "."}, running_flags(options)
    if not {"--dry-run", "--dryrun", "-n"} & set(options.passed_on):
        values = _with_downloaded_tables(values, out)
    checked = load_config(values)
    targets = files_of(exhibits, checked)
    for method in checked.methods.values():
        if isinstance(method, OwnMethod) and not options.passed_on:
            method.load()  # A fault in it shows now, and not after the training.
    may_run_elsewhere = options.profile or options.passed_on or "SNAKEMAKE_PROFILE" in os.environ
    if checked.device == "cuda" and not may_run_elsewhere:
        _check_gpu()
    with start_engine() as engine, claimed(out):
        save_text(config, header + yaml.safe_dump(values, sort_keys=False))
        has_run = run_workflow(engine, config, out, flags, options.passed_on, targets)
    if has_run:
        files = exhibit_files(checked)
        first = ", ".join(files[name][0] for name in exhibits) or "report.html"
        print(f"Done. The results are in {options.out}: start with {first}.")


def _values(file: Path, options: Namespace) -> dict[str, Any]:
    """The config, with the user's changes and with absolute paths."""
    values = read_config(file)
    if options.config is not None:
        values = _merged(values, read_config(options.config))
    if device := getattr(options, "device", None):
        values["device"] = device
    return _anchored({"name": load_config(values, [file]).name} | values)


def _with_downloaded_tables(values: dict[str, Any], out: Path) -> dict[str, Any]:
    """Downloads each table that an experiment uses and that has no path, and gives it one."""
    config = load_config(values)
    used = {name for each in config.experiments.values() for name in getattr(each, "datasets", ())}
    for name, dataset in config.datasets.items():
        if name in used and isinstance(dataset, OwnTable) and dataset.url and not dataset.path:
            try:
                path = dataset.fetch(out.resolve() / "work" / "downloads")
            except GeldError as error:
                raise GeldError(f"datasets.{name}: {error}") from None
            values = _merged(values, {"datasets": {name: {"path": str(path)}}})
    return values


def _check_gpu() -> None:
    """Fails before any download if this machine is to train on a GPU, and cannot."""
    # Trying the GPU takes memory on the GPU, which this process would hold all the run long.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        print(f"Training on {child.submit(gpu_name).result()}.", flush=True)


def _merged(base: Any, changes: Any) -> Any:
    """As Snakemake merges config files, but without touching entries that YAML has made shared."""
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**base, **{key: _merged(base.get(key), each) for key, each in changes.items()}}


def _anchored(values: dict[str, Any]) -> dict[str, Any]:
    """The checked values with every path absolute, because Snakemake works in another folder."""
    config = load_config(values)
    if config.score is not None:
        raise GeldError("score: is for your own data. Give that config to `geld score`.")
    for section in SECTIONS:
        for name, component in getattr(config, section).items():
            if isinstance(component, OwnMethod):
                function = f"{component.file.resolve()}:{component.function_name}"
                values = _merged(values, {section: {name: {"function": function}}})
            for key, value in component:
                is_model = key in ("backbone", "text_backbone", "pretrained") and value
                if isinstance(value, Path) or (is_model and Path(value).expanduser().is_dir()):
                    absolute = str(Path(value).expanduser().resolve())
                    values = _merged(values, {section: {name: {key: absolute}}})
    return values
