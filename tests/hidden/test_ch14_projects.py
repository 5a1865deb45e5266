"""Hidden cases of chapter 14: projects."""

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
from grader import case_rng, expect
from reference import ch14_projects as reference
from tests.hidden import variation
from tests.public import ch14_projects_data as shared
from tests.public import datasets

pytestmark = pytest.mark.copy_arguments

SAMPLING_ALLOWANCE = 0.04  # over three standard deviations of an accuracy between seeds


def draw_nonzero(rng, shape):
    """Finite differences must not cross the kink of relu."""
    return rng.uniform(0.2, 1.5, shape) * rng.choice([-1, 1], shape)


def draw_folds(rng, row_count, fold_count):
    """Return folds of unequal sizes, each with at least three rows."""
    extra = rng.integers(fold_count, size=row_count - 3 * fold_count)
    return rng.permutation(np.append(np.arange(3 * fold_count) % fold_count, extra))


@pytest.mark.exercise("unbroadcast")
@pytest.mark.parametrize(
    "full_shape, shape",
    [
        ((5, 4), (4,)),
        ((3, 3), (3, 1)),
        ((4, 2, 3), (1, 3)),
        ((2, 5, 3), (1, 5, 1)),
        ((3, 2, 4), ()),
        ((1, 4), (1, 4)),
        ((2, 2, 2, 2), (2, 1)),
    ],
)
def test_fresh_gradients(full_shape, shape):
    """Random gradients of several shapes."""
    gradient = case_rng().normal(size=full_shape)
    expected = np.asarray(reference.unbroadcast(gradient, shape))
    expect.close(unbroadcast(gradient, shape), expected, "the gradient")


@pytest.mark.exercise("Tensor")
@pytest.mark.parametrize(
    "expression, shapes",
    [
        (lambda a, b: (a + b) * 1.7 + -0.4, [(3, 4), (3, 4)]),
        (lambda a, b, c: a @ b + c, [(4, 3), (3, 2), (2,)]),
        (lambda a, b: a * b, [(2, 1, 3), (4, 1)]),
        (lambda a, b, c: (a + b) * c, [(), (3, 1), (1, 2)]),
        (lambda a, b: a.relu() @ b.exp(), [(3, 3), (3, 3)]),
        (lambda a: (a.exp().sum(axis=-1) + 0.5).log(), [(3, 3)]),
        (lambda a, b: a.sum(axis=1) * b.sum(axis=0) + b.sum(), [(2, 3, 2), (4, 2)]),
        (lambda a: a * a * a + a @ a, [(3, 3)]),
    ],
    ids=range(8),
)
def test_fresh_expressions(expression, shapes):
    """Expressions of random arrays, against finite differences."""
    rng = case_rng()
    shared.check_expression(Tensor, expression, *(draw_nonzero(rng, shape) for shape in shapes))


@pytest.mark.exercise("Tensor")
@pytest.mark.parametrize("node_count", [6, 14])
def test_fresh_graphs(node_count):
    """Random graphs in which results are used several times."""
    rng = case_rng()
    operands = [rng.integers(index + 1, size=2) for index in range(node_count)]

    def compute_graph(x):
        nodes = [x]
        for first, second in operands:
            nodes.append((nodes[-1] * nodes[first] + nodes[second]) * 0.4)
        return nodes[-1]

    shared.check_expression(Tensor, compute_graph, rng.uniform(0.7, 1.2, 3))


@pytest.mark.exercise("Tensor")
def test_fresh_deep_graph():
    """A deep graph with exponentially many paths."""
    rng = case_rng()
    x = result = Tensor(rng.normal())
    factors = rng.uniform(0.45, 0.56, 35).tolist()
    for factor in factors:
        result = (result + result) * factor
    result.backward()
    expect.close(x.grad, np.prod(2 * np.array(factors)), "grad")


