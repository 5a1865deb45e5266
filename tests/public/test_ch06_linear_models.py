"""Public cases of chapter 6."""

import numpy as np
import pytest

from exercises.ch06_linear_models import (
    bernoulli_naive_bayes,
    categorical_naive_bayes,
    centred_design_matrix,
    fit_logistic_regression,
    gaussian_log_odds,
    gda_parameters,
    least_squares_weights,
    lms_batch_descent,
    lms_stochastic_descent,
    logistic_loss_and_gradient,
    map_regression,
    polynomial_design_matrix,
    regression_log_likelihood,
    ridge,
    softmax_regression_loss,
    softmax_wine_classifier,
)
from grader import expect, plot
from tests.public import ch06_linear_models_data as data
from tests.public import datasets

pytestmark = pytest.mark.copy_arguments

# Three points, for a line w0 + w1 x.
LINE = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
HEIGHTS = np.array([1.0, 2.0, 5.0])

# Nine noisy points of a wave.
WAVE_X = np.linspace(0, 1, 9)
WAVE_Y = np.array([0.1, 0.9, 0.8, 0.9, -0.2, -0.5, -1.2, -0.6, 0.2])

# Two classes that overlap.
POINTS = np.array(
    [[0, 1], [1, 0], [1, 2], [2, 0.5], [3, 2.5], [2, 2], [3, 1], [3, 3], [4, 2], [2, 4]]
)
LABELS = np.repeat([0, 1], 5)


def cosines(x, count):
    return np.cos(np.pi * np.outer(x, np.arange(count)))


def wave_fit(w):
    x = np.linspace(0, 1, 100)
    samples = plot.points(np.column_stack([WAVE_X, WAVE_Y]), "samples")
    return [samples, plot.curve(x, cosines(x, len(w)) @ w, "fit")]


@pytest.mark.exercise("polynomial_design_matrix")
def test_quadratic_basis():
    """Four inputs in the quadratic basis."""
    Phi = polynomial_design_matrix(np.array([-2.0, 0.0, 0.5, 3.0]), 2)
    expect.close(Phi, [[1, -2, 4], [1, 0, 0], [1, 0.5, 0.25], [1, 3, 9]], "Phi")


@pytest.mark.exercise("polynomial_design_matrix", edge="degree 0")
def test_constant_basis():
    """Degree 0 leaves one column."""
    expect.close(polynomial_design_matrix(np.array([4.0, -1.0]), 0), [[1], [1]], "Phi")


@pytest.mark.exercise("polynomial_design_matrix")
def test_quartic_basis():
    """Two inputs in the basis of degree 4."""
    x = np.array([1.5, -2])
    expected = [[1, 1.5, 2.25, 3.375, 5.0625], [1, -2, 4, -8, 16]]
    expect.close(polynomial_design_matrix(x, 4), expected, "Phi")


@pytest.mark.exercise("centred_design_matrix")
def test_gaussian_basis():
    """Two Gaussian bumps of width 2."""
    x = np.arange(-2.0, 8.0, 2)
    Phi = centred_design_matrix(x, np.array([0.0, 4.0]), 2.0, "gaussian")
    bump = [0.011109, 0.135335, 0.606531, 1, 0.606531]
    right = np.column_stack([np.ones(5), bump[::-1], bump])
    plot.compare(
        Phi,
        right,
        lambda Phi: [plot.curve(x, column, f"column {j}") for j, column in enumerate(Phi.T)],
        "Each column of Phi at the five inputs",
        x="x",
        y="basis function",
    )
    expect.close(Phi, right, "Phi", atol=1e-5)


@pytest.mark.exercise("centred_design_matrix")
def test_narrow_gaussian_basis():
    """One Gaussian bump of width 0.5."""
    Phi = centred_design_matrix(np.array([0.0, 1.0, 1.5]), np.array([1.0]), 0.5, "gaussian")
    expect.close(Phi, [[1, 0.135335], [1, 1], [1, 0.606531]], "Phi", atol=1e-5)


@pytest.mark.exercise("centred_design_matrix")
def test_sigmoid_basis():
    """Two sigmoid steps of width 0.5."""
    Phi = centred_design_matrix(np.array([0.0, 0.5, 2.0]), np.array([1.0, 0.0]), 0.5, "sigmoid")
    right = [[1, 0.119203, 0.5], [1, 0.268941, 0.731059], [1, 0.880797, 0.982014]]
    expect.close(Phi, right, "Phi", atol=1e-5)


