"""Judges a batch of new rows against a reference data set."""
