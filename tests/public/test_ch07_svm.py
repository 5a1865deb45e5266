"""Public cases of chapter 7."""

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
from grader import expect, plot
from tests.public import ch07_svm_data as data

pytestmark = pytest.mark.copy_arguments

# The Gram matrix of homework 1, and the hyperplane that solves both it and the figure of 7.1.3.
GRAM = np.array([[18.0, 21.0, 6.0], [21.0, 25.0, 7.0], [6.0, 7.0, 2.0]])
W, B = np.array([0.5, 0.5]), -2.0

# Two classes that overlap.
POINTS = np.array(
    [[0, 1], [1, 0], [1, 2], [2, 0.5], [3, 2.5], [2, 2], [3, 1], [3, 3], [4, 2], [2, 4]]
)
LABELS = np.repeat([-1, 1], 5)


def band(X, y, alpha, w, b):
    """The samples, the boundary, the edges of its margin and the support vectors."""
    x1, x2 = (np.linspace(column.min() - 1, column.max() + 1, 20) for column in X.T)
    scores = w[0] * x1 + w[1] * x2[:, None] + b
    return [
        plot.points(X[y > 0], "y = +1"),
        plot.points(X[y < 0], "y = -1"),
        plot.line(w, b, "boundary"),
        plot.contours(x1, x2, scores, "margin 1", levels=[-1, 1]),
        plot.rings(X[alpha > 0.01 * alpha.max()], "support vectors"),
    ]


def compare_bands(answer, right, layers):
    caption = "The boundary, its margin and the support vectors"
    plot.compare(answer, right, layers, caption, x="x1", y="x2", equal=True)


@pytest.mark.exercise("hyperplane_margins", homework="ch07-ex-five-points")
def test_margins_of_best_line():
    """The five points of 7.1.3 and their best line."""
    answer = hyperplane_margins(*data.FIVE, W, B)
    expect.close(answer, (1, 1.414214), ("the functional margin", "the geometric margin"))


@pytest.mark.exercise("hyperplane_margins", edge="a sample on the wrong side")
def test_margins_of_bad_line():
    """A line that puts one sample on the wrong side."""
    answer = hyperplane_margins(*data.THREE, np.array([3.0, 4.0]), -23.0)
    expect.close(answer, (-2, -0.4), ("the functional margin", "the geometric margin"))


@pytest.mark.exercise("hyperplane_margins")
def test_margins_three_features():
    """Four samples of three features."""
    X = np.array([[0.3, -1, 3], [-0.5, 1.2, 0.7], [2.1, -0.1, 0.5], [-2.5, -1, 0]])
    y = np.array([1, -1, 1, -1])
    w = np.array([2.9, -2.7, 0])
    expected = (3.85, 0.971652)
    answer = hyperplane_margins(X, y, w, 0.7)
    expect.close(answer, expected, ("the functional margin", "the geometric margin"), atol=1e-6)


@pytest.mark.exercise("svm_dual_objective", homework="ch07-hw1")
def test_dual_at_optimum():
    """Homework 1: the value at the optimum."""
    expect.close(svm_dual_objective(GRAM, data.THREE[1], data.THREE_ALPHA), 0.25, "the objective")


@pytest.mark.exercise("svm_dual_objective")
def test_dual_elsewhere():
    """The same samples with other multipliers."""
    value = svm_dual_objective(GRAM, data.THREE[1], np.array([1.0, 2.0, 3.0]))
    expect.close(value, -44, "the objective")


@pytest.mark.exercise("svm_primal_from_dual", homework="ch07-hw1")
def test_primal_of_three_points():
    """Homework 1: the line from its multipliers."""
    expect.close(svm_primal_from_dual(*data.THREE, data.THREE_ALPHA), (W, B), ("w", "b"))


