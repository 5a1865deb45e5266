"""Public cases of chapter 14: projects."""

import numpy as np
import pytest

from exercises.ch14_projects import (
    DigitClassifier,
    NeighborsClassifier,
    Pipeline,
    Standardizer,
    Tensor,
    TensorNetwork,
    compute_tensor_loss,
    cross_validate_model,
    evaluate_neighbor_counts,
    unbroadcast,
)
from grader import expect, plot
from tests.public import datasets
from tests.public.ch14_projects_data import (
    LEVELS,
    CorrelationModel,
    MemorizingModel,
    MinimumShifter,
    SquareScaler,
    check_accuracy,
    check_expression,
    draw_layers,
    fit_checked,
    predict_digits,
    scan_digits,
)

pytestmark = pytest.mark.copy_arguments

ROUNDED = {"atol": 1e-6}  # for answers that are written here to six decimals

MATRIX = np.array([[1.5, -2.0, 0.3], [0.7, 3.1, -1.2]])
SQUARE = np.array([[0.4, -1.1], [2.3, 0.9]])
ROW = np.array([0.6, -1.3, 2.2])
COLUMN = np.array([[1.7], [-0.8]])


@pytest.mark.exercise("unbroadcast")
@pytest.mark.parametrize(
    "shape, expected",
    [
        pytest.param((3,), [2.2, 1.1, -0.9], id="a vector"),
        pytest.param((1, 3), [[2.2, 1.1, -0.9]], id="a row"),
        pytest.param((2, 1), [[-0.2], [2.6]], id="a column"),
        pytest.param((), 2.4, id="a scalar"),
        pytest.param((2, 3), MATRIX, id="not broadcast"),
    ],
)
def test_matrix_gradient(shape, expected):
    """The gradient of a 2 × 3 matrix."""
    expect.close(unbroadcast(MATRIX, shape), np.array(expected), "the gradient")


@pytest.mark.exercise("unbroadcast")
def test_added_and_stretched_axes():
    """Two axes are added, and two others are stretched."""
    gradient = np.arange(48).reshape(2, 2, 2, 3, 2) / 10
    expected = [[[34.4], [37.6], [40.8]]]
    expect.close(unbroadcast(gradient, (1, 3, 1)), np.array(expected), "the gradient")


@pytest.mark.exercise("Tensor")
def test_new_tensor():
    """A new tensor holds floats, and a gradient of zeros."""
    tensor = Tensor([[1, 2, 3]])
    expect.close(tensor.data, np.array([[1.0, 2.0, 3.0]]), "data")
    expect.that(np.asarray(tensor.data).dtype.kind == "f", "data must hold floats, not integers.")
    expect.close(tensor.grad, np.zeros((1, 3)), "grad")


@pytest.mark.exercise("Tensor")
@pytest.mark.parametrize(
    "expression, arrays",
    [
        pytest.param(lambda a, b: a + b, (MATRIX, MATRIX**2), id="addition"),
        pytest.param(lambda a, b: a * b, (MATRIX, MATRIX**2), id="multiplication"),
        pytest.param(lambda a, b: a @ b, (SQUARE, SQUARE**2), id="square matrix product"),
        pytest.param(lambda a, b: a @ b, (MATRIX.T, COLUMN), id="matrix product"),
        pytest.param(lambda a: a.relu(), (MATRIX,), id="relu"),
        pytest.param(lambda a: a.exp(), (MATRIX,), id="exp"),
        pytest.param(lambda a: a.log(), (abs(MATRIX),), id="log"),
        pytest.param(lambda a: a.sum(), (MATRIX,), id="sum of all entries"),
        pytest.param(lambda a: a.sum(axis=0), (MATRIX,), id="sum of the rows"),
        pytest.param(lambda a: a.sum(axis=1), (SQUARE,), id="sum of the columns"),
        pytest.param(lambda a: a.sum(axis=-2), (COLUMN[:, None] * MATRIX,), id="negative axis"),
        pytest.param(lambda a: (a * 2.5 + 1) @ MATRIX + ROW, (SQUARE,), id="constant operands"),
    ],
)
def test_operation(expression, arrays):
    """The value and the gradients of an operation."""
    check_expression(Tensor, expression, *arrays)


