"""Public cases of chapter 10."""

import numpy as np
import pytest

from exercises.ch10_semi_supervised import (
    co_training,
    confident_pseudo_labels,
    cop_kmeans,
    harmonic_label_propagation,
    knn_affinity_graph,
    label_spreading,
    partly_labelled_em,
    partly_labelled_log_likelihood,
    s3vm_descent,
    s3vm_objective,
    seeded_kmeans,
    self_training,
    transduce_digits,
)
from grader import expect, plot
from tests.public.ch10_semi_supervised_data import digit_pile, same_clusters

pytestmark = pytest.mark.copy_arguments

# Two labelled samples, and four unlabelled ones on either side of a gap.
GAP = np.array([[2.0, 1], [-0.5, 0], [0.5, 2], [0.25, -1], [-0.75, 1], [-2, -1]])
GAP_LABELS = np.array([1, -1, 0, 0, 0, 0])

VIEW_1 = np.array([[0.0, 0], [4, 0], [1, 1], [5, 2], [2.2, 0], [1.7, 3], [2.5, 1]])
VIEW_2 = np.array([[0.0], [6], [2.5], [3.5], [-1], [8], [2]])
VIEW_LABELS = np.array([0, 1, -1, -1, -1, -1, -1])

# The second seed of class 0 lies among the samples of class 1.
SEEDED = np.array([[0.0, 0], [7, 1], [9, 0], [1, 2], [2, 1], [8, 2]])
SEEDS = np.array([0, 0, 1, -1, -1, -1])

MIXED = np.array([[0.0, 0], [2, 0], [0, 2], [2, 3], [5, 4], [7, 3], [6, 6], [4, 2]])
MIXED_LABELS = np.array([0, 0, 0, -1, 1, 1, 1, -1])
MIXTURE = (
    np.array([0.4, 0.6]),
    np.array([[1.0, 1], [5, 5]]),
    np.array([[[2.0, 0.5], [0.5, 1]], [[3, -1], [-1, 2]]]),
)


def samples(X, y, unlabelled=-1):
    """A layer for each class that occurs, and one for the samples with no label."""
    return [
        plot.points(X[y == c], "unlabelled" if c == unlabelled else f"class {c:g}")
        for c in sorted(set(y.tolist()), key=lambda c: (c == unlabelled, c))
    ]


@pytest.mark.exercise("confident_pseudo_labels")
def test_pseudo_three_classes():
    """High and low confidence, and a given label that the classifier contradicts."""
    posteriors = np.array(
        [[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.1, 0.3, 0.6], [0.05, 0.1, 0.85], [0.2, 0.5, 0.3]]
    )
    answer = confident_pseudo_labels(np.array([0, 2, 1, -1, -1]), posteriors, 0.8)
    expect.equal(answer, [0, 2, 1, 2, -1], "labels")


@pytest.mark.exercise("confident_pseudo_labels")
def test_pseudo_at_threshold():
    """A probability equal to the threshold is enough."""
    posteriors = np.array([[0.75, 0.25], [1.0, 0.0], [0.375, 0.625], [0.0, 1.0]])
    answer = confident_pseudo_labels(np.array([-1, 0, -1, 1]), posteriors, 0.75)
    expect.equal(answer, [0, 0, -1, 1], "labels")


@pytest.mark.exercise("s3vm_objective")
def test_objective_gap():
    """One labelled and three unlabelled samples inside the margin."""
    expect.close(s3vm_objective(GAP, GAP_LABELS, np.array([1.0, 0]), 0.0, 2.0, 0.5), 2.25, "J")


@pytest.mark.exercise("s3vm_objective")
def test_objective_wrong_side():
    """A steeper f with a bias, which puts a labelled sample on the wrong side."""
    expect.close(s3vm_objective(GAP, GAP_LABELS, np.array([2.0, -1]), 1.5, 1.0, 3.0), 5.5, "J")


@pytest.mark.exercise("s3vm_objective")
def test_objective_on_a_line():
    """Two labelled and two unlabelled samples on a line, three of them inside the margin."""
    X, y = np.array([[0.1], [-0.3], [0.2], [-1.0]]), np.array([1, -1, 0, 0])
    expect.close(s3vm_objective(X, y, np.array([2.0]), 0.0, 3.0, 0.5), 5.9, "J")


@pytest.mark.exercise("s3vm_objective")
def test_objective_with_bias():
    """Six samples and a bias, then only labelled and only unlabelled samples."""
    X = np.array([[-0.2, 1], [-0.7, 0.3], [0.4, -0.6], [0.7, 0.3], [1, -0.6], [-0.4, 0.5]])
    w = np.array([2.7, -2])
    for y, expected in [
        (np.array([1, 0, -1, 0, 0, 1]), 29.395),
        (np.array([1, -1, -1, 1, 1, -1]), 22.695),
        (np.array([0, 0, 0, 0, 0, 0]), 5.645),
    ]:
        expect.close(s3vm_objective(X, y, w, 0.4, 2.5, 0.6), expected, "J")


