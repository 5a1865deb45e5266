"""Public cases of chapter 8."""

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
from grader import expect, plot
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

TABLE = np.array([[1, 40, -2], [3, 10, -2], [1, 10, -2], [3, 40, -2]])
LINE = np.array([[0.0], [1.0], [5.0], [7.0], [9.0], [20.0]])
SIX_POINTS = np.array([[0, 0], [3, 4], [0, 4], [9, 0], [9, 2], [4, 12]], dtype=float)
SIX_LABELS = np.array([0, 0, 0, 1, 1, 2])
TOWNS = np.array([0, 3, 7, 13, 21, 32])
ROADS = abs(TOWNS[:, None] - TOWNS)
MIXTURE = (
    np.array([0.3, 0.7]),
    np.array([[0.0, 0.0], [2.0, 1.0]]),
    np.array([[[1.0, 0.5], [0.5, 2.0]], [[3.0, -1.0], [-1.0, 1.0]]]),
)
PETALS = datasets.iris()[0][:, 2:]


def clusters(X, labels, centres):
    return [plot.points(X, "cluster", groups=labels), plot.rings(centres, "centres")]


def dendrogram(pairs, heights):
    """The layers of a dendrogram whose leaves stand at their own numbers."""
    leaves = [(i, 0) for i in range(len(pairs) + 1)]
    tops, lines = list(leaves), []
    for (i, j), height in zip(pairs, heights, strict=True):
        left, right = (tops[int(i)][0], height), (tops[int(j)][0], height)
        lines += [(tops[int(i)], left), (left, right), (right, tops[int(j)])]
        tops.append(((left[0] + right[0]) / 2, height))
    return [plot.segments(np.array(lines), "merges"), plot.points(np.array(leaves), "samples")]


def ellipses(means, covs):
    """A curve for each component, two standard deviations from its mean."""
    angles = np.linspace(0, 2 * np.pi, 60)
    circle = 2 * np.array([np.cos(angles), np.sin(angles)])
    return [
        plot.curve(*(mean[:, None] + np.linalg.cholesky(cov) @ circle), f"component {k}")
        for k, (mean, cov) in enumerate(zip(means, covs, strict=True))
    ]


@pytest.mark.exercise("standardise_features", homework="ch08-ex-standardise")
def test_standardise_one_feature():
    """Eight values with mean 5 and standard deviation 2."""
    expected = [[-1.5], [-0.5], [-0.5], [-0.5], [0], [0], [1], [2]]
    expect.close(standardise_features(FEATURE), expected, "standardised X")


@pytest.mark.exercise("standardise_features")
def test_standardise_two_scales():
    """Two features on different scales."""
    expected = [[-1, 1], [1, -1], [-1, -1], [1, 1]]
    expect.close(standardise_features(TABLE[:, :2]), expected, "standardised X")


@pytest.mark.exercise("standardise_features", edge="a constant feature")
def test_standardise_constant():
    """The last feature is constant."""
    expected = [[-1, 1, 0], [1, -1, 0], [-1, -1, 0], [1, 1, 0]]
    expect.close(standardise_features(TABLE), expected, "standardised X")


@pytest.mark.exercise("standardise_features")
def test_standardise_small_scale():
    """Three features, one of which has a small range."""
    X = np.array([[-0.3, 0.011, -1], [0.7, 0.006, -9], [-2.9, 0.017, -19], [1.8, 0.024, 29]])
    expected = [
        [-0.071848, -0.520306, -0.055815],
        [0.502934, -1.2636, -0.502331],
        [-1.566279, 0.371647, -1.060477],
        [1.135193, 1.412259, 1.618622],
    ]
    expect.close(standardise_features(X), expected, "standardised X", atol=1e-6)


@pytest.mark.exercise("min_max_scale", homework="ch08-ex-standardise")
def test_min_max_one_feature():
    """Eight values from 2 to 9."""
    expected = np.array([[0], [2], [2], [2], [3], [3], [5], [7]]) / 7
    expect.close(min_max_scale(FEATURE), expected, "scaled X")


@pytest.mark.exercise("min_max_scale")
def test_min_max_other_interval():
    """Two features, scaled to the interval from -1 to 1."""
    X = np.array([[1.0, 40.0], [5.0, 10.0], [2.0, 25.0]])
    expect.close(min_max_scale(X, -1.0, 1.0), [[-1, 1], [1, -1], [-0.5, 0]], "scaled X")


