"""Hidden cases of chapter 7."""

import numpy as np
import pytest

from exercises.ch07_svm import (
    gaussian_kernel_features,
    hard_margin_svm,
    hyperplane_margins,
    kernel_svm_scores,
    smo_pair_update,
    smo_train,
    soft_margin_objective,
    svm_dual_objective,
    svm_kernel_matrix,
    svm_kkt_violations,
    svm_primal_from_dual,
    svr_objective,
    svr_train,
    train_digit_svm,
)
from grader import case_rng, expect
from reference import ch07_svm as reference
from tests.hidden import variation
from tests.public import ch07_svm_data as data

pytestmark = pytest.mark.copy_arguments


def check(solution, names, *args):
    expect.close(solution(*args), getattr(reference, solution.__name__)(*args), names)


def signs(rng, n):
    """n ≥ 2 shuffled labels, about a third of them of one class."""
    return rng.permutation(np.where(np.arange(n) % 3, 1, -1)) * rng.choice([-1, 1])


def gaussian_gram(X, sigma):
    return np.exp(-np.sum((X[:, None] - X) ** 2, axis=2) / (2 * sigma**2))


def moved_homework(rng, X, y, alpha):
    """(X, y, alpha, w, b) of a homework problem, turned, stretched, shifted and shuffled."""
    rows, flip, scale = rng.permutation(len(y)), rng.choice([-1, 1]), rng.uniform(0.5, 0.9)
    turn, shift = variation.rotation(rng, 2), rng.uniform(-3, 3, 2)
    w = flip * np.array([0.5, 0.5]) @ turn / scale
    X = scale * X[rows] @ turn + shift
    return X, flip * y[rows], alpha[rows] / scale**2, w, float(-2 * flip - w @ shift)


def planted(rng, d, free, beyond, bounded=0, C=1.0):
    """(X, y, alpha, w, b), with the samples placed so that the KKT conditions hold exactly.

    `free` samples lie on the margin and `beyond` outside it. Another `bounded` of each class lie
    inside it with α = C. With none of those, alpha solves the hard-margin dual too.
    """
    sides = signs(rng, free)
    weights = rng.uniform(0.5, 0.9, free)
    class_totals = (sides[:, None] == sides) @ weights
    weights *= C * rng.uniform(0.6, 0.9) / class_totals
    y = np.concatenate([sides, rng.choice([-1, 1], beyond), np.tile([1, -1], bounded)])
    alpha = np.concatenate([weights, np.zeros(beyond), np.full(2 * bounded, C)])
    margins = np.concatenate(
        [np.ones(free), rng.uniform(1.3, 3, beyond), rng.uniform(-0.1, 0.7, 2 * bounded)]
    )
    # Along w, Σ α y x = w fixes the length of w. Across w, it must cancel.
    length, signed = np.sqrt(alpha @ margins), alpha * y
    across = 1.5 * rng.normal(size=(len(y), d - 1))
    across -= np.outer(signed, signed @ across) / (signed @ signed)
    turn, shift = variation.rotation(rng, d), rng.normal(size=d) / length
    X = np.column_stack([y * margins, across]) / length @ turn + shift
    w, rows = length * turn[0], rng.permutation(len(y))
    return X[rows], y[rows], alpha[rows], w, float(-w @ shift)


HOMEWORK = [(*data.THREE, data.THREE_ALPHA), (*data.FIVE, data.FIVE_ALPHA)]
MARGINS = "the functional margin", "the geometric margin"


@pytest.mark.exercise("hyperplane_margins")
@pytest.mark.parametrize("problem", HOMEWORK)
def test_margins_of_homework(problem):
    """The homework's points, moved, and their best line on another scale."""
    rng = case_rng()
    X, y, _, w, b = moved_homework(rng, *problem)
    scale = rng.uniform(2, 5)
    check(hyperplane_margins, MARGINS, X, y, scale * w, scale * b)


@pytest.mark.exercise("hyperplane_margins")
@pytest.mark.parametrize("d, n", [(1, 3), (4, 9), (5, 3)])
def test_margins(d, n):
    """Random classes and a hyperplane between them."""
    rng = case_rng()
    X, y, _, w, b = planted(rng, d, 2, n)
    check(hyperplane_margins, MARGINS, X, y, 3 * w, 3 * b + rng.uniform(-2, 2))


