"""The public Python functions, which run the steps in the caller's process.

Fold jobs import this package too, so its heavy modules are imported only by the calls.
"""

from geld.api.calls import fit, score
from geld.api.measure import decompose

__all__ = ["decompose", "fit", "score"]
