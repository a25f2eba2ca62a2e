"""The verdicts of `laptop` and `pixels` side by side. It quotes the measurements of those parts."""

from io import StringIO

import pandas as pd
from benchmarks.records import Record, record_path
from benchmarks.registry import Bench, Rows, Tables

_COLUMNS = {"laptop": "Perceptron on embeddings", "pixels": "Convnet on pixels"}


def measure(bench: Bench) -> Rows:
    for name, title in _COLUMNS.items():
        exhibits = Record.load(record_path(bench, name)).rows.set_index("name")
        claims = pd.read_csv(StringIO(exhibits.loc["claims", "csv"]))
        for claim, verdict in zip(claims["claim"], claims["verdict"], strict=True):
            yield {"Claim": claim, "run": title, "verdict": verdict}


def stamp(bench: Bench) -> str:
    return "The verdicts are those of the two runs below. An empty cell was not tested."


def tables(rows: pd.DataFrame) -> Tables:
    return {"verdicts": rows.pivot_table("verdict", "Claim", "run", "first", sort=False)}
