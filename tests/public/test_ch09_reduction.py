"""Public cases of chapter 9."""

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
from grader import expect, plot
from tests.public import datasets

pytestmark = pytest.mark.copy_arguments

FLOWERS, SPECIES = datasets.iris()
# Six points about (1, 2, 3), with the variances 1/3, 3 and 4/3 along the axes.
CROSS = np.array([[2, 2, 3], [0, 2, 3], [1, 5, 3], [1, -1, 3], [1, 2, 5], [1, 2, 1]])
HOOK = np.array([[0.0, 0.0], [0.0, 4.0], [3.0, 4.0], [5.0, 4.0], [5.0, 1.5]])
SCATTERED = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0], [3.0, 1.0], [4.0, 4.0]])
RING = np.roll(np.eye(8), 1, axis=1) + np.roll(np.eye(8), -1, axis=1)
OCTAGON = np.column_stack([np.cos(np.arange(8) * np.pi / 4), np.sin(np.arange(8) * np.pi / 4)])


def rolled_sheet():
    """Three rows of eight points on a sheet that is rolled most of the way round."""
    along, across = np.tile(np.arange(8), 3), np.repeat(np.arange(3), 8)
    angles = 0.6 * along + 0.01 * along**2 + 0.03 * across
    return np.column_stack([2 * np.cos(angles), 2 * np.sin(angles), across + 0.1 * across**2])


def first_digits(classes, start, stop):
    """The images of each class from its start-th to before its stop-th, and their labels."""
    X, y = datasets.digits()
    rows = np.concatenate([np.flatnonzero(y == c)[start:stop] for c in range(classes)])
    return X[rows], y[rows]


def compare_maps(answer, expected, draw, caption):
    plot.compare(
        answer, np.array(expected), draw, caption, x="coordinate 0", y="coordinate 1", equal=True
    )


@pytest.mark.exercise("correlation_filter")
def test_filter_three_features():
    """The best feature falls as the target rises."""
    X = np.array([[10, 8, 1], [30, 6, 0], [20, 4, 0], [40, 2, 1]])
    scores, chosen = correlation_filter(X, np.array([1, 2, 3, 4]), 2)
    expect.close(scores, [0.8, 1, 0], "scores")
    expect.equal(chosen, [1, 0], "chosen")


@pytest.mark.exercise("correlation_filter", edge="a constant feature")
def test_filter_constant():
    """The first feature is constant."""
    X = np.array([[5.0, 0.0, 1.0], [5.0, 2.0, 2.0], [5.0, 1.0, 3.0]])
    scores, chosen = correlation_filter(X, np.array([0.0, 1.0, 2.0]), 1)
    expect.close(scores, [0, 0.5, 1], "scores")
    expect.equal(chosen, [2], "chosen")


@pytest.mark.exercise("correlation_filter")
def test_filter_mixed_scales():
    """Four features on different scales, all of them ranked."""
    X = np.array(
        [
            [-7.0, -0.018, 2.1, -0.16],
            [-4, 0.027, -2, -0.22],
            [1, -0.006, -2.2, 0.28],
            [28, 0.028, -2.8, -0.3],
            [7, -0.014, 2.4, -0.05],
        ]
    )
    y = np.array([2.8, 3, 2.8, 1.7, -1.1])
    expected = ([0.364384, 0.294835, 0.521279, 0.031482], [2, 0, 1, 3])
    expect.close(correlation_filter(X, y, 4), expected, ("scores", "chosen"), atol=1e-6)


@pytest.mark.exercise("explained_variance")
def test_variance_cross():
    """Six points on three axes, keeping 90% of the variance."""
    expect.close(explained_variance(CROSS, 0.9), ([9 / 14, 4 / 14, 1 / 14], 2), ("ratios", "m"))


@pytest.mark.exercise("explained_variance")
def test_variance_iris():
    """The irises, keeping 99% of the variance."""
    expected = ([0.92462, 0.05307, 0.0171, 0.00521], 3)
    expect.close(explained_variance(FLOWERS, 0.99), expected, ("ratios", "m"), atol=1e-5)


