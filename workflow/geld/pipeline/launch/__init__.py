"""Starts Snakemake for the command, follows its progress, and cleans up after it."""
