"""Hidden cases of chapter 9."""

import numpy as np
import pytest

from exercises.ch09_reduction import (
    centre_kernel_rows,
    classical_mds,
    correlation_filter,
    explained_variance,
    fisher_digit_map,
    geodesic_distances,
    isomap_embedding,
    kernel_pca_project,
    laplacian_eigenmap,
    lda_subspace,
    lle_embedding,
    lle_weights,
    pca_project,
    tsne_affinities,
    tsne_cost_and_gradient,
)
from grader import case_rng, expect
from reference import ch09_reduction as reference
from tests.hidden.variation import blobs, moved, rotation
from tests.public import datasets

pytestmark = pytest.mark.copy_arguments

# Eigenvectors, and the roots of eigenvalues near 0, magnify rounding errors.
EIGEN_ATOL = 1e-5


def distances(X):
    return np.linalg.norm(X[:, None] - X, axis=2)


def cloud(rng, n, d):
    """Samples away from the origin, with unequal variances along tilted axes."""
    return moved(rng, rng.normal(size=(n, d)) * np.geomspace(0.5, 4, d))[0]


def spiral(rng, n):
    """Points along a helix in random order, each nearest to those beside it."""
    t = 0.5 * (np.arange(n) + rng.uniform(-0.1, 0.1, n))
    return moved(rng, np.column_stack([np.cos(t), np.sin(t), 0.3 * t]))[0]


def ring(rng, n):
    """The number of steps between the places of a ring, in random order."""
    places = rng.permutation(n)
    gaps = abs(places[:, None] - places)
    return np.minimum(gaps, n - gaps)


def check_filter(X, y, m):
    """Tied features may be chosen in any order."""
    scores, chosen = correlation_filter(X, y, m)
    expected, best = reference.correlation_filter(X, y, m)
    expect.close(scores, expected, "scores")
    chosen = expect.array(chosen, (m,), "chosen", below=X.shape[1]).astype(int)
    expect.that(len(set(chosen)) == m, "No feature may be chosen twice.")
    expect.close(expected[chosen], expected[best], "the scores of the chosen features")


@pytest.mark.exercise("correlation_filter")
@pytest.mark.parametrize("n, d, m", [(20, 6, 3), (6, 9, 4), (12, 5, 5), (15, 4, 1)])
def test_filter_fresh(n, d, m):
    """Random features on unequal scales, correlated with the target in both directions."""
    rng = case_rng()
    X = cloud(rng, n, d)
    y = X @ rng.normal(size=d) + rng.normal(size=n)
    check_filter(X * rng.permutation(np.geomspace(0.01, 10, d)), y, m)


@pytest.mark.exercise("correlation_filter", edge="a constant feature")
def test_filter_constant():
    """One feature is constant."""
    rng = case_rng()
    X = cloud(rng, 8, 5)
    X[:, rng.integers(5)] = rng.integers(1, 9)
    check_filter(X, rng.permutation(8) % 2, 3)


@pytest.mark.exercise("correlation_filter", edge="tied features")
def test_filter_ties():
    """Each feature has a twin with the same score."""
    rng = case_rng()
    X = cloud(rng, 10, 3)
    check_filter(np.hstack([X, -2 * X]), rng.normal(size=10), 3)


def check_variance(X, share):
    expected = reference.explained_variance(X, share)
    expect.close(explained_variance(X, share), expected, ("ratios", "m"))


@pytest.mark.exercise("explained_variance")
@pytest.mark.parametrize("n, d, share", [(30, 5, 0.8), (20, 8, 0.95), (9, 3, 0.3), (40, 4, 0.999)])
def test_variance_fresh(n, d, share):
    """Random samples and several shares."""
    check_variance(cloud(case_rng(), n, d), share)


@pytest.mark.exercise("explained_variance")
def test_variance_wine():
    """Some of the wines, whose features have very different scales."""
    check_variance(case_rng().permutation(datasets.wine()[0])[:40, :6], 0.99)


