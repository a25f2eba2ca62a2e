"""Numbers, tags and votes, beside cleanlab."""
