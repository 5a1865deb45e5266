"""Hidden cases of chapter 6."""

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
from grader import case_rng, expect
from reference import ch06_linear_models as reference
from tests.hidden import variation
from tests.public import ch06_linear_models_data as data
from tests.public import datasets

pytestmark = pytest.mark.copy_arguments


def design(rng, n, d):
    """A column of ones and d - 1 correlated features."""
    features = rng.normal(size=(n, d - 1)) + rng.normal(0.3, 0.5, (n, 1))
    return np.column_stack([np.ones(n), features])


def regression(rng, n, d):
    Phi = design(rng, n, d)
    return Phi, Phi @ rng.normal(size=d) + rng.normal(2, 0.7, n)


def labels(rng, sizes):
    return rng.permutation(np.repeat(np.arange(len(sizes)), sizes))


def check(solution, names, *args, **tolerances):
    expect.close(solution(*args), getattr(reference, solution.__name__)(*args), names, **tolerances)


@pytest.mark.exercise("polynomial_design_matrix")
@pytest.mark.parametrize("n, degree", [(7, 1), (4, 3), (12, 5), (1, 4), (3, 9)])
def test_polynomial_basis(n, degree):
    """Random inputs and degrees."""
    check(polynomial_design_matrix, "Phi", case_rng().uniform(-2, 2, n), degree)


@pytest.mark.exercise("polynomial_design_matrix", edge="an input of 0")
def test_polynomial_basis_at_zero():
    """One input is 0."""
    rng = case_rng()
    check(polynomial_design_matrix, "Phi", rng.permutation([0, *rng.uniform(-3, 3, 4)]), 2)


@pytest.mark.exercise("polynomial_design_matrix", edge="degree 0")
def test_lowest_degrees():
    """The lowest degrees."""
    x = case_rng().normal(size=5)
    for degree in (0, 1):
        check(polynomial_design_matrix, "Phi", x, degree)


@pytest.mark.exercise("centred_design_matrix")
@pytest.mark.parametrize("kind", ["gaussian", "sigmoid"])
@pytest.mark.parametrize("n, k, width", [(8, 3, 0.6), (4, 4, 1.7), (1, 5, 2.5)])
def test_centred_basis(kind, n, k, width):
    """Random inputs, and centres in no order."""
    rng = case_rng()
    x, centres = rng.uniform(-2, 2, n), rng.uniform(-2, 2, k)
    check(centred_design_matrix, "Phi", x, centres, width, kind)


@pytest.mark.exercise("centred_design_matrix", edge="inputs far from a centre")
def test_centred_basis_far_away():
    """Inputs far from the centres, on both sides."""
    rng = case_rng()
    x = np.array([-3000, 0, 2000]) + rng.normal(size=3)
    centres = rng.normal(size=1)
    for kind in ("gaussian", "sigmoid"):
        check(centred_design_matrix, "Phi", x, centres, 0.8, kind)


@pytest.mark.exercise("least_squares_weights")
@pytest.mark.parametrize("n, d", [(6, 1), (9, 2), (15, 4), (40, 6)])
def test_least_squares(n, d):
    """Random samples."""
    check(least_squares_weights, "w", *regression(case_rng(), n, d), atol=1e-6)


@pytest.mark.exercise("least_squares_weights")
def test_least_squares_without_bias():
    """A square design with no column of ones."""
    rng = case_rng()
    Phi = variation.covariance(rng, 3) @ variation.rotation(rng, 3)
    w = rng.normal(size=3)
    expect.close(least_squares_weights(Phi, Phi @ w), w, "w", atol=1e-6)


@pytest.mark.exercise("least_squares_weights", edge="a singular ΦᵀΦ")
def test_least_squares_dependent_columns():
    """Columns that depend on each other."""
    rng = case_rng()
    groups = labels(rng, (3, 5, 2))
    y = rng.normal(2, 1, 10) + groups
    # The last group of the four is empty, so its column is 0 and no rounding can hide it.
    Phi = np.column_stack([np.ones(10), np.eye(4)[groups]])
    means = np.bincount(groups, y) / np.bincount(groups)
    data.expect_fitted_values(least_squares_weights(Phi, y), Phi, means[groups])


@pytest.mark.exercise("least_squares_weights", edge="a singular ΦᵀΦ")
def test_least_squares_few_samples():
    """Fewer samples than weights."""
    rng = case_rng()
    Phi, y = variation.covariance(rng, 5)[:3], rng.normal(2, 1, 3)
    data.expect_fitted_values(least_squares_weights(Phi, y), Phi, y)


