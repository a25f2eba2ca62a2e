"""The search for rows that are copies or near copies of each other."""