@pytest.mark.exercise("min_max_scale", edge="a constant feature")
def test_min_max_constant():
    """The last feature is constant."""
    expected = [[2, 5, 2], [5, 2, 2], [2, 2, 2], [5, 5, 2]]
    expect.close(min_max_scale(TABLE, 2.0, 5.0), expected, "scaled X")


@pytest.mark.exercise("min_max_scale")
def test_min_max_small_range():
    """Three features with negative values, one of which has a small range."""
    X = np.array([[-1.3, 0.029, -20], [-2.3, 0.017, -13], [-0.3, 0, 0], [-1.2, 0.005, -7]])
    expected = [[0.5, 3, -2], [-2, 0.931034, -0.25], [3, -2, 3], [0.75, -1.137931, 1.25]]
    expect.close(min_max_scale(X, -2.0, 3.0), expected, "scaled X", atol=1e-6)


@pytest.mark.exercise("unit_length_samples")
def test_unit_length():
    """Samples of lengths 3 and 7."""
    expected = [[1 / 3, -2 / 3, 2 / 3], [2 / 7, 3 / 7, 6 / 7]]
    expect.close(unit_length_samples(np.array([[1, -2, 2], [2, 3, 6]])), expected, "scaled X")


@pytest.mark.exercise("unit_length_samples", edge="a sample of all zeros")
def test_unit_length_zero():
    """The second sample is all zeros."""
    X = np.array([[0.3, 0.4], [0.0, 0.0], [-5.0, 0.0]])
    expect.close(unit_length_samples(X), [[0.6, 0.8], [0, 0], [-1, 0]], "scaled X")


@pytest.mark.exercise("cosine_and_correlation", homework="ch08-ex-similarity")
def test_similarity_pair():
    """The vectors (1, 2, 3) and (2, 6, 4)."""
    expect.close(cosine_and_correlation(*PAIR), (13 / 14, 0.5), ("cosine", "correlation"))


@pytest.mark.exercise("cosine_and_correlation")
def test_similarity_opposed():
    """Vectors at an acute angle, of which one rises as the other falls."""
    answer = cosine_and_correlation(np.array([1.0, 2.0, 2.0]), np.array([7.0, 4.0, 4.0]))
    expect.close(answer, (23 / 27, -1.0), ("cosine", "correlation"))


@pytest.mark.exercise("minkowski_distances", homework="ch08-ex-similarity")
@pytest.mark.parametrize("p, distance", [(1, 6.0), (2, 18**0.5)], ids=["p=1", "p=2"])
def test_minkowski_pair(p, distance):
    """From (1, 2, 3) to (2, 6, 4)."""
    a, b = PAIR
    expect.close(minkowski_distances(a[None], b[None], p), [[distance]], "distances")


@pytest.mark.exercise("minkowski_distances")
def test_minkowski_table():
    """From two points to three, with p = 3."""
    A, B = np.array([[0.0, 0.0], [1.0, 2.0]]), np.array([[1.0, 0.0], [-1.0, 3.0], [1.0, 2.0]])
    expect.close(minkowski_distances(A, B, 3), np.cbrt([[1, 28, 9], [8, 9, 0]]), "distances")


@pytest.mark.exercise("minkowski_distances", edge="p = inf")
def test_minkowski_infinite():
    """With p = inf, the largest difference."""
    A, B = np.array([[0.0, 0.0]]), np.array([[3.0, -4.0], [0.5, 0.25]])
    expect.close(minkowski_distances(A, B, np.inf), [[4, 0.5]], "distances")


@pytest.mark.exercise("minkowski_distances", edge="integer data")
def test_minkowski_fractional_p():
    """Integer points in three dimensions, with p = 1.5."""
    A, B = np.array([[-1, 8, 3], [9, 5, 0], [5, -2, 9]]), np.array([[8, 6, 9], [1, -1, 7]])
    expected = [[12.562372, 11.268831], [9.439131, 14.610134], [9.182097, 5.191402]]
    expect.close(minkowski_distances(A, B, 1.5), expected, "distances", atol=1e-6)


@pytest.mark.exercise("kmeans_step", homework="ch08-hw2")
def test_step_homework():
    """Homework 2: one step on ten points."""
    answer = kmeans_step(TEN_POINTS, THREE_CENTRES)
    expected = (
        np.array([0, 0, 2, 0, 1, 0, 0, 2, 0, 0]),
        np.array([[181 / 35, 111 / 35], [5.5, 4.2], [6.45, 2.95]]),
    )
    plot.compare(
        answer,
        expected,
        lambda step: clusters(TEN_POINTS, *step),
        "The ten points by cluster, and the centres after one step",
        x="x1",
        y="x2",
        equal=True,
    )
    expect.close(answer, expected, ("labels", "new_centers"))


