"""How well the flags find wrong class labels before anybody has checked a row."""
