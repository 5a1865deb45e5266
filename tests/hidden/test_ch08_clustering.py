"""Hidden cases of chapter 8."""

from itertools import combinations

import numpy as np
import pytest

from exercises.ch08_clustering import (
    agglomerative_merges,
    cosine_and_correlation,
    davies_bouldin_and_dunn,
    dbscan_labels,
    fit_gaussian_mixture,
    is_kmeans_result,
    kmeans_loop,
    kmeans_plus_plus,
    kmeans_step,
    min_max_scale,
    minkowski_distances,
    mixture_e_step,
    mixture_m_step,
    pair_counting_indices,
    silhouette_values,
    standardise_features,
    unit_length_samples,
)
from grader import case_rng, expect
from reference import ch08_clustering as reference
from tests.hidden.variation import blobs, covariance, distribution, moved, rotation
from tests.public import datasets
from tests.public.ch08_clustering_data import (
    FEATURE,
    PAIR,
    TEN_POINTS,
    THREE_CENTRES,
    shape,
    two_clusterings,
)

pytestmark = pytest.mark.copy_arguments

TABLE_SHAPES = [(9, 4), (3, 7), (5, 5)]
CLUSTER_SIZES = [((7, 4), 3), ((9, 3, 6), 2), ((4, 8, 3, 5), 5), ((5, 2, 6), 1)]
LINKAGES = {"single": np.min, "complete": np.max, "average": np.mean}


def distances(A, B):
    return np.linalg.norm(A[:, None] - B, axis=2)


def table(rng, n, d):
    """Features with unequal means and scales."""
    return (rng.normal(size=(n, d)) + rng.uniform(-3, 3, d)) * rng.uniform(0.2, 20, d)


def whole_table(rng, n, d):
    """Integers of both signs, none repeated."""
    return rng.choice(np.arange(-40, 41), (n, d), replace=False)


def with_constant_feature(rng):
    X = table(rng, 8, 3)
    # A whole number, so that its mean and variance are exact however they are summed.
    X[:, rng.integers(3)] = rng.integers(6, 30)
    return X


def relabelled(rng, X, labels):
    """The samples turned, shifted and shuffled, and their clusters renumbered."""
    d, order = X.shape[1], rng.permutation(len(X))
    X = X @ rotation(rng, d) + rng.uniform(-5, 5, d)
    return X[order], rng.permutation(labels.max() + 1)[labels[order]]


def on_grid(rng, *groups):
    """Integer points, mirrored and shifted together, so that exact ties stay exact."""
    signs, shift = rng.choice([-1, 1], 2), rng.integers(-20, 21, 2)
    return [np.array(group) * signs + shift for group in groups]


def check_standardised(X):
    expect.close(standardise_features(X), reference.standardise_features(X), "standardised X")


@pytest.mark.exercise("standardise_features")
def test_standardise_example():
    """The worked example, stretched and shuffled."""
    rng = case_rng()
    check_standardised(rng.permutation(FEATURE) * rng.uniform(0.01, 0.1) + rng.normal())


@pytest.mark.exercise("standardise_features")
@pytest.mark.parametrize("n, d", TABLE_SHAPES)
def test_standardise_fresh(n, d):
    """Random features on unequal scales."""
    check_standardised(table(case_rng(), n, d))


@pytest.mark.exercise("standardise_features", edge="integer data")
def test_standardise_integers():
    """Integer features."""
    check_standardised(whole_table(case_rng(), 6, 3))


@pytest.mark.exercise("standardise_features", edge="a constant feature")
def test_standardise_constant():
    """One feature is constant."""
    check_standardised(with_constant_feature(case_rng()))


def check_min_max(*args):
    expect.close(min_max_scale(*args), reference.min_max_scale(*args), "scaled X")


@pytest.mark.exercise("min_max_scale")
def test_min_max_example():
    """The worked example, stretched and shuffled."""
    rng = case_rng()
    check_min_max(rng.permutation(FEATURE) * rng.uniform(-0.1, -0.02) + rng.normal())


