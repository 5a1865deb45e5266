"""The data and checks of chapter 14 that both kinds of case share."""

import numpy as np

from grader import expect
from tests.public import datasets

TRAINING_COUNT = 800
LEVELS = (0.65, 0.80, 0.90)


class PlainArray(np.ndarray):
    """Evaluates an expression that is written for tensors, without gradients."""

    def relu(self):
        return np.maximum(self, 0)

    def exp(self):
        return np.exp(self)

    def log(self):
        return np.log(self)


def check_expression(tensor_class, expression, *arrays):
    """Check the value of `expression`, and its gradients against finite differences.

    The loss is a weighted sum of the result, so that each entry gets a different gradient.
    """

    def evaluate(*values):
        return np.asarray(expression(*(np.array(v, float).view(PlainArray) for v in values)))

    expected = evaluate(*arrays)
    weights = np.cos(np.arange(expected.size) + 1).reshape(expected.shape)
    tensors = [tensor_class(array) for array in arrays]
    result = expression(*tensors)
    expect.close(result.data, expected, "data")
    (result * weights).sum().backward()
    for index, tensor in enumerate(tensors):

        def compute_loss(value, index=index):
            return (evaluate(*arrays[:index], value, *arrays[index + 1 :]) * weights).sum()

        number = index + 1
        expect.gradient(tensor.grad, compute_loss, arrays[index], f"grad of operand {number}")


def fit_checked(estimator, *data):
    expect.that(estimator.fit(*data) is estimator, "fit must return the object itself.")
    return estimator


def draw_layers(rng, sizes):
    shapes = zip(sizes, sizes[1:], strict=False)
    return [(rng.normal(0, d**-0.5, (d, k)), rng.normal(0, 0.1, k)) for d, k in shapes]


class MinimumShifter:
    """A transformer that subtracts each column's minimum."""

    def fit(self, X):
        self.minimum = np.min(X, axis=0)
        return self

    def transform(self, X):
        return X - self.minimum


class SquareScaler:
    """A transformer that squares each entry, and divides by its column's mean square."""

    def fit(self, X):
        self.mean_square = np.mean(np.square(X), axis=0)
        return self

    def transform(self, X):
        return np.square(X) / self.mean_square


class CorrelationModel:
    """A linear model whose real-valued predictions show what it was given."""

    def fit(self, X, y):
        self.weights = np.dot(y, X) / len(y)
        return self

    def predict(self, X):
        return np.dot(X, self.weights)


class MemorizingModel:
    """Predicts the label with the nearest first feature, among all the rows that it ever saw."""

    def __init__(self):
        self.values, self.labels = [], []

    def fit(self, X, y):
        self.values.extend(np.asarray(X)[:, 0])
        self.labels.extend(y)
        return self

    def predict(self, X):
        return np.array(self.labels)[abs(np.asarray(X)[:, :1] - self.values).argmin(axis=1)]


def scan_digits(rng):
    """Return X, y, X_test and y_test for `DigitClassifier`, drawn with the generator `rng`."""
    X, y = datasets.digits()
    count = len(y)
    padded = np.pad(X.reshape(count, 8, 8) / 16, [(0, 0), (1, 1), (1, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (8, 8), axis=(1, 2))
    X = windows[np.arange(count), rng.choice(3, count), rng.choice(3, count)].reshape(count, 64)
    contrast, brightness = rng.uniform(0.6, 1.4, (count, 1)), rng.uniform(-0.3, 0.3, (count, 1))
    X = contrast * X + brightness + rng.normal(0, 0.08, X.shape)
    X, y = X[:, rng.permutation(64)], rng.permutation(10)[y]
    train, test = np.split(rng.permutation(count), [TRAINING_COUNT])
    return X[train], y[train], X[test], y[test]


def predict_digits(classifier, X, y, X_test):
    predicted = fit_checked(classifier, X, y).predict(X_test)
    return expect.array(predicted, (len(X_test),), "the predicted labels", below=10)


def check_accuracy(predicted, y_test, level):
    accuracy = np.mean(predicted == y_test)
    expect.that(
        accuracy >= level, f"Your accuracy is {accuracy:.1%}. This level needs {level:.0%}."
    )
