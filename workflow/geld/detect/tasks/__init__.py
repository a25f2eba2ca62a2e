"""Each target's error model, from the evidence to its flags, warnings and columns."""

from geld.detect.tasks import classes, numbers, tags
from geld.detect.tasks.case import Case, judge, likeliest

__all__ = ["Case", "classes", "judge", "likeliest", "numbers", "tags"]