@pytest.mark.exercise("min_max_scale")
@pytest.mark.parametrize("n, d", TABLE_SHAPES)
def test_min_max_fresh(n, d):
    """Random features and a random interval."""
    rng = case_rng()
    check_min_max(table(rng, n, d), rng.uniform(-4, -1), rng.uniform(2, 5))


@pytest.mark.exercise("min_max_scale", edge="integer data")
def test_min_max_integers():
    """Integer features."""
    check_min_max(whole_table(case_rng(), 6, 3))


@pytest.mark.exercise("min_max_scale", edge="a constant feature")
def test_min_max_constant():
    """One feature is constant."""
    rng = case_rng()
    check_min_max(with_constant_feature(rng), rng.uniform(1, 2), rng.uniform(3, 5))


def check_unit_length(X):
    expect.close(unit_length_samples(X), reference.unit_length_samples(X), "scaled X")


@pytest.mark.exercise("unit_length_samples")
@pytest.mark.parametrize("n, d, scale", [(9, 4, 1), (3, 7, 0.01), (5, 5, 1), (1, 3, 10)])
def test_unit_length_fresh(n, d, scale):
    """Random samples, long and short."""
    check_unit_length(scale * case_rng().normal(size=(n, d)))


@pytest.mark.exercise("unit_length_samples", edge="integer data")
def test_unit_length_integers():
    """Integer samples."""
    check_unit_length(whole_table(case_rng(), 4, 3))


@pytest.mark.exercise("unit_length_samples", edge="a sample of all zeros")
def test_unit_length_zero():
    """One sample is all zeros, and another only sums to zero."""
    rng = case_rng()
    check_unit_length(rng.permutation(np.vstack([table(rng, 3, 3), [0, 0, 0], [2, 0, -2]])))


def check_similarity(a, b):
    expected = reference.cosine_and_correlation(a, b)
    expect.close(cosine_and_correlation(a, b), expected, ("cosine", "correlation"))


@pytest.mark.exercise("cosine_and_correlation")
def test_similarity_example():
    """The worked example, with each vector shifted."""
    rng = case_rng()
    check_similarity(*(vector + rng.uniform(-5, 5) for vector in PAIR))


@pytest.mark.exercise("cosine_and_correlation")
@pytest.mark.parametrize("d, slope", [(4, 1), (9, -2), (30, 0.5), (6, -0.5)])
def test_similarity_fresh(d, slope):
    """Random vectors, in similar and in opposite directions."""
    rng = case_rng()
    a = rng.normal(2, 2, d)
    check_similarity(a, slope * a + rng.normal(size=d))


@pytest.mark.exercise("cosine_and_correlation", edge="integer data")
def test_similarity_integers():
    """Integer vectors."""
    check_similarity(*whole_table(case_rng(), 2, 7))


def check_minkowski(A, B, p):
    expect.close(minkowski_distances(A, B, p), reference.minkowski_distances(A, B, p), "distances")


@pytest.mark.exercise("minkowski_distances")
def test_minkowski_example():
    """The worked example, rotated and shifted."""
    check_minkowski(*moved(case_rng(), PAIR[0][None], PAIR[1][None]), 1)


@pytest.mark.exercise("minkowski_distances")
@pytest.mark.parametrize("n, q, d, p", [(5, 3, 4, 1), (4, 4, 3, 2), (2, 6, 5, 3), (6, 2, 3, 1.5)])
def test_minkowski_fresh(n, q, d, p):
    """Random points and several values of p."""
    rng = case_rng()
    check_minkowski(table(rng, n, d), table(rng, q, d), p)


@pytest.mark.exercise("minkowski_distances", edge="integer data")
def test_minkowski_integers():
    """Integer points."""
    rng = case_rng()
    check_minkowski(whole_table(rng, 3, 4), whole_table(rng, 5, 4), 2.5)