@pytest.mark.exercise("explained_variance", edge="fewer samples than features")
def test_variance_wide_data():
    """Three samples of five features, for two values of share."""
    X = np.array(
        [[0.6, -2.5, 2.8, 2.5, 1.1], [0.1, 0.1, 2.4, -2.7, 1], [-0.2, 1.1, -2.4, -2.6, -2.5]]
    )
    for share, expected in [
        (0.3, ([0.795199, 0.204801, 0, 0, 0], 1)),
        (0.95, ([0.795199, 0.204801, 0, 0, 0], 2)),
    ]:
        expect.close(explained_variance(X, share), expected, ("ratios", "m"), atol=1e-6)


@pytest.mark.exercise("pca_project")
def test_pca_iris():
    """Every tenth iris, on the first two components of all 150."""
    variances, Y = pca_project(FLOWERS, FLOWERS[::10], 2)
    expected = np.transpose(
        [
            [
                2.68413,
                2.50695,
                2.31026,
                2.5874,
                2.7701,
                -1.28483,
                0.50784,
                -1.11628,
                0.06813,
                -0.4648,
                -2.53119,
                -1.66177,
                -2.42782,
                -2.84167,
                -2.31415,
            ],
            [
                0.3194,
                0.64507,
                0.39135,
                -0.20432,
                0.26353,
                0.68516,
                -1.26597,
                -0.08462,
                -0.70517,
                -0.67071,
                -0.00985,
                0.24223,
                0.3782,
                0.37527,
                0.18365,
            ],
        ]
    )
    compare_maps(
        Y,
        expected,
        lambda Y: [plot.points(Y, "species", groups=SPECIES[::10])],
        "Fifteen irises on two principal components. Either axis may be mirrored",
    )
    expect.close(variances, [4.20005, 0.24105], "variances", atol=1e-5)
    expect.up_to_sign(Y, expected, "Y", atol=1e-4)


@pytest.mark.exercise("pca_project")
def test_pca_cross():
    """Six points on three axes, and two queries."""
    variances, Y = pca_project(CROSS, np.array([[7, 3, 5], [0, 6, 0]]), 2)
    expect.close(variances, [3, 4 / 3], "variances")
    expect.up_to_sign(Y, [[1, 2], [4, -3]], "Y")


@pytest.mark.exercise("pca_project", edge="fewer samples than features")
def test_pca_wide_data():
    """Three samples of five features, and three queries."""
    X = np.array(
        [[-0.2, -2.3, -1.5, 0.3, 1.5], [-0.8, -0.3, -1.2, 2.3, -0.3], [-0.7, -1.2, 1.4, -2.1, 1.9]]
    )
    queries = np.array(
        [[1.6, -0.9, 1.6, 0.8, 2.2], [0.3, -2.2, 1.3, -2, -0.1], [2.4, 1.4, -2.7, -1.3, -2.4]]
    )
    expected = (
        [5.335124, 1.249321],
        [[0.904753, 0.532476], [2.235343, 0.42971], [-1.569105, 0.982069]],
    )
    variances, Y = pca_project(X, queries, 2)
    expect.close(variances, expected[0], "variances", atol=1e-6)
    expect.up_to_sign(Y, expected[1], "Y", atol=2e-5)


@pytest.mark.exercise("lda_subspace")
def test_lda_sepals():
    """One direction for the sepals of 50, 30 and 10 irises."""
    rows = np.r_[0:80, 100:110]
    X, y = FLOWERS[rows, :2], SPECIES[rows]
    answer = lda_subspace(X, y, 1)
    expected = np.array([[-2.4423], [2.98504]])
    plot.compare(
        answer,
        expected,
        lambda W: [
            plot.points(X, "species", groups=y),
            plot.arrows(X.mean(axis=0), np.array([W[:, 0], -W[:, 0]]) / np.linalg.norm(W), "axis"),
        ],
        "The sepals, and the axis that they are projected on",
        x="sepal length (cm)",
        y="sepal width (cm)",
        equal=True,
    )
    expect.same_subspace(answer, expected, "W", atol=1e-4)


@pytest.mark.exercise("lda_subspace")
def test_lda_iris():
    """Two directions for all four measurements of the irises."""
    expected = np.transpose(
        [[0.8378, 1.55005, -2.22356, -2.83899], [0.02435, 2.1865, -0.94138, 2.86801]]
    )
    expect.same_subspace(lda_subspace(FLOWERS, SPECIES, 2), expected, "W", atol=1e-4)


