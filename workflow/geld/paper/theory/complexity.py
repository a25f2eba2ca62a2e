"""Model complexity (Eqs. 7-9, Appendix A). A model's coefficients lie on the last axis."""

import numpy as np

from geld.base.arrays import Floats


def description_length(coefficients: Floats, sigma: float | Floats) -> Floats:
    """-log p(w) under centred Gaussians: Eq. A.1 with one `sigma`, Eq. A.2 with one for each."""
    parts = coefficients**2 / (2 * sigma**2) + np.log(np.sqrt(2 * np.pi) * sigma)
    length: Floats = parts.sum(axis=-1)
    return length


def squared_norm(coefficients: Floats) -> Floats:
    """Eq. A.1 without its constants."""
    norm: Floats = (coefficients**2).sum(axis=-1)
    return norm


def polynomial_complexity(coefficients: Floats) -> Floats:
    """The m of Eq. 9, from the coefficients of x to x^d. Higher powers count for more."""
    degree = coefficients.shape[-1]
    return squared_norm(coefficients * np.arange(1, degree + 1) / degree)


def expected_complexity(complexities: Floats) -> Floats:
    """Eqs. 7, 9 and A.3: the mean over the training sets, which lie on the first axis."""
    mean: Floats = complexities.mean(axis=0)
    return mean
