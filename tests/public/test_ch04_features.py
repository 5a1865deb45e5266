"""Public cases for chapter 4: Feature selection and extraction."""

import itertools

import numpy as np
import pytest

from exercises.ch04_features import (
    best_feature_subset,
    feature_separability,
    forward_feature_search,
    kl_reconstruct,
    kl_transform,
    kl_truncation_error,
    point_to_set_distance,
    scatter_criteria,
    scatter_matrices,
    within_class_distance,
)
from grader import expect, plot
from tests.public import datasets
from tests.public.ch04_features_data import CROSSES, CUBE, TRIANGLES, check_kl, narrow_digits

pytestmark = pytest.mark.copy_arguments

HOMEWORK_SW = np.array([[6, -1], [-1, 6]]) / 27
HOMEWORK_SB = np.array([[62, 13], [13, 62]]) / 81

# Features 0 and 2 are weak alone, but share their noise, so together they are the best pair.
# Features 1 and 3 are the best alone, but one says little that the other does not.
PARTNERS_SW = np.array(
    [
        [1.0, 0.0, 0.9, 0.0, 0.0],
        [0.0, 4.0, 0.0, 3.6, 0.0],
        [0.9, 0.0, 1.0, 0.0, 0.0],
        [0.0, 3.6, 0.0, 4.0, 0.0],
        [0.0, 0.0, 0.0, 0.0, 16.0],
    ]
)
PARTNERS_SB = np.outer([0.5, 1.9, -0.3, 2.0, 2.8], [0.5, 1.9, -0.3, 2.0, 2.8])

# Mean (4, 2), with variance 50/3 along (3, 4) and 25/12 across it.
SLANTED = np.array([[1.0, -2.0], [7.0, 6.0], [6.0, 0.5], [2.0, 3.5], [1.0, -2.0], [7.0, 6.0]])

# Mean (1, 2, 3), with variances 4/3, 1/3 and 3 along the coordinate axes.
STAR = np.array([[3, 2, 3], [-1, 2, 3], [1, 3, 3], [1, 1, 3], [1, 2, 6], [1, 2, 0]])


@pytest.mark.exercise("point_to_set_distance")
def test_point_to_a_triangle():
    """From the origin to the first class of the homework."""
    expect.close(point_to_set_distance(np.array([0, 0]), TRIANGLES[0]), 7 / 3, "distance")


@pytest.mark.exercise("point_to_set_distance")
def test_point_to_slanted_samples():
    """From a point near the mean to six samples."""
    expect.close(point_to_set_distance(np.array([4.3, 1.9]), SLANTED), 18.85, "distance")


@pytest.mark.exercise("point_to_set_distance", edge="a point that is in the set")
def test_corner_to_the_cube():
    """From one corner of the cube to all eight."""
    expect.close(point_to_set_distance(np.array([1, 0, 1]), CUBE), 1.5, "distance")


@pytest.mark.exercise("point_to_set_distance", edge="a set of one point")
def test_point_to_single_point():
    """A set of one point in three dimensions."""
    x, X = np.array([0.1, 0.7, -2.2]), np.array([[-0.2, -0.2, 2.6]])
    expected = 23.94
    expect.close(point_to_set_distance(x, X), expected, "distance")


@pytest.mark.exercise("within_class_distance")
def test_within_a_triangle():
    """The first class of the homework."""
    expect.close(within_class_distance(TRIANGLES[0]), 4 / 3, "distance")


@pytest.mark.exercise("within_class_distance")
def test_within_the_cube():
    """The corners of the cube."""
    expect.close(within_class_distance(CUBE), 12 / 7, "distance")


@pytest.mark.exercise("within_class_distance", edge="equal rows")
def test_within_equal_rows():
    """Two of three samples are equal."""
    expect.close(within_class_distance(np.array([[1, 1], [4, 5], [1, 1]])), 50 / 3, "distance")


@pytest.mark.exercise("within_class_distance", edge="a class of two samples")
def test_within_two_samples():
    """Two samples of three features."""
    X = np.array([[-2.5, -0.4, 2.3], [-2, -1.2, 0.5]])
    expected = 4.13
    expect.close(within_class_distance(X), expected, "distance")