@pytest.mark.exercise("Tensor")
@pytest.mark.parametrize(
    "expression, arrays",
    [
        pytest.param(lambda a, b: a + b, (MATRIX, ROW), id="a bias"),
        pytest.param(lambda a, b: a + b, (ROW, COLUMN), id="both terms"),
        pytest.param(lambda a, b: a * b, (COLUMN, ROW), id="both factors"),
        pytest.param(lambda a, b: a * b + a, (np.array(1.3), MATRIX), id="a scalar"),
    ],
)
def test_broadcasting(expression, arrays):
    """The gradient of a broadcast operand."""
    check_expression(Tensor, expression, *arrays)


@pytest.mark.exercise("Tensor")
def test_relu_at_zero():
    """The derivative of relu at 0."""
    x = Tensor([-1.5, 0.0, 2.5])
    (x.relu() * ROW).sum().backward()
    expect.close(x.grad, np.array([0, 0, 2.2]), "grad")


@pytest.mark.exercise("Tensor")
def test_shared_operand():
    """x is used three times in x * x + exp(x)."""
    points = np.linspace(-2, 2, 9)
    x = Tensor(points)
    (x * x + x.exp()).sum().backward()
    gradient, expected = x.grad, 2 * points + np.exp(points)
    plot.compare(
        gradient,
        expected,
        lambda slopes: [
            plot.curve(points, points**2 + np.exp(points), "function"),
            plot.curve(points, slopes, "derivative"),
        ],
        "The function x² + exp(x), and its derivative from backward",
    )
    expect.close(gradient, expected, "grad")


@pytest.mark.exercise("Tensor")
def test_shared_result():
    """An intermediate result reaches the loss along paths of different lengths."""

    def compute_diamond(a):
        hidden = a * 0.7
        return hidden + (hidden * 0.5).exp() * hidden + hidden

    check_expression(Tensor, compute_diamond, ROW)


@pytest.mark.exercise("Tensor")
def test_deep_graph():
    """Forty doublings: one short graph with a trillion paths."""
    x = result = Tensor(0.3)
    for _ in range(40):
        result = (result + result) * 0.51
    result.backward()
    expect.close(x.grad, 1.02**40, "grad")


@pytest.mark.exercise("Tensor")
def test_second_backward():
    """A second backward replaces the gradients, including those of intermediate results."""
    x = Tensor(ROW)
    square = x * x
    square.sum().backward()
    loss = (square * 1.5).sum()
    loss.backward()
    expect.close(x.grad, 3 * ROW, "grad")
    expect.close(square.grad, np.full(3, 1.5), "grad of the intermediate result")
    expect.close(loss.grad, 1.0, "grad of the loss")
    expect.close(x.data, ROW, "data")


@pytest.mark.exercise("compute_tensor_loss")
def test_two_samples():
    """Two samples and three classes, of which the last has no sample."""
    scores = Tensor(MATRIX)
    loss = compute_tensor_loss(scores, np.array([1, 0]))
    expect.close(loss.data, 3.142712, "the loss", **ROUNDED)
    loss.backward()
    expected = [[0.375547, -0.488659, 0.113113], [-0.458925, 0.452781, 0.006144]]
    expect.close(scores.grad, np.array(expected), "grad", **ROUNDED)


@pytest.mark.exercise("compute_tensor_loss")
def test_large_scores():
    """Scores near 1000 and -1000, in different rows and in one row."""
    scores = Tensor([[1000.0, 999.0], [-1000.0, -998.0], [-900.0, 900.0]])
    loss = compute_tensor_loss(scores, np.array([1, 1, 0]))
    expect.close(loss.data, 600.480063, "the loss")
    loss.backward()
    expected = [[0.243686, -0.243686], [0.039734, -0.039734], [-0.333333, 0.333333]]
    expect.close(scores.grad, np.array(expected), "grad", **ROUNDED)


@pytest.mark.exercise("TensorNetwork")
def test_single_layer():
    """One layer, fitted twice: each fit starts from the initial weights."""
    network = TensorNetwork([(MATRIX, ROW)], rate=0.5, steps=3)
    for _ in range(2):
        fit_checked(network, SQUARE, np.array([1, 2]))
        expect.close(network.losses, [6.057604, 4.40946, 3.698882], "losses", **ROUNDED)


@pytest.mark.exercise("TensorNetwork")
def test_three_layers():
    """Two hidden layers on the iris flowers."""
    X, y = datasets.iris()
    network = TensorNetwork(draw_layers(np.random.RandomState(0), [4, 6, 5, 3]), 0.1, 4).fit(X, y)
    expected = [1.102494, 1.102249, 1.102019, 1.101803]
    expect.close(network.losses, expected, "losses", **ROUNDED)


