"""The homework data of chapter 6, and the checks that both kinds of case share."""

import numpy as np

from grader import expect

# Homework 1 to 3 are proofs. These classes meet their assumptions: (prior1, mean0, mean1) and,
# for each problem, (cov0, cov1).
CLASSES = 0.25, np.array([0.0, 1.0]), np.array([2.0, -1.0])
SHARED_VARIANCES = np.diag([1.0, 4.0]), np.diag([1.0, 4.0])
OWN_VARIANCES = np.diag([1.0, 4.0]), np.diag([4.0, 1.0])
SHARED_COVARIANCE = np.array([[1.0, 1.0], [1.0, 4.0]]), np.array([[1.0, 1.0], [1.0, 4.0]])

# Homework 4. The values 1, 2, 3 and S, M, L, N are coded from 0. Class 0 is +1 and class 1 is -1.
TABLE_X = np.column_stack([np.repeat([0, 1, 2], 5), ["SMLN".index(v) for v in "SMMSSSMMLLLMMLL"]])
TABLE_Y = np.array([1, 1, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1])
TABLE_VALUES = np.array([3, 4])
TABLE_QUERIES = np.array([[1, 0], [0, 3]])


def expect_log_odds(answer, right):
    """Compare two (Q, w, b). Only the symmetric part of Q affects xᵀQx."""
    Q, w, b = answer
    expect.array(Q, np.shape(right[0]), "Q")
    expect.close(((Q + Q.T) / 2, w, b), right, ("symmetrised Q", "w", "b"), atol=1e-6)


def expect_fitted_values(w, Phi, right):
    """Every least-squares solution has the same fitted values, though the weights may differ."""
    expect.array(w, (Phi.shape[1],), "w")
    expect.close(Phi @ w, right, "(Phi @ w)", atol=1e-5)
