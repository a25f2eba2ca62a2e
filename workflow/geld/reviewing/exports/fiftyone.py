"""The JSON that FiftyOne's `Dataset.from_json` reads."""

from collections.abc import Sequence
from typing import Any

from geld.core.targets.base import Target

_FIELD = "fiftyone.core.fields.{}Field"
_PLAIN_FIELDS = {
    "error_probability": _FIELD.format("Float"),
    "geld": _FIELD.format("Float"),
    "geld_id": _FIELD.format("String"),
    "geld_row": _FIELD.format("Int"),
    "text": _FIELD.format("String"),
}


def _label_type(target: type[Target]) -> str:
    if target.exclusive:
        return "Classification"
    return "Regression" if target.task == "regression" else "Classifications"


def _label(target: type[Target], text: str) -> dict[str, Any]:
    kind = _label_type(target)
    if kind == "Regression":
        return {"_cls": kind, "value": float(text)}
    named = [{"_cls": "Classification", "label": name} for name in target.names_in(text)]
    return named[0] if target.exclusive else {"_cls": kind, "classifications": named}


def sample(target: type[Target], item: dict[str, Any], filepath: str, text: str) -> dict[str, Any]:
    """One row. A row of the audit has no `suggested`, and gets nothing else of the models'."""
    suggested = item.get("suggested")
    return {
        "filepath": filepath,
        "tags": ["flagged" if suggested else "audit"],
        "given": _label(target, item["label"]),
        "suggested": _label(target, suggested) if suggested else None,
        "error_probability": item.get("chance"),
        "geld": item.get("geld"),
        "geld_id": item["id"],
        "geld_row": item["row"],
        "text": text or None,
    }


def dataset(
    target: type[Target],
    samples: list[dict[str, Any]],
    names: Sequence[str],
    run: str,
    *,
    images: bool,
) -> dict[str, Any]:
    """The whole file. `names` are the classes or tags."""
    label = f"{_FIELD.format('EmbeddedDocument')}(fiftyone.core.labels.{_label_type(target)})"
    return {
        "name": f"geld-{run}",
        "media_type": "image" if images else "unknown",
        "sample_fields": {"given": label, "suggested": label, **_PLAIN_FIELDS},
        "info": {"geld_run": run},
        "default_classes": list(names),
        "samples": samples,
    }
