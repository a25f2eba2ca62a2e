"""Which columns of a table are features, and what the others are."""
