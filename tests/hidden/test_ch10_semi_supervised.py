"""Hidden cases of chapter 10. Samples are continuous wherever a docstring promises no ties."""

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
from grader import case_rng, expect
from reference import ch10_semi_supervised as reference
from tests.hidden.variation import blobs, covariance, distribution, rotation
from tests.public.ch10_semi_supervised_data import digit_pile, same_clusters

pytestmark = pytest.mark.copy_arguments


def few_labels(truth, each):
    """Only the first `each` samples of every class keep their label."""
    y = np.full(len(truth), -1)
    for c in range(truth.max() + 1):
        y[np.flatnonzero(truth == c)[:each]] = c
    return y


def overlapping(rng, sizes, d, gap=2.5):
    """Shuffled classes in a row, near enough for each to leave the next in doubt."""
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = rng.normal(size=(len(truth), d))
    X[:, 0] += gap * rng.permutation(len(sizes))[truth]
    return X @ rotation(rng, d) + rng.uniform(-3, 3, d), truth


def on_a_line(rng, places):
    """Samples in the plane at about these places along a random line."""
    X = np.column_stack([places, np.zeros(len(places))]) + rng.uniform(
        -0.05, 0.05, (len(places), 2)
    )
    return X @ rotation(rng, 2) + rng.uniform(2, 5, 2)


# Classifiers that teach themselves


def check_pseudo(*given):
    right = reference.confident_pseudo_labels(*given)
    expect.equal(confident_pseudo_labels(*given), right, "labels")


@pytest.mark.exercise("confident_pseudo_labels")
@pytest.mark.parametrize("m, threshold", [(2, 0.9), (3, 0.55), (4, 0.7), (6, 0.6)])
def test_pseudo_fresh(m, threshold):
    """Random posteriors, for several numbers of classes and thresholds."""
    rng = case_rng()
    y = few_labels(rng.permutation(np.arange(30) % m), 2)
    check_pseudo(y, rng.dirichlet(np.full(m, 0.3), 30), threshold)


@pytest.mark.exercise("confident_pseudo_labels", edge="a probability equal to the threshold")
def test_pseudo_at_threshold():
    """Probabilities just below, at and above the threshold."""
    rng = case_rng()
    rows = np.array([[top, 15 - top, 1] for top in [13, 14, 15] * 3]) / 16
    check_pseudo(np.array([2, 0, 1] + [-1] * 6), rng.permuted(rows, axis=1), 14 / 16)


@pytest.mark.exercise("confident_pseudo_labels", edge="nothing to adopt")
def test_pseudo_nothing_to_adopt():
    """No prediction is confident enough, then no sample is unlabelled."""
    rng = case_rng()
    truth = rng.permutation(np.arange(9) % 3)
    check_pseudo(few_labels(truth, 1), distribution(rng, 9, 3), 0.95)
    check_pseudo(truth, np.eye(3)[(truth + 1) % 3], 0.95)


def check_self_training(*given):
    expect.equal(self_training(*given), reference.self_training(*given), "labels")


@pytest.mark.exercise("self_training")
@pytest.mark.parametrize(
    "sizes, d, threshold",
    [((22, 9), 1, 0.9), ((8, 25), 3, 0.97), ((9, 20, 6), 2, 0.8), ((5, 14, 8, 10), 4, 0.9)],
)
def test_self_training_fresh(sizes, d, threshold):
    """Random overlapping classes of unequal sizes."""
    X, truth = overlapping(case_rng(), sizes, d)
    check_self_training(X, few_labels(truth, 2), threshold, 20)


@pytest.mark.exercise("self_training", edge="the limit on the rounds")
def test_self_training_by_round():
    """A chain of samples, each adopted only after the one before."""
    rng = case_rng()
    X = on_a_line(rng, [0, 10, 4, 5.2, 6, 6.35])
    for rounds in (1, 2, 3):
        check_self_training(X, np.array([*rng.permutation(2), -1, -1, -1, -1]), 0.9, rounds)


@pytest.mark.exercise("self_training", edge="a sample far from every mean")
def test_self_training_far():
    """Samples at which every exponential underflows."""
    rng = case_rng()
    X = on_a_line(rng, [0, 4, 8, 70, -60, 4.5])
    check_self_training(X, np.array([*rng.permutation(3), -1, -1, -1]), 0.9, 4)


