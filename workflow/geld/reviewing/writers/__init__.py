"""Corrected data, in the format that it was read from."""

from geld.reviewing.writers.edits import Corrections
from geld.reviewing.writers.tables import write_file
from geld.reviewing.writers.tree import write_tree

__all__ = ["Corrections", "write_file", "write_tree"]
