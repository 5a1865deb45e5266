"""Public cases of chapter 3. The notes count classes from 1, and these cases count from 0."""

from itertools import combinations, product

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
from grader import expect, plot
from tests.public import ch03_discriminants_data as data
from tests.public import datasets
from tests.public.ch03_discriminants_data import fork, leaf

pytestmark = pytest.mark.copy_arguments

# The offsets keep every point of this grid off the boundaries of homework 2.
XS, YS = np.arange(-16, 16) / 5 + 0.13, np.arange(-16, 16) / 5 + 0.08
GRID = np.array([(x, y) for y in YS for x in XS])
U, V = GRID.T

SLANTED = np.array([[0.0, 0], [2, 1], [4, 3], [6, 4]]), np.array([[1.0, 3], [3, 4], [5, 8]])
THREE_POINTS_GRAM = np.array([[18.0, 21, 6], [21, 25, 7], [6, 7, 2]])
PLAY = np.array([0, 0, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0])


def check_regions(answer, regions, line_names, caption):
    """Compare labels on the grid with three regions. What lies outside them is undecided."""
    right = np.select(regions, [0, 1, 2], -1)
    names = {-1: "undecided", 0: "class 0", 1: "class 1", 2: "class 2"}

    def layers(labels):
        lines = zip(data.HOMEWORK_LINES, line_names, strict=False)
        return [
            plot.regions(XS, YS, np.reshape(labels, (len(YS), len(XS))), names),
            *(plot.line(row[:2], row[2], name) for row, name in lines),
        ]

    plot.compare(answer, right, layers, caption, x="x1", y="x2", equal=True)
    expect.equal(answer, right, "labels")


def check_line(answer, right, X, y, caption):
    """Compare the weights of a line in the plane, bias last."""

    def layers(w):
        return [
            plot.points(X[y == 1], "class +1"),
            plot.points(X[y == -1], "class -1"),
            plot.line(w[:2], w[2], "boundary"),
        ]

    plot.compare(answer, np.array(right, float), layers, caption, x="x1", y="x2", equal=True)
    expect.close(answer, right, "w")


def cube_layers(w):
    """The unit cube in oblique view, with the outline that the plane of w cuts from it."""
    view = np.array([[1, 0], [0.45, 0.3], [0, 1]])
    corners = product([0, 1], repeat=3)
    edges = np.array([e for e in combinations(corners, 2) if np.abs(np.subtract(*e)).sum() == 1])
    X, y = data.CUBE
    layers = [
        plot.segments(edges @ view, "cube"),
        plot.points(X[y == 1] @ view, "class +1"),
        plot.points(X[y == -1] @ view, "class -1"),
    ]
    ends = zip(edges, edges @ w[:3] + w[3], strict=True)
    cut = [p + (q - p) * s / (s - t) for (p, q), (s, t) in ends if s * t <= 0 and s != t]
    if cut:
        cut = np.array(cut) @ view
        order = np.argsort(np.arctan2(*(cut - cut.mean(axis=0)).T))
        layers.append(plot.curve(*cut[[*order, order[0]]].T, "plane"))
    wrong = y * (X @ w[:3] + w[3]) <= 0
    if wrong.any():
        layers.append(plot.rings(X[wrong] @ view, "wrong side"))
    return layers


def tree_cuts(node, low, high):
    """The segments by which a tree on two features divides the box from low to high."""
    if "label" in node:
        return []
    on_axis = np.arange(2) == node["feature"]
    start, end = (np.where(on_axis, node["threshold"], corner) for corner in (low, high))
    left, right = tree_cuts(node["left"], low, end), tree_cuts(node["right"], start, high)
    return [[start, end], *left, *right]


@pytest.mark.exercise("discriminant_count", homework="ch03-hw1")
def test_count_homework():
    """Homework 1: ten classes, three of them cut off alone."""
    expect.one_of(discriminant_count(10, 3), [24, 25], "count")


@pytest.mark.exercise("discriminant_count")
def test_count_pure_schemes():
    """Five classes: all in pairs, then all alone."""
    expect.equal(discriminant_count(5, 0), 10, "count")
    expect.equal(discriminant_count(5, 5), 5, "count")


@pytest.mark.exercise("discriminant_count")
def test_count_two_paired_classes():
    """Nine classes, of which only two are paired."""
    expect.one_of(discriminant_count(9, 7), [8, 9], "count")


@pytest.mark.exercise("polynomial_weight_count", homework="ch03-ex-quadratic-terms")
def test_weight_count_example():
    """The example of 3.3.2: degree 2 in two variables."""
    expect.equal(polynomial_weight_count(2, 2), 6, "count")


@pytest.mark.exercise("polynomial_weight_count", homework="ch03-hw3")
def test_weight_count_homework():
    """Homework 3: degrees 1 and 2 in three variables."""
    expect.equal(polynomial_weight_count(3, 1), 4, "count")
    expect.equal(polynomial_weight_count(3, 2), 10, "count")


@pytest.mark.exercise("polynomial_weight_count")
def test_weight_count_cubic():
    """Degree 3 in ten variables."""
    expect.equal(polynomial_weight_count(10, 3), 286, "count")


@pytest.mark.exercise("polynomial_weight_count", edge="degree 0")
def test_weight_count_constant():
    """Degree 0 in four variables."""
    expected = 1
    expect.equal(polynomial_weight_count(4, 0), expected, "count")


@pytest.mark.exercise("polynomial_weight_count", edge="a count too large for a float")
def test_weight_count_exact():
    """Counts with more digits than a float holds."""
    for d, expected in [(33, 3609714217008132870), (37, 47249626017378270486)]:
        expect.equal(polynomial_weight_count(d, 32), expected, "count")


@pytest.mark.exercise("interval_discriminant", homework="ch03-ex-interval")
def test_interval_example():
    """The example of 3.3.2, for the interval from 1 to 3."""
    expect.same_direction(interval_discriminant(1.0, 3.0), [1, -4, 3], "w")