@pytest.mark.exercise("svm_primal_from_dual", homework="ch07-ex-five-points")
def test_primal_of_five_points():
    """The five points of 7.1.3, in reverse order."""
    X, y, alpha = (part[::-1].copy() for part in (*data.FIVE, data.FIVE_ALPHA))
    answer = svm_primal_from_dual(X, y, alpha)
    compare_bands(answer, (W, B), lambda wb: band(X, y, alpha, *wb))
    expect.close(answer, (W, B), ("w", "b"))


@pytest.mark.exercise("svm_primal_from_dual")
def test_primal_both_orientations():
    """Three support vectors of unequal weight, also with the labels swapped."""
    X = np.array([[5.0, 5, 1], [1, 1, 1], [3, 1, 1], [1, 5, 1], [-2, 0, 1]])
    alpha = np.array([0.0, 0.625, 0.5, 0.125, 0])
    for y, expected in [
        (np.array([1, -1, 1, 1, -1]), ([1, 0.5, 0], -2.5)),
        (np.array([-1, 1, -1, -1, 1]), ([-1, -0.5, 0], 2.5)),
    ]:
        expect.close(svm_primal_from_dual(X, y, alpha), expected, ("w", "b"))


@pytest.mark.exercise("soft_margin_objective")
def test_slacks():
    """One sample on the wrong side, one inside the margin and one beyond it."""
    answer = soft_margin_objective(*data.THREE, np.array([1.0, 2.0]), -9.5, 3.0)
    expect.close(answer, ([1.5, 0.5, 0], 8.5), ("slacks", "objective"))


@pytest.mark.exercise("soft_margin_objective")
def test_no_slack():
    """The hard-margin solution needs no slack."""
    answer = soft_margin_objective(*data.FIVE, W, B, 10.0)
    expect.close(answer, ([0, 0, 0, 0, 0], 0.25), ("slacks", "objective"))


@pytest.mark.exercise("svm_kkt_violations")
def test_kkt_table():
    """The margins 0.5, 1 and 2, each with α at 0, in between and at C."""
    y = np.array([1, -1, 1, -1, 1, -1, 1, -1, 1])
    scores, alpha = y * np.repeat([0.5, 1.0, 2.0], 3), np.tile([0.0, 0.7, 2.0], 3)
    expect.same_set(svm_kkt_violations(y, scores, alpha, 2.0, 0.01), [0, 1, 7, 8], "the rows")


@pytest.mark.exercise("svm_kkt_violations", edge="a hard margin")
def test_kkt_at_optimum():
    """A solution that is optimal to within the tolerance."""
    scores = np.array([1.004, 1.5, -0.997])
    rows = svm_kkt_violations(data.THREE[1], scores, data.THREE_ALPHA, np.inf, 0.01)
    expect.same_set(rows, [], "the rows")


@pytest.mark.exercise("svm_kkt_violations", edge="a multiplier out of range")
def test_kkt_out_of_range():
    """Every margin is 1, but two multipliers are out of range."""
    y = np.array([1, 1, -1])
    rows = svm_kkt_violations(y, 1.0 * y, np.array([-0.5, 1.25, 0.75]), 1.0, 0.01)
    expect.same_set(rows, [0, 1], "the rows")


@pytest.mark.exercise("svm_kkt_violations", edge="a margin exactly at the tolerance")
def test_kkt_at_tolerance():
    """Margins exactly at the tolerance, and just beyond it."""
    y = np.array([1, -1, 1, -1, 1, -1, 1, -1])
    scores = np.array([0.75, -0.75, 1.25, -1.25, 0.625, -1.375, 0.625, -1.375])
    alpha = np.array([0.0, 0.5, 0.5, 2, 0.5, 0.5, 0, 2])
    expected = [4, 5, 6, 7]
    expect.same_set(svm_kkt_violations(y, scores, alpha, 2.0, 0.25), expected, "the rows")


