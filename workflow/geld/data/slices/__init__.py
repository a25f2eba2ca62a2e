"""The search for slices: parts of the data whose labels the other rows contradict."""