@pytest.mark.exercise("feature_separability", homework="ch04-ex-criteria")
def test_separability_of_two_triangles():
    """The first two classes of the homework."""
    expect.close(feature_separability(TRIANGLES[0], TRIANGLES[1]), [9, 0.25], "G")


@pytest.mark.exercise("feature_separability")
def test_separability_of_two_irises():
    """50 flowers of one iris species against 30 of another."""
    X, _ = datasets.iris()
    answer = feature_separability(X[50:100], X[100:130])
    right = [0.58214112, 0.13031208, 3.02747693, 4.55953094]
    caption = "G for sepal length (0), sepal width (1), petal length (2) and petal width (3)"
    plot.compare(answer, right, lambda G: [plot.bars("0123", G, "G")], caption, x="feature", y="G")
    expect.close(answer, right, "G")


@pytest.mark.exercise("feature_separability", edge="a feature that is constant in one class")
def test_separability_constant_feature():
    """Each class has one constant feature."""
    X1 = np.array([[2.0, 2.1, 1.7], [2, 2, 1], [2, -1.7, 1.1]])
    X2 = np.array([[-2.1, -3, -1], [0.6, -0.4, -1], [-1.5, 1.8, -1], [-0.7, 2.1, -1]])
    expected = [8.372477, 0.062299, 53.767442]
    expect.close(feature_separability(X1, X2), expected, "G", atol=1e-6)


@pytest.mark.exercise("scatter_matrices", homework="ch04-hw1")
def test_scatter_of_the_triangles():
    """Homework question 1: three equally likely classes."""
    answer = scatter_matrices(TRIANGLES, np.full(3, 1 / 3))
    expect.close(answer, (HOMEWORK_SW, HOMEWORK_SB), ("Sw", "Sb"))


@pytest.mark.exercise("scatter_matrices")
def test_scatter_of_unequal_classes():
    """Two classes whose priors do not follow their sizes."""
    classes = [np.array([[0, 0], [2, 4]]), np.array([[4, 0], [6, 0], [4, 0], [6, 0]])]
    right = [[1, 1.5], [1.5, 3]], [[3, -1.5], [-1.5, 0.75]]
    expect.close(scatter_matrices(classes, np.array([0.75, 0.25])), right, ("Sw", "Sb"))


@pytest.mark.exercise("scatter_matrices", edge="a class with a single sample")
def test_scatter_single_sample():
    """Three classes, one of which has a single sample."""
    classes = [
        np.array([[-1.8, 2.1], [2.6, 1.2], [2.6, -2.8]]),
        np.array([[2.4, -2.4]]),
        np.array([[-2.1, 0.8], [-2.1, 0.3]]),
    ]
    priors = np.array([0.2, 0.5, 0.3])
    expected = (
        [[0.860444, -0.567111], [-0.567111, 0.925861]],
        [[3.825211, -2.390728], [-2.390728, 1.972969]],
    )
    expect.close(scatter_matrices(classes, priors), expected, ("Sw", "Sb"), atol=1e-6)


@pytest.mark.exercise("scatter_matrices", edge="a single feature")
def test_scatter_one_feature():
    """Three classes with a single feature."""
    classes = [np.array([[1.7], [1.7]]), np.array([[1.0], [-2.8], [0.6]]), np.array([[0.8], [0.3]])]
    priors = np.array([0.6, 0.1, 0.3])
    expected = ([[0.309417]], [[0.529725]])
    expect.close(scatter_matrices(classes, priors), expected, ("Sw", "Sb"), atol=1e-6)


@pytest.mark.exercise("scatter_criteria", homework="ch04-ex-criteria")
def test_criteria_of_the_triangles():
    """The scatter matrices of homework question 1."""
    expect.close(scatter_criteria(HOMEWORK_SW, HOMEWORK_SB), (35 / 3, 22 / 3), ("J1", "J2"))