@pytest.mark.exercise("interval_discriminant")
def test_interval_round_zero():
    """The interval from -5 to 0.5."""
    expect.same_direction(interval_discriminant(-5.0, 0.5), [1, 4.5, -2.5], "w")


@pytest.mark.exercise("interval_discriminant")
def test_interval_negative():
    """The interval from -7.5 to -2.5."""
    expected = [1, 10, 18.75]
    expect.same_direction(interval_discriminant(-7.5, -2.5), expected, "w")


@pytest.mark.exercise("min_distance_boundary", homework="ch03-ex-min-distance")
def test_min_distance_example():
    """The bisector of 3.3.3, for the centres (1, 1) and (5, 5)."""
    answer = min_distance_boundary(np.array([1.0, 1.0]), np.array([5.0, 5.0]))
    expect.same_hyperplane(answer, ([-4, -4], 24), "boundary")


@pytest.mark.exercise("min_distance_boundary")
def test_min_distance_in_space():
    """Two centres in three dimensions."""
    answer = min_distance_boundary(np.array([3.0, 0.0, 2.0]), np.array([1.0, 1.0, -1.0]))
    expect.same_hyperplane(answer, ([2, -1, 3], -5), "boundary")


@pytest.mark.exercise("min_distance_boundary", edge="whole-number centres")
def test_min_distance_integer_centres():
    """Integer centres in three dimensions."""
    centre1, centre2 = np.array([2, 5, 1]), np.array([3, 1, 7])
    expected = ([-1, 4, -6], 14.5)
    expect.same_hyperplane(min_distance_boundary(centre1, centre2), expected, "boundary")


@pytest.mark.exercise("largest_discriminant_decision", homework="ch03-hw2")
def test_largest_homework_points():
    """Homework 2, part 3: seven points."""
    answer = largest_discriminant_decision(data.HOMEWORK_LINES, data.HOMEWORK_POINTS)
    expect.equal(answer, [0, 1, 2, 1, 1, 2, 0], "labels")


@pytest.mark.exercise("largest_discriminant_decision", homework="ch03-hw2")
def test_largest_homework_regions():
    """Homework 2, part 3: the three regions."""
    check_regions(
        largest_discriminant_decision(data.HOMEWORK_LINES, GRID),
        [2 * U + abs(V) < 1, V > 0, V < 0],
        [],
        "The regions of the largest discriminant, which meet at (0.5, 0)",
    )


@pytest.mark.exercise("largest_discriminant_decision", edge="scores that are all negative")
def test_largest_negative_scores():
    """Four classes whose scores are all negative."""
    W = np.array([[0.1, 2.7, -40.4], [-0.2, 1.1, -39.3], [-2.6, 1.6, -41.2], [-2.4, -1.4, -41.1]])
    X = np.array(
        [
            [1.8, -0.2],
            [-1.9, -2.3],
            [1.7, -1.5],
            [1.9, 0],
            [-0.6, 0],
            [-0.8, 2.6],
            [-0.1, 2.4],
            [-1, 1.6],
        ]
    )
    expected = [1, 3, 1, 1, 1, 0, 0, 2]
    expect.equal(largest_discriminant_decision(W, X), expected, "labels")


@pytest.mark.exercise("one_vs_rest_decision", homework="ch03-ex-one-vs-rest")
def test_one_vs_rest_example():
    """The three lines of 3.2.2, with a point that two classes claim and one that none does."""
    answer = one_vs_rest_decision(data.REST_LINES, data.REST_POINTS)
    expect.equal(answer, [0, 1, 2, -1, -1], "labels")


@pytest.mark.exercise("one_vs_rest_decision", homework="ch03-hw2")
def test_one_vs_rest_homework_points():
    """Homework 2, part 1: seven points."""
    answer = one_vs_rest_decision(data.HOMEWORK_LINES, data.HOMEWORK_POINTS)
    expect.equal(answer, [0, 1, 2, -1, -1, -1, -1], "labels")


@pytest.mark.exercise("one_vs_rest_decision", homework="ch03-hw2")
def test_one_vs_rest_homework_regions():
    """Homework 2, part 1: the three regions."""
    check_regions(
        one_vs_rest_decision(data.HOMEWORK_LINES, GRID),
        [(U < 0) & (abs(V) < 1 - U), (U > 0) & (abs(U - 1) < V), (U > 0) & (abs(U - 1) < -V)],
        ["d0 = 0", "d1 = 0", "d2 = 0"],
        "The regions of one class against the rest, and the undecided ones between them",
    )


@pytest.mark.exercise("one_vs_rest_decision")
def test_one_vs_rest_five_classes():
    """Five classes and three features."""
    W = np.array(
        [
            [0.5, 0.4, 0.8, -1.4],
            [0.4, -0.2, -0.5, -0.9],
            [-0.8, 0.7, 0.6, -1.6],
            [0, 0, -0.9, -0.7],
            [-0.6, -0.9, 0.6, -1.4],
        ]
    )
    X = np.array(
        [
            [-1.2, 1.3, 0.6],
            [-1.2, -2.2, 0],
            [1.4, -2.4, 1.3],
            [2.8, 1.5, -2.1],
            [1.8, 2.2, -0.4],
            [-0.2, -0.2, -2.3],
            [0.6, 0.4, -1.5],
            [-1.4, 0.9, -0.8],
        ]
    )
    expected = [2, 4, 4, -1, 0, -1, -1, 3]
    expect.equal(one_vs_rest_decision(W, X), expected, "labels")


@pytest.mark.exercise("pairwise_decision", homework="ch03-ex-pairwise")
def test_pairwise_example():
    """The three lines of 3.2.2, with a point in the undecided triangle."""
    expect.equal(pairwise_decision(data.PAIR_LINES, data.PAIR_POINTS, 3), [0, 1, 2, -1], "labels")


