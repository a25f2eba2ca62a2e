"""Sections 3 and 5 and Appendix A of the paper, as functions.

docs/explanation/theory.md is their index.
"""
