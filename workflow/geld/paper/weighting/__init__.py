"""Retraining with sample weights from a score table, and its test accuracy."""
