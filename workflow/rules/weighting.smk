# Retraining with weights from the scores.