@pytest.mark.exercise("centred_design_matrix")
def test_basis_unsorted_centres():
    """Two inputs and three unsorted centres, in both bases."""
    x, centres = np.array([2.0, -0.4]), np.array([1.2, -0.7, 0.4])
    for kind, expected in [
        ("gaussian", [[1, 0.895183, 0.283301, 0.642167], [1, 0.642167, 0.98455, 0.895183]]),
        ("sigmoid", [[1, 0.615523, 0.830368, 0.719337], [1, 0.280663, 0.544004, 0.384477]]),
    ]:
        expect.close(centred_design_matrix(x, centres, 1.7, kind), expected, "Phi", atol=1e-6)


@pytest.mark.exercise("centred_design_matrix", edge="inputs far from a centre")
def test_basis_distant_inputs():
    """Inputs thousands of widths from the centre, in both bases."""
    x, centres = np.array([-2500.0, 0.3, 2000]), np.array([0.1])
    for kind, expected in [
        ("gaussian", [[1, 0], [1, 0.969233], [1, 0]]),
        ("sigmoid", [[1, 0], [1, 0.562177], [1, 1]]),
    ]:
        expect.close(centred_design_matrix(x, centres, 0.8, kind), expected, "Phi", atol=1e-6)


@pytest.mark.exercise("least_squares_weights")
def test_least_squares_line():
    """A line through three points."""
    expect.close(least_squares_weights(LINE, HEIGHTS), [2 / 3, 2], "w")


@pytest.mark.exercise("least_squares_weights")
def test_least_squares_wave():
    """Four cosines fitted to a noisy wave."""
    w = least_squares_weights(cosines(WAVE_X, 4), WAVE_Y)
    right = np.array([0.035698, 0.76719, 0.078718, -0.600162])
    plot.compare(w, right, wave_fit, "The samples and the least-squares fit", x="x", y="y")
    expect.close(w, right, "w", atol=1e-5)


@pytest.mark.exercise("least_squares_weights", edge="a singular ΦᵀΦ")
def test_least_squares_repeated_column():
    """A column that occurs twice."""
    Phi = LINE[:, [0, 1, 1]]
    data.expect_fitted_values(least_squares_weights(Phi, HEIGHTS), Phi, [2 / 3, 8 / 3, 14 / 3])


@pytest.mark.exercise("least_squares_weights", edge="a singular ΦᵀΦ")
def test_least_squares_underdetermined():
    """Two samples and four weights."""
    Phi, y = np.array([[1.0, 2, 0, -1], [0.5, -1, 3, 2]]), np.array([2.5, -1.0])
    data.expect_fitted_values(least_squares_weights(Phi, y), Phi, y)


@pytest.mark.exercise("lms_batch_descent")
def test_one_batch_step():
    """One step from zero."""
    expect.close(lms_batch_descent(LINE, HEIGHTS, np.zeros(2), 0.05, 1), [0.8, 1.2], "w")


@pytest.mark.exercise("lms_batch_descent")
def test_two_batch_steps():
    """Two steps from another start."""
    w = lms_batch_descent(LINE, HEIGHTS, np.array([1.0, -1.0]), 0.05, 2)
    expect.close(w, [1.94, 0.86], "w")


@pytest.mark.exercise("lms_batch_descent")
def test_batch_five_steps():
    """Two samples of three features, with steps = 5 and steps = 0."""
    Phi = np.array([[2.0, 1.7, 1.4], [-0.3, -0.8, -0.9]])
    y = np.array([1.8, 1.2])
    start = np.array([0.9, 0.2, -0.1])
    for steps, expected in [(5, [0.860668, 0.088175, -0.226782]), (0, [0.9, 0.2, -0.1])]:
        expect.close(lms_batch_descent(Phi, y, start, 0.01, steps), expected, "w", atol=1e-6)


@pytest.mark.exercise("lms_stochastic_descent")
def test_one_stochastic_pass():
    """One pass over the rows, from zero."""
    w = lms_stochastic_descent(LINE, HEIGHTS, np.zeros(2), 0.05, [0, 1, 2])
    expect.close(w, [0.723, 1.056], "w")


@pytest.mark.exercise("lms_stochastic_descent")
def test_stochastic_order():
    """An order that repeats one row and skips another."""
    w = lms_stochastic_descent(LINE, HEIGHTS, np.array([1.0, -1.0]), 0.05, [2, 0, 2])
    expect.close(w, [1.846, 0.812], "w")


