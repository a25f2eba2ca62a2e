"""What a run takes over from the results that it is about to replace."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.files import file_checksum
from geld.base.text import as_text
from geld.data.readers.tables import read_table
from geld.reviewing.decisions.gathering import Handed, scored_with
from geld.reviewing.results.deliveries import note_scores, register
from geld.reviewing.results.folder import read_summary, summary_format
from geld.reviewing.results.opening import CATALOGUE, read_scores
from geld.reviewing.rows.catalogue import Catalogue
from geld.reviewing.rows.fingerprints import IMAGE, Content, byte_hashes
from geld.reviewing.rows.history import Delivery, RowHistory


def take_over(folder: Path, history: RowHistory) -> tuple[Delivery | None, list[Handed]]:
    """The version of the input that was scored last, and its files of decisions not in the log.

    Results from before there was a row history are added to it here, from what they show.
    """
    if summary_format(folder) != "summary" or not (folder / "scores.parquet").is_file():
        return history.get(next(reversed(history.facts), "")), []
    summary = read_summary(folder)
    if summary["run_id"] not in history.facts:
        scores = read_scores(folder, summary)
        cached = Catalogue.load(folder / CATALOGUE, None, history)
        if cached is None or cached.run != summary["run_id"]:
            cached = None
        catalogue = cached or Catalogue.of(scores, None, summary["run_id"], history)
        delivery = register(folder, catalogue, _content(folder, summary, cached), summary)
        delivery.rows["first_label"] = ""
        note_scores(None, delivery, scores)
    return history.get(summary["run_id"]), scored_with(folder, summary)[0]


def _content(folder: Path, summary: Mapping[str, Any], cached: Catalogue | None) -> Content:
    """The input's cells as the cache or scores.csv has them. The input itself may be replaced."""
    uses = {column["name"]: column["use"] for column in summary["columns"]}
    columns: dict[str, pd.Series[Any]] = {}
    if cached:
        cells = pd.DataFrame(cached.all_cells(range(len(cached))), columns=cached.all_fields)
        columns = {name: cells[name] for name in cached.all_fields}
    elif (sheet := folder / "scores.csv").is_file() and (
        file_checksum(sheet) == summary["scores_csv_sha256"]
    ):
        frame = read_table(sheet, "decision").frame
        own = frame.iloc[:, list(frame.columns).index("run") + 1 :]
        for name in uses:
            if (heading := f"input_{name}" if f"input_{name}" in own else name) in own:
                columns[name] = as_text(own[heading]).str.removeprefix("'")
    columns = {
        name: cells
        for name, cells in columns.items()
        if uses.get(name) not in ("id", "label", "image")
    }
    if cached and cached.pictures:
        hashes = byte_hashes(cached.pictures.all_starts(len(cached)))
        is_missing = hashes == byte_hashes([b""])
        # The files may have been replaced by their corrected copies, under other paths.
        columns = {} if is_missing.any() else columns | {IMAGE: pd.Series(hashes)}
    return Content.of(columns, (name for name, use in uses.items() if use == "ignored"))
