"""Hidden cases of chapter 13: deep learning."""

import numpy as np
import pytest

from exercises.ch13_deep_learning import (
    activation_backward,
    activation_forward,
    adam_step,
    batch_norm_backward,
    batch_norm_forward,
    central_difference_gradient,
    conv2d_backward,
    conv2d_forward,
    dense_backward,
    dense_forward,
    dot_product_attention,
    initial_layer_weights,
    inverted_dropout,
    lstm_cell,
    max_pool_backward,
    max_pool_forward,
    momentum_step,
    rnn_backward,
    rnn_forward,
    softmax_cross_entropy,
    train_digit_network,
    two_layer_backprop,
)
from grader import case_rng, expect
from reference import ch13_deep_learning as reference
from tests.public.ch13_deep_learning_data import GRADIENT, PARAMS, check_weights, digit_split

pytestmark = pytest.mark.copy_arguments

# Finite differences need forward passes. These are written apart from the reference, so that one
# slip cannot hide in both, and so that their many calls are not memoised.

ACTIVATIONS = {
    "sigmoid": lambda Z: (1 + np.tanh(Z / 2)) / 2,
    "tanh": np.tanh,
    "relu": lambda Z: Z.clip(min=0),
}


def cross_entropy(Z, y):
    return (np.logaddexp.reduce(Z, axis=1) - Z[np.arange(len(y)), y]).sum() / len(y)


def normalised(X, gamma, beta, eps):
    centred = X - X.sum(axis=0) / len(X)
    return gamma * centred / np.sqrt((centred**2).sum(axis=0) / len(X) + eps) + beta


def window_pixels(rows, cols, height, width, stride):
    """Row and column indices that pick out every window: (out_rows, out_cols, height, width)."""
    i, j, u, v = np.ix_(
        range(0, rows - height + 1, stride),
        range(0, cols - width + 1, stride),
        range(height),
        range(width),
    )
    return ..., i + u, j + v


def states(X, h, Wx, Wh, b):
    H = X @ Wx + b
    for t in range(len(H)):
        H[t] = h = np.tanh(H[t] + h @ Wh)
    return H


def check_gradients(answers, loss, inputs, names):
    """Each answer must match central differences of loss(*inputs) in its own input."""
    expect.equal(len(answers), len(inputs), "the number of gradients")
    for k, name in enumerate(names):
        expect.gradient(
            answers[k], lambda x, k=k: loss(*inputs[:k], x, *inputs[k + 1 :]), inputs[k], name
        )


def normals(rng, *shapes, scale=1.0):
    return [rng.normal(scale=scale, size=shape) for shape in shapes]


def off_zero(rng, shape):
    """Numbers of both signs that keep clear of the relu's kink."""
    signs = rng.permutation(np.resize([1, -1], np.prod(shape))).reshape(shape)
    return signs * rng.uniform(0.1, 3, shape)


def extremes(rng):
    return rng.permutation([-1000, -750, 750, 1000, *off_zero(rng, (4,))]).reshape(2, 4)


LAYERS = [(5, 3, 4), (2, 6, 3), (4, 4, 4), (1, 3, 2), (6, 1, 3), (7, 2, 1)]
SHAPES = [(5,), (3, 4), (4, 4), (1, 6), (2, 3, 2)]


@pytest.mark.exercise("dense_forward")
@pytest.mark.parametrize("n, d, k", LAYERS)
def test_dense_layers(n, d, k):
    """Layers of several shapes."""
    layer = normals(case_rng(), (n, d), (d, k), k)
    expect.close(dense_forward(*layer), reference.dense_forward(*layer), "Z")


@pytest.mark.exercise("activation_forward")
@pytest.mark.parametrize("shape", [(3, 4), (2, 3, 2)])
@pytest.mark.parametrize("kind", ACTIVATIONS)
def test_activations(kind, shape):
    """Each activation on arrays of several shapes."""
    Z = off_zero(case_rng(), shape)
    expect.close(activation_forward(Z, kind), reference.activation_forward(Z, kind), kind)