@pytest.mark.exercise("svm_kkt_violations", edge="a multiplier close to a bound")
def test_kkt_near_bounds():
    """Multipliers within tol of a bound, but not on it."""
    y = np.array([1, -1, -1, 1, 1, -1])
    scores = np.array([1.6, -0.4, -1, 1, 0.4, -1.6])
    alpha = np.array([0.002, 2.998, 0.002, 2.998, 0.002, 2.998])
    expected = [0, 1, 4, 5]
    expect.same_set(svm_kkt_violations(y, scores, alpha, 3.0, 0.01), expected, "the rows")


@pytest.mark.exercise("svm_kkt_violations", edge="a hard margin")
def test_kkt_misclassified():
    """Misclassified samples with scores near ±1, under a hard margin."""
    y = np.array([1, -1, -1, 1, -1])
    scores = np.array([-1.0, 1, -1, -2.5, -1.8])
    alpha = np.array([0.5, 300, 40, 0, 0])
    expected = [0, 1, 3]
    expect.same_set(svm_kkt_violations(y, scores, alpha, np.inf, 0.01), expected, "the rows")


@pytest.mark.exercise("svm_kernel_matrix", homework="ch07-hw1")
def test_linear_kernel():
    """Homework 1: the Gram matrix."""
    X = data.THREE[0].astype(float)
    expect.close(svm_kernel_matrix(X, X, "linear"), GRAM, "the kernel matrix")


@pytest.mark.exercise("svm_kernel_matrix")
def test_polynomial_kernel():
    """A cubic kernel between two rows and three."""
    K = svm_kernel_matrix(POINTS[:2], POINTS[:3], "polynomial", 3, 2.0)
    expect.close(K, [[27, 8, 64], [8, 27, 27]], "the kernel matrix")


@pytest.mark.exercise("svm_kernel_matrix")
def test_gaussian_kernel():
    """A Gaussian kernel with sigma = 2."""
    K = svm_kernel_matrix(POINTS[:2], POINTS[:3], "gaussian", 2, 1.0, 2.0)
    right = [[1, 0.778801, 0.778801], [0.778801, 1, 0.606531]]
    expect.close(K, right, "the kernel matrix", atol=1e-6)


@pytest.mark.exercise("svm_kernel_matrix")
def test_wide_gaussian_kernel():
    """A Gaussian kernel with sigma = 5, between one row and three."""
    X, Z = np.array([[1.0, 2]]), np.array([[4.0, 6], [1, 2], [-5, 10]])
    K = svm_kernel_matrix(X, Z, "gaussian", 2, 1.0, 5.0)
    expect.close(K, [[0.606531, 1, 0.135335]], "the kernel matrix", atol=1e-6)


@pytest.mark.exercise("svm_kernel_matrix")
def test_kernel_defaults():
    """Each kernel with the default parameters, between three rows and two."""
    X = np.array([[-0.1, -0.9, 0.8], [0.4, -0.7, -0.6], [-0.7, -0.5, -1]])
    Z = np.array([[-0.4, -0.6, 0.7], [-0.9, 0.3, 0.5]])
    for kind, expected in [
        ("linear", [[1.14, 0.22], [-0.16, -0.87], [-0.12, -0.02]]),
        ("polynomial", [[4.5796, 1.4884], [0.7056, 0.0169], [0.7744, 0.9604]]),
        ("gaussian", [[0.909373, 0.337902], [0.310367, 0.142274], [0.224249, 0.231078]]),
    ]:
        expect.close(svm_kernel_matrix(X, Z, kind), expected, "the kernel matrix", atol=1e-6)


@pytest.mark.exercise("gaussian_kernel_features", homework="ch07-hw2")
def test_long_series():
    """Homework 2: thirty terms give the kernel of 1 and 2."""
    features = gaussian_kernel_features(np.array([1.0, 2.0]), 1.0, 30)
    data.expect_same_kernel(features, [[1, 0.606531], [0.606531, 1]], 30)