@pytest.mark.exercise("knn_affinity_graph")
def test_graph_nearest_only():
    """Five samples with k = 1, where being a neighbour is not always mutual."""
    X = np.array([[0.0, 0], [1, 0], [1, 2], [4, 1], [5, 2]])
    right = np.zeros((5, 5))
    right[[0, 1, 3], [1, 2, 4]] = 0.8824969026, 0.6065306597, 0.7788007831
    right += right.T

    def layers(W):
        return [plot.points(X, "samples"), plot.segments(X[np.argwhere(W > 0)], "joined pairs")]

    answer = knn_affinity_graph(X, 1, 2.0)
    caption = "The samples and the pairs that have a weight"
    plot.compare(answer, right, layers, caption, x="x1", y="x2", equal=True)
    expect.close(answer, right, "W")


@pytest.mark.exercise("knn_affinity_graph")
def test_graph_tied_neighbours():
    """The middle sample has two equally near neighbours, and is joined to both."""
    right = np.diag([0.6065306597, 0.1353352832, 0.1353352832, 0.6065306597], k=1)
    answer = knn_affinity_graph(np.array([[0.0], [1], [3], [5], [6]]), 1, 1.0)
    expect.close(answer, right + right.T, "W")


@pytest.mark.exercise("knn_affinity_graph")
def test_graph_two_neighbours():
    """Five samples of three features, with k = 2."""
    X = np.array(
        [[0.0, 0.6, 0.8], [-0.2, 0.1, 0.5], [0.1, 0.3, -0.1], [-0.8, 0.4, 0.1], [-0.9, -0.5, -0.5]]
    )
    expected = [
        [0, 0.919023, 0.816913, 0, 0],
        [0.919023, 0, 0.89683, 0.873231, 0],
        [0.816913, 0.89683, 0, 0.826041, 0.67032],
        [0, 0.873231, 0.826041, 0, 0.76934],
        [0, 0, 0.67032, 0.76934, 0],
    ]
    expect.close(knn_affinity_graph(X, 2, 1.5), expected, "W", atol=1e-6)


@pytest.mark.exercise("knn_affinity_graph", edge="duplicate samples")
def test_graph_integer_duplicates():
    """Integer samples, two of which are equal, with k = 2."""
    X = np.array([[3], [0], [7], [0], [1]])
    expected = [
        [0, 0.606531, 0.411112, 0.606531, 0.800737],
        [0.606531, 0, 0, 1, 0.945959],
        [0.411112, 0, 0, 0, 0.135335],
        [0.606531, 1, 0, 0, 0.945959],
        [0.800737, 0.945959, 0.135335, 0.945959, 0],
    ]
    expect.close(knn_affinity_graph(X, 2, 3.0), expected, "W", atol=1e-6)


@pytest.mark.exercise("self_training")
def test_self_training_plane():
    """Two labels propagate to six samples, and two samples stay unlabelled."""
    X = np.array(
        [[0, 0], [6, 0], [1, 1], [2, 2], [3.2, 3], [4, 4.5], [6, -1], [7, 1], [5, -2], [3, -0.2]]
    )
    answer = self_training(X, np.array([0, 1] + [-1] * 8), 0.95, 10)
    right = np.array([0, 1, 0, 0, -1, 1, 1, 1, 1, -1])

    def layers(labels):
        return [*samples(X, labels), plot.rings(X[:2], "given labels")]

    caption = "The labels after self-training"
    plot.compare(answer, right, layers, caption, x="x1", y="x2", equal=True)
    expect.equal(answer, right, "labels")


@pytest.mark.exercise("self_training")
def test_self_training_second_round():
    """A sample that is adopted only once the means have moved."""
    X, y = np.array([[0.0], [10], [4], [5.2], [9]]), np.array([0, 1, -1, -1, -1])
    expect.equal(self_training(X, y, 0.95, 1), [0, 1, 0, -1, 1], "labels")
    expect.equal(self_training(X, y, 0.95, 2), [0, 1, 0, 0, 1], "labels")