@pytest.mark.exercise("activation_forward", edge="very large entries")
def test_extreme_activations():
    """Entries too large for exp."""
    Z = extremes(case_rng())
    for kind in ACTIVATIONS:
        expect.close(activation_forward(Z, kind), reference.activation_forward(Z, kind), kind)


def dropout_data(rng, shape):
    """X, and draws spread evenly from 0 to 1, so that some entries are dropped and some kept."""
    size = np.prod(shape)
    return off_zero(rng, shape), (rng.permutation(size).reshape(shape) + rng.random(shape)) / size


def check_dropout(*arguments):
    expect.close(inverted_dropout(*arguments), reference.inverted_dropout(*arguments), "the output")


@pytest.mark.exercise("inverted_dropout")
@pytest.mark.parametrize(
    "shape, p", [((4, 5), 0.3), ((12,), 0.75), ((2, 3, 4), 0.5), ((3, 3), 0.4)]
)
def test_dropout(shape, p):
    """Several shapes and probabilities."""
    check_dropout(*dropout_data(case_rng(), shape), p)


@pytest.mark.exercise("inverted_dropout", edge="a draw equal to p")
@pytest.mark.parametrize("p", [0.0, 0.25])
def test_draw_equal_to_p(p):
    """A draw that equals p, which may be 0."""
    X, draws = dropout_data(case_rng(), (3, 4))
    draws[1, 2] = p
    check_dropout(X, draws, p)


@pytest.mark.exercise("inverted_dropout", edge="training=False")
def test_dropout_switched_off():
    """Outside training."""
    check_dropout(*dropout_data(case_rng(), (3, 5)), 0.4, False)


@pytest.mark.exercise("initial_layer_weights")
@pytest.mark.parametrize("fan_in, fan_out", [(25, 200), (250, 20), (70, 75)])
@pytest.mark.parametrize("scheme", ["xavier", "he"])
def test_weight_statistics(scheme, fan_in, fan_out):
    """Wide, narrow and nearly square layers."""
    rng = case_rng()
    fan_in += int(rng.integers(5))
    std = np.sqrt(2 / {"xavier": fan_in + fan_out, "he": fan_in}[scheme])
    W = initial_layer_weights(fan_in, fan_out, scheme, int(rng.integers(10**6)))
    check_weights(W, (fan_in, fan_out), std)


@pytest.mark.exercise("initial_layer_weights", edge="the use of the seed")
def test_weight_seeds():
    """One seed twice, and then another."""
    seeds = 0, 0, int(case_rng().integers(1, 10**6))
    first, again, other = (
        expect.array(initial_layer_weights(6, 5, "he", seed), (6, 5), "the weights")
        for seed in seeds
    )
    expect.that(np.array_equal(first, again), "One seed gave different weights.")
    expect.that(np.any(first != other), "Two seeds gave the same weights.")


@pytest.mark.exercise("momentum_step")
@pytest.mark.parametrize("shape", [*SHAPES, (1,)])
def test_momentum(shape):
    """Random weights, rates and momenta."""
    rng = case_rng()
    arguments = *normals(rng, shape, shape, shape), rng.uniform(0.05, 0.3), rng.uniform(0.6, 0.95)
    expect.close(momentum_step(*arguments), reference.momentum_step(*arguments), ("w", "velocity"))


def check_adam(*arguments):
    expect.close(adam_step(*arguments), reference.adam_step(*arguments), ("w", "m", "v"))


@pytest.mark.exercise("adam_step")
@pytest.mark.parametrize("shape, t", list(zip(SHAPES, [1, 2, 5, 12, 400], strict=True)))
def test_adam(shape, t):
    """Early and late steps, with random settings."""
    rng = case_rng()
    settings = rng.uniform([0.05, 0.6, 0.9], [0.3, 0.9, 0.999]).tolist()
    check_adam(*normals(rng, shape, shape, shape), rng.uniform(0.1, 2, shape), t, *settings)


@pytest.mark.exercise("adam_step")
def test_adam_defaults():
    """The default settings."""
    rng = case_rng()
    check_adam(*normals(rng, 6, 6, 6, scale=0.1), rng.uniform(0.001, 0.01, 6), 7)


