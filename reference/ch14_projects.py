"""Chapter 14: Projects.

Three projects: an automatic differentiation engine that trains a network (`unbroadcast` to
`TensorNetwork`), a cross-validated pipeline (`Standardizer` to `evaluate_neighbor_counts`) and an
open task (`DigitClassifier`). Within a project, work in order: later exercises use earlier ones.

Samples are rows: `X` has shape `(N, d)`, and `y` has shape `(N,)`. A model has the methods
`fit(X, y)` and `predict(X)`. A transformer has `fit(X)` and `transform(X)`. `fit` returns the
object itself, and calling it again discards whatever the earlier call learned. Two objects never
share state. You may add attributes and methods to any class.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from grader import exercise

_KERNEL_SHARPNESS = 3.0
_RIDGE = 0.05


def _to_tensor(value: Any) -> "Tensor":
    return value if isinstance(value, Tensor) else Tensor(value)


def _create_node(data: np.ndarray, *inputs: tuple["Tensor", Callable]) -> "Tensor":
    """Each of `inputs` is an operand, and a function from the result's gradient to its own."""
    node = Tensor(data)
    node._inputs = inputs
    return node


def _sort_topologically(root: "Tensor") -> list["Tensor"]:
    """Return the graph of `root`, with each tensor after its operands."""
    order, visited = [], set()

    def visit_node(node: Tensor) -> None:
        if node not in visited:
            visited.add(node)
            for operand, _ in node._inputs:
                visit_node(operand)
            order.append(node)

    visit_node(root)
    return order


def _normalize_images(X: np.ndarray) -> np.ndarray:
    """Remove each image's brightness and contrast."""
    centered = X - X.mean(axis=1, keepdims=True)
    return centered / np.linalg.norm(centered, axis=1, keepdims=True)


