"""The shared training loop against a plain one, K x M models from scratch, and fine-tuning."""