@pytest.mark.exercise("self_training", edge="labels that the later means dispute")
def test_self_training_keeps_labels():
    """An adopted and a given label end up nearer to another class's mean."""
    rng = case_rng()
    X = on_a_line(rng, [0, 10, 1, 2, -9, -11, -14, -12, 8, 7, 4.5])
    first, second = rng.permutation(2)
    check_self_training(X, np.array([first, second, second] + [-1] * 8), 0.9, 6)


def two_views(rng, sizes, d1, d2):
    view1, truth = overlapping(rng, sizes, d1)
    view2 = rng.normal(0, 1.5, (len(sizes), d2))[truth] + rng.normal(size=(len(truth), d2))
    return view1, view2, few_labels(truth, 1)


def check_co_training(*given):
    expect.equal(co_training(*given), reference.co_training(*given), "labels")


@pytest.mark.exercise("co_training")
@pytest.mark.parametrize(
    "sizes, d1, d2, rounds",
    [((9, 12), 2, 1, 1), ((14, 8), 2, 3, 4), ((7, 10, 6), 2, 3, 3), ((5, 8, 6, 7), 4, 2, 7)],
)
def test_co_training_fresh(sizes, d1, d2, rounds):
    """Random views, stopped while samples are still unlabelled."""
    check_co_training(*two_views(case_rng(), sizes, d1, d2), rounds)


@pytest.mark.exercise("co_training", edge="running out of unlabelled samples")
@pytest.mark.parametrize("sizes", [(6, 7), (4, 6, 5)])
def test_co_training_runs_out(sizes):
    """More rounds than there are samples to label."""
    check_co_training(*two_views(case_rng(), sizes, 2, 3), 12)


# Clustering


def check_seeded(*given):
    same_clusters(seeded_kmeans(*given), reference.seeded_kmeans(*given))


@pytest.mark.exercise("seeded_kmeans")
@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("sizes, d", [((18, 9), 1), ((8, 15, 11), 2), ((6, 9, 12, 7), 3)])
def test_seeded_fresh(sizes, d, keep):
    """Random overlapping classes, with a seed in the wrong one."""
    X, truth = overlapping(case_rng(), sizes, d)
    y = few_labels(truth, 3)
    y[np.flatnonzero(y == 0)[0]] = 1
    check_seeded(X, y, keep)


@pytest.mark.exercise("seeded_kmeans", edge="the limit on the rounds")
def test_seeded_by_round():
    """Seeds at one end, so that the centres have far to go."""
    X = on_a_line(case_rng(), np.arange(20.0))
    for rounds in (1, 2):
        check_seeded(X, np.array([1, -1, -1, 0] + [-1] * 16), False, rounds)


@pytest.mark.exercise("seeded_kmeans", edge="an empty cluster")
def test_seeded_empty_cluster():
    """The seeds of one class all leave for other clusters."""
    rng = case_rng()
    a, b, c = rng.permutation(3)
    check_seeded(on_a_line(rng, [0, 1, 11, 12, -1, 10]), np.array([a, b, b, c, -1, -1]), False)


@pytest.mark.exercise("seeded_kmeans", edge="whole-number samples")
def test_seeded_integers():
    """Samples in an integer array, whose means are not whole."""
    rng = case_rng()
    truth = rng.permutation(np.arange(12) % 2)
    check_seeded(rng.integers(0, 5, (12, 3)) + 20 * truth[:, None], few_labels(truth, 1), True)


def check_cop(*given):
    same_clusters(cop_kmeans(*given), reference.cop_kmeans(*given))


def constrained(rng, sizes, d, n_must, n_cannot):
    """Samples, a start and constraints. No two constraints share a sample, so all can be met."""
    X, truth = overlapping(rng, sizes, d)
    centres = X[few_labels(truth, 1) >= 0] + rng.normal(0, 0.3, (len(sizes), d))
    rows = rng.permutation(len(X))[: 2 * (n_must + n_cannot)].tolist()
    pairs = list(zip(rows[::2], rows[1::2], strict=True))
    return X, centres, pairs[:n_must], pairs[n_must:]


@pytest.mark.exercise("cop_kmeans")
@pytest.mark.parametrize(
    "sizes, d, n_must, n_cannot",
    [((9, 12), 1, 6, 0), ((12, 8), 3, 0, 8), ((8, 11, 7), 2, 4, 7), ((6, 8, 7, 9), 3, 4, 9)],
)
def test_cop_fresh(sizes, d, n_must, n_cannot):
    """Random samples and constraints."""
    check_cop(*constrained(case_rng(), sizes, d, n_must, n_cannot), 15)


