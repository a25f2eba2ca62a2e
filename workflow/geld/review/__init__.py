"""The offline HTML report in which a person reviews the scored rows."""

from geld.review.previews import Preview
from geld.review.report import write_report

__all__ = ["Preview", "write_report"]
