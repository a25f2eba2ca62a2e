"""The public functions that work on a results folder: `review` and `apply`."""

import html
import os
import tempfile
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from geld.api.messages import in_python, python_errors, warn
from geld.api.run.stored_input import Form, restore
from geld.base.errors import GeldError
from geld.reviewing.results.folder import read_summary
from geld.reviewing.writers.corrected import Options, Outcome, work_out

StrPath = str | os.PathLike[str]


class Review:
    """A review page that is being served. It ends with `stop`, or with the process."""

    def __init__(self, folder: Path, port: int) -> None:
        from geld.reviewing.web.server import start_server

        self._server = start_server(folder, port)
        self.url: str = self._server.address
        """The page's address. Whoever has it can read the rows and decide them."""

    def wait(self) -> None:
        """Blocks until Ctrl-C, for a script that would otherwise end at once."""
        self._server.wait()

    def stop(self) -> None:
        """Ends the server. Every decision is saved already."""
        self._server.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<Review at {self.url}>"

    def _repr_html_(self) -> str:
        link = (
            f'<a href="{html.escape(self.url)}" target="_blank" rel="noopener">Open the review</a>'
        )
        return f"{link}. Decisions are saved as you make them."


def review(folder: StrPath, *, port: int = 0, browser: bool = True) -> Review:
    """Serves the page on which you check rows, as `geld review` does, and returns at once.

    Args:
        folder: The ``out`` of `geld.score`, or the ``--out`` of the command.
        port: The port on 127.0.0.1. By default any free one.
        browser: Whether to open the page in your browser.

    Returns:
        The running review, with ``url``, ``stop()`` and ``wait()``. A notebook shows its link.
    """
    with python_errors():
        running = Review(Path(folder).expanduser(), port)
    warn(running._server.notices)
    if browser:
        threading.Thread(target=webbrowser.open, args=(running.url,), daemon=True).start()
    return running


def apply(
    folder: StrPath,
    out: StrPath | None = None,
    *,
    best_labels: bool = False,
    drop_flagged: bool = False,
    per_sample: bool = False,
    links: bool = False,
    decisions: Sequence[StrPath] = (),
    new_classes: Sequence[str] = (),
) -> Any:
    """The data with the review's decisions applied, as `geld apply` writes it.

    It prints how many rows it has changed, and about how many unchecked changes are right.

    Args:
        folder: The ``out`` of `geld.score`, or the ``--out`` of the command.
        out: A new file or folder to write the data to, in place of returning it.
        best_labels: Whether rows that nobody has settled get their likeliest label.
        drop_flagged: Whether flagged rows that nobody has settled are dropped.
        per_sample: For votes: one row for each sample, with the consensus in place of the votes.
        links: For a folder of images: link to the originals, and do not copy them.
        decisions: Files of decisions, which count beside those in the folder.
        new_classes: Classes or tags that those files may name although the data lacks them.

    Returns:
        The corrected data in the form in which `geld.score` got it: a frame of the same library,
        a ``Dataset``, or the pair ``(X, y)``. A table that the command scored comes as a pandas
        frame. With `out`, the path that was written.
    """
    folder = Path(folder).expanduser()
    files = [decisions] if isinstance(decisions, str | os.PathLike) else decisions
    options = Options(
        decisions=[Path(file).expanduser() for file in files],
        new_classes=[new_classes] if isinstance(new_classes, str) else new_classes,
        best_labels=best_labels,
        drop_flagged=drop_flagged,
        per_sample=per_sample,
        links=links,
    )
    with python_errors():
        outcome = work_out(folder, options)
        if out is None:
            result = _in_memory(outcome, read_summary(folder).get("python"))
        else:
            outcome.write(result := Path(out).expanduser())
        outcome.save_decisions()
    print(in_python(outcome.message))
    warn(outcome.warnings)
    return result


def _in_memory(outcome: Outcome, form: dict[str, Any] | None) -> Any:
    if outcome.source.suffix == ".npz":
        form = form or {"kind": "array"}
    if form is None:
        if outcome.corrections.samples.table is None:
            raise GeldError("the input is a folder of files. Give --out a new folder for them.")
        return outcome.frame()
    with tempfile.TemporaryDirectory() as scratch:
        outcome.write(file := Path(scratch, outcome.source.name))
        return restore(file, Form(**form))
