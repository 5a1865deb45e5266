"""Chapter 2's references against scipy and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, special, stats
from sklearn.covariance import EmpiricalCovariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from reference import ch02_bayes as reference
from tests.public import datasets


def test_estimates_agree_with_empirical_covariance():
    X, _ = datasets.wine()
    fitted = EmpiricalCovariance().fit(X)
    running = X[0], np.zeros((13, 13))
    for n in range(1, len(X)):
        running = reference.running_mean_cov(*running, n, X[n])
    for mean, cov in (reference.gaussian_mle(X), running):
        assert_allclose(mean, fitted.location_)
        assert_allclose(cov, fitted.covariance_)


def test_posterior_of_the_mean_agrees_with_integration():
    samples = np.random.default_rng(0).normal(3, 2, 6)
    theta = np.linspace(-10, 12, 4001)
    density = stats.norm.pdf(theta, -1, 3**0.5) * stats.norm.pdf(samples[:, None], theta, 2).prod(0)
    density /= integrate.simpson(density, x=theta)
    mean = integrate.simpson(theta * density, x=theta)
    var = integrate.simpson((theta - mean) ** 2 * density, x=theta)
    assert_allclose(reference.bayesian_mean_posterior(samples, 4.0, -1.0, 3.0), (mean, var))


def test_densities_and_decisions_agree_with_scipy():
    X, y = datasets.iris()
    fits = [reference.gaussian_mle(X[y == k]) for k in range(3)]
    means, covs = map(np.array, zip(*fits, strict=True))
    priors = np.array([0.2, 0.5, 0.3])
    logs = np.column_stack([stats.multivariate_normal(*fit).logpdf(X) for fit in fits])
    assert_allclose(reference.gaussian_log_density(X, *fits[1]), logs[:, 1])
    scores = reference.quadratic_discriminants(X, means, covs, priors)
    assert_allclose(scores, logs + np.log(priors) + 2 * np.log(2 * np.pi))
    for likelihoods, row in zip(np.exp(logs), scores, strict=True):
        assert_allclose(reference.bayes_posterior(likelihoods, priors)[0], special.softmax(row))
        assert reference.min_risk_decision(likelihoods, priors, 1 - np.eye(3)) == row.argmax()


def test_boundary_agrees_with_linear_discriminant_analysis():
    X, y = datasets.wine()
    X, first = X[y < 2], y[y < 2] == 0
    # scikit-learn pools by the priors, which is the same when they follow the class sizes.
    fitted = LinearDiscriminantAnalysis(solver="lsqr").fit(X, first)
    w, b = reference.linear_boundary(X[first], X[~first], first.mean())
    assert_allclose(w, fitted.coef_[0], rtol=1e-6)
    assert_allclose(b, fitted.intercept_[0], rtol=1e-6)


@pytest.mark.parametrize("load", [datasets.iris, datasets.wine, datasets.digits])
def test_naive_bayes_agrees_with_gaussian_nb(load):
    X, y = load()
    fitted = GaussianNB(var_smoothing=1e-3).fit(X[::2], y[::2])
    posteriors = reference.gaussian_naive_bayes(X[::2], y[::2], X[1::2], fitted.epsilon_)
    assert_allclose(posteriors, fitted.predict_proba(X[1::2]), atol=1e-9)