@pytest.mark.exercise("adam_step", edge="a gradient that is tiny or zero")
def test_tiny_gradients():
    """Gradients as small as eps, both the default one and another."""
    rng = case_rng()
    w, gradient, zero = rng.normal(size=5), np.append(off_zero(rng, (4,)), 0), np.zeros(5)
    check_adam(w, 1e-8 * gradient, zero, zero, 1, 0.1)
    check_adam(w, 1e-3 * gradient, zero, zero, 1, 0.1, 0.9, 0.999, 1e-3)


def check_differences(rng, x, *step):
    """The function mixes its entries, so a step that is not undone shows in later slopes."""
    weights = off_zero(rng, x.shape) / 3

    def f(point):
        return float(np.sin((weights * point).sum()) + (weights * point**3).sum() / 10)

    # The slopes in closed form: sin(a + b) - sin(a - b) = 2·cos a·sin b.
    h = step[0] if step else 1e-5
    expected = np.cos((weights * x).sum()) * np.sin(weights * h) / h
    expected += weights * (3 * x**2 + h**2) / 10
    expect.close(central_difference_gradient(f, x, *step), expected, "the gradient", atol=1e-7)


@pytest.mark.exercise("central_difference_gradient")
@pytest.mark.parametrize("shape", [(4,), (2, 3), (2, 1, 2)])
def test_default_step(shape):
    """Arrays of several shapes, with the default step."""
    rng = case_rng()
    check_differences(rng, rng.normal(size=shape))


@pytest.mark.exercise("central_difference_gradient")
@pytest.mark.parametrize("shape", [(3,), (2, 2)])
def test_given_step(shape):
    """A large step."""
    rng = case_rng()
    check_differences(rng, rng.normal(size=shape), rng.uniform(0.2, 0.8))


@pytest.mark.exercise("central_difference_gradient", edge="an x of integers")
def test_integer_point():
    """A point whose entries are integers."""
    rng = case_rng()
    check_differences(rng, rng.permutation([-2, -1, 1, 3]), 0.001)


def check_activation_slopes(Z, dA, kind):
    dZ = activation_backward(Z, dA, kind)
    expect.gradient(dZ, lambda Z: np.vdot(dA, ACTIVATIONS[kind](Z)), Z, f"dZ of {kind}")


@pytest.mark.exercise("activation_backward")
@pytest.mark.parametrize("shape", [(3, 3), (2, 3, 2)])
@pytest.mark.parametrize("kind", ACTIVATIONS)
def test_activation_slopes(kind, shape):
    """Each activation against finite differences."""
    rng = case_rng()
    check_activation_slopes(off_zero(rng, shape), off_zero(rng, shape), kind)


@pytest.mark.exercise("activation_backward", edge="very large entries")
def test_extreme_slopes():
    """Entries too large for exp."""
    rng = case_rng()
    for kind in ["sigmoid", "tanh"]:
        check_activation_slopes(extremes(rng), off_zero(rng, (2, 4)), kind)


@pytest.mark.exercise("activation_backward", edge="relu at exactly 0")
def test_relu_kink():
    """The kink of the relu, where finite differences cannot judge."""
    rng = case_rng()
    Z, dA = rng.permutation([0, 0, *off_zero(rng, (4,))]), off_zero(rng, (6,))
    expect.close(activation_backward(Z, dA, "relu"), np.where(Z > 0, dA, 0), "dZ", **GRADIENT)


@pytest.mark.exercise("dense_backward")
@pytest.mark.parametrize("n, d, k", LAYERS)
def test_dense_gradients(n, d, k):
    """Layers of several shapes against finite differences."""
    X, W, b, dZ = normals(case_rng(), (n, d), (d, k), k, (n, k))
    answer = dense_backward(X, W, dZ)
    check_gradients(answer, lambda X, W, b: np.vdot(dZ, X @ W + b), [X, W, b], ["dX", "dW", "db"])


def check_cross_entropy(Z, y):
    loss, dZ = softmax_cross_entropy(Z, y)
    expect.close(loss, cross_entropy(Z, y), "loss")
    expect.gradient(dZ, lambda Z: cross_entropy(Z, y), Z, "dZ")