@pytest.mark.exercise("explained_variance", edge="fewer samples than features")
def test_variance_wide():
    """Fewer samples than features."""
    check_variance(cloud(case_rng(), 4, 7), 0.9)


def check_pca(X, queries, m):
    variances, Y = pca_project(X, queries, m)
    expected = reference.pca_project(X, queries, m)
    expect.close(variances, expected[0], "variances")
    expect.up_to_sign(Y, expected[1], "Y", atol=EIGEN_ATOL)


@pytest.mark.exercise("pca_project")
@pytest.mark.parametrize(
    "n, q, d, m", [(20, 6, 5, 2), (12, 4, 4, 4), (9, 5, 3, 1), (25, 7, 6, 3), (10, 1, 4, 2)]
)
def test_pca_fresh(n, q, d, m):
    """Random samples and queries."""
    rng = case_rng()
    check_pca(cloud(rng, n, d), cloud(rng, q, d), m)


@pytest.mark.exercise("pca_project", edge="fewer samples than features")
def test_pca_wide():
    """Fewer samples than features."""
    rng = case_rng()
    check_pca(cloud(rng, 5, 9), cloud(rng, 3, 9), 2)


def check_lda(X, y, m):
    expected = reference.lda_subspace(X, y, m)
    expect.same_subspace(lda_subspace(X, y, m), expected, "W", atol=EIGEN_ATOL)


def stretched_classes(rng, sizes, d):
    X, y = blobs(rng, sizes, d, spread=2.0)
    return X * np.geomspace(0.4, 3, d) @ rotation(rng, d) + rng.uniform(-5, 5, d), y


@pytest.mark.exercise("lda_subspace")
@pytest.mark.parametrize(
    "sizes, d, m",
    [((12, 7), 3, 1), ((15, 5, 9), 4, 1), ((6, 14, 9), 5, 2), ((5, 12, 8, 16, 6), 3, 2)],
)
def test_lda_fresh(sizes, d, m):
    """Random classes of unequal sizes."""
    check_lda(*stretched_classes(case_rng(), sizes, d), m)


@pytest.mark.exercise("lda_subspace")
def test_lda_wine():
    """Some of the wines."""
    X, y = datasets.wine()
    rows = case_rng().permutation(len(X))[:70]
    check_lda(X[rows, :7], y[rows], 2)


@pytest.mark.exercise("lda_subspace", edge="a class of one sample")
def test_lda_single():
    """One class has a single sample."""
    check_lda(*stretched_classes(case_rng(), (9, 1, 12, 6), 4), 2)


def check_mds(D, m):
    expect.up_to_rotation(classical_mds(D, m), reference.classical_mds(D, m), "Y", atol=EIGEN_ATOL)


@pytest.mark.exercise("classical_mds")
@pytest.mark.parametrize("n, d, m", [(8, 2, 2), (10, 5, 2), (6, 3, 1), (7, 6, 4)])
def test_mds_fresh(n, d, m):
    """Distances between random samples."""
    check_mds(distances(cloud(case_rng(), n, d)), m)


@pytest.mark.exercise("classical_mds", edge="eigenvalues that are not positive")
def test_mds_spare_dimensions():
    """More dimensions than the samples need."""
    check_mds(distances(cloud(case_rng(), 6, 2)), 5)


@pytest.mark.exercise("classical_mds", edge="eigenvalues that are not positive")
@pytest.mark.parametrize("m", [3, 5])
def test_mds_not_euclidean(m):
    """Distances that fit no Euclidean space."""
    rng = case_rng()
    check_mds(ring(rng, 6) * rng.uniform(0.5, 2), m)


def check_centred(features, queries):
    """The right answer comes from centring the features themselves."""
    answer = centre_kernel_rows(features @ features.T, queries @ features.T)
    mean = features.mean(axis=0)
    expect.close(answer, (queries - mean) @ (features - mean).T, "centred rows")