@pytest.mark.exercise("self_training")
def test_self_training_three_classes():
    """Three classes with shuffled labels, at threshold 0.8."""
    X = np.array(
        [
            [-1.9, 1.3],
            [-1.3, 2.7],
            [1.9, 0.5],
            [-1.1, 1.6],
            [-2.3, 1],
            [-0.5, 2.3],
            [-1.8, 1.4],
            [2.1, 0],
            [1, -2.7],
            [-0.2, -2],
        ]
    )
    y = np.array([-1, 0, -1, 2, -1, -1, -1, -1, 1, 0])
    for max_rounds, expected in [
        (1, [-1, 0, -1, 2, -1, 2, -1, -1, 1, 0]),
        (20, [-1, 0, -1, 2, -1, 2, -1, -1, 1, 0]),
    ]:
        expect.equal(self_training(X, y, 0.8, max_rounds), expected, "labels")


@pytest.mark.exercise("self_training", edge="a sample far from every mean")
def test_self_training_distant_samples():
    """Samples at which every exponential underflows."""
    X, y = np.array([[0.0], [4], [8], [70], [-60], [4.5]]), np.array([1, 2, 0, -1, -1, -1])
    for max_rounds, expected in [(1, [1, 2, 0, 0, 1, 2]), (4, [1, 2, 0, 0, 1, 2])]:
        expect.equal(self_training(X, y, 0.9, max_rounds), expected, "labels")


@pytest.mark.exercise("self_training", edge="labels that the later means dispute")
def test_self_training_fixed_labels():
    """An adopted and a given label end up nearer to the mean of another class."""
    X = np.array([[0.0], [10], [1], [2], [-9], [-11], [-14], [-12], [8], [7], [4.5]])
    y = np.array([1, 0, 0, -1, -1, -1, -1, -1, -1, -1, -1])
    expected = [1, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0]
    expect.equal(self_training(X, y, 0.9, 6), expected, "labels")


@pytest.mark.exercise("co_training")
def test_co_training_by_round():
    """Each round labels two samples."""
    expect.equal(co_training(VIEW_1, VIEW_2, VIEW_LABELS, 1), [0, 1, -1, 1, -1, 1, -1], "labels")
    expect.equal(co_training(VIEW_1, VIEW_2, VIEW_LABELS, 2), [0, 1, -1, 1, 0, 1, 1], "labels")


@pytest.mark.exercise("co_training")
def test_co_training_far_sample():
    """Sample 3 is far from both means, yet in squared distances its lead is the largest."""
    view1 = np.array([[0, 0], [4, 0], [0.5, 0], [5, 6], [2.5, 0]])
    view2 = np.array([[0], [4], [1.5], [4], [-1]])
    answer = co_training(view1, view2, np.array([0, 1, -1, -1, -1]), 1)
    expect.equal(answer, [0, 1, -1, 1, 0], "labels")


@pytest.mark.exercise("co_training")
def test_co_training_runs_out():
    """The last sample is labelled in the middle of a round."""
    expect.equal(co_training(VIEW_1, VIEW_2, VIEW_LABELS, 9), [0, 1, 0, 1, 0, 1, 1], "labels")


@pytest.mark.exercise("co_training")
def test_co_training_three_classes():
    """One round with three classes and three unlabelled samples."""
    view1 = np.array([[0.0], [4], [10], [1], [8], [6.5]])
    view2 = np.array([[0.0], [4], [10], [2.5], [12], [5]])
    answer = co_training(view1, view2, np.array([0, 1, 2, -1, -1, -1]), 1)
    expect.equal(answer, [0, 1, 2, -1, 2, 1], "labels")


@pytest.mark.exercise("co_training")
def test_co_training_shuffled():
    """Three classes with shuffled labels, after one, two and three rounds."""
    view1 = np.array([[-2.7], [-0.7], [0.8], [-2.5], [2.1], [-1], [-0.2], [0.1], [-0.1], [2]])
    view2 = np.array(
        [
            [-2.6, -2.5],
            [2.3, -2.2],
            [-2.4, -2.9],
            [-0.8, -1.3],
            [-2.7, 1.9],
            [1.5, 2.9],
            [2.8, 0.2],
            [2.3, -2.2],
            [-2.8, -2.8],
            [-0.1, -0.4],
        ]
    )
    y = np.array([-1, 1, 0, -1, -1, -1, -1, -1, 2, -1])
    for rounds, expected in [
        (1, [-1, 1, 0, -1, 0, -1, -1, 1, 2, -1]),
        (2, [-1, 1, 0, -1, 0, -1, 1, 1, 2, 0]),
        (3, [1, 1, 0, 0, 0, -1, 1, 1, 2, 0]),
    ]:
        expect.equal(co_training(view1, view2, y, rounds), expected, "labels")


@pytest.mark.exercise("seeded_kmeans")
def test_seeded_free():
    """A stray seed that may change its cluster."""
    same_clusters(seeded_kmeans(SEEDED, SEEDS, False), ([0, 1, 1, 0, 0, 1], [[1, 1], [8, 1]]))