@pytest.mark.exercise("softmax_cross_entropy")
@pytest.mark.parametrize("n, M", [(6, 3), (4, 4), (7, 2), (9, 5)])
def test_cross_entropy(n, M):
    """Random scores against finite differences."""
    rng = case_rng()
    check_cross_entropy(rng.normal(scale=1.5, size=(n, M)), rng.permutation(np.arange(n) % M))


@pytest.mark.exercise("softmax_cross_entropy", edge="a class that is absent from y")
@pytest.mark.parametrize("n", [1, 5])
def test_absent_classes(n):
    """The last classes do not occur."""
    rng = case_rng()
    check_cross_entropy(rng.normal(size=(n, 4)), rng.integers(2, size=n))


@pytest.mark.exercise("softmax_cross_entropy", edge="very large scores")
def test_extreme_scores():
    """Rows on very different scales, and a label of vanishing probability."""
    rng = case_rng()
    Z = rng.uniform(-2, 2, (4, 3)) + [
        [990, 990, 990],
        [-990, -990, -990],
        [900, 0, -900],
        [0, 0, 0],
    ]
    check_cross_entropy(Z, np.array([0, 1, 2, 1]))


def batch(rng, n, d):
    """Columns with clearly different means and spreads, none of them nearly constant."""
    spread = rng.permuted(np.tile(np.arange(n)[:, None], d), axis=0) + rng.uniform(0, 0.5, (n, d))
    return spread * rng.uniform(0.3, 2, d) + rng.normal(scale=3, size=d)


BATCHES = [(6, 3, ()), (3, 5, ()), (4, 4, ()), (9, 1, ()), (2, 3, (0.5,)), (5, 2, (0.1,))]


def check_batch_norm(rng, X, *eps):
    arguments = X, off_zero(rng, X.shape[1:]), rng.normal(size=X.shape[1]), *eps
    expect.close(batch_norm_forward(*arguments), reference.batch_norm_forward(*arguments), "Y")


@pytest.mark.exercise("batch_norm_forward")
@pytest.mark.parametrize("n, d, eps", BATCHES)
def test_batch_norm(n, d, eps):
    """Batches of several shapes, with the default eps and with others."""
    rng = case_rng()
    check_batch_norm(rng, batch(rng, n, d), *eps)


@pytest.mark.exercise("batch_norm_forward", edge="a constant column")
def test_constant_feature():
    """One feature never changes."""
    rng = case_rng()
    check_batch_norm(rng, np.insert(batch(rng, 4, 2), 1, 1.5, axis=1))


def distinct_pixels(rng, shape):
    """Pixels of both signs, too far apart for a small step to change a window's winner."""
    size = np.prod(shape)
    return (rng.permutation(size).reshape(shape) - size / 2 + rng.uniform(0, 0.5, shape)) / 4


def pooling_cases(exercise):
    cases = [
        ((2, 2, 4, 4), 2, 2, None),
        ((1, 3, 3, 6), 3, 3, None),
        ((2, 1, 3, 3), 3, 3, None),
        ((1, 2, 4, 5), 2, 1, "windows that overlap"),
        ((2, 1, 7, 5), 3, 2, "windows that overlap"),
        ((1, 2, 5, 8), 2, 3, "pixels that no window covers"),
        ((2, 1, 5, 7), 2, 2, "pixels that no window covers"),
    ]
    return pytest.mark.parametrize(
        "shape, size, stride",
        [
            pytest.param(*row, marks=pytest.mark.exercise(exercise, edge=edge))
            for *row, edge in cases
        ],
    )


@pooling_cases("max_pool_forward")
def test_pooling(shape, size, stride):
    """Images, windows and strides of several sizes."""
    arguments = distinct_pixels(case_rng(), shape), size, stride
    expect.close(max_pool_forward(*arguments), reference.max_pool_forward(*arguments), "Y")


@pytest.mark.exercise("max_pool_forward", edge="negative values")
def test_negative_pixels():
    """Every pixel is negative."""
    X = case_rng().uniform(-9, -1, (2, 2, 4, 6))
    expect.close(max_pool_forward(X, 2, 2), reference.max_pool_forward(X, 2, 2), "Y")


def sequence(rng, T, d, k):
    """X, h0, Wx, Wh and b, small enough that tanh does not saturate."""
    return normals(rng, (T, d), k, (d, k), (k, k), k, scale=0.6)