@pytest.mark.exercise("lms_stochastic_descent", edge="an empty order")
def test_stochastic_empty_order():
    """An empty order leaves the weights unchanged."""
    Phi = np.array([[1.3, 1.8, 0.8], [-0.8, 0.4, 2.5]])
    y = np.array([2.4, 1.8])
    start = np.array([1.0, -0.8, 1])
    expected = [1, -0.8, 1]
    expect.close(lms_stochastic_descent(Phi, y, start, 0.02, []), expected, "w")


@pytest.mark.exercise("regression_log_likelihood")
def test_likelihood_unit_noise():
    """Noise of variance 1."""
    value = regression_log_likelihood(LINE, HEIGHTS, np.array([1.0, 1.0]), 1.0)
    expect.close(value, -4.756816, "the log-likelihood")


@pytest.mark.exercise("regression_log_likelihood")
def test_likelihood_precise_noise():
    """Noise of variance 1/4."""
    value = regression_log_likelihood(LINE, HEIGHTS, np.array([0.0, 2.0]), 4.0)
    expect.close(value, -4.677374, "the log-likelihood")


@pytest.mark.exercise("regression_log_likelihood", edge="a likelihood that rounds to 0")
def test_likelihood_of_poor_fit():
    """A fit whose likelihood underflows, with beta = 2.3."""
    Phi = np.array([[-0.4, -2.8, -1.1], [-1.3, 1, -0.3], [0.3, 2.5, 2.1], [-0.7, -0.1, -2]])
    y = np.array([51.2, 48.7, 48.1, 49.4])
    w = np.array([-0.3, -0.7, 0.1])
    expected = -11196.167206
    answer = regression_log_likelihood(Phi, y, w, 2.3)
    expect.close(answer, expected, "the log-likelihood", atol=1e-6)


@pytest.mark.exercise("ridge")
def test_ridge_line():
    """A penalised line through three points."""
    expect.close(ridge(LINE, HEIGHTS, 3.0), [28 / 39, 48 / 39], "w")


@pytest.mark.exercise("ridge")
def test_ridge_wave():
    """Eight cosines fitted to nine points."""
    w = ridge(cosines(WAVE_X, 8), WAVE_Y, 2.0)
    right = np.array(
        [0.021875, 0.545965, 0.04134, -0.365603, 0.053125, -0.125801, 0.06491, -0.09456]
    )
    plot.compare(w, right, wave_fit, "The samples and the ridge fit", x="x", y="y")
    expect.close(w, right, "w", atol=1e-5)


@pytest.mark.exercise("ridge", edge="integer input")
def test_ridge_integer_input():
    """Integer features and targets, with lam = 2.5."""
    Phi, y = np.array([[2, 8, 0], [1, 5, 9], [3, 3, 7], [6, 5, 9]]), np.array([8, 6, 2, -2])
    expected = [-1.230058, 1.240425, 0.073244]
    expect.close(ridge(Phi, y, 2.5), expected, "w", atol=1e-6)


@pytest.mark.exercise("ridge", edge="a singular ΦᵀΦ")
def test_ridge_underdetermined():
    """Two samples and three weights."""
    Phi, y = np.array([[-0.6, 2.1, -2], [-2.1, 0, 1.8]]), np.array([-1.1, -1.5])
    expected = [0.63056, -0.392746, -0.070254]
    expect.close(ridge(Phi, y, 0.2), expected, "w", atol=1e-6)


@pytest.mark.exercise("map_regression")
def test_map_line():
    """A line through three points, with alpha = 6 and beta = 2."""
    right = np.array([28, 48]) / 39, np.array([[8, -3], [-3, 6]]) / 78
    expect.close(map_regression(LINE, HEIGHTS, 6.0, 2.0), right, ("w", "cov"))


@pytest.mark.exercise("map_regression", edge="fewer samples than weights")
def test_map_one_sample():
    """With one sample, an unused weight keeps its prior."""
    answer = map_regression(np.array([[2.0, 0.0]]), np.array([3.0]), 2.0, 0.5)
    expect.close(answer, ([0.75, 0], [[0.25, 0], [0, 0.5]]), ("w", "cov"))


