"""Known mistakes of chapter 14: projects."""

import numpy as np

from grader import mistake
from reference import ch14_projects as reference

mistake(
    "unbroadcast",
    "Axes of length 1 are not reduced. Broadcasting also copies an array along those axes.",
    change={"gradient.sum(axis=stretched, keepdims=True)": "gradient"},
)
mistake(
    "unbroadcast",
    "The axes of length 1 have disappeared. The result must have exactly the given shape.",
    change={", keepdims=True": ""},
)
mistake(
    "unbroadcast",
    "You average over the copies. Each copy contributes to the loss, so their gradients add up.",
    change={"sum(axis=tuple": "mean(axis=tuple", "sum(axis=stretched": "mean(axis=stretched"},
)

mistake(
    "Tensor",
    "A tensor that is used several times keeps the gradient of only one use. Add them all up.",
    change={"operand.grad += ": "operand.grad = "},
)
mistake(
    "Tensor",
    "A second backward adds to the gradients of the first. Reset them before you propagate.",
    change={"node.grad = np.zeros_like(node.data)": "pass"},
)
mistake(
    "Tensor",
    "A second backward reuses the old gradients of intermediate results. Reset those too.",
    change={"np.zeros_like(node.data)": "node.grad if node._inputs else np.zeros_like(node.data)"},
)
mistake(
    "Tensor",
    "A tensor passes its gradient on before all of its uses have contributed. Process each tensor "
    "only after every tensor that was computed from it.",
    change={
        "visited.add(node)": "visited.add(node); order.insert(0, node)",
        "order.append(node)": "pass",
    },
)
mistake(
    "Tensor",
    "In a product, the gradient of each factor is multiplied by the other factor, not by itself.",
    change={
        "(self, lambda g: g * other.data)": "(self, lambda g: g * self.data)",
        "(other, lambda g: g * self.data)": "(other, lambda g: g * other.data)",
    },
)
mistake(
    "Tensor",
    "Your relu passes the gradient on at exactly 0. Its derivative there is taken to be 0.",
    change={"self.data > 0": "self.data >= 0"},
)
mistake(
    "Tensor",
    "Your relu passes the gradient on for negative entries too, where its derivative is 0.",
    change={"g * (self.data > 0)": "g"},
)
mistake(
    "Tensor",
    "The gradient of exp is multiplied by its input. The derivative of exp is its output.",
    change={"g * result": "g * self.data"},
)
mistake(
    "Tensor",
    "The gradient of log ignores the incoming gradient. The chain rule multiplies the two.",
    change={"g / self.data": "1 / self.data"},
)

mistake(
    "compute_tensor_loss",
    "This is the sum over the samples. The loss is their mean.",
    change={" * (1 / len(y))": ""},
)
mistake(
    "compute_tensor_loss",
    "The exponentials overflow. Shifting a row by a constant does not change its loss.",
    change={"scores + -scores.data.max(axis=1, keepdims=True)": "scores"},
)
mistake(
    "compute_tensor_loss",
    "One shift for the whole matrix makes the exponentials of some rows underflow. Shift each row "
    "by its own maximum.",
    change={"max(axis=1, keepdims=True)": "max()"},
)
mistake(
    "compute_tensor_loss",
    "The score of the true class is missing from the gradient. Either it is taken from data, "
    "outside the graph, or your Tensor does not add up the gradients of a shared operand.",
    change={"(shifted * -one_hot)": "(shifted.data * -one_hot)"},
)

mistake(
    "TensorNetwork",
    "Your last layer is followed by relu. The scores must be able to be negative.",
    change={"return scores": "return hidden"},
)
mistake(
    "TensorNetwork",
    "Your hidden layers have no activation, so the whole network is linear.",
    change={"scores.relu()": "scores"},
)
mistake(
    "TensorNetwork",
    "Your biases never change. They are parameters too.",
    change={"b.data -= self.rate * b.grad": "pass"},
)
mistake(
    "TensorNetwork",
    "A second fit continues from the trained weights. Keep the initial layers unchanged, and start "
    "from a copy of them.",
    change={
        "self.losses = []": "self.losses = []; "
        "self.initial_layers = [(W.data, b.data) for W, b in self.layers]"
    },
)

