"""Ridge regression on the powers of x (Appendix A)."""

from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats


@dataclass(frozen=True)
class Polynomials:
    """One fit for each of G penalties."""

    intercepts: Floats
    """(G,) The intercept of each fit."""
    coefficients: Floats
    """(G, degree) The coefficients of x to x^degree."""

    def predict(self, x: Floats) -> Floats:
        """The prediction of each fit at each x, of shape (G, N)."""
        return (
            self.intercepts[:, None] + self.coefficients @ _powers(x, self.coefficients.shape[1]).T
        )


def fit_ridge(x: Floats, y: Floats, degree: int, penalties: Floats) -> Polynomials:
    """Minimises the sum of squared errors plus penalty x |w|^2. The intercept is not penalised.

    The powers of x in [0, 5] up to the tenth have a condition number above 1e9. The appendix's
    normal equations square it, beyond what double precision holds, so this takes their SVD.
    """
    powers = _powers(x, degree)
    centre = powers.mean(axis=0)
    left, singular, right = np.linalg.svd(powers - centre, full_matrices=False)
    gains = singular / (singular**2 + penalties[:, None])
    coefficients = (gains * (left.T @ (y - y.mean()))) @ right
    return Polynomials(y.mean() - coefficients @ centre, coefficients)


def _powers(x: Floats, degree: int) -> Floats:
    return np.vander(x, degree + 1, increasing=True)[:, 1:]
