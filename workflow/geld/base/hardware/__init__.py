"""The cores and GPUs that a job may use."""
