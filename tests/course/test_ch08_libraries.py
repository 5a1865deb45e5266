"""The references of chapter 8 against scikit-learn and scipy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import distance
from scipy.stats import multivariate_normal
from sklearn import cluster, metrics, mixture, preprocessing

from reference import ch08_clustering as reference
from tests.hidden.variation import blobs, covariance, distribution
from tests.public import datasets


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def test_scalers(rng):
    X = rng.normal(3, 2, (7, 4))
    X[:, 1] = 0.1
    assert_allclose(reference.standardise_features(X), preprocessing.scale(X), atol=1e-12)
    assert_allclose(reference.min_max_scale(X, -1, 3), preprocessing.minmax_scale(X, (-1, 3)))
    X[2] = 0
    assert_allclose(reference.unit_length_samples(X), preprocessing.normalize(X))


@pytest.mark.parametrize("p", [1, 1.5, 2, 3, np.inf])
def test_minkowski(rng, p):
    A, B = rng.normal(size=(5, 3)), rng.normal(size=(4, 3))
    assert_allclose(reference.minkowski_distances(A, B, p), distance.cdist(A, B, "minkowski", p=p))


def test_similarities(rng):
    a, b = rng.normal(1, 1, (2, 6))
    expected = 1 - distance.cosine(a, b), 1 - distance.correlation(a, b)
    assert_allclose(reference.cosine_and_correlation(a, b), expected)


@pytest.mark.parametrize("steps", [1, 2, 100])
def test_kmeans(rng, steps):
    X, _ = blobs(rng, (20, 12, 15), 3, spread=1)
    model = cluster.KMeans(3, init=X[:3], n_init=1, max_iter=steps, tol=0).fit(X)
    labels, centres, sse = reference.kmeans_loop(X, X[:3], steps)
    assert_array_equal(labels, model.labels_)
    assert_allclose(centres, model.cluster_centers_)
    assert_allclose(sse, model.inertia_)


def test_kmeans_results_are_recognised(rng):
    X, _ = blobs(rng, (20, 12, 15), 3, spread=1)
    labels = cluster.KMeans(3, n_init=1, tol=0, random_state=0).fit_predict(X)
    assert reference.is_kmeans_result(X, labels)
    assert not reference.is_kmeans_result(X, rng.permutation(labels))


def test_plus_plus_picks_in_proportion_to_squared_distance():
    X = np.array([[0.0], [1.0], [2.0], [-3.0]])
    picks = [reference.kmeans_plus_plus(X, np.array([0, u]))[1] for u in (np.arange(14) + 0.5) / 14]
    assert_array_equal(np.bincount(picks), [0, 1, 4, 9])


def test_external_indices(rng):
    labels, truth = rng.integers(3, size=30), rng.integers(4, size=30)
    pairs = metrics.pair_confusion_matrix(truth, labels)
    expected = (
        metrics.rand_score(truth, labels),
        pairs[1, 1] / (pairs.sum() - pairs[0, 0]),
        metrics.fowlkes_mallows_score(truth, labels),
    )
    assert_allclose(reference.pair_counting_indices(labels, truth), expected)


def test_internal_indices(rng):
    X, labels = blobs(rng, (8, 1, 5, 11), 3)
    assert_allclose(reference.silhouette_values(X, labels), metrics.silhouette_samples(X, labels))
    groups = [X[labels == k] for k in range(4)]
    gap = min(distance.cdist(groups[i], groups[j]).min() for i in range(4) for j in range(i))
    width = max(distance.cdist(group, group).max() for group in groups)
    expected = metrics.davies_bouldin_score(X, labels), gap / width
    assert_allclose(reference.davies_bouldin_and_dunn(X, labels), expected, rtol=1e-6)


@pytest.mark.parametrize("eps, min_samples", [(0.5, 3), (0.8, 5), (0.4, 1)])
def test_dbscan(rng, eps, min_samples):
    X, _ = blobs(rng, (30, 20, 25), 2)
    expected = cluster.DBSCAN(eps, min_samples=min_samples).fit_predict(X)
    assert_array_equal(reference.dbscan_labels(X, eps, min_samples), expected)


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
def test_linkage(rng, linkage):
    condensed = distance.pdist(rng.normal(size=(15, 3)))
    expected = hierarchy.linkage(condensed, linkage)
    pairs, heights = reference.agglomerative_merges(distance.squareform(condensed), linkage)
    assert_array_equal(pairs, expected[:, :2])
    assert_allclose(heights, expected[:, 2])


def test_e_step(rng):
    X, weights, means = rng.normal(size=(8, 3)), distribution(rng, 2), rng.normal(size=(2, 3))
    covs = np.array([covariance(rng, 3), 2 * covariance(rng, 3)])
    joint = weights * np.transpose([multivariate_normal(means[k], covs[k]).pdf(X) for k in (0, 1)])
    R, log_likelihood = reference.mixture_e_step(X, weights, means, covs)
    assert_allclose(R, joint / joint.sum(axis=1, keepdims=True))
    assert_allclose(log_likelihood, np.log(joint.sum(axis=1)).sum())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("data", [datasets.iris, datasets.wine])
def test_mixture(data):
    X, _ = data()
    start = X[[0, 70, 140]]
    model = mixture.GaussianMixture(
        3,
        tol=0,
        max_iter=6,
        reg_covar=0.01,
        weights_init=np.full(3, 1 / 3),
        means_init=start,
        precisions_init=np.array([np.eye(X.shape[1])] * 3),
        random_state=0,
    ).fit(X)
    weights, means, covs, history = reference.fit_gaussian_mixture(X, start, 6, 0.01)
    assert_allclose(weights, model.weights_, rtol=1e-6)
    assert_allclose(means, model.means_, rtol=1e-6)
    assert_allclose(covs, model.covariances_, rtol=1e-6, atol=1e-9)
    assert_allclose(history[-1], model.score(X) * len(X))
