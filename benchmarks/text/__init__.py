"""Wrong labels in text, and what cleaning them does for a classifier."""
