"""Numbers, tags, votes, given probabilities and batches, beside cleanlab."""
