"""Chapter 14's references against scikit-learn and scipy, and the levels of its open task."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

from reference import ch14_projects as reference
from tests.public import datasets
from tests.public.ch14_projects_data import LEVELS, draw_layers, scan_digits

WINE, CULTIVARS = datasets.wine()
FOLDS = np.arange(len(WINE)) % 5


def test_tensor_gradient_matches_scipy():
    rng = np.random.default_rng(0)
    X, bias, y = rng.normal(size=(6, 3)), rng.normal(size=(1, 3)), np.array([0, 1, 2, 2, 1, 0])

    def compute_loss(weights):
        W = weights.reshape(3, 3)
        return log_loss(y, special.softmax(np.maximum(X @ W + bias, 0) @ W * W[0], axis=1))

    W = reference.Tensor(rng.normal(size=(3, 3)))
    first_row = (W * [[1], [0], [0]]).sum(axis=0)
    scores = ((reference.Tensor(X) @ W + bias).relu() @ W) * first_row
    loss = reference.compute_tensor_loss(scores, y)
    loss.backward()
    assert_allclose(loss.data, compute_loss(W.data))
    assert_allclose(W.grad.ravel(), optimize.approx_fprime(W.data.ravel(), compute_loss), atol=1e-5)


def test_network_matches_mlp_classifier():
    X, y = (array[:200] for array in datasets.digits())
    X, layers = X / 16, draw_layers(np.random.default_rng(0), [64, 12, 8, 10])
    options = {"momentum": 0, "alpha": 0, "learning_rate_init": 0.3, "batch_size": 200}
    model = MLPClassifier((12, 8), solver="sgd", **options).partial_fit(X, y, classes=range(10))
    for index, (W, b) in enumerate(layers):
        model.coefs_[index][:], model.intercepts_[index][:] = W, b
    for _ in range(15):
        model.partial_fit(X, y)
    network = reference.TensorNetwork(layers, 0.3, 15).fit(X, y)
    assert_allclose(network.losses, model.loss_curve_[1:])
    assert_array_equal(network.predict(X), model.predict(X))


def test_standardizer_matches_standard_scaler():
    X, queries = np.column_stack([WINE[:100], np.full(100, 3.0)]), np.ones((2, 14))
    expected = StandardScaler().fit(X).transform(queries)
    assert_allclose(reference.Standardizer().fit(X).transform(queries), expected)


def test_cross_validated_pipeline_matches_scikit_learn():
    ks, folds = [1, 2, 4, 9, 61], PredefinedSplit(FOLDS)
    pipelines = [make_pipeline(StandardScaler(), KNeighborsClassifier(k)) for k in ks]
    expected = np.array([cross_val_score(p, WINE, CULTIVARS, cv=folds) for p in pipelines])
    assert_allclose(
        reference.evaluate_neighbor_counts(WINE, CULTIVARS, FOLDS, ks), expected.mean(1)
    )
    assert_allclose(
        reference.cross_validate_model(lambda: pipelines[1], WINE, CULTIVARS, FOLDS), expected[1]
    )


def test_digit_classifier_matches_kernel_ridge():
    X, y, X_test, _ = scan_digits(np.random.default_rng(0))
    images, test_images = (normalize(A - A.mean(axis=1, keepdims=True)) for A in (X, X_test))
    model = KernelRidge(0.05, kernel="rbf", gamma=1.5).fit(images, np.eye(10)[y])
    predicted = reference.DigitClassifier().fit(X, y).predict(X_test)
    assert_array_equal(predicted, model.predict(test_images).argmax(axis=1))


@pytest.mark.parametrize("seed", range(3))
def test_matching_the_shipped_digits_meets_no_level(seed):
    """The table even has every shift, and each of its entries is labelled from the training set."""
    X, y, X_test, y_test = scan_digits(np.random.default_rng(seed))
    images, digits = datasets.digits()
    padded = np.pad(images.reshape(-1, 8, 8), [(0, 0), (1, 1), (1, 1)])
    table = np.vstack(
        [padded[:, i : i + 8, j : j + 8].reshape(-1, 64) for i, j in np.ndindex(3, 3)]
    )
    lookup = KNeighborsClassifier(1, metric="cosine").fit(table, np.tile(digits, 9))
    counts = np.eye(10)[lookup.predict(X)].T @ np.eye(10)[y]
    assert np.mean(counts.argmax(axis=1)[lookup.predict(X_test)] == y_test) < LEVELS[0] / 2
