"""The page that shows all of a run's figures and tables. It needs no other file."""

import base64
from collections.abc import Iterable, Mapping
from pathlib import Path

import jinja2

from geld.base.files import save_text


def write_page(
    path: Path, name: str, sections: Iterable[Mapping[str, str]], left_out: Mapping[str, str]
) -> None:
    """Writes the page. A section's `figure` and `table` are paths from the page's folder."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("geld.paper.exhibits", "."), autoescape=True, trim_blocks=True
    )
    environment.filters |= {
        "base64": lambda file: base64.b64encode((path.parent / file).read_bytes()).decode(),
        "content": lambda file: (path.parent / file).read_text(encoding="utf-8"),
    }
    page = environment.get_template("page.html.j2")
    save_text(path, page.render(name=name, sections=sections, left_out=left_out))
