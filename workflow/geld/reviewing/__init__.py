"""What `geld score` leaves in its folder, a user's decisions, and the corrected data."""
