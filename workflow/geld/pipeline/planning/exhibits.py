"""The names by which one table or figure can be asked for, and the files that each stands for."""

import re
from collections.abc import Iterable

from geld.base.errors import GeldError, suggest
from geld.pipeline.config import Config

THEORY_FIGURES = [f"figure_0{number}" for number in range(1, 8)]
THEORY_TABLES = ("optima", "samples", "assumptions", "propositions", "correlations", "focal")
_NEEDS_PAPER_DATA = re.compile(r"claims|table_[1-7]|figure_(0[89]|1[0-7])")


def exhibit_files(config: Config) -> dict[str, list[str]]:
    """The files of each exhibit, as paths from the results folder."""
    files: dict[str, list[str]] = {}
    for name, experiment in config.runnable().items():
        if experiment.kind == "theory":
            figures = {each: _figure(each) for each in THEORY_FIGURES}
            tables = [_table(f"theory/{each}") for each in THEORY_TABLES]
            files[name] = [file for each in (*figures.values(), *tables) for file in each]
            files |= figures
        else:
            makers = {"table": _table, "figure": _figure}
            files[name] = [file for made in experiment.makes for file in makers[made](name)]
    return files


def files_of(names: Iterable[str], config: Config) -> list[str]:
    """The files of the exhibits that a user has named."""
    known, left_out = exhibit_files(config), config.left_out()
    for name in names:
        if name in left_out:
            raise GeldError(f"{name} lacks its data. {left_out[name]}")
        if name not in known:
            raise GeldError(f"this config has no exhibit '{name}'. {suggest(name, known)}")
    return list(dict.fromkeys(file for name in names for file in known[name]))


def needs_paper_data(words: Iterable[str]) -> bool:
    """Whether a command line asks for an exhibit of the paper that the default config lacks."""
    return any(map(_NEEDS_PAPER_DATA.fullmatch, words))


def _table(name: str) -> list[str]:
    return [f"tables/{name}.{suffix}" for suffix in ("md", "csv", "tex")]


def _figure(name: str) -> list[str]:
    return [f"figures/{name}.{suffix}" for suffix in ("png", "pdf")]
