"""The look that all figures share, and how they are saved."""

import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import matplotlib as mpl
import seaborn as sns
from matplotlib.figure import Figure

from geld.base.files import StrPath, atomic

PALETTE: list[str] = sns.color_palette("colorblind").as_hex()
MARKERS = "osD^vPX<>*"
GUIDE = "0.45"
"""The grey of lines that are not measurements."""


@contextmanager
def theme() -> Iterator[None]:
    """A context with the project's plot style. Draw and save figures inside it."""
    settings = {
        **sns.axes_style("whitegrid"),
        **sns.plotting_context("paper", font_scale=1.15),
        "figure.constrained_layout.use": True,
        "figure.constrained_layout.hspace": 0.05,
        "grid.color": "0.9",
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "savefig.dpi": 160,
    }
    with mpl.rc_context(settings), sns.color_palette(PALETTE):
        yield


def literal(text: str) -> str:
    """Escapes a user's text, so that Matplotlib does not read it as a formula."""
    return text.replace("$", r"\$")


def save_figure(figure: Figure, paths: Iterable[StrPath], caption: str = "") -> None:
    """One file for each path, in the format of its suffix, and the same bytes on every run."""
    if caption:
        lines = textwrap.fill(literal(caption), int(15.5 * figure.get_figwidth()))
        # The caption moves the lower edge, which the layout and the legend are not to follow.
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        for legend in figure.legends:
            legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
        figure.text(0.01, -0.01, lines, va="top", fontsize=8.5, color="0.25")
    for path in paths:
        with atomic(path) as scratch:
            edges = "tight" if caption else None
            figure.savefig(scratch, metadata={"CreationDate": None}, bbox_inches=edges)
