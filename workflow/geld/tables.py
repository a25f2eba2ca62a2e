"""Tables: exact in CSV, and laid out for reading in Markdown and LaTeX."""

from collections.abc import Mapping
from typing import Protocol

import pandas as pd

from geld.evaluation import DETECTION_MEASURES, MODEL_MEASURES, SETTING
from geld.files import StrPath, save_text

_KEYS = [*SETTING, "method"]


class TableFiles(Protocol):
    csv: str
    md: str
    tex: str


def read_table(path: StrPath) -> pd.DataFrame:
    """A table from its CSV. A name such as `0.20` or `NA` stays text."""
    return pd.read_csv(path, dtype=dict.fromkeys(_KEYS, str), keep_default_na=False, na_values="")


def write_table(files: TableFiles, exact: pd.DataFrame, readable: pd.DataFrame) -> None:
    save_text(files.csv, exact.to_csv(index=False))
    save_text(files.md, readable.to_markdown(index=False, disable_numparse=True) + "\n")
    latex = readable.to_latex(index=False, escape=True)
    save_text(files.tex, latex.replace("±", r"$\pm$"))


def mean_and_deviation(summary: pd.DataFrame, measure: str, decimals: int = 2) -> list[str]:
    """A cell for each row. A single trial has no deviation."""
    return [
        f"{mean:.{decimals}f}" + ("" if pd.isna(std) else f" ± {std:.{decimals}f}")
        for mean, std in zip(summary[f"{measure}_mean"], summary[f"{measure}_std"], strict=True)
    ]


def detection_layout(summary: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    """A block of rows for each measure, and a column for each r."""
    rows = []
    for measure, heading in DETECTION_MEASURES.items():
        for _, case in summary.groupby(_KEYS, sort=False):
            cells = zip(case["r"], mean_and_deviation(case, measure), strict=True)
            names = {str(key): name for key, name in _names(case, titles).iloc[0].items()}
            rows.append({"Measure (%)": heading, **names, **{f"r = {r:g}": c for r, c in cells}})
    return pd.DataFrame(rows)


def models_layout(summary: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    table = _names(summary, titles)
    for measure, heading in MODEL_MEASURES.items():
        table[heading] = mean_and_deviation(summary, measure, 2 if "%" in heading else 4)
    return table


def _names(summary: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    named = summary[_KEYS].assign(method=summary["method"].map(titles))
    return named.set_axis(["Data set", "Noise", "Learner", "Method"], axis="columns")
