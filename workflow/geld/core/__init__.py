"""What a label is, the folds, the predictions, the ensemble and the measure."""
