"""The flags on the eleven sets with real wrong labels, and on the same sets with the true ones."""

import pandas as pd
from benchmarks.flags.rules import compare_rules
from benchmarks.measures import REAL_NOISE_MEANS, side_by_side, with_means
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.runs import train
from benchmarks.sets import REAL_NOISE, load


def measure(bench: Bench) -> Rows:
    for name in ["labelme-crowd"] if bench.quick else REAL_NOISE:
        given = load(bench.data, name)
        for labels, data in {"given": given, "true": given.cleaned()}.items():
            for row in compare_rules(train(data, bench)):
                yield {"Set": name, "labels": labels, **row}


def tables(rows: pd.DataFrame) -> Tables:
    given, true = (rows[rows["labels"] == labels] for labels in ("given", "true"))
    stated = ["Wrong", "noise_rate", "Changed"]
    found = {
        "real-flags": side_by_side(given, "Set", ["F1", "AP"]),
        "real-false-flags": side_by_side(true, "Set", ["Flagged", "Changed", "noise_rate"]),
        "real-rates": given[given["method"] == "GELD"].set_index("Set")[stated],
    }
    return {name: with_means(table, REAL_NOISE_MEANS) for name, table in found.items()}