mistake(
    "Standardizer",
    "Your variance is divided by N-1. Use the divisor N.",
    change={"X.std(axis=0)": "X.std(axis=0, ddof=1)"},
)
mistake(
    "Standardizer",
    "You divide by the variance. Divide by the standard deviation.",
    change={"X.std(axis=0)": "X.var(axis=0)"},
)
mistake(
    "Standardizer",
    "A constant feature is divided by 0. Use 1 as its standard deviation.",
    change={"np.where(np.ptp(X, axis=0) == 0, 1, X.std(axis=0))": "X.std(axis=0)"},
)


@mistake(
    "Standardizer",
    "transform uses the statistics of its own argument. New samples must be scaled with those "
    "that fit learned.",
)
class RefittingStandardizer(reference.Standardizer):
    def transform(self, X):
        self.fit(X)
        return super().transform(X)


mistake(
    "NeighborsClassifier",
    "Your distance sums absolute differences. The Euclidean distance sums their squares.",
    change={"((X[:, None] - self.samples) ** 2)": "abs(X[:, None] - self.samples)"},
)
mistake(
    "NeighborsClassifier",
    "A tied vote goes to the label of the nearest sample. The smallest label must win.",
    change={"np.bincount(row).argmax()": "max(row, key=list(row).count)"},
)
mistake(
    "NeighborsClassifier",
    "Only the nearest sample votes. Use all k of them.",
    change={": self.k": ":1"},
)

mistake(
    "Pipeline",
    "predict fits the transformers again, to the new samples. That is data leakage: only fit may "
    "learn anything.",
    change={"transformer.transform(X)": "transformer.fit(X).transform(X)"},
)
mistake(
    "Pipeline",
    "predict skips the transformers. The model must get new samples in the form that it was "
    "fitted to.",
    change={"X = transformer.transform(X)": "pass"},
)


@mistake(
    "Pipeline",
    "Every transformer is fitted to the original samples. Fit each one to the output of the one "
    "before it.",
)
class UnchainedPipeline(reference.Pipeline):
    def fit(self, X, y):
        transformed = X
        for transformer in self.transformers:
            transformed = transformer.fit(X).transform(transformed)
        self.model.fit(transformed, y)
        return self


mistake(
    "cross_validate_model",
    "The model is fitted to the held-out fold too, so it is tested on rows that it has seen.",
    change={"X[~is_held_out], y[~is_held_out]": "X, y"},
)
mistake(
    "cross_validate_model",
    "One model is reused, so it has already seen the later folds. Create a new one for each fold.",
    change={
        "accuracies = []": "accuracies, model = [], create_model()",
        "create_model().fit": "model.fit",
    },
)
mistake(
    "cross_validate_model",
    "These are the error rates. Return the fractions of correct predictions.",
    change={"== y[is_held_out]": "!= y[is_held_out]"},
)

mistake(
    "evaluate_neighbor_counts",
    "The features are standardised before the folds are split, so the held-out rows affect the "
    "scaling. That is data leakage: fit the standardizer inside each fold.",
    change={
        "[Standardizer()]": "[]",
        "create_model, X,": "create_model, Standardizer().fit(X).transform(X),",
    },
)
mistake(
    "evaluate_neighbor_counts",
    "The features are not standardised, so the one with the largest scale decides every distance.",
    change={"[Standardizer()]": "[]"},
)
mistake(
    "evaluate_neighbor_counts",
    "Your mean weights each fold by its size. Take the unweighted mean of the folds' accuracies.",
    change={".mean()": " @ np.bincount(folds) / len(folds)"},
)


def _find_nearest_rows(samples, queries):
    return ((samples**2).sum(axis=1) - 2 * queries @ samples.T).argmin(axis=1)


@mistake(
    "DigitClassifier",
    "These are the predictions of the nearest class mean. Shifted images of one digit form several "
    "clusters, which one mean cannot represent.",
)
class NearestMeanClassifier:
    def fit(self, X, y):
        self.means = np.array([X[y == label].mean(axis=0) for label in range(10)])
        return self

    def predict(self, X):
        return _find_nearest_rows(self.means, X)


@mistake(
    "DigitClassifier",
    "These are the predictions of the nearest neighbour on raw pixels. Brightness and contrast "
    "dominate those distances, and say nothing about the digit.",
)
class RawNeighborClassifier:
    def fit(self, X, y):
        self.samples, self.labels = X, y
        return self

    def predict(self, X):
        return self.labels[_find_nearest_rows(self.samples, X)]