@pytest.mark.exercise("kmeans_step", edge="integer data")
def test_step_integers():
    """Integer samples whose means are not whole."""
    answer = kmeans_step(np.array([[0, 0], [1, 0], [6, 3], [8, 4]]), np.array([[3, 2], [-2, 0]]))
    expected = [1, 0, 0, 0], [[5, 7 / 3], [0, 0]]
    expect.close(answer, expected, ("labels", "new_centers"))


@pytest.mark.exercise("kmeans_step", edge="an empty cluster")
def test_step_empty():
    """No sample is nearest to the middle centre."""
    answer = kmeans_step(LINE, np.array([[2.0], [-30.0], [11.0]]))
    expect.close(answer, ([0, 0, 0, 2, 2, 2], [[2], [-30], [12]]), ("labels", "new_centers"))


@pytest.mark.exercise("kmeans_step")
def test_step_three_features():
    """Seven samples of three features, and two centres."""
    X = np.array(
        [
            [-2.2, -1.6, 0],
            [-0.2, -2.8, 1.9],
            [-0.2, -0.6, -2.3],
            [1.8, -0.1, -0.6],
            [0.9, -1.1, -2.5],
            [-2.6, -2.5, -2.4],
            [2.3, -2.1, -2.8],
        ]
    )
    centers = np.array([[2.7, -2.4, 2.7], [1.3, -1.7, 2.3]])
    expected = ([1, 1, 1, 1, 1, 1, 1], [[2.7, -2.4, 2.7], [-0.028571, -1.542857, -1.242857]])
    expect.close(kmeans_step(X, centers), expected, ("labels", "new_centers"), atol=1e-6)


@pytest.mark.exercise("is_kmeans_result", homework="ch08-hw1")
@pytest.mark.parametrize("choice", ["A2", "B2", "C2", "D1", "E1", "F2"])
def test_which_is_kmeans(choice):
    """Homework 1: which of two clusterings could come from k-means?"""
    X, clusterings = two_clusterings(choice[0])
    answers = [is_kmeans_result(X, labels) for labels in clusterings]
    expect.equal(answers, [choice[1] == "1", choice[1] == "2"], "answers for clusterings 1 and 2")


@pytest.mark.exercise("is_kmeans_result", edge="a sample on a border")
def test_sample_on_border():
    """The sample 2 is halfway between the means 1 and 3."""
    answer = is_kmeans_result(np.array([[0], [2], [3]]), np.array([0, 0, 1]))
    expect.equal(answer, True, "answer")


@pytest.mark.exercise("is_kmeans_result")
def test_far_sample_drags_mean():
    """A far sample drags its cluster's mean away from the cluster's other samples."""
    answer = is_kmeans_result(np.array([[0.0], [3.0], [4.0], [14.0]]), np.array([0, 1, 1, 1]))
    expect.equal(answer, False, "answer")


@pytest.mark.exercise("is_kmeans_result", edge="a sample on a border")
def test_border_in_either_cluster():
    """A sample on a border, then just across it, with both numberings of the clusters."""
    for x, expected in [(4, True), (4.5, False)]:
        X = np.array([[0, 0], [x, 0], [6, 1], [6, -1]])
        for labels in ([0, 0, 1, 1], [1, 1, 0, 0]):
            expect.equal(is_kmeans_result(X, np.array(labels)), expected, "answer")


@pytest.mark.exercise("is_kmeans_result")
def test_rectangle_partitions():
    """Four partitions of a rectangle, including a single cluster and a local optimum."""
    X = np.array([[0, 0], [0, 2], [9, 0], [9, 2]])
    for labels, expected in [
        (np.array([0, 0, 0, 0]), True),
        (np.array([0, 1, 1, 1]), False),
        (np.array([1, 0, 1, 0]), True),
        (np.array([2, 0, 1, 1]), True),
    ]:
        expect.equal(is_kmeans_result(X, labels), expected, "answer")


@pytest.mark.exercise("kmeans_plus_plus")
def test_plus_plus_two():
    """Two centres among six points on a line."""
    expect.equal(kmeans_plus_plus(LINE, np.array([0.1, 0.3])), [0, 5], "chosen rows")