@pytest.mark.exercise("gaussian_kernel_features")
def test_short_series():
    """Three terms, with sigma = 2."""
    features = gaussian_kernel_features(np.array([-2.0, 0.0, 2.0, 4.0]), 2.0, 3)
    right = [
        [0.919699, 0.606531, 0.183940, 0.082085],
        [0.606531, 1, 0.606531, 0.135335],
        [0.183940, 0.606531, 0.919699, 0.410425],
        [0.082085, 0.135335, 0.410425, 0.238103],
    ]
    data.expect_same_kernel(features, right, 3)


@pytest.mark.exercise("gaussian_kernel_features", edge="a single term")
def test_series_of_one_term():
    """A single term."""
    features = gaussian_kernel_features(np.array([-1.5, 3.0]), 1.5, 1)
    data.expect_same_kernel(features, [[0.3678794, 0.082085], [0.082085, 0.0183156]], 1)


@pytest.mark.exercise("gaussian_kernel_features", edge="many terms")
def test_series_of_forty_terms():
    """Large inputs, for which the terms beyond the twentieth matter."""
    features = gaussian_kernel_features(np.array([6.0, 7.5]), 1.5, 40)
    data.expect_same_kernel(features, [[0.9999997, 0.6064984], [0.6064984, 0.9965564]], 40)


@pytest.mark.exercise("gaussian_kernel_features")
def test_series_of_fractional_inputs():
    """Four terms for two fractional inputs, with sigma = 0.6."""
    features = gaussian_kernel_features(np.array([-0.4, 0.9]), 0.6, 4)
    data.expect_same_kernel(features, [[0.9988576, 0.0866538], [0.0866538, 0.8094331]], 4)


@pytest.mark.exercise("kernel_svm_scores")
def test_scores_of_homework_line():
    """The samples of homework 1, and the queries (0, 0) and (5, 2)."""
    K_queries = np.array([[0.0, 0.0, 0.0], [21.0, 26.0, 7.0]])
    scores = kernel_svm_scores(GRAM, data.THREE[1], data.THREE_ALPHA, 1.0, K_queries)
    expect.close(scores, [-2, 1.5], "the scores")


@pytest.mark.exercise("kernel_svm_scores", edge="multipliers at C")
def test_scores_with_bounded_multipliers():
    """Two classes that overlap, so that three multipliers are at C."""
    alpha = np.array([0, 0, 42, 33, 49, 49, 49, 0, 0, 26]) / 49
    rows = np.roll(np.arange(10), 5)  # the first and the last multiplier are C
    X = POINTS[rows]
    scores = kernel_svm_scores(X @ X.T, LABELS[rows], alpha[rows], 1.0, POINTS[3:7] @ X.T)
    expect.close(scores, [-1, 1, -1 / 7, 1 / 7], "the scores")


@pytest.mark.exercise("kernel_svm_scores", edge="multipliers at C")
def test_scores_small_bound():
    """Four samples on a line, two of them at the bound C = 0.5."""
    K = np.array([[1.0, 0, 4, 2], [0, 0, 0, 0], [4, 0, 16, 8], [2, 0, 8, 4]])
    y = np.array([1, -1, 1, -1])
    alpha = np.array([0.5, 0.25, 0.25, 0.5])
    K_queries = np.array([[3.0, 0, 12, 6], [-1.5, 0, -6, -3]])
    expected = [0.5, -1.75]
    expect.close(kernel_svm_scores(K, y, alpha, 0.5, K_queries), expected, "the scores")


@pytest.mark.exercise("svr_objective")
def test_tube_losses():
    """Targets above, inside and below the tube."""
    answer = svr_objective(data.THREE[0] * 1.0, np.array([4.0, 1.25, -2.0]), W, B, 2.0, 0.5)
    expect.close(answer, ([2.5, 0, 0.5], 6.25), ("losses", "objective"))