@pytest.mark.exercise("lda_subspace")
def test_lda_four_classes():
    """Four shuffled classes of unequal size, with m = 1 and m = 2."""
    X = np.array(
        [
            [-0.4, 0.9, 1.9],
            [-0.4, -3, -1.8],
            [-0.3, -0.4, -2.9],
            [0, -2.3, 2.3],
            [-2.7, 2.3, 1.3],
            [-0.3, 2.8, 2.8],
            [-1.6, 0.1, -2.6],
            [1.3, -1.9, 2.6],
            [2, 0.8, -2.5],
            [0.9, 0.1, 1.7],
            [2.9, 1.2, 2.8],
        ]
    )
    y = np.array([1, 2, 1, 0, 1, 3, 2, 2, 3, 0, 1])
    for m, expected in [
        (1, [[-0.408844], [-1.054693], [0.222353]]),
        (2, [[-0.408844, 0.020694], [-1.054693, -0.014559], [0.222353, 0.472797]]),
    ]:
        expect.same_subspace(lda_subspace(X, y, m), expected, "W", atol=0.000101)


@pytest.mark.exercise("lda_subspace", edge="a class of one sample")
def test_lda_single_sample():
    """One of three classes has a single sample."""
    X = np.array(
        [
            [2.4, -0.2, -1.5],
            [-1.4, -0.1, -3],
            [0.9, -3, 2],
            [1.5, -0.6, -1.5],
            [-2.7, -2.5, -2.2],
            [-2.7, 0.1, -0.3],
            [2.9, -1.2, 0.9],
        ]
    )
    y = np.array([0, 2, 2, 2, 1, 0, 0])
    expected = [[-0.546293], [-4.545997], [-2.448231]]
    expect.same_subspace(lda_subspace(X, y, 1), expected, "W", atol=0.000101)


@pytest.mark.exercise("classical_mds")
def test_mds_rectangle():
    """The corners of a 4 by 3 rectangle."""
    D = np.array([[0, 4, 5, 3], [4, 0, 3, 5], [5, 3, 0, 4], [3, 5, 4, 0]])
    answer, expected = classical_mds(D, 2), [[-2, -1.5], [2, -1.5], [2, 1.5], [-2, 1.5]]
    angles = np.linspace(0, 2 * np.pi, 60)
    circle = 2.5 * np.cos(angles), 2.5 * np.sin(angles)
    compare_maps(
        answer,
        expected,
        lambda Y: [plot.curve(*Y[[0, 1, 2, 3, 0]].T, "rectangle"), plot.curve(*circle, "circle")],
        "The rectangle may be turned or mirrored, but its corners belong on the circle",
    )
    expect.up_to_rotation(answer, expected, "Y", atol=1e-5)


@pytest.mark.exercise("classical_mds", edge="eigenvalues that are not positive")
def test_mds_not_euclidean():
    """Walking distances round a pentagon, which give two negative eigenvalues."""
    D = np.array([np.roll([0, 1, 2, 2, 1], shift) for shift in range(5)])
    angles = np.arange(5) * 2 * np.pi / 5
    expected = 1.08204 * np.column_stack([np.cos(angles), np.sin(angles), np.zeros((5, 2))])
    expect.up_to_rotation(classical_mds(D, 4), expected, "Y", atol=1e-4)


@pytest.mark.exercise("classical_mds")
def test_mds_irregular():
    """Four samples at irregular distances, with m = 1 and m = 2."""
    D = np.array([[0.0, 3, 4, 6], [3, 0, 5, 4], [4, 5, 0, 7.5], [6, 4, 7.5, 0]])
    for m, expected in [
        (1, [[-1.353872], [0.79159], [-3.447177], [4.009459]]),
        (
            2,
            [
                [-1.353872, 1.722664],
                [0.79159, 0.81966],
                [-3.447177, -1.592779],
                [4.009459, -0.949545],
            ],
        ),
    ]:
        expect.up_to_rotation(classical_mds(D, m), expected, "Y", atol=1.1e-5)


@pytest.mark.exercise("centre_kernel_rows")
def test_centre_training_kernel():
    """The linear kernel of the numbers 1, 2 and 6."""
    K = np.array([[1, 2, 6], [2, 4, 12], [6, 12, 36]])
    expect.close(centre_kernel_rows(K, K), [[4, 2, -6], [2, 1, -3], [-6, -3, 9]], "centred rows")


