"""The folder that `geld score` writes, and that a review opens."""