@pytest.mark.exercise("kmeans_plus_plus")
def test_plus_plus_four():
    """Four centres among the ten points of homework 2."""
    answer = kmeans_plus_plus(TEN_POINTS, np.array([0.75, 0.35, 0.6, 0.45]))
    expect.equal(answer, [7, 3, 4, 2], "chosen rows")


@pytest.mark.exercise("kmeans_plus_plus", edge="a draw of 0")
def test_plus_plus_zero():
    """A draw of 0 passes over the rows that are centres already."""
    expect.equal(kmeans_plus_plus(LINE, np.zeros(3)), [0, 1, 2], "chosen rows")


@pytest.mark.exercise("kmeans_plus_plus")
def test_plus_plus_five():
    """Five centres among eight samples of three features."""
    X = np.array(
        [
            [-2.2, 1.5, 0.9],
            [-2.7, 0.5, 1.9],
            [-2.8, 0, 0.9],
            [-0.9, -1.9, -1.3],
            [1.2, -1.8, 0.2],
            [-1.2, 0, -1.7],
            [1.1, -1.4, 1.9],
            [1.3, 2.6, -2.5],
        ]
    )
    draws = np.array([0.49, 0.48, 0.5, 0.16, 0.88])
    expected = [3, 2, 6, 4, 7]
    expect.equal(kmeans_plus_plus(X, draws), expected, "chosen rows")


@pytest.mark.exercise("kmeans_loop", homework="ch08-hw2")
def test_loop_homework():
    """Homework 2, run until the centres stand still."""
    answer = kmeans_loop(TEN_POINTS, THREE_CENTRES)
    expected = (
        np.array([2, 0, 2, 0, 1, 0, 0, 2, 1, 2]),
        np.array([[4.8, 3.05], [5.3, 4.0], [6.2, 3.025]]),
        0.7775,
    )
    plot.compare(
        answer,
        expected,
        lambda result: clusters(TEN_POINTS, *result[:2]),
        "The ten points by cluster, and the final centres",
        x="x1",
        y="x2",
        equal=True,
    )
    expect.close(answer, expected, ("labels", "final_centres", "sse"))


@pytest.mark.exercise("kmeans_loop", edge="running out of steps")
def test_loop_one_step():
    """Only one step is allowed, and the labels belong to the centres after it."""
    answer = kmeans_loop(LINE, np.array([[0.0], [1.0]]), 1)
    expected = [0, 0, 1, 1, 1, 1], [[0], [8.4]], 149.44
    expect.close(answer, expected, ("labels", "final_centres", "sse"))


@pytest.mark.exercise("kmeans_loop", edge="an empty cluster")
def test_loop_empty_cluster():
    """No sample is ever nearest to the middle centre."""
    X = np.array([[1.4, -0.8], [1.9, 1.5], [-1.1, 2.1], [-1.6, 2.2], [-0.9, -0.1]])
    centres = np.array([[-1.0, 0], [40, 50], [1, 1]])
    expected = ([2, 2, 0, 0, 0], [[-1.2, 1.4], [40, 50], [1.65, 0.35]], 6.41)
    expect.close(kmeans_loop(X, centres), expected, ("labels", "final_centres", "sse"))


@pytest.mark.exercise("kmeans_loop", edge="integer data with equally near centres")
def test_loop_integer_tie():
    """Integer data in which a tie decides the result."""
    X, centres = np.array([[-1, 0], [2, 1], [5, 1], [6, 0]]), np.array([[0, 0], [4, 0]])
    expected = ([0, 0, 1, 1], [[0.5, 0.5], [5.5, 0.5]], 6.0)
    expect.close(kmeans_loop(X, centres), expected, ("labels", "final_centres", "sse"))


@pytest.mark.exercise("kmeans_loop")
def test_loop_slow_start():
    """Centres that start at one end, with max_steps = 2 and max_steps = 100."""
    X = np.array([[1.9], [3], [4.4], [5.2], [6.5], [8.2], [9.6], [11.4], [12.2]])
    centres = np.array([[1.0], [2], [3]])
    for max_steps, expected in [
        (2, ([0, 1, 1, 1, 2, 2, 2, 2, 2], [[1], [3.1], [8.85]], 31.1525)),
        (100, ([0, 0, 1, 1, 1, 2, 2, 2, 2], [[2.45], [5.366667], [10.35]], 12.561667)),
    ]:
        answer = kmeans_loop(X, centres, max_steps)
        expect.close(answer, expected, ("labels", "final_centres", "sse"), atol=1e-6)


