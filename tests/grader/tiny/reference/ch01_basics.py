"""Means and spreads."""

import numpy as np

from grader import exercise


@exercise(points=2)
def mean(X: np.ndarray) -> np.ndarray:
    """Return the mean of the rows of X.

    >>> mean(np.array([[0.0], [2.0]]))
    array([1.])
    """
    return X.sum(axis=0) / len(X)


@exercise(points=2)
def variance(x: np.ndarray) -> float:
    """Return the variance of x, divided by N. Raise ValueError if x is empty."""
    if len(x) == 0:
        raise ValueError("no samples")
    deviations = x - np.average(x)
    return float(deviations @ deviations / len(x))
