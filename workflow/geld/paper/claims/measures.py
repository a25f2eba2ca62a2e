"""The figures that the claims are about, from the exact tables of the experiments.

A table also has the `kind` and settings of each row's method, and its `noise_kind` and `rate`. A
figure is not a number if the rows that it needs are missing.
"""

from collections.abc import Sequence

import pandas as pd

from geld.paper.exhibits.hardness import AT_EACH_END

_SETTING = ["dataset", "noise", "v"]


def is_geld(table: pd.DataFrame) -> "pd.Series[bool]":
    """The rows of the first GELD that is listed. Any others are its variants."""
    return table["method"].isin(table.loc[table["kind"] == "geld", "method"].head(1))


def leads(
    table: pd.DataFrame, rivals: Sequence[str] = (), measure: str = "f1"
) -> "pd.Series[float]":
    """GELD's lead in each setting over the best of the `rivals`, or of all other methods.

    A method of the user's is no rival, since the paper claims nothing about it.
    """
    kinds = table["kind"]
    others = kinds.isin(rivals) if rivals else ~kinds.isin(["geld", "python"])
    setting = [key for key in _SETTING if key in table]
    own, best = (
        table[rows].groupby(setting)[f"{measure}_mean"].max() for rows in (is_geld(table), others)
    )
    return own - best


def at_ratio_one(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["r"] == 1]


def lead_of_o2u_net(table: pd.DataFrame) -> float:
    return -leads(at_ratio_one(table[table["noise_kind"] == "symmetric"]), ["o2u_net"]).mean()


def f1_at_pair_flip(table: pd.DataFrame, rate: float) -> float:
    rows = is_geld(table) & (table["noise_kind"] == "pair_flip") & (table["rate"] == rate)
    return float(at_ratio_one(table[rows])["f1_mean"].mean())


def gain_of_larger_mu(table: pd.DataFrame) -> float:
    f1 = table["f1_mean"]
    return float(f1[table["mu"] > 1].mean() - f1[table["mu"] == 1].mean())


def variance_over_chance(table: pd.DataFrame) -> float:
    rows = table[table["term"] == "variance"]
    return float((rows["f1_mean"] - rows["chance_mean"]).min())


def smallest_lead_by_dataset(table: pd.DataFrame) -> float:
    keys = ["dataset", "method", "kind"]
    return leads(table.groupby(keys, sort=False)[["f1_mean"]].mean().reset_index()).min()


def tail_over_head(table: pd.DataFrame) -> float:
    def share(*, largest: bool) -> "pd.Series[float]":
        sums = _end(table[is_geld(table)], largest=largest).set_index("dataset")
        return 100 * sums["hard_mean"] / sums["samples_mean"]

    return (share(largest=False) - share(largest=True)).min()


def lead_in_head(table: pd.DataFrame) -> float:
    return leads(_end(table, largest=True), measure="hard").min()


def _end(table: pd.DataFrame, *, largest: bool) -> pd.DataFrame:
    """The sums over the largest or the smallest classes."""
    keys = ["dataset", "method", "kind"]
    table = table[table["samples_mean"] > 0]
    ordered = table.sort_values("samples_mean", ascending=not largest, kind="stable")
    classes = ordered.groupby(keys).head(AT_EACH_END).sort_index()
    return classes.groupby(keys, sort=False)[["hard_mean", "samples_mean"]].sum().reset_index()


def widest_range(table: pd.DataFrame) -> float:
    f1 = table[table["kind"] == "geld"].groupby(["dataset", "noise"])["f1_mean"]
    return float((f1.max() - f1.min())[f1.size() > 1].max())


def time_against_o2u_net(table: pd.DataFrame, workers: int) -> float:
    return _seconds(table, is_geld(table), workers) / _seconds(table, table["kind"] == "o2u_net")


def time_of_subset(table: pd.DataFrame) -> float:
    return _seconds(table, table["subset"] < 1) / _seconds(table, is_geld(table))


def time_of_dropout(table: pd.DataFrame) -> float:
    passes = (table["kind"] == "geld") & table["dropout"].notna()
    return _seconds(table, passes) / _seconds(table, is_geld(table))


def _seconds(table: pd.DataFrame, rows: "pd.Series[bool]", workers: int = 1) -> float:
    return float(table[rows & (table["workers"] == workers)]["seconds_mean"].mean())
