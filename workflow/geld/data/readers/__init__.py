"""A module for each format of file."""
