"""The homework data of chapter 7, and the checks that both kinds of case share."""

import numpy as np

from grader import expect
from tests.public import datasets

# (X, y) of homework 1, and of the figure in 7.1.3, with the optimal alpha of each.
THREE = np.array([[3, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
THREE_ALPHA = np.array([0.25, 0, 0.25])
FIVE = np.array([[3, 3], [4, 3], [1, 1], [1, 0], [0, 1.8]]), np.array([1, 1, -1, -1, -1])
FIVE_ALPHA = np.array([0.25, 0, 0.25, 0, 0])


def digit_pair(positive, negative):
    """All the images of two digits, with pixels from 0 to 1, and their labels +1 and -1."""
    X, digit = datasets.digits()
    rows = np.isin(digit, [positive, negative])
    return X[rows] / 16, np.where(digit[rows] == positive, 1, -1)


def _expect_none(broken, message):
    rows = ", ".join(map(str, np.flatnonzero(broken)))
    expect.that(not np.any(broken), f"{message} Rows: {rows}.")


def _expect_bias(expect_conditions, b):
    """Check the conditions that involve b, and say so if only its sign breaks them."""
    try:
        expect_conditions(b)
    except AssertionError as broken:
        try:
            expect_conditions(-b)
        except AssertionError:
            raise broken from None
        expect.that(False, "The KKT conditions fail with your b, but hold with -b.")


def expect_hard_margin(answer, X, y):
    """The KKT conditions prove an answer optimal, whichever optimum it is."""
    alpha, w, b = answer
    expect.array(alpha, y.shape, "alpha")
    expect.array(w, (X.shape[1],), "w")
    expect.array(b, (), "b")
    small = 0.01 * alpha.max()
    _expect_none(alpha < -abs(small), "Some multipliers are negative.")
    expect.that(abs(alpha @ y) <= small, "Σ α y is not 0.")
    mismatch = np.linalg.norm(w - np.einsum("n,n,nd->d", alpha, y, X))
    expect.that(mismatch <= 0.01 * np.linalg.norm(w), "w is not Σ α y x.")

    def expect_margins(b):
        m = y * (X @ w + b)
        _expect_none(m < 0.99, "Some samples have a functional margin below 1.")
        _expect_none((m > 1.01) & (alpha > small), "Some samples have α > 0 but a margin above 1.")

    _expect_bias(expect_margins, b)


def expect_soft_margin(answer, K, y, C):
    """The constraints and KKT conditions that smo_train states."""
    alpha, b = answer
    expect.array(alpha, y.shape, "alpha")
    expect.array(b, (), "b")
    _expect_none((alpha < -0.001) | (alpha > C + 0.001), "Some multipliers are not from 0 to C.")
    expect.that(abs(alpha @ y) <= 0.001, "Σ α y is not 0.")

    def expect_margins(b):
        m, can_rise = y * (K @ (alpha * y) + b), alpha < C - 0.001
        _expect_none((m < 0.99) & can_rise, "Some samples have α < C but a margin below 1.")
        _expect_none((m > 1.01) & (alpha > 0.001), "Some samples have α > 0 but a margin above 1.")

    _expect_bias(expect_margins, b)


def expect_tube(answer, K, targets, C, epsilon):
    """The constraints and KKT conditions that svr_train states."""
    beta, b = answer
    expect.array(beta, targets.shape, "beta")
    expect.array(b, (), "b")
    _expect_none(abs(beta) > C + 0.001, "Some coefficients are not from -C to C.")
    expect.that(abs(beta.sum()) <= 0.001, "Σ β is not 0.")
    errors = targets - K @ beta - b
    for sign, side, bound, used in [(1, "above", "C", "> 0"), (-1, "below", "-C", "< 0")]:
        beyond, pull = sign * errors - epsilon, sign * beta
        _expect_none(
            (beyond > 0.01) & (pull < C - 0.001),
            f"Some targets lie {side} the tube, but their β is not {bound}.",
        )
        _expect_none(
            (beyond < -0.01) & (pull > 0.001),
            f"Some samples have β {used}, but lie neither on nor {side} that edge of the tube.",
        )


def expect_same_kernel(features, right, terms):
    """Two feature maps are as good as each other if their inner products agree."""
    expect.array(features, (len(right), terms), "the features")
    expect.close(features @ features.T, right, "the inner products of the features", atol=1e-6)