@pytest.mark.exercise("logistic_loss_and_gradient")
def test_logistic_loss():
    """Three samples with the scores -1, 0 and 1."""
    answer = logistic_loss_and_gradient(LINE, np.array([0, 1, 1]), np.array([-1.0, 1.0]))
    expect.close(answer, (1.319671, [-0.5, -1.037883]), ("loss", "gradient"), atol=1e-5)


@pytest.mark.exercise("logistic_loss_and_gradient", edge="very large scores")
def test_logistic_loss_when_certain():
    """The scores -1000, 0 and 1000, the first and last on the wrong side."""
    answer = logistic_loss_and_gradient(LINE, np.array([1, 1, 0]), np.array([-1000.0, 1000.0]))
    expect.close(answer, (2000.693147, [-0.5, 1.5]), ("loss", "gradient"))


@pytest.mark.exercise("logistic_loss_and_gradient")
def test_logistic_loss_three_features():
    """Four samples of three features."""
    Phi = np.array([[0.2, -0.6, -3], [2.1, 0, -1.3], [-2.5, -2.6, -0.2], [-1.1, -0.4, -1.1]])
    y = np.array([0, 1, 0, 0])
    w = np.array([-0.7, -0.8, 0.7])
    expected = (7.207823, [-4.969097, -2.856459, -0.082879])
    expect.close(logistic_loss_and_gradient(Phi, y, w), expected, ("loss", "gradient"), atol=1e-6)


@pytest.mark.exercise("fit_logistic_regression")
def test_logistic_fit():
    """Two classes that overlap."""
    w = fit_logistic_regression(np.column_stack([np.ones(10), POINTS]), LABELS, 0.5)
    right = np.array([-1.3629, 0.4902, 0.3541])
    plot.compare(
        w,
        right,
        lambda w: [plot.points(POINTS, "class", LABELS), plot.line(w[1:], w[0], "p = 1/2")],
        "The two classes and the line on which they are equally likely",
        x="x1",
        y="x2",
        equal=True,
    )
    expect.close(w, right, "w", rtol=0, atol=0.0101)


@pytest.mark.exercise("fit_logistic_regression", edge="separable classes")
def test_logistic_fit_separable():
    """The penalty keeps the weights finite on separable classes."""
    Phi = np.array([[1.0, -1.0], [1.0, 2.0], [1.0, 3.0]])
    w = fit_logistic_regression(Phi, np.array([0, 1, 1]), 1.0)
    expect.close(w, [-0.0506, 0.8454], "w", rtol=0, atol=0.0101)


@pytest.mark.exercise("fit_logistic_regression", edge="only one class")
def test_logistic_fit_one_class():
    """Only class 0 occurs."""
    Phi, y = np.array([[1.0, 0.4], [1, 0], [1, -2.5], [1, -1.8]]), np.array([0, 0, 0, 0])
    expected = [-1.0107, 0.4687]
    expect.close(fit_logistic_regression(Phi, y, 0.8), expected, "w", rtol=0, atol=0.0101)


@pytest.mark.exercise("fit_logistic_regression")
def test_logistic_fit_penalties():
    """Six samples of three features, with a weak and a strong penalty."""
    Phi = np.array(
        [
            [1.0, -2.1, 1.1],
            [1, 0.3, 0.3],
            [1, 0.3, 0.2],
            [1, 0.8, 0.2],
            [1, -2.4, -2.1],
            [1, -2.7, -1.6],
        ]
    )
    y = np.array([1, 0, 1, 0, 1, 1])
    for lam, expected in [(0.25, [0.0952, -1.4061, -0.2176]), (6.0, [0.0649, -0.3679, -0.105])]:
        expect.close(fit_logistic_regression(Phi, y, lam), expected, "w", rtol=0, atol=0.0101)


@pytest.mark.exercise("softmax_regression_loss")
def test_softmax_loss():
    """Two samples and three classes."""
    W = np.log([[1, 1], [1, 2], [2, 2.5]])
    answer = softmax_regression_loss(LINE[:2], np.array([0, 2]), W)
    gradient = [[-0.625, 0.125], [0.5, 0.25], [0.125, -0.375]]
    expect.close(answer, (1.856298, gradient), ("loss", "gradient"))


@pytest.mark.exercise("softmax_regression_loss", edge="very large scores")
def test_softmax_loss_when_certain():
    """Scores in the thousands, with one sample on the wrong side."""
    W = np.array([[1000.0, 0.0], [0.0, 2000.0]])
    answer = softmax_regression_loss(LINE, np.array([0, 0, 1]), W)
    expect.close(answer, (1000, [[-1, -1], [1, 1]]), ("loss", "gradient"))


