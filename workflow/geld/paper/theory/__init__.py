"""Sections 3 and 5 and Appendix A of the paper, as functions. docs/theory.md is their index."""
