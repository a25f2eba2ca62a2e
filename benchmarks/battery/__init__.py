"""Many data sets, kinds of noise and shapes, beside cleanlab. See `docs/wrong-labels.md`."""
