"""Switches off each term and guard of the noise model in turn. See `docs/wrong-labels.md`."""
