"""What rows that people have checked measure, and what they teach about the other rows."""
