"""Tables: exact in CSV, and laid out for reading in Markdown and LaTeX."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from geld.base.files import StrPath, save_text
from geld.paper.evaluation.measures import DETECTION_MEASURES, MODEL_MEASURES, SETTING

_KEYS = [*SETTING, "method"]
# An underscore inside a word, as in many names, is no emphasis.
_MARKDOWN = re.compile(r"[\\|<*`&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(")
_LATEX = {
    0: r"\textbackslash{}",
    ord("~"): r"\textasciitilde{}",
    ord("^"): r"\textasciicircum{}",
    ord("["): "{[}",  # After a row's end it would be read as a length.
    ord("<"): r"\textless{}",
    ord(">"): r"\textgreater{}",
    ord("|"): r"\textbar{}",
    ord("±"): r"$\pm$",
}


class ExhibitTable(NamedTuple):
    """One table in two forms: with all its digits, and laid out for reading."""

    exact: pd.DataFrame
    readable: pd.DataFrame

    def write(
        self, csv: StrPath, md: StrPath, tex: StrPath, caption: str = "", html: str | None = None
    ) -> None:
        if html is not None:
            save_text(html, self.readable.to_html(index=False, border=0, escape=True))
        save_text(csv, self.exact.to_csv(index=False))
        plain = self.readable.map(markdown_text).rename(columns=markdown_text)
        markdown = plain.to_markdown(index=False, disable_numparse=True) + "\n"
        save_text(md, markdown + (f"\n{markdown_text(caption)}\n" if caption else ""))
        options: dict[str, Any] = {"caption": _latex_text(caption)} if caption else {}
        escaped = self.readable.map(_latex_text).rename(columns=_latex_text)
        save_text(tex, escaped.to_latex(index=False, escape=False, **options))


def markdown_text(text: object) -> str:
    """Escapes a user's title or caption, so that it does not become markup."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(str(text).split()))


def _latex_text(text: object) -> str:
    return re.sub(r"[&%$#_{}]", r"\\\g<0>", str(text).replace("\\", "\0")).translate(_LATEX)


def mean_and_deviation(summary: pd.DataFrame, measure: str, decimals: int = 2) -> list[str]:
    """The text "mean ± deviation" for each row. A single trial has no deviation."""
    return [
        " ± ".join(f"{each:.{decimals}f}" for each in pair if not pd.isna(each))
        for pair in zip(summary[f"{measure}_mean"], summary[f"{measure}_std"], strict=True)
    ]


def detection_layout(summary: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    """A block of rows for each measure, and a column for each r."""
    rows = []
    for measure, heading in DETECTION_MEASURES.items():
        for _, case in summary.groupby(_KEYS, sort=False):
            cells = zip(case["r"], mean_and_deviation(case, measure), strict=True)
            names = {str(key): name for key, name in case_names(case, titles).iloc[0].items()}
            rows.append({"Measure (%)": heading, **names, **{f"r = {r:g}": c for r, c in cells}})
    return pd.DataFrame(rows)


def models_layout(summary: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    table = case_names(summary, titles)
    for measure, heading in MODEL_MEASURES.items():
        table[heading] = mean_and_deviation(summary, measure, 2 if "%" in heading else 4)
    return table


def case_names(summary: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    named = summary[_KEYS].assign(method=summary["method"].map(titles))
    return named.set_axis(["Data set", "Noise", "Learner", "Method"], axis="columns")
