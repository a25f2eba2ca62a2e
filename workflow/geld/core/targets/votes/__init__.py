"""Labels that several annotators have voted on."""