SEQUENCES = [(4, 2, 3), (2, 4, 2), (3, 3, 3), (9, 1, 2), (5, 3, 1)]


@pytest.mark.exercise("rnn_forward")
@pytest.mark.parametrize("T, d, k", SEQUENCES)
def test_recurrent_states(T, d, k):
    """Sequences and networks of several sizes."""
    network = sequence(case_rng(), T, d, k)
    expect.close(rnn_forward(*network), states(*network), "H")


@pytest.mark.exercise("rnn_forward", edge="a sequence of one step")
def test_one_step_forward():
    """A sequence of one step."""
    network = sequence(case_rng(), 1, 2, 3)
    expect.close(rnn_forward(*network), states(*network), "H")


@pytest.mark.exercise("lstm_cell")
@pytest.mark.parametrize("n, d, k", LAYERS)
def test_lstm(n, d, k):
    """Batches and cells of several sizes."""
    cell = normals(case_rng(), (n, d), (n, k), (n, k), (d, 4 * k), (k, 4 * k), 4 * k, scale=0.7)
    expect.close(lstm_cell(*cell), reference.lstm_cell(*cell), ("h", "c"))


def check_attention(*arguments):
    expected = reference.dot_product_attention(*arguments)
    expect.close(dot_product_attention(*arguments), expected, ("output", "weights"))


@pytest.mark.exercise("dot_product_attention")
@pytest.mark.parametrize("n, m, d, k", [(3, 5, 4, 2), (6, 2, 3, 5), (4, 4, 4, 4), (1, 3, 2, 1)])
def test_attention(n, m, d, k):
    """Queries, keys and values of several sizes."""
    check_attention(*normals(case_rng(), (n, d), (m, d), (m, k)))


@pytest.mark.exercise("dot_product_attention", edge="causal=True")
@pytest.mark.parametrize("n, d, k", [(5, 3, 2), (2, 4, 3)])
def test_causal_attention(n, d, k):
    """Each query attends only to the keys up to its own position."""
    check_attention(*normals(case_rng(), (n, d), (n, d), (n, k)), True)


@pytest.mark.exercise("dot_product_attention", edge="very large scores")
def test_extreme_attention():
    """Rows of very large scores of either sign, and a masked key with the highest score."""
    Q, K, V = normals(case_rng(), (4, 3), (4, 3), (4, 2))
    Q[:, 0], K[:, 0] = [60, -60, 0, 60], 60
    check_attention(Q, K, V)
    K[3, 0] = 120
    check_attention(Q, K, V, True)


def convolution_cases(exercise):
    cases = [
        ((2, 2, 3, 4), (3, 2, 2, 2), 1, 0, None),
        ((1, 3, 4, 3), (2, 3, 3, 2), 1, 0, None),
        ((2, 2, 2, 3), (2, 2, 1, 1), 1, 0, None),
        ((2, 1, 3, 4), (2, 1, 3, 3), 1, 1, "padding"),
        ((1, 2, 2, 3), (1, 2, 2, 3), 1, 2, "padding"),
        ((1, 2, 5, 4), (2, 2, 3, 2), 2, 0, "a stride above 1"),
        ((2, 1, 4, 6), (1, 1, 2, 2), 3, 0, "a stride above 1"),
        ((1, 2, 4, 5), (2, 2, 3, 2), 2, 1, "padding with a stride above 1"),
    ]
    return pytest.mark.parametrize(
        "images, filters, stride, pad",
        [
            pytest.param(*row, marks=pytest.mark.exercise(exercise, edge=edge))
            for *row, edge in cases
        ],
    )


@convolution_cases("conv2d_forward")
def test_convolutions(images, filters, stride, pad):
    """Images and filters of several sizes."""
    layer = *normals(case_rng(), images, filters, filters[0]), stride, pad
    expect.close(conv2d_forward(*layer), reference.conv2d_forward(*layer), "Y")


def network_off_kinks(rng, n, d, k, M):
    """X and params for which hidden units are both on and off, and none is near its kink."""
    while True:
        X, *params = normals(rng, (n, d), (d, k), k, (k, M), M, scale=0.8)
        Z = X @ params[0] + params[1]
        if abs(Z).min() > 0.01 and Z.min() < 0 < Z.max():
            return X, params


