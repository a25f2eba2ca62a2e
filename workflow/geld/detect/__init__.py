"""From predictions to the chance that each label is wrong, and to flags."""