@pytest.mark.exercise("seeded_kmeans")
def test_seeded_kept():
    """The same seed, held in the cluster of its class."""
    same_clusters(seeded_kmeans(SEEDED, SEEDS, True), ([0, 0, 1, 0, 0, 1], [[2.5, 1], [8.5, 1]]))


@pytest.mark.exercise("seeded_kmeans")
def test_seeded_close_seeds():
    """Five samples on a line, with both seeds near one end and held in their clusters."""
    X, y = np.array([[0.0], [3], [2], [5], [20]]), np.array([0, 1, -1, -1, -1])
    same_clusters(seeded_kmeans(X, y, True), ([0, 1, 0, 0, 1], [[7 / 3], [11.5]]))


@pytest.mark.exercise("seeded_kmeans", edge="the limit on the rounds")
def test_seeded_round_limit():
    """Seeds near one end, with max_rounds of 1, 2 and 100."""
    X = np.array([[0.6], [2.2], [3.7], [5.4], [7], [7.8], [9.4], [10.5], [11.8]])
    y = np.array([1, -1, 0, -1, -1, -1, -1, -1, -1])
    for max_rounds, expected in [
        (1, ([1, 0, 0, 0, 0, 0, 0, 0, 0], [[7.225], [0.6]])),
        (2, ([1, 1, 1, 0, 0, 0, 0, 0, 0], [[8.65], [2.16666667]])),
        (100, ([1, 1, 1, 1, 0, 0, 0, 0, 0], [[9.3], [2.975]])),
    ]:
        same_clusters(seeded_kmeans(X, y, False, max_rounds), expected)


@pytest.mark.exercise("seeded_kmeans")
def test_seeded_three_classes():
    """Integer samples in three classes, with keep_seeds false and true."""
    X = np.array([[7, 0], [7, 3], [3, 1], [-3, 0], [-4, -3], [1, -3], [1, 8], [-4, 7]])
    y = np.array([-1, -1, 1, 2, 0, -1, -1, 0])
    for keep_seeds, expected in [
        (False, ([1, 1, 1, 2, 2, 2, 0, 0], [[-1.5, 7.5], [5.66666667, 1.33333333], [-2, -2]])),
        (True, ([1, 1, 1, 2, 0, 2, 1, 0], [[-4, 2], [4.5, 3], [-1, -1.5]])),
    ]:
        same_clusters(seeded_kmeans(X, y, keep_seeds), expected)


@pytest.mark.exercise("seeded_kmeans", edge="an empty cluster")
def test_seeded_empty_cluster():
    """The seeds of one class all move to other clusters."""
    X, y = np.array([[2.0], [3], [13], [14.5], [1], [12]]), np.array([2, 1, 1, 0, -1, -1])
    expected = ([2, 2, 0, 0, 2, 0], [[13.16666667], [8], [2]])
    same_clusters(seeded_kmeans(X, y, False), expected)


@pytest.mark.exercise("cop_kmeans")
def test_cop_both_kinds():
    """One must-link and one cannot-link, each of which overrules the nearest centre."""
    X = np.array([[0.0, 0], [1, 3], [2, 0], [6, 0], [7, 3], [5, 2], [3, 3]])
    answer = cop_kmeans(X, np.array([[0.0, 1], [7, 1]]), [(5, 2)], [(1, 6)])
    right = np.array([0, 0, 0, 1, 1, 0, 1]), np.array([[2, 1.25], [16 / 3, 2]])

    def layers(clusters):
        return [
            plot.points(X, "cluster", groups=clusters[0]),
            plot.segments(X[None, [5, 2]], "must link"),
            plot.segments(X[None, [1, 6]], "cannot link"),
            plot.rings(clusters[1], "centres"),
        ]

    caption = "The clusters, their centres and the two constraints"
    plot.compare(answer, right, layers, caption, x="x1", y="x2", equal=True)
    same_clusters(answer, right)


@pytest.mark.exercise("cop_kmeans")
def test_cop_dead_end():
    """A sample with two cannot-link constraints: feasible with three clusters, not with two."""
    X, apart = np.array([[0.0], [9], [1]]), [(0, 2), (1, 2)]
    answer = cop_kmeans(X, np.array([[0.0], [9], [20]]), [], apart)
    same_clusters(answer, ([0, 1, 2], [[0], [9], [1]]))
    same_clusters(cop_kmeans(X, np.array([[0.0], [9]]), [], apart), None)