@pytest.mark.exercise("hyperplane_margins", edge="a sample on the wrong side")
@pytest.mark.parametrize("d", [2, 3])
def test_negative_margins(d):
    """Some samples are on the wrong side."""
    rng = case_rng()
    X, y, alpha, w, b = planted(rng, d, 3, 6)
    y[np.flatnonzero(alpha == 0)[:2]] *= -1
    check(hyperplane_margins, MARGINS, X, y, 2 * w, 2 * b)


@pytest.mark.exercise("svm_dual_objective")
@pytest.mark.parametrize("problem", HOMEWORK)
def test_dual_of_homework(problem):
    """The homework's points, moved."""
    X, y, alpha, _, _ = moved_homework(case_rng(), *problem)
    check(svm_dual_objective, "the objective", X @ X.T, y, alpha)


@pytest.mark.exercise("svm_dual_objective")
@pytest.mark.parametrize("n", [2, 5, 8, 17])
def test_dual(n):
    """Random kernels, and multipliers that break the constraints."""
    rng = case_rng()
    K = gaussian_gram(rng.normal(size=(n, 2)), 1.5)
    check(svm_dual_objective, "the objective", K, signs(rng, n), rng.uniform(-0.3, 2, n))


@pytest.mark.exercise("svm_primal_from_dual")
@pytest.mark.parametrize("problem", HOMEWORK)
def test_primal_of_homework(problem):
    """The homework's points, moved."""
    X, y, alpha, w, b = moved_homework(case_rng(), *problem)
    expect.close(svm_primal_from_dual(X, y, alpha), (w, b), ("w", "b"))


@pytest.mark.exercise("svm_primal_from_dual")
@pytest.mark.parametrize("d, free, beyond", [(1, 2, 4), (2, 3, 8), (4, 5, 6), (6, 3, 2), (3, 3, 0)])
def test_primal(d, free, beyond):
    """Random problems, in which the first and last samples need not be support vectors."""
    X, y, alpha, w, b = planted(case_rng(), d, free, beyond, C=3.0)
    rows = np.roll(np.argsort(alpha), -1)
    for sign in (1, -1):  # so that b is read from each class, whichever sample is used
        answer = svm_primal_from_dual(X[rows], sign * y[rows], alpha[rows])
        expect.close(answer, (sign * w, sign * b), ("w", "b"))


@pytest.mark.exercise("soft_margin_objective")
@pytest.mark.parametrize(
    "n, d, C", [(6, 2, 0.3), (12, 4, 5.0), (3, 3, 1.0), (7, 1, 2.0), (4, 6, 40.0)]
)
def test_slacks(n, d, C):
    """Random samples on both sides of the margin."""
    rng = case_rng()
    X, y, w = rng.normal(size=(n, d)), signs(rng, n), rng.normal(size=d)
    check(soft_margin_objective, ("slacks", "objective"), X, y, w, rng.uniform(0.3, 1), C)


@pytest.mark.exercise("soft_margin_objective")
def test_slacks_at_optimum():
    """An optimal hyperplane, with samples on and inside its margin."""
    X, y, _, w, b = planted(case_rng(), 3, 3, 4, bounded=2, C=2.0)
    check(soft_margin_objective, ("slacks", "objective"), X, y, w, b, 2.0)


def check_kkt(rng, multipliers, margins, C, tol):
    """Ask about every pair of a multiplier and a margin, in a random order."""
    alpha, m = rng.permutation([(a, m) for a in multipliers for m in margins]).T
    y = signs(rng, len(m))
    args = y, y * m, alpha.copy(), C, tol
    expect.same_set(svm_kkt_violations(*args), reference.svm_kkt_violations(*args), "the rows")


@pytest.mark.exercise("svm_kkt_violations")
@pytest.mark.parametrize("C, tol", [(1.0, 0.001), (0.05, 0.1), (20.0, 0.02)])
def test_kkt(C, tol):
    """Every kind of multiplier with every kind of margin."""
    margins = [-1.0, 0.4, *(1 + tol * np.array([-1.5, -0.5, 0.5, 1.5])), 2.5]
    check_kkt(case_rng(), [0, 0.4 * C, C], margins, C, tol)


@pytest.mark.exercise("svm_kkt_violations", edge="a hard margin")
def test_kkt_hard_margin():
    """No upper bound."""
    check_kkt(case_rng(), [0, 0.5, 1, 300], [-0.5, 0.6, 1.0, 1.7], np.inf, 0.01)


