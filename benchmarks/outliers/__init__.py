"""Outliers beside cleanlab, false alarms on clean data, shifted batches, and growth with N."""
