"""Writes the key tables of config/README.md from the settings."""

import ast
import inspect
import json
from itertools import pairwise

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from geld.base.files import save_text
from geld.base.settings import Settings
from geld.data.settings import Score
from geld.pipeline.config import EXPERIMENTS, SECTIONS, Config
from geld.pipeline.installation import workflow_root

README = workflow_root() / "config" / "README.md"
MARKER = "<!-- `make config-docs` writes all that follows. -->\n"


def readme_text() -> str:
    introduction = README.read_text(encoding="utf-8").partition(MARKER)[0]
    parts = [introduction + MARKER, "## Top level\n", _table(Config), "## `score`\n", _table(Score)]
    for section, kinds in (SECTIONS | {"experiments": EXPERIMENTS}).items():
        parts.append(f"## `{section}`\n")
        for name, kind in kinds.items():
            parts += [f"### `{name}`\n", _one_line(kind.__doc__) + "\n", _table(kind)]
    return "\n".join(filter(None, parts))


def _table(settings: type[Settings]) -> str:
    rows = [
        f"| `{key}` | {_default(field)} | {_description(settings, key)} |\n"
        for key, field in settings.model_fields.items()
        if key != "kind"
    ]
    return "".join(["| Key | Default | Meaning |\n|---|---|---|\n", *rows]) if rows else ""


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = to_jsonable_python(field.get_default(call_default_factory=True, validated_data={}))
    text = json.dumps(value).replace('"', "")
    return "" if value in (None, {}, []) else "upstream's" if len(text) > 60 else f"`{text}`"


def _description(settings: type[Settings], key: str) -> str:
    """That of the nearest class to describe the key: a new default needs no new description."""
    described = (_docstrings(each) for each in settings.mro() if issubclass(each, Settings))
    return _one_line(next(texts[key] for texts in described if key in texts))


def _docstrings(settings: type[Settings]) -> dict[str, str]:
    """The docstring under each field. Pydantic would read them at every import, which is slow."""
    (definition,) = ast.parse(inspect.getsource(settings)).body
    assert isinstance(definition, ast.ClassDef)
    texts = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                texts[key] = text
    return texts


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())


if __name__ == "__main__":
    save_text(README, readme_text())