@pytest.mark.exercise("centre_kernel_rows")
def test_centre_queries():
    """The same kernel, with the queries 0 and 5."""
    K = np.array([[1, 2, 6], [2, 4, 12], [6, 12, 36]])
    answer = centre_kernel_rows(K, np.array([[0, 0, 0], [5, 10, 30]]))
    expect.close(answer, [[6, 3, -9], [-4, -2, 6]], "centred rows")


@pytest.mark.exercise("centre_kernel_rows", edge="integer data")
def test_centre_integer_kernel():
    """Integer kernel values whose means are not integers."""
    K, rows = np.array([[5, 4, 3], [4, 5, 0], [3, 0, 9]]), np.array([[7, 5, 6]])
    expected = [[0.666667, -0.333333, -0.333333]]
    expect.close(centre_kernel_rows(K, rows), expected, "centred rows", atol=1e-6)


@pytest.mark.exercise("kernel_pca_project")
def test_kernel_pca_training():
    """Five points, described by their own two components."""
    expected = np.transpose(
        [
            [-0.51575, -0.43172, -0.2243, 0.33124, 0.84052],
            [-0.12551, 0.15498, -0.38098, 0.74366, -0.39215],
        ]
    )
    expect.up_to_sign(kernel_pca_project(SCATTERED, SCATTERED, 2, 1.5), expected, "Y", atol=1e-4)


@pytest.mark.exercise("kernel_pca_project")
def test_kernel_pca_queries():
    """Three new points."""
    answer = kernel_pca_project(SCATTERED, np.array([[1.0, 1.0], [3.0, 3.0], [-1.0, 0.0]]), 2, 3.0)
    expected = [[-0.23965, 0.0267], [0.5819, -0.03405], [-0.46249, -0.2448]]
    expect.up_to_sign(answer, expected, "Y", atol=1e-4)


@pytest.mark.exercise("geodesic_distances")
def test_geodesic_chain():
    """Five points along a hook, each joined to its nearest."""
    along = np.array([0, 4, 7, 9, 11.5])
    expect.close(geodesic_distances(HOOK, 1), abs(along[:, None] - along), "path lengths")


@pytest.mark.exercise("geodesic_distances", edge="samples that no path links")
def test_geodesic_islands():
    """Two pairs of points, far apart."""
    expected = [[0, 2, -1, -1], [2, 0, -1, -1], [-1, -1, 0, 3], [-1, -1, 3, 0]]
    answer = geodesic_distances(np.array([[0.0], [2.0], [10.0], [13.0]]), 1)
    expect.close(answer, expected, "path lengths")


@pytest.mark.exercise("geodesic_distances")
def test_geodesic_two_neighbours():
    """Six samples in no particular order, with k = 2."""
    X = np.array([[-0.1, 1.3], [0.7, 2.8], [1.9, 2.6], [1.6, 0.2], [-0.7, -2.9], [1.4, -0.3]])
    expected = [
        [0, 1.7, 2.38537, 2.02485, 5.53533, 2.19317],
        [1.7, 0, 1.21655, 3.72485, 7.23533, 3.89317],
        [2.38537, 1.21655, 0, 4.41022, 7.9207, 4.57854],
        [2.02485, 3.72485, 4.41022, 0, 3.86005, 0.53852],
        [5.53533, 7.23533, 7.9207, 3.86005, 0, 3.34215],
        [2.19317, 3.89317, 4.57854, 0.53852, 3.34215, 0],
    ]
    expect.close(geodesic_distances(X, 2), expected, "path lengths", atol=1e-5)


@pytest.mark.exercise("isomap_embedding")
def test_isomap_sheet():
    """A rolled surface is unfolded into a plane."""
    answer = isomap_embedding(rolled_sheet(), 5, 2)
    expected = np.transpose(
        [
            [
                4.55023,
                3.44669,
                2.1716,
                0.82655,
                -0.53755,
                -1.95843,
                -3.38016,
                -4.66211,
                4.5643,
                3.36251,
                2.08819,
                0.77308,
                -0.60079,
                -1.98367,
                -3.41211,
                -4.84021,
                4.48042,
                3.3707,
                2.08354,
                0.72422,
                -0.65509,
                -2.08858,
                -3.51897,
                -4.80435,
            ],
            [
                1.63942,
                1.43511,
                1.2588,
                1.17452,
                1.18912,
                1.27986,
                1.46243,
                1.73681,
                0.18798,
                0.14171,
                0.11537,
                0.10437,
                0.11278,
                0.14095,
                0.18312,
                0.24427,
                -1.83906,
                -1.62088,
                -1.43689,
                -1.33948,
                -1.33618,
                -1.41056,
                -1.57788,
                -1.84569,
            ],
        ]
    )
    compare_maps(
        answer,
        expected,
        lambda Y: [plot.curve(*row.T, f"row {i}") for i, row in enumerate(Y.reshape(3, 8, 2))],
        "The sheet's three rows after Isomap. The map may be turned or mirrored",
    )
    expect.up_to_rotation(answer, expected, "Y", atol=1e-4)