@pytest.mark.exercise("pairwise_decision", homework="ch03-hw2")
def test_pairwise_homework_points():
    """Homework 2, part 2: seven points."""
    answer = pairwise_decision(data.HOMEWORK_LINES, data.HOMEWORK_POINTS, 3)
    expect.equal(answer, [2, -1, 1, 1, 0, -1, 2], "labels")


@pytest.mark.exercise("pairwise_decision", homework="ch03-hw2")
def test_pairwise_homework_regions():
    """Homework 2, part 2: the three regions."""
    check_regions(
        pairwise_decision(data.HOMEWORK_LINES, GRID, 3),
        [(U < 0) & (U + V > 1), (U > 0) & (U - V > 1), abs(V) < 1 - U],
        ["d01 = 0", "d02 = 0", "d12 = 0"],
        "The regions of the pairwise rule, and the undecided ones between them",
    )


@pytest.mark.exercise("pairwise_decision")
def test_pairwise_four_classes():
    """Four classes along a line, which need six functions."""
    W = np.array([[-1.0, 1], [-1, 2], [-1, 3], [-1, 3], [-1, 4], [-1, 5]])
    X = np.array([[0.5], [1.5], [2.5], [3.5], [4.5], [5.5]])
    expect.equal(pairwise_decision(W, X, 4), [0, 1, 1, 2, 2, 3], "labels")


@pytest.mark.exercise("pairwise_decision")
def test_pairwise_uneven_classes():
    """Four classes at 0, 2, 4 and 10, with each pair's boundary midway between them."""
    W = np.array([[-1.0, 1], [-1, 2], [-1, 5], [-1, 3], [-1, 6], [-1, 7]])
    X = np.array([[0.5], [1.5], [2.5], [3.5], [4.5], [6.5], [7.5]])
    expect.equal(pairwise_decision(W, X, 4), [0, 1, 1, 2, 2, 2, 3], "labels")


@pytest.mark.exercise("pairwise_decision")
def test_pairwise_two_classes():
    """Two classes and three features."""
    W = np.array([[1.1, 2.6, 1.5, -0.8]])
    X = np.array(
        [
            [-2.8, 1.2, 1.8],
            [0.7, 0.7, 0.5],
            [2.4, 2.2, -0.9],
            [-1.6, -1, -0.6],
            [-2.7, -1.4, 2.9],
            [-0.3, 0, -1.3],
        ]
    )
    expected = [0, 0, 0, 1, 1, 1]
    expect.equal(pairwise_decision(W, X, 2), expected, "labels")


@pytest.mark.exercise("pairwise_decision")
def test_pairwise_undecided_of_four():
    """Four classes and two features, with undecided samples."""
    W = np.array(
        [
            [0.8, 0.1, 1.7],
            [2.1, 2.4, 2.6],
            [2.5, -3, -1.1],
            [1, 1.3, 2.5],
            [-2, -2.1, -0.2],
            [-2.2, -1.5, 0.8],
        ]
    )
    X = np.array(
        [
            [2.9, -0.5],
            [-1.3, -0.9],
            [-2.9, 1.8],
            [0.1, 2.9],
            [0.9, 2.5],
            [0.5, -0.7],
            [0.6, 2.8],
            [-2.7, -1.2],
            [1.3, -1.9],
            [-1.2, -0.9],
        ]
    )
    expected = [0, -1, 1, 3, 3, 0, 3, 2, 0, -1]
    expect.equal(pairwise_decision(W, X, 4), expected, "labels")


@pytest.mark.exercise("piecewise_linear_decision")
def test_piecewise_two_centres_each():
    """Each class has two opposite corners of a square."""
    centres = np.array([[0.0, 0], [4, 0], [4, 4], [0, 4]])
    X = np.array([[1.0, 1], [3, 1], [5, 3], [1, 6], [1.5, 2.5]])
    answer = piecewise_linear_decision(centres, np.array([1, 0, 1, 0]), X)
    expect.equal(answer, [1, 0, 1, 0, 0], "labels")


@pytest.mark.exercise("piecewise_linear_decision")
def test_piecewise_three_classes():
    """Three classes, one of them with two centres."""
    centres = np.array([[2.0, 2], [3, 0], [-6, 0], [9, 9]])
    X = np.array([[0.0, 0], [4, -1], [-3, 1], [7, 6]])
    answer = piecewise_linear_decision(centres, np.array([2, 0, 1, 0]), X)
    expect.equal(answer, [2, 0, 1, 0], "labels")


@pytest.mark.exercise("piecewise_linear_decision")
def test_piecewise_three_features():
    """Five centres of three features."""
    centres = np.array(
        [[-2.2, -1.3, 2.5], [0.5, -0.2, 0.5], [0.4, -0.9, 2.7], [1.8, -2.6, -2.1], [-0.7, 2.2, -2]]
    )
    owners = np.array([0, 2, 2, 0, 1])
    X = np.array(
        [
            [0.0, -2.3, 1.3],
            [-2.8, 2, -2.7],
            [-1.5, -2.8, -1.1],
            [1.1, 0.9, -1.5],
            [1.9, 1.4, -1.8],
            [-1.4, -1.1, -1.8],
            [-0.5, -1.5, -2.5],
            [-2.4, 1.4, 1.1],
        ]
    )
    expected = [2, 1, 0, 1, 1, 2, 0, 0]
    expect.equal(piecewise_linear_decision(centres, owners, X), expected, "labels")


@pytest.mark.exercise("monomial_features", homework="ch03-ex-quadratic-terms")
def test_monomials_example():
    """The six terms of 3.3.2, at (2, 3) and (-1, 5)."""
    answer = monomial_features(np.array([[2.0, 3], [-1, 5]]), 2)
    data.same_columns(answer, [[1, 2, 3, 4, 6, 9], [1, -1, 5, 1, -5, 25]])