def descent(rng, n, d):
    """(Phi, y, start, rate), with a rate at which descent is stable and slow."""
    Phi, y = regression(rng, n, d)
    return Phi, y, rng.normal(size=d), float(rng.uniform(0.1, 0.3) / np.sum(Phi**2))


@pytest.mark.exercise("lms_batch_descent")
@pytest.mark.parametrize(
    "n, d, steps", [(7, 3, 1), (5, 2, 2), (4, 4, 5), (3, 6, 8), (1, 2, 3), (20, 3, 150)]
)
def test_batch_descent(n, d, steps):
    """Random samples, starts and numbers of steps."""
    check(lms_batch_descent, "w", *descent(case_rng(), n, d), steps)


@pytest.mark.exercise("lms_batch_descent", edge="no steps")
def test_batch_descent_no_steps():
    """No steps."""
    check(lms_batch_descent, "w", *descent(case_rng(), 5, 3), 0)


@pytest.mark.exercise("lms_stochastic_descent")
@pytest.mark.parametrize("n, d, passes", [(6, 2, 1), (4, 4, 2), (9, 3, 5)])
def test_stochastic_passes(n, d, passes):
    """Shuffled passes over random samples."""
    rng = case_rng()
    order = [int(i) for _ in range(passes) for i in rng.permutation(n)]
    check(lms_stochastic_descent, "w", *descent(rng, n, d), order)


@pytest.mark.exercise("lms_stochastic_descent")
@pytest.mark.parametrize("n, d, visits", [(8, 3, 1), (10, 2, 4), (3, 5, 11)])
def test_stochastic_draws(n, d, visits):
    """Rows drawn with replacement."""
    rng = case_rng()
    check(lms_stochastic_descent, "w", *descent(rng, n, d), rng.integers(1, n, visits).tolist())


@pytest.mark.exercise("lms_stochastic_descent", edge="an empty order")
def test_stochastic_no_visits():
    """No rows to visit."""
    check(lms_stochastic_descent, "w", *descent(case_rng(), 5, 3), [])


@pytest.mark.exercise("regression_log_likelihood")
@pytest.mark.parametrize(
    "n, d, beta", [(6, 2, 0.3), (10, 4, 2.0), (1, 3, 0.7), (3, 3, 1.0), (20, 1, 0.05)]
)
def test_log_likelihood(n, d, beta):
    """Random samples and precisions."""
    rng = case_rng()
    Phi, w = design(rng, n, d), rng.normal(size=d)
    y = Phi @ w + rng.normal(size=n)
    check(regression_log_likelihood, "the log-likelihood", Phi, y, w, beta)


@pytest.mark.exercise("regression_log_likelihood", edge="a likelihood that rounds to 0")
def test_log_likelihood_of_bad_fit():
    """A very bad fit."""
    rng = case_rng()
    Phi, y = regression(rng, 8, 3)
    check(regression_log_likelihood, "the log-likelihood", Phi, y + 50, rng.normal(size=3), 9.0)


@pytest.mark.exercise("ridge")
@pytest.mark.parametrize("n, d, lam", [(8, 2, 0.3), (20, 5, 4.0), (4, 4, 1.5), (6, 1, 25.0)])
def test_ridge(n, d, lam):
    """Random samples and penalties."""
    check(ridge, "w", *regression(case_rng(), n, d), lam)


@pytest.mark.exercise("ridge", edge="a singular ΦᵀΦ")
@pytest.mark.parametrize("n, columns", [(3, [0, 1, 2, 3, 4]), (9, [1, 0, 2, 1])])
def test_ridge_singular(n, columns):
    """Too few samples, or a repeated column."""
    Phi, y = regression(case_rng(), n, 5)
    check(ridge, "w", Phi[:, columns], y, 0.2)


@pytest.mark.exercise("ridge", edge="integer input")
def test_ridge_integers():
    """Integer features and targets."""
    rng = case_rng()
    check(ridge, "w", rng.integers(-3, 5, (7, 3)), rng.integers(1, 9, 7), 2.5)


@pytest.mark.exercise("ridge", edge="no penalty")
def test_ridge_without_penalty():
    """No penalty."""
    check(ridge, "w", *regression(case_rng(), 12, 3), 0.0)


