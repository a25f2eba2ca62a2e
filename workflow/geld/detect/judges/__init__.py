"""Each target's error model, from the evidence to its flags, warnings and columns."""

from geld.detect.judges import classes, numbers, tags
from geld.detect.judges.case import Case, judge, likeliest

__all__ = ["Case", "classes", "judge", "likeliest", "numbers", "tags"]
