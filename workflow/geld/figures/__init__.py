"""Figures, all in the theme of `geld.figures.theme`."""
