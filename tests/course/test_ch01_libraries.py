"""Chapter 1's references against scikit-learn and scipy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from reference import ch01_foundations as reference
from tests.hidden.variation import distribution
from tests.public.ch01_foundations_data import SINE_X, SINE_Y


def powers(x, degree):
    return PolynomialFeatures(degree).fit_transform(x[:, None])


def test_losses_agree_with_metrics():
    rng = np.random.default_rng(0)
    y, predicted = rng.integers(4, size=(2, 50))
    losses = metrics.zero_one_loss, metrics.mean_squared_error, metrics.mean_absolute_error
    assert_allclose(reference.average_losses(y, predicted), [loss(y, predicted) for loss in losses])
    chances = distribution(rng, 50, 4)
    assert_allclose(reference.average_log_loss(y, chances), metrics.log_loss(y, chances))


def test_ridge_minimises_the_structural_risk():
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(30, 3)), rng.normal(2, 1, 30)
    fitted = Ridge(alpha=0.4 * 30).fit(X, y)
    best = np.append(fitted.coef_, fitted.intercept_)

    def risks(v):
        return reference.empirical_and_structural_risk(X, y, v[:3], v[3], 0.4)

    assert_allclose(risks(best)[0], metrics.mean_squared_error(y, fitted.predict(X)))
    assert all(risks(best + step)[1] > risks(best)[1] for step in rng.normal(0, 1e-3, (20, 4)))


def test_best_functions_agree_with_full_trees():
    weights = distribution(np.random.default_rng(2), 20)
    joint, values = weights.reshape(5, 4), np.array([-1.0, 0.5, 2.0, 7.0])
    inputs, classes = np.indices(joint.shape).reshape(2, -1)
    X = inputs[:, None]
    decided = DecisionTreeClassifier().fit(X, classes, weights).predict(X)
    decisions, error = reference.bayes_rule_and_error(joint)
    assert_allclose(decisions[inputs], decided)
    assert_allclose(error, metrics.zero_one_loss(classes, decided, sample_weight=weights))
    means = DecisionTreeRegressor().fit(X, values[classes], weights).predict(X)
    f, risk = reference.best_regressor(joint, values)
    assert_allclose(f[inputs], means)
    assert_allclose(risk, metrics.mean_squared_error(values[classes], means, sample_weight=weights))


@pytest.mark.parametrize("true_error", [0.2, 0.5])
def test_gap_bounds_the_binomial_tail(true_error):
    gap = reference.generalisation_gap_bound(49, 100, 0.05)
    assert 0 < 49 * stats.binom.cdf(100 * (true_error - gap), 100, true_error) <= 0.05


@pytest.mark.parametrize("degree, lam", [(3, 0.0), (5, 0.01), (9, 1.0)])
def test_fit_agrees_with_ridge(degree, lam):
    fitted = Ridge(lam, fit_intercept=False, solver="svd").fit(powers(SINE_X, degree), SINE_Y)
    assert_allclose(reference.polynomial_fit(SINE_X, SINE_Y, degree, lam), fitted.coef_)


def test_error_curve_agrees_with_linear_regression():
    sets = (SINE_X[:7], SINE_Y[:7]), (SINE_X[7:], SINE_Y[7:])
    curves = reference.polynomial_error_curve(*sets[0], *sets[1], 4)
    for degree in range(5):
        fitted = LinearRegression(fit_intercept=False).fit(powers(SINE_X[:7], degree), SINE_Y[:7])
        for curve, (x, y) in zip(curves, sets, strict=True):
            rms = metrics.root_mean_squared_error(y, fitted.predict(powers(x, degree)))
            assert_allclose(curve[degree], rms)
