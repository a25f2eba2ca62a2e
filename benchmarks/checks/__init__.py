"""How many wrong labels are left after a person has checked some rows, on real wrong labels."""
