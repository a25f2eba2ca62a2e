"""From a file, a table or a Python object to `Samples`."""
