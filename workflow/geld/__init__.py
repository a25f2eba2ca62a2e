"""Find the hard and the mislabelled samples in a data set.

The names in ``__all__`` are the public Python API. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from geld.base.errors import GeldError, GeldWarning
from geld.base.version import __version__ as __version__

__all__ = [
    "Cleaner",
    "Fitted",
    "GeldError",
    "GeldWarning",
    "apply",
    "decompose",
    "fit",
    "load",
    "plot",
    "review",
    "score",
    "select",
]

_MODULES = {
    "Cleaner": "cleaner",
    "Fitted": "run.fitted",
    "apply": "folders",
    "decompose": "measure",
    "fit": "calls",
    "load": "calls",
    "plot": "plotting",
    "review": "folders",
    "score": "calls",
    "select": "calls",
}

if TYPE_CHECKING:
    from geld.api.calls import fit, load, score, select
    from geld.api.cleaner import Cleaner
    from geld.api.folders import apply, review
    from geld.api.measure import decompose
    from geld.api.plotting import plot
    from geld.api.run.fitted import Fitted
else:
    # The command and its jobs import this package too, and have no use for the API's libraries.
    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'geld' has no attribute {name!r}")
        return getattr(import_module(f"geld.api.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
