"""Hidden cases for chapter 2: Bayes decisions."""

import numpy as np
import pytest

from exercises.ch02_bayes import (
    bayes_posterior,
    bayesian_mean_posterior,
    gaussian_log_density,
    gaussian_mle,
    gaussian_naive_bayes,
    likelihood_ratio_rule,
    linear_boundary,
    min_risk_decision,
    quadratic_discriminants,
    running_mean_cov,
)
from grader import case_rng, expect
from reference import ch02_bayes as reference
from tests.hidden.variation import blobs, covariance, distribution, moved
from tests.public import datasets
from tests.public.ch02_bayes_data import CUBE, QUAKE_LIKELIHOODS, QUAKE_PRIORS, READINGS, SQUARES

pytestmark = pytest.mark.copy_arguments

HOMEWORK = pytest.mark.parametrize("classes", [SQUARES, CUBE], ids=["squares", "cube"])


def cloud(rng, n, d):
    """Samples with correlated features and a mean away from the origin."""
    mixing = np.linalg.cholesky(covariance(rng, d))
    return rng.normal(size=(n, d)) @ mixing.T + rng.uniform(-4, 4, d)


def varied_quake(rng):
    priors = QUAKE_PRIORS * rng.uniform(0.6, 1.4, 2)
    return QUAKE_LIKELIHOODS * rng.uniform(0.6, 1.4, 2), priors / priors.sum()


def check_posterior(likelihoods, priors):
    posterior, evidence = bayes_posterior(likelihoods, priors)
    right = reference.bayes_posterior(likelihoods, priors)
    expect.close(posterior, right[0], "posterior")
    expect.close(evidence, right[1], "evidence", atol=0)


@pytest.mark.exercise("bayes_posterior")
def test_posterior_homework():
    """The earthquake example with other numbers."""
    check_posterior(*varied_quake(case_rng()))


@pytest.mark.exercise("bayes_posterior")
@pytest.mark.parametrize("m", [3, 5, 9])
def test_posterior_fresh(m):
    """More classes, with densities for likelihoods."""
    rng = case_rng()
    check_posterior(rng.uniform(0.1, 4, m), distribution(rng, m))


@pytest.mark.exercise("bayes_posterior", edge="a likelihood of 0")
def test_posterior_zero():
    """Some classes cannot produce the observation."""
    rng = case_rng()
    check_posterior(rng.permutation([0, 0, *rng.uniform(0.1, 1, 3)]), distribution(rng, 5))


@pytest.mark.exercise("bayes_posterior", edge="tiny likelihoods")
def test_posterior_tiny():
    """Every likelihood is tiny."""
    rng = case_rng()
    check_posterior(rng.uniform(1, 9, 4) * 1e-40, distribution(rng, 4))


def check_ratio_rule(*problems):
    answers = [likelihood_ratio_rule(*problem) for problem in problems]
    for answer, problem in zip(answers, problems, strict=True):
        right = reference.likelihood_ratio_rule(*problem)
        expect.close(answer, right, ("ratio", "threshold", "decision"))


@pytest.mark.exercise("likelihood_ratio_rule")
def test_ratio_homework():
    """The earthquake example with other numbers, and with its classes swapped."""
    likelihoods, priors = varied_quake(case_rng())
    check_ratio_rule((likelihoods, priors), (likelihoods[::-1], priors[::-1]))


@pytest.mark.exercise("likelihood_ratio_rule")
@pytest.mark.parametrize("low, high", [(0.05, 0.25), (0.3, 0.4), (0.6, 0.7), (0.75, 0.95)])
def test_ratio_either_side(low, high):
    """Ratios a little above and a little below the threshold."""
    rng = case_rng()
    prior = rng.uniform(low, high)
    priors = np.array([prior, 1 - prior])
    factors = rng.permutation([rng.uniform(0.8, 0.95), rng.uniform(1.05, 1.2)])
    check_ratio_rule(*[(priors[::-1] * [f, 1] * rng.uniform(0.2, 3), priors) for f in factors])


