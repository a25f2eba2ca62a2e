"""`geld export`: the rows that are still to be reviewed, for another tool."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from geld.base.errors import GeldError
from geld.base.files import atomic_folder, save_text
from geld.reviewing.decisions import label_studio
from geld.reviewing.decisions.gathering import gather
from geld.reviewing.decisions.vocabulary import Vocabulary, target_in
from geld.reviewing.exports import fiftyone
from geld.reviewing.results.folder import refuse_existing
from geld.reviewing.results.opening import Results
from geld.reviewing.results.privacy import as_private_as
from geld.reviewing.rows.pictures import data_uri, suffix
from geld.reviewing.session.items import Item, contents, judged
from geld.reviewing.session.learning import Learning
from geld.reviewing.session.ranking import AUDIT_ROUND
from geld.reviewing.session.selection import in_view
from geld.reviewing.session.states import States

_SIDE = 800
_MOST_BYTES, _MOST_TASKS = 200 * 10**6, 250_000
"""The limits of one file for Label Studio, whose API takes no more in one request."""


def export(folder: Path, tool: str, out: Path) -> str:
    """Writes `out`. Returns a line that says what was written, and what to do with it."""
    refuse_existing(out)
    results = Results.open(folder)
    if results.notices:
        raise GeldError(results.notices[0])
    audit, flagged, names = _queue(results)
    if not audit + flagged:
        raise GeldError("every audited and flagged row has a decision, so nothing is left.")
    with as_private_as([folder / "scores.parquet"], out.parent):
        advice = _WRITERS[tool](out, results, audit + flagged, names)
    return f"Wrote {len(audit):,} audit rows and {len(flagged):,} flagged rows to {out}. {advice}"


def _queue(results: Results) -> tuple[list[Item], list[Item], list[str]]:
    """The audit's rows, the flagged ones under all decisions so far, and the classes or tags."""
    folder, catalogue, summary = results.folder, results.catalogue, results.summary
    record = gather(folder, catalogue, summary).record
    states, learning = States(len(catalogue), record.current()), Learning(results)
    learning.request(len(record.history), record.settled)
    learning.wait()
    audit = learning.ranking.audit[:AUDIT_ROUND]
    audit, flagged = audit[~states.looked_at[audit]], in_view(learning.ranking, "flagged")
    flagged = flagged[states.of("open")[flagged] & ~np.isin(flagged, audit)]
    blind = contents(catalogue, audit.tolist())
    shown = judged(catalogue, learning.ranking, flagged.tolist())
    vocabulary = Vocabulary(summary)
    vocabulary.add(sorted(each.label for each in record.current()))
    return blind, shown, list(vocabulary.names)


def _to_label_studio(out: Path, results: Results, queue: list[Item], names: list[str]) -> str:
    catalogue, rows = results.catalogue, [item["row"] for item in queue]
    if out.is_dir():
        raise GeldError(f"{out} is a folder. Give --out a file, such as tasks.json.")
    pictures, target = catalogue.pictures, target_in(results.summary)
    images = {row: data_uri(each) for row, each in pictures.many(rows, _SIDE)} if pictures else {}

    def task(item: Item, check: str) -> str:
        content = (
            {"image": images.pop(item["row"], "")} if pictures else {"text": _text(item, results)}
        )
        return json.dumps(
            label_studio.task(target, item | {"check": check}, catalogue.run, content)
        )

    first, *rest = _uploads(map(task, queue, catalogue.checks(rows)))
    settings = out.with_name(f"{out.stem}.config.xml")
    further = [out.with_stem(f"{out.stem}-{number}") for number in range(2, len(rest) + 2)]
    for path in (settings, *further):
        refuse_existing(path)
    save_text(settings, label_studio.configuration(target, names, images=pictures is not None))
    for path, tasks in zip([*further, out], [*rest, first], strict=True):
        save_text(path, f"[{','.join(tasks)}]")
    advice = f"Import it into a project whose labelling interface is {settings}."
    if further:
        listed = ", ".join(path.name for path in further)
        advice += f" The tasks go on in {listed}. Import one file at a time, as it limits uploads."
    return advice


def _uploads(tasks: Iterable[str]) -> list[list[str]]:
    """The tasks in order, in groups that Label Studio takes in one import."""
    uploads: list[list[str]] = [[]]
    size = 0
    for task in tasks:
        size += len(task) + 1
        if uploads[-1] and (size > _MOST_BYTES or len(uploads[-1]) == _MOST_TASKS):
            uploads.append([])
            size = len(task) + 1
        uploads[-1].append(task)
    return uploads


def _to_fiftyone(out: Path, results: Results, queue: list[Item], names: list[str]) -> str:
    """Writes a folder. FiftyOne wants a file for each sample, so a table's row gets a text file."""
    catalogue, pictures = results.catalogue, results.catalogue.pictures
    target = target_in(results.summary)
    texts = {item["row"]: _text(item, results) for item in queue}
    files = (
        ((row, suffix(each), each) for row, each in pictures.many(list(texts), 2 * _SIDE))
        if pictures
        else ((row, "txt", text.encode()) for row, text in texts.items())
    )
    with atomic_folder(out) as scratch:
        (scratch / "data").mkdir()
        paths = {}
        for row, ending, content in files:
            paths[row] = f"data/{row}.{ending}"
            (scratch / paths[row]).write_bytes(content)
        samples = [
            fiftyone.sample(target, item, paths.get(row, f"data/{row}.png"), texts[row])
            for item, row in zip(queue, texts, strict=True)
        ]
        whole = fiftyone.dataset(target, samples, names, catalogue.run, images=pictures is not None)
        save_text(scratch / "dataset.json", json.dumps(whole))
    return (
        f"Open it with fo.Dataset.from_json({str(out / 'dataset.json')!r}, rel_dir={str(out)!r})."
    )


def _text(item: Item, results: Results) -> str:
    fields, cells = results.catalogue.fields, item["cells"]
    if votes := item.get("votes"):
        fields, cells = [*fields, "votes"], [*cells, "; ".join(map(": ".join, votes))]
    if len(cells) < 2:
        return str(cells[0] if cells else item["id"])
    return "\n".join(f"{name}: {cell}" for name, cell in zip(fields, cells, strict=True))


_WRITERS: dict[str, Callable[[Path, Results, list[Item], list[str]], str]] = {
    "label-studio": _to_label_studio,
    "fiftyone": _to_fiftyone,
}