@pytest.mark.exercise("minkowski_distances", edge="p = inf")
def test_minkowski_infinite():
    """The limit of large p."""
    rng = case_rng()
    check_minkowski(table(rng, 4, 3), table(rng, 5, 3), np.inf)


def check_step(X, centres):
    """Any nearest centre will do, and the new centres must follow from the answer's own labels."""
    labels, new_centers = kmeans_step(X, centres)
    labels = expect.array(labels, (len(X),), "labels", below=len(centres)).astype(int)
    gaps = distances(X, centres)
    nearest = gaps[np.arange(len(X)), labels] <= gaps.min(axis=1) + 1e-9
    expect.equal(labels, np.where(nearest, labels, gaps.argmin(axis=1)), "labels")
    means = [X[labels == k].mean(axis=0) if k in labels else old for k, old in enumerate(centres)]
    expect.close(new_centers, np.array(means), "new_centers")


def fresh_start(rng, sizes, d):
    """Overlapping clusters, and a centre near one sample for each."""
    X, _ = blobs(rng, sizes, d, spread=1.5)
    return X, X[: len(sizes)] + rng.normal(scale=0.01, size=(len(sizes), d))


def with_far_centre(rng):
    X, centres = fresh_start(rng, (6, 9), 3)
    return X, np.insert(centres, rng.integers(2), rng.uniform(40, 60, 3), axis=0)


@pytest.mark.exercise("kmeans_step")
def test_step_homework():
    """Homework 2, rotated, shifted and shuffled."""
    check_step(*moved(case_rng(), TEN_POINTS, THREE_CENTRES))


@pytest.mark.exercise("kmeans_step")
@pytest.mark.parametrize("sizes, d", [*CLUSTER_SIZES, ((6,), 2)])
def test_step_fresh(sizes, d):
    """Random clusters of unequal sizes."""
    check_step(*fresh_start(case_rng(), sizes, d))


@pytest.mark.exercise("kmeans_step", edge="integer data")
def test_step_integers():
    """Integer samples and centres."""
    X = whole_table(case_rng(), 17, 4)
    check_step(X, X[:3])


@pytest.mark.exercise("kmeans_step", edge="an empty cluster")
def test_step_empty():
    """One centre attracts no sample."""
    check_step(*with_far_centre(case_rng()))


@pytest.mark.exercise("kmeans_step", edge="equally near centres")
def test_step_tie():
    """Some samples are equally near to two centres."""
    X, centres = on_grid(case_rng(), [[-1, 0], [2, 1], [2, -4], [5, 1], [6, 0]], [[0, 0], [4, 0]])
    check_step(X.astype(float), centres.astype(float))


def check_verdicts(questions):
    expected = [reference.is_kmeans_result(*question) for question in questions]
    expect.equal([is_kmeans_result(*question) for question in questions], expected, "answers")


@pytest.mark.exercise("is_kmeans_result")
@pytest.mark.parametrize("names", ["AB", "CD", "EF"])
def test_result_homework(names):
    """Homework 1, rotated, shuffled and renumbered."""
    rng = case_rng()
    sets = map(two_clusterings, names)
    check_verdicts([relabelled(rng, X, labels) for X, both in sets for labels in both])


@pytest.mark.exercise("is_kmeans_result")
@pytest.mark.parametrize("sizes, d", [((14, 9), 3), ((12, 7, 9), 2), ((8, 9, 7, 10), 4)])
def test_result_fresh(sizes, d):
    """Finished and unfinished runs of k-means, and a partition of scattered samples."""
    X, start = fresh_start(case_rng(), sizes, d)
    runs = [reference.kmeans_loop(X, start, steps)[0] for steps in (1, 2, 100)]
    partitions = [np.unique(labels, return_inverse=True)[1] for labels in runs]
    # Alternate samples along the widest feature, which no straight border can do.
    stripes = np.argsort(np.argsort(X[:, X.std(axis=0).argmax()])) % 2
    check_verdicts([(X, labels) for labels in [*partitions, stripes]])