@exercise(points=2)
def unbroadcast(gradient: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Reduce the gradient of a broadcast array to the array's own shape.

    An array `A` of shape `shape` was broadcast by numpy's rules to `gradient.shape`, and `gradient`
    is the gradient of a loss with respect to the broadcast array. Return the gradient with respect
    to `A`: each entry is the sum of `gradient` over all the positions that it was copied to. The
    result has exactly the shape `shape`, which can be `()`, or equal to `gradient.shape`.

    Notes: 13.6 (反向传播, 链式法则)

    >>> unbroadcast(np.array([[1.0, 2.0], [3.0, 4.0]]), (2, 1))
    array([[3.],
           [7.]])
    """
    gradient = gradient.sum(axis=tuple(range(gradient.ndim - len(shape))))
    stretched = tuple(axis for axis, length in enumerate(shape) if length == 1)
    return gradient.sum(axis=stretched, keepdims=True)


@exercise(points=6)
class Tensor:
    """An array that records how it was computed, for reverse-mode automatic differentiation.

    A tensor has two attributes: `data`, an array of floats, and `grad`, an array of the same shape.
    Every operation returns a new tensor and leaves its operands unchanged. The left operand of `+`,
    `*` and `@` is always a tensor. The right one is a tensor or a constant: a number or an array.

    Notes: 13.6 (反向传播, 链式法则)

    >>> x = Tensor([1.0, 3.0])
    >>> (x * x + x).sum().backward()
    >>> x.grad
    array([3., 7.])
    """

    def __init__(self, data: Any) -> None:
        """Store `data`, a number, a nested list or an array, as floats. `grad` starts as zeros."""
        self.data = np.array(data, dtype=float)
        self.grad = np.zeros_like(self.data)
        self._inputs: tuple[tuple[Tensor, Callable], ...] = ()

    def __add__(self, other: Any) -> "Tensor":
        """Return the elementwise sum. Either operand may be broadcast."""
        other = _to_tensor(other)
        return _create_node(self.data + other.data, (self, lambda g: g), (other, lambda g: g))

    def __mul__(self, other: Any) -> "Tensor":
        """Return the elementwise product. Either operand may be broadcast."""
        other = _to_tensor(other)
        inputs = (self, lambda g: g * other.data), (other, lambda g: g * self.data)
        return _create_node(self.data * other.data, *inputs)

    def __matmul__(self, other: Any) -> "Tensor":
        """Return the matrix product. Both operands have two dimensions."""
        other = _to_tensor(other)
        inputs = (self, lambda g: g @ other.data.T), (other, lambda g: self.data.T @ g)
        return _create_node(self.data @ other.data, *inputs)

    def relu(self) -> "Tensor":
        r"""Return $\max(z, 0)$ for each entry $z$. Its derivative at 0 is taken to be 0."""
        return _create_node(np.maximum(self.data, 0), (self, lambda g: g * (self.data > 0)))

    def exp(self) -> "Tensor":
        """Return $e^z$ for each entry $z$."""
        result = np.exp(self.data)
        return _create_node(result, (self, lambda g: g * result))

    def log(self) -> "Tensor":
        """Return the natural logarithm of each entry. The entries are positive."""
        return _create_node(np.log(self.data), (self, lambda g: g / self.data))

    def sum(self, axis: int | None = None) -> "Tensor":
        """Sum over `axis`, which may be negative, and remove it. For `None`, sum all entries."""

        def spread_gradient(g: np.ndarray) -> np.ndarray:
            return np.broadcast_to(g if axis is None else np.expand_dims(g, axis), self.data.shape)

        return _create_node(self.data.sum(axis=axis), (self, spread_gradient))

    def backward(self) -> None:
        """Differentiate this tensor $L$, which has shape `()`.

        For $L$ itself and for every tensor $t$ that $L$ was computed from, set `t.grad` to $∂L/∂t$.
        This replaces the gradient from any earlier call. A tensor may be an operand many times. The
        graph is at most 100 operations deep, but the number of paths through it can be exponential
        in its depth.
        """
        order = _sort_topologically(self)
        for node in order:
            node.grad = np.zeros_like(node.data)
        self.grad = np.ones(())
        for node in reversed(order):
            for operand, compute_gradient in node._inputs:
                operand.grad += unbroadcast(compute_gradient(node.grad), operand.data.shape)


@exercise(points=2)
def compute_tensor_loss(scores: Tensor, y: np.ndarray) -> Tensor:
    r"""Compute the softmax cross-entropy from tensor operations, so that it can be differentiated.

    `scores` is a `Tensor` $Z$ of shape `(N, M)`, and `y` has labels from 0 to $M - 1$. Return a
    `Tensor` of shape `()` with the value

    $$L = \frac{1}{N} ∑_n \left(\ln ∑_j e^{Z_{nj}} - Z_{n y_n}\right)$$

    Its `backward` must give $∂L/∂Z$. Scores can be as large as ±1000, and the value and the
    gradient must still be finite.

    Notes: 13.6 (交叉熵损失)

    >>> scores = Tensor([[0.0, 0.0]])
    >>> compute_tensor_loss(scores, np.array([1])).backward()
    >>> scores.grad
    array([[ 0.5, -0.5]])
    """
    shifted = scores + -scores.data.max(axis=1, keepdims=True)
    one_hot = np.eye(scores.data.shape[1])[y]
    losses = shifted.exp().sum(axis=1).log() + (shifted * -one_hot).sum(axis=1)
    return losses.sum() * (1 / len(y))


@exercise(points=4)
class TensorNetwork:
    """A multilayer perceptron whose gradients come from `Tensor`.

    Each layer computes $Z = XW + b$, and every layer except the last is followed by relu. The last
    layer gives the scores of the classes 0 to $M - 1$. The loss is that of `compute_tensor_loss`.

    Notes: 13.8 (手写数字识别, 学习曲线)

    >>> network = TensorNetwork([(np.zeros((2, 2)), np.zeros(2))], rate=1.0, steps=2)
    >>> network.fit(np.eye(2), np.array([1, 0])).predict(np.eye(2))
    array([1, 0])
    >>> np.round(network.losses, 2)
    array([0.69, 0.47])
    """

    def __init__(self, layers: list[tuple[np.ndarray, np.ndarray]], rate: float, steps: int):
        """`layers` has the initial `(W, b)` of one or more layers, of shapes `(d, k)`, `(k,)`."""
        self.initial_layers, self.rate, self.steps = layers, rate, steps

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Start from the initial layers, and take `steps` steps of gradient descent on all of `X`.

        Each step subtracts `rate` times its gradient from every `W` and `b`. Set the attribute
        `losses` to a list of `steps` numbers: the loss before each step.
        """
        self.layers = [(Tensor(W), Tensor(b)) for W, b in self.initial_layers]
        self.losses = []
        for _ in range(self.steps):
            loss = compute_tensor_loss(self._compute_scores(X), y)
            self.losses.append(float(loss.data))
            loss.backward()
            for W, b in self.layers:
                W.data -= self.rate * W.grad
                b.data -= self.rate * b.grad
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the class with the highest score for each row. No scores tie."""
        return self._compute_scores(X).data.argmax(axis=1)

    def _compute_scores(self, X: np.ndarray) -> Tensor:
        hidden = Tensor(X)
        for W, b in self.layers:
            scores = hidden @ W + b
            hidden = scores.relu()
        return scores


@exercise(points=2)
class Standardizer:
    """A transformer that gives each feature of the training set mean 0 and variance 1.

    Notes: set 2, ch. 3 (验证集, 测试集)

    >>> Standardizer().fit(np.array([[0.0], [4.0]])).transform(np.array([[8.0]]))
    array([[3.]])
    """

    def fit(self, X: np.ndarray) -> Self:
        """Learn the mean and the standard deviation of each column. The variance has divisor $N$.

        If a column is constant, use 1 as its standard deviation.
        """
        self.mean = X.mean(axis=0)
        self.scale = np.where(np.ptp(X, axis=0) == 0, 1, X.std(axis=0))
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Subtract the learned mean from each column, and divide by the learned deviation."""
        return (X - self.mean) / self.scale


@exercise(points=2)
class NeighborsClassifier:
    """A model that predicts by a vote of the `k` nearest training samples.

    Notes: set 2, ch. 2 (K近邻)

    >>> model = NeighborsClassifier(3).fit(np.array([[0.0], [1.0], [3.0]]), np.array([7, 2, 2]))
    >>> model.predict(np.array([[0.1]]))
    array([2])
    """

    def __init__(self, k: int) -> None:
        """`k` is at least 1, and at most the number of training samples."""
        self.k = k

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Store the training set. The labels are non-negative integers, possibly with gaps."""
        self.samples, self.labels = X, y
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return, for each row, the most frequent label among its `k` nearest training samples.

        Distances are Euclidean, and never tie. If the vote ties, the smallest label wins.
        """
        distances = ((X[:, None] - self.samples) ** 2).sum(axis=2)
        votes = self.labels[distances.argsort(axis=1)[:, : self.k]]
        return np.array([np.bincount(row).argmax() for row in votes])


@exercise(points=3)
class Pipeline:
    """A model that passes its input through a sequence of transformers, and then to another model.

    Use the transformers and the model only through `fit`, `transform` and `predict`: the cases pass
    in objects of their own classes.

    Notes: set 2, ch. 3 (验证集, 测试集)

    >>> X, y = np.array([[0.0, 0.0], [1.0, 100.0]]), np.array([0, 1])
    >>> pipeline = Pipeline([Standardizer()], NeighborsClassifier(1)).fit(X, y)
    >>> pipeline.predict(np.array([[1.0, 40.0]]))
    array([1])
    """

    def __init__(self, transformers: list[Any], model: Any) -> None:
        """`transformers` is in the order of application, and may be empty."""
        self.transformers, self.model = transformers, model

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Fit each transformer to the output of the one before it, then fit the model likewise."""
        for transformer in self.transformers:
            X = transformer.fit(X).transform(X)
        self.model.fit(X, y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the model's predictions for the transformed `X`. Nothing is fitted here."""
        for transformer in self.transformers:
            X = transformer.transform(X)
        return self.model.predict(X)


@exercise(points=2)
def cross_validate_model(
    create_model: Callable[[], Any], X: np.ndarray, y: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """Measure the accuracy of a model on each fold of a cross-validation.

    `folds` has shape `(N,)` and gives each row's fold, from 0 to $K - 1$. No fold is empty, and
    $K ≥ 2$. For each fold, get a new model from `create_model()` and fit it to the rows of all the
    other folds. Do not reuse a model: one from the cases may remember its earlier training sets.
    Return an array of shape `(K,)`: the fraction of each fold's rows that are predicted correctly.

    Notes: set 2, ch. 3 (交叉验证法)

    >>> X, y = np.array([[0.0], [1.0], [5.0], [9.0]]), np.array([0, 0, 1, 1])
    >>> cross_validate_model(lambda: NeighborsClassifier(1), X, y, np.array([0, 1, 1, 0]))
    array([1., 1.])
    """
    accuracies = []
    for fold in range(folds.max() + 1):
        is_held_out = folds == fold
        model = create_model().fit(X[~is_held_out], y[~is_held_out])
        accuracies.append(np.mean(model.predict(X[is_held_out]) == y[is_held_out]))
    return np.array(accuracies)


@exercise(points=3)
def evaluate_neighbor_counts(
    X: np.ndarray, y: np.ndarray, folds: np.ndarray, ks: list[int]
) -> np.ndarray:
    """Cross-validate nearest neighbours on standardised features, for several values of `k`.

    For each `k` in `ks`, evaluate a `Standardizer` followed by a `NeighborsClassifier(k)`, with
    `folds` as in `cross_validate_model`. Nothing may be learned from a held-out fold, not even a
    mean or a standard deviation: that is data leakage, and it biases the estimate. Return an array
    of shape `(len(ks),)`: the unweighted mean of the $K$ accuracies for each `k`.

    Notes: set 2, ch. 3 (验证集, 测试集, 交叉验证法)

    >>> X, y = np.array([[0.0], [1.0], [5.0], [9.0]]), np.array([0, 0, 1, 1])
    >>> evaluate_neighbor_counts(X, y, np.array([0, 1, 1, 0]), [1, 2])
    array([1. , 0.5])
    """

    def evaluate_count(k: int) -> float:
        def create_model() -> Pipeline:
            return Pipeline([Standardizer()], NeighborsClassifier(k))

        return cross_validate_model(create_model, X, y, folds).mean()

    return np.array([evaluate_count(k) for k in ks])


@exercise(points=6)
class DigitClassifier:
    """An open task: classify handwritten digits from a poor scanner, by any method.

    Each row of `X` has the 64 pixels of one 8 × 8 image, with ink from 0 to 1. The scanner shifts
    each image by up to one pixel in each direction, multiplies it by a random contrast, adds a
    random brightness, and adds Gaussian noise to every pixel. It also shuffles the order of the
    pixels and renumbers the ten classes, in the same way for all the images of one case. So
    everything has to be learned in `fit`. `scan_digits` in tests/public/ch14_projects_data.py
    generates such data for your experiments.

    The score depends on the accuracy on 997 held-out images, after training on 800 others. There
    are three levels of equal value: 65%, 80% and 90%. Hidden cases use other scans, and allow 4
    percentage points less at each level for sampling error. Together, `fit` and `predict` should
    take at most 1 second of CPU time. Seed any random generator that you use.

    Notes: 13.8 (手写数字识别)
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Learn from `X` of shape `(800, 64)`, and its labels `y` from 0 to 9."""
        self.images = _normalize_images(X)
        gram = self._compute_kernel(self.images) + _RIDGE * np.eye(len(X))
        self.weights = np.linalg.solve(gram, np.eye(10)[y])
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return a label from 0 to 9 for each row of `X`."""
        return (self._compute_kernel(_normalize_images(X)) @ self.weights).argmax(axis=1)

    def _compute_kernel(self, images: np.ndarray) -> np.ndarray:
        """Return the Gaussian kernel between unit vectors and the training images."""
        return np.exp(_KERNEL_SHARPNESS * (images @ self.images.T - 1))