@pytest.mark.exercise("isomap_embedding")
def test_isomap_hook():
    """A hook-shaped curve is unfolded into a line."""
    expected = [[-6.3], [-2.3], [0.7], [2.7], [5.2]]
    expect.up_to_rotation(isomap_embedding(HOOK, 1, 1), expected, "Y", atol=1e-5)


@pytest.mark.exercise("lle_weights", edge="more neighbours than features")
def test_lle_weights_line():
    """Three points on a line: an end point needs a negative weight."""
    expected = [[0.0, 1.303, -0.303], [0.74691, 0.0, 0.25309], [-1.83333, 2.83333, 0.0]]
    expect.close(lle_weights(np.array([[0.0], [1.0], [4.0]]), 2, 0.01), expected, "W", atol=1e-5)


@pytest.mark.exercise("lle_weights")
def test_lle_weights_plane():
    """Five points in the plane, with two neighbours each."""
    expected = [
        [0.0, 0.75, 0.25, 0.0, 0.0],
        [0.88462, 0.0, 0.11538, 0.0, 0.0],
        [0.67857, 0.32143, 0.0, 0.0, 0.0],
        [-0.125, 1.125, 0.0, 0.0, 0.0],
        [0.0, 0.0, 0.1875, 0.8125, 0.0],
    ]
    expect.close(lle_weights(SCATTERED, 2, 0.1), expected, "W", atol=1e-5)


@pytest.mark.exercise("lle_weights")
def test_lle_weights_space():
    """Four samples of three features, with k = 1 and k = 3."""
    X = np.array([[-1.6, 0.3, -2], [2.3, -2.5, -0.1], [-2.6, -0.9, 0.9], [-2.9, 2.3, -2.9]])
    for k, expected in [
        (1, [[0, 0, 0, 1], [1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]]),
        (
            3,
            [
                [0, 0.263437, 0.156679, 0.579884],
                [0.920664, 0, 0.517018, -0.437682],
                [0.538286, 0.293528, 0, 0.168186],
                [1.101384, -0.266334, 0.16495, 0],
            ],
        ),
    ]:
        expect.close(lle_weights(X, k, 0.05), expected, "W", atol=1e-6)


@pytest.mark.exercise("lle_embedding")
def test_lle_ring():
    """Each of eight samples is halfway between its two neighbours on a ring."""
    expect.up_to_rotation(lle_embedding(RING / 2, 2), 2**0.5 * OCTAGON, "Y", atol=1e-5)


@pytest.mark.exercise("lle_embedding")
def test_lle_chain():
    """A chain of four samples with uneven weights."""
    W = np.array([[0, 1.5, -0.5, 0], [0.6, 0, 0.4, 0], [0, 0.3, 0, 0.7], [0, 0, 1, 0]])
    expected = [[-1.35482], [-0.55767], [0.84523], [1.06726]]
    expect.up_to_rotation(lle_embedding(W, 1), expected, "Y", atol=1e-4)


@pytest.mark.exercise("laplacian_eigenmap", edge="equal eigenvalues")
def test_eigenmap_ring():
    """A ring of eight samples becomes a regular octagon."""
    answer = laplacian_eigenmap(RING, 2)
    compare_maps(
        answer,
        OCTAGON / 8**0.5,
        lambda Y: [
            plot.segments(Y[np.argwhere(np.triu(RING))], "edges"),
            plot.points(Y, "samples"),
        ],
        "The ring's samples and edges. The map may be turned or mirrored",
    )
    expect.up_to_rotation(answer, OCTAGON / 8**0.5, "Y", atol=1e-5)