@pytest.mark.exercise("centre_kernel_rows")
@pytest.mark.parametrize("n, q", [(7, 3), (4, 9), (5, 5), (6, 1)])
def test_centre_fresh(n, q):
    """Random training samples and queries."""
    rng = case_rng()
    check_centred(cloud(rng, n, 4), cloud(rng, q, 4))


@pytest.mark.exercise("centre_kernel_rows")
def test_centre_training_kernel():
    """The queries are the training samples."""
    features = cloud(case_rng(), 6, 8)
    check_centred(features, features)


@pytest.mark.exercise("centre_kernel_rows", edge="integer data")
def test_centre_integers():
    """Integer kernel values."""
    rng = case_rng()
    check_centred(rng.integers(0, 9, (7, 3)), rng.integers(0, 9, (4, 3)))


def check_kernel_pca(*args):
    expected = reference.kernel_pca_project(*args)
    expect.up_to_sign(kernel_pca_project(*args), expected, "Y", atol=EIGEN_ATOL)


@pytest.mark.exercise("kernel_pca_project")
@pytest.mark.parametrize(
    "n, q, d, m", [(12, 5, 2, 2), (8, 11, 3, 3), (15, 4, 1, 1), (9, 9, 4, 2), (10, 1, 2, 3)]
)
def test_kernel_pca_fresh(n, q, d, m):
    """Random samples, queries and widths."""
    rng = case_rng()
    check_kernel_pca(rng.normal(size=(n, d)), rng.normal(size=(q, d)), m, rng.uniform(1.2, 1.9))


@pytest.mark.exercise("kernel_pca_project")
def test_kernel_pca_training():
    """The queries are the training samples."""
    X = spiral(case_rng(), 14)
    check_kernel_pca(X, X, 3, 0.8)


def check_geodesic(X, k):
    expect.close(geodesic_distances(X, k), reference.geodesic_distances(X, k), "path lengths")


def linking_k(X, k):
    """The least number of neighbours, from k up, that links all the samples."""
    while reference.geodesic_distances(X, k).min() < 0:
        k += 1
    return k


@pytest.mark.exercise("geodesic_distances")
@pytest.mark.parametrize("n, d, k", [(14, 2, 3), (18, 4, 2), (10, 3, 4), (5, 2, 4)])
def test_geodesic_fresh(n, d, k):
    """Random samples."""
    X = cloud(case_rng(), n, d)
    check_geodesic(X, linking_k(X, k))


@pytest.mark.exercise("geodesic_distances")
def test_geodesic_spiral():
    """A curve, along which paths have many edges."""
    check_geodesic(spiral(case_rng(), 22), 2)


@pytest.mark.exercise("geodesic_distances", edge="samples that no path links")
def test_geodesic_islands():
    """Groups that lie far apart."""
    X, groups = blobs(case_rng(), (6, 4, 5), 2, spread=0)
    check_geodesic(X + 30 * groups[:, None], 2)


def check_isomap(X, k, m):
    expected = reference.isomap_embedding(X, k, m)
    expect.up_to_rotation(isomap_embedding(X, k, m), expected, "Y", atol=EIGEN_ATOL)


@pytest.mark.exercise("isomap_embedding")
@pytest.mark.parametrize("n, d, k, m", [(14, 3, 4, 2), (18, 5, 4, 3), (9, 2, 2, 1), (7, 4, 6, 2)])
def test_isomap_fresh(n, d, k, m):
    """Random samples."""
    X = case_rng().normal(size=(n, d))
    check_isomap(X, linking_k(X, k), m)


@pytest.mark.exercise("isomap_embedding")
def test_isomap_spiral():
    """A curve is unfolded into a line."""
    check_isomap(spiral(case_rng(), 20), 2, 1)