@pytest.mark.exercise("monomial_features")
def test_monomials_cubic():
    """The ten terms of degree 3 at (2, 3)."""
    answer = monomial_features(np.array([[2.0, 3]]), 3)
    data.same_columns(answer, [[1, 2, 3, 4, 6, 9, 8, 12, 18, 27]])


@pytest.mark.exercise("monomial_features", edge="different products with equal values")
def test_monomials_three_features():
    """Degree 2 in three features, where some products are equal."""
    X = np.array([[1, 0, 1], [1, 1, 0], [0, 1, 1]])
    expected = [
        [1, 1, 0, 1, 1, 0, 1, 0, 0, 1],
        [1, 1, 1, 0, 1, 1, 0, 1, 0, 0],
        [1, 0, 1, 1, 0, 0, 0, 1, 1, 1],
    ]
    data.same_columns(monomial_features(X, 2), expected)


@pytest.mark.exercise("monomial_features", edge="degree 0")
def test_monomials_low_degrees():
    """Degrees 0 and 1 in three features."""
    X = np.array([[0.5, -0.1, 1.9], [-1.4, -1.5, 2.7]])
    for degree, expected in [(0, [[1], [1]]), (1, [[1, 0.5, -0.1, 1.9], [1, -1.4, -1.5, 2.7]])]:
        data.same_columns(monomial_features(X, degree), expected)


@pytest.mark.exercise("fisher_criterion", homework="ch03-ex-discriminant-direction")
def test_criterion_cube():
    """The corners of the cube, along their best direction."""
    expect.close(fisher_criterion(data.CUBE_1, data.CUBE_2, np.array([1.0, -1, -1])), 1.5, "J")


@pytest.mark.exercise("fisher_criterion")
def test_criterion_unequal_classes():
    """Classes of four and three samples, along the second axis."""
    expect.close(fisher_criterion(*SLANTED, np.array([0.0, 2.0])), 0.375, "J")


@pytest.mark.exercise("fisher_criterion", edge="a class with a single sample")
def test_criterion_single_sample():
    """The first class has a single sample."""
    X1 = np.array([[-0.3, -1.9, -2.6]])
    X2 = np.array([[2.4, 2, 0.8], [1, 1.5, -1], [-0.3, -2.8, -2.7], [0.8, 2.2, 1.7]])
    w = np.array([0.7, -2.4, 0.4])
    expected = 0.341371
    expect.close(fisher_criterion(X1, X2, w), expected, "J", atol=1e-6)


@pytest.mark.exercise("fisher_direction", homework="ch03-ex-discriminant-direction")
def test_direction_cube():
    """The formula of 3.4.4 on the corners of the cube."""
    expect.same_axis(fisher_direction(data.CUBE_1, data.CUBE_2), [1, -1, -1], "w")


@pytest.mark.exercise("fisher_direction")
def test_direction_slanted_classes():
    """Two slanted classes of four and three samples."""
    X = np.vstack(SLANTED)

    def layers(w):
        feet = X.mean(axis=0) + np.outer((X - X.mean(axis=0)) @ w, w) / (w @ w)
        return [
            plot.points(SLANTED[0], "class 1"),
            plot.points(SLANTED[1], "class 2"),
            plot.segments(np.stack([X, feet], axis=1), "projections"),
            plot.curve(*feet[np.argsort(feet @ w)].T, "axis of w"),
        ]

    answer, right = fisher_direction(*SLANTED), np.array([6.0, -7.0])
    caption = "Both classes projected on the axis of w"
    plot.compare(answer, right, layers, caption, x="x1", y="x2", equal=True)
    expect.same_axis(answer, right, "w")


@pytest.mark.exercise("fisher_direction")
def test_direction_tall_classes():
    """Classes of two and three samples, both taller than they are wide."""
    X1, X2 = np.array([[0.0, 0], [2, 4]]), np.array([[3.0, 0], [4, 3], [5, 0]])
    expect.same_axis(fisher_direction(X1, X2), [-23, 8], "w")


@pytest.mark.exercise("fisher_direction", edge="a class with a single sample")
def test_direction_single_sample():
    """The second class has a single sample."""
    X1 = np.array(
        [[0.7, 0.3, -1.4], [-2.4, 2.3, -1], [0.5, 1.1, -2.5], [-2.7, 2.7, 1.3], [2.3, -0.8, 0.5]]
    )
    X2 = np.array([[-2.9, 1.5, 1.5]])
    expected = [2.991759, 4.303994, 0.28324]
    expect.same_axis(fisher_direction(X1, X2), expected, "w", atol=1e-6)


@pytest.mark.exercise("perceptron", homework="ch03-ex-perceptron")
def test_perceptron_square():
    """The example of 3.5.2: the corners of the square."""
    caption = "The corners of the square and the perceptron's line"
    check_line(perceptron(*data.SQUARE), [-2, 0, 1], *data.SQUARE, caption)


@pytest.mark.exercise("perceptron", homework="ch03-hw4")
def test_perceptron_cube():
    """Homework 4: the corners of the cube."""
    answer, right = perceptron(*data.CUBE), np.array([2.0, -2, -2, 1])
    caption = "The corners of the cube, and the outline where the perceptron's plane cuts it"
    plot.compare(answer, right, cube_layers, caption, x="x1 + 0.45 x2", y="x3 + 0.3 x2", equal=True)
    expect.close(answer, right, "w")


@pytest.mark.exercise("perceptron", homework="ch03-hw4")
def test_perceptron_cube_by_epoch():
    """Homework 4, stopped after 1, 2 and 3 epochs."""
    for epochs, right in [(1, [0, -1, -1, -1]), (2, [1, -1, -2, 0]), (3, [2, -2, -2, 0])]:
        expect.close(perceptron(*data.CUBE, 1.0, epochs), right, "w")