@pytest.mark.exercise("cop_kmeans", edge="the limit on the rounds")
def test_cop_by_round():
    """A start at one end, so that the centres have far to go."""
    X = on_a_line(case_rng(), np.arange(20.0))
    for rounds in (1, 2, 100):
        check_cop(X, X[[3, 0]], [(17, 12)], [(19, 18)], rounds)


@pytest.mark.exercise("cop_kmeans", edge="a sample with no allowed cluster")
def test_cop_dead_ends():
    """Feasible constraints, then each kind of infeasible assignment."""
    X = on_a_line(case_rng(), [0, 9, 1, 8, 3])
    start = X[[1, 0]]
    check_cop(X, start, [(4, 0), (2, 4)], [(1, 4), (4, 3)])
    check_cop(X, start, [(0, 4), (4, 1)], [])
    check_cop(X, start, [], [(4, 0), (1, 4)])
    check_cop(X, start, [(0, 4)], [(4, 2)])


@pytest.mark.exercise("cop_kmeans", edge="an empty cluster")
def test_cop_empty_cluster():
    """A centre that no sample chooses."""
    rng = case_rng()
    X = on_a_line(rng, [0, 9, 1, 8, 3, 40])
    check_cop(X[:5], rng.permutation(X[[0, 1, 5]]), [(2, 4)], [(0, 3)])


# Graphs


def check_graph(*given):
    expect.close(knn_affinity_graph(*given), reference.knn_affinity_graph(*given), "W")


@pytest.mark.exercise("knn_affinity_graph")
@pytest.mark.parametrize("n, d, k", [(7, 1, 1), (12, 2, 3), (20, 5, 2), (6, 3, 5)])
def test_graph_fresh(n, d, k):
    """Random samples, for several k and sigma."""
    rng = case_rng()
    check_graph(rng.normal(size=(n, d)), k, rng.uniform(1.2, 2.5))


@pytest.mark.exercise("knn_affinity_graph", edge="equally near neighbours")
def test_graph_ties():
    """Samples on a whole-number grid."""
    rng = case_rng()
    grid = np.array([(i, j) for i in range(4) for j in range(3)])
    check_graph(rng.permutation(grid), 1, rng.uniform(0.6, 0.9))


@pytest.mark.exercise("knn_affinity_graph", edge="duplicate samples")
def test_graph_duplicates():
    """Some samples occur twice or three times."""
    rng = case_rng()
    X = rng.permutation(np.array([[0.0], [0], [1], [3], [3], [3], [7], [12]]))
    check_graph(X, 2, rng.uniform(2, 4))


def connected_graph(rng, n):
    """Random weights: a chain through all the nodes, and some edges more."""
    W = np.triu(
        rng.uniform(0.2, 3, (n, n)) * ((rng.random((n, n)) < 0.25) | np.eye(n, k=1, dtype=bool)), 1
    )
    order = rng.permutation(n)
    return (W + W.T)[order][:, order]


def labelled_graph(rng, n, m, each):
    return connected_graph(rng, n), few_labels(rng.permutation(np.arange(n) % m), each)


def check_harmonic(W, y):
    right = reference.harmonic_label_propagation(W, y)
    expect.close(harmonic_label_propagation(W, y), right, "F", atol=1e-6)


@pytest.mark.exercise("harmonic_label_propagation")
@pytest.mark.parametrize("n, m, each", [(6, 2, 1), (14, 2, 3), (11, 3, 1), (18, 4, 2)])
def test_harmonic_fresh(n, m, each):
    """Random weighted graphs."""
    check_harmonic(*labelled_graph(case_rng(), n, m, each))


@pytest.mark.exercise("harmonic_label_propagation", edge="a graph on which averaging is slow")
def test_harmonic_long_chain():
    """Labels that must propagate a long way."""
    W = np.diag(case_rng().uniform(0.7, 1.3, 9), k=1)
    check_harmonic(W + W.T, np.array([1] + [-1] * 8 + [0]))


@pytest.mark.exercise("harmonic_label_propagation", edge="no unlabelled node")
def test_harmonic_all_labelled():
    """Every node has a label."""
    check_harmonic(*labelled_graph(case_rng(), 7, 3, 7))


@pytest.mark.exercise("harmonic_label_propagation", edge="a labelled node with no edges")
def test_harmonic_isolated():
    """One labelled node stands apart."""
    W, y = labelled_graph(case_rng(), 7, 2, 1)
    check_harmonic(np.pad(W, (1, 0)), np.append(2, y))