@pytest.mark.exercise("pair_counting_indices")
def test_pairs_six_samples():
    """Six samples, with a = 4, b = 3, c = 2 and d = 6."""
    answer = pair_counting_indices(np.array([0, 0, 0, 0, 1, 1]), np.array([0, 0, 0, 1, 1, 1]))
    expect.close(answer, (10 / 15, 4 / 9, 4 / 42**0.5), ("rand", "jaccard", "fm"))


@pytest.mark.exercise("pair_counting_indices")
def test_pairs_renumbered():
    """The true classes under other numbers."""
    answer = pair_counting_indices(np.array([2, 2, 0, 1, 0]), np.array([0, 0, 5, -1, 5]))
    expect.close(answer, (1.0, 1.0, 1.0), ("rand", "jaccard", "fm"))


@pytest.mark.exercise("pair_counting_indices", edge="no pair together in both partitions")
def test_pairs_all_alone():
    """Every sample is a cluster of its own."""
    answer = pair_counting_indices(np.arange(4), np.array([0, 0, 1, 1]))
    expect.close(answer, (4 / 6, 0.0, 0.0), ("rand", "jaccard", "fm"))


@pytest.mark.exercise("pair_counting_indices", edge="labels that do not count from 0")
def test_pairs_sparse_labels():
    """Negative and large labels in partitions that partly agree."""
    labels = np.array([4, 90, -1, 90, 4, -1, 90, -1, -1])
    truth = np.array([11, 11, 11, -7, 11, 11, -7, 11, -7])
    expected = (0.5, 0.217391, 0.372678)
    answer = pair_counting_indices(labels, truth)
    expect.close(answer, expected, ("rand", "jaccard", "fm"), atol=1e-6)


@pytest.mark.exercise("davies_bouldin_and_dunn")
def test_internal_line():
    """Two clusters on a line."""
    answer = davies_bouldin_and_dunn(LINE[:5], np.array([0, 0, 1, 1, 1]))
    expect.close(answer, (11 / 39, 1.0), ("davies_bouldin", "dunn"))


@pytest.mark.exercise("davies_bouldin_and_dunn")
def test_internal_plane():
    """Clusters of three, two and one in the plane."""
    answer = davies_bouldin_and_dunn(SIX_POINTS, SIX_LABELS)
    expected = (0.34813, 1.26491)
    expect.close(answer, expected, ("davies_bouldin", "dunn"), atol=1e-5)


@pytest.mark.exercise("davies_bouldin_and_dunn")
def test_internal_shuffled():
    """Three shuffled clusters in three dimensions."""
    X = np.array(
        [
            [1.0, -2, 0.5],
            [2.3, -2.3, -1.5],
            [-1.2, 2.8, -0.8],
            [-0.3, -1.9, 0.3],
            [-1.1, 1.8, -0.1],
            [0.6, -0.5, -2.3],
            [-0.9, -1.9, -2.9],
            [1.2, 1.9, 2.8],
        ]
    )
    labels = np.array([1, 2, 2, 0, 2, 0, 0, 1])
    expected = (1.790388, 0.211904)
    answer = davies_bouldin_and_dunn(X, labels)
    expect.close(answer, expected, ("davies_bouldin", "dunn"), atol=1e-6)


@pytest.mark.exercise("silhouette_values")
def test_silhouette_line():
    """Two clusters on a line."""
    answer = silhouette_values(LINE[:5], np.array([0, 0, 1, 1, 1]))
    expect.close(answer, [6 / 7, 5 / 6, 1 / 3, 9 / 13, 11 / 17], "silhouette values")


@pytest.mark.exercise("silhouette_values", edge="a cluster of one sample")
def test_silhouette_plane():
    """Clusters of three, two and one in the plane."""
    expected = [0.50602, 0.40897, 0.60869, 0.76976, 0.75771, 0.0]
    answer = silhouette_values(SIX_POINTS, SIX_LABELS)
    expect.close(answer, expected, "silhouette values", atol=1e-5)


@pytest.mark.exercise("silhouette_values")
def test_silhouette_negative():
    """Three shuffled, overlapping clusters, with some negative values."""
    X = np.array(
        [[2.1, 2.8], [1.6, -1.5], [-2.2, -0.7], [1.5, 1.4], [0, -1], [3, -2.2], [-0.9, 1.9]]
    )
    labels = np.array([1, 2, 0, 0, 2, 1, 1])
    expected = [-0.139413, 0.502797, -0.282667, -0.383018, 0.33619, -0.55337, -0.390446]
    expect.close(silhouette_values(X, labels), expected, "silhouette values", atol=1e-6)


