"""The features of all rows, and what they show without any label."""
