"""Rows, as the page's script reads them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from geld.review.catalogue import Catalogue
from geld.review.decisions import Decision
from geld.review.loop.ranking import Ranking

Item = dict[str, Any]
_MEASURES = ["error_probability", "geld", "bias", "variance"]


def contents(catalogue: Catalogue, rows: Sequence[int]) -> list[Item]:
    """Without anything that the models think, which is how the audit shows a row."""
    texts = (catalogue.texts(name, rows) for name in ("id", "label", "note"))
    return [
        {"row": row, "id": name, "label": label, "note": note, "cells": cells}
        for row, name, label, note, cells in zip(rows, *texts, catalogue.cells(rows), strict=True)
    ]


def judged(catalogue: Catalogue, ranking: Ranking, rows: Sequence[int]) -> list[Item]:
    items, names = contents(catalogue, rows), [*ranking.classes, ""]
    values = np.column_stack([ranking.scores[name].to_numpy()[list(rows)] for name in _MEASURES])
    measures = np.nan_to_num(values.astype(np.float64)).round(4).tolist()
    for item, remark, numbers in zip(items, catalogue.texts("remark", rows), measures, strict=True):
        if ranking.scored[row := item["row"]]:
            item |= dict(zip(("chance", *_MEASURES[1:]), numbers, strict=True))
            item |= {"suggested": names[ranking.suggested[row]], "rank": int(ranking.rank[row])}
            item |= {"flagged": bool(ranking.flagged[row]), "hard": bool(ranking.hard[row])}
        if ranking.copies[row] >= 0:
            item |= {"copies": int(ranking.copies[row]), "remark": remark}
    return items


def entry(decision: Decision) -> Item:
    return {
        "row": decision.row,
        "decision": decision.action,
        "label": decision.label,
        "reviewer": decision.reviewer,
        "time": decision.time,
        "inGroup": decision.in_group,
    }


def named_entries(catalogue: Catalogue, decisions: Sequence[Decision]) -> list[Item]:
    """With all that a line of decisions.csv has."""
    rows = [each.row for each in decisions]
    named = zip(decisions, catalogue.texts("id", rows), catalogue.checks(rows), strict=True)
    return [entry(each) | {"id": name, "check": check} for each, name, check in named]
