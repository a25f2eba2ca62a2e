"""Models of label noise, which give the probability that each label is wrong."""