@pytest.mark.exercise("is_kmeans_result", edge="a sample on a border")
def test_result_border():
    """A sample on a border, and just across it."""
    rng = case_rng()
    sets = on_grid(rng, *([[0, 0], [x, 0], [6, 1], [6, -1]] for x in (4, 5)))
    orders = [0, 0, 1, 1], [1, 1, 0, 0]
    check_verdicts([(X, np.array(labels)) for X in sets for labels in orders])


@pytest.mark.exercise("is_kmeans_result")
def test_result_small_clusters():
    """One cluster in all, a cluster of one sample, and a stable partition that is not the best."""
    (X,) = on_grid(case_rng(), [[0, 0], [0, 2], [10, 0], [10, 2]])
    partitions = [0, 0, 0, 0], [0, 1, 1, 1], [0, 1, 0, 1], [0, 1, 2, 2]
    check_verdicts([(X, np.array(labels)) for labels in partitions])


def check_plus_plus(X, draws):
    expect.equal(kmeans_plus_plus(X, draws), reference.kmeans_plus_plus(X, draws), "chosen rows")


@pytest.mark.exercise("kmeans_plus_plus")
@pytest.mark.parametrize("n, d, k", [(30, 2, 5), (25, 4, 6), (40, 1, 4), (7, 3, 7)])
def test_plus_plus_fresh(n, d, k):
    """Random samples and draws."""
    rng = case_rng()
    check_plus_plus(table(rng, n, d), rng.random(k))


@pytest.mark.exercise("kmeans_plus_plus", edge="repeated samples")
def test_plus_plus_repeats():
    """Each sample occurs several times."""
    rng = case_rng()
    check_plus_plus(rng.permutation(np.repeat(table(rng, 5, 2), 3, axis=0)), rng.random(5))


@pytest.mark.exercise("kmeans_plus_plus", edge="a draw of 0")
def test_plus_plus_zero():
    """Some draws are exactly 0."""
    rng = case_rng()
    check_plus_plus(table(rng, 12, 3), rng.random(5) * [0, 1, 0, 1, 0])


def check_loop(*args):
    expected = reference.kmeans_loop(*args)
    expect.close(kmeans_loop(*args), expected, ("labels", "final_centres", "sse"))


def slow_start(rng):
    """Evenly spread samples with every centre at one end, which takes many steps to mend."""
    X = np.column_stack([np.arange(60) + rng.random(60), rng.normal(size=60)])
    return moved(rng, X, X[:4])


@pytest.mark.exercise("kmeans_loop")
def test_loop_homework():
    """Homework 2, rotated, shifted and shuffled."""
    check_loop(*moved(case_rng(), TEN_POINTS, THREE_CENTRES))


@pytest.mark.exercise("kmeans_loop")
@pytest.mark.parametrize("sizes, d", CLUSTER_SIZES[1:])
def test_loop_fresh(sizes, d):
    """Random clusters of unequal sizes."""
    check_loop(*fresh_start(case_rng(), sizes, d))


@pytest.mark.exercise("kmeans_loop")
def test_loop_slow():
    """A poor start that needs many steps."""
    check_loop(*slow_start(case_rng()))


@pytest.mark.exercise("kmeans_loop", edge="running out of steps")
def test_loop_cut_short():
    """The steps run out before the centres stand still."""
    check_loop(*slow_start(case_rng()), 3)


@pytest.mark.exercise("kmeans_loop", edge="an empty cluster")
def test_loop_empty():
    """One centre never attracts a sample."""
    check_loop(*with_far_centre(case_rng()))


@pytest.mark.exercise("kmeans_loop", edge="integer data with equally near centres")
def test_loop_tie():
    """Integer data in which a tie decides the result."""
    check_loop(*on_grid(case_rng(), [[-1, 0], [2, 1], [5, 1], [6, 0]], [[0, 0], [4, 0]]))


