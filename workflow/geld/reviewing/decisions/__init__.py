"""Reviewers' decisions: how they are stored, read from files and combined."""