@pytest.mark.exercise("isomap_embedding")
def test_isomap_sheet():
    """A bent surface is unfolded into a plane."""
    rng = case_rng()
    along, across = np.indices((7, 3)).reshape(2, -1) + rng.uniform(-0.15, 0.15, (2, 21))
    (X,) = moved(
        rng, np.column_stack([1.5 * np.cos(along / 1.5), 1.5 * np.sin(along / 1.5), across])
    )
    check_isomap(X, linking_k(X, 4), 2)


def check_lle_weights(*args):
    expect.close(lle_weights(*args), reference.lle_weights(*args), "W")


@pytest.mark.exercise("lle_weights")
@pytest.mark.parametrize("n, d, k, reg", [(10, 5, 3, 0.001), (14, 3, 2, 0.1), (6, 8, 5, 0.01)])
def test_lle_weights_fresh(n, d, k, reg):
    """Random samples."""
    check_lle_weights(cloud(case_rng(), n, d), k, reg)


@pytest.mark.exercise("lle_weights", edge="more neighbours than features")
@pytest.mark.parametrize("n, d, k, reg", [(12, 2, 5, 0.001), (9, 1, 3, 0.05)])
def test_lle_weights_singular(n, d, k, reg):
    """More neighbours than features."""
    check_lle_weights(cloud(case_rng(), n, d), k, reg)


@pytest.mark.exercise("lle_weights", edge="a single neighbour")
def test_lle_weights_one_neighbour():
    """Each sample has one neighbour."""
    check_lle_weights(cloud(case_rng(), 8, 3), 1, 0.01)


def check_lle_embedding(W, m):
    expect.up_to_rotation(lle_embedding(W, m), reference.lle_embedding(W, m), "Y", atol=EIGEN_ATOL)


@pytest.mark.exercise("lle_embedding")
@pytest.mark.parametrize("n, reach, m", [(9, 1, 1), (12, 2, 2), (15, 2, 3), (5, 1, 4)])
def test_lle_embedding_fresh(n, reach, m):
    """Random weights that are not symmetric."""
    rng = case_rng()
    steps = ring(rng, n)
    W = rng.uniform(0.2, 1, (n, n)) * ((steps > 0) & (steps <= reach))
    check_lle_embedding(W / W.sum(axis=1, keepdims=True), m)


@pytest.mark.exercise("lle_embedding", edge="negative weights")
@pytest.mark.parametrize("k, m", [(2, 1), (4, 2)])
def test_lle_embedding_spiral(k, m):
    """The weights of samples along a curve, some of them negative."""
    check_lle_embedding(reference.lle_weights(spiral(case_rng(), 12), k, 0.02), m)


def check_eigenmap(W, m):
    expected = reference.laplacian_eigenmap(W, m)
    expect.up_to_rotation(laplacian_eigenmap(W, m), expected, "Y", atol=EIGEN_ATOL)


@pytest.mark.exercise("laplacian_eigenmap")
@pytest.mark.parametrize("n, d, m", [(10, 2, 2), (14, 3, 3), (7, 2, 1), (9, 4, 5)])
def test_eigenmap_fresh(n, d, m):
    """Weights that fall with the distance between random samples."""
    X = case_rng().uniform(0, 2, (n, d))
    check_eigenmap(np.exp(-(distances(X) ** 2) / 2) - np.eye(n), m)


@pytest.mark.exercise("laplacian_eigenmap", edge="integer data")
def test_eigenmap_integers():
    """A chain with integer weights."""
    rng = case_rng()
    # The eigenvalues of a chain are never repeated, whatever its weights.
    links, order = np.diag(rng.integers(2, 10, 7), 1), rng.permutation(8)
    check_eigenmap((links + links.T)[order][:, order], 2)


@pytest.mark.exercise("laplacian_eigenmap", edge="equal eigenvalues")
def test_eigenmap_ring():
    """A graph whose two smallest useful eigenvalues are equal."""
    rng = case_rng()
    check_eigenmap((ring(rng, 9) == 1) * rng.uniform(2, 4), 2)


