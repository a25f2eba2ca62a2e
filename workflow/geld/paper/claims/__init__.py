"""The paper's claims, as predicates over a run's results."""
