"""The look that all figures share, and how they are saved."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle

import matplotlib as mpl
import seaborn as sns
from matplotlib.figure import Figure

from geld.files import StrPath, atomic

PALETTE: list[str] = sns.color_palette("colorblind").as_hex()
MARKERS = "osD^vPX<>*"
GUIDE = "0.45"
"""The grey of lines that are not measurements."""

_METHOD_STYLES = {"geld": 3, "loss": 0, "ave_loss": 2}
"""Each kind's place in the palette, so that a method has one colour in every figure."""


@contextmanager
def theme() -> Iterator[None]:
    """Draw and save inside this block."""
    settings = {
        **sns.axes_style("whitegrid"),
        **sns.plotting_context("paper", font_scale=1.15),
        "figure.constrained_layout.use": True,
        "grid.color": "0.9",
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "savefig.dpi": 160,
    }
    with mpl.rc_context(settings), sns.color_palette(PALETTE):
        yield


def method_styles(kinds: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Colour and marker by method name. Further methods of one kind get the spare ones."""
    spare = cycle(place for place in range(len(PALETTE)) if place not in _METHOD_STYLES.values())
    unused = dict(_METHOD_STYLES)
    places = {
        name: unused.pop(kind) if kind in unused else next(spare) for name, kind in kinds.items()
    }
    return {name: {"color": PALETTE[at], "marker": MARKERS[at]} for name, at in places.items()}


def save_figure(figure: Figure, paths: Iterable[StrPath]) -> None:
    """One file for each path, in the format of its suffix, and the same bytes on every run."""
    for path in paths:
        with atomic(path) as scratch:
            figure.savefig(scratch, metadata={"CreationDate": None})
