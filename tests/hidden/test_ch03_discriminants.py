"""Hidden cases of chapter 3.

The perceptrons get whole numbers and rates that are exact in binary. Their scores are then exact,
so a score of zero is zero in any order of summation.
"""

from bisect import bisect_left
from math import comb

import numpy as np
import pytest

from exercises.ch03_discriminants import (
    attribute_information_gain,
    decision_tree_predict,
    discriminant_count,
    dual_perceptron,
    fisher_criterion,
    fisher_direction,
    gini_best_split,
    grow_decision_tree,
    ho_kashyap,
    ho_kashyap_step,
    interval_discriminant,
    label_impurities,
    largest_discriminant_decision,
    min_distance_boundary,
    monomial_features,
    multiclass_perceptron,
    one_vs_rest_decision,
    pairwise_decision,
    perceptron,
    perceptron_criterion_descent,
    perceptron_mistake_bound,
    piecewise_linear_decision,
    polynomial_weight_count,
    potential_function_charges,
)
from grader import case_rng, expect
from reference import ch03_discriminants as reference
from tests.hidden.variation import blobs, covariance, distribution, moved, rotation
from tests.public import ch03_discriminants_data as data
from tests.public import datasets
from tests.public.ch03_discriminants_data import fork, leaf

pytestmark = pytest.mark.copy_arguments

TWO_CLASS = {"square": data.SQUARE, "cube": data.CUBE, "three points": data.THREE_POINTS}


def scores(W, X):
    return X @ W[..., :-1].T + W[..., -1]


def moved_lines(rng, W, points):
    """Homework lines and points under one rotation and shift, with more points round them."""
    turn, shift = rotation(rng, 2), rng.uniform(-3, 3, 2)
    X = rng.permutation(np.vstack([points, rng.uniform(-6, 6, (25, 2))])) @ turn + shift
    w = W[:, :2] @ turn
    return np.column_stack([w, W[:, 2] - w @ shift]), X


def moved_on_lattice(rng, X, y):
    """Homework samples shuffled, with their axes permuted, mirrored and shifted by whole steps."""
    order, d = rng.permutation(len(X)), X.shape[1]
    X = X[order][:, rng.permutation(d)] * rng.choice([-1, 1], d) + rng.integers(-1, 2, d)
    return X, y[order]


