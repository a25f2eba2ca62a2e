"""`geld review` under a simulated reviewer, and at a million rows. See `docs/review.md`."""
