"""Plants things that hide wrong labels in real data, and measures what is still found."""
