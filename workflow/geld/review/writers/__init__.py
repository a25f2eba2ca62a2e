"""Corrected data, in the format that it was read from."""

from geld.review.writers.edits import Corrections
from geld.review.writers.tables import write_file
from geld.review.writers.tree import write_tree

__all__ = ["Corrections", "write_file", "write_tree"]