@pytest.mark.exercise("map_regression")
@pytest.mark.parametrize(
    "n, d, alpha, beta",
    [(8, 2, 2, 5), (15, 4, 0.5, 0.2), (3, 3, 3, 1), (6, 1, 1, 4), (10, 3, 40, 0.7)],
)
def test_map(n, d, alpha, beta):
    """Random samples and precisions."""
    check(map_regression, ("w", "cov"), *regression(case_rng(), n, d), float(alpha), float(beta))


@pytest.mark.exercise("map_regression", edge="fewer samples than weights")
def test_map_few_samples():
    """Fewer samples than weights."""
    check(map_regression, ("w", "cov"), *regression(case_rng(), 2, 5), 0.4, 3.0)


@pytest.mark.exercise("logistic_loss_and_gradient")
@pytest.mark.parametrize(
    "sizes, d", [((4, 7), 3), ((15, 6), 5), ((1, 2), 3), ((0, 4), 1), ((1, 0), 4)]
)
def test_logistic_loss(sizes, d):
    """Random samples and weights."""
    rng = case_rng()
    Phi, w = design(rng, sum(sizes), d), rng.normal(scale=0.5, size=d)
    check(logistic_loss_and_gradient, ("loss", "gradient"), Phi, labels(rng, sizes), w)


@pytest.mark.exercise("logistic_loss_and_gradient", edge="very large scores")
@pytest.mark.parametrize("size", [60, 3000])
def test_logistic_loss_large_scores(size):
    """Large scores of both signs, right and wrong."""
    rng = case_rng()
    Phi = np.column_stack([[1, 1, -1, -1, 0], np.ones(5)]) * rng.uniform(0.8, 1.2, (5, 2))
    w = np.array([size, rng.normal()])
    check(logistic_loss_and_gradient, ("loss", "gradient"), Phi, np.array([0, 1, 0, 1, 1]), w)


def check_logistic_fit(Phi, y, lam):
    check(fit_logistic_regression, "w", Phi, y, lam, rtol=0, atol=0.01)


@pytest.mark.exercise("fit_logistic_regression")
@pytest.mark.parametrize(
    "sizes, d, lam", [((5, 12), 2, 0.5), ((16, 6), 3, 2.0), ((4, 9), 5, 1.0), ((9, 2), 1, 3.0)]
)
def test_logistic_fit(sizes, d, lam):
    """Random classes and penalties."""
    rng = case_rng()
    y = labels(rng, sizes)
    Phi = design(rng, len(y), d)
    Phi[:, 1:] += y[:, None] - 0.5
    check_logistic_fit(Phi, y, lam)


@pytest.mark.exercise("fit_logistic_regression", edge="separable classes")
def test_logistic_fit_separable():
    """Separable classes."""
    rng = case_rng()
    y = labels(rng, (3, 7))
    Phi = design(rng, 10, 3)
    Phi[:, 1] = (2 * y - 1) * rng.uniform(0.5, 1.5, 10)
    check_logistic_fit(Phi, y, 0.25)


@pytest.mark.exercise("fit_logistic_regression", edge="only one class")
def test_logistic_fit_one_class():
    """Only one class occurs."""
    check_logistic_fit(design(case_rng(), 6, 2), np.zeros(6, dtype=int), 0.8)


@pytest.mark.exercise("softmax_regression_loss")
@pytest.mark.parametrize(
    "sizes, d", [((3, 5), 4), ((4, 2, 6), 2), ((2, 1, 3, 4), 4), ((1, 1, 1), 3)]
)
def test_softmax_loss(sizes, d):
    """Random samples and weights."""
    rng = case_rng()
    Phi, W = design(rng, sum(sizes), d), rng.normal(scale=0.5, size=(len(sizes), d))
    check(softmax_regression_loss, ("loss", "gradient"), Phi, labels(rng, sizes), W)


@pytest.mark.exercise("softmax_regression_loss", edge="a class that does not occur")
def test_softmax_loss_absent_classes():
    """Some classes have no samples."""
    rng = case_rng()
    Phi, W = design(rng, 5, 3), rng.normal(scale=0.5, size=(4, 3))
    check(softmax_regression_loss, ("loss", "gradient"), Phi, labels(rng, (2, 0, 3)), W)


@pytest.mark.exercise("softmax_regression_loss", edge="very large scores")
def test_softmax_loss_large_scores():
    """Large scores, whose size differs from sample to sample."""
    rng = case_rng()
    Phi = np.column_stack([[1, 1, -1, -2, 0], np.ones(5)]) * rng.uniform(0.8, 1.2, (5, 2))
    W = np.column_stack([[1000, 3000, 2000], rng.normal(size=3)])
    check(softmax_regression_loss, ("loss", "gradient"), Phi, np.array([0, 1, 2, 0, 1]), W)


