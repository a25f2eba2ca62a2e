"""skops, imported without PyTorch, which would add seconds and half a gigabyte.

skops lists scikit-learn's estimators by importing all of its packages, and passes over any that
fails. One of those has no estimator, but imports PyTorch.
"""

import sys
from typing import Any

_UNWANTED = "sklearn.externals.array_api_compat.torch"

_modules: dict[str, Any] = sys.modules
_modules.setdefault(_UNWANTED, None)
try:
    from skops.io import dump, get_untrusted_types, load
finally:
    if _modules[_UNWANTED] is None:
        del _modules[_UNWANTED]

__all__ = ["dump", "get_untrusted_types", "load"]
