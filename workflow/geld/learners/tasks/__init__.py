"""How a learner is fitted to numbers and to tags."""
