"""Keeps a forgotten --ignore from putting a hidden column into a folder's report."""

from collections.abc import Callable
from pathlib import Path

from geld.base.errors import GeldError
from geld.base.text import listing, normalise
from geld.data.samples import Samples
from geld.data.settings import Options
from geld.reviewing.results.folder import read_summary, summary_format

_NAMED_ROLES = ("ignored", "label", "id", "group", "annotator")


def refuse_forgotten(folder: Path, options: Options, read: Callable[[], Samples]) -> None:
    """Refuses an input with a column that the folder's last run ignored, and no option names now.

    `read` gives the input's first rows. It is called only if the options lack such a column.
    """
    if summary_format(folder) != "summary":
        return
    summary = read_summary(folder)
    index = summary.get("python", {}).get("index", ())  # A frame's index is ignored unasked.
    named = (*options.ignore, *options.use, *options.text, options.image or "", *index)
    earlier = {normalise(each["name"]) for each in summary["columns"] if each["use"] == "ignored"}
    if not (unnamed := earlier - set(map(normalise, named))):
        return
    samples = read()
    shown = [name for name, role in samples.roles.items() if role not in _NAMED_ROLES]
    if found := [name for name in (*samples.cells, *shown) if normalise(str(name)) in unnamed]:
        raise GeldError(
            f"the last run into this folder ignored {listing(found)}. Give --ignore again, or give "
            "--use to learn from such a column and show it to reviewers."
        )