@pytest.mark.exercise("cop_kmeans")
def test_cop_close_centres():
    """Five samples on a line and one cannot-link, with both centres starting near one end."""
    X = np.array([[0.0], [3], [2], [5], [20]])
    answer = cop_kmeans(X, np.array([[0.0], [3]]), [], [(3, 0)])
    same_clusters(answer, ([0, 0, 0, 1, 1], [[5 / 3], [12.5]]))


@pytest.mark.exercise("cop_kmeans", edge="the limit on the rounds")
def test_cop_round_limit():
    """Centres that start near one end, with max_rounds of 1, 2 and 100."""
    X = np.array([[0.8], [1.6], [2.6], [3.6], [4.5], [5.3], [6.1], [6.6], [7.8]])
    centres = np.array([[3.0], [1]])
    must_link = [(7, 5)]
    cannot_link = [(8, 0)]
    for max_rounds, expected in [
        (1, ([1, 1, 0, 0, 0, 0, 0, 0, 0], [[5.21428571], [1.2]])),
        (2, ([1, 1, 1, 0, 0, 0, 0, 0, 0], [[5.65], [1.66666667]])),
        (100, ([1, 1, 1, 1, 0, 0, 0, 0, 0], [[6.06], [2.15]])),
    ]:
        same_clusters(cop_kmeans(X, centres, must_link, cannot_link, max_rounds), expected)


@pytest.mark.exercise("cop_kmeans")
def test_cop_several_constraints():
    """Eight samples, three centres and four constraints."""
    X = np.array(
        [
            [-0.4, -1.2],
            [-1.5, 1],
            [-0.9, 0.7],
            [1.4, 2],
            [-1.1, -2.6],
            [1.7, -0.9],
            [2.8, 0.3],
            [-2.3, 0.5],
        ]
    )
    centres = np.array([[0.4, 3], [1, -1.9], [-1.7, 1.3]])
    must_link = [(6, 1)]
    cannot_link = [(0, 3), (7, 2), (4, 5)]
    expected = ([1, 0, 0, 0, 1, 2, 0, 2], [[0.45, 1], [-0.75, -1.9], [-0.3, -0.2]])
    same_clusters(cop_kmeans(X, centres, must_link, cannot_link, 15), expected)


@pytest.mark.exercise("cop_kmeans", edge="an empty cluster")
def test_cop_empty_cluster():
    """No sample is ever placed in the middle cluster."""
    X = np.array([[0.0], [9], [1], [8], [3]])
    centres = np.array([[9.0], [40], [0]])
    must_link = [(2, 4)]
    cannot_link = [(0, 3)]
    expected = ([2, 0, 2, 0, 2], [[8.5], [40], [1.33333333]])
    same_clusters(cop_kmeans(X, centres, must_link, cannot_link), expected)


@pytest.mark.exercise("cop_kmeans", edge="a sample with no allowed cluster")
def test_cop_conflicting_links():
    """A sample whose must-link partners are in one cluster, then in two."""
    X, centres = np.array([[0.0], [9], [1], [8], [3]]), np.array([[9.0], [0]])
    for must_link, expected in [
        ([(4, 0), (2, 4)], ([1, 0, 1, 0, 1], [[8.5], [1.33333333]])),
        ([(0, 4), (4, 1)], None),
    ]:
        same_clusters(cop_kmeans(X, centres, must_link, []), expected)


@pytest.mark.exercise("harmonic_label_propagation")
def test_harmonic_chain():
    """A chain of five nodes with labelled ends and one weak edge."""
    W = np.diag([2.0, 2, 0.5, 1], k=1)
    answer = harmonic_label_propagation(W + W.T, np.array([0, -1, -1, -1, 1]))
    right = np.array([[1, 0], [0.875, 0.125], [0.75, 0.25], [0.25, 0.75], [0, 1]])

    def layers(F):
        return [plot.curve(np.arange(5), F[:, c], f"class {c}") for c in (0, 1)]

    caption = "The scores along the chain, which change most across the weak edge"
    plot.compare(answer, right, layers, caption, x="node", y="score")
    expect.close(answer, right, "F", atol=1e-6)


@pytest.mark.exercise("harmonic_label_propagation")
def test_harmonic_star():
    """One unlabelled node between three classes."""
    W = np.array([[0.0, 1, 0, 4], [1, 0, 2, 5], [0, 2, 0, 0], [4, 5, 0, 0]])
    answer = harmonic_label_propagation(W, np.array([2, -1, 0, 1]))
    expect.close(answer, [[0, 0, 1], [0.25, 0.625, 0.125], [1, 0, 0], [0, 1, 0]], "F", atol=1e-6)