@pytest.mark.exercise("silhouette_values", edge="a cluster of one sample")
def test_silhouette_first_alone():
    """The first sample is alone in its cluster."""
    X, labels = np.array([[2.9], [0.9], [-2.6], [1], [0]]), np.array([1, 0, 2, 2, 0])
    expected = [0, 0.5, -0.152778, -0.847222, 0.5]
    expect.close(silhouette_values(X, labels), expected, "silhouette values", atol=1e-6)


@pytest.mark.exercise("dbscan_labels", homework="ch08-hw1")
@pytest.mark.parametrize("name", ["A", "F"], ids=["ring", "crescents"])
def test_dbscan_shapes(name):
    """Homework 1: shapes that k-means cuts through, with two stray samples added."""
    X, groups = shape(name)
    X, expected = np.vstack([X, [[-4, -4], [7, 4.5]]]), np.append(groups, [-1, -1])
    answer = dbscan_labels(X, 1.3, 3)
    plot.compare(
        answer,
        expected,
        lambda labels: [
            plot.points(X[labels >= 0], "cluster", groups=labels[labels >= 0]),
            plot.rings(X[labels < 0], "noise"),
        ],
        "The clusters that DBSCAN finds, and its noise",
        x="x1",
        y="x2",
        equal=True,
    )
    expect.same_partition(answer, expected, "labels", noise=-1)


@pytest.mark.exercise("dbscan_labels", edge="neighbours at exactly eps")
def test_dbscan_exact_distance():
    """Integers on a line, with neighbours at exactly eps."""
    answer = dbscan_labels(np.array([[0], [2], [4], [9], [14], [15], [16], [18]]), 2.0, 3)
    expect.same_partition(answer, [0, 0, 0, -1, 1, 1, 1, 1], "labels", noise=-1)


@pytest.mark.exercise("dbscan_labels")
def test_dbscan_chain_ends():
    """A cluster ends at a sample that is not core."""
    answer = dbscan_labels(np.array([[0.0], [0.1], [0.2], [0.5], [1.4], [2.3]]), 1.0, 4)
    expect.same_partition(answer, [0, 0, 0, 0, 0, -1], "labels", noise=-1)


@pytest.mark.exercise("dbscan_labels")
def test_dbscan_small_eps():
    """Five samples on a line, 0.4 or 0.6 apart, with eps = 0.5."""
    answer = dbscan_labels(np.array([[0.0], [0.4], [0.8], [1.4], [2.0]]), 0.5, 3)
    expect.same_partition(answer, [0, 0, 0, -1, -1], "labels", noise=-1)


@pytest.mark.exercise("dbscan_labels", edge="no noise, or only noise")
def test_dbscan_extremes():
    """With min_samples = 1 every sample is core, and with min_samples = 4 none is."""
    X = np.array([[4.0, 4], [0, 0], [8, 0], [0.5, 0], [8, 0.5], [1, 0]])
    for min_samples, expected in [(1, [0, 1, 2, 1, 2, 1]), (4, [-1, -1, -1, -1, -1, -1])]:
        expect.same_partition(dbscan_labels(X, 0.6, min_samples), expected, "labels", noise=-1)


@pytest.mark.exercise("dbscan_labels", edge="a border sample between two clusters")
def test_dbscan_shared_border():
    """A border sample that neighbours two clusters must not merge them."""
    X = np.array([[0.0], [0.9], [1.5], [1.6], [1.7], [-0.9], [-1.5], [-1.6], [-1.7]])
    labels = expect.array(dbscan_labels(X, 1.0, 4), (9,), "labels")
    border = 1 if labels[0] == labels[5] else 0  # either cluster is accepted
    expect.same_partition(labels, [border, 0, 0, 0, 0, 1, 1, 1, 1], "labels", noise=-1)


@pytest.mark.exercise("dbscan_labels")
def test_dbscan_shuffled():
    """Three shuffled clusters with border samples, and one noise sample."""
    X = np.array([[0.0], [5.8], [9.3], [0.4], [5], [3], [9], [1], [5.3], [9.8], [1.5]])
    expected = [1, 2, 0, 1, 2, -1, 0, 1, 2, 0, 1]
    expect.same_partition(dbscan_labels(X, 0.65, 3), expected, "labels", noise=-1)


