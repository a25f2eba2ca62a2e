"""The grid in three parts, and their tables."""

import compileall
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.speed import grid, later_steps

from geld.pipeline.installation import LIBRARY

WAYS = ("python", "command")
LATER_STEPS = "later-steps"


def cells(names: Sequence[str], data: Path, ways: Sequence[str] = WAYS) -> Iterator[grid.Cell]:
    """Measures those rows of the grid, in a folder that is deleted afterwards."""
    compileall.compile_dir(LIBRARY, quiet=1)  # As pip leaves it, whatever Python's settings are.
    with tempfile.TemporaryDirectory(prefix="geld-speed-") as scratch, chdir(scratch):
        for name in names:
            if name == LATER_STEPS:
                yield from later_steps.measure(data, ways)
            else:
                yield from grid.measure(name, data, ways)


@dataclass(frozen=True)
class GridPart:
    name: str
    rows: tuple[str, ...]
    counts_processor_time = False
    """That of the measuring processes is not reported back."""

    def measure(self, bench: Bench) -> Rows:
        for cell in cells(["breast-cancer"] if bench.quick else self.rows, bench.data):
            yield from pd.json_normalize(asdict(cell)).to_dict("records")

    def tables(self, rows: pd.DataFrame) -> Tables:
        titles = {name: row.title for name, row in grid.ROWS.items()}
        rows = rows.assign(Work=rows["name"].replace(titles), Through=rows["way"].str.capitalize())
        sizes = rows.groupby(["name", "way"], sort=False)
        small, large = (
            each.set_index(["Work", "Through"]) for each in (sizes.nth(0), sizes.nth(1))
        )
        table = {"Rows": large["rows"], "GELD, s": _two_decimals(large["ours.wall"])}
        if "peer.wall" in rows:
            table |= {
                "Peer, s": _two_decimals(large["peer.wall"]),
                "Ratio": _two_decimals(_ratio(large)),
                "Target": large.apply(_verdict, axis="columns"),
                "Ratio at a tenth of the rows": _two_decimals(_ratio(small)),
            }
        table |= {
            "MB": large["ours.megabytes"].round().astype(int),
            "Growth of time": large["ours.wall"] / small["ours.wall"],
            "Growth of memory": large["ours.megabytes"] / small["ours.megabytes"].clip(lower=1),
        }
        return {self.name: pd.DataFrame(table).dropna(axis="columns", how="all")}


def _ratio(cells: pd.DataFrame) -> pd.Series:
    return cells["ours.wall"] / cells["peer.wall"]


def _verdict(cell: pd.Series) -> str | None:
    if pd.isna(cell["target"]):
        return None
    return f"{cell['target']:g}, " + ("met" if _ratio(cell) <= cell["target"] else "**missed**")


def _two_decimals(values: pd.Series) -> pd.Series:
    return values.map("{:.2f}".format)


_WITH_TARGETS = tuple(name for name, row in grid.ROWS.items() if any(row.targets.values()))
targets = GridPart("speed", _WITH_TARGETS)
others = GridPart("speed-other", tuple(name for name in grid.ROWS if name not in _WITH_TARGETS))
steps = GridPart("speed-steps", (LATER_STEPS,))