@pytest.mark.exercise("scatter_criteria", edge="a singular Sb")
def test_criteria_of_two_classes():
    """Two classes, whose Sb is singular."""
    Sw, Sb = np.array([[1, 1.5], [1.5, 3]]), np.array([[3, -1.5], [-1.5, 0.75]])
    expect.close(scatter_criteria(Sw, Sb), (0.0, 19.0), ("J1", "J2"))


@pytest.mark.exercise("scatter_criteria")
def test_criteria_three_features():
    """Scatter matrices of three correlated features."""
    Sw = np.array([[2.7, 0.1, -0.6], [0.1, 3, -0.9], [-0.6, -0.9, 0.9]])
    Sb = np.array([[2.4, 0.5, -0.3], [0.5, 1.1, 0.6], [-0.3, 0.6, 1.8]])
    expected = (0.766376, 5.735808)
    expect.close(scatter_criteria(Sw, Sb), expected, ("J1", "J2"), atol=1e-6)


@pytest.mark.exercise("best_feature_subset")
@pytest.mark.parametrize("best", [[3], [0, 2], [0, 2, 3]], ids=["one", "two", "three"])
def test_subset_of_partners(best):
    """Two features that are weak alone and strong together."""
    expect.same_set(best_feature_subset(PARTNERS_SW, PARTNERS_SB, len(best)), best, "features")


@pytest.mark.exercise("best_feature_subset", edge="tied subsets")
def test_subset_of_the_triangles():
    """The two features of homework question 1 are equally good."""
    expect.one_of(best_feature_subset(HOMEWORK_SW, HOMEWORK_SB, 1), [[0], [1]], "features")


@pytest.mark.exercise("best_feature_subset")
def test_subset_correlated_features():
    """Four correlated features, with m from 1 to 4."""
    Sw = np.array(
        [
            [2.1, -0.8, -0.7, 0.8],
            [-0.8, 1.4, -0.3, -0.7],
            [-0.7, -0.3, 1.8, -0.5],
            [0.8, -0.7, -0.5, 1.3],
        ]
    )
    Sb = np.array(
        [
            [2.7, -0.6, -0.9, -0.7],
            [-0.6, 2.7, 0.3, -0.6],
            [-0.9, 0.3, 2.3, -0.4],
            [-0.7, -0.6, -0.4, 2.7],
        ]
    )
    for m, expected in [(1, [3]), (2, [0, 3]), (3, [1, 2, 3]), (4, [0, 1, 2, 3])]:
        expect.same_set(best_feature_subset(Sw, Sb, m), expected, "features")


@pytest.mark.exercise("forward_feature_search")
@pytest.mark.parametrize("order", [[3, 4], [3, 4, 0, 2]], ids=["two", "four"])
def test_forward_among_partners(order):
    """The greedy search skips a redundant feature, and finds the best pair late."""
    expect.equal(forward_feature_search(PARTNERS_SW, PARTNERS_SB, len(order)), order, "features")


@pytest.mark.exercise("forward_feature_search", edge="features that add nothing")
def test_forward_with_a_useless_feature():
    """The last feature does not raise the score."""
    answer = forward_feature_search(np.diag([1.0, 1.0, 4.0]), np.diag([0.0, 2.0, 4.0]), 3)
    expect.equal(answer, [1, 2, 0], "features")


@pytest.mark.exercise("forward_feature_search")
def test_forward_correlated_features():
    """Five correlated features, with m = 1 and m = 5."""
    Sw = np.array(
        [
            [2.1, -0.2, 0.1, 0.9, -0.2],
            [-0.2, 2.1, 0.9, 0.3, -0.2],
            [0.1, 0.9, 1.6, -0.2, -0.9],
            [0.9, 0.3, -0.2, 2.7, -0.7],
            [-0.2, -0.2, -0.9, -0.7, 2.5],
        ]
    )
    Sb = np.array(
        [
            [2.5, 0.7, -0.3, 0.5, 0.7],
            [0.7, 2.9, 0.8, 0.8, -0.3],
            [-0.3, 0.8, 2.3, 0.1, -0.9],
            [0.5, 0.8, 0.1, 2, 1],
            [0.7, -0.3, -0.9, 1, 2.9],
        ]
    )
    for m, expected in [(1, [2]), (5, [2, 1, 4, 3, 0])]:
        expect.equal(forward_feature_search(Sw, Sb, m), expected, "features")


