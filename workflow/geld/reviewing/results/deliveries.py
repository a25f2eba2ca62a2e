"""Relates a run's rows to those that the folder has seen before: their keys, audit and changes."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Integers, Mask
from geld.base.seeds import Seeds
from geld.base.text import as_text
from geld.data.readers.images import ImageRef
from geld.data.samples import Samples
from geld.reviewing.decisions.gathering import saved
from geld.reviewing.decisions.records import Record
from geld.reviewing.decisions.store import Store
from geld.reviewing.decisions.vocabulary import target_in
from geld.reviewing.rows.catalogue import Catalogue
from geld.reviewing.rows.fingerprints import (
    IMAGE,
    VECTOR,
    Content,
    Hashes,
    Part,
    byte_hashes,
    combined,
    vector_hashes,
)
from geld.reviewing.rows.history import CHANGES, Delivery, RowHistory, hash_column
from geld.reviewing.rows.matching import Side, match_rows
from geld.reviewing.rows.vote_texts import vote_columns

_RECENT = 3
"""A row that comes back is looked for in this many latest versions, and all that have decisions."""
_FEW_RELABELLED = 0.02


def content_of(
    catalogue: Catalogue, samples: Samples | None, vectors: tuple[Array, Mask] | None = None
) -> Content:
    """What tells the rows apart. `vectors` are the features of the scored rows, and those rows."""
    columns: dict[str, pd.Series[Any]] = {}
    ignored: list[str] = []
    if samples and samples.table is not None:
        left_out = vote_columns(samples) | {samples.columns.get(role) for role in ("id", "image")}
        columns = {
            str(name): column
            for name, column in samples.table.frame.items()
            if name not in left_out and not isinstance(column.iloc[0], ImageRef | dict)
        }
        ignored = [name for name, role in samples.roles.items() if role == "ignored"]
    elif samples:
        columns = {str(name): column for name, column in samples.cells.items()}
    if catalogue.pictures:
        starts = catalogue.pictures.all_starts(len(catalogue))
        columns[IMAGE] = pd.Series(byte_hashes(starts))
    if vectors and vectors[0].size:
        features, scored = vectors
        hashes = np.zeros(len(scored), dtype=np.uint64)
        hashes[scored] = vector_hashes(features[: scored.sum()])
        columns[VECTOR] = pd.Series(hashes)
    return Content.of(columns, ignored)


def register(
    folder: Path, catalogue: Catalogue, content: Content, summary: Mapping[str, Any]
) -> Delivery:
    """Gives each row its key, and adds the delivery to the catalogue's history without saving."""
    history = catalogue.history
    parts, hints = content.parts(), content.hints()
    rows = catalogue.table.select(["id", "label"]).to_pandas()
    for number, part in enumerate(parts + hints):
        rows[hash_column(number)] = content.hashes(part)
    delivery = Delivery(
        run=catalogue.run,
        number=1 + max((each["number"] for each in history.facts.values()), default=0),
        rows=rows,
        numbered=catalogue.numbered,
        label_columns=[each["name"] for each in summary["columns"] if each["use"] == "label"],
        fields=catalogue.fields,
        parts=parts,
        hints=hints,
    )
    same = history.get(catalogue.run)
    if same is not None and len(same.rows) == len(rows):
        keys = same.keys
    else:
        keys = _find_keys(folder, history, delivery, content, summary)
    rows.insert(0, "key", keys)
    history.add(delivery)
    return delivery


def _find_keys(
    folder: Path, history: RowHistory, new: Delivery, content: Content, summary: Mapping[str, Any]
) -> Integers:
    store, keys = Store(folder), np.full(len(new.rows), -1)
    steps, runs = store.steps(), list(history.facts)[::-1]
    decided = {step.run for step in steps.values()}
    for run in (run for at, run in enumerate(runs) if at < _RECENT or run in decided):
        old = history.get(run, hashes=True)
        assert old is not None
        is_free = ~np.isin(old.keys, keys)
        if not (is_free.any() and (keys < 0).any()):
            continue
        dropped = np.zeros(len(old.rows), dtype=bool)
        if steps and (old.numbered or new.numbered):
            known = Catalogue.of(old.rows, None, run, history)
            settled = Record(saved(store, steps, known, target_in(summary))[0]).settled()
            dropped[[each.row for each in settled if each.action == "drop"]] = True
        found = _match(old, new, content, dropped)
        is_taken = (keys < 0) & (found >= 0) & is_free[found]
        keys[is_taken] = old.keys[found[is_taken]]
    # No two deliveries have the same number, so no other row has had these keys.
    fresh = (new.number << 32) + np.arange(len(keys))
    return np.where(keys < 0, fresh, keys)