@pytest.mark.exercise("laplacian_eigenmap")
def test_eigenmap_chain():
    """A chain of four samples, with the weights 3, 1 and 2."""
    W = np.array([[0, 3, 0, 0], [3, 0, 1, 0], [0, 1, 0, 2], [0, 0, 2, 0]])
    expected = [[-0.28868], [-0.20412], [0.28868], [0.40825]]
    expect.up_to_rotation(laplacian_eigenmap(W, 1), expected, "Y", atol=1e-4)


@pytest.mark.exercise("laplacian_eigenmap")
def test_eigenmap_dense():
    """Five samples with unequal weights between all pairs."""
    W = np.array(
        [
            [0.0, 1, 0.3, 1, 0.6],
            [1, 0, 0.6, 1, 0.1],
            [0.3, 0.6, 0, 0.9, 0.2],
            [1, 1, 0.9, 0, 0.7],
            [0.6, 0.1, 0.2, 0.7, 0],
        ]
    )
    expected = [
        [0.138985, 0.315783],
        [-0.25958, 0.278411],
        [-0.323293, -0.427013],
        [0.001041, -0.12779],
        [0.587904, -0.220882],
    ]
    expect.up_to_rotation(laplacian_eigenmap(W, 2), expected, "Y", atol=1.1e-5)


@pytest.mark.exercise("tsne_affinities")
def test_affinities_three_points():
    """With two others to pick from, the perplexity alone fixes the probabilities."""
    answer = tsne_affinities(np.array([[0.0], [1.0], [3.0]]), 1 / (0.8**0.8 * 0.2**0.2))
    C = [[0, 0.8, 0.2], [0.8, 0, 0.2], [0.2, 0.8, 0]]
    P = np.array([[0, 1.6, 0.4], [1.6, 0, 1], [0.4, 1, 0]]) / 6
    expect.close(answer, (C, P), ("C", "P"), atol=1e-4)


@pytest.mark.exercise("tsne_affinities")
def test_affinities_five_points():
    """Five points in the plane, with a perplexity of 2.5."""
    C = [
        [0.0, 0.58034, 0.32058, 0.09782, 0.00126],
        [0.63155, 0.0, 0.18403, 0.18403, 0.00039],
        [0.53421, 0.38635, 0.0, 0.07644, 0.00299],
        [0.09592, 0.71223, 0.09592, 0.0, 0.09592],
        [0.03755, 0.09458, 0.18298, 0.68489, 0.0],
    ]
    P = [
        [0.0, 0.12119, 0.08548, 0.01937, 0.00388],
        [0.12119, 0.0, 0.05704, 0.08963, 0.0095],
        [0.08548, 0.05704, 0.0, 0.01724, 0.0186],
        [0.01937, 0.08963, 0.01724, 0.0, 0.07808],
        [0.00388, 0.0095, 0.0186, 0.07808, 0.0],
    ]
    expect.close(tsne_affinities(SCATTERED, 2.5), (C, P), ("C", "P"), atol=1e-4)


@pytest.mark.exercise("tsne_affinities", edge="very small or very large distances")
def test_affinities_scales():
    """The same four points on a very small and a very large scale give the same C."""
    X = np.array([[0.0], [1.0], [2.5], [4.5]])
    expected = [
        [0.0, 0.559335, 0.345278, 0.095388],
        [0.504699, 0.0, 0.412736, 0.082565],
        [0.114872, 0.595305, 0.0, 0.289824],
        [0.123938, 0.27061, 0.605452, 0.0],
    ]
    for scale in (0.01, 200):
        expect.close(tsne_affinities(scale * X, 2.5)[0], expected, "C", atol=1.01e-4)


@pytest.mark.exercise("tsne_affinities", edge="an outlier")
def test_affinities_outlier():
    """One sample lies very far from the others."""
    C, _ = tsne_affinities(np.array([[0.0], [3000.0], [1.0], [2.5]]), 1.5)
    expected = [
        [0.0, 0.0, 0.859723, 0.140277],
        [0.020406, 0.0, 0.092309, 0.887285],
        [0.859723, 0.0, 0.0, 0.140277],
        [0.140277, 0.0, 0.859723, 0.0],
    ]
    expect.close(C, expected, "C", atol=1.01e-4)


