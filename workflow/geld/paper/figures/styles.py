"""The colour and the marker of each method."""

from collections.abc import Mapping
from itertools import cycle

import seaborn as sns

from geld.base.theme import MARKERS, PALETTE

_METHOD_STYLES = {
    "geld": (PALETTE[3], "^"),
    "flagged": ("#000000", "H"),
    "loss": (PALETTE[0], "o"),
    "ave_loss": (PALETTE[2], "D"),
    "o2u_net": (PALETTE[4], "s"),
    "mentor_net-predefined": (PALETTE[9], "P"),
    "mentor_net-data_driven": ("#1b2a5c", "X"),
    "co_teaching": ("#e0b000", "v"),
    "vog": ("#8c564b", "*"),
    "vog-elements": ("#d2a679", "8"),
    "bnn": ("#7b3294", "h"),
    "aum": ("#6b8e23", "<"),
    "cartography": ("#00777a", ">"),
    "forgetting": (PALETTE[6], "p"),
    "el2n": ("#b2184b", "d"),
    "random": (PALETTE[7], "x"),
}
"""By variant, so that a method has one colour in every figure."""
_SPARE_STYLES = list(zip(sns.color_palette("dark").as_hex()[::-1], MARKERS, strict=True))


def method_styles(variants: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Colour and marker by method name. Further methods of one variant get the spare ones."""
    unused, spare = dict(_METHOD_STYLES), cycle(_SPARE_STYLES)
    styles = {
        name: unused.pop(each) if each in unused else next(spare) for name, each in variants.items()
    }
    return {name: {"color": colour, "marker": marker} for name, (colour, marker) in styles.items()}
