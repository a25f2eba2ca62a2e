"""The JSON that FiftyOne's `Dataset.from_json` reads."""

from collections.abc import Sequence
from typing import Any

_FIELD = "fiftyone.core.fields.{}Field"
_CLASSIFICATION = _FIELD.format("EmbeddedDocument") + "(fiftyone.core.labels.Classification)"
_FIELDS = {
    "given": _CLASSIFICATION,
    "suggested": _CLASSIFICATION,
    "error_probability": _FIELD.format("Float"),
    "geld": _FIELD.format("Float"),
    "geld_id": _FIELD.format("String"),
    "geld_row": _FIELD.format("Int"),
    "text": _FIELD.format("String"),
}


def sample(item: dict[str, Any], filepath: str, text: str) -> dict[str, Any]:
    """A row of the audit has no `suggested`, and gets nothing else of the models' either."""
    suggested = item.get("suggested")
    return {
        "filepath": filepath,
        "tags": ["flagged" if suggested else "audit"],
        "given": {"_cls": "Classification", "label": item["label"]},
        "suggested": {"_cls": "Classification", "label": suggested} if suggested else None,
        "error_probability": item.get("chance"),
        "geld": item.get("geld"),
        "geld_id": item["id"],
        "geld_row": item["row"],
        "text": text or None,
    }


def dataset(
    samples: list[dict[str, Any]], classes: Sequence[str], run: str, *, images: bool
) -> dict[str, Any]:
    return {
        "name": f"geld-{run}",
        "media_type": "image" if images else "unknown",
        "sample_fields": _FIELDS,
        "info": {"geld_run": run},
        "default_classes": list(classes),
        "samples": samples,
    }