def signs(rng, n):
    """Shuffled labels of +1 and -1, in unequal numbers."""
    return rng.permutation(np.where(np.arange(n) < (n - 1) // 2, 1, -1))


def separable(rng, n, d):
    """Whole-number samples, their labels, and a w that separates them with room to spare."""
    w = np.append(rng.choice([-2, -1, 1, 2], d), rng.choice([-1, 1]))
    pool = rng.integers(-4, 5, (40 * n, d))
    y = signs(rng, n)
    X = np.empty((n, d), int)
    for label in (1, -1):
        X[y == label] = pool[label * scores(w, pool) >= 2][: (y == label).sum()]
    return X, y, w


def inseparable(rng, n, d):
    """Whole-number samples, of which one lies midway between two of the other class."""
    X, y = 2 * rng.integers(-2, 3, (n, d)), signs(rng, n)
    X[np.flatnonzero(y == 1)[0]] = X[y == -1][:2].sum(axis=0) // 2
    return X, y


def slanted_classes(rng, n1, n2, d):
    return [rng.normal(size=(n, d)) @ covariance(rng, d) + rng.normal(0, 3, d) for n in (n1, n2)]


def check_any_best(answer, merit, owners):
    """Each label owns one of the columns of greatest merit in its row."""
    expect.array(answer, (len(merit),), "labels")
    for row, best in enumerate(merit == merit.max(axis=1, keepdims=True)):
        expect.one_of(answer[row], owners[best].tolist(), f"labels[{row}]")


# Counting


@pytest.mark.exercise("discriminant_count")
@pytest.mark.parametrize("paired", [2, 4, 7, 12])
def test_count_mixed(paired):
    """Some classes alone and the others in pairs."""
    for alone in case_rng().choice(range(1, 30, 3), 3, replace=False).tolist():
        least = alone + comb(paired, 2)
        expect.one_of(discriminant_count(alone + paired, alone), [least, least + 1], "count")


@pytest.mark.exercise("discriminant_count", edge="no class alone")
def test_count_all_paired():
    """Every class in pairs."""
    for n in [2, *case_rng().integers(4, 40, 2).tolist()]:
        expect.equal(discriminant_count(n, 0), comb(n, 2), "count")


@pytest.mark.exercise("discriminant_count", edge="every class alone")
def test_count_all_alone():
    """Every class alone."""
    for n in [3, *case_rng().integers(4, 40, 2).tolist()]:
        expect.equal(discriminant_count(n, n), n, "count")


@pytest.mark.exercise("polynomial_weight_count")
@pytest.mark.parametrize("degree", [1, 2, 3, 6])
def test_weight_count_degrees(degree):
    """One degree in several numbers of variables."""
    for d in [1, *case_rng().integers(3, 10, 2).tolist()]:
        expect.equal(polynomial_weight_count(d, degree), comb(d + degree, d), "count")


@pytest.mark.exercise("polynomial_weight_count", edge="degree 0")
def test_weight_count_constant():
    """A constant, then a line."""
    d = int(case_rng().integers(2, 12))
    expect.equal(polynomial_weight_count(d, 0), 1, "count")
    expect.equal(polynomial_weight_count(d, 1), d + 1, "count")


@pytest.mark.exercise("polynomial_weight_count", edge="a count too large for a float")
def test_weight_count_large():
    """Counts with more digits than a float holds."""
    for total in (62, 63):
        d = int(case_rng().integers(26, 36))
        expect.equal(polynomial_weight_count(d, total - d), comb(total, d), "count")


# Boundaries and regions


@pytest.mark.exercise("interval_discriminant")
@pytest.mark.parametrize("start, width", [(1, 2), (-9, 3), (-2, 6), (20, 1), (0.2, 0.1), (0, 4)])
def test_interval_fresh(start, width):
    """Intervals on either side of zero and across it."""
    low, length = (case_rng().uniform(0.7, 1.3, 2) * [start, width]).tolist()
    right = reference.interval_discriminant(low, low + length)
    expect.same_direction(interval_discriminant(low, low + length), right, "w")


@pytest.mark.exercise("min_distance_boundary")
def test_min_distance_moved():
    """The example's centres, rotated and shifted."""
    centres = moved(case_rng(), [[1, 1], [5, 5]])[0]
    right = reference.min_distance_boundary(*centres)
    expect.same_hyperplane(min_distance_boundary(*centres), right, "boundary")


@pytest.mark.exercise("min_distance_boundary")
@pytest.mark.parametrize("d", [1, 2, 3, 7])
def test_min_distance_fresh(d):
    """Random centres in several dimensions, in both orders."""
    first, second = case_rng().normal(2, 3, (2, d))
    for centres in [(first, second), (second, first)]:
        right = reference.min_distance_boundary(*centres)
        expect.same_hyperplane(min_distance_boundary(*centres), right, "boundary")


@pytest.mark.exercise("min_distance_boundary", edge="whole-number centres")
def test_min_distance_integers():
    """Centres in an integer array."""
    first = case_rng().integers(1, 9, 3)
    centres = first, first + [1, 2, 4]
    right = reference.min_distance_boundary(*centres)
    expect.same_hyperplane(min_distance_boundary(*centres), right, "boundary")


@pytest.mark.exercise("largest_discriminant_decision")
def test_largest_moved():
    """The homework's functions, moved and relabelled."""
    rng = case_rng()
    W, X = moved_lines(rng, rng.permutation(data.HOMEWORK_LINES), data.HOMEWORK_POINTS)
    right = reference.largest_discriminant_decision(W, X)
    expect.equal(largest_discriminant_decision(W, X), right, "labels")


def prototype_functions(rng, m, d):
    """Functions that each win round a point of their own, and samples that include those points."""
    centres = rng.normal(0, 2, (m, d))
    W = np.column_stack([centres, -(centres**2).sum(axis=1) / 2])
    return W, rng.permutation(np.vstack([centres, rng.normal(0, 2, (40, d))]))


@pytest.mark.exercise("largest_discriminant_decision")
@pytest.mark.parametrize("m, d", [(2, 3), (4, 1), (6, 4)])
def test_largest_fresh(m, d):
    """Random functions for several numbers of classes and features."""
    W, X = prototype_functions(case_rng(), m, d)
    right = reference.largest_discriminant_decision(W, X)
    expect.equal(largest_discriminant_decision(W, X), right, "labels")


@pytest.mark.exercise("largest_discriminant_decision", edge="scores that are all negative")
def test_largest_all_negative():
    """No function is positive anywhere near."""
    W, X = prototype_functions(case_rng(), 4, 2)
    W[:, -1] -= 100
    right = reference.largest_discriminant_decision(W, X)
    expect.equal(largest_discriminant_decision(W, X), right, "labels")


@pytest.mark.exercise("largest_discriminant_decision", edge="tied scores")
def test_largest_ties():
    """Samples on the boundaries between regions."""
    rng = case_rng()
    W = rng.permutation(data.HOMEWORK_LINES)
    X = rng.permutation(np.vstack([data.HOMEWORK_POINTS, [[0.5, 0], [4, 0], [0, 1], [-1, -3]]]))
    check_any_best(largest_discriminant_decision(W, X), scores(W, X), np.arange(3))


@pytest.mark.exercise("one_vs_rest_decision")
@pytest.mark.parametrize("source", ["example", "homework"])
def test_one_vs_rest_moved(source):
    """The lines of the notes, moved and relabelled."""
    rng = case_rng()
    if source == "example":
        W, X = moved_lines(rng, rng.permutation(data.REST_LINES), data.REST_POINTS)
    else:
        W, X = moved_lines(rng, rng.permutation(data.HOMEWORK_LINES), data.HOMEWORK_POINTS)
    expect.equal(one_vs_rest_decision(W, X), reference.one_vs_rest_decision(W, X), "labels")


@pytest.mark.exercise("one_vs_rest_decision")
@pytest.mark.parametrize("m, d", [(2, 2), (2, 5), (4, 3), (6, 4)])
def test_one_vs_rest_fresh(m, d):
    """Random functions for several numbers of classes and features."""
    rng = case_rng()
    normals = rng.normal(size=(m, d))
    W = np.column_stack([normals, -np.linalg.norm(normals, axis=1) * rng.uniform(1, 2, m)])
    X = rng.normal(0, 2, (60, d))
    expect.equal(one_vs_rest_decision(W, X), reference.one_vs_rest_decision(W, X), "labels")


@pytest.mark.exercise("pairwise_decision")
@pytest.mark.parametrize("source", ["example", "homework"])
def test_pairwise_moved(source):
    """The lines of the notes, rotated and shifted."""
    if source == "example":
        W, X = moved_lines(case_rng(), data.PAIR_LINES, data.PAIR_POINTS)
    else:
        W, X = moved_lines(case_rng(), data.HOMEWORK_LINES, data.HOMEWORK_POINTS)
    expect.equal(pairwise_decision(W, X, 3), reference.pairwise_decision(W, X, 3), "labels")


@pytest.mark.exercise("pairwise_decision")
@pytest.mark.parametrize("m, d", [(2, 3), (3, 4), (4, 2), (5, 3)])
def test_pairwise_fresh(m, d):
    """Random functions for several numbers of classes and features."""
    rng = case_rng()
    W, X = prototype_functions(rng, m, d)
    first, second = np.triu_indices(m, 1)
    W = W[first] - W[second]
    if m > 2:  # noise opens undecided regions
        W += rng.normal(size=W.shape)
    expect.equal(pairwise_decision(W, X, m), reference.pairwise_decision(W, X, m), "labels")


@pytest.mark.exercise("piecewise_linear_decision")
@pytest.mark.parametrize("k, m, d", [(3, 3, 2), (5, 2, 1), (6, 2, 2), (7, 3, 3), (9, 4, 5)])
def test_piecewise_fresh(k, m, d):
    """Random centres, one or several for each class."""
    rng = case_rng()
    centres, owners = rng.normal(1, 3, (k, d)), rng.permutation(np.arange(k) % m)
    X = np.vstack([rng.normal(1, 3, (40, d)), centres])
    right = reference.piecewise_linear_decision(centres, owners, X)
    expect.equal(piecewise_linear_decision(centres, owners, X), right, "labels")


@pytest.mark.exercise("piecewise_linear_decision", edge="equally near centres")
def test_piecewise_ties():
    """Whole-number samples, some midway between centres."""
    rng = case_rng()
    centres, owners = np.array([[0, 0], [4, 0], [0, 4], [4, 4]]), rng.permutation([0, 1, 2, 1])
    X = np.vstack([rng.integers(-1, 6, (12, 2)), [[2, 2], [2, 0]], centres])
    nearness = -((X[:, None] - centres) ** 2).sum(axis=2)
    check_any_best(piecewise_linear_decision(centres, owners, X), nearness, owners)


@pytest.mark.exercise("monomial_features")
@pytest.mark.parametrize("n, d, degree", [(5, 2, 2), (4, 3, 1), (3, 1, 5), (6, 3, 3), (1, 4, 4)])
def test_monomials_fresh(n, d, degree):
    """Random samples, for several degrees and numbers of features."""
    X = case_rng().normal(0, 2, (n, d))
    data.same_columns(monomial_features(X, degree), reference.monomial_features(X, degree))


@pytest.mark.exercise("monomial_features", edge="degree 0")
def test_monomials_constant():
    """Degree 0, then degree 1."""
    X = case_rng().normal(size=(4, 3))
    for degree in (0, 1):
        data.same_columns(monomial_features(X, degree), reference.monomial_features(X, degree))


@pytest.mark.exercise("monomial_features", edge="different products with equal values")
def test_monomials_binary():
    """Corners of the cube, where a feature equals its own square."""
    X = case_rng().permutation(data.CUBE[0])[:6]
    data.same_columns(monomial_features(X, 2), reference.monomial_features(X, 2))


# Fisher's discriminant


@pytest.mark.exercise("fisher_criterion")
def test_criterion_moved():
    """The corners of the cube, rotated and shifted."""
    rng = case_rng()
    given = *moved(rng, data.CUBE_1, data.CUBE_2), rng.normal(size=3)
    expect.close(fisher_criterion(*given), reference.fisher_criterion(*given), "J")


@pytest.mark.exercise("fisher_criterion")
@pytest.mark.parametrize("n1, n2, d", [(3, 8, 1), (12, 5, 2), (4, 9, 3), (5, 3, 6)])
def test_criterion_fresh(n1, n2, d):
    """Random classes of unequal sizes."""
    rng = case_rng()
    given = *slanted_classes(rng, n1, n2, d), rng.normal(0, 3, d)
    expect.close(fisher_criterion(*given), reference.fisher_criterion(*given), "J")


@pytest.mark.exercise("fisher_criterion", edge="a class with a single sample")
def test_criterion_single():
    """One class has one sample."""
    rng = case_rng()
    given = *slanted_classes(rng, 1, 6, 3), rng.normal(size=3)
    expect.close(fisher_criterion(*given), reference.fisher_criterion(*given), "J")


@pytest.mark.exercise("fisher_direction")
def test_direction_moved():
    """The corners of the cube, rotated and shifted."""
    classes = moved(case_rng(), data.CUBE_1, data.CUBE_2)
    expect.same_axis(fisher_direction(*classes), reference.fisher_direction(*classes), "w")


@pytest.mark.exercise("fisher_direction")
@pytest.mark.parametrize("n1, n2, d", [(12, 4, 2), (5, 20, 3), (4, 9, 5), (30, 11, 4)])
def test_direction_fresh(n1, n2, d):
    """Random classes of unequal sizes and shapes."""
    classes = slanted_classes(case_rng(), n1, n2, d)
    expect.same_axis(fisher_direction(*classes), reference.fisher_direction(*classes), "w")


@pytest.mark.exercise("fisher_direction", edge="a class with a single sample")
def test_direction_single():
    """One class has one sample."""
    classes = slanted_classes(case_rng(), 8, 1, 3)
    expect.same_axis(fisher_direction(*classes), reference.fisher_direction(*classes), "w")


# Perceptrons


@pytest.mark.exercise("perceptron")
@pytest.mark.parametrize("source", TWO_CLASS)
def test_perceptron_moved(source):
    """The samples of the notes, moved and shuffled."""
    X, y = moved_on_lattice(case_rng(), *TWO_CLASS[source])
    expect.close(perceptron(X, y), reference.perceptron(X, y), "w")


@pytest.mark.exercise("perceptron")
@pytest.mark.parametrize("n, d, rate", [(7, 1, 2.0), (15, 2, 0.25), (24, 5, 0.5)])
def test_perceptron_fresh(n, d, rate):
    """Random separable samples, at several rates."""
    X, y, _ = separable(case_rng(), n, d)
    expect.close(perceptron(X / 2, y, rate), reference.perceptron(X / 2, y, rate), "w")


@pytest.mark.exercise("perceptron", edge="classes that no hyperplane separates")
def test_perceptron_inseparable():
    """Training that only max_epochs ends."""
    X, y = inseparable(case_rng(), 13, 4)
    for epochs in (1, 2, 9):
        expect.close(perceptron(X, y, 1.0, epochs), reference.perceptron(X, y, 1.0, epochs), "w")


def check_bound(X, y, w):
    right = reference.perceptron_mistake_bound(X, y, w)
    data.close_or_none(perceptron_mistake_bound(X, y, w), right, "bound")


@pytest.mark.exercise("perceptron_mistake_bound")
def test_bound_moved():
    """The three points of the notes, rotated, with a longer w."""
    rng = case_rng()
    (X, y), turn = data.THREE_POINTS, rotation(rng, 2)
    check_bound(X @ turn, y, np.append(np.ones(2) @ turn, rng.uniform(-5, -3)) * 3)


@pytest.mark.exercise("perceptron_mistake_bound")
@pytest.mark.parametrize("n, d, length", [(5, 1, 1), (12, 3, 0.01), (7, 6, 20)])
def test_bound_fresh(n, d, length):
    """Random samples, with separators of several lengths."""
    rng = case_rng()
    X, y, w = separable(rng, n, d)
    check_bound(X + rng.uniform(-0.1, 0.1, X.shape), y, w * float(length))


@pytest.mark.exercise("perceptron_mistake_bound", edge="a sample on the wrong side")
def test_bound_wrong_side():
    """A separator, then the same with one label changed."""
    X, y, w = separable(case_rng(), 9, 2)
    check_bound(X, y, w / 2)
    check_bound(X, np.append(y[:-1], -y[-1]), w / 2)


@pytest.mark.exercise("perceptron_mistake_bound", edge="a sample on the hyperplane")
def test_bound_zero_margin():
    """A separator, then the same moved until it touches a sample."""
    X, y, _ = separable(case_rng(), 7, 1)
    side = np.sign(X[y == 1].mean() - X[y == -1].mean())
    # A sample at ±2 scores exactly zero even if w is scaled to unit length first.
    X = X + side * (2 - (side * X[y == 1]).min())
    check_bound(X, y, np.array([side, -1.5]))
    check_bound(X, y, np.array([side, -2.0]))


def check_dual(X, y, *settings):
    given = X @ X.T, y, *settings
    expect.close(dual_perceptron(*given), reference.dual_perceptron(*given), ("alpha", "b"))


@pytest.mark.exercise("dual_perceptron")
@pytest.mark.parametrize("source", TWO_CLASS)
def test_dual_moved(source):
    """The samples of the notes, moved and shuffled."""
    check_dual(*moved_on_lattice(case_rng(), *TWO_CLASS[source]))


@pytest.mark.exercise("dual_perceptron")
@pytest.mark.parametrize("n, d, rate", [(7, 1, 2.0), (12, 2, 0.25), (18, 5, 0.5)])
def test_dual_fresh(n, d, rate):
    """Random separable samples, at several rates."""
    X, y, _ = separable(case_rng(), n, d)
    check_dual(X / 2, y, rate)


@pytest.mark.exercise("dual_perceptron", edge="classes that no hyperplane separates")
def test_dual_inseparable():
    """Training that only max_epochs ends."""
    X, y = inseparable(case_rng(), 9, 3)
    for epochs in (1, 7):
        check_dual(X, y, 1.0, epochs)


def check_multiclass(*given):
    expect.close(multiclass_perceptron(*given), reference.multiclass_perceptron(*given), "W")


@pytest.mark.exercise("multiclass_perceptron")
@pytest.mark.parametrize("source", ["example", "homework"])
def test_multiclass_moved(source):
    """The samples of the notes, moved, shuffled and relabelled."""
    rng = case_rng()
    X, y = moved_on_lattice(rng, *(data.TRIANGLE if source == "example" else data.DIAGONAL))
    check_multiclass(X, rng.permutation(y))


@pytest.mark.exercise("multiclass_perceptron")
@pytest.mark.parametrize("n, m, d, rate", [(7, 2, 3, 1.0), (11, 3, 4, 0.5), (14, 5, 3, 2.0)])
def test_multiclass_fresh(n, m, d, rate):
    """Random separable samples, for several numbers of classes and rates."""
    rng = case_rng()
    centres = rng.permutation(np.vstack([np.eye(d), -np.eye(d)]))[:m] * 5
    y = rng.permutation(np.arange(n) % m)
    check_multiclass((centres[y] + rng.integers(-2, 3, (n, d))) / 2, y, rate)


@pytest.mark.exercise("multiclass_perceptron", edge="classes that are not linearly separable")
def test_multiclass_inseparable():
    """Training that only max_epochs ends."""
    rng = case_rng()
    X, y = rng.integers(-3, 4, (13, 2)), np.arange(13) % 4
    X[1] = X[0]
    for epochs in (1, 2, 6):
        check_multiclass(X, y, 1.0, epochs)


def check_descent(*given):
    right = reference.perceptron_criterion_descent(*given)
    expect.close(perceptron_criterion_descent(*given), right, "w")


@pytest.mark.exercise("perceptron_criterion_descent")
@pytest.mark.parametrize("n, d, steps", [(9, 1, 1), (12, 2, 2), (14, 4, 5), (20, 3, 12)])
def test_descent_fresh(n, d, steps):
    """Random overlapping classes and initial values."""
    rng = case_rng()
    X, start = rng.normal(size=(n, d)), rng.normal(size=d + 1)
    check_descent(X, signs(rng, n), start, rng.uniform(0.05, 0.3), steps)


@pytest.mark.exercise("perceptron_criterion_descent", edge="scores of exactly zero")
def test_descent_zero_start():
    """The corners of the cube, moved, from a start of zero."""
    X, y = moved_on_lattice(case_rng(), *data.CUBE)
    for steps in (1, 3):
        check_descent(X, y, np.zeros(4), 0.5, steps)


@pytest.mark.exercise("perceptron_criterion_descent", edge="nothing to do")
def test_descent_stays():
    """A start that already separates, then no steps from one that does not."""
    X, y, w = separable(case_rng(), 8, 3)
    check_descent(X, y, w / 4, 0.5, 3)
    check_descent(X, y, -w / 4, 0.5, 0)


# Least mean square error


@pytest.mark.exercise("ho_kashyap_step")
@pytest.mark.parametrize("n, d", [(4, 1), (6, 2), (15, 2), (9, 4), (25, 3), (12, 6)])
def test_step_fresh(n, d):
    """Random samples, targets and rates."""
    rng = case_rng()
    Z = np.column_stack([rng.normal(1, 2, (n, d)), np.ones(n)])
    Z *= np.where(Z[:, :1] > np.median(Z[:, 0]), 1, -1)
    given = Z, rng.uniform(0.5, 3, n), rng.uniform(0.1, 0.9)
    names = "w", "error", "new_targets"
    expect.close(ho_kashyap_step(*given), reference.ho_kashyap_step(*given), names)


def check_ho_kashyap(X, y, *settings):
    right, _ = reference.ho_kashyap(X, y, *settings)
    data.check_verdict(ho_kashyap(X, y, *settings), right, X, y)


def misleading(rng, d):
    """Separable samples, with a far one that draws least squares across a near one."""
    X = np.array([[0.0], [1], [1.5], [2], [10]]) + rng.uniform(-0.1, 0.1, (5, 1))
    X, y = np.tile(X, (2 * d, 1)), np.tile([1, -1, -1, -1, -1], 2 * d)
    # Each sample recurs at both ends of every further axis, so those axes are of no help.
    sideways = np.repeat(np.vstack([np.eye(d), -np.eye(d)])[:, 1:], 5, axis=0)
    order = rng.permutation(len(X))
    return np.column_stack([X, sideways])[order] @ rotation(rng, d) + 1, y[order]


def check_last_step(X, y, rate):
    """One step too few for a verdict, then just enough."""

    def decided(steps):
        return reference.ho_kashyap(X, y, rate, steps)[0] != "undecided"

    needed = bisect_left(range(256), True, lo=1, key=decided)
    check_ho_kashyap(X, y, rate, needed - 1)
    check_ho_kashyap(X, y, rate, needed)


@pytest.mark.exercise("ho_kashyap")
@pytest.mark.parametrize("source", ["square", "cube"])
def test_verdict_moved(source):
    """Separable samples of the notes and exclusive-or, rotated and shifted."""
    rng = case_rng()
    for X, y in (TWO_CLASS[source], data.XOR):
        d = X.shape[1]
        check_ho_kashyap(X @ rotation(rng, d) + rng.uniform(-2, 2, d), y)


def sandwich(rng):
    """One class on both sides of the other, unevenly, so that the proof takes several steps."""
    X = np.array([[-2.0], [0], [1], [3], [4], [12]]) + rng.uniform(-0.2, 0.2, (6, 1))
    return X, np.array([1, -1, 1, -1, -1, -1])


@pytest.mark.exercise("ho_kashyap")
@pytest.mark.parametrize("d", [1, 2, 3])
def test_verdict_after_many_steps(d):
    """Samples on which the first step gives no verdict."""
    rng = case_rng()
    check_ho_kashyap(*misleading(rng, d))
    check_ho_kashyap(*sandwich(rng))


@pytest.mark.exercise("ho_kashyap", edge="the limit on the steps")
def test_verdict_separable_at_limit():
    """A separator found at the very last step."""
    check_last_step(*misleading(case_rng(), 2), 0.25)


@pytest.mark.exercise("ho_kashyap", edge="the limit on the steps")
def test_verdict_inseparable_at_limit():
    """A proof found at the very last step."""
    check_last_step(*sandwich(case_rng()), 0.9)


def check_charges(*given):
    right = reference.potential_function_charges(*given)
    expect.close(potential_function_charges(*given), right, "charges")


@pytest.mark.exercise("potential_function_charges")
def test_charges_moved():
    """Exclusive-or, jittered and shuffled."""
    rng = case_rng()
    X, y = moved_on_lattice(rng, *data.XOR)
    check_charges(X + rng.uniform(-0.1, 0.1, X.shape), y, 0.5)


@pytest.mark.exercise("potential_function_charges")
@pytest.mark.parametrize("n, d, decay", [(7, 1, 4.0), (12, 2, 2.0), (14, 3, 0.7), (10, 5, 0.3)])
def test_charges_fresh(n, d, decay):
    """Random samples with mixed labels, for several decays."""
    rng = case_rng()
    check_charges(rng.uniform(-1.2, 1.2, (n, d)), signs(rng, n), decay, 20)


@pytest.mark.exercise("potential_function_charges", edge="the limit on the epochs")
def test_charges_stopped_early():
    """Training that max_epochs ends."""
    rng = case_rng()
    X, y = rng.uniform(-1, 1, (13, 2)), signs(rng, 13)
    for epochs in (1, 3):
        check_charges(X, y, 0.2, epochs)


# Decision trees


def check_impurities(y):
    expect.close(label_impurities(y), reference.label_impurities(y), ("entropy", "gini"))


def uneven_labels(rng, names):
    """Shuffled labels, each name a different number of times."""
    return rng.permutation(np.repeat(names, rng.choice(range(1, 12), len(names), replace=False)))


@pytest.mark.exercise("label_impurities")
@pytest.mark.parametrize("m", [2, 3, 4, 7])
def test_impurities_fresh(m):
    """Classes of unequal sizes."""
    check_impurities(uneven_labels(case_rng(), range(m)))


@pytest.mark.exercise("label_impurities", edge="class numbers that do not occur")
def test_impurities_gaps():
    """Some class numbers are missing."""
    check_impurities(uneven_labels(case_rng(), [1, 4, 9]))


@pytest.mark.exercise("label_impurities", edge="a single class")
def test_impurities_pure():
    """One sample, one class, and then one sample of another class among them."""
    n = int(case_rng().integers(3, 12))
    for y in ([0], [0] * n, [0] * n + [1]):
        check_impurities(np.array(y))


def check_gain(values, y):
    right = reference.attribute_information_gain(values, y)
    expect.close(attribute_information_gain(values, y), right, "gain")


def telling_attribute(rng, names, m):
    """Values in uneven branches, and labels that depend on them."""
    branch = np.repeat(uneven_labels(rng, range(len(names))), 2)
    y = np.where(rng.random(len(branch)) < 0.6, branch % m, rng.integers(m, size=len(branch)))
    y[branch == 0] = 0
    y[np.flatnonzero(branch == 1)[:2]] = 0, 1
    return np.array(names)[branch], y


@pytest.mark.exercise("attribute_information_gain")
@pytest.mark.parametrize("branches, m", [(2, 2), (3, 2), (2, 4), (5, 3)])
def test_gain_fresh(branches, m):
    """Branches of unequal sizes."""
    check_gain(*telling_attribute(case_rng(), range(branches), m))


@pytest.mark.exercise("attribute_information_gain", edge="numbers that do not occur")
def test_gain_gaps():
    """Values and classes that are not consecutive."""
    values, y = telling_attribute(case_rng(), [8, 2, 5], 3)
    check_gain(values, 3 * y + 1)


@pytest.mark.exercise("attribute_information_gain", edge="one branch, or one for each sample")
def test_gain_extremes():
    """An attribute that never varies, then one that never repeats."""
    y = uneven_labels(case_rng(), range(3))
    check_gain(np.zeros(len(y), int), y)
    check_gain(np.arange(len(y)), y)


def random_tree(rng, X, depth, labels):
    """A lopsided tree with a new label at each leaf. Each threshold is a value in X."""
    feature = int(rng.integers(X.shape[1]))
    levels = np.unique(X[:, feature])
    if depth <= 0 or len(levels) < 2:
        return leaf(labels.pop())
    threshold = float(levels[(len(levels) - 1) // 2])
    low = X[:, feature] <= threshold
    left, right = rng.permutation([depth - 1, depth - 2])
    return fork(
        feature,
        threshold,
        random_tree(rng, X[low], left, labels),
        random_tree(rng, X[~low], right, labels),
    )


def check_tree_labels(tree, X):
    expect.equal(decision_tree_predict(tree, X), reference.decision_tree_predict(tree, X), "labels")


@pytest.mark.exercise("decision_tree_predict")
@pytest.mark.parametrize("d, depth", [(2, 1), (1, 3), (3, 4), (6, 5)])
def test_tree_fresh(d, depth):
    """Random trees of several depths."""
    rng = case_rng()
    tree = random_tree(rng, rng.normal(size=(40, d)), depth, rng.permutation(16).tolist())
    check_tree_labels(tree, rng.normal(size=(40, d)))


@pytest.mark.exercise("decision_tree_predict", edge="samples exactly on a threshold")
def test_tree_on_thresholds():
    """Whole-number samples and thresholds."""
    rng = case_rng()
    X = rng.integers(-3, 4, (25, 3))
    check_tree_labels(random_tree(rng, X, 3, rng.permutation(8).tolist()), X)


@pytest.mark.exercise("decision_tree_predict", edge="a tree that is one leaf")
def test_tree_single_leaf():
    """Trees with no test."""
    rng = case_rng()
    check_tree_labels(leaf(int(rng.integers(1, 6))), rng.normal(size=(5, 2)))
    check_tree_labels(leaf(0), rng.normal(size=(1, 3)))


def best_splits(X, y):
    """Every (feature, threshold) of least cost, so that any tied best can be accepted."""
    order = X.argsort(axis=0)
    ranked = np.take_along_axis(X, order, axis=0)
    running = np.eye(y.max() + 1)[y[order]].cumsum(axis=0)
    sides = running[:-1], running[-1] - running[:-1]
    purity = sum((side**2).sum(axis=2) / side.sum(axis=2) for side in sides)
    allowed = ranked[:-1] < ranked[1:]
    best = allowed & (purity >= purity[allowed].max(initial=0) - 1e-9)
    return [(int(j), float(ranked[i : i + 2, j].mean())) for i, j in np.argwhere(best)]


def check_among(split, best, name):
    nearest = min(best, key=lambda option: (option[0] != split[0], abs(option[1] - split[1])))
    expect.close(split, nearest, (f"{name} feature", f"{name} threshold"))
    return nearest


def check_split(X, y):
    answer, best = gini_best_split(X, y), best_splits(X, y)
    if best and answer is not None:
        check_among(answer, best, "the")
    else:
        data.close_or_none(answer, best[0] if best else None, "split")


def check_grown(node, X, y, depth, where="tree"):
    data.check_node(node, where)
    best = best_splits(X, y) if depth and len(set(y.tolist())) > 1 else []
    if not best:
        expect.that("label" in node, f"{where} is a test, expected a leaf")
        counts = np.bincount(y)
        commonest = np.flatnonzero(counts == counts.max()).tolist()
        expect.one_of(node["label"], commonest, f'{where}["label"]')
        return
    expect.that("label" not in node, f"{where} is a leaf, expected a test")
    feature, threshold = check_among((node["feature"], node["threshold"]), best, f"{where}'s")
    low = X[:, feature] <= threshold
    check_grown(node["left"], X[low], y[low], depth - 1, f'{where}["left"]')
    check_grown(node["right"], X[~low], y[~low], depth - 1, f'{where}["right"]')


def shifted_xor(rng):
    """Exclusive-or beside a constant feature: no first split gains anything."""
    X, y = moved_on_lattice(rng, *data.XOR)
    return np.column_stack([np.ones(4), X * rng.uniform(1, 3, 2) + rng.normal(size=2)]), y // 2 + 1


@pytest.mark.exercise("gini_best_split")
@pytest.mark.parametrize(
    "sizes, d", [((9, 14), 1), ((16, 8), 3), ((6, 13, 9), 2), ((5, 8, 7, 6), 4)]
)
def test_split_fresh(sizes, d):
    """Random overlapping classes."""
    rng = case_rng()
    for spread in (0.3, 1.0):
        check_split(*blobs(rng, sizes, d, spread))


@pytest.mark.exercise("gini_best_split", edge="repeated values")
def test_split_repeated_values():
    """Whole-number features with few distinct values."""
    rng = case_rng()
    for n in (15, 24):
        X = rng.choice([0, 1, 4, 9], (n, 3))
        check_split(X, rng.choice(3, n, p=distribution(rng, 3)))


@pytest.mark.exercise("gini_best_split", edge="no split that gains anything")
def test_split_no_gain():
    """Every candidate leaves the classes as mixed as before."""
    check_split(*shifted_xor(case_rng()))


@pytest.mark.exercise("gini_best_split", edge="constant features")
def test_split_constant():
    """Every feature is constant, then all but one."""
    X, y = np.tile(case_rng().normal(size=3), (4, 1)), np.array([0, 1, 1, 0])
    check_split(X, y)
    check_split(X + np.outer(y, [0, 0, 1]), y)


@pytest.mark.exercise("grow_decision_tree")
@pytest.mark.parametrize("name, depth", [("iris", 2), ("iris", 4), ("wine", 1), ("wine", 3)])
def test_grow_real(name, depth):
    """A random subset of the iris or wine data, relabelled."""
    rng = case_rng()
    X, y = getattr(datasets, name)()
    rows, columns = rng.permutation(len(X))[:45], rng.permutation(X.shape[1])[:4]
    X, y = X[rows][:, columns], rng.permutation(3)[y[rows]]
    check_grown(grow_decision_tree(X, y, depth), X, y, depth)


@pytest.mark.exercise("grow_decision_tree")
def test_grow_overlapping():
    """Overlapping classes in one feature, to depth 0 and to depth 3."""
    X, y = blobs(case_rng(), (7, 12, 9), 1, 0.5)
    for depth in (0, 3):
        check_grown(grow_decision_tree(X, y, depth), X, y, depth)


@pytest.mark.exercise("grow_decision_tree", edge="no split that gains anything")
def test_grow_no_gain():
    """A first split that has a gain only after the second."""
    X, y = shifted_xor(case_rng())
    check_grown(grow_decision_tree(X, y, 5), X, y, 5)


@pytest.mark.exercise("grow_decision_tree", edge="equal samples of different classes")
def test_grow_conflicts():
    """Samples that no test separates."""
    rng = case_rng()
    X = rng.normal(size=(3, 2))[[0, 0, 0, 1, 1, 2]]
    y = rng.permutation(3)[[0, 1, 1, 0, 2, 2]]
    check_grown(grow_decision_tree(X, y, 6), X, y, 6)
