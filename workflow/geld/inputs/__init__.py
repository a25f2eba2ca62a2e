"""From a user's own table, images or embeddings to prepared data."""
