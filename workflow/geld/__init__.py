"""Find the hard and the mislabelled samples in a data set.

The names in ``__all__`` are the public Python API. Every submodule is internal.
"""

from geld.api import decompose, score

__all__ = ["decompose", "score"]
__version__ = "0.1.0"
