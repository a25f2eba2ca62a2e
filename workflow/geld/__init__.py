"""Find the hard and the mislabelled samples in a data set.

The names in ``__all__`` are the public Python API. Every submodule is internal.
"""

from typing import TYPE_CHECKING

from geld.base.version import __version__ as __version__

__all__ = ["decompose", "fit", "score"]

if TYPE_CHECKING:
    from geld.api import decompose, fit, score
else:
    # The command and its jobs import this package too, and have no use for the API.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'geld' has no attribute {name!r}")
        from geld import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return sorted([*globals(), *__all__])