def check_spreading(*given):
    expect.close(label_spreading(*given), reference.label_spreading(*given), "F", atol=1e-6)


@pytest.mark.exercise("label_spreading")
@pytest.mark.parametrize(
    "n, m, each, alpha", [(6, 2, 1, 0.2), (14, 2, 3, 0.6), (9, 3, 1, 0.95), (16, 4, 2, 0.8)]
)
def test_spreading_fresh(n, m, each, alpha):
    """Random weighted graphs, for several alpha."""
    check_spreading(*labelled_graph(case_rng(), n, m, each), alpha)


@pytest.mark.exercise("label_spreading")
def test_spreading_light_weights():
    """Weights far below 1, as a narrow Gaussian gives them."""
    W, y = labelled_graph(case_rng(), 8, 3, 1)
    check_spreading(W / 100, y, 0.7)


@pytest.mark.exercise("label_spreading", edge="nodes with no edges")
def test_spreading_isolated():
    """A labelled and an unlabelled node stand apart."""
    W, y = labelled_graph(case_rng(), 7, 2, 1)
    check_spreading(np.pad(W, 1), np.array([-1, *y, 1]), 0.7)


@pytest.mark.exercise("label_spreading", edge="alpha of 0")
def test_spreading_alpha_zero():
    """No label propagates."""
    check_spreading(*labelled_graph(case_rng(), 9, 3, 2), 0.0)


# The semi-supervised support vector machine


def s3vm_problem(rng, labelled, unlabelled, d):
    """X, y, w, b and both costs, with samples inside and outside the margin."""
    y = rng.permutation(np.append(np.resize([1, -1], labelled), np.zeros(unlabelled, int)))
    X, w = rng.normal(size=(len(y), d)), rotation(rng, d)[0] * rng.uniform(1.1, 1.6)
    return X, y, w, rng.uniform(0.2, 0.6), rng.uniform(1.5, 3), rng.uniform(0.3, 0.8)


def check_objective(*given):
    expect.close(s3vm_objective(*given), reference.s3vm_objective(*given), "J")


@pytest.mark.exercise("s3vm_objective")
@pytest.mark.parametrize("labelled, unlabelled, d", [(5, 9, 1), (4, 20, 2), (9, 12, 3), (7, 15, 6)])
def test_objective_fresh(labelled, unlabelled, d):
    """Random samples, boundaries and costs."""
    check_objective(*s3vm_problem(case_rng(), labelled, unlabelled, d))


@pytest.mark.exercise("s3vm_objective", edge="an empty sum")
@pytest.mark.parametrize("labelled, unlabelled", [(9, 0), (0, 11)])
def test_objective_one_kind(labelled, unlabelled):
    """Samples of one kind only."""
    check_objective(*s3vm_problem(case_rng(), labelled, unlabelled, 2))


def check_descent(*given):
    expect.close(s3vm_descent(*given), reference.s3vm_descent(*given), ("w", "b"))


@pytest.mark.exercise("s3vm_descent")
@pytest.mark.parametrize(
    "labelled, unlabelled, d, steps", [(5, 9, 1, 1), (4, 16, 2, 3), (9, 12, 3, 8), (7, 15, 5, 20)]
)
def test_descent_fresh(labelled, unlabelled, d, steps):
    """Random samples and costs, from a random start."""
    rng = case_rng()
    check_descent(*s3vm_problem(rng, labelled, unlabelled, d), rng.uniform(0.02, 0.06), steps)


@pytest.mark.exercise("s3vm_descent", edge="samples at a kink")
def test_descent_kinks():
    """Samples exactly on the margin and on the boundary."""
    rng = case_rng()
    f = np.array([1, -1, 0, 1, -1, 0, 0.5, -0.25])
    y = np.array([1, -1, 1, 0, 0, 0, 0, -1])
    # Whole numbers and quarters make every f exact.
    free = rng.choice(range(1, 20), 8, replace=False)
    X = np.column_stack([f - 0.5 - 2 * free, free])
    check_descent(X, y, np.array([1.0, 2.0]), 0.5, 2.0, 0.75, 0.125, 1)


@pytest.mark.exercise("s3vm_descent", edge="no steps")
def test_descent_no_steps():
    """The start comes back unchanged."""
    check_descent(*s3vm_problem(case_rng(), 4, 6, 3), 0.1, 0)


# Mixtures


