"""Labels that are one class each."""