@pytest.mark.exercise("likelihood_ratio_rule", edge="a ratio equal to the threshold")
def test_ratio_tie():
    """Ratios exactly on the threshold."""
    # The same two numbers on both sides tie exactly, as quotients, products or logarithms.
    firsts = case_rng().choice(np.arange(1, 64), 2, replace=False) / 64
    check_ratio_rule(*[(np.array([1 - p, p]), np.array([p, 1 - p])) for p in firsts])


def least_risky(likelihoods, priors, loss):
    risks = (likelihoods * priors) @ loss
    return np.flatnonzero(risks <= risks.min() + 1e-9 * np.abs(risks).max()).tolist()


def check_decisions(make_problem):
    """Six problems, relabelled so that the best class goes round them all."""
    problems = []
    for turn in range(6):
        likelihoods, priors, loss = make_problem()
        order = np.roll(np.arange(len(priors)), turn - least_risky(likelihoods, priors, loss)[0])
        problems.append((likelihoods[order], priors[order], loss[np.ix_(order, order)]))
    decisions = [min_risk_decision(*problem) for problem in problems]
    for decision, problem in zip(decisions, problems, strict=True):
        expect.one_of(decision, least_risky(*problem), "decision")


def uneven_problem(rng, loss):
    """Likelihoods and priors so uneven that leaving either out changes most decisions."""
    m = len(loss)
    priors = rng.permutation(np.geomspace(1, 12, m)) * rng.uniform(0.8, 1.2, m)
    return rng.uniform(0.02, 0.08, m) * priors.sum() / priors, priors / priors.sum(), loss


@pytest.mark.exercise("min_risk_decision")
def test_risk_homework():
    """The earthquake example with other numbers and costs."""
    rng = case_rng()
    check_decisions(lambda: (*varied_quake(rng), rng.uniform(1, 6, (2, 2)) * (1 - np.eye(2))))


@pytest.mark.exercise("min_risk_decision")
def test_risk_zero_one():
    """Several classes under the 0-1 loss."""
    rng = case_rng()
    check_decisions(lambda: uneven_problem(rng, 1 - np.eye(4)))


@pytest.mark.exercise("min_risk_decision")
@pytest.mark.parametrize("m", [3, 6])
def test_risk_fresh(m):
    """Losses that are not symmetric."""
    rng = case_rng()
    check_decisions(lambda: uneven_problem(rng, rng.uniform(0.5, 9, (m, m)) * (1 - np.eye(m))))


@pytest.mark.exercise("min_risk_decision", edge="a loss whose diagonal is not 0")
def test_risk_with_a_diagonal():
    """Right decisions have costs and rewards too."""
    rng = case_rng()
    check_decisions(
        lambda: uneven_problem(rng, rng.uniform(4, 6, (4, 4)) + np.diag(rng.uniform(-25, 1, 4)))
    )


@pytest.mark.exercise("min_risk_decision", edge="tied risks")
def test_risk_tie():
    """Two decisions cost the same."""
    rng = case_rng()

    def tied():
        loss = rng.uniform(0.5, 9, (5, 5))
        likelihoods, priors, _ = uneven_problem(rng, loss)
        best = least_risky(likelihoods, priors, loss)[0]
        loss[:, (best + 2) % 5] = loss[:, best]
        return likelihoods, priors, loss

    check_decisions(tied)


def check_mle(X):
    expect.close(gaussian_mle(X), reference.gaussian_mle(X), ("mean", "cov"))


@pytest.mark.exercise("gaussian_mle")
@HOMEWORK
def test_mle_homework(classes):
    """A class of the homework, rotated and shifted."""
    check_mle(moved(case_rng(), *classes)[0])


@pytest.mark.exercise("gaussian_mle")
@pytest.mark.parametrize("n, d", [(30, 3), (4, 4), (3, 5)])
def test_mle_fresh(n, d):
    """Random samples of several shapes."""
    check_mle(cloud(case_rng(), n, d))


@pytest.mark.exercise("gaussian_mle", edge="integer samples")
def test_mle_integers():
    """Integer samples."""
    X = case_rng().integers(-9, 10, (7, 3))
    X[0] += X.sum(axis=0) % 7 == 0  # so that no mean is a whole number
    check_mle(X)


