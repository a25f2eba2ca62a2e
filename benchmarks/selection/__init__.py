"""How accurate a model is that trains on the rows which `geld.select` chooses."""
