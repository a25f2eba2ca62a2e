"""Label Studio's formats: tasks and their labelling configuration out, annotations back in."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from geld.base.errors import GeldError
from geld.base.files import reading
from geld.base.text import tags_text
from geld.core.targets.base import Target

_CLASS, _TAGS, _NUMBER, _INSTEAD = "true_label", "true_tags", "true_number", "instead"
"""The names of the controls."""
_NO_TAGS = "no tags"
_KEYS = {"id": "geld_id", "row": "geld_row", "run": "geld_run", "row_check": "geld_check"}
"""The columns of a decisions file that travel with each task."""
_WIDE_DOLLAR = "\uff04"
"""Stands for $ in a choice, where that would start the name of a variable."""


def _control(target: type[Target]) -> str:
    if target.exclusive:
        return _CLASS
    return _NUMBER if target.task == "regression" else _TAGS


def _choice(name: str) -> str:
    return name.replace("$", _WIDE_DOLLAR)


def configuration(target: type[Target], names: Sequence[str], *, images: bool) -> str:
    """The labelling interface, as XML. `names` are the classes or tags."""
    view, add = ElementTree.Element("View"), ElementTree.SubElement
    add(view, "Image" if images else "Text", name="sample", value="$image" if images else "$text")
    add(view, "Header", value="$question")

    def add_choices(name: str, choices: Sequence[str], **more: Any) -> None:
        control = add(view, "Choices", name=name, toName="sample", showInline="true", **more)
        for choice in choices:
            add(control, "Choice", value=_choice(choice))

    instead = ["unsure", "drop"]
    if _control(target) == _CLASS:
        add_choices(_CLASS, names)
    elif _control(target) == _TAGS:
        add_choices(_TAGS, names, choice="multiple")
        instead = ["keep", _NO_TAGS, *instead]
    else:
        add(view, "Number", name=_NUMBER, toName="sample")
        instead = ["keep", *instead]
    add_choices(_INSTEAD, instead)
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"


def task(
    target: type[Target], item: dict[str, Any], run: str, content: dict[str, str]
) -> dict[str, Any]:
    """One row as a task. A row of the audit has no `suggested`, and gets no prediction."""
    known = {"id": item["id"], "row": str(item["row"]), "run": run, "row_check": item["check"]}
    data = content | {_KEYS[key]: value for key, value in known.items()}
    data |= {"given_label": item["label"], "question": f"Given label: {item['label']}"}
    if not (suggested := item.get("suggested")):
        return {"data": data}
    control = _control(target)
    value: dict[str, Any]
    if control == _NUMBER:
        value = {"number": float(suggested)}
    elif names := target.names_in(suggested):
        value = {"choices": list(map(_choice, names))}
    else:
        control, value = _INSTEAD, {"choices": [_NO_TAGS]}
    result = {"from_name": control, "to_name": "sample", "type": next(iter(value)), "value": value}
    prediction = {"model_version": "geld", "score": item["chance"], "result": [result]}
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
    """A line for each annotation of a task. JSON-MIN has one record for each annotation."""
    is_full = "data" in found
    row = {key: str(found.get("data", found)[name]) for key, name in _KEYS.items()}
    for annotation in found.get("annotations", ()) if is_full else [found]:
        values = annotation
        if is_full:
            values = {each.get("from_name"): each.get("value") for each in annotation["result"]}
        if annotation.get("was_cancelled") or not (answer := _answer(values)):
            continue
        who = annotation.get("completed_by", found.get("annotator"))
        if isinstance(who, dict):
            who = who.get("email", who.get("id"))
        yield row | {
            # The apostrophes are those that a decisions file has against formulas.
            "id": "'" + row["id"],
            "decision": answer[0],
            "new_label": answer[1] and "'" + answer[1],
            "decided_by": f"Label Studio user {who}",
            "decided_at": annotation.get("updated_at") or "",
        }


def _answer(values: dict[str, Any]) -> tuple[str, str] | None:
    """The decision and the new label, from the values of the controls."""
    instead, tags, classes = (_chosen(values.get(name)) for name in (_INSTEAD, _TAGS, _CLASS))
    # The suggestion is filled in beforehand, so it stays beside an `unsure` or a `drop`.
    if instead == [_NO_TAGS]:
        return ("unsure", "") if tags else ("relabel", tags_text([]))
    if instead:
        return instead[0], ""
    if tags or classes:
        return "relabel", tags_text(tags) if tags else classes[0]
    number = values.get(_NUMBER)
    if isinstance(number, list):
        number = next(iter(number), None)
    if isinstance(number, dict):
        number = number.get("number")
    # With an exponent, no reader can take the point for a mark between thousands.
    return None if number in (None, "") else ("relabel", f"{float(number):.16e}")


def _chosen(value: Any) -> list[str]:
    """JSON-MIN gives a single choice as plain text."""
    choices = value["choices"] if isinstance(value, dict) else [value] if value else []
    return [choice.replace(_WIDE_DOLLAR, "$") for choice in choices]
