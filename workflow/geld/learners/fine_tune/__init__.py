"""Fine-tuning of a pretrained image network. Only `learner` is imported before a fit."""
