"""The references of chapter 9 against scikit-learn and scipy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, optimize, stats
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist, squareform
from sklearn import decomposition, feature_selection, manifold, neighbors, preprocessing
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import _locally_linear, _t_sne

from reference import ch09_reduction as reference
from tests.hidden.variation import blobs
from tests.public import datasets


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def X(rng):
    return rng.normal(1, 1, (25, 4)) * [1, 2, 0.5, 1.5]


def assert_same_columns(actual, expected):
    """The columns agree up to their signs."""
    assert_allclose(actual * np.sign((actual * expected).sum(axis=0)), expected, atol=1e-6)


def test_filter(rng, X):
    y = rng.normal(size=len(X))
    scores, chosen = reference.correlation_filter(X, y, 2)
    assert_allclose(scores, abs(feature_selection.r_regression(X, y)))
    selector = feature_selection.SelectKBest(feature_selection.f_regression, k=2).fit(X, y)
    assert_array_equal(np.sort(chosen), selector.get_support(indices=True))


def test_explained_variance(X):
    ratios, m = reference.explained_variance(X, 0.85)
    assert_allclose(ratios, decomposition.PCA().fit(X).explained_variance_ratio_)
    assert m == decomposition.PCA(0.85).fit(X).n_components_


def test_pca(X):
    model = decomposition.PCA(3).fit(X[:20])
    variances, Y = reference.pca_project(X[:20], X[20:], 3)
    assert_allclose(variances, model.explained_variance_ * 19 / 20)
    assert_same_columns(Y, model.transform(X[20:]))


def test_lda(rng):
    X, y = blobs(rng, (12, 5, 20, 8), 5)
    model = LinearDiscriminantAnalysis(solver="eigen").fit(X, y)
    assert_same_columns(reference.lda_subspace(X, y, 2), model.scalings_[:, :2])


def test_mds_of_euclidean_distances_is_pca(X):
    expected = decomposition.PCA(2).fit_transform(X)
    assert_same_columns(reference.classical_mds(cdist(X, X), 2), expected)


def test_kernel_centring(X):
    K, rows = (1 + X[:20] @ X[:20].T) ** 2, (1 + X[20:] @ X[:20].T) ** 2
    expected = preprocessing.KernelCenterer().fit(K).transform(rows)
    assert_allclose(reference.centre_kernel_rows(K, rows), expected)


def test_kernel_pca(X):
    expected = decomposition.KernelPCA(3, kernel="rbf", gamma=1 / 18).fit(X[:20]).transform(X[20:])
    assert_same_columns(reference.kernel_pca_project(X[:20], X[20:], 3, 3.0), expected)


@pytest.mark.parametrize("k", [1, 4])
def test_geodesics(X, k):
    paths = shortest_path(neighbors.kneighbors_graph(X, k, mode="distance"), directed=False)
    assert_allclose(reference.geodesic_distances(X, k), np.nan_to_num(paths, posinf=-1))


def test_isomap(X):
    expected = manifold.Isomap(n_neighbors=5, n_components=2).fit_transform(X)
    assert_same_columns(reference.isomap_embedding(X, 5, 2), expected)


def test_lle(X):
    W = reference.lle_weights(X, 6, 0.01)
    assert_allclose(W, _locally_linear.barycenter_kneighbors_graph(X, 6, reg=0.01).toarray())
    model = manifold.LocallyLinearEmbedding(n_neighbors=6, reg=0.01, eigen_solver="dense")
    assert_same_columns(reference.lle_embedding(W, 2), model.fit_transform(X) * np.sqrt(len(X)))


def test_laplacian_eigenmap(X):
    W = np.exp(-cdist(X, X, "sqeuclidean") / 8) - np.eye(len(X))
    D = np.diag(W.sum(axis=1))
    assert_same_columns(reference.laplacian_eigenmap(W, 3), linalg.eigh(D - W, D)[1][:, 1:4])


def test_tsne_affinities(X):
    C, P = reference.tsne_affinities(X, 6.5)
    assert_allclose(np.exp(stats.entropy(C, axis=1)), 6.5)
    expected = _t_sne._joint_probabilities(cdist(X, X, "sqeuclidean"), 6.5, 0)
    assert_allclose(P, squareform(expected), atol=1e-6)


def test_tsne_cost_and_gradient(rng, X):
    P, Y = reference.tsne_affinities(X, 6.5)[1], rng.normal(size=(len(X), 2))
    cost, gradient = reference.tsne_cost_and_gradient(P, Y)
    expected = _t_sne._kl_divergence(Y.ravel(), squareform(P), 1, len(X), 2)
    assert_allclose(cost, expected[0])
    assert_allclose(gradient.ravel(), expected[1])
    slopes = optimize.approx_fprime(
        Y.ravel(), lambda flat: reference.tsne_cost_and_gradient(P, flat.reshape(-1, 2))[0]
    )
    assert_allclose(gradient.ravel(), slopes, atol=1e-6)


def test_digit_map():
    X, y = datasets.digits()
    pca = decomposition.PCA(12, svd_solver="full").fit(X[:200])
    lda = LinearDiscriminantAnalysis(solver="eigen").fit(pca.transform(X[:200]), y[:200])
    expected = lda.transform(pca.transform(X[200:230]))[:, :3]
    assert_same_columns(reference.fisher_digit_map(X[:200], y[:200], X[200:230], 12, 3), expected)