@pytest.mark.exercise("svm_kkt_violations", edge="a multiplier out of range")
def test_kkt_out_of_range():
    """Multipliers below 0 and above C."""
    check_kkt(case_rng(), [-0.3, 0, 2, 2.5], [0.2, 1.0, 1.8], 2.0, 0.01)


@pytest.mark.exercise("svm_kkt_violations", edge="a multiplier close to a bound")
def test_kkt_near_bounds():
    """Multipliers close to a bound, but not on it."""
    check_kkt(case_rng(), [0.002, 2.998], [0.3, 0.7, 1.0, 1.4, 2.2], 3.0, 0.01)


@pytest.mark.exercise("svm_kkt_violations", edge="a margin exactly at the tolerance")
@pytest.mark.parametrize("tol", [0.0, 0.25])
def test_kkt_at_tolerance(tol):
    """Margins exactly at the tolerance."""
    # Quarters are exact in binary, so no way of writing the comparison rounds.
    check_kkt(case_rng(), [0, 0.5, 2], [0.5, 0.75, 1.0, 1.25, 1.5], 2.0, tol)


@pytest.mark.exercise("svm_kernel_matrix")
@pytest.mark.parametrize("kind", ["linear", "polynomial", "gaussian"])
@pytest.mark.parametrize(
    "n, q, d, parameters", [(5, 3, 2, (3, 0.5, 1.8)), (4, 4, 3, (4, 0.0, 0.7)), (1, 6, 1, ())]
)
def test_kernels(kind, n, q, d, parameters):
    """Random rows, with given and with default parameters."""
    rng = case_rng()
    X, Z = rng.uniform(-1, 1, (n, d)), rng.uniform(-1, 1, (q, d))
    check(svm_kernel_matrix, "the kernel matrix", X, Z, kind, *parameters)


@pytest.mark.exercise("svm_kernel_matrix", edge="a row in both X and Z")
def test_kernel_of_shared_rows():
    """Rows at no distance from each other."""
    X = case_rng().normal(3, 1, (7, 4))
    check(svm_kernel_matrix, "the kernel matrix", X, X[2:], "gaussian", 2, 1.0, 2.5)


def check_features(x, sigma, terms):
    right = reference.gaussian_kernel_features(x, sigma, terms)
    data.expect_same_kernel(gaussian_kernel_features(x, sigma, terms), right @ right.T, terms)


@pytest.mark.exercise("gaussian_kernel_features")
@pytest.mark.parametrize("n, sigma, terms", [(5, 0.6, 2), (4, 1.7, 4), (7, 2.5, 6), (3, 1.0, 12)])
def test_features(n, sigma, terms):
    """Random inputs of both signs."""
    rng = case_rng()
    check_features(sigma * signs(rng, n) * rng.uniform(0.3, 2, n), sigma, terms)


@pytest.mark.exercise("gaussian_kernel_features", edge="a single term")
def test_features_one_term():
    """A single term."""
    check_features(case_rng().uniform(-2, 2, 4), 1.4, 1)


@pytest.mark.exercise("gaussian_kernel_features", edge="an input of 0")
def test_features_at_zero():
    """One input is 0."""
    check_features(np.append(case_rng().uniform(-1.5, 1.5, 3), 0), 0.8, 5)


@pytest.mark.exercise("gaussian_kernel_features", edge="many terms")
def test_features_many_terms():
    """Inputs for which the late terms matter."""
    check_features(case_rng().uniform(6, 8, 4), 1.5, 40)


def check_scores(rng, problem, C, n_queries):
    X, y, alpha, w, b = problem
    queries = rng.normal(size=(n_queries, len(w)))
    scores = kernel_svm_scores(X @ X.T, y, alpha, C, queries @ X.T)
    expect.close(scores, queries @ w + b, "the scores")


@pytest.mark.exercise("kernel_svm_scores")
@pytest.mark.parametrize("d, free, beyond, n_queries", [(2, 3, 5, 4), (9, 6, 2, 8), (4, 2, 7, 1)])
def test_scores(d, free, beyond, n_queries):
    """Random problems in which no multiplier reaches C."""
    rng = case_rng()
    check_scores(rng, planted(rng, d, free, beyond, C=4.0), 4.0, n_queries)


