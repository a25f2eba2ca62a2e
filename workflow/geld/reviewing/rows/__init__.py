"""What a reviewer sees of each row: its cells, its image and its votes."""