@pytest.mark.exercise("TensorNetwork")
def test_digit_network():
    """A network with 16 hidden units learns 300 handwritten digits."""
    X, y = datasets.digits()
    network = TensorNetwork(draw_layers(np.random.RandomState(1), [64, 16, 10]), 0.5, 41)
    losses = expect.array(network.fit(X[:300] / 16, y[:300]).losses, (41,), "losses")[::5]
    expected = [
        2.434582,
        1.952061,
        1.528786,
        1.068402,
        0.719752,
        0.524456,
        0.404816,
        0.298401,
        0.235012,
    ]
    plot.compare(
        losses,
        expected,
        lambda values: [plot.curve(np.arange(0, 41, 5), values, "training loss")],
        "The loss on the digits during training",
        x="step",
        y="loss",
    )
    expect.close(losses, np.array(expected), "every fifth loss", **ROUNDED)
    expected_labels = [7, 3, 5, 1, 0, 0, 2, 2, 7, 9, 2, 0, 1, 2, 6, 3, 3, 7, 3, 3]
    expect.equal(network.predict(X[300:320] / 16), np.array(expected_labels), "labels")


@pytest.mark.exercise("Standardizer")
def test_training_set():
    """Four samples whose features have different scales."""
    X = np.array([[1.0, 100.0], [2.0, 700.0], [4.0, 200.0], [9.0, 400.0]])
    answer = fit_checked(Standardizer(), X).transform(X)
    expected = np.array(
        [[-0.973329, -1.091089], [-0.648886, 1.527525], [0.0, -0.654654], [1.622214, 0.218218]]
    )
    plot.compare(
        answer,
        expected,
        lambda Z: [plot.points(Z, "standardised samples")],
        "The training set after standardisation",
        x="feature 1",
        y="feature 2",
        equal=True,
    )
    expect.close(answer, expected, **ROUNDED)


@pytest.mark.exercise("Standardizer")
def test_new_samples():
    """New samples get the statistics of the last training set, whatever other objects learn."""
    standardizer = Standardizer().fit(MATRIX**2).fit(MATRIX)
    Standardizer().fit(MATRIX + 1)
    expected = [[-1.25, -0.72549, 3.533333], [0.25, -1.235294, 6.466667]]
    expect.close(standardizer.transform(np.array([ROW, 2 * ROW])), np.array(expected), **ROUNDED)


@pytest.mark.exercise("Standardizer", edge="a constant feature")
def test_constant_feature():
    """One feature is constant in the training set, and another varies very little."""
    standardizer = Standardizer().fit(np.array([[3.0, 0.0], [3.0, 0.0002]]))
    expect.close(standardizer.transform(np.array([[5.3, 0.00047]])), np.array([[2.3, 3.7]]))


@pytest.mark.exercise("NeighborsClassifier")
def test_decision_regions():
    """Three neighbours among seven samples of three classes."""
    X = np.array(
        [[0.3, 0.9], [1.1, 3.7], [2.4, 0.2], [4.6, 4.1], [3.3, 4.9], [4.8, 1.3], [2.2, 2.9]]
    )
    axis = np.arange(6.0)
    grid = np.array([[x, y] for y in axis for x in axis])
    y = np.array([0, 1, 0, 2, 2, 1, 1])
    answer = fit_checked(NeighborsClassifier(3), X, y).predict(grid)
    rows = ["000011", "000110", "111111", "111212", "111222", "111222"]
    expected = np.array([int(label) for label in "".join(rows)])
    names = {0: "class 0", 1: "class 1", 2: "class 2"}
    plot.compare(
        answer,
        expected,
        lambda labels: [plot.regions(axis, axis, labels, names), plot.points(X, "class", y)],
        "The predicted class at each point of a grid",
        x="feature 1",
        y="feature 2",
        equal=True,
    )
    expect.equal(answer, expected, "labels")