@pytest.mark.exercise("tsne_cost_and_gradient")
def test_tsne_triangle():
    """Three points in the plane."""
    P = np.array([[0, 0.3, 0.1], [0.3, 0, 0.1], [0.1, 0.1, 0]])
    expected = (0.10527, [[0.19762, -0.07381], [-0.06126, 0.1355], [-0.13636, -0.06169]])
    answer = tsne_cost_and_gradient(P, SCATTERED[1:4])
    expect.close(answer, expected, ("cost", "gradient"), atol=1e-5)


@pytest.mark.exercise("tsne_cost_and_gradient", edge="zeros in P")
def test_tsne_zeros():
    """The two ends of a line have the affinity 0."""
    P = np.array([[0, 0.25, 0], [0.25, 0, 0.25], [0, 0.25, 0]])
    answer = tsne_cost_and_gradient(P, np.array([[0.0], [1.0], [2.0]]))
    expect.close(answer, (np.log(1.2), [[0.05], [0], [-0.05]]), ("cost", "gradient"))


@pytest.mark.exercise("tsne_cost_and_gradient", edge="points that coincide")
def test_tsne_coinciding_points():
    """Two of three points of the map coincide."""
    P = np.array([[0.0, 0.1, 0.25], [0.1, 0, 0.15], [0.25, 0.15, 0]])
    Y = np.array([[1.0, -0.5], [0.2, 2], [1, -0.5]])
    expected = (0.229073, [[0.020053, -0.062667], [-0.060385, 0.188704], [0.040332, -0.126038]])
    expect.close(tsne_cost_and_gradient(P, Y), expected, ("cost", "gradient"), atol=1e-6)


@pytest.mark.exercise("fisher_digit_map")
def test_digit_map_plane():
    """New images of the digits 0 to 3, in the plane."""
    queries, digits = first_digits(4, 20, 25)
    answer = fisher_digit_map(*first_digits(4, 0, 20), queries, 8, 2)
    expected = np.transpose(
        [
            [
                10.35518,
                10.51748,
                9.78523,
                9.39893,
                9.67727,
                -3.02006,
                -4.60348,
                -2.75682,
                -2.50922,
                -3.72428,
                -1.86307,
                -1.79819,
                -0.89241,
                2.63051,
                2.15805,
                -5.3902,
                -4.56796,
                -4.70276,
                -5.86134,
                -4.07727,
            ],
            [
                -1.60492,
                -1.00653,
                -3.1821,
                -1.09356,
                -0.39402,
                -4.96935,
                1.70262,
                -3.31951,
                -3.81249,
                -4.60588,
                2.95988,
                3.76885,
                6.66058,
                6.13277,
                4.71306,
                -2.13054,
                -0.49342,
                -1.02526,
                -2.30516,
                -0.51277,
            ],
        ]
    )
    compare_maps(
        answer,
        expected,
        lambda Y: [plot.points(Y, "digit", groups=digits)],
        "Twenty digits that were not used in training. The map may be turned or mirrored",
    )
    expect.up_to_rotation(answer, expected, "Y", atol=1e-4)


@pytest.mark.exercise("fisher_digit_map")
def test_digit_map_one_axis():
    """Zeros and ones, on a single axis."""
    answer = fisher_digit_map(*first_digits(2, 0, 10), first_digits(2, 10, 12)[0], 3, 1)
    expected = [[14.24329], [10.22301], [-11.02831], [-4.20492]]
    expect.up_to_rotation(answer, expected, "Y", atol=1e-4)


@pytest.mark.exercise("fisher_digit_map")
def test_digit_map_unequal_classes():
    """Three shuffled classes of unequal size, with one constant feature."""
    X = np.array(
        [
            [1, 11, 10, 0],
            [10, 12, 3, 0],
            [16, 13, 5, 0],
            [13, 7, 15, 0],
            [13, 3, 16, 0],
            [13, 9, 12, 0],
            [2, 0, 8, 0],
            [2, 12, 13, 0],
            [10, 12, 4, 0],
        ]
    )
    y = np.array([0, 2, 1, 1, 1, 2, 0, 2, 1])
    queries = np.array([[15, 13, 10, 9], [5, 6, 2, 2], [10, 16, 5, 5]])
    expected = [[-2.220475], [1.55418], [-0.53726]]
    expect.up_to_rotation(fisher_digit_map(X, y, queries, 2, 1), expected, "Y", atol=1.1e-5)
