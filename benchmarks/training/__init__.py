"""The shared training loop against a plain one, and K x M models from scratch."""
