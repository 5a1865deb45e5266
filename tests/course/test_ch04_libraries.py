"""Chapter 4's references against scipy and scikit-learn."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, stats
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector

from reference import ch04_features as reference
from tests.public import datasets


def scatter(X, y):
    return reference.scatter_matrices([X[y == k] for k in np.unique(y)], np.bincount(y) / len(y))


def trace_criterion(X, y):
    within = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).covariance_
    total = np.atleast_2d(np.cov(X.T, bias=True))
    return linalg.eigvalsh(total - within, within).sum()


def test_distances_agree_with_scipy():
    X, _ = datasets.iris()
    to_set = cdist(X[:1], X[50:], "sqeuclidean").mean()
    assert_allclose(reference.point_to_set_distance(X[0], X[50:]), to_set)
    assert_allclose(reference.within_class_distance(X), pdist(X, "sqeuclidean").mean())


def test_separability_agrees_with_the_t_statistic():
    X, _ = datasets.iris()
    t = stats.ttest_ind(X[50:100], X[100:]).statistic
    assert_allclose(reference.feature_separability(X[50:100], X[100:]), t**2 / 49)


def test_scatter_agrees_with_linear_discriminant_analysis():
    X, y = datasets.wine()
    Sw, Sb = scatter(X, y)
    assert_allclose(Sw, LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).covariance_)
    assert_allclose(Sw + Sb, np.cov(X.T, bias=True))
    eigenvalues = linalg.eigvalsh(Sb[:2, :2], Sw[:2, :2])
    criteria = reference.scatter_criteria(Sw[:2, :2], Sb[:2, :2])
    assert_allclose(criteria, (eigenvalues.prod(), eigenvalues.sum()))


def test_searches_agree_with_scikit_learn():
    X, y = datasets.wine()
    X, everything = X[:, :7], np.arange(len(X))
    best = max(itertools.combinations(range(7), 3), key=lambda s: trace_criterion(X[:, s], y))
    assert reference.best_feature_subset(*scatter(X, y), 3) == list(best)
    selector = SequentialFeatureSelector(
        LinearDiscriminantAnalysis(),
        n_features_to_select=3,
        scoring=lambda _, X, y: trace_criterion(X, y),
        cv=[(everything, everything)],
    )
    chosen = selector.fit(X, y).get_support(indices=True).tolist()
    assert sorted(reference.forward_feature_search(*scatter(X, y), 3)) == chosen


@pytest.mark.parametrize("load, m", [(datasets.iris, 2), (datasets.wine, 3), (datasets.digits, 10)])
def test_kl_agrees_with_pca(load, m):
    X, _ = load()
    X, queries = X[::2], X[1::2]
    pca = PCA(m, svd_solver="full").fit(X)
    basis, Y = reference.kl_transform(X, m)
    signs = np.sign(np.diag(pca.components_ @ basis))
    assert_allclose(basis * signs, pca.components_.T, atol=1e-8)
    assert_allclose(Y * signs, pca.transform(X), atol=1e-6)
    misses = X - pca.inverse_transform(pca.transform(X))
    assert_allclose(reference.kl_truncation_error(X, m), np.mean(np.sum(misses**2, axis=1)))
    rebuilt = pca.inverse_transform(pca.transform(queries))
    assert_allclose(reference.kl_reconstruct(X, queries, m), rebuilt, atol=1e-6)
