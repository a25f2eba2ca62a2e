"""Neural networks in NumPy and PyTorch, and the training loop that they share."""
