"""Figures, all in the theme of `geld.base.theme`."""