GDA = "prior1", "mean0", "mean1", "cov"


@pytest.mark.exercise("gda_parameters")
@pytest.mark.parametrize("sizes, d", [((5, 9), 2), ((20, 7), 3), ((2, 3), 5)])
def test_gda(sizes, d):
    """Random classes of unequal sizes."""
    check(gda_parameters, GDA, *variation.blobs(case_rng(), sizes, d))


@pytest.mark.exercise("gda_parameters", edge="a single feature")
def test_gda_one_feature():
    """A single feature."""
    check(gda_parameters, GDA, *variation.blobs(case_rng(), (6, 4), 1))


@pytest.mark.exercise("gda_parameters", edge="a class of one sample")
def test_gda_lone_sample():
    """One class has a single sample."""
    check(gda_parameters, GDA, *variation.blobs(case_rng(), (1, 6), 2))


@pytest.mark.exercise("gda_parameters", edge="integer input")
def test_gda_integers():
    """Integer features."""
    rng = case_rng()
    check(gda_parameters, GDA, rng.integers(-9, 10, (12, 3)), labels(rng, (7, 5)))


def check_log_odds(*args):
    data.expect_log_odds(gaussian_log_odds(*args), reference.gaussian_log_odds(*args))


@pytest.mark.exercise("gaussian_log_odds")
@pytest.mark.parametrize(
    "covs", [data.SHARED_VARIANCES, data.OWN_VARIANCES, data.SHARED_COVARIANCE]
)
def test_log_odds_homework_varied(covs):
    """The homework's classes, shifted and stretched, with another prior."""
    rng = case_rng()
    scale, shift = rng.uniform(0.5, 2, 2), rng.uniform(-3, 3, 2)
    means = [mean * scale + shift for mean in data.CLASSES[1:]]
    check_log_odds(rng.uniform(0.6, 0.9), *means, *(cov * np.outer(scale, scale) for cov in covs))


@pytest.mark.exercise("gaussian_log_odds")
@pytest.mark.parametrize("d, spread", [(1, 3.0), (2, 0.4), (3, 2.0), (5, 0.6)])
def test_log_odds(d, spread):
    """Random classes, each with its own covariance."""
    rng = case_rng()
    covs = variation.covariance(rng, d), spread * variation.covariance(rng, d)
    check_log_odds(rng.uniform(0.1, 0.4), *rng.normal(scale=2, size=(2, d)), *covs)


def binary_table(rng, sizes, d, n_queries):
    y = labels(rng, sizes)
    chances = rng.uniform(0.2, 0.8, (len(sizes), d))
    return rng.binomial(1, chances[y]), y, rng.integers(0, 2, (n_queries, d))


@pytest.mark.exercise("bernoulli_naive_bayes")
@pytest.mark.parametrize(
    "sizes, d, n_queries, alpha",
    [((4, 9), 3, 5, 1.0), ((6, 3, 8), 5, 4, 0.5), ((2, 5, 1, 7), 6, 1, 2.0), ((7, 4), 1, 3, 0.1)],
)
def test_bernoulli(sizes, d, n_queries, alpha):
    """Random tables and amounts of smoothing."""
    table = binary_table(case_rng(), sizes, d, n_queries)
    check(bernoulli_naive_bayes, "the posteriors", *table, alpha)


@pytest.mark.exercise("bernoulli_naive_bayes", edge="a value never seen in training")
def test_bernoulli_unseen_values():
    """Queries with values that no sample has, and the default smoothing."""
    X, y, queries = binary_table(case_rng(), (3, 8, 5), 5, 4)
    X[:, :2], queries[:, :2] = (0, 1), (1, 0)
    check(bernoulli_naive_bayes, "the posteriors", X, y, queries)


@pytest.mark.exercise("bernoulli_naive_bayes", edge="thousands of features")
def test_bernoulli_many_features():
    """Thousands of features."""
    rng = case_rng()
    # The classes differ in few features, so that the posteriors are not just 0 and 1.
    X = np.tile(rng.integers(0, 2, (2, 2000)), (2, 1))
    X[:, :3] = [[0, 0, 1], [0, 1, 1], [1, 1, 0], [1, 1, 1]]
    queries = np.array([X[2], rng.integers(0, 2, 2000)])
    alpha = rng.uniform(0.5, 1)
    check(bernoulli_naive_bayes, "the posteriors", X, np.array([0, 0, 1, 1]), queries, alpha)


