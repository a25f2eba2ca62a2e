"""Find the hard and the mislabelled samples in a data set.

The names in ``__all__`` are the public Python API. Every submodule is internal.
"""

from geld.api import decompose, fit, score
from geld.base.version import __version__ as __version__

__all__ = ["decompose", "fit", "score"]