@pytest.mark.exercise("kernel_svm_scores", edge="multipliers at C")
@pytest.mark.parametrize(
    "d, free, bounded, C", [(2, 2, 3, 0.5), (5, 4, 2, 10.0), (8, 3, 4, 1.0), (3, 3, 1, 0.1)]
)
def test_scores_soft_margin(d, free, bounded, C):
    """Random problems with samples inside the margin."""
    rng = case_rng()
    X, y, alpha, w, b = planted(rng, d, free, 3, bounded, C)
    rows = np.roll(np.argsort(alpha), 1)  # the first and the last multiplier are C
    check_scores(rng, (X[rows], y[rows], alpha[rows], w, b), C, 5)


def check_tube_losses(n, d, C, epsilon):
    rng = case_rng()
    X, w, b = rng.normal(size=(n, d)), rng.normal(size=d), rng.uniform(0.5, 2)
    errors = signs(rng, n) * np.linspace(0.1, 2, n) * rng.uniform(0.9, 1.1)
    check(svr_objective, ("losses", "objective"), X, X @ w + b + errors, w, b, C, epsilon)


@pytest.mark.exercise("svr_objective")
@pytest.mark.parametrize(
    "n, d, C, epsilon",
    [(8, 2, 0.4, 0.5), (15, 4, 3.0, 0.2), (3, 3, 1.0, 0.7), (6, 1, 10.0, 1.2), (5, 2, 2.0, 3.0)],
)
def test_tube_losses(n, d, C, epsilon):
    """Random targets, and tubes of several widths."""
    check_tube_losses(n, d, C, epsilon)


@pytest.mark.exercise("svr_objective", edge="a tube of no width")
def test_tube_of_no_width():
    """A tube of no width."""
    check_tube_losses(7, 3, 1.5, 0.0)


def smo_state(rng, pair_labels, pair_alpha, C):
    """(y, alpha, i, j): a chosen pair, and six samples that make Σ α y = 0."""
    excess = np.dot(pair_labels, pair_alpha)
    y = np.array([*pair_labels, 1, 1, -1, -1, 1, -1])
    alpha = np.array([*pair_alpha, *(C / 2 - y[2:] * excess / 6)])
    rows = rng.permutation(len(y))
    i, j = np.argsort(rows)[:2].tolist()
    return y[rows], alpha[rows], i, j


def kernel_for_step(rng, y, alpha, i, j, t):
    """A Gram matrix under which α_j would change by t if it had no bounds."""
    X = rng.normal(size=(len(y), 3))
    X[j] = X[i] + rng.uniform(0.8, 1.5) * variation.rotation(rng, 3)[0]
    # E_i - E_j is (x_i - x_j)·w - y_i + y_j, so moving a third sample along x_i - x_j sets it.
    gap, third = X[i] - X[j], min({0, 1, 2} - {i, j})
    missing = y[j] * t * (gap @ gap) + y[i] - y[j] - gap @ ((alpha * y) @ X)
    X[third] += missing * gap / (gap @ gap * alpha[third] * y[third])
    return X @ X.T


@pytest.mark.exercise("smo_pair_update")
@pytest.mark.parametrize("same_class", [False, True])
@pytest.mark.parametrize("steps", [(0.1, -0.1), (1.5,), (-1.5,)])
def test_steps(same_class, steps):
    """Steps that end between the bounds, or at a bound of either multiplier."""
    rng = case_rng()
    for t in steps:
        for shares in [(0.2, 0.55), (0.85, 0.6)]:
            C, label = rng.uniform(1.5, 3), rng.choice([-1, 1])
            labels = label, label if same_class else -label
            y, alpha, i, j = smo_state(rng, labels, C * np.array(shares), C)
            K = kernel_for_step(rng, y, alpha, i, j, t * C)
            check(smo_pair_update, "alpha", K, y, alpha, i, j, C)


@pytest.mark.exercise("smo_pair_update", edge="a pair that cannot move")
def test_blocked_steps():
    """Pairs that the constraints leave unchanged."""
    rng = case_rng()
    C = rng.uniform(0.5, 2)
    for labels, shares in [((1, 1), (0, 0)), ((1, -1), (0, 1))]:
        y, alpha, i, j = smo_state(rng, labels, C * np.array(shares), C)
        check(smo_pair_update, "alpha", kernel_for_step(rng, y, alpha, i, j, C), y, alpha, i, j, C)


def coinciding_pair(rng, labels, C):
    y, alpha, i, j = smo_state(rng, labels, C * rng.uniform(0.2, 0.8, 2), C)
    X = rng.integers(-3, 4, (len(y), 2)).astype(float)  # whole numbers make η exactly 0
    X[j] = X[i]
    return X @ X.T, y, alpha, i, j, C