@pytest.mark.exercise("harmonic_label_propagation", edge="a graph on which averaging is slow")
def test_harmonic_long_chain():
    """A chain of ten nodes, on which repeated averaging converges slowly."""
    W = np.eye(10, k=1) + np.eye(10, k=-1)
    y = np.array([1, -1, -1, -1, -1, -1, -1, -1, -1, 0])
    expected = [
        [0, 1],
        [0.111111, 0.888889],
        [0.222222, 0.777778],
        [0.333333, 0.666667],
        [0.444444, 0.555556],
        [0.555556, 0.444444],
        [0.666667, 0.333333],
        [0.777778, 0.222222],
        [0.888889, 0.111111],
        [1, 0],
    ]
    expect.close(harmonic_label_propagation(W, y), expected, "F", atol=2e-6)


@pytest.mark.exercise("harmonic_label_propagation")
def test_harmonic_dense():
    """Five connected nodes, then the same graph with every node labelled."""
    W = np.array(
        [
            [0.0, 1.5, 1.1, 1.6, 1.2],
            [1.5, 0, 2.6, 0.2, 2.7],
            [1.1, 2.6, 0, 1.4, 2.7],
            [1.6, 0.2, 1.4, 0, 1.7],
            [1.2, 2.7, 2.7, 1.7, 0],
        ]
    )
    for y, expected in [
        (
            np.array([-1, 1, -1, 0, -1]),
            [[0.461982, 0.538018], [0, 1], [0.381631, 0.618369], [1, 0], [0.395757, 0.604243]],
        ),
        (np.array([2, 1, 0, 0, 1]), [[0, 0, 1], [0, 1, 0], [1, 0, 0], [1, 0, 0], [0, 1, 0]]),
    ]:
        expect.close(harmonic_label_propagation(W, y), expected, "F", atol=2e-6)


@pytest.mark.exercise("harmonic_label_propagation", edge="a labelled node with no edges")
def test_harmonic_isolated_node():
    """One labelled node has no edges."""
    W = np.array([[0.0, 0, 0, 0], [0, 0, 1.5, 2.5], [0, 1.5, 0, 0.9], [0, 2.5, 0.9, 0]])
    y = np.array([2, 0, -1, 1])
    expected = [[0, 0, 1], [1, 0, 0], [0.625, 0.375, 0], [0, 1, 0]]
    expect.close(harmonic_label_propagation(W, y), expected, "F", atol=1e-6)


@pytest.mark.exercise("label_spreading")
def test_spreading_triangle():
    """Three nodes, fully connected with equal weights."""
    answer = label_spreading(1 - np.eye(3), np.array([1, -1, 0]), 0.5)
    expect.close(answer, [[0.2, 0.6], [0.2, 0.2], [0.6, 0.2]], "F", atol=1e-6)


@pytest.mark.exercise("label_spreading")
def test_spreading_uneven():
    """A chain with unequal weights, and a node with no edges."""
    W = np.diag([1.0, 3, 0], k=1)
    right = [[13 / 24, 0.072168784], [1 / 6, 0.288675135], [0.072168784, 0.625], [0, 0.5]]
    expect.close(label_spreading(W + W.T, np.array([0, -1, 1, 1]), 0.5), right, "F", atol=1e-6)


@pytest.mark.exercise("label_spreading")
def test_spreading_large_alpha():
    """Three nodes, fully connected with equal weights, with alpha = 0.8."""
    answer = label_spreading(1 - np.eye(3), np.array([1, -1, 0]), 0.8)
    expect.close(answer, [[2 / 7, 3 / 7], [2 / 7, 2 / 7], [3 / 7, 2 / 7]], "F", atol=1e-6)


@pytest.mark.exercise("label_spreading")
def test_spreading_small_weights():
    """Weights far below 1 and three classes, with alpha = 0.95 and alpha = 0."""
    W = np.array(
        [
            [0.0, 0.002, 0.006, 0.027],
            [0.002, 0, 0.018, 0.008],
            [0.006, 0.018, 0, 0.009],
            [0.027, 0.008, 0.009, 0],
        ]
    )
    y = np.array([2, -1, 0, 1])
    for alpha, expected in [
        (
            0.95,
            [
                [0.22565, 0.280257, 0.28346],
                [0.220528, 0.234746, 0.204826],
                [0.269268, 0.255658, 0.22565],
                [0.255658, 0.341375, 0.280257],
            ],
        ),
        (0.0, [[0, 0, 1], [0, 0, 0], [1, 0, 0], [0, 1, 0]]),
    ]:
        expect.close(label_spreading(W, y, alpha), expected, "F", atol=2e-6)