def check_backprop(X, y, params):
    def loss_of(W1, b1, W2, b2):
        return cross_entropy(ACTIVATIONS["relu"](X @ W1 + b1) @ W2 + b2, y)

    loss, gradients = two_layer_backprop(X, y, params)
    expect.close(loss, loss_of(*params), "loss")
    check_gradients(gradients, loss_of, params, [f"d{name}" for name in PARAMS])


@pytest.mark.exercise("two_layer_backprop")
@pytest.mark.parametrize("n, d, k, M", [(6, 2, 4, 3), (5, 4, 3, 2), (3, 3, 3, 3), (8, 1, 2, 4)])
def test_backprop(n, d, k, M):
    """Networks of several sizes against finite differences."""
    rng = case_rng()
    X, params = network_off_kinks(rng, n, d, k, M)
    check_backprop(X, rng.permutation(np.arange(n) % M), params)


@pytest.mark.exercise("two_layer_backprop", edge="a class that is absent from y")
def test_backprop_absent_classes():
    """The last classes do not occur."""
    rng = case_rng()
    X, params = network_off_kinks(rng, 2, 2, 3, 4)
    check_backprop(X, rng.permutation(2), params)


@pytest.mark.exercise("two_layer_backprop", edge="relu at exactly 0")
def test_backprop_at_the_kink():
    """A hidden unit is at its non-differentiable point, where finite differences do not apply."""
    rng = case_rng()
    X, params = network_off_kinks(rng, 4, 2, 3, 2)
    params[0][:, 1] = params[1][1] = 0
    arguments = X, rng.permutation([0, 1, 1, 1]), params
    expected = reference.two_layer_backprop(*arguments)
    expect.close(two_layer_backprop(*arguments), expected, ("loss", "gradients"), **GRADIENT)


def check_batch_norm_gradients(rng, X, *eps):
    gamma, dY = off_zero(rng, X.shape[1:]), rng.normal(size=X.shape)
    check_gradients(
        batch_norm_backward(X, gamma, dY, *eps),
        lambda *inputs: np.vdot(dY, normalised(*inputs, *(eps or [1e-5]))),
        [X, gamma, np.zeros(len(gamma))],
        ["dX", "dgamma", "dbeta"],
    )


@pytest.mark.exercise("batch_norm_backward")
@pytest.mark.parametrize("n, d, eps", BATCHES)
def test_batch_norm_gradients(n, d, eps):
    """Batches of several shapes against finite differences."""
    rng = case_rng()
    check_batch_norm_gradients(rng, batch(rng, n, d), *eps)


@pytest.mark.exercise("batch_norm_backward", edge="a constant column")
def test_constant_feature_gradients():
    """One feature never changes."""
    rng = case_rng()
    check_batch_norm_gradients(rng, np.insert(batch(rng, 4, 2), 1, 1.5, axis=1), 0.01)


@pooling_cases("max_pool_backward")
def test_pooling_gradients(shape, size, stride):
    """Images, windows and strides of several sizes against finite differences."""
    rng = case_rng()
    X, windows = distinct_pixels(rng, shape), window_pixels(*shape[2:], size, size, stride)
    dY = off_zero(rng, X[windows].shape[:4])
    dX = max_pool_backward(X, dY, size, stride)
    expect.gradient(dX, lambda X: np.vdot(dY, X[windows].max(axis=(4, 5))), X, "dX")


@pytest.mark.exercise("max_pool_backward", edge="tied pixels")
def test_tied_pixels():
    """Several pixels share the largest value of a window."""
    rng = case_rng()
    X, dY = rng.integers(3, size=(2, 1, 4, 6)).astype(float), off_zero(rng, (2, 1, 2, 3))
    X[0, 0, :2, :2] = 1
    windows = window_pixels(4, 6, 2, 2, 2)
    dX = expect.array(max_pool_backward(X, dY, 2, 2), X.shape, "dX")
    shares = dX[windows] / dY[..., None, None]
    losers = X[windows] < X[windows].max(axis=(4, 5), keepdims=True)
    expect.that(np.all(abs(shares[losers]) < 1e-6), "A pixel that wins no window has a gradient.")
    expect.that(np.all(shares > -1e-6), "A pixel's share of its window's entry is negative.")
    expect.close(dX[windows].sum(axis=(4, 5)), dY, "the total of each window", **GRADIENT)