@pytest.mark.exercise("agglomerative_merges")
@pytest.mark.parametrize(
    "linkage, pairs, heights",
    [
        ("single", [[0, 1], [2, 6], [3, 7], [4, 8], [5, 9]], [3, 4, 6, 8, 11]),
        ("complete", [[0, 1], [2, 3], [4, 5], [6, 7], [8, 9]], [3, 6, 11, 13, 32]),
        ("average", [[0, 1], [2, 6], [3, 4], [7, 8], [5, 9]], [3, 5.5, 8, 41 / 3, 23.2]),
    ],
    ids=["single", "complete", "average"],
)
def test_merges_towns(linkage, pairs, heights):
    """Six towns along a road, at 0, 3, 7, 13, 21 and 32."""
    answer = agglomerative_merges(ROADS, linkage)
    plot.compare(
        answer,
        (pairs, heights),
        lambda merges: dendrogram(*merges),
        f"The dendrogram of the six towns under {linkage} linkage",
        x="sample",
        y="height of the merge",
    )
    expect.close(answer[1], heights, "heights")
    expect.equal(np.sort(expect.array(answer[0], (5, 2), "pairs")), pairs, "np.sort(pairs)")


@pytest.mark.exercise("agglomerative_merges")
def test_merges_unordered():
    """Five samples in no particular order, under each linkage."""
    D = np.array(
        [
            [0, 33, 47, 32, 55],
            [33, 0, 42, 39, 37],
            [47, 42, 0, 45, 46],
            [32, 39, 45, 0, 53],
            [55, 37, 46, 53, 0],
        ]
    )
    for linkage, expected in [
        ("single", ([[0, 3], [1, 5], [4, 6], [2, 7]], [32, 33, 37, 42])),
        ("complete", ([[0, 3], [1, 4], [2, 6], [5, 7]], [32, 37, 46, 55])),
        ("average", ([[0, 3], [1, 5], [2, 6], [4, 7]], [32, 36, 44.6666667, 47.75])),
    ]:
        pairs, heights = agglomerative_merges(D, linkage)
        expect.close(heights, expected[1], "heights")
        expect.equal(
            np.sort(expect.array(pairs, (len(D) - 1, 2), "pairs")), expected[0], "np.sort(pairs)"
        )


@pytest.mark.exercise("agglomerative_merges", edge="a distance of 0")
def test_merges_zero_distance():
    """Two of three samples coincide."""
    D = np.array([[0.0, 2.5, 0], [2.5, 0, 2.5], [0, 2.5, 0]])
    expected = ([[0, 2], [1, 3]], [0, 2.5])
    pairs, heights = agglomerative_merges(D, "complete")
    expect.close(heights, expected[1], "heights")
    expect.equal(
        np.sort(expect.array(pairs, (len(D) - 1, 2), "pairs")), expected[0], "np.sort(pairs)"
    )


@pytest.mark.exercise("mixture_e_step")
def test_e_step_plane():
    """Three samples and two tilted components."""
    X = np.array([[0.0, 1.0], [2.0, 0.0], [3.0, 2.0]])
    expected = ([[0.48344, 0.51656], [0.08979, 0.91021], [0.0208, 0.9792]], -10.09771)
    expect.close(mixture_e_step(X, *MIXTURE), expected, ("R", "log_likelihood"), atol=1e-5)


@pytest.mark.exercise("mixture_e_step", edge="densities that round to 0")
def test_e_step_far():
    """A sample 50 standard deviations from both components."""
    means, covs = np.array([[-50.0], [50.0]]), np.ones((2, 1, 1))
    answer = mixture_e_step(np.zeros((1, 1)), np.array([0.2, 0.8]), means, covs)
    expect.close(answer, ([[0.2, 0.8]], -1250.918939), ("R", "log_likelihood"))


@pytest.mark.exercise("mixture_e_step", edge="densities that round to 0")
def test_e_step_near_and_far():
    """One ordinary sample and one distant sample, under three components."""
    X = np.array([[0.5, -1], [150, 140]])
    weights = np.array([0.15, 0.3, 0.55])
    means = np.array([[-0.7, 0.1], [-0.3, 0.3], [-0.3, -0.7]])
    covs = np.array(
        [[[1.2, -0.2], [-0.2, 1.7]], [[2.2, -0.7], [-0.7, 0.8]], [[2.9, -0.4], [-0.4, 2.5]]]
    )
    expected = ([[0.143297, 0.280341, 0.576361], [0, 0, 1]], -9230.854763)
    answer = mixture_e_step(X, weights, means, covs)
    expect.close(answer, expected, ("R", "log_likelihood"), atol=1e-6)


