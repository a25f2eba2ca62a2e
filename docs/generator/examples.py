"""Runs the examples of a page in their order, as a reader would in an empty folder.

A block that starts with a file's name in a comment is saved as that file. A block of `text` shows
what the example before it prints.
"""

import io
import re
import shlex
import shutil
import warnings
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import yaml
from docs.generator import ROOT
from docs.generator.stand_ins import provide

from geld.cli import main, parse
from geld.pipeline.config import load_config

_TESTED_APART = {ROOT / "docs/how-to/bench.md"}
"""tests/pipeline/test_bench.py follows it with a data set whose errors it knows."""
PAGES = sorted({ROOT / "config/README.md", *ROOT.glob("docs/**/*.md")} - _TESTED_APART)
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_NOT_RUN = re.compile(
    r"^geld (review|demo)|--profile|photos/|intfloat/"
    r"|reproduce (trial|gpu|paper|real-noise|laptop (?!--list|figure_01))"
    r"|reproduce flipped.yaml"
)
"""These commands wait for a person, take minutes, or need a network, a GPU or a cluster."""
_ONE_REPEAT = ["--repeats", "1"]
"""Added to `geld score` on a page that shows no output, where the exact scores do not matter."""


class Block(NamedTuple):
    language: str
    code: str


def blocks(page: Path) -> list[Block]:
    return [Block(*each) for each in _BLOCK.findall(page.read_text(encoding="utf-8"))]


def shows_output(page: Path) -> bool:
    return any(block.language == "text" for block in blocks(page))


def with_outputs(page: Path, folder: Path) -> str:
    """The page, with what its examples print today in its blocks of text."""
    names: dict[str, Any] = {}
    printed, scoring_flags = "", [] if shows_output(page) else _ONE_REPEAT

    def run(found: re.Match[str]) -> str:
        nonlocal printed
        if found[1] == "text":
            return f"```text\n{printed.replace(f'{folder}/', '')}```"
        with redirect_stdout(io.StringIO()) as output:
            _run(Block(*found.groups()), names, scoring_flags)
        printed = output.getvalue()
        return found[0]

    with chdir(folder), patch("webbrowser.open"), warnings.catch_warnings(action="ignore"):
        return _BLOCK.sub(run, page.read_text(encoding="utf-8"))


def _run(block: Block, names: dict[str, Any], scoring_flags: list[str]) -> None:
    if named := re.match(r"# ([\w/-]+\.(py|yaml))\n", block.code):
        Path(named[1]).parent.mkdir(exist_ok=True)
        Path(named[1]).write_text(block.code, encoding="utf-8")
    if block.language == "yaml" and not (named and named[1].endswith("/config.yaml")):
        config = yaml.safe_load(block.code)  # The command that follows may supply the input.
        score = {"input": "data.csv"} | config.get("score", {})
        provide(["geld", "score", score["input"]])
        load_config(config | {"score": score})
    elif block.language == "python":
        exec(block.code, names)
    elif block.language == "sh":
        for line in block.code.splitlines():
            if line.startswith("geld "):
                words = shlex.split(line, comments=True)
                _command([*words[:2], *(scoring_flags if words[1] == "score" else ()), *words[2:]])


def _command(words: list[str]) -> None:
    """One that is not run must at least have arguments that exist."""
    if words[1] == "--version":
        return
    options = parse(words[1:])
    if _NOT_RUN.search(" ".join(words)):
        return
    provide(words)
    if words[1] in ("apply", "select", "export"):  # They refuse to replace an earlier example's.
        shutil.rmtree(options.out) if options.out.is_dir() else options.out.unlink(missing_ok=True)
    if status := main(words[1:]):
        raise RuntimeError(f"`{shlex.join(words)}` ended with the status {status}.")
