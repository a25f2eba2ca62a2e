"""Runs the steps in the caller's process, on Python objects."""
