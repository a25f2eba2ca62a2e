"""Networks and backbones. These parts need a GPU or much time, so they run only if named."""