@pytest.mark.exercise("perceptron", homework="bd04-ex-perceptron")
def test_perceptron_three_points():
    """Set 2, ch. 4: three points, at rate 1 and at rate 0.5."""
    expect.close(perceptron(*data.THREE_POINTS), [1, 1, -3], "w")
    expect.close(perceptron(*data.THREE_POINTS, 0.5), [0.5, 0.5, -1.5], "w")


@pytest.mark.exercise("perceptron", homework="bd04-ex-xor")
def test_perceptron_xor():
    """Set 2, ch. 4: on exclusive-or only max_epochs ends the training."""
    expect.close(perceptron(*data.XOR, 1.0, 25), [-1, 0, -1], "w")


@pytest.mark.exercise("perceptron")
def test_perceptron_fractional_samples():
    """Samples with fractional values, at rate 0.25."""
    X = np.array([[0.0, 0], [-1, -1.5], [1, -1.5], [0, 1], [0, -2], [-0.5, 1]])
    y = np.array([-1, 1, -1, 1, 1, 1])
    expected = [-0.75, -0.375, 0.25]
    expect.close(perceptron(X, y, 0.25, 4), expected, "w")


@pytest.mark.exercise("perceptron_mistake_bound", homework="bd04-ex-mistake-bound")
def test_bound_best_separator():
    """Set 2, ch. 4: three points and their widest separator."""
    answer = perceptron_mistake_bound(*data.THREE_POINTS, np.array([0.5, 0.5, -2]))
    data.close_or_none(answer, 117.0, "bound")


@pytest.mark.exercise("perceptron_mistake_bound")
def test_bound_other_lines():
    """The perceptron's own line, then one that does not separate the points."""
    for w, right in [([1.0, 1, -3], 286.0), ([1.0, 1, -6.5], None)]:
        answer = perceptron_mistake_bound(*data.THREE_POINTS, np.array(w))
        data.close_or_none(answer, right, "bound")


@pytest.mark.exercise("perceptron_mistake_bound")
def test_bound_four_samples():
    """Four samples of two features, with a short w."""
    X = np.array([[2.4, 0.2], [-2.2, 1.6], [-0.9, -0.5], [2.9, -1.6]])
    y = np.array([-1, 1, 1, -1])
    w = np.array([-0.25, -0.02, -0.16])
    expected = 188.328
    data.close_or_none(perceptron_mistake_bound(X, y, w), expected, "bound")


@pytest.mark.exercise("perceptron_mistake_bound", edge="a sample on the hyperplane")
def test_bound_zero_margin():
    """A separator, then one that passes through a sample."""
    X, y = np.array([[2.0], [5], [-1]]), np.array([1, 1, -1])
    for w, expected in [(np.array([1.0, -1.5]), 338.0), (np.array([1.0, -2]), None)]:
        data.close_or_none(perceptron_mistake_bound(X, y, w), expected, "bound")


@pytest.mark.exercise("dual_perceptron", homework="bd04-ex-dual-perceptron")
def test_dual_three_points():
    """Set 2, ch. 4: three points in dual form."""
    answer = dual_perceptron(THREE_POINTS_GRAM, np.array([1, 1, -1]))
    expect.close(answer, (np.array([2.0, 0, 5]), -3.0), ("alpha", "b"))


@pytest.mark.exercise("dual_perceptron", homework="bd04-ex-dual-perceptron")
def test_dual_fourth_update():
    """The same after three epochs, which is step 4 of the table, at rates 1 and 0.5."""
    for rate, alpha, b in [(1.0, [1.0, 0, 3], -2.0), (0.5, [0.5, 0, 1.5], -1.0)]:
        answer = dual_perceptron(THREE_POINTS_GRAM, np.array([1, 1, -1]), rate, 3)
        expect.close(answer, (np.array(alpha), b), ("alpha", "b"))


@pytest.mark.exercise("dual_perceptron")
def test_dual_sample_at_origin():
    """Five separable samples, one of them at the origin, at rate 0.5."""
    gram = np.array(
        [[4.0, 4, -4, 0, 0], [4, 8, 0, 4, 0], [-4, 0, 8, 4, 0], [0, 4, 4, 4, 0], [0, 0, 0, 0, 0]]
    )
    y = np.array([-1, -1, 1, 1, 1])
    expected = ([0.5, 0.5, 0, 1, 0.5], 0.5)
    expect.close(dual_perceptron(gram, y, 0.5), expected, ("alpha", "b"))


@pytest.mark.exercise("dual_perceptron", edge="classes that no hyperplane separates")
def test_dual_inseparable():
    """Inseparable classes, with max_epochs = 4."""
    gram = np.array([[1, 2, 3, -1], [2, 4, 6, -2], [3, 6, 9, -3], [-1, -2, -3, 1]])
    y = np.array([1, -1, 1, -1])
    expected = ([1, 4, 3, 0], 0.0)
    expect.close(dual_perceptron(gram, y, 1.0, 4), expected, ("alpha", "b"))


@pytest.mark.exercise("multiclass_perceptron", homework="ch03-ex-multiclass")
def test_multiclass_example():
    """The example of 3.5.3: three corners of a triangle."""
    expect.close(multiclass_perceptron(*data.TRIANGLE), [[0, -2, 0], [2, 0, -2], [-2, 0, -2]], "W")


@pytest.mark.exercise("multiclass_perceptron", homework="ch03-hw5")
def test_multiclass_homework():
    """Homework 5: three points on a line."""
    expect.close(multiclass_perceptron(*data.DIAGONAL), [[-1, -1, -1], [0, 0, 0], [2, 2, -2]], "W")


@pytest.mark.exercise("multiclass_perceptron")
def test_multiclass_one_epoch():
    """Four samples of one feature, for one epoch at rate 0.5."""
    answer = multiclass_perceptron(np.array([[2], [0], [-1], [3]]), np.array([2, 1, 0, 2]), 0.5, 1)
    expect.close(answer, [[-1.5, -0.5], [-0.5, -0.5], [1, 0]], "W")