@pytest.mark.exercise("svr_objective", edge="a tube of no width")
def test_tube_of_no_width():
    """With epsilon = 0 the loss is the absolute error."""
    answer = svr_objective(data.THREE[0] * 1.0, np.array([4.0, 1.25, -2.0]), W, B, 1.0, 0.0)
    expect.close(answer, ([3, 0.25, 1], 4.5), ("losses", "objective"))


@pytest.mark.exercise("smo_pair_update")
def test_step_to_optimum():
    """One step from zero solves homework 1."""
    alpha = smo_pair_update(GRAM, data.THREE[1], np.zeros(3), 0, 2, 10.0)
    expect.close(alpha, [0.25, 0, 0.25], "alpha")


@pytest.mark.exercise("smo_pair_update")
def test_clipped_step():
    """A step within one class, which ends when a multiplier reaches 0."""
    alpha = smo_pair_update(GRAM, data.THREE[1], np.array([0.1, 0.2, 0.3]), 1, 0, 1.0)
    expect.close(alpha, [0.3, 0, 0.3], "alpha")


@pytest.mark.exercise("smo_pair_update", edge="samples that coincide")
def test_step_on_coinciding_samples():
    """One point with both labels."""
    alpha = smo_pair_update(np.ones((2, 2)), np.array([1, -1]), np.array([0.5, 0.5]), 0, 1, 2.0)
    expect.close(alpha, [2, 2], "alpha")


@pytest.mark.exercise("smo_pair_update")
def test_steps_between_classes():
    """A pair from opposite classes, starting from six sets of multipliers."""
    K = np.array(
        [
            [2.0, 0, 4, -2, -3],
            [0, 2, 0, 0, -1],
            [4, 0, 8, -4, -6],
            [-2, 0, -4, 2, 3],
            [-3, -1, -6, 3, 5],
        ]
    )
    y = np.array([1, -1, -1, 1, -1])
    for alpha, expected in [
        (np.array([1.6, 1.1, 0.9, 1.3, 0.9]), [1.6, 1.2, 0.9, 1.4, 0.9]),
        (np.array([1.1, 0.1, 1.7, 0.9, 0.2]), [1.1, 0, 1.7, 0.8, 0.2]),
        (np.array([0.2, 0.5, 0.3, 1.8, 1.2]), [0.2, 0.7, 0.3, 2, 1.2]),
        (np.array([1.1, 0.3, 0.5, 0.4, 0.7]), [1.1, 1.2, 0.5, 1.3, 0.7]),
        (np.array([0.4, 0.8, 0.3, 1.6, 0.9]), [0.4, 0.9, 0.3, 1.7, 0.9]),
        (np.array([1.3, 1, 0.1, 1.6, 1.8]), [1.3, 1.4, 0.1, 2, 1.8]),
    ]:
        expect.close(smo_pair_update(K, y, alpha, 3, 1, 2.0), expected, "alpha")


@pytest.mark.exercise("smo_pair_update")
def test_steps_in_one_class():
    """A pair from the same class, starting from six sets of multipliers."""
    K = np.array(
        [
            [1.0, 0, 2, -1, -2],
            [0, 4, 2, 0, 0],
            [2, 2, 5, -2, -4],
            [-1, 0, -2, 1, 2],
            [-2, 0, -4, 2, 4],
        ]
    )
    y = np.array([1, -1, 1, -1, 1])
    for alpha, expected in [
        (np.array([0.8, 1.8, 1.8, 1, 0.2]), [0.8, 2, 1.8, 0.8, 0.2]),
        (np.array([1.2, 1.1, 0.6, 1.7, 1]), [1.2, 0.88, 0.6, 1.92, 1]),
        (np.array([0.2, 1, 0.8, 0.8, 0.8]), [0.2, 0.72, 0.8, 1.08, 0.8]),
        (np.array([1.9, 1.8, 0.3, 1.9, 1.5]), [1.9, 1.7, 0.3, 2, 1.5]),
        (np.array([0.3, 1.4, 1.1, 0.9, 0.9]), [0.3, 1.04, 1.1, 1.26, 0.9]),
        (np.array([0.3, 1.6, 1.9, 1.7, 1.1]), [0.3, 1.8, 1.9, 1.5, 1.1]),
    ]:
        expect.close(smo_pair_update(K, y, alpha, 3, 1, 2.0), expected, "alpha")


