"""The data and checks of chapter 13 that both kinds of case share."""

import numpy as np

from grader import expect
from tests.public import datasets

GRADIENT = {"rtol": 1e-4, "atol": 1e-6}  # as wide as the check against finite differences
PARAMS = ("W1", "b1", "W2", "b2")


def digit_split(rows, n_train):
    """X, y, X_test and y_test from these rows of the digits, with pixels scaled to [0, 1]."""
    X, y = datasets.digits()
    train, test = rows[:n_train], rows[n_train:]
    return X[train] / 16, y[train], X[test] / 16, y[test]


def check_weights(W, shape, std):
    """W must look like Gaussian draws. From 5,000 draws up, each margin is 7 standard errors."""
    W = expect.array(W, shape, "the weights")
    expect.that(
        abs(W.mean()) < 0.1 * max(std, W.std()), f"Your weights have mean {W.mean():.3g}, not 0."
    )
    expect.close(W.std(), std, "the standard deviation of the weights", rtol=0.08)
    expect.that(len(np.unique(W)) > 0.9 * W.size, "Your weights repeat. Draw each one afresh.")
    near = np.mean(abs(W) < W.std())
    expect.that(
        abs(near - 0.683) < 0.05,
        f"{near:.0%} of your weights are within one standard deviation of 0. A Gaussian has 68%.",
    )
    return W
