"""The references of chapter 10 against scikit-learn and scipy."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier

from reference import ch10_semi_supervised as reference
from tests.hidden.variation import blobs


@pytest.fixture(params=range(3))
def problem(request):
    """Three classes of which four samples each keep their label."""
    X, y = blobs(np.random.default_rng(request.param), (15, 25, 20), 2, 1.5)
    for c in range(3):
        y[np.flatnonzero(y == c)[4:]] = -1
    return X, y


def seed_means(X, y):
    return np.array([X[y == c].mean(axis=0) for c in range(3)])


class UnitGaussians(GaussianNB):
    def fit(self, X, y):
        super().fit(X, y)
        self.var_[:] = 1
        return self


def test_self_training(problem):
    model = SelfTrainingClassifier(UnitGaussians(priors=np.full(3, 1 / 3)), threshold=0.8)
    theirs = model.fit(*problem).transduction_
    np.testing.assert_array_equal(reference.self_training(*problem, 0.8, 10), theirs)


def test_kmeans_without_constraints(problem):
    X, y = problem
    start = seed_means(X, y)
    theirs = KMeans(3, init=start, n_init=1, tol=0).fit(X)
    for ours in reference.seeded_kmeans(X, y, False), reference.cop_kmeans(X, start, [], []):
        np.testing.assert_array_equal(ours[0], theirs.labels_)
        np.testing.assert_allclose(ours[1], theirs.cluster_centers_)


def test_graph(problem):
    X, _ = problem
    near = kneighbors_graph(X, 4).toarray()
    theirs = np.maximum(near, near.T) * rbf_kernel(X, gamma=1 / 8)
    np.testing.assert_allclose(reference.knn_affinity_graph(X, 4, 2.0), theirs)


def test_propagation_and_spreading(problem):
    X, y = problem
    W = rbf_kernel(X, gamma=0.5) - np.eye(len(X))
    settings = {"gamma": 0.5, "tol": 1e-10, "max_iter": 10_000}
    theirs = LabelPropagation(**settings).fit(X, y).label_distributions_
    np.testing.assert_allclose(reference.harmonic_label_propagation(W, y), theirs, atol=1e-7)
    theirs = LabelSpreading(alpha=0.8, **settings).fit(X, y).label_distributions_
    F = reference.label_spreading(W, y, 0.8)
    np.testing.assert_allclose(F / F.sum(axis=1, keepdims=True), theirs, atol=1e-7)


def test_s3vm_step_follows_the_gradient(problem):
    X, y = problem[0], np.array([1, -1, 1, 0])[problem[1]]
    start = np.array([0.4, -0.3, 0.2])
    slope = approx_fprime(start, lambda p: reference.s3vm_objective(X, y, p[:2], p[2], 2, 0.5))
    ours = np.append(*reference.s3vm_descent(X, y, start[:2], start[2], 2, 0.5, 0.1, 1))
    np.testing.assert_allclose(ours, start - 0.1 * slope, atol=1e-5)


def test_log_likelihood(problem):
    X, y = problem
    priors, means = np.array([0.2, 0.5, 0.3]), seed_means(X, y)
    covs = np.array([np.cov(X[y == c].T) + np.eye(2) for c in range(3)])
    joint = priors * np.array([multivariate_normal(means[c], covs[c]).pdf(X) for c in range(3)]).T
    theirs = sum(np.log(row.sum() if c < 0 else row[c]) for row, c in zip(joint, y, strict=True))
    ours = reference.partly_labelled_log_likelihood(X, y, priors, means, covs)
    assert ours == pytest.approx(theirs)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_where_the_labels_tell_nothing_new():
    """Labels on samples whose class is certain anyway leave plain EM."""
    rng = np.random.default_rng(0)
    X = np.vstack([[[-30.0, 0], [30, 0]], rng.normal(size=(40, 2))])
    priors, means = np.array([0.4, 0.6]), np.array([[-1.0, 0], [1, 0]])
    covs = np.array([np.eye(2)] * 2)
    start = {"weights_init": priors, "means_init": means, "precisions_init": covs}
    theirs = GaussianMixture(2, max_iter=1, reg_covar=0, random_state=0, **start).fit(X)
    ours = reference.partly_labelled_em(X, np.array([0, 1] + [-1] * 40), priors, means, covs, 1)
    for part, name in zip(ours, ["weights_", "means_", "covariances_"], strict=True):
        np.testing.assert_allclose(part, getattr(theirs, name))
