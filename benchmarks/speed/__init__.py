"""Times every task and kind of input beside its peer, at two sizes."""