@pytest.mark.exercise("softmax_regression_loss", edge="a class that does not occur")
def test_softmax_loss_absent_class():
    """Four classes, of which the last does not occur."""
    Phi = np.array([[-0.6, -0.9], [-1.7, 0], [2.2, 2.4]])
    y = np.array([2, 0, 2])
    W = np.array([[0.4, -0.1], [1, 0.2], [-0.4, 0.7], [0, -0.9]])
    expected = (
        5.948906,
        [
            [1.564873, 0.059293],
            [1.555146, 1.762497],
            [-2.351626, -1.359804],
            [-0.768393, -0.461987],
        ],
    )
    expect.close(softmax_regression_loss(Phi, y, W), expected, ("loss", "gradient"), atol=1e-6)


@pytest.mark.exercise("gda_parameters")
def test_gda():
    """Classes of five and four samples."""
    answer = gda_parameters(POINTS[:9], LABELS[:9])
    right = 4 / 9, np.array([1.4, 1.2]), np.array([3, 2]), np.array([[24, 7], [7, 21]]) / 30

    def layers(fitted):
        _, mean0, mean1, cov = fitted
        angle = np.linspace(0, 2 * np.pi, 60)
        ellipse = np.column_stack([np.cos(angle), np.sin(angle)]) @ np.linalg.cholesky(cov).T
        return [
            plot.points(POINTS[:9], "class", LABELS[:9]),
            plot.curve(*(mean0 + ellipse).T, "Gaussian 0"),
            plot.curve(*(mean1 + ellipse).T, "Gaussian 1"),
        ]

    caption = "The samples, and each Gaussian at one standard deviation"
    plot.compare(answer, right, layers, caption, x="x1", y="x2", equal=True)
    expect.close(answer, right, ("prior1", "mean0", "mean1", "cov"))


@pytest.mark.exercise("gda_parameters", edge="a single feature")
def test_gda_one_feature():
    """One integer feature, with the classes mixed."""
    answer = gda_parameters(np.array([[5], [0], [7], [1], [9]]), np.array([1, 0, 1, 0, 1]))
    expect.close(answer, (0.6, [0.5], [7], [[1.7]]), ("prior1", "mean0", "mean1", "cov"))


@pytest.mark.exercise("gda_parameters", edge="a class of one sample")
def test_gda_single_sample():
    """Class 0 has a single sample."""
    X = np.array(
        [
            [1.7, 0.1, -2.4],
            [-0.7, -0.6, 1.6],
            [2.9, 2.5, -2.8],
            [-0.5, 2.3, -2.4],
            [-1.5, -0.4, -1.1],
        ]
    )
    y = np.array([1, 1, 0, 1, 1])
    expected = (
        0.8,
        [2.9, 2.5, -2.8],
        [-0.25, 0.35, -1.075],
        [[1.126, 0.078, -0.685], [0.078, 1.066, -0.955], [-0.685, -0.955, 2.1335]],
    )
    expect.close(gda_parameters(X, y), expected, ("prior1", "mean0", "mean1", "cov"))


@pytest.mark.exercise("gaussian_log_odds", homework="ch06-hw1")
def test_shared_variances():
    """Homework 1: independent features whose variances the classes share."""
    answer = gaussian_log_odds(*data.CLASSES, *data.SHARED_VARIANCES)
    data.expect_log_odds(answer, (np.zeros((2, 2)), [2, -0.5], -3.098612))


@pytest.mark.exercise("gaussian_log_odds", homework="ch06-hw2")
def test_own_variances():
    """Homework 2: each class has its own variances."""
    answer = gaussian_log_odds(*data.CLASSES, *data.OWN_VARIANCES)
    right = np.diag([3 / 8, -3 / 8]), np.array([0.5, -1.25]), -1.973612

    def layers(coefficients):
        Q, w, b = coefficients
        axis = np.linspace(-6, 6, 121)
        grid = np.stack(np.meshgrid(axis, axis), axis=-1)
        odds = np.sum(grid @ Q * grid, axis=-1) + grid @ w + b
        return [
            plot.regions(axis, axis, (odds > 0).astype(int), {0: "class 0", 1: "class 1"}),
            plot.points(np.array(data.CLASSES[1:]), "the means"),
        ]

    caption = "Where each class is the more likely one"
    plot.compare(answer, right, layers, caption, x="x1", y="x2", equal=True)
    data.expect_log_odds(answer, right)


