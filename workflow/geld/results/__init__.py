"""What `geld score` leaves in its folder, and what `geld apply` makes of it."""