@pytest.mark.exercise("multiclass_perceptron")
def test_multiclass_four_classes():
    """Seven samples in four classes, for three epochs at rate 0.5."""
    X = np.array([[1.0, 0], [1, -1], [1.5, 0], [1.5, 2], [0, -1], [2, -2], [0, 1]])
    y = np.array([3, 1, 2, 0, 0, 3, 2])
    expected = [[-3.5, 2.5, -2.5], [-4, 1, -3.5], [-3.5, 2.5, -2.5], [-1.5, 0, -3]]
    expect.close(multiclass_perceptron(X, y, 0.5, 3), expected, "W")


@pytest.mark.exercise("perceptron_criterion_descent")
def test_descent_from_zero():
    """Two steps from zero on the corners of the square."""
    answer = perceptron_criterion_descent(*data.SQUARE, np.zeros(3), 0.5, 2)
    expect.close(answer, [-1, 0.5, 1], "w")


@pytest.mark.exercise("perceptron_criterion_descent")
def test_descent_one_wrong_sample():
    """One step from a line that has one of three points on the wrong side."""
    answer = perceptron_criterion_descent(*data.THREE_POINTS, np.array([1.0, 1, -1]), 0.25, 1)
    expect.close(answer, [0.75, 0.75, -1.25], "w")


@pytest.mark.exercise("perceptron_criterion_descent")
def test_descent_four_steps():
    """Four steps on overlapping classes."""
    X = np.array([[-1.5, 2], [-2.4, 2.4], [1.9, 1.1], [1.6, -1.7], [1.7, 3], [-1.8, 0.8]])
    y = np.array([1, -1, 1, 1, 1, -1])
    start = np.array([0.4, -0.8, -0.5])
    expected = [0.49, 0.415, 0.1]
    expect.close(perceptron_criterion_descent(X, y, start, 0.15, 4), expected, "w")


@pytest.mark.exercise("perceptron_criterion_descent", edge="nothing to do")
def test_descent_without_updates():
    """A start that already separates the classes, with steps = 3 and steps = 0."""
    X, y, start = np.array([[3.0], [1]]), np.array([1, -1]), np.array([1.5, -2.5])
    for steps, expected in [(3, [1.5, -2.5]), (0, [1.5, -2.5])]:
        expect.close(perceptron_criterion_descent(X, y, start, 0.5, steps), expected, "w")


@pytest.mark.exercise("ho_kashyap_step")
def test_step_exact_fit():
    """The corners of the square, which meet their targets at once."""
    Z = np.array([[0.0, 0, 1], [0, 1, 1], [-1, 0, -1], [-1, -1, -1]])
    right = np.array([-2.0, 0, 1]), np.zeros(4), np.ones(4)
    expect.close(ho_kashyap_step(Z, np.ones(4), 0.5), right, ("w", "error", "new_targets"))


@pytest.mark.exercise("ho_kashyap_step")
def test_step_one_target_rises():
    """Four samples, of which one overshoots its target."""
    Z = np.array([[0.0, 1], [-1, -1], [-2, -1], [-5, -1]])
    right = np.array([-4.0, 1]), np.array([-13.0, -11, -7, 5]), np.array([14, 14, 14, 16.5])
    expect.close(ho_kashyap_step(Z, np.full(4, 14.0), 0.25), right, ("w", "error", "new_targets"))


@pytest.mark.exercise("ho_kashyap_step")
def test_step_unequal_targets():
    """Five samples with unequal targets, at rate 0.3."""
    Z = np.array(
        [[-1.7, -2.7, 1], [-2.7, -1.7, -1], [0.1, 1.3, 1], [1.1, 0.1, -1], [-0.2, -2.8, 1]]
    )
    targets = np.array([1.1, 2, 2.4, 2.5, 1.8])
    expected = (
        [-0.083106, -0.370385, -0.035925],
        [0.005397, -1.110033, -2.925737, -2.592531, -0.782224],
        [1.103238, 2, 2.4, 2.5, 1.8],
    )
    answer = ho_kashyap_step(Z, targets, 0.3)
    expect.close(answer, expected, ("w", "error", "new_targets"), atol=1e-6)


@pytest.mark.exercise("ho_kashyap")
def test_verdict_cube():
    """The corners of the cube are separable."""
    data.check_verdict(ho_kashyap(*data.CUBE), "separable", *data.CUBE)


@pytest.mark.exercise("ho_kashyap", homework="bd04-ex-xor")
def test_verdict_xor():
    """Set 2, ch. 4: no line separates exclusive-or."""
    data.check_verdict(ho_kashyap(*data.XOR), "inseparable", *data.XOR)


@pytest.mark.exercise("ho_kashyap")
def test_verdict_needs_steps():
    """A far sample misleads least squares: at rate 1, five steps are too few and six enough."""
    X, y = np.array([[0.0], [1], [2], [10]]), np.array([1, -1, -1, -1])
    data.check_verdict(ho_kashyap(X, y, 1.0, 5), "undecided", X, y)
    data.check_verdict(ho_kashyap(X, y, 1.0, 6), "separable", X, y)


@pytest.mark.exercise("ho_kashyap")
def test_verdict_single_step():
    """Four samples on a line, one of them far away, with max_steps = 1."""
    X, y = np.array([[0.0], [1], [2], [10]]), np.array([1, -1, -1, -1])
    data.check_verdict(ho_kashyap(X, y, 0.5, 1), "undecided", X, y)


@pytest.mark.exercise("ho_kashyap")
def test_verdict_ample_steps():
    """Four samples on a line, one of them far away, with max_steps = 1000."""
    X, y = np.array([[0.0], [1], [2], [10]]), np.array([1, -1, -1, -1])
    data.check_verdict(ho_kashyap(X, y, 0.5, 1000), "separable", X, y)


