"""The flags for wrong labels beside cleanlab's. `docs/wrong-labels.md` has the results."""