@pytest.mark.exercise("s3vm_descent")
def test_descent_one_step():
    """One step, with four samples inside the margin."""
    answer = s3vm_descent(GAP, GAP_LABELS, np.array([1.0, 0]), 0.0, 2.0, 1.0, 0.25, 1)
    right = np.array([1.375, 0]), -0.25

    def layers(boundary):
        w, b = boundary
        lines = [plot.line(w, b - f, f"f = {f}") for f in (0, 1, -1)]
        return [*samples(GAP, GAP_LABELS, unlabelled=0), *lines]

    caption = "The boundary and its margin after one step"
    plot.compare(answer, right, layers, caption, x="x1", y="x2", equal=True)
    expect.close(answer, right, ("w", "b"))


@pytest.mark.exercise("s3vm_descent")
def test_descent_from_zero():
    """Two steps from zero. In the first, every unlabelled sample is at a kink."""
    answer = s3vm_descent(GAP, GAP_LABELS, np.zeros(2), 0.0, 1.0, 0.5, 0.5, 2)
    expect.close(answer, (np.array([1.0, 0.25]), -1.0), ("w", "b"))


@pytest.mark.exercise("s3vm_descent")
def test_descent_off_origin():
    """One step from a boundary that does not pass through the origin."""
    answer = s3vm_descent(GAP, GAP_LABELS, np.array([1.0, 0]), 0.4, 2.0, 1.0, 0.25, 1)
    expect.close(answer, (np.array([1.375, 0]), 0.15), ("w", "b"))


@pytest.mark.exercise("s3vm_descent")
def test_descent_three_steps():
    """Eight samples on both sides of the margin, with steps = 3 and steps = 0."""
    X = np.array(
        [
            [0.4, -0.9],
            [1.8, -0.2],
            [-0.4, 1.4],
            [2.7, 2.1],
            [-2.8, -1.7],
            [0.6, 2.1],
            [-2, -0.3],
            [-2.5, 1.1],
        ]
    )
    y = np.array([-1, 0, 0, 1, 0, -1, 1, 0])
    w = np.array([-0.9, 0.3])
    for steps, expected in [(3, ([-0.354781, 0.538819], 0.195)), (0, ([-0.9, 0.3], 0.6))]:
        answer = s3vm_descent(X, y, w, 0.6, 2.5, 0.6, 0.05, steps)
        expect.close(answer, expected, ("w", "b"), atol=1e-6)


@pytest.mark.exercise("s3vm_descent", edge="samples at a kink")
def test_descent_on_kinks():
    """Samples exactly on the margin and on the boundary."""
    X = np.array([[-1.5, 1], [-5.5, 2], [-6.5, 3], [-9.5, 5], [-15.5, 7], [-8.5, 4], [-12, 6]])
    y = np.array([1, -1, 1, 0, 0, 0, 0])
    w = np.array([1.0, 2])
    expected = ([-1.875, 3.0625], 0.84375)
    expect.close(s3vm_descent(X, y, w, 0.5, 2.0, 0.75, 0.125, 1), expected, ("w", "b"))


@pytest.mark.exercise("partly_labelled_log_likelihood")
def test_likelihood_plane():
    """Six labelled and two unlabelled samples under two Gaussians."""
    answer = partly_labelled_log_likelihood(MIXED, MIXED_LABELS, *MIXTURE)
    expect.close(answer, -33.64533203, "log-likelihood")


@pytest.mark.exercise("partly_labelled_log_likelihood")
def test_likelihood_far_sample():
    """An unlabelled sample at which both densities underflow."""
    model = np.array([0.5, 0.5]), np.array([[0.0], [2]]), np.ones((2, 1, 1))
    X, y = np.array([[0.0], [2], [52]]), np.array([0, 1, -1])
    expect.close(partly_labelled_log_likelihood(X, y, *model), -1254.836257, "log-likelihood")


@pytest.mark.exercise("partly_labelled_log_likelihood", edge="a sample far from every mean")
def test_likelihood_distant_labelled():
    """Three classes, with a labelled sample at which every density underflows."""
    X = np.array([[0.5], [120], [-1], [2], [1.2]])
    y = np.array([2, 1, 0, -1, 1])
    priors = np.array([0.3, 0.2, 0.5])
    means = np.array([[0.9], [-0.6], [1.2]])
    covs = np.array([[[2.0]], [[1.9]], [[0.8]]])
    expected = -3840.699118
    answer = partly_labelled_log_likelihood(X, y, priors, means, covs)
    expect.close(answer, expected, "log-likelihood", atol=1e-6)


@pytest.mark.exercise("partly_labelled_em")
def test_em_one_step():
    """One step, with an unlabelled sample midway between two equal Gaussians."""
    model = np.array([0.25, 0.75]), np.array([[0.0], [8]]), np.full((2, 1, 1), 4.0)
    X, y = np.array([[-1.0], [7], [4], [9]]), np.array([0, 1, -1, 1])
    right = (
        np.array([0.3125, 0.6875]),
        np.array([[0], [76 / 11]]),
        np.array([[[4]], [[472 / 121]]]),
    )
    expect.close(partly_labelled_em(X, y, *model, 1), right, ("priors", "means", "covs"))