@pytest.mark.exercise("Tensor")
def test_fresh_repeated_backward():
    """Two losses that share part of their graph."""
    values, first_weights, second_weights = draw_nonzero(case_rng(), (3, 5))
    values[0] = 0
    x = Tensor(values)
    hidden = x.relu()
    for weights in (first_weights, second_weights):
        (hidden * weights).sum().backward()
        expect.close(hidden.grad, weights, "grad of the intermediate result")
        expect.close(x.grad, weights * (values > 0), "grad")


@pytest.mark.exercise("compute_tensor_loss")
@pytest.mark.parametrize(
    "row_count, class_count, scale",
    [(1, 2, 1), (4, 4, 2), (9, 3, 1), (3, 7, 3), (6, 3, 990), (8, 5, 990)],
)
def test_fresh_scores(row_count, class_count, scale):
    """Random scores, small and large."""
    rng = case_rng()
    Z = rng.uniform(-scale, scale, (row_count, 1)) + rng.uniform(-3, 3, (row_count, class_count))
    y = rng.integers(class_count, size=row_count)
    log_probabilities = Z - np.logaddexp.reduce(Z, axis=1, keepdims=True)
    scores = Tensor(Z)
    loss = compute_tensor_loss(scores, y)
    expect.close(loss.data, -log_probabilities[np.arange(row_count), y].mean(), "the loss")
    loss.backward()
    expected = (np.exp(log_probabilities) - np.eye(class_count)[y]) / row_count
    expect.close(scores.grad, expected, "grad")


def check_network(arguments, X, y, X_test, fit_count=1):
    network, expected = TensorNetwork(*arguments), reference.TensorNetwork(*arguments).fit(X, y)
    for _ in range(fit_count):
        expect.close(shared.fit_checked(network, X, y).losses, expected.losses, "losses")
    expect.equal(network.predict(X_test), expected.predict(X_test), "labels")


@pytest.mark.exercise("TensorNetwork")
@pytest.mark.parametrize(
    "sizes, steps, fit_count",
    [([3, 4], 5, 1), ([2, 6, 3], 8, 1), ([4, 4, 4], 3, 2), ([5, 7, 6, 2], 6, 1), ([3, 5, 3], 1, 2)],
)
def test_fresh_networks(sizes, steps, fit_count):
    """Networks of several depths on random samples."""
    rng = case_rng()
    X, y = variation.blobs(rng, [9] * sizes[-1], sizes[0], spread=1.0)
    arguments = shared.draw_layers(rng, sizes), rng.uniform(0.1, 0.4), steps
    check_network(arguments, X[6:], y[6:], X[:6], fit_count)


@pytest.mark.exercise("TensorNetwork")
def test_fresh_digits():
    """A random selection of the handwritten digits."""
    rng, (X, y) = case_rng(), datasets.digits()
    train, test = np.split(rng.permutation(len(y))[:300], [250])
    arguments = shared.draw_layers(rng, [64, 20, 10]), rng.uniform(0.2, 0.4), 25
    check_network(arguments, X[train] / 16, y[train], X[test] / 16)


def draw_features(rng, row_count, column_count):
    scales = np.geomspace(0.01, 50, column_count)
    return rng.normal(rng.normal(0, 3, column_count), 1, (row_count, column_count)) * scales


@pytest.mark.exercise("Standardizer")
@pytest.mark.parametrize(
    "row_count, column_count, query_count", [(2, 1, 3), (4, 4, 4), (9, 3, 1), (30, 5, 7), (3, 6, 2)]
)
def test_fresh_features(row_count, column_count, query_count):
    """Random features on different scales, after an earlier fit."""
    rng = case_rng()
    X, queries = (draw_features(rng, count, column_count) for count in (row_count, query_count))
    standardizer = shared.fit_checked(Standardizer().fit(3 * X + 1), X)
    expect.close(
        standardizer.transform(queries), reference.Standardizer().fit(X).transform(queries)
    )


