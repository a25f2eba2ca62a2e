"""A review under way: which rows come next, what is known so far, and what each row shows."""
