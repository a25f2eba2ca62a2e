"""Rows, as the page's script reads them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from geld.reviewing.decisions.records import Decision
from geld.reviewing.rows.catalogue import Catalogue
from geld.reviewing.session.ranking import Ranking

Item = dict[str, Any]
_MEASURES = {name: name for name in ("geld", "bias", "variance")}
_MEASURES |= {"outlier_score": "outlierScore"}
_NUMBERS = {"expected": "expected", "vote_order": "voteOrder"}
_NUMBERS |= {"best_label_probability": "bestChance"}
_MARKS = {"outlier": "outlier", "in_reference": "leaked"}
_MARKS |= {name: name for name in ("new", "relabelled", "newly_flagged")}
"""Columns that the scores may have, and the key that a row gets if it has a value there."""


def contents(catalogue: Catalogue, rows: Sequence[int]) -> list[Item]:
    """The rows without anything that the models think, which is how the audit shows them."""
    texts = (catalogue.texts(name, rows) for name in ("id", "label", "note"))
    items = [
        {"row": row, "id": name, "label": label, "note": note, "cells": cells}
        for row, name, label, note, cells in zip(rows, *texts, catalogue.cells(rows), strict=True)
    ]
    for item, votes in zip(items, catalogue.votes(rows), strict=False):
        item["votes"] = votes
    return items


def judged(catalogue: Catalogue, ranking: Ranking, rows: Sequence[int]) -> list[Item]:
    """The rows with the models' opinion. A key is left out where a row has nothing to say."""
    items, places = contents(catalogue, rows), list(rows)
    for item, remark in zip(items, catalogue.texts("remark", rows), strict=True):
        if ranking.scored[row := item["row"]]:
            item |= {"chance": round(float(ranking.chance[row]), 4), "rank": int(ranking.rank[row])}
            item |= {"flagged": bool(ranking.flagged[row]), "hard": bool(ranking.hard[row])}
        if ranking.copies[row] >= 0:
            item |= {"copies": int(ranking.copies[row]), "remark": remark}
    for column, key in (_MEASURES | _NUMBERS).items():
        for item, value in zip(items, ranking.numbers(column, places).tolist(), strict=True):
            if math.isfinite(value):
                item[key] = float(f"{value:.5g}") if column in _MEASURES else value
    others: dict[str, list[Any]] = {
        "suggested": ranking.suggestions(rows),
        "slice": np.maximum(ranking.slices[places], 0).tolist(),
        "unchecked_changes": ranking.changed_unchecked[places].tolist(),
        "faults": ranking.faults.of_rows(rows),
        **{key: ranking.marks(column)[places].tolist() for column, key in _MARKS.items()},
    }
    if "consensus_label" in ranking.scores:
        others["consensus"] = ranking.texts("consensus_label", rows)
    for key, values in others.items():
        for item, other in zip(items, values, strict=True):
            if other:
                item[key] = other
    return items


def entry(decision: Decision) -> Item:
    return {
        "row": decision.row,
        "decision": decision.action,
        "label": decision.label,
        "reviewer": decision.reviewer,
        "time": decision.time,
        "inGroup": decision.in_group,
        "overrules": decision.overrules,
        "secondLook": decision.second_look,
        "carried": decision.carried,
    }


def named_entries(catalogue: Catalogue, decisions: Sequence[Decision]) -> list[Item]:
    """The decisions, with all that a line of decisions.csv has."""
    rows = [each.row for each in decisions]
    named = zip(decisions, catalogue.texts("id", rows), catalogue.checks(rows), strict=True)
    return [entry(each) | {"id": name, "check": check} for each, name, check in named]