def axes_through(centre, basis):
    """A layer for each column of basis: a line through the centre, as either sign is right."""
    return [
        plot.segments(np.array([[centre - axis, centre + axis]]), f"axis {k}")
        for k, axis in enumerate(np.transpose(basis))
    ]


@pytest.mark.exercise("kl_transform", homework="ch04-ex-kl")
def test_kl_of_the_crosses():
    """The example of section 4.3.2: two classes in the plane, reduced to one feature."""

    def draw(answer):
        basis, Y = answer
        return [
            *axes_through(np.zeros(2), 9 * basis),
            plot.points(CROSSES, "samples"),
            plot.rings(Y @ basis.T, "projections"),
        ]

    answer = kl_transform(CROSSES, 1)
    Y = np.array([[-10, -9, -9, -11, -11, 10, 11, 11, 9, 9]]).T / np.sqrt(2)
    right = np.array([[1], [1]]) / np.sqrt(2), Y
    caption = "The K-L axis and the samples' projections on it"
    plot.compare(answer, right, draw, caption, x="x1", y="x2", equal=True)
    check_kl(answer, CROSSES, [50.4])


@pytest.mark.exercise("kl_transform", homework="ch04-hw2")
@pytest.mark.parametrize("m", [2, 1])
def test_kl_of_the_cube(m):
    """Homework question 2: the corners of the cube, reduced to two features and to one."""
    view = np.array([[1, 0], [0, 1], [0.45, 0.3]])  # x3 runs into the page
    edges = [(a, b) for a, b in itertools.combinations(CUBE, 2) if abs(a - b).sum() == 1]

    def draw(answer):
        basis, Y = answer
        return [
            plot.segments(np.array(edges) @ view, "cube"),
            *axes_through(np.full(3, 0.5) @ view, view.T @ basis),
            plot.points(CUBE @ view, "samples"),
            plot.rings((0.5 + Y @ basis.T) @ view, "projections"),
        ]

    answer, right = kl_transform(CUBE, m), (np.eye(3)[:, :m], CUBE[:, :m] - 0.5)
    caption = (
        "The K-L axes of the homework, with x3 running into the page. All variances are equal, "
        "so any perpendicular axes will do, but the projections must be centred in the cube"
    )
    plot.compare(answer, right, draw, caption, x="x1", y="x2", equal=True)
    check_kl(answer, CUBE, [0.25] * m)


@pytest.mark.exercise("kl_transform")
def test_kl_away_from_the_origin():
    """Slanted samples away from the origin, with both axes kept."""

    def draw(answer):
        # The first axis is drawn longer, so that the order shows.
        return [
            *axes_through(np.array([4, 2]), answer[0] * [6, 3]),
            plot.points(SLANTED, "samples"),
        ]

    answer = kl_transform(SLANTED, 2)
    Y = np.array([[-5, 0], [5, 0], [0, -2.5], [0, 2.5], [-5, 0], [5, 0]])
    right = np.array([[0.6, -0.8], [0.8, 0.6]]), Y
    caption = "The K-L axes. Axis 0 should follow the widest spread"
    plot.compare(answer, right, draw, caption, x="x1", y="x2", equal=True)
    check_kl(answer, SLANTED, [50 / 3, 25 / 12])


@pytest.mark.exercise("kl_transform")
def test_kl_of_unsorted_variances():
    """Three features whose variances are not in order."""
    check_kl(kl_transform(STAR, 2), STAR, [3, 4 / 3])


@pytest.mark.exercise("kl_transform")
def test_kl_of_oblique_axes():
    """Three features, with no axis of the transform along any of them."""
    X = STAR @ np.array([[1, 4, 8], [4, 7, -4], [8, -4, 1]])[:, [1, 2, 0]] / 9
    check_kl(kl_transform(X, 2), X, [3, 4 / 3])