@pytest.mark.exercise("gaussian_mle", edge="a single feature")
def test_mle_one_feature():
    """A single feature."""
    check_mle(cloud(case_rng(), 8, 1))


@pytest.mark.exercise("gaussian_mle", edge="a single sample")
def test_mle_one_sample():
    """A single sample."""
    check_mle(cloud(case_rng(), 1, 3))


def check_update(X):
    """Adding the last row to the estimates of the others gives the estimates of all."""
    answer = running_mean_cov(*reference.gaussian_mle(X[:-1]), len(X) - 1, X[-1])
    expect.close(answer, reference.gaussian_mle(X), ("new_mean", "new_cov"))


@pytest.mark.exercise("running_mean_cov")
@HOMEWORK
def test_running_homework(classes):
    """The last sample of a class of the homework, rotated and shifted."""
    check_update(moved(case_rng(), *classes)[1])


@pytest.mark.exercise("running_mean_cov")
@pytest.mark.parametrize("n, d", [(3, 4), (12, 3), (60, 2)])
def test_running_fresh(n, d):
    """Random samples, early and late in a stream."""
    check_update(cloud(case_rng(), n, d))


@pytest.mark.exercise("running_mean_cov", edge="n = 1")
def test_running_second_sample():
    """The second sample of a stream."""
    check_update(cloud(case_rng(), 2, 3))


@pytest.mark.exercise("running_mean_cov", edge="a single feature")
def test_running_one_feature():
    """A single feature."""
    check_update(cloud(case_rng(), 6, 1))


def check_learning(rng, samples, var0=None):
    var, theta0 = rng.uniform(2, 5), rng.choice([-1, 1]) * rng.uniform(2, 6)
    problem = samples, var, theta0, var0 or rng.uniform(0.2, 0.8)
    right = reference.bayesian_mean_posterior(*problem)
    expect.close(bayesian_mean_posterior(*problem), right, ("theta_N", "var_N"))


@pytest.mark.exercise("bayesian_mean_posterior")
def test_mean_homework():
    """The public samples, shifted, under another prior."""
    rng = case_rng()
    check_learning(rng, rng.permutation(READINGS) + rng.uniform(-3, 3))


@pytest.mark.exercise("bayesian_mean_posterior")
@pytest.mark.parametrize("n", [1, 7, 80])
def test_mean_fresh(n):
    """Random samples, few and many."""
    rng = case_rng()
    check_learning(rng, rng.normal(rng.uniform(-5, 5), 2, n))


@pytest.mark.exercise("bayesian_mean_posterior")
def test_mean_vague_prior():
    """A prior much wider than the noise."""
    rng = case_rng()
    check_learning(rng, rng.normal(3, 2, 5), var0=rng.uniform(30, 60))


@pytest.mark.exercise("bayesian_mean_posterior", edge="no samples")
def test_mean_no_samples():
    """No samples yet."""
    check_learning(case_rng(), np.array([]))


def check_density(X, mean, cov):
    right = reference.gaussian_log_density(X, mean, cov)
    expect.close(gaussian_log_density(X, mean, cov), right, "log density")


@pytest.mark.exercise("gaussian_log_density")
def test_density_homework():
    """The Gaussian of one class of the cube, rotated and shifted, at the other class."""
    X1, X2 = moved(case_rng(), *CUBE)
    check_density(X2, *reference.gaussian_mle(X1))


@pytest.mark.exercise("gaussian_log_density")
@pytest.mark.parametrize("n, d", [(9, 2), (4, 4), (3, 5)])
def test_density_fresh(n, d):
    """Random Gaussians with correlated features."""
    rng = case_rng()
    mean = rng.uniform(-4, 4, d)
    check_density(mean + rng.normal(scale=1.5, size=(n, d)), mean, covariance(rng, d))


@pytest.mark.exercise("gaussian_log_density", edge="a single feature")
def test_density_one_feature():
    """A single feature."""
    rng = case_rng()
    check_density(rng.uniform(-4, 4, (5, 1)), rng.uniform(-2, 2, 1), rng.uniform(2, 4, (1, 1)))


