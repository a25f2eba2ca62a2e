"""The reference of the config's keys, from the typed settings."""

import ast
import inspect
import json
from itertools import pairwise

from docs.generator import ROOT, one_line, table, with_introduction
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from geld.base.settings import Settings
from geld.data.settings import Score
from geld.pipeline.config import EXPERIMENTS, SECTIONS, Config

PAGE = ROOT / "config/README.md"


def text() -> str:
    parts = ["## Top level\n", _table(Config), "## `score`\n", _table(Score)]
    for section, kinds in (SECTIONS | {"experiments": EXPERIMENTS}).items():
        parts.append(f"## `{section}`\n")
        for name, kind in kinds.items():
            parts += [f"### `{name}`\n", one_line(kind.__doc__) + "\n", _table(kind)]
    return with_introduction(PAGE, parts)


def _table(settings: type[Settings]) -> str:
    rows = [
        [f"`{key}`", _default(field), _description(settings, key)]
        for key, field in settings.model_fields.items()
        if key != "kind"
    ]
    return table(["Key", "Default", "Meaning"], rows)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = to_jsonable_python(field.get_default(call_default_factory=True, validated_data={}))
    text = json.dumps(value).replace('"', "")
    return "" if value in (None, {}, []) else "upstream's" if len(text) > 60 else f"`{text}`"


def _description(settings: type[Settings], key: str) -> str:
    """That of the nearest class to describe the key: a new default needs no new description."""
    described = (_docstrings(each) for each in settings.mro() if issubclass(each, Settings))
    return one_line(next(texts[key] for texts in described if key in texts))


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