@pytest.mark.exercise("kl_transform", edge="equal eigenvalues")
def test_kl_of_a_tilted_cube():
    """A tilted cube, whose axes must still be perpendicular."""
    tilt = np.array([[2, 3, 6], [3, -6, 2], [6, 2, -3]]) / 7
    X = (CUBE - 0.5) @ tilt
    check_kl(kl_transform(X, 3), X, [0.25, 0.25, 0.25])


@pytest.mark.exercise("kl_truncation_error", homework="ch04-ex-kl")
def test_error_of_the_crosses():
    """The example of section 4.3.2, reduced to one feature."""
    expect.close(kl_truncation_error(CROSSES, 1), 0.4, "error")


@pytest.mark.exercise("kl_truncation_error", homework="ch04-hw2")
@pytest.mark.parametrize("m, error", [(2, 0.25), (1, 0.5)])
def test_error_of_the_cube(m, error):
    """Homework question 2: the cube, reduced to two features and to one."""
    expect.close(kl_truncation_error(CUBE, m), error, "error")


@pytest.mark.exercise("kl_truncation_error")
def test_error_for_every_m():
    """Three unequal variances, with m from 0 to 3."""
    errors = [kl_truncation_error(STAR, m) for m in range(4)]
    expect.close(errors, [14 / 3, 5 / 3, 1 / 3, 0], "error for m")


@pytest.mark.exercise("kl_truncation_error")
def test_error_correlated_features():
    """Five samples of three correlated features."""
    X = np.array(
        [[1.0, -0.9, -1.8], [1.3, 1.4, 2.7], [1, 2.1, -0.5], [1.9, 1.9, -1.3], [-0.1, 0.5, -0.5]]
    )
    for m, expected in [(1, 1.375006), (2, 0.310062)]:
        expect.close(kl_truncation_error(X, m), expected, "error", atol=1e-6)


@pytest.mark.exercise("kl_reconstruct")
def test_reconstruct_a_digit():
    """A new handwritten 3, rebuilt from 8 numbers."""
    X = narrow_digits()
    answer = kl_reconstruct(X[:45], X[[45]], 8)
    image = [
        [7.23, 12.38, 10.97, 7.34, 2.51],
        [10.26, 7.21, 10.7, 10.3, 4.27],
        [3.47, 8.71, 14.61, 9.09, 1.46],
        [3.29, 12.39, 14.98, 9.15, 0.18],
        [-0.91, -0.01, 7.11, 12.01, 1.4],
        [-0.47, -0.84, 0.4, 11.13, 6.32],
        [6.62, 5.81, 7.14, 13.74, 8.44],
        [8.9, 11.71, 13.03, 12.03, 4.79],
    ]
    right = np.reshape(image, (1, 40))
    plot.compare(
        answer,
        right,
        lambda rebuilt: [plot.matrix(rebuilt.reshape(8, 5), "ink")],
        "The rebuilt digit",
        x="column",
        y="row",
    )
    expect.close(answer, right, "rebuilt", atol=0.006)  # the table has two decimals


@pytest.mark.exercise("kl_reconstruct")
def test_reconstruct_on_a_line():
    """Three new points are projected onto the first axis of correlated samples."""
    answer = kl_reconstruct(SLANTED, np.array([[4.0, 7.0], [8.0, -1.0], [0.0, 0.0]]), 1)
    expect.close(answer, [[6.4, 5.2], [4, 2], [1.6, -1.2]], "rebuilt", atol=1e-6)


@pytest.mark.exercise("kl_reconstruct", edge="integer samples")
def test_reconstruct_integer_samples():
    """Integer samples and queries, with m = 2 and m = d."""
    X = np.array([[5, 2, 8], [4, -1, 8], [7, 1, 8], [1, 8, -2], [0, 3, -1]])
    queries = np.array([[-2, -4, -2], [8, -1, 3]])
    for m, expected in [
        (2, [[-3.541985, -3.201697, -0.780711], [4.084754, 1.026967, 6.09589]]),
        (3, [[-2, -4, -2], [8, -1, 3]]),
    ]:
        expect.close(kl_reconstruct(X, queries, m), expected, "rebuilt", atol=2e-6)
