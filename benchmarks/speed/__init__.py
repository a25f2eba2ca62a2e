"""Times the pipeline against its peers, and at ten times the size."""
