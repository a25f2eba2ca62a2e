"""The latency of `geld review` at a million rows. See `docs/review.md`."""