@pytest.mark.exercise("NeighborsClassifier")
@pytest.mark.parametrize(
    "k, expected",
    [
        pytest.param(1, [30, 17, 17, 30, 17, 30], id="one neighbour"),
        pytest.param(2, [17, 4, 4, 17, 17, 17], id="tied votes"),
        pytest.param(5, [17, 17, 17, 17, 17, 17], id="every sample"),
    ],
)
def test_labels_with_gaps(k, expected):
    """The labels 4, 17 and 30, after an earlier fit to other data."""
    X = np.array([[0.0, 0.0], [3.0, 3.1], [0.0, 4.9], [7.0, 1.0], [8.0, 6.0]])
    queries = np.array([[0.1, 0.2], [2.0, 4.0], [0.9, 2.8], [6.0, 2.0], [7.0, 7.0], [4.2, 0.0]])
    model = NeighborsClassifier(k).fit(queries, np.full(6, 9)).fit(X, np.array([30, 17, 4, 30, 17]))
    expect.equal(model.predict(queries), np.array(expected), "labels")


@pytest.mark.exercise("Pipeline")
@pytest.mark.parametrize(
    "classes, expected",
    [
        pytest.param([], [0.903333, 1.1], id="no transformer"),
        pytest.param([MinimumShifter], [6.543333, 12.94], id="one transformer"),
        pytest.param([MinimumShifter, SquareScaler], [1.282524, 4.214067], id="two transformers"),
    ],
)
def test_pipeline(classes, expected):
    """Predictions for new samples, twice."""
    pipeline = Pipeline(
        [create_transformer() for create_transformer in classes], CorrelationModel()
    )
    fit_checked(pipeline, MATRIX.T, np.array([1, 0, 2]))
    for _ in range(2):
        expect.close(pipeline.predict(SQUARE), np.array(expected), "predictions", **ROUNDED)


@pytest.mark.exercise("cross_validate_model")
def test_unequal_folds():
    """Three folds of different sizes, not in row order."""
    X = np.array([[0.0], [1.1], [2.5], [4.2], [6.1], [8.3], [10.9], [13.6], [16.7], [20.0]])
    y, folds = np.array([0, 0, 1, 1, 0, 2, 2, 2, 1, 1]), np.array([2, 0, 1, 0, 0, 2, 1, 0, 2, 0])
    expected = [0.8, 0.5, 0.333333]
    answer = cross_validate_model(MemorizingModel, X, y, folds)
    expect.close(answer, np.array(expected), "accuracies", **ROUNDED)


@pytest.mark.exercise("cross_validate_model")
def test_wine_folds():
    """Four folds of the wines."""
    X, y = datasets.wine()
    X += np.sin(np.arange(len(X)))[:, None] / 100  # so that no distances tie
    answer = cross_validate_model(MemorizingModel, X, y, np.arange(len(y)) % 4)
    expected = [0.555556, 0.644444, 0.5, 0.590909]
    expect.close(answer, np.array(expected), "accuracies", **ROUNDED)


@pytest.mark.exercise("evaluate_neighbor_counts")
def test_wine_neighbors():
    """Five folds of the wines, whose features have very different scales."""
    X, y = datasets.wine()
    ks = [1, 3, 9, 27, 61]
    answer = evaluate_neighbor_counts(X, y, np.arange(len(y)) % 5, ks)
    expected = np.array([0.954921, 0.949365, 0.96619, 0.977302, 0.960317])
    plot.compare(
        answer,
        expected,
        lambda accuracies: [plot.curve(ks, accuracies, "mean accuracy")],
        "The cross-validated accuracy for each number of neighbours",
        x="k",
        y="accuracy",
    )
    expect.close(answer, expected, "accuracies", **ROUNDED)


@pytest.mark.exercise("evaluate_neighbor_counts")
def test_outlier_in_held_out_fold():
    """An outlier must not affect the scaling while its fold is held out."""
    X, y = datasets.wine()
    X, y = X[::4, [0, 6]], y[::4]
    X[0, 1] = 500
    answer = evaluate_neighbor_counts(X, y, np.arange(len(y)) % 3 // 2, [5, 1])
    expect.close(answer, np.array([0.733333, 0.65]), "accuracies", **ROUNDED)


@pytest.mark.exercise("DigitClassifier", open_ended=True)
@pytest.mark.parametrize("level", LEVELS, ids=["first level", "second level", "third level"])
def test_scanned_digits(level):
    """The accuracy on held-out scans."""
    X, y, X_test, y_test = scan_digits(np.random.RandomState(4))
    predicted = predict_digits(DigitClassifier(), X, y, X_test)
    if level == LEVELS[-1]:
        plot.compare(
            predicted,
            None,
            lambda labels: [plot.matrix(np.eye(10)[y_test].T @ np.eye(10)[labels], "images")],
            "The confusion matrix of the held-out images",
            x="predicted class",
            y="true class",
        )
    check_accuracy(predicted, y_test, level)
