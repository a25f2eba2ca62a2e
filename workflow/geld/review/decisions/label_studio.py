"""Label Studio's formats: tasks and their labelling configuration out, annotations back in."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from geld.base.errors import GeldError
from geld.base.files import reading

_LABEL, _INSTEAD = "true_label", "instead"
_KEYS = {"id": "geld_id", "row": "geld_row", "run": "geld_run", "row_check": "geld_check"}
"""The columns of a decisions file that travel with each task."""


def configuration(classes: Sequence[str], *, images: bool) -> str:
    view, add = ElementTree.Element("View"), ElementTree.SubElement
    add(view, "Image" if images else "Text", name="sample", value="$image" if images else "$text")
    add(view, "Header", value="$question")
    for name, choices in ((_LABEL, classes), (_INSTEAD, ("unsure", "drop"))):
        control = add(view, "Choices", name=name, toName="sample", showInline="true")
        for choice in choices:
            add(control, "Choice", value=choice)
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"


def task(item: dict[str, Any], run: str, content: dict[str, str]) -> dict[str, Any]:
    """A row of the audit has no `suggested`, and gets no prediction."""
    known = {"id": item["id"], "row": str(item["row"]), "run": run, "row_check": item["check"]}
    data = content | {_KEYS[key]: value for key, value in known.items()}
    data |= {"given_label": item["label"], "question": f"Given label: {item['label']}"}
    if not item.get("suggested"):
        return {"data": data}
    result = {"from_name": _LABEL, "to_name": "sample", "type": "choices"}
    results = [result | {"value": {"choices": [item["suggested"]]}}]
    prediction = {"model_version": "geld", "score": item["chance"], "result": results}
    return {"data": data, "predictions": [prediction]}


def is_export(path: Path) -> bool:
    with reading(path, "decisions"), path.open("rb") as stream:
        start = stream.read(2**22).lstrip(b"\xef\xbb\xbf \t\r\n")
    return start.startswith(b"[") and (b'"geld_id"' in start or b'"annotations"' in start)


def read_export(path: Path) -> pd.DataFrame:
    """The export JSON or JSON-MIN, as the lines of a decisions file."""
    with reading(path, "Label Studio's export"):
        try:
            lines = [line for each in json.loads(path.read_bytes()) for line in _lines(each)]
        except (KeyError, TypeError, AttributeError, IndexError) as error:
            raise GeldError(
                f"is not Label Studio's JSON export of the tasks of `geld export` ({error!r})."
            ) from None
    return pd.DataFrame(lines, dtype=str)


def _lines(found: dict[str, Any]) -> Iterator[dict[str, str]]:
    row = {key: str(found.get("data", found)[name]) for key, name in _KEYS.items()}
    for annotation in found.get("annotations", ()) if "data" in found else [found]:
        if annotation.get("was_cancelled"):
            continue
        chosen = annotation
        if "data" in found:
            results = (each for each in annotation["result"] if each["type"] == "choices")
            chosen = {
                r["from_name"]: r["value"]["choices"][0] for r in results if r["value"]["choices"]
            }
        if not (chosen.get(_INSTEAD) or chosen.get(_LABEL)):
            continue
        # The suggestion is filled in beforehand, so it stays beside an `unsure` or a `drop`.
        instead, who = chosen.get(_INSTEAD), annotation.get("completed_by", found.get("annotator"))
        who = who.get("email", who.get("id")) if isinstance(who, dict) else who
        yield row | {
            "id": "'" + row["id"],
            "decision": instead or "relabel",
            "new_label": "" if instead else f"'{chosen[_LABEL]}",
            "decided_by": f"Label Studio user {who}",
            "decided_at": annotation.get("updated_at") or "",
        }