@pytest.mark.exercise("partly_labelled_em")
def test_em_plane():
    """Two steps on six labelled and two unlabelled samples."""
    answer = partly_labelled_em(MIXED, MIXED_LABELS, *MIXTURE, 2)
    right = (
        np.array([0.593970543, 0.406029457]),
        np.array([[1.476880497, 1.36752643], [5.843853069, 4.156667833]]),
        np.array(
            [
                [[2.047277329, 0.510933328], [0.510933328, 1.492881375]],
                [[0.916845078, 0.022290524], [0.022290524, 1.815483806]],
            ]
        ),
    )

    def layers(model):
        _, means, covs = model
        angles = np.linspace(0, 2 * np.pi, 60)
        circle = np.array([np.cos(angles), np.sin(angles)])
        outlines = means[:, :, None] + 2 * np.linalg.cholesky(covs) @ circle
        curves = [plot.curve(*xy, f"Gaussian {c}") for c, xy in enumerate(outlines)]
        return [*samples(MIXED, MIXED_LABELS), *curves]

    caption = "Each fitted Gaussian, outlined at two standard deviations"
    plot.compare(answer, right, layers, caption, x="x1", y="x2", equal=True)
    expect.close(answer, right, ("priors", "means", "covs"))


@pytest.mark.exercise("partly_labelled_em", edge="a sample far from every mean")
def test_em_distant_sample():
    """Three classes, with an unlabelled sample at which every density underflows."""
    X = np.array([[0.6], [0], [-1.8], [-2.8], [0], [0.2], [-0.4], [130]])
    y = np.array([2, 0, 1, 0, 2, -1, 1, -1])
    priors = np.array([0.3, 0.65, 0.05])
    means = np.array([[-1.7], [1.5], [0]])
    covs = np.array([[[1.8]], [[1.5]], [[1]]])
    expected = (
        [0.398671, 0.337187, 0.264142],
        [[39.894373], [-0.763858], [0.294646]],
        [[[3709.753421]], [[0.687293]], [[0.085688]]],
    )
    answer = partly_labelled_em(X, y, priors, means, covs, 1)
    expect.close(answer, expected, ("priors", "means", "covs"), atol=1e-6)


@pytest.mark.exercise("transduce_digits")
def test_digits_all_read():
    """Twelve each of 1, 2 and 8 are all read right from one label a digit."""
    X, truth = digit_pile([1, 2, 8], 12)
    y = np.where(np.arange(36) < 3, truth, -1)
    expect.equal(transduce_digits(X, y, 4, 20.0, 0.9), truth, "labels")


@pytest.mark.exercise("transduce_digits")
def test_digits_sparse_graph():
    """Twelve each of 4, 7 and 9 with k = 2: five fours are cut off, and one nine is misread."""
    X, right = digit_pile([4, 7, 9], 12)
    y = np.where(np.arange(36) < 3, right, -1)
    right[[15, 18, 27, 30, 33]] = -1
    right[20] = 1
    expect.equal(transduce_digits(X, y, 2, 20.0, 0.9), right, "labels")


@pytest.mark.exercise("transduce_digits", edge="a given label that its scores dispute")
def test_digits_disputed_label():
    """A given label is kept although another class has a higher score."""
    X = np.array([[0.0], [0.6], [1.1], [1.5], [2.3], [9], [9.8]])
    y = np.array([0, 0, 1, 0, -1, 1, -1])
    expected = [0, 0, 1, 0, 0, 1, 1]
    expect.equal(transduce_digits(X, y, 2, 2.0, 0.95), expected, "labels")


@pytest.mark.exercise("transduce_digits")
def test_digits_parameters():
    """Nine samples of two features, with a small and a large alpha."""
    X = np.array(
        [
            [-0.1, 0.1],
            [-2.6, 0.4],
            [-1.3, -1.5],
            [-1.2, -0.1],
            [1.5, -2],
            [-1.7, -0.7],
            [0.9, 1.5],
            [1.3, -2.2],
            [0.7, 2.1],
        ]
    )
    y = np.array([-1, -1, -1, -1, -1, 1, 0, 2, -1])
    for alpha, expected in [
        (0.3, [0, 1, 1, 1, 2, 1, 0, 2, 0]),
        (0.95, [1, 1, 1, 1, 2, 1, 0, 2, 0]),
    ]:
        expect.equal(transduce_digits(X, y, 3, 1.5, alpha), expected, "labels")
