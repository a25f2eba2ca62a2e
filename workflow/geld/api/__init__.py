"""The public Python functions, which run the steps in the caller's process."""
