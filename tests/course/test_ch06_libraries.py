"""The references of chapter 6 against scikit-learn and scipy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, SGDRegressor
from sklearn.metrics import log_loss
from sklearn.naive_bayes import BernoulliNB, CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from reference import ch06_linear_models as reference
from tests.hidden import variation
from tests.public import datasets


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def test_bases(rng):
    x, centres = rng.normal(size=7), rng.normal(size=3)
    powers = PolynomialFeatures(4).fit_transform(x[:, None])
    assert_allclose(reference.polynomial_design_matrix(x, 4), powers)
    bumps = stats.norm.pdf(x[:, None], centres, 0.7) / stats.norm.pdf(0, 0, 0.7)
    steps = stats.logistic.cdf(x[:, None], centres, 0.7)
    for kind, columns in [("gaussian", bumps), ("sigmoid", steps)]:
        assert_allclose(reference.centred_design_matrix(x, centres, 0.7, kind)[:, 1:], columns)


def test_least_squares_and_batch_descent(rng):
    Phi, y = rng.normal(size=(30, 4)), rng.normal(size=30)
    w = LinearRegression(fit_intercept=False).fit(Phi, y).coef_
    assert_allclose(reference.least_squares_weights(Phi, y), w)
    assert_allclose(reference.lms_batch_descent(Phi, y, np.ones(4), 0.005, 500), w)


def test_stochastic_descent(rng):
    Phi, y, order = rng.normal(size=(9, 3)), rng.normal(size=9), rng.integers(0, 9, 20)
    # scikit-learn halves the squared error, so it needs twice the rate.
    model = SGDRegressor(
        penalty=None, fit_intercept=False, shuffle=False, learning_rate="constant", eta0=0.1
    ).partial_fit(Phi[order], y[order])
    w = reference.lms_stochastic_descent(Phi, y, np.zeros(3), 0.05, order.tolist())
    assert_allclose(w, model.coef_)


def test_log_likelihood(rng):
    Phi, y, w = rng.normal(size=(9, 3)), rng.normal(size=9), rng.normal(size=3)
    expected = stats.norm.logpdf(y, Phi @ w, 0.5).sum()
    assert_allclose(reference.regression_log_likelihood(Phi, y, w, 4.0), expected)


def test_ridge_and_map(rng):
    Phi, y = rng.normal(size=(4, 6)), rng.normal(size=4)
    w = Ridge(alpha=0.4, fit_intercept=False).fit(Phi, y).coef_
    assert_allclose(reference.ridge(Phi, y, 0.4), w)
    peak, cov = reference.map_regression(Phi, y, 2.0, 5.0)
    assert_allclose(peak, w)
    # Likelihood times prior is the posterior times a constant.
    points = rng.normal(size=(5, 6))
    joint = stats.norm.logpdf(y, points @ Phi.T, 5**-0.5).sum(axis=1)
    joint += stats.norm.logpdf(points, 0, 2**-0.5).sum(axis=1)
    assert np.ptp(joint - stats.multivariate_normal(peak, cov).logpdf(points)) < 1e-8


def test_logistic_regression(rng):
    Phi, y = variation.blobs(rng, (12, 20), 3, spread=1)
    w = rng.normal(size=3)

    def loss(w):
        return log_loss(y, special.expit(Phi @ w), normalize=False)

    value, gradient = reference.logistic_loss_and_gradient(Phi, y, w)
    assert_allclose(value, loss(w))
    assert_allclose(gradient, optimize.approx_fprime(w, loss, 1e-6), atol=1e-3)
    model = LogisticRegression(C=2.0, fit_intercept=False, tol=1e-10).fit(Phi, y)
    assert_allclose(reference.fit_logistic_regression(Phi, y, 0.5), model.coef_[0], atol=1e-5)


def test_softmax_loss(rng):
    Phi, y = variation.blobs(rng, (5, 8, 4), 2, spread=1)
    W = rng.normal(size=(3, 2))

    def loss(flat):
        return log_loss(y, special.softmax(Phi @ flat.reshape(3, 2).T, axis=1), normalize=False)

    value, gradient = reference.softmax_regression_loss(Phi, y, W)
    assert_allclose(value, loss(W))
    assert_allclose(gradient.ravel(), optimize.approx_fprime(W.ravel(), loss, 1e-6), atol=1e-3)


def test_gda(rng):
    X, y = variation.blobs(rng, (9, 16), 3)
    model = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    prior1, mean0, mean1, cov = reference.gda_parameters(X, y)
    assert_allclose(cov, model.covariance_)
    _, w, b = reference.gaussian_log_odds(prior1, mean0, mean1, cov, cov)
    assert_allclose([*w, b], [*model.coef_[0], *model.intercept_])


def test_log_odds(rng):
    means, covs = rng.normal(size=(2, 3)), [k * variation.covariance(rng, 3) for k in (1, 2)]
    Q, w, b = reference.gaussian_log_odds(0.2, *means, *covs)
    x = rng.normal(size=(12, 3))
    log_p = [stats.multivariate_normal(means[k], covs[k]).logpdf(x) for k in (0, 1)]
    assert_allclose(np.sum(x @ Q * x, axis=1) + x @ w + b, log_p[1] - log_p[0] + np.log(0.25))


def test_naive_bayes(rng):
    n_values, y = np.array([2, 5, 3]), rng.permutation(np.repeat([0, 1, 2], [4, 9, 6]))
    X, queries = rng.integers(0, n_values, (19, 3)), rng.integers(0, n_values, (6, 3))
    expected = CategoricalNB(alpha=0.5, min_categories=n_values).fit(X, y).predict_proba(queries)
    assert_allclose(reference.categorical_naive_bayes(X, y, queries, n_values, 0.5), expected)
    expected = BernoulliNB(alpha=0.5).fit(X % 2, y).predict_proba(queries % 2)
    assert_allclose(reference.bernoulli_naive_bayes(X % 2, y, queries % 2, 0.5), expected)


def test_wine_classifier_converges_to_maximum_likelihood():
    X, y = datasets.wine()
    X = X[:, :2]  # the classes overlap in these, so the likelihood has a maximum
    model = make_pipeline(StandardScaler(), LogisticRegression(C=1e12, tol=1e-10))
    expected = model.fit(X[::2], y[::2]).predict_proba(X[1::2])
    answer = reference.softmax_wine_classifier(X[::2], y[::2], X[1::2], 2.0, 1000)
    assert_allclose(answer, expected, atol=1e-4)