@pytest.mark.exercise("ho_kashyap", edge="the limit on the steps")
def test_verdict_small_rate():
    """At rate 0.25, the verdict comes at step 20 and no earlier."""
    X, y = np.array([[0.0], [1], [2], [10]]), np.array([1, -1, -1, -1])
    data.check_verdict(ho_kashyap(X, y, 0.25, 19), "undecided", X, y)
    data.check_verdict(ho_kashyap(X, y, 0.25, 20), "separable", X, y)


@pytest.mark.exercise("ho_kashyap")
def test_verdict_inseparable_after_several_steps():
    """Inseparable samples, for which the first step gives no verdict."""
    X, y = np.array([[-2.0], [0], [1], [2], [5], [11]]), np.array([1, -1, 1, -1, -1, -1])
    data.check_verdict(ho_kashyap(X, y, 0.9, 1), "undecided", X, y)
    data.check_verdict(ho_kashyap(X, y), "inseparable", X, y)


@pytest.mark.exercise("ho_kashyap")
def test_verdict_square():
    """The corners of the square are separable."""
    data.check_verdict(ho_kashyap(*data.SQUARE), "separable", *data.SQUARE)


@pytest.mark.exercise("potential_function_charges")
def test_charges_xor():
    """Potential functions do learn exclusive-or."""
    expect.close(potential_function_charges(*data.XOR, 1.0), [1, 1, -1, -1], "charges")


@pytest.mark.exercise("potential_function_charges")
def test_charges_alternating():
    """Alternating labels along a line, for two epochs and then to the end."""
    X, y = np.array([[0.0], [0.5], [1.2], [2]]), np.array([1, -1, 1, -1])
    expect.close(potential_function_charges(X, y, 0.5, 2), [1, -2, 2, -1], "charges")
    expect.close(potential_function_charges(X, y, 0.5), [9, -17, 14, -6], "charges")


@pytest.mark.exercise("potential_function_charges")
def test_charges_first_label_negative():
    """Seven samples of two features, for one epoch and for five."""
    X = np.array(
        [[-0.3, 0.1], [0.3, -0.6], [1, -0.3], [0.3, 0.3], [1, 0], [0.2, -0.5], [0.5, -0.8]]
    )
    y = np.array([-1, 1, -1, 1, 1, -1, 1])
    for max_epochs, expected in [(1, [-1, 1, -1, 1, 1, -1, 1]), (5, [-2, 1, -3, 3, 1, -3, 3])]:
        expect.close(potential_function_charges(X, y, 0.7, max_epochs), expected, "charges")


@pytest.mark.exercise("label_impurities")
def test_impurities_two_classes():
    """Nine samples of one class and five of the other."""
    expect.close(label_impurities(PLAY), (0.9402859587, 45 / 98), ("entropy", "gini"))


@pytest.mark.exercise("label_impurities")
def test_impurities_missing_class():
    """Four equally common classes, and one that does not occur."""
    expect.close(label_impurities(np.array([4, 0, 3, 1])), (2.0, 0.75), ("entropy", "gini"))


@pytest.mark.exercise("label_impurities", edge="a single class")
def test_impurities_single_class():
    """All the labels are equal."""
    y = np.array([2, 2, 2])
    expected = (0.0, 0.0)
    expect.close(label_impurities(y), expected, ("entropy", "gini"))


@pytest.mark.exercise("attribute_information_gain")
def test_gain_three_branches():
    """Branches of five, four and five samples, one of them pure."""
    outlook = np.array([0, 0, 1, 2, 2, 2, 1, 0, 0, 2, 0, 1, 1, 2])
    expect.close(attribute_information_gain(outlook, PLAY), 0.2467498198, "gain")


@pytest.mark.exercise("attribute_information_gain")
def test_gain_perfect_attribute():
    """An attribute that tells the class gains the whole entropy."""
    answer = attribute_information_gain(np.array([7, 2, 2, 4]), np.array([0, 1, 1, 2]))
    expect.close(answer, 1.5, "gain")


@pytest.mark.exercise("attribute_information_gain", edge="numbers that do not occur")
def test_gain_sparse_numbers():
    """Values and classes that are not consecutive, in branches of unequal size."""
    values = np.array([5, 2, 2, 5, 2, 2, 8, 8, 5, 2])
    y = np.array([7, 1, 1, 4, 1, 7, 7, 1, 4, 4])
    expected = 0.409987
    expect.close(attribute_information_gain(values, y), expected, "gain", atol=1e-6)


@pytest.mark.exercise("decision_tree_predict")
def test_tree_two_levels():
    """A tree with two tests."""
    tree = fork(1, 2.5, leaf(2), fork(0, 1.0, leaf(0), leaf(1)))
    X = np.array([[5.0, 1], [0, 4], [3, 3], [0, 0]])
    expect.equal(decision_tree_predict(tree, X), [2, 0, 1, 2], "labels")


@pytest.mark.exercise("decision_tree_predict")
def test_tree_on_threshold():
    """A sample exactly on the threshold goes left."""
    answer = decision_tree_predict(fork(0, 2.0, leaf(1), leaf(0)), np.array([[3.0], [2], [1]]))
    expect.equal(answer, [0, 1, 1], "labels")


@pytest.mark.exercise("decision_tree_predict", edge="a tree that is one leaf")
def test_tree_single_leaf():
    """The tree is a single leaf."""
    tree, X = leaf(3), np.array([[0.5, 0.2], [0.1, 0.9], [-0.5, 2.4], [0.1, -2.4]])
    expected = [3, 3, 3, 3]
    expect.equal(decision_tree_predict(tree, X), expected, "labels")


