"""Chapter 13's references against scikit-learn and scipy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage, optimize, signal, special, stats
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from reference import ch13_deep_learning as reference
from tests.public.ch13_deep_learning_data import digit_split

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, Y, X_TEST, Y_TEST = digit_split(np.arange(150), 100)


def weights_of(model):
    (W1, W2), (b1, b2) = model.coefs_, model.intercepts_
    return [W1.copy(), b1.copy(), W2.copy(), b2.copy()]


def fresh_network(**settings):
    """A network and its starting weights: one epoch at a vanishing rate leaves them as drawn."""
    model = MLPClassifier(
        (9,), alpha=0, shuffle=False, nesterovs_momentum=False, random_state=0, max_iter=1
    )
    model.set_params(solver="sgd", learning_rate_init=1e-300).fit(X, Y)
    return model.set_params(warm_start=True, **settings), weights_of(model)


def assert_same_weights(params, model):
    for ours, theirs in zip(params, weights_of(model), strict=True):
        assert_allclose(ours, theirs, atol=1e-7)


def test_training():
    model, start = fresh_network(momentum=0, learning_rate_init=0.2, batch_size=16)
    params, losses, accuracies = reference.train_digit_network(
        X, Y, X_TEST, Y_TEST, start, 0.2, 16, 3
    )
    for loss, accuracy in zip(losses, accuracies, strict=True):
        model.fit(X, Y)
        assert_allclose(loss, log_loss(Y, model.predict_proba(X)))
        assert_allclose(accuracy, model.score(X_TEST, Y_TEST))
    assert_same_weights(params, model)


@pytest.mark.parametrize("solver", ["sgd", "adam"])
def test_optimisers(solver):
    # scikit-learn adds its epsilon before the bias correction, so it must be too small to matter.
    model, params = fresh_network(
        solver=solver, learning_rate_init=0.01, momentum=0.8, epsilon=1e-30, max_iter=4
    )
    first, second = ([np.zeros_like(p) for p in params] for _ in range(2))
    for t in range(1, 5):
        for i, g in enumerate(reference.two_layer_backprop(X, Y, params)[1]):
            if solver == "sgd":
                params[i], first[i] = reference.momentum_step(params[i], g, first[i], 0.01, 0.8)
            else:
                params[i], first[i], second[i] = reference.adam_step(
                    params[i], g, first[i], second[i], t, 0.01, eps=1e-30
                )
    assert_same_weights(params, model.fit(X, Y))


@pytest.mark.parametrize("stride, pad", [(1, 0), (2, 1), (3, 2)])
def test_convolution(stride, pad):
    rng = np.random.default_rng(0)
    images, W, b = rng.normal(size=(2, 3, 6, 7)), rng.normal(size=(4, 3, 3, 2)), rng.normal(size=4)
    answer = reference.conv2d_forward(images, W, b, stride, pad)
    for n, f in np.ndindex(2, 4):
        padded = np.pad(images[n], [(0,), (pad,), (pad,)])
        expected = signal.correlate(padded, W[f], "valid")[0, ::stride, ::stride] + b[f]
        assert_allclose(answer[n, f], expected)


@pytest.mark.parametrize("stride", [1, 2, 4])
def test_pooling(stride):
    images = np.random.default_rng(0).normal(size=(2, 3, 7, 9))
    expected = ndimage.maximum_filter(images, (1, 1, 3, 3))[..., 1:-1:stride, 1:-1:stride]
    assert_allclose(reference.max_pool_forward(images, 3, stride), expected)


def test_sigmoid():
    Z = np.array([-1000, -30, -1, 0, 2, 30, 1000.0])
    assert_allclose(reference.activation_forward(Z, "sigmoid"), special.expit(Z))


def test_batch_norm():
    Z = np.random.default_rng(0).normal(size=(6, 3))
    assert_allclose(reference.batch_norm_forward(Z, np.ones(3), np.zeros(3), 0.0), stats.zscore(Z))


def test_attention():
    Q, K, V = np.random.default_rng(0).normal(size=(3, 5, 4))
    output, _ = reference.dot_product_attention(Q, K, V, True)
    for i in range(5):
        assert_allclose(output[i], special.softmax(K[: i + 1] @ Q[i] / 2) @ V[: i + 1])


def test_central_differences():
    x = np.array([0.5, -1.0, 2.0])
    assert_allclose(reference.central_difference_gradient(optimize.rosen, x), optimize.rosen_der(x))