@pytest.mark.exercise("smo_pair_update", edge="samples that coincide")
def test_step_on_coinciding_pair():
    """One point with both labels and unequal multipliers, among other samples."""
    K = np.array([[4.0, -2, 4, 6], [-2, 1, -2, -3], [4, -2, 4, 6], [6, -3, 6, 9]])
    y = np.array([-1, 1, 1, -1])
    for alpha, expected in [
        (np.array([1.5, 1.25, 0.5, 0.25]), [6, 1.25, 5, 0.25]),
        (np.array([0.25, 0.5, 1.25, 1.5]), [5, 0.5, 6, 1.5]),
    ]:
        expect.close(smo_pair_update(K, y, alpha, 0, 2, 6.0), expected, "alpha")


@pytest.mark.exercise("smo_pair_update", edge="samples that coincide")
def test_step_with_flat_objective():
    """Two samples of one class coincide, so any step within the constraints is accepted."""
    K, y = np.array([[4.0, 4, -2], [4, 4, -2], [-2, -2, 1]]), np.array([1, 1, -1])
    answer = smo_pair_update(K, y, np.array([0.5, 1.0, 1.5]), 0, 1, 2.0)
    alpha = expect.array(answer, (3,), "alpha")
    expect.close((alpha[0] + alpha[1], alpha[2]), (1.5, 1.5), ("alpha[0] + alpha[1]", "alpha[2]"))
    expect.that(alpha.min() > -1e-8, "A multiplier is negative.")


@pytest.mark.exercise("smo_pair_update")
def test_step_with_small_eta():
    """Two samples that are close together, with η = 0.25."""
    K, y = np.array([[1.0, 1.5], [1.5, 2.25]]), np.array([1, -1])
    expect.close(smo_pair_update(K, y, np.array([1.0, 1.0]), 0, 1, 20.0), [8, 8], "alpha")


def check_hard_margin(X, y, alpha):
    answer = hard_margin_svm(X, y)
    compare_bands(answer, (alpha, W, B), lambda solution: band(X, y, *solution))
    data.expect_hard_margin(answer, X, y)


@pytest.mark.exercise("hard_margin_svm", homework="ch07-hw1")
def test_three_points():
    """Homework 1: three points."""
    check_hard_margin(*data.THREE, data.THREE_ALPHA)


@pytest.mark.exercise("hard_margin_svm", homework="ch07-ex-five-points")
def test_five_points():
    """The five points of 7.1.3."""
    check_hard_margin(*data.FIVE, data.FIVE_ALPHA)


@pytest.mark.exercise("hard_margin_svm")
def test_four_points():
    """Four points, of which the first and the last lie far from the other class."""
    X, y = np.array([[5.0, 4], [1, 1], [3, 3], [-1, 0]]), np.array([1, -1, 1, -1])
    check_hard_margin(X, y, np.array([0, 0.25, 0.25, 0]))


@pytest.mark.exercise("hard_margin_svm")
def test_ten_points():
    """Ten samples of three features, with a bias that is not an integer."""
    X = np.transpose(
        [
            [0.3, 1.9, -1.2, 2.4, 0.8, -0.5, 3.1, 1.1, -2.0, 2.2],
            [1.4, 0.2, 0.6, 2.5, -1.3, 2.8, -0.7, 1.6, -0.4, -2.1],
            [-0.6, 1.1, 2.0, -1.5, 0.4, 1.3, 0.9, 0.5, -1.1, -0.8],
        ]
    )
    y = np.array([-1, 1, -1, 1, -1, 1, 1, 1, -1, -1])
    data.expect_hard_margin(hard_margin_svm(X, y), X, y)