def check_affinities(X, perplexity):
    expected = reference.tsne_affinities(X, perplexity)
    expect.close(tsne_affinities(X, perplexity), expected, ("C", "P"), atol=1e-4)


# A whole perplexity could be met by a wide range of σ, where that many neighbours are equally near.
@pytest.mark.exercise("tsne_affinities")
@pytest.mark.parametrize("n, d, perplexity", [(10, 3, 3.5), (12, 5, 6.5), (6, 2, 2.5)])
def test_affinities_fresh(n, d, perplexity):
    """Random samples."""
    check_affinities(cloud(case_rng(), n, d), perplexity)


@pytest.mark.exercise("tsne_affinities", edge="very small or very large distances")
@pytest.mark.parametrize("scale", [0.02, 100], ids=["small", "large"])
def test_affinities_scales(scale):
    """Samples on a very small or a very large scale."""
    check_affinities(scale * case_rng().normal(size=(9, 4)), 4.5)


@pytest.mark.exercise("tsne_affinities", edge="an outlier")
def test_affinities_outlier():
    """One sample lies very far from the rest."""
    rng = case_rng()
    X = rng.normal(size=(9, 3))
    X[rng.integers(9)] += 3000
    check_affinities(X, 3.5)


def affinities(weights):
    upper = np.triu(weights, 1)
    return (upper + upper.T) / (2 * upper.sum())


def check_tsne(P, Y):
    expected = reference.tsne_cost_and_gradient(P, Y)
    expect.close(tsne_cost_and_gradient(P, Y), expected, ("cost", "gradient"))


@pytest.mark.exercise("tsne_cost_and_gradient")
@pytest.mark.parametrize("n, m", [(8, 2), (5, 3), (11, 1), (4, 4)])
def test_tsne_fresh(n, m):
    """Random affinities and maps."""
    rng = case_rng()
    check_tsne(affinities(rng.uniform(0.1, 1, (n, n))), rng.normal(size=(n, m)))


@pytest.mark.exercise("tsne_cost_and_gradient", edge="zeros in P")
def test_tsne_zeros():
    """Most pairs have the affinity 0."""
    rng = case_rng()
    check_tsne(affinities(rng.uniform(0.1, 1, (7, 7)) * (ring(rng, 7) == 1)), cloud(rng, 7, 2))


@pytest.mark.exercise("tsne_cost_and_gradient", edge="points that coincide")
def test_tsne_coinciding():
    """Some points of the map coincide."""
    rng = case_rng()
    Y = rng.normal(size=(4, 2))[[0, 1, 2, 0, 3, 2]]
    check_tsne(affinities(rng.uniform(0.1, 1, (6, 6))), Y)


@pytest.mark.exercise("fisher_digit_map")
@pytest.mark.parametrize(
    "sizes, q, n_components, m",
    [
        ((14, 9), 5, 4, 1),
        ((8, 15, 11), 7, 6, 2),
        ((20, 12, 25, 16), 9, 10, 2),
        ((9, 14, 7, 12, 10), 6, 8, 3),
        ((6, 11, 8, 13), 1, 5, 2),
        ((7, 5, 9, 6, 8, 10), 8, 3, 3),
    ],
)
def test_digit_map(sizes, q, n_components, m):
    """Random choices of digits, in classes of unequal sizes."""
    rng = case_rng()
    images, digits = datasets.digits()
    pools = [np.flatnonzero(digits == digit) for digit in rng.permutation(10)[: len(sizes)]]
    rows = np.concatenate([rng.permutation(pool)[:n] for pool, n in zip(pools, sizes, strict=True)])
    y, order = np.repeat(np.arange(len(sizes)), sizes), rng.permutation(len(rows))
    args = images[rows[order]], y[order], images[rng.choice(len(images), q)], n_components, m
    expected = reference.fisher_digit_map(*args)
    expect.up_to_rotation(fisher_digit_map(*args), expected, "Y", atol=EIGEN_ATOL)
