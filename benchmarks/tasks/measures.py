"""Figures in percent."""

from typing import Any

from sklearn.metrics import average_precision_score, f1_score

from geld.base.arrays import Mask


def ranking(wrong: Mask, suspicion: Any) -> float:
    return 100 * average_precision_score(wrong, suspicion) if wrong.any() else float("nan")


def flagging(wrong: Mask, flagged: Any, who: str) -> dict[str, float]:
    f1 = 100 * f1_score(wrong, flagged) if wrong.any() else float("nan")
    return {f"{who} F1": f1, f"{who} flagged": 100 * flagged.mean()}