def check_pairs(labels, truth):
    expected = reference.pair_counting_indices(labels, truth)
    expect.close(pair_counting_indices(labels, truth), expected, ("rand", "jaccard", "fm"))


@pytest.mark.exercise("pair_counting_indices")
@pytest.mark.parametrize("n, k, classes", [(12, 2, 3), (30, 5, 2), (21, 3, 3), (40, 4, 6)])
def test_pairs_fresh(n, k, classes):
    """Random partitions that partly agree."""
    rng = case_rng()
    truth = rng.permutation(n) % classes
    check_pairs(np.where(rng.random(n) < 0.5, truth % k, rng.integers(k, size=n)), truth)


@pytest.mark.exercise("pair_counting_indices", edge="labels that do not count from 0")
def test_pairs_any_numbers():
    """Negative and large labels."""
    rng = case_rng()
    check_pairs(rng.choice([-1, 4, 90], 20), rng.choice([-7, 2, 3, 11], 20))


@pytest.mark.exercise("pair_counting_indices", edge="no pair together in both partitions")
def test_pairs_none_shared():
    """Partitions that share no pair, one of them all single samples."""
    rng = case_rng()
    order = rng.permutation(rng.integers(8, 15))
    check_pairs(order % 3, order // 3)
    check_pairs(order % 2, order)


def check_internal(X, labels):
    expected = reference.davies_bouldin_and_dunn(X, labels)
    expect.close(davies_bouldin_and_dunn(X, labels), expected, ("davies_bouldin", "dunn"))


@pytest.mark.exercise("davies_bouldin_and_dunn")
@pytest.mark.parametrize("sizes, d", CLUSTER_SIZES)
def test_internal_fresh(sizes, d):
    """Random clusters of unequal sizes."""
    check_internal(*blobs(case_rng(), sizes, d))


@pytest.mark.exercise("davies_bouldin_and_dunn")
def test_internal_homework():
    """A data set of homework 1, rotated and renumbered."""
    check_internal(*relabelled(case_rng(), *shape("C")))


@pytest.mark.exercise("davies_bouldin_and_dunn", edge="a cluster of one sample")
def test_internal_single():
    """One cluster has a single sample."""
    check_internal(*blobs(case_rng(), (5, 1, 4), 3))


def check_silhouette(X, labels):
    expected = reference.silhouette_values(X, labels)
    expect.close(silhouette_values(X, labels), expected, "silhouette values")


@pytest.mark.exercise("silhouette_values")
@pytest.mark.parametrize("sizes, d", CLUSTER_SIZES)
def test_silhouette_fresh(sizes, d):
    """Random clusters of unequal sizes."""
    check_silhouette(*blobs(case_rng(), sizes, d))


@pytest.mark.exercise("silhouette_values")
def test_silhouette_poor():
    """A poor clustering, with negative values."""
    check_silhouette(*blobs(case_rng(), (6, 4, 7), 2, spread=0.1))


@pytest.mark.exercise("silhouette_values", edge="a cluster of one sample")
def test_silhouette_single():
    """One cluster has a single sample."""
    check_silhouette(*blobs(case_rng(), (5, 1, 4), 3))


def check_dbscan(X, eps, min_samples):
    """A border sample may side with any of its core neighbours."""
    labels = expect.array(dbscan_labels(X, eps, min_samples), (len(X),), "labels")
    expected = reference.dbscan_labels(X, eps, min_samples).copy()
    near = distances(X, X) <= eps
    core = near.sum(axis=1) >= min_samples
    for border, neighbour in np.argwhere(near & core & ~core[:, None]):
        if labels[border] == labels[neighbour]:
            expected[border] = expected[neighbour]
    expect.same_partition(labels, expected, "labels", noise=-1)


@pytest.mark.exercise("dbscan_labels")
@pytest.mark.parametrize("name", ["A", "F"], ids=["ring", "crescents"])
def test_dbscan_homework(name):
    """Homework 1 with outliers, rotated and shuffled."""
    rng = case_rng()
    (X,) = moved(rng, np.vstack([shape(name)[0], [[-4, -4], [7, 4.5], [7.5, 4.5]]]))
    check_dbscan(X, 1.3, 3)


@pytest.mark.exercise("dbscan_labels")
@pytest.mark.parametrize("d, eps, min_samples", [(2, 0.7, 4), (3, 1.2, 5), (1, 0.2, 3)])
def test_dbscan_fresh(d, eps, min_samples):
    """Random clusters with thin edges."""
    X, groups = blobs(case_rng(), (22, 14, 18), d, spread=0)
    check_dbscan(X + 6 * groups[:, None], eps, min_samples)


@pytest.mark.exercise("dbscan_labels", edge="neighbours at exactly eps")
def test_dbscan_exact_distance():
    """Integer points, with neighbours at exactly eps."""
    rng = case_rng()
    (X,) = on_grid(rng, [[0, 0], [3, 4], [8, 4], [12, 8], [20, 0], [20, 5], [21, 1], [20, 10]])
    check_dbscan(rng.permutation(X), 5.0, 3)


@pytest.mark.exercise("dbscan_labels", edge="a border sample between two clusters")
def test_dbscan_shared_border():
    """One sample touches two clusters, and must not join them into one."""
    side = np.array([[0.9, 0], [1.5, 0.2], [1.6, -0.2], [1.7, 0]])
    (X,) = moved(case_rng(), np.vstack([side, -side, [[0, 0], [0, 5]]]))
    check_dbscan(X, 1.0, 4)


@pytest.mark.exercise("dbscan_labels", edge="no noise, or only noise")
def test_dbscan_extremes():
    """Every sample is core, and then none is."""
    (X,) = moved(case_rng(), [[0, 0], [0.5, 0], [1, 0], [4, 4], [8, 0], [8, 0.5]])
    check_dbscan(X, 0.6, 1)
    check_dbscan(X, 0.6, 4)


def check_merges(D, linkage):
    """Replay the answer's merges: each must join a nearest pair of the clusters then left."""
    n = len(D)
    pairs, heights = agglomerative_merges(D, linkage)
    pairs = expect.array(pairs, (n - 1, 2), "pairs", below=2 * n - 2).astype(int)
    members, true_heights = {i: [i] for i in range(n)}, []
    for name, (i, j) in enumerate(np.sort(pairs).tolist(), start=n):
        gaps = {
            (a, b): LINKAGES[linkage](D[members[a]][:, members[b]])
            for a, b in combinations(members, 2)
        }
        expect.that((i, j) in gaps, "Each merge must join two clusters that exist at that time.")
        expect.optimal(gaps[i, j], min(gaps.values()), "the distance between two merged clusters")
        members[name] = members.pop(i) + members.pop(j)
        true_heights.append(gaps[i, j])
    expect.close(heights, np.array(true_heights), "heights")


@pytest.mark.exercise("agglomerative_merges")
@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("sizes, d", [((5, 3), 2), ((2, 5, 3), 4)])
def test_merges_fresh(sizes, d, linkage):
    """Distances between random samples."""
    X, _ = blobs(case_rng(), sizes, d)
    check_merges(distances(X, X), linkage)


@pytest.mark.exercise("agglomerative_merges", edge="tied integer distances")
def test_merges_ties():
    """Integer distances with many ties, under each linkage."""
    upper = np.triu(case_rng().integers(3, 7, (6, 6)), 1)
    for linkage in LINKAGES:
        check_merges(upper + upper.T, linkage)


@pytest.mark.exercise("agglomerative_merges", edge="a distance of 0")
def test_merges_repeated_sample():
    """Two samples coincide."""
    rng = case_rng()
    X = table(rng, 4, 2)[rng.permutation([0, 0, 1, 2, 3])]
    check_merges(distances(X, X), "complete")


@pytest.mark.exercise("agglomerative_merges", edge="only two samples")
def test_merges_two_samples():
    """A single merge."""
    check_merges((1 - np.eye(2)) * case_rng().uniform(2, 9), "average")


def mixture(rng, k, d):
    covs = np.array([covariance(rng, d) * rng.uniform(0.5, 2) for _ in range(k)])
    return distribution(rng, k), rng.normal(size=(k, d)), covs


def check_e_step(*args):
    expect.close(mixture_e_step(*args), reference.mixture_e_step(*args), ("R", "log_likelihood"))


@pytest.mark.exercise("mixture_e_step")
@pytest.mark.parametrize("n, k, d", [(9, 2, 3), (6, 4, 2), (7, 3, 1), (1, 3, 4), (5, 1, 2)])
def test_e_step_fresh(n, k, d):
    """Random samples and mixtures."""
    rng = case_rng()
    check_e_step(rng.normal(size=(n, d)), *mixture(rng, k, d))


@pytest.mark.exercise("mixture_e_step", edge="densities that round to 0")
def test_e_step_far():
    """One sample lies very far from every component."""
    rng = case_rng()
    X = rng.normal(size=(5, 2))
    X[rng.integers(5)] += 150
    check_e_step(X, *mixture(rng, 3, 2))


def check_m_step(X, R):
    expect.close(mixture_m_step(X, R), reference.mixture_m_step(X, R), ("weights", "means", "covs"))


@pytest.mark.exercise("mixture_m_step")
@pytest.mark.parametrize("n, k, d", [(9, 2, 3), (12, 4, 2), (7, 3, 1), (5, 1, 2), (3, 3, 3)])
def test_m_step_fresh(n, k, d):
    """Random samples and responsibilities."""
    rng = case_rng()
    check_m_step(table(rng, n, d), distribution(rng, n, k))


@pytest.mark.exercise("mixture_m_step", edge="a component with less than one sample")
def test_m_step_light_component():
    """One component has a very small share."""
    rng = case_rng()
    R = distribution(rng, 8, 3) * [1, 0.05, 1]
    check_m_step(table(rng, 8, 2), R / R.sum(axis=1, keepdims=True))


def check_fit(X, y, steps, extra_var):
    start = np.array([X[y == k][:3].mean(axis=0) for k in np.unique(y)])
    answer = fit_gaussian_mixture(X, start, steps, extra_var)
    expected = reference.fit_gaussian_mixture(X, start, steps, extra_var)
    expect.close(answer, expected, ("weights", "means", "covs", "history"), atol=1e-6)


def some_of(rng, data, n):
    X, y = data
    rows = rng.permutation(len(X))[:n]
    return X[rows], y[rows]


@pytest.mark.exercise("fit_gaussian_mixture")
@pytest.mark.parametrize("sizes, d, steps", [((14, 8), 3, 1), ((9, 15, 7), 1, 4)])
def test_mixture_fresh(sizes, d, steps):
    """Random overlapping clusters."""
    check_fit(*blobs(case_rng(), sizes, d, spread=1.5), steps, 0.1)


@pytest.mark.exercise("fit_gaussian_mixture")
@pytest.mark.parametrize("n, steps", [(70, 3), (50, 6)])
def test_mixture_iris(n, steps):
    """Some of the irises."""
    check_fit(*some_of(case_rng(), datasets.iris(), n), steps, 0.01)


@pytest.mark.exercise("fit_gaussian_mixture")
def test_mixture_homework():
    """A data set of homework 1 whose clusters differ in width."""
    check_fit(*relabelled(case_rng(), *shape("B")), 5, 0.05)


@pytest.mark.exercise("fit_gaussian_mixture", edge="densities that round to 0")
def test_mixture_wine():
    """Some of the wines, with features on very different scales."""
    X, y = some_of(case_rng(), datasets.wine(), 80)
    check_fit(X[:, [0, 6, 12]], np.minimum(y, 1), 3, 0.01)
