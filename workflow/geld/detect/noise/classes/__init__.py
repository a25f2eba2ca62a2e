"""Models of wrong classes: `estimation.py` for one label a row, `consensus.py` for votes."""
