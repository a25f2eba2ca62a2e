"""Find the hard and the mislabelled samples in a data set.

The names in ``__all__`` are the public Python API. Every submodule is internal.
"""

from geld.api import decompose

__all__ = ["decompose"]
__version__ = "0.1.0"
