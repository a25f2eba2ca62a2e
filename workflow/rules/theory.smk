# The theory of sections 3 and 5.
