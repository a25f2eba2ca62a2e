"""Ridge regression, on the features themselves or on a kernel of them."""