@pytest.mark.exercise("gaussian_log_odds", homework="ch06-hw3")
def test_shared_covariance():
    """Homework 3: correlated features whose covariance the classes share."""
    answer = gaussian_log_odds(*data.CLASSES, *data.SHARED_COVARIANCE)
    data.expect_log_odds(answer, (np.zeros((2, 2)), [10 / 3, -4 / 3], -4.431946))


@pytest.mark.exercise("gaussian_log_odds")
def test_one_wider_class():
    """Equal priors, and class 1 is twice as wide as class 0 along the first feature."""
    answer = gaussian_log_odds(0.5, np.zeros(2), np.array([2.0, 1]), np.eye(2), np.diag([4.0, 1]))
    data.expect_log_odds(answer, (np.diag([3 / 8, 0]), [0.5, 1], -1.693147))


@pytest.mark.exercise("gaussian_log_odds")
def test_own_covariances():
    """Three correlated features, with a different covariance for each class."""
    mean0 = np.array([-2.6, -2.8, -2])
    mean1 = np.array([-0.6, -3, 2.4])
    cov0 = np.array([[2.5, -0.7, -0.5], [-0.7, 2.2, 0.2], [-0.5, 0.2, 0.9]])
    cov1 = np.array([[2.1, -0.1, -0.6], [-0.1, 1.6, 0.7], [-0.6, 0.7, 1.7]])
    expected = (
        [
            [-0.0245692, 0.0962139, 0.0134176],
            [0.0962139, -0.1344607, 0.150148],
            [0.0134176, 0.150148, 0.2251129],
        ],
        [2.4833954, -1.4120183, 5.8364476],
        1.0491366,
    )
    data.expect_log_odds(gaussian_log_odds(0.7, mean0, mean1, cov0, cov1), expected)


@pytest.mark.exercise("bernoulli_naive_bayes")
def test_bernoulli():
    """Two binary features, with the default smoothing."""
    X, y = np.array([[1, 0], [0, 1], [1, 1]]), np.array([0, 1, 0])
    posteriors = bernoulli_naive_bayes(X, y, np.array([[1, 0], [0, 1], [0, 0]]))
    right = [[27 / 31, 4 / 31], [9 / 25, 16 / 25], [9 / 17, 8 / 17]]
    expect.close(posteriors, right, "the posteriors")


@pytest.mark.exercise("bernoulli_naive_bayes", edge="thousands of features")
def test_bernoulli_many_features():
    """2,000 features, of which only the first separates the classes."""
    X = np.zeros((2, 2000), dtype=int)
    X[1, 0] = 1
    posteriors = bernoulli_naive_bayes(X, np.array([0, 1]), np.ones((1, 2000), dtype=int), 0.5)
    expect.close(posteriors, [[0.25, 0.75]], "the posteriors")


@pytest.mark.exercise("bernoulli_naive_bayes")
def test_bernoulli_three_classes():
    """Three classes of unequal size, with alpha = 0.5."""
    X = np.array(
        [
            [0, 1, 1, 1],
            [0, 1, 0, 0],
            [1, 0, 0, 1],
            [1, 1, 1, 1],
            [1, 0, 1, 0],
            [1, 0, 1, 0],
            [1, 0, 0, 0],
        ]
    )
    y = np.array([0, 2, 2, 0, 2, 2, 1])
    queries = np.array([[0, 0, 1, 1], [1, 0, 1, 0]])
    expected = [[0.456644, 0.046235, 0.497121], [0.028416, 0.12947, 0.842114]]
    expect.close(bernoulli_naive_bayes(X, y, queries, 0.5), expected, "the posteriors", atol=1e-6)


@pytest.mark.exercise("categorical_naive_bayes", homework="ch06-hw4")
def test_table_smoothed():
    """Homework 4: the queries (2, S) and (1, N), with add-one smoothing."""
    posteriors = categorical_naive_bayes(
        data.TABLE_X, data.TABLE_Y, data.TABLE_QUERIES, data.TABLE_VALUES
    )
    expect.close(posteriors, [[15 / 41, 26 / 41], [135 / 343, 208 / 343]], "the posteriors")


