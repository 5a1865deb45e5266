"""Model-written second solutions, from the stubs alone."""

import itertools
from collections import Counter

import numpy as np


def unbroadcast(gradient, shape):
    source_indices = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    copied_indices = np.broadcast_to(source_indices, np.shape(gradient))
    totals = np.bincount(copied_indices.ravel(), np.ravel(gradient), source_indices.size)
    return totals.reshape(shape)


class Tensor:
    # An operand is always created before its result, so creation order is a topological order.
    serial_numbers = itertools.count()

    def __init__(self, data):
        self.data = np.array(data, dtype=float)
        self.grad = np.zeros(self.data.shape)
        self.serial_number = next(Tensor.serial_numbers)
        self.edges = []

    def __add__(self, other):
        right = convert_to_tensor(other)
        return record_operation(self.data + right.data, (self, lambda g: g), (right, lambda g: g))

    def __mul__(self, other):
        right = convert_to_tensor(other)
        return record_operation(
            self.data * right.data,
            (self, lambda g: g * right.data),
            (right, lambda g: g * self.data),
        )

    def __matmul__(self, other):
        right = convert_to_tensor(other)
        return record_operation(
            self.data @ right.data,
            (self, lambda g: g @ right.data.T),
            (right, lambda g: self.data.T @ g),
        )

    def relu(self):
        return record_operation(self.data.clip(min=0), (self, lambda g: g * (self.data > 0)))

    def exp(self):
        value = np.exp(self.data)
        return record_operation(value, (self, lambda g: g * value))

    def log(self):
        return record_operation(np.log(self.data), (self, lambda g: g / self.data))

    def sum(self, axis=None):
        reduced_shape = self.data.sum(axis=axis, keepdims=True).shape
        return record_operation(
            self.data.sum(axis=axis),
            (self, lambda g: np.reshape(g, reduced_shape) * np.ones(self.data.shape)),
        )

    def backward(self):
        pending = {self.serial_number: (self, np.ones(()))}
        while pending:
            tensor, gradient = pending.pop(max(pending))
            tensor.grad = np.array(gradient)
            for operand, propagate in tensor.edges:
                _, total = pending.get(operand.serial_number, (operand, 0.0))
                total = total + unbroadcast(propagate(gradient), operand.data.shape)
                pending[operand.serial_number] = (operand, total)


def convert_to_tensor(value):
    return value if isinstance(value, Tensor) else Tensor(value)


def record_operation(value, *edges):
    """Return a tensor of `value`. Each edge is an operand and its vector-Jacobian product."""
    result = Tensor(value)
    result.edges = list(edges)
    return result


def compute_tensor_loss(scores, y):
    row_count, class_count = scores.data.shape
    shifted = scores + -scores.data.max(axis=1, keepdims=True)
    negated_targets = (shifted * -np.eye(class_count)[y]).sum(-1)
    return (shifted.exp().sum(-1).log() + negated_targets).sum() * (1 / row_count)


class TensorNetwork:
    def __init__(self, layers, rate, steps):
        self.initial_layers = [(np.array(W), np.array(b)) for W, b in layers]
        self.rate = rate
        self.steps = steps

    def compute_scores(self, X):
        (W, b), *later_layers = self.layers
        scores = Tensor(X) @ W + b
        for W, b in later_layers:
            scores = scores.relu() @ W + b
        return scores

    def fit(self, X, y):
        self.layers = [(Tensor(W), Tensor(b)) for W, b in self.initial_layers]
        self.losses = []
        for _ in range(self.steps):
            loss = compute_tensor_loss(self.compute_scores(X), y)
            self.losses.append(float(loss.data))
            loss.backward()
            for parameter in itertools.chain.from_iterable(self.layers):
                parameter.data -= self.rate * parameter.grad
        return self

    def predict(self, X):
        return self.compute_scores(X).data.argmax(axis=1)


class Standardizer:
    def fit(self, X):
        self.mean = X.mean(axis=0)
        self.deviation = np.where(np.ptp(X, axis=0) == 0, 1.0, X.std(axis=0))
        return self

    def transform(self, X):
        return (X - self.mean) / self.deviation


class NeighborsClassifier:
    def __init__(self, k):
        self.k = k

    def fit(self, X, y):
        self.samples = np.array(X, dtype=float)
        self.labels = np.array(y)
        return self

    def predict(self, X):
        predictions = []
        for row in X:
            nearest = np.linalg.norm(self.samples - row, axis=1).argsort()[: self.k]
            votes = Counter(self.labels[nearest].tolist())
            predictions.append(max(sorted(votes), key=votes.get))
        return np.array(predictions, dtype=int)


class Pipeline:
    def __init__(self, transformers, model):
        self.transformers = list(transformers)
        self.model = model

    def fit(self, X, y):
        for transformer in self.transformers:
            X = transformer.fit(X).transform(X)
        self.model.fit(X, y)
        return self

    def predict(self, X):
        for transformer in self.transformers:
            X = transformer.transform(X)
        return self.model.predict(X)


def cross_validate_model(create_model, X, y, folds):
    accuracies = []
    for fold in np.unique(folds):
        held_out = folds == fold
        model = create_model().fit(X[~held_out], y[~held_out])
        accuracies.append(np.mean(model.predict(X[held_out]) == y[held_out]))
    return np.array(accuracies)


def evaluate_neighbor_counts(X, y, folds, ks):
    def evaluate_count(k):
        def create_pipeline():
            return Pipeline([Standardizer()], NeighborsClassifier(k))

        return cross_validate_model(create_pipeline, X, y, folds).mean()

    return np.array([evaluate_count(k) for k in ks])


def normalize_images(X):
    """Remove the brightness and the contrast: each row of the result has mean 0 and norm 1."""
    centered = X - X.mean(axis=1, keepdims=True)
    return centered / np.linalg.norm(centered, axis=1, keepdims=True)


class DigitClassifier:
    """Kernel ridge regression on one-hot labels, tuned by the leave-one-out squared error."""

    def fit(self, X, y):
        self.images = normalize_images(X)
        targets = np.eye(10)[y] - 0.1
        cosines = self.images @ self.images.T
        best_error = np.inf
        for gamma, ridge in [(2.0, 0.03), (3.5, 0.03), (6.0, 0.01)]:
            inverse = np.linalg.inv(np.exp(gamma * (cosines - 1)) + ridge * np.eye(len(X)))
            weights = inverse @ targets
            error = np.mean((weights / np.diag(inverse)[:, None]) ** 2)
            if error < best_error:
                best_error, self.gamma, self.weights = error, gamma, weights
        return self

    def predict(self, X):
        cosines = normalize_images(X) @ self.images.T
        return (np.exp(self.gamma * (cosines - 1)) @ self.weights).argmax(axis=1)