@pytest.mark.exercise("hard_margin_svm", edge="a narrow margin")
def test_narrow_margin():
    """Classes so close that the multipliers are in the hundreds."""
    X, y = np.array([[0.0, 0], [0.1, 0.12], [0.05, 0.05], [-0.06, -0.02]]), np.array([-1, 1, 1, -1])
    data.expect_hard_margin(hard_margin_svm(X, y), X, y)


@pytest.mark.exercise("hard_margin_svm", edge="several optimal multipliers")
def test_repeated_support_vector():
    """Six samples of three features, with a support vector that occurs twice."""
    X = np.array([[3.0, 1, 0], [0, 0, 1], [1, 3, 2], [4, 4, 1], [0, 0, 1], [-2, 1, 0]])
    y = np.array([1, -1, 1, 1, -1, -1])
    data.expect_hard_margin(hard_margin_svm(X, y), X, y)


@pytest.mark.exercise("smo_train")
def test_overlapping_classes():
    """Two classes that overlap, with the linear kernel."""
    K = POINTS @ POINTS.T
    answer = smo_train(K, LABELS, 1.0)

    def layers(solution):
        alpha, b = solution
        return band(POINTS, LABELS, alpha, np.einsum("n,n,nd->d", alpha, LABELS, POINTS), b)

    compare_bands(answer, (np.array([0, 0, 42, 33, 49, 49, 49, 0, 0, 26]) / 49, -3.0), layers)
    data.expect_soft_margin(answer, K, LABELS, 1.0)


@pytest.mark.exercise("smo_train")
def test_xor():
    """XOR with a quadratic kernel: every α is 1/8, and b is 0."""
    K, y = 1 + 8 * np.eye(4), np.array([-1, 1, 1, -1])
    data.expect_soft_margin(smo_train(K, y, 5.0), K, y, 5.0)


@pytest.mark.exercise("smo_train", edge="every multiplier at a bound")
def test_small_bound():
    """Homework 1 with C = 0.1: α is (0.1, 0, 0.1), and b is from -0.4 to -0.2."""
    y = data.THREE[1]
    data.expect_soft_margin(smo_train(GRAM, y, 0.1), GRAM, y, 0.1)


@pytest.mark.exercise("smo_train", edge="samples that coincide")
def test_coinciding_samples():
    """Points that occur twice, with one label and with both."""
    x, y = np.array([0.0, 1, 0, 2.5, 1, 4, 3]), np.array([1, 1, -1, -1, 1, 1, -1])
    K = np.exp(-np.abs(x[:, None] - x))
    data.expect_soft_margin(smo_train(K, y, 2.0), K, y, 2.0)


@pytest.mark.exercise("svr_train")
def test_wave():
    """A noisy wave, with the kernel exp(-2 |x - z|)."""
    x, grid = np.linspace(0, 1, 9), np.linspace(0, 1, 81)
    targets = np.array([0.1, 0.9, 0.8, 0.9, -0.2, -0.5, -1.2, -0.6, 0.2])
    K, K_grid = (np.exp(-2 * np.abs(z[:, None] - x)) for z in (x, grid))
    answer = svr_train(K, targets, 1.0, 0.25)
    right = np.array([-0.4697, 0.7771, 0, 1, -0.4239, -0.0831, -1, -0.2935, 0.493]), 0.1293

    def layers(solution):
        beta, b = solution
        fit, samples = K_grid @ beta + b, np.column_stack([x, targets])
        edges = [np.column_stack([grid, fit + shift]) for shift in (-0.25, 0.25)]
        pieces = np.concatenate([np.stack([edge[:-1], edge[1:]], axis=1) for edge in edges])
        return [
            plot.points(samples, "samples"),
            plot.curve(grid, fit, "fit"),
            plot.segments(pieces, "tube"),
            plot.rings(samples[abs(beta) > 0.001], "support vectors"),
        ]

    caption = "The fit, its tube and the support vectors"
    plot.compare(answer, right, layers, caption, x="x", y="target")
    data.expect_tube(answer, K, targets, 1.0, 0.25)