@pytest.mark.exercise("Standardizer", edge="a constant feature")
def test_fresh_constant_feature():
    """A feature that is constant in the training set."""
    rng = case_rng()
    X, queries = draw_features(rng, 8, 3), draw_features(rng, 4, 3)
    X[:, 1] = rng.integers(2, 9)
    expected = reference.Standardizer().fit(X).transform(queries)
    expect.close(Standardizer().fit(X).transform(queries), expected)


@pytest.mark.exercise("NeighborsClassifier")
@pytest.mark.parametrize(
    "k, class_count, d", [(1, 3, 2), (2, 4, 3), (3, 2, 1), (4, 3, 5), (7, 4, 2), (10, 5, 4)]
)
def test_fresh_neighbors(k, class_count, d):
    """Random overlapping classes with arbitrary labels."""
    rng = case_rng()
    X, y = variation.blobs(rng, [20] * class_count, d, spread=0.8)
    y = rng.choice(50, class_count, replace=False)[y]
    model = shared.fit_checked(NeighborsClassifier(k), X[25:], y[25:])
    expected = reference.NeighborsClassifier(k).fit(X[25:], y[25:]).predict(X[:25])
    expect.equal(model.predict(X[:25]), expected, "labels")


@pytest.mark.exercise("Pipeline")
@pytest.mark.parametrize("order", ["", "m", "s", "ms", "sm", "sms"])
def test_fresh_pipelines(order):
    """Sequences of transformers on random samples."""
    rng, classes = case_rng(), {"m": shared.MinimumShifter, "s": shared.SquareScaler}
    X, y = variation.blobs(rng, [4, 5, 3], 3, spread=1.0)
    pipeline, expected = (
        create_pipeline([classes[letter]() for letter in order], shared.CorrelationModel())
        for create_pipeline in (Pipeline, reference.Pipeline)
    )
    shared.fit_checked(pipeline, X, y)
    expected.fit(X, y)
    for queries in (rng.normal(size=(4, 3)), rng.normal(size=(1, 3))):
        expect.close(pipeline.predict(queries), expected.predict(queries), "predictions")


@pytest.mark.exercise("cross_validate_model")
@pytest.mark.parametrize("fold_count", [2, 3, 4, 5, 6, 8])
def test_fresh_folds(fold_count):
    """Random samples in folds of unequal sizes."""
    rng = case_rng()
    X, y = variation.blobs(rng, [23, 17, 21], 2, spread=1.0)
    arguments = shared.MemorizingModel, X, y, draw_folds(rng, len(y), fold_count)
    expected = reference.cross_validate_model(*arguments)
    expect.close(cross_validate_model(*arguments), expected, "accuracies")


@pytest.mark.exercise("evaluate_neighbor_counts")
@pytest.mark.parametrize(
    "fold_count, ks",
    [(2, [1, 3]), (3, [5, 2, 1]), (4, [3]), (5, [1, 4, 9]), (3, [1, 6]), (6, [7, 3])],
)
def test_fresh_evaluation(fold_count, ks):
    """Random features on different scales, with outliers."""
    rng = case_rng()
    X, y = variation.blobs(rng, [19, 23, 17], 3, spread=1.2)
    X[0, 0] += 60
    X[1, 1] -= 60
    arguments = X * [1, 0.02, 300], y, draw_folds(rng, len(y), fold_count), ks
    expected = reference.evaluate_neighbor_counts(*arguments)
    expect.close(evaluate_neighbor_counts(*arguments), expected, "accuracies")


@pytest.mark.exercise("DigitClassifier", open_ended=True)
@pytest.mark.parametrize("scan_index", range(2))
@pytest.mark.parametrize("level", shared.LEVELS)
def test_fresh_scans(level, scan_index):
    """The accuracy on random scans."""
    X, y, X_test, y_test = shared.scan_digits(case_rng())
    predicted = shared.predict_digits(DigitClassifier(), X, y, X_test)
    shared.check_accuracy(predicted, y_test, level - SAMPLING_ALLOWANCE)
