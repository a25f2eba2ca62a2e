"""The page template, with its style sheets and script inlined."""

import base64
import hashlib
from importlib.resources import files

import jinja2

from geld.review.report.text import counted, percent, script_json, shorten

_STYLES = ("page.css", "overview.css", "items.css")
_SCRIPTS = ("marks.js", "decisions.js", "items.js", "dialogs.js", "pages.js", "review.js")
"""Joined into one module, so each sees the names of those before it."""


def page_template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("geld.review.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_encodable,
    )
    environment.filters |= {
        "counted": counted,
        "percent": percent,
        "script_json": script_json,
        "shorten": shorten,
        "thousands": "{:,}".format,
    }
    script = _joined(_SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    inlined = {"style": _joined(_STYLES), "script": script, "script_digest": digest}
    return environment.get_template("page.html.j2", globals=inlined)


def _joined(names: tuple[str, ...]) -> str:
    folder = files("geld.review.report") / "static"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _encodable(value: object) -> object:
    """A file name that is not UTF-8 reaches Python with surrogates, which cannot be written."""
    return value.encode(errors="replace").decode() if type(value) is str else value