def category_table(rng, sizes, n_values, n_queries):
    y = labels(rng, sizes)
    X, queries = (rng.integers(0, n_values, (n, len(n_values))) for n in (len(y), n_queries))
    return X, y, queries, np.array(n_values)


@pytest.mark.exercise("categorical_naive_bayes", edge="a value never seen in training")
@pytest.mark.parametrize("swapped", [False, True])
def test_table_recoded(swapped):
    """The homework's table, shuffled and re-encoded, with the default smoothing."""
    rng = case_rng()
    first, second, rows = rng.permutation(3), rng.permutation(4), rng.permutation(15)
    X, queries = (
        np.column_stack([first[codes[:, 0]], second[codes[:, 1]]])
        for codes in (data.TABLE_X, rng.permutation(list(np.ndindex(3, 4))))
    )
    y = 1 - data.TABLE_Y if swapped else data.TABLE_Y
    check(categorical_naive_bayes, "the posteriors", X[rows], y[rows], queries, data.TABLE_VALUES)


@pytest.mark.exercise("categorical_naive_bayes")
@pytest.mark.parametrize(
    "sizes, n_values, n_queries, alpha",
    [
        ((5, 11), (2, 4, 3), 6, 0.5),
        ((9, 4, 14), (3, 2, 5, 3), 2, 2.0),
        ((3, 6, 1, 8), (4,), 1, 0.3),
    ],
)
def test_categorical(sizes, n_values, n_queries, alpha):
    """Random tables and amounts of smoothing."""
    table = category_table(case_rng(), sizes, n_values, n_queries)
    check(categorical_naive_bayes, "the posteriors", *table, alpha)


@pytest.mark.exercise("categorical_naive_bayes", edge="a value never seen in training")
def test_categorical_unseen_values():
    """Queries with codes above any in the table."""
    X, y, queries, n_values = category_table(case_rng(), (8, 3, 5), (2, 3), 4)
    queries[:2, 0] = 2, 4
    check(categorical_naive_bayes, "the posteriors", X, y, queries, n_values + [3, 1], 1.5)


@pytest.mark.exercise("categorical_naive_bayes", edge="no smoothing")
def test_categorical_unsmoothed():
    """No smoothing, so that some posteriors are 0."""
    X, y, _, n_values = category_table(case_rng(), (9, 14, 1), (2, 3), 0)
    X[y == 0, 0] = 0
    check(categorical_naive_bayes, "the posteriors", X, y, X[:12], n_values, 0.0)


def wines(rng, sizes, d, n_queries):
    X, y = datasets.wine()
    X = X[:, rng.permutation(13)[:d]]
    chosen = [rng.choice(np.flatnonzero(y == k), n, replace=False) for k, n in enumerate(sizes)]
    rows = rng.permutation(np.concatenate(chosen))
    return X[rows], y[rows], rng.permutation(np.delete(X, rows, axis=0))[:n_queries]


@pytest.mark.exercise("softmax_wine_classifier")
@pytest.mark.parametrize(
    "sizes, d, n_queries, rate, steps",
    [
        ((10, 15, 7), 13, 5, 0.5, 1),
        ((20, 12, 16), 13, 8, 0.3, 25),
        ((8, 14), 4, 6, 1.0, 10),
        ((6, 9, 13), 2, 1, 0.8, 40),
    ],
)
def test_wines(sizes, d, n_queries, rate, steps):
    """Random choices of wines and measurements."""
    table = wines(case_rng(), sizes, d, n_queries)
    check(softmax_wine_classifier, "the probabilities", *table, rate, steps)


@pytest.mark.exercise("softmax_wine_classifier", edge="no steps")
def test_wines_first_steps():
    """Before training, and just after it begins."""
    table = wines(case_rng(), (5, 9, 7), 3, 4)
    for steps in (0, 2):
        check(softmax_wine_classifier, "the probabilities", *table, 0.5, steps)


@pytest.mark.exercise("softmax_wine_classifier", edge="very large scores")
def test_unusual_wine():
    """One query is very unusual."""
    X, y, queries = wines(case_rng(), (11, 8, 14), 13, 3)
    queries[1] += 3000 * (X[y == 0].mean(axis=0) - X.mean(axis=0))
    check(softmax_wine_classifier, "the probabilities", X, y, queries, 0.5, 8)
