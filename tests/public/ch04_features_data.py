"""The data of chapter 4's homework and worked example, and the check of a K-L transform."""

import numpy as np

from grader import expect
from tests.public import datasets

# Homework question 1: three equally likely classes.
TRIANGLES = [
    np.array([[1, 0], [2, 0], [1, 1]]),
    np.array([[-1, 0], [0, 1], [-1, 1]]),
    np.array([[-1, -1], [0, -1], [0, -2]]),
]

# Homework question 2: the corners of the unit cube. The first four are one class.
CUBE = np.array(
    [[0, 0, 0], [1, 0, 0], [1, 0, 1], [1, 1, 0], [0, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, 1]]
)

# Section 4.3.2: two crosses of five points. The first five are one class.
CROSSES = np.array(
    [[-5, -5], [-5, -4], [-4, -5], [-5, -6], [-6, -5], [5, 5], [5, 6], [6, 5], [5, 4], [4, 5]]
)


def narrow_digits():
    """The digits cut down to 8 x 5 pixels, so that a solution with plain loops is quick too."""
    X, _ = datasets.digits()
    return X.reshape(-1, 8, 8)[:, :, 2:7].reshape(-1, 40)


def check_kl(answer, X, eigenvalues):
    """Accept any valid transform, given the m largest eigenvalues in order.

    Orthonormal axes have these variances, in this order, only if they are the right eigenvectors.
    """
    m = len(eigenvalues)
    basis = expect.array(answer[0], (X.shape[1], m), "basis")
    Y = expect.array(answer[1], (len(X), m), "Y")
    products = basis.T @ basis
    expect.close(np.diag(products), np.ones(m), "the squared length of basis column", atol=1e-6)
    expect.that(
        np.abs(products - np.diag(np.diag(products))).max() <= 1e-6,
        "the columns of basis are not perpendicular to each other",
    )
    projections = (X - X.mean(axis=0)) @ basis
    for k, (found, wanted) in enumerate(zip(projections.var(axis=0), eigenvalues, strict=True)):
        expect.that(
            np.isclose(found, wanted, rtol=1e-6),
            f"the variance along basis[:, {k}] is {found:.7g}, expected {wanted:.7g}: the columns "
            "must be eigenvectors of the covariance, largest eigenvalue first",
        )
    expect.that(
        np.allclose(Y, projections, atol=1e-6) or not np.allclose(Y, X @ basis),
        "basis is right, but Y holds the projections of x, not of x - mean",
    )
    expect.close(Y, projections, "Y", atol=1e-6)
