"""Forests of randomised trees, alone or blended with kernel ridge regression."""