@pytest.mark.exercise("smo_pair_update", edge="samples that coincide")
def test_step_on_coinciding_samples():
    """Two samples at one point, of opposite classes and of one class."""
    rng = case_rng()
    for labels in [(1, -1), (-1, 1)]:
        check(smo_pair_update, "alpha", *coinciding_pair(rng, labels, 6.0))
    K, y, alpha, i, j, C = coinciding_pair(rng, (1, 1), 6.0)
    new = expect.array(smo_pair_update(K, y, alpha, i, j, C), y.shape, "alpha")
    expect.close(np.delete(new, [i, j]), np.delete(alpha, [i, j]), "the other multipliers")
    expect.close(new @ y, 0, "Σ α y")
    expect.that(new.min() > -1e-8 and new.max() < C + 1e-8, "A multiplier is not from 0 to C.")


def check_hard_margin(X, y):
    data.expect_hard_margin(hard_margin_svm(X, y), X, y)


@pytest.mark.exercise("hard_margin_svm")
@pytest.mark.parametrize("problem", HOMEWORK)
def test_hard_margin_homework(problem):
    """The homework's points, moved."""
    check_hard_margin(*moved_homework(case_rng(), *problem)[:2])


@pytest.mark.exercise("hard_margin_svm")
@pytest.mark.parametrize("d, free, beyond", [(1, 2, 4), (2, 3, 9), (3, 3, 17), (6, 4, 1)])
def test_hard_margin(d, free, beyond):
    """Random separable classes."""
    check_hard_margin(*planted(case_rng(), d, free, beyond)[:2])


@pytest.mark.exercise("hard_margin_svm", edge="a narrow margin")
def test_narrow_margin():
    """Classes close together, which need large multipliers."""
    check_hard_margin(*planted(case_rng(), 2, 3, 5, C=400.0)[:2])


@pytest.mark.exercise("hard_margin_svm", edge="several optimal multipliers")
def test_repeated_support_vector():
    """A support vector occurs twice."""
    X, y, alpha, _, _ = planted(case_rng(), 3, 3, 4)
    rows = [*range(len(y)), alpha.argmax()]
    check_hard_margin(X[rows], y[rows])


@pytest.mark.exercise("hard_margin_svm", edge="integer input")
def test_hard_margin_integers():
    """Integer points."""
    rng = case_rng()
    X, y = np.array([[0, 0], [3, 1], [1, 3], [4, 4], [-2, 1]]), np.array([-1, 1, 1, 1, -1])
    rows = rng.permutation(5)
    check_hard_margin(X[rows] * rng.choice([-1, 1], 2) + rng.integers(1, 4, 2), y[rows])


def check_training(K, y, C):
    data.expect_soft_margin(smo_train(K, y, C), K, y, C)


@pytest.mark.exercise("smo_train")
@pytest.mark.parametrize("d, free, bounded, C", [(2, 2, 2, 0.5), (5, 3, 3, 4.0)])
def test_linear_training(d, free, bounded, C):
    """Overlapping classes with the linear kernel."""
    X, y, _, _, _ = planted(case_rng(), d, free, 5, bounded, C)
    check_training(X @ X.T, y, C)


@pytest.mark.exercise("smo_train")
@pytest.mark.parametrize("n, sigma, C", [(8, 0.8, 3.0), (16, 1.0, 1.0), (28, 0.7, 0.6)])
def test_kernel_training(n, sigma, C):
    """One class around another, with the Gaussian kernel."""
    rng = case_rng()
    y = signs(rng, n)
    X = rng.normal(size=(n, 3)) * np.where(y > 0, 1.5, 0.7)[:, None]
    check_training(gaussian_gram(X, sigma), y, C)


@pytest.mark.exercise("smo_train", edge="samples that coincide")
def test_training_on_coinciding_samples():
    """Points that occur twice, with one label and with both."""
    rng = case_rng()
    X = rng.normal(size=(6, 3))[[0, 0, 1, 1, 2, 3, 4, 5]]
    y, rows = np.array([1, -1, 1, 1, -1, 1, -1, 1]), rng.permutation(8)
    check_training(gaussian_gram(X[rows], 0.8), y[rows], 2.0)