@convolution_cases("conv2d_backward")
def test_convolution_gradients(images, filters, stride, pad):
    """Images and filters of several sizes against finite differences."""
    rng = case_rng()
    X, W, b = normals(rng, images, filters, filters[0])
    n, channels, rows, cols = images
    padded = np.zeros((n, channels, rows + 2 * pad, cols + 2 * pad))
    windows = window_pixels(*padded.shape[2:], *filters[2:], stride)
    dY = rng.normal(size=(n, filters[0], *padded[windows].shape[2:4]))

    def loss(X, W, b):
        padded[:, :, pad : pad + rows, pad : pad + cols] = X
        return np.vdot(dY, np.einsum("fcuv,ncijuv->nfij", W, padded[windows]) + b[:, None, None])

    check_gradients(conv2d_backward(X, W, dY, stride, pad), loss, [X, W, b], ["dX", "dW", "db"])


def check_through_time(rng, network, silent=0):
    """The loss does not look at the first `silent` states."""
    H = states(*network)
    dH = rng.normal(size=H.shape)
    dH[:silent] = 0
    check_gradients(
        rnn_backward(*network[:4], H, dH),
        lambda *inputs: np.vdot(dH, states(*inputs)),
        network,
        ["dX", "dh0", "dWx", "dWh", "db"],
    )


@pytest.mark.exercise("rnn_backward")
@pytest.mark.parametrize("T, d, k", SEQUENCES)
def test_through_time(T, d, k):
    """Sequences and networks of several sizes against finite differences."""
    rng = case_rng()
    check_through_time(rng, sequence(rng, T, d, k))


@pytest.mark.exercise("rnn_backward")
def test_loss_at_the_end():
    """The loss looks only at the last state."""
    rng = case_rng()
    check_through_time(rng, sequence(rng, 4, 2, 3), silent=3)


@pytest.mark.exercise("rnn_backward", edge="a sequence of one step")
def test_one_step_back():
    """A sequence of one step."""
    rng = case_rng()
    check_through_time(rng, sequence(rng, 1, 2, 3))


def check_training(n, k, batch_size, epochs, classes=10, pixels=slice(None)):
    rng = case_rng()
    X, y, X_test, y_test = digit_split(rng.permutation(1797)[: n + 40], n)
    X, X_test = X[:, pixels], X_test[:, pixels]
    # Random biases keep scores from tying when every hidden unit is off.
    start = normals(rng, (X.shape[1], k), k, (k, classes), classes, scale=0.2)
    data = X, y % classes, X_test, y_test % classes
    arguments = *data, start, rng.uniform(0.15, 0.3), batch_size, epochs
    params, *record = train_digit_network(*arguments)
    expected_params, *expected_record = reference.train_digit_network(*arguments)
    expect.close(tuple(params), tuple(expected_params), PARAMS)
    expect.close(tuple(record), tuple(expected_record), ("losses", "accuracies"))


@pytest.mark.exercise("train_digit_network")
@pytest.mark.parametrize(
    "n, k, batch_size, epochs", [(60, 8, 10, 4), (48, 5, 16, 1), (12, 6, 1, 2)]
)
def test_training(n, k, batch_size, epochs):
    """Random digits, starting weights and settings."""
    check_training(n, k, batch_size, epochs)


@pytest.mark.exercise("train_digit_network", edge="other numbers of pixels and classes")
def test_other_shapes():
    """Half of each image, and the digit modulo 3 as its label."""
    check_training(45, 7, 15, 3, classes=3, pixels=slice(16, 48))


@pytest.mark.exercise("train_digit_network", edge="a batch smaller than batch_size")
@pytest.mark.parametrize("n, batch_size", [(50, 16), (20, 32)])
def test_short_batches(n, batch_size):
    """The last batch is short, or is the only one."""
    check_training(n, 6, batch_size, 3)
