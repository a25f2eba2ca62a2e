"""Rows that belong to no class."""
