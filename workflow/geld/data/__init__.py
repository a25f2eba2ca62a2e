"""From files and objects to features, labels and copies."""