@pytest.mark.exercise("smo_train", edge="every multiplier at a bound")
def test_training_with_small_bound():
    """A bound so small that no multiplier ends between 0 and C."""
    rng = case_rng()
    X, y, _, _, _ = moved_homework(rng, *HOMEWORK[0])
    check_training(X @ X.T, y, rng.uniform(0.05, 0.15))


def check_regression(rng, n, C, epsilon):
    # Spaced inputs keep K well conditioned, so that simple solvers end quickly.
    x = rng.permutation(np.arange(n) + rng.uniform(-0.2, 0.2, n))
    targets = 1.5 * np.sin(x + rng.uniform(0, 6)) + rng.normal(5, 0.2, n)
    K = gaussian_gram(x[:, None], 0.8)
    data.expect_tube(svr_train(K, targets, C, epsilon), K, targets, C, epsilon)


@pytest.mark.exercise("svr_train")
@pytest.mark.parametrize("n, C, epsilon", [(6, 5.0, 0.2), (11, 0.5, 0.3), (16, 0.8, 0.1)])
def test_regression(n, C, epsilon):
    """Random waves with the Gaussian kernel."""
    check_regression(case_rng(), n, C, epsilon)


@pytest.mark.exercise("svr_train")
def test_regression_with_outlier():
    """A line and an outlier, with the linear kernel."""
    rng = case_rng()
    x = rng.permutation(np.linspace(-1, 2, 7))
    targets = rng.uniform(1, 2) * x + rng.normal(-3, 0.1, 7) + 4 * (np.arange(7) == 0)
    K = np.outer(x, x)
    data.expect_tube(svr_train(K, targets, 1.5, 0.3), K, targets, 1.5, 0.3)


@pytest.mark.exercise("svr_train", edge="a tube of no width")
def test_regression_without_tube():
    """A tube of no width."""
    check_regression(case_rng(), 8, 0.7, 0.0)


@pytest.mark.exercise("svr_train", edge="a tube that holds every target")
def test_regression_with_wide_tube():
    """A tube that can hold every target, though not if it is centred on their mean."""
    rng = case_rng()
    targets = rng.permutation([0, 0.1, 0.2, 0.3, 1.9]) + rng.uniform(3, 9)
    K = gaussian_gram(rng.normal(size=(5, 2)), 1.0)
    data.expect_tube(svr_train(K, targets, 2.0, 1.0), K, targets, 2.0, 1.0)


def digits(rng, n):
    X, y = data.digit_pair(*rng.choice(10, 2, replace=False))
    sizes = {1: n // 3, -1: n - n // 3}
    chosen = [rng.choice(np.flatnonzero(y == k), size, replace=False) for k, size in sizes.items()]
    rows = rng.permutation(np.concatenate(chosen))
    return X[rows], y[rows]


@pytest.mark.exercise("train_digit_svm")
@pytest.mark.parametrize(
    "n, C, steps", [(9, 0.2, 1), (15, 0.1, 2), (24, 0.05, 10), (40, 0.03, 20), (12, 1.5, 30)]
)
def test_digits(n, C, steps):
    """Random pairs of digits."""
    rng = case_rng()
    check(train_digit_svm, ("w", "b"), *digits(rng, n), C, rng.uniform(0.3, 0.9), steps)


@pytest.mark.exercise("train_digit_svm", edge="no steps")
def test_digits_first_steps():
    """Before training, and just after it begins."""
    X, y = digits(case_rng(), 6)
    for steps in (0, 1):
        check(train_digit_svm, ("w", "b"), X, y, 0.3, 0.7, steps)


@pytest.mark.exercise("train_digit_svm", edge="a margin of exactly 1")
def test_margin_of_exactly_one():
    """A step leaves a sample exactly on the margin."""
    rng = case_rng()
    # Sixteenths are exact in binary, so the first sample's margin after one step is exactly 1.
    X = np.diag([16, *rng.integers(3, 15, 3)])[:, rng.permutation(4)] / 16
    check(train_digit_svm, ("w", "b"), X, np.array([1, -1, 1, -1]), 4.0, 0.25, 2)


@pytest.mark.exercise("train_digit_svm", edge="no sample inside the margin")
def test_steps_after_separation():
    """The first step already clears the margin."""
    rng = case_rng()
    X = np.diag(rng.uniform(0.7, 1, 4))
    check(train_digit_svm, ("w", "b"), X, np.array([1, -1, -1, 1]), 10.0, 0.5, 5)
