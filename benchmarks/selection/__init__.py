"""How accurate a model is that trains on the rows which GELD chooses, cleans or weights."""