@pytest.mark.exercise("decision_tree_predict")
def test_tree_three_levels():
    """A tree of depth 3 on three features."""
    tree = fork(2, 0.55, fork(0, -1.05, leaf(4), fork(1, 0.25, leaf(0), leaf(3))), leaf(1))
    X = np.array(
        [
            [2.7, 0.8, -1.2],
            [-1.9, 1.8, -2.9],
            [-0.7, 0, 2],
            [-1.7, 0.4, -1.7],
            [-0.8, 2.2, -1],
            [1.4, 2.9, -2.5],
            [1.8, -0.9, 0],
        ]
    )
    expected = [3, 4, 1, 4, 3, 3, 0]
    expect.equal(decision_tree_predict(tree, X), expected, "labels")


@pytest.mark.exercise("gini_best_split")
def test_split_second_feature():
    """Only the second feature separates the classes."""
    X = np.array([[1.0, 7], [2, 1], [3, 6], [4, 2], [5, 9]])
    data.close_or_none(gini_best_split(X, np.array([1, 0, 1, 0, 1])), (1, 4.0), "split")


@pytest.mark.exercise("gini_best_split")
def test_split_sepals():
    """The sepals of 150 irises, which no one test separates."""
    X, y = datasets.iris()
    data.close_or_none(gini_best_split(X[:, :2], y), (0, 5.45), "split")


@pytest.mark.exercise("gini_best_split")
def test_split_three_classes():
    """Ten samples of three features, in three overlapping classes."""
    X = np.array(
        [
            [2.0, 2, 7],
            [1, 8, 4],
            [0, 7, 8],
            [2, 3, 0],
            [8, 6, 1],
            [9, 6, 0],
            [3, 0, 4],
            [5, 3, 1],
            [3, 1, 6],
            [3, 0, 9],
        ]
    )
    y = np.array([0, 2, 2, 1, 2, 1, 1, 1, 1, 0])
    expected = (1, 4.5)
    data.close_or_none(gini_best_split(X, y), expected, "split")


@pytest.mark.exercise("gini_best_split", edge="constant features")
def test_split_constant_features():
    """Every feature is constant, then all but the last."""
    y = np.array([0, 1, 1])
    for X, expected in [
        (np.array([[1.0, 4], [1, 4], [1, 4]]), None),
        (np.array([[1.0, 4], [1, 7], [1, 7]]), (1, 5.5)),
    ]:
        data.close_or_none(gini_best_split(X, y), expected, "split")


@pytest.mark.exercise("gini_best_split", edge="no split that gains anything")
def test_split_without_gain():
    """The only candidate split leaves both branches as mixed as before."""
    y = np.array([0, 1, 0, 1])
    for X, expected in [
        (np.array([[5.0, 1], [5, 1], [5, 4], [5, 4]]), (1, 2.5)),
        (np.array([[2.0, 7], [2, 7], [8, 7], [8, 7]]), (0, 5.0)),
    ]:
        data.close_or_none(gini_best_split(X, y), expected, "split")


@pytest.mark.exercise("grow_decision_tree")
def test_grow_iris():
    """150 irises by sepal width and petal width, to depth 2."""
    X, y = datasets.iris()
    X = X[:, [1, 3]]

    def layers(tree):
        cuts = np.reshape(tree_cuts(tree, X.min(axis=0), X.max(axis=0)), (-1, 2, 2))
        return [plot.points(X, "species", groups=y), plot.segments(cuts, "tests of the tree")]

    answer = grow_decision_tree(X, y, 2)
    right = fork(1, 0.8, leaf(0), fork(1, 1.75, leaf(1), leaf(2)))
    caption = "The irises and the cuts that the tree makes"
    plot.compare(answer, right, layers, caption, x="sepal width (cm)", y="petal width (cm)")
    data.same_tree(answer, right)


@pytest.mark.exercise("grow_decision_tree")
def test_grow_wine():
    """178 wines by flavanoids, dilution and proline, to depth 2."""
    X, y = datasets.wine()
    right = fork(2, 755.0, fork(1, 2.115, leaf(2), leaf(1)), fork(0, 2.165, leaf(2), leaf(0)))
    data.same_tree(grow_decision_tree(X[:, [6, 11, 12]], y, 2), right)


@pytest.mark.exercise("grow_decision_tree")
def test_grow_depth_limits():
    """Nine samples in three classes, with max_depth = 0 and max_depth = 2."""
    X = np.array([[1.0, 3], [8, 7], [9, 8], [4, 7], [5, 9], [8, 5], [9, 8], [0, 2], [2, 9]])
    y = np.array([1, 2, 1, 2, 0, 1, 2, 2, 0])
    for max_depth, expected in [
        (0, {"label": 2}),
        (
            2,
            {
                "feature": 1,
                "threshold": 8.5,
                "left": {
                    "feature": 1,
                    "threshold": 6.0,
                    "left": {"label": 1},
                    "right": {"label": 2},
                },
                "right": {"label": 0},
            },
        ),
    ]:
        data.same_tree(grow_decision_tree(X, y, max_depth), expected)


@pytest.mark.exercise("grow_decision_tree", edge="no split that gains anything")
def test_grow_without_gain():
    """The only candidate split has zero gain, and equal samples differ in class."""
    X, y = np.array([[1.0], [1], [1], [4], [4], [4]]), np.array([0, 2, 2, 2, 0, 2])
    expected = {"feature": 0, "threshold": 2.5, "left": {"label": 2}, "right": {"label": 2}}
    data.same_tree(grow_decision_tree(X, y, 3), expected)


@pytest.mark.exercise("grow_decision_tree")
def test_grow_pure_nodes():
    """Every node becomes pure before max_depth is reached."""
    X = np.array([[9.0, 2], [9, 8], [3, 9], [8, 0], [9, 1], [5, 8], [5, 5]])
    y = np.array([1, 1, 0, 2, 1, 0, 2])
    expected = {
        "feature": 0,
        "threshold": 8.5,
        "left": {"feature": 1, "threshold": 6.5, "left": {"label": 2}, "right": {"label": 0}},
        "right": {"label": 1},
    }
    data.same_tree(grow_decision_tree(X, y, 6), expected)
