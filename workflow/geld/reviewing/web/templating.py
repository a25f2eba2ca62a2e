"""The page, with its style sheets and script inlined."""

import base64
import hashlib
import shlex
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from geld.detect.checks.audit import FEWEST_ROWS
from geld.detect.reference.batches import CAUTION
from geld.reviewing.decisions.vocabulary import naming_rules, target_in
from geld.reviewing.results.opening import Results
from geld.reviewing.session.progress import MOST_AUDIT_ROUNDS, RECENT_ROWS
from geld.reviewing.session.ranking import AUDIT_ROUND
from geld.reviewing.web.text import counted, percent, script_json, shorten

_STYLES = ("page", "overview", "cards", "dialogs", "details")
_SCRIPTS = (
    *("words", "elements", "rule", "csv", "reviewer"),
    *("served", "log", "held", "rates", "plans", "offline", "review"),
    *("content", "chooser", "classes", "numbers", "tags", "editors", "votes"),
    *("cards", "enlarged", "deck", "keys"),
    *("progress", "panels", "overview", "check", "browse", "group", "files", "main"),
)
"""The scripts are joined into one module, so each sees the names of those before it."""


@cache
def environment() -> jinja2.Environment:
    found = jinja2.Environment(
        loader=jinja2.PackageLoader("geld.reviewing.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_encodable,
    )
    found.filters |= {
        "counted": counted,
        "percent": percent,
        "script_json": script_json,
        "shorten": shorten,
        "thousands": "{:,}".format,
    }
    return found


def render_page(results: Results, more: Mapping[str, Any], details: str = "") -> str:
    """The whole page. `more` joins the facts that its script starts from.

    If `more` has the key `offline`, the page works without a server.
    """
    summary, catalogue = results.summary, results.catalogue
    target = target_in(summary)
    prose = {column["name"] for column in summary["columns"] if column["use"].startswith("text")}
    facts = {
        "run": catalogue.run,
        "rows": summary["rows"],
        "scored": summary["scored"],
        "task": target.task,
        "exclusive": target.exclusive,
        "classes": summary["classes"],
        "fields": [{"name": name, "prose": name in prose} for name in catalogue.fields],
        "images": catalogue.pictures is not None,
        "caution": CAUTION if "reference" in summary else "",
        "auditRound": AUDIT_ROUND,
        "fewestAudited": FEWEST_ROWS,
        "mostAuditRounds": MOST_AUDIT_ROUNDS,
        "recentRows": RECENT_ROWS,
        "namingRules": naming_rules(summary, catalogue.tag_separator),
        "largestLabel": 0.0 if summary["classes"] else _largest(results.scores["label"]),
    }
    script = _joined(_SCRIPTS, "js")
    template = environment().get_template("page.html.j2")
    return template.render(
        summary=summary,
        noun=target.noun,
        data=facts | dict(more),
        details=details,
        command=apply_command(results, offline="offline" in more),
        style=_joined(_STYLES, "css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def apply_command(results: Results, *, offline: bool = False) -> str:
    """The command that writes the corrected data beside the input.

    The offline copy is sent to others, so it names no path of this machine.
    """
    source = Path(results.summary["config"]["input"])
    suffix = "" if source.is_dir() else "".join(source.suffixes[-2:])
    out = source.with_name(f"{source.name.removesuffix(suffix)}-corrected{suffix}")
    folder = results.folder.resolve()
    if offline:
        return shlex.join(["geld", "apply", folder.name, "decisions.csv", "--out", out.name])
    return shlex.join(["geld", "apply", str(folder), "--out", str(out)])


def _largest(labels: "pd.Series[Any]") -> float:
    """The magnitude of numeric labels, by which the page tells whether 185.000 is ambiguous."""
    return float(pd.to_numeric(labels, errors="coerce").astype(float).abs().fillna(0).max())


def _joined(names: tuple[str, ...], suffix: str) -> str:
    folder = files("geld.reviewing.web") / "static"
    return "\n".join((folder / f"{name}.{suffix}").read_text(encoding="utf-8") for name in names)


def _encodable(value: object) -> object:
    """A file name that is not UTF-8 reaches Python with surrogates, which cannot be written."""
    return value.encode(errors="replace").decode() if type(value) is str else value
