"""Encodes a batch of new rows in the same way as a reference data set."""
