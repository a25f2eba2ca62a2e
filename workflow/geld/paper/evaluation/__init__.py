"""Ground truth, and how well each method recovers it."""