@pytest.mark.exercise("svr_train")
def test_flattest_line():
    """Targets on the line 2x at x = 0, 1, 2: β is (-0.75, 0, 0.75), and b is 0.5."""
    x = np.arange(3.0)
    K = np.outer(x, x)
    data.expect_tube(svr_train(K, 2 * x, 10.0, 0.5), K, 2 * x, 10.0, 0.5)


@pytest.mark.exercise("svr_train", edge="a tube that holds every target")
def test_wide_tube():
    """The tube can hold every target, but not when centred on their mean."""
    K, targets = np.eye(4), np.array([5.1, 6.9, 5.0, 5.2])
    data.expect_tube(svr_train(K, targets, 2.0, 1.0), K, targets, 2.0, 1.0)


@pytest.mark.exercise("svr_train", edge="a tube of no width")
def test_zero_width_tube():
    """Five targets, with epsilon = 0."""
    x, targets = np.array([2.0, 0, 3, 1, 4]), np.array([5.5, 3.0, 4.2, 4.9, 2.6])
    K = np.exp(-np.abs(x[:, None] - x))
    data.expect_tube(svr_train(K, targets, 0.7, 0.0), K, targets, 0.7, 0.0)


@pytest.mark.exercise("train_digit_svm", edge="a margin of exactly 1")
def test_two_pixels():
    """Two steps on two pixels. After the first, one margin is exactly 1."""
    X, y = np.array([[1.0, 0.0], [0.0, 0.5]]), np.array([1, -1])
    expect.close(train_digit_svm(X, y, 2.0, 0.5, 2), ([0.75, -0.625], -0.5), ("w", "b"))


@pytest.mark.exercise("train_digit_svm")
def test_threes_and_eights():
    """Forty threes and eights. These weights get 94% of the other 317 right."""
    X, y = data.digit_pair(3, 8)
    answer = train_digit_svm(X[:40], y[:40], 0.05, 1.0, 25)
    image = [
        [0, 0.0466, 0.1584, 0.1199, 0.0534, 0.0736, 0.025, 0],
        [0, 0.0499, -0.0478, -0.1791, 0.0199, 0.0519, 0.0909, 0],
        [0, -0.0113, -0.2391, -0.1716, 0.0906, -0.024, 0.0049, 0],
        [0, -0.0045, -0.1061, -0.231, 0.071, -0.01, -0.0088, 0],
        [0, -0.0193, -0.2211, -0.3352, 0.0708, 0.1942, 0.0094, 0],
        [0, -0.0492, -0.3465, -0.2248, -0.0815, 0.1825, 0.0721, 0],
        [0, -0.0154, -0.2151, 0.0112, 0.0325, 0.1525, 0.0561, 0],
        [0, 0.0455, 0.1844, 0.0025, -0.0134, 0.0124, -0.0071, 0],
    ]
    right = np.ravel(image), 0.1249
    plot.compare(
        answer,
        right,
        lambda wb: [plot.matrix(wb[0].reshape(8, 8), "weight")],
        "The weight of each pixel: positive speaks for a 3, negative for an 8",
        x="column",
        y="row",
    )
    expect.close(answer, right, ("w", "b"), atol=1e-4)


@pytest.mark.exercise("train_digit_svm", edge="no sample inside the margin")
def test_steps_without_violations():
    """After the first step no sample is inside the margin, and the steps continue."""
    X, y = np.array([[0.8, 0], [0, 0.9]]), np.array([1, -1])
    for steps, expected in [(0, ([0, 0], 0.0)), (4, ([2.1875, -2.460938], 0.0))]:
        expect.close(train_digit_svm(X, y, 10.0, 0.5, steps), expected, ("w", "b"), atol=1e-6)
