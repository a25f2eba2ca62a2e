"""The version of the package, and that of the summary of `geld score`."""

__version__ = "0.1.0"

SUMMARY_VERSION = 1