@pytest.mark.exercise("mixture_m_step")
def test_m_step_hard():
    """Every sample belongs wholly to one component."""
    answer = mixture_m_step(LINE[:5], np.array([[1.0, 0], [1, 0], [0, 1], [0, 1], [0, 1]]))
    expected = [0.4, 0.6], [[0.5], [7]], [[[0.25]], [[8 / 3]]]
    expect.close(answer, expected, ("weights", "means", "covs"))


@pytest.mark.exercise("mixture_m_step")
def test_m_step_soft():
    """The middle sample is shared equally."""
    X = np.array([[0.0, 0.0], [3.0, 6.0], [6.0, 3.0]])
    answer = mixture_m_step(X, np.array([[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]))
    expected = [0.5, 0.5], [[1, 2], [5, 4]], [[[2, 4], [4, 8]], [[2, -2], [-2, 2]]]
    expect.close(answer, expected, ("weights", "means", "covs"))


@pytest.mark.exercise("mixture_m_step", edge="a component with less than one sample")
def test_m_step_small_component():
    """Three components of unequal weight, one of which has N_k below 1."""
    X = np.array([[0.6, -2.5], [1.4, -1.6], [-1.8, 0.8], [1.1, 0.6]])
    R = np.array([[0.7, 0.05, 0.25], [0.1, 0.1, 0.8], [0.55, 0.05, 0.4], [0.9, 0, 0.1]])
    expected = (
        [0.5625, 0.05, 0.3875],
        [[0.248889, -0.413333], [0.4, -1.225], [0.425806, -0.983871]],
        [
            [[1.413165, -0.551348], [-0.551348, 2.187822]],
            [[1.72, -1.365], [-1.365, 1.501875]],
            [[1.80256, -1.308158], [-1.308158, 1.54974]],
        ],
    )
    expect.close(mixture_m_step(X, R), expected, ("weights", "means", "covs"), atol=1e-6)


@pytest.mark.exercise("fit_gaussian_mixture")
def test_mixture_one_step():
    """One step on five points on a line."""
    answer = fit_gaussian_mixture(LINE[:5], np.array([[2.0], [7.0]]), 1, 0.5)
    expected = (
        [0.41517, 0.58483],
        [[0.66446], [7.05188]],
        [[[1.45389]], [[3.12939]]],
        [-14.48154, -11.51124],
    )
    expect.close(answer, expected, ("weights", "means", "covs", "history"), atol=1e-5)


@pytest.mark.exercise("fit_gaussian_mixture")
def test_mixture_iris():
    """Three components for the petals of 150 irises."""
    answer = fit_gaussian_mixture(PETALS, PETALS[[0, 50, 100]], 6, 0.001)
    expected = (
        [0.33333, 0.42326, 0.24341],
        [[1.46199, 0.246], [4.43954, 1.43782], [5.71702, 2.09012]],
        [
            [[0.03055, 0.00595], [0.00595, 0.01188]],
            [[0.31319, 0.13686], [0.13686, 0.08444]],
            [[0.27034, 0.01595], [0.01595, 0.07503]],
        ],
        [-432.5705, -174.92831, -143.34391, -140.39148, -138.48342, -137.30218, -136.74272],
    )
    plot.compare(
        answer,
        tuple(map(np.array, expected)),
        lambda fit: [plot.points(PETALS, "flowers"), *ellipses(*fit[1:3])],
        "The flowers, and each component at two standard deviations",
        x="petal length (cm)",
        y="petal width (cm)",
    )
    expect.close(answer, expected, ("weights", "means", "covs", "history"), atol=1e-5)


@pytest.mark.exercise("fit_gaussian_mixture", edge="densities that round to 0")
def test_mixture_unscaled():
    """Unscaled samples, some of whose densities underflow at the start."""
    X = np.array([[100.0], [180], [420], [500], [640], [101]])
    start_means = np.array([[100.0], [500]])
    expected = (
        [0.499824, 0.500176],
        [[126.98204], [519.879907]],
        [[[1404.200464]], [[8304.870758]]],
        [-16210.172514, -37.072773, -37.072752],
    )
    answer = fit_gaussian_mixture(X, start_means, 2, 0.01)
    expect.close(answer, expected, ("weights", "means", "covs", "history"), atol=2e-6)