@pytest.mark.exercise("gaussian_log_density", edge="a single sample")
def test_density_one_sample():
    """A single sample."""
    rng = case_rng()
    check_density(rng.uniform(-3, 3, (1, 3)), rng.uniform(-2, 2, 3), covariance(rng, 3))


@pytest.mark.exercise("gaussian_log_density", edge="samples far from the mean")
def test_density_far():
    """Samples whose density rounds to 0."""
    rng = case_rng()
    check_density(rng.uniform(80, 160, (4, 3)), rng.uniform(-2, 2, 3), covariance(rng, 3))


def check_discriminants(rng, X, m):
    d = X.shape[1]
    covs = np.array([covariance(rng, d) * rng.uniform(1, 3) for _ in range(m)])
    problem = X, rng.uniform(-3, 3, (m, d)), covs, distribution(rng, m)
    right = reference.quadratic_discriminants(*problem)
    expect.close(quadratic_discriminants(*problem), right, "scores")


@pytest.mark.exercise("quadratic_discriminants")
def test_discriminants_homework():
    """The classes of the cube, rotated and shifted, with other priors."""
    rng = case_rng()
    classes = moved(rng, *CUBE)
    means, covs = map(np.array, zip(*map(reference.gaussian_mle, classes), strict=True))
    problem = np.vstack(classes), means, covs, distribution(rng, 2)
    right = reference.quadratic_discriminants(*problem)
    expect.close(quadratic_discriminants(*problem), right, "scores")


@pytest.mark.exercise("quadratic_discriminants")
@pytest.mark.parametrize("n, d, m", [(7, 2, 4), (3, 3, 3), (5, 4, 2)])
def test_discriminants_fresh(n, d, m):
    """Random classes, each with its own covariance."""
    rng = case_rng()
    check_discriminants(rng, rng.uniform(-3, 3, (n, d)), m)


@pytest.mark.exercise("quadratic_discriminants", edge="a single feature")
def test_discriminants_one_feature():
    """A single feature."""
    rng = case_rng()
    check_discriminants(rng, rng.uniform(-3, 3, (5, 1)), 3)


@pytest.mark.exercise("quadratic_discriminants", edge="samples far from every mean")
def test_discriminants_far():
    """Samples whose density rounds to 0 in every class."""
    rng = case_rng()
    check_discriminants(rng, rng.uniform(150, 250, (4, 2)), 3)


def uneven_prior(rng):
    return float(0.5 + rng.choice([-1, 1]) * rng.uniform(0.15, 0.4))


def check_boundary(*problem):
    right = reference.linear_boundary(*problem)
    expect.same_hyperplane(linear_boundary(*problem), right, "boundary")


def two_clouds(rng, n1, n2, d):
    """Two classes close enough for the priors to move the boundary visibly."""
    X1, X2 = cloud(rng, n1, d), cloud(rng, n2, d)
    gap = rng.choice([-1, 1], d) * rng.uniform(0.8, 2, d)
    return X1, X2 - X2.mean(axis=0) + X1.mean(axis=0) + gap


@pytest.mark.exercise("linear_boundary")
@HOMEWORK
def test_boundary_homework(classes):
    """The homework, rotated and shifted, with other priors."""
    rng = case_rng()
    check_boundary(*moved(rng, *classes), uneven_prior(rng))


@pytest.mark.exercise("linear_boundary")
def test_boundary_default_prior():
    """Classes of unequal size with the default prior."""
    check_boundary(*two_clouds(case_rng(), 6, 17, 2))


@pytest.mark.exercise("linear_boundary")
@pytest.mark.parametrize("n1, n2, d", [(15, 6, 3), (7, 20, 4)])
def test_boundary_fresh(n1, n2, d):
    """Classes of unequal size, spread and prior."""
    rng = case_rng()
    check_boundary(*two_clouds(rng, n1, n2, d), uneven_prior(rng))


@pytest.mark.exercise("linear_boundary", edge="integer samples")
def test_boundary_integers():
    """Integer samples."""
    rng = case_rng()
    X1, X2 = (np.rint(4 * X).astype(int) for X in two_clouds(rng, 7, 11, 2))
    check_boundary(X1, X2, uneven_prior(rng))