@pytest.mark.exercise("categorical_naive_bayes", homework="ch06-hw4", edge="no smoothing")
def test_table_unsmoothed():
    """Homework 4: the query (2, S), with no smoothing."""
    posteriors = categorical_naive_bayes(
        data.TABLE_X, data.TABLE_Y, data.TABLE_QUERIES[:1], data.TABLE_VALUES, 0.0
    )
    expect.close(posteriors, [[0.25, 0.75]], "the posteriors")


@pytest.mark.exercise("categorical_naive_bayes")
def test_categorical_three_classes():
    """Three classes and three features, with alpha = 0.5."""
    X = np.array([[1, 2, 0], [1, 2, 0], [1, 2, 0], [0, 0, 1], [0, 0, 0], [0, 0, 2], [1, 1, 2]])
    y = np.array([1, 1, 0, 2, 1, 0, 1])
    queries = np.array([[1, 1, 0], [0, 3, 2]])
    n_values = np.array([2, 4, 3])
    expected = [[0.105589, 0.877986, 0.016425], [0.506135, 0.257669, 0.236196]]
    answer = categorical_naive_bayes(X, y, queries, n_values, 0.5)
    expect.close(answer, expected, "the posteriors", atol=1e-6)


@pytest.mark.exercise("categorical_naive_bayes", edge="no smoothing")
def test_categorical_zero_posterior():
    """With alpha = 0, some posteriors are exactly 0."""
    X = np.array([[0, 1], [1, 2], [0, 0], [1, 1], [0, 1], [1, 0]])
    y = np.array([0, 1, 0, 1, 2, 2])
    queries = np.array([[0, 1], [1, 2]])
    n_values = np.array([2, 3])
    expected = [[0.666667, 0, 0.333333], [0, 1, 0]]
    answer = categorical_naive_bayes(X, y, queries, n_values, 0.0)
    expect.close(answer, expected, "the posteriors", atol=1e-6)


@pytest.mark.exercise("softmax_wine_classifier")
def test_wine_one_step():
    """One step on the alcohol and proline of 60 wines."""
    X, y = datasets.wine()
    X = X[:, [0, 12]]
    answer = softmax_wine_classifier(X[::3], y[::3], X[[1, 131]], 1.0, 1)
    right = [[0.483391, 0.240328, 0.276281], [0.232292, 0.453177, 0.314532]]
    expect.close(answer, right, "the probabilities", atol=1e-5)


@pytest.mark.exercise("softmax_wine_classifier")
def test_wine():
    """Twenty steps on all 13 measurements of 60 wines."""
    X, y = datasets.wine()
    answer = softmax_wine_classifier(X[::3], y[::3], X[[1, 61, 70, 131]], 0.5, 20)
    right = [
        [0.888477, 0.103174, 0.008349],
        [0.011759, 0.595297, 0.392944],
        [0.012439, 0.734654, 0.252907],
        [0.012411, 0.111895, 0.875694],
    ]
    expect.close(answer, right, "the probabilities", atol=1e-5)


@pytest.mark.exercise("softmax_wine_classifier")
def test_wine_two_classes():
    """Two shuffled classes, with steps = 0 and steps = 3."""
    X = np.array(
        [[-0.6, 1, 2.5], [-1.8, 1.2, 2.7], [1.8, -0.5, 2.5], [0.8, -1.4, -0.5], [-2.6, 0.9, 0.7]]
    )
    y = np.array([1, 1, 0, 1, 0])
    queries = np.array([[-2.0, 2.8, 0.9], [-1.3, -0.2, -2.2]])
    for steps, expected in [
        (0, [[0.5, 0.5], [0.5, 0.5]]),
        (3, [[0.38472, 0.61528], [0.39694, 0.60306]]),
    ]:
        answer = softmax_wine_classifier(X, y, queries, 0.8, steps)
        expect.close(answer, expected, "the probabilities", atol=1e-6)


@pytest.mark.exercise("softmax_wine_classifier", edge="very large scores")
def test_wine_large_scores():
    """One ordinary query and one whose scores are in the thousands."""
    X = np.array([[-2.8, -2.9], [-2.3, 0.1], [2.1, -2.7], [-1.7, 0.5], [0.6, 1.1]])
    y = np.array([2, 0, 2, 0, 1])
    queries = np.array([[0.5, 1], [9000, -7000]])
    expected = [[0.388323, 0.442688, 0.168989], [0, 0, 1]]
    answer = softmax_wine_classifier(X, y, queries, 0.5, 4)
    expect.close(answer, expected, "the probabilities", atol=1e-6)