def _match(old: Delivery, new: Delivery, content: Content, dropped: Mask) -> Integers:
    """For each new row, its position among the old ones, or -1."""
    stored = {
        part: old.rows[hash_column(number)].to_numpy(np.uint64)
        for number, part in enumerate(old.parts + old.hints)
    }
    names = {name: name for name in content.columns} | _renamed(old, new)
    shared = {
        part: tuple(names[name] for name in part) for part in stored if names.keys() >= set(part)
    }
    parts = [part for part in old.parts if part in shared]
    hints = [part for part in old.hints if part in shared]
    if not (old.numbered or new.numbered):
        # Rows with ids keep their decisions when another model embeds them.
        parts = [part for part in parts if part != (VECTOR,)]
    if firm := [part for part in parts if not any(map(content.is_hint, shared[part]))]:
        hints, parts = hints + [part for part in parts if part not in firm], firm
    # A number that was given out anew would pass the decisions on one copy to the next.
    hints = [part for part in hints if not any(map(content.counts_rows, shared[part]))]

    def side(delivery: Delivery, hashes: Mapping[Part, Hashes]) -> Side:
        ids, labels = (_text_hashes(delivery.rows[name]) for name in ("id", "label"))
        own_hints = [hashes[part] for part in hints]
        if old.numbered and not new.numbered:  # They were ids after all, and now have gaps.
            own_hints.insert(0, ids)
        return Side(
            None if delivery.numbered else ids, labels, [hashes[p] for p in parts], own_hints
        )

    before = side(old, stored)
    after = side(new, {part: content.hashes(shared[part]) for part in parts + hints})
    variety = len(pd.unique(combined(stored[part] for part in old.parts).reshape(-1)))
    found = match_rows(before, after, variety, dropped)
    differing = (before.labels[found] != after.labels)[found >= 0]
    asks_another_question = old.label_columns != new.label_columns and (
        4 * differing.sum() > len(differing) and set(old.label_columns) & set(new.fields)
    )
    return np.full(len(found), -1) if asks_another_question else found


def _renamed(old: Delivery, new: Delivery) -> dict[str, str]:
    """Without ids, columns that are gone are taken to be those that came, if they are as many."""
    before, after = ([name for part in each.parts for name in part] for each in (old, new))
    gone, came = [n for n in before if n not in after], [n for n in after if n not in before]
    is_guess_needed = (old.numbered or new.numbered) and 2 * len(gone) >= len(before)
    return dict(zip(gone, came, strict=True)) if is_guess_needed and len(gone) == len(came) else {}


def _text_hashes(texts: "pd.Series[Any]") -> Hashes:
    """These are compared only within one run, so any hash will do."""
    hashes: Hashes = pd.util.hash_array(as_text(texts).to_numpy(object))
    return hashes


def continue_audit(
    before: Delivery | None, now: Delivery, scored: Mask, decided: bool, seed: int
) -> "pd.Series[Any] | None":
    """The audit's order of the rows, or None if a new one is to be drawn.

    Rows keep their order, and new ones are spread evenly among them. It also notes in `now` the
    label that each row had when the audit began, where that is not its label any more.
    """
    now.rows["first_label"] = pd.Series("", now.rows.index, dtype=str)
    if before is None:
        return None
    places = before.positions_of(now)
    earlier = before.rows.iloc[places].set_axis(now.rows.index)
    order = earlier["audit_order"].to_numpy(np.float64, na_value=np.nan)
    is_old = (places >= 0) & scored & ~np.isnan(order)
    first = earlier["first_label"].mask(earlier["first_label"] == "", earlier["label"])
    is_relabelled = is_old & (first != now.rows["label"]).to_numpy()
    if not is_old.any() or (not decided and is_relabelled.mean() > _FEW_RELABELLED):
        return None
    now.rows["first_label"] = first.where(is_relabelled, "")
    is_gone = now.positions_of(before) < 0
    unchecked = before.rows["flagged"] & ~before.rows["verified"]
    now.flagged_gone = before.flagged_gone + int(unchecked[is_gone].sum()) if decided else 0

    is_new = scored & ~is_old
    rng = Seeds(seed).generator("audit of new rows", zlib.crc32(now.run.encode()))
    fraction = np.full(len(scored), np.nan)
    fraction[is_old] = (order[is_old].argsort().argsort() + 0.5) / is_old.sum()
    fraction[is_new] = (rng.permutation(is_new.sum()) + rng.random()) / max(is_new.sum(), 1)
    return pd.Series(fraction).rank(method="first").astype("Int64")


def note_scores(
    before: Delivery | None, now: Delivery, scores: pd.DataFrame
) -> dict[str, int] | None:
    """Adds to `now` what the next run needs of the scores. Counts the changes since `before`."""
    rows = now.rows
    for name in ("audit_order", "flagged", "verified"):
        rows[name] = scores[name]
    if before is None:
        rows[list(CHANGES)] = False
        return None
    places = before.positions_of(now)
    earlier = before.rows.iloc[places].set_axis(rows.index)
    rows["new"] = places < 0
    rows["relabelled"] = ~rows["new"] & (earlier["label"] != rows["label"])
    rows["newly_flagged"] = (
        rows["flagged"] & ~rows["verified"] & (rows["new"] | ~earlier["flagged"])
    )
    counts = {name: int(rows[name].sum()) for name in CHANGES}
    return {"new": counts["new"], "gone": len(before.rows) - int((places >= 0).sum())} | counts
