"""Numerical routines that several layers share."""
