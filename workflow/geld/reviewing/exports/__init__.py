"""Hands the rows that are still to be reviewed to other tools."""