def mixture_problem(rng, sizes, d, each):
    """X, y and a mixture that fits them roughly."""
    X, truth = blobs(rng, sizes, d, spread=1.2)
    m = len(sizes)
    means = np.array([X[truth == c].mean(axis=0) for c in range(m)]) + rng.normal(0, 0.4, (m, d))
    covs = np.array([covariance(rng, d) * rng.uniform(1, 2) for _ in range(m)])
    return X, few_labels(truth, each), distribution(rng, m), means, covs


def with_far_sample(rng, label):
    X, y, *model = mixture_problem(rng, (9, 12), 2, 5)
    return np.vstack([X, 130 * rotation(rng, 2)[0]]), np.append(y, label), *model


def check_likelihood(*given):
    right = reference.partly_labelled_log_likelihood(*given)
    expect.close(partly_labelled_log_likelihood(*given), right, "log-likelihood")


@pytest.mark.exercise("partly_labelled_log_likelihood")
@pytest.mark.parametrize("sizes, d", [((6, 9), 1), ((11, 5), 3), ((5, 8, 6), 2), ((4, 6, 5, 7), 5)])
def test_likelihood_fresh(sizes, d):
    """Random samples and mixtures."""
    check_likelihood(*mixture_problem(case_rng(), sizes, d, 2))


@pytest.mark.exercise("partly_labelled_log_likelihood", edge="a sample far from every mean")
@pytest.mark.parametrize("label", [-1, 1])
def test_likelihood_far(label):
    """A sample at which every density underflows."""
    check_likelihood(*with_far_sample(case_rng(), label))


def check_em(*given):
    names = "priors", "means", "covs"
    expect.close(partly_labelled_em(*given), reference.partly_labelled_em(*given), names)


@pytest.mark.exercise("partly_labelled_em")
@pytest.mark.parametrize(
    "sizes, d, steps", [((8, 13), 1, 1), ((16, 10), 3, 1), ((9, 14, 11), 2, 2), ((10, 17), 2, 6)]
)
def test_em_fresh(sizes, d, steps):
    """Random samples and starts."""
    check_em(*mixture_problem(case_rng(), sizes, d, d + 3), steps)


@pytest.mark.exercise("partly_labelled_em", edge="a sample far from every mean")
def test_em_far():
    """An unlabelled sample at which every density underflows."""
    check_em(*with_far_sample(case_rng(), -1), 1)


@pytest.mark.exercise("partly_labelled_em", edge="no unlabelled sample")
def test_em_all_labelled():
    """Every sample has a label."""
    check_em(*mixture_problem(case_rng(), (6, 9, 7), 2, 9), 2)


# Real digits


def check_digits(m, each, k, alpha, wanted=lambda scores, y: True, strays=0):
    """Draw piles until one is as wanted and has no near ties, then ask for its labels."""
    rng = case_rng()
    for _ in range(300):
        X, truth = digit_pile(rng.permutation(10)[:m], each, rng.integers(150))
        order, sigma = rng.permutation(len(X)), rng.uniform(14, 19)
        X, y = X[order], few_labels(truth[order], 1 + strays)
        y[np.flatnonzero(truth[order] == 0)[-1:][:strays]] = 1
        scores = reference.label_spreading(reference.knn_affinity_graph(X, k, sigma), y, alpha)
        second, best = np.sort(scores, axis=1)[:, -2:].T
        if ((best - second > 1e-4) | (best == 0)).all() and wanted(scores, y):
            given = X, y, k, sigma, alpha
            expect.equal(transduce_digits(*given), reference.transduce_digits(*given), "labels")
            return
    raise RuntimeError("no pile of digits suits this case")


@pytest.mark.exercise("transduce_digits")
@pytest.mark.parametrize(
    "m, each, k, alpha", [(2, 16, 4, 0.9), (3, 12, 8, 0.5), (5, 8, 3, 0.95), (10, 5, 6, 0.8)]
)
def test_digits_fresh(m, each, k, alpha):
    """Random piles of digits, for several k and alpha."""
    check_digits(m, each, k, alpha)


@pytest.mark.exercise("transduce_digits", edge="images with no path to a label")
def test_digits_cut_off():
    """A graph that falls into pieces."""
    check_digits(3, 12, 1, 0.9, lambda scores, y: (scores.max(axis=1) == 0).any())


@pytest.mark.exercise("transduce_digits", edge="a given label that its scores dispute")
def test_digits_stray_label():
    """One given label is wrong, and is outvoted."""
    check_digits(3, 10, 5, 0.96, lambda F, y: (F.argmax(axis=1) != y)[y >= 0].any(), strays=1)
