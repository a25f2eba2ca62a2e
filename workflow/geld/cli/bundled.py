"""Runs one of the configs that come with geld."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from geld.base.errors import GeldError
from geld.base.files import save_text
from geld.cli.options import read_config, running_flags
from geld.pipeline.config import SECTIONS, load_config
from geld.pipeline.installation import workflow_root
from geld.pipeline.launch.run import run_workflow
from geld.review.results.folder import claimed, summary_format


def run_bundled(name: str, command: str, options: Namespace) -> bool:
    """Leaves the config in the folder `--out`. Returns False if Snakemake was not to run it."""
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
    values = read_config(workflow_root() / "config" / f"{name}.yaml")
    if options.config is not None:
        values = _merged(values, read_config(options.config))
    values, flags = _anchored(values) | {"output": "."}, running_flags(options)
    with claimed(out):
        save_text(config, header + yaml.safe_dump(values, sort_keys=False))
        return run_workflow(config, out, flags, options.passed_on)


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
            for key, value in component:
                is_model = key in ("backbone", "pretrained") and value
                if isinstance(value, Path) or (is_model and Path(value).expanduser().is_dir()):
                    absolute = str(Path(value).expanduser().resolve())
                    values = _merged(values, {section: {name: {key: absolute}}})
    return values