@pytest.mark.exercise("linear_boundary", edge="a single feature")
def test_boundary_one_feature():
    """A single feature."""
    rng = case_rng()
    check_boundary(*two_clouds(rng, 9, 5, 1), uneven_prior(rng))


@pytest.mark.exercise("linear_boundary", edge="a class with a single sample")
def test_boundary_lone_sample():
    """One class has a single sample."""
    rng = case_rng()
    check_boundary(*two_clouds(rng, 10, 1, 2), uneven_prior(rng))


def check_naive_bayes(*problem):
    right = reference.gaussian_naive_bayes(*problem)
    expect.close(gaussian_naive_bayes(*problem), right, "posteriors", atol=1e-6)


def blends(rng, X, count):
    """Points between two samples, where the posterior is seldom close to 0 or 1."""
    return X[rng.integers(len(X), size=(2, count))].mean(axis=0)


@pytest.mark.exercise("gaussian_naive_bayes")
@pytest.mark.parametrize("sizes, d", [((6, 15), 3), ((9, 5, 14, 7), 2)], ids=["two", "four"])
def test_naive_bayes_fresh(sizes, d):
    """Overlapping classes of unequal size."""
    rng = case_rng()
    X, y = blobs(rng, sizes, d, spread=0.8)
    check_naive_bayes(X, y, blends(rng, X, 5))


@pytest.mark.exercise("gaussian_naive_bayes")
@pytest.mark.parametrize("load", [datasets.iris, datasets.wine], ids=["iris", "wine"])
def test_naive_bayes_real(load):
    """A part of a real data set."""
    rng = case_rng()
    X, y = load()
    rows = rng.permutation(len(X))[:110]
    check_naive_bayes(X[rows], y[rows], blends(rng, X, 12))


@pytest.mark.exercise("gaussian_naive_bayes", edge="a feature that is constant in a class")
def test_naive_bayes_digits():
    """Handwritten digits, some of whose pixels are always blank."""
    rng = case_rng()
    X, y = datasets.digits()
    digits = rng.choice(10, 3, replace=False)
    sizes = 12, 20, 16
    chosen = [
        rng.choice(np.flatnonzero(y == k), n, replace=False)
        for k, n in zip(digits, sizes, strict=True)
    ]
    order = rng.permutation(sum(sizes))
    X, y = X[np.concatenate(chosen)[order]], np.repeat(np.arange(3), sizes)[order]
    check_naive_bayes(X, y, blends(rng, X, 8), rng.uniform(10, 20))


@pytest.mark.exercise("gaussian_naive_bayes", edge="a class with a single sample")
def test_naive_bayes_lone_sample():
    """One class has a single sample."""
    rng = case_rng()
    X, y = blobs(rng, (7, 1, 5), 2, spread=0.8)
    check_naive_bayes(X, y, blends(rng, X, 4), rng.uniform(0.3, 0.8))


@pytest.mark.exercise("gaussian_naive_bayes", edge="a query far from every class")
def test_naive_bayes_far():
    """Ordinary queries among some whose density rounds to 0 in every class."""
    rng = case_rng()
    X, y = blobs(rng, (8, 5, 11), 3, spread=0.8)
    queries = blends(rng, X, 5)
    # The classes agree on the last feature, so it cancels and the others still decide.
    X[:, -1] = 0
    queries[::2, -1] = rng.uniform(60, 90, 3)
    check_naive_bayes(X, y, queries, rng.uniform(0.3, 0.8))


@pytest.mark.exercise("gaussian_naive_bayes", edge="a query far from every class")
def test_naive_bayes_far_apart():
    """Far queries, at which one class is vastly less unlikely than the others."""
    rng = case_rng()
    X, y = blobs(rng, (9, 12, 7), 2, spread=0.8)
    X[y == 1] *= 0.1
    far = rng.choice([-1, 1], (2, 2)) * rng.uniform(100, 200, (2, 2))
    check_naive_bayes(X, y, np.vstack([blends(rng, X, 3), far]))
