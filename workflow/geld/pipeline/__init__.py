"""Runs the steps as Snakemake jobs."""
