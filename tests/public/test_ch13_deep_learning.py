"""Public cases of chapter 13: deep learning."""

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
from grader import expect, plot
from tests.public import datasets
from tests.public.ch13_deep_learning_data import GRADIENT, PARAMS, check_weights, digit_split

pytestmark = pytest.mark.copy_arguments

ROUNDED = {"atol": 1e-6}  # for answers that are written here to six decimals

INPUTS = np.array([[1.0, 2.0], [-1.0, 0.5], [0.0, 3.0]])
SQUARE = np.array([[1.0, -2.0], [0.5, 3.0]])


def image(rows):
    """A batch of one image with one channel."""
    return np.array([[rows]], dtype=float)


@pytest.mark.exercise("dense_forward")
def test_square_layer():
    """Three samples through a layer of two units."""
    expected = np.array([[12.0, 24.0], [9.25, 23.5], [11.5, 29.0]])
    expect.close(dense_forward(INPUTS, SQUARE, np.array([10.0, 20.0])), expected, "Z")


@pytest.mark.exercise("dense_forward")
def test_wide_layer():
    """One sample through a layer of three units."""
    W, b = np.array([[1.0, 0.0, -1.0], [2.0, 1.0, 0.0]]), np.array([0.5, -3.0, 0.0])
    expect.close(dense_forward(INPUTS[:1], W, b), np.array([[5.5, -1.0, -1.0]]), "Z")


POINTS = np.arange(-3.0, 4.0)


def curves(values):
    return [plot.curve(POINTS, values[kind], kind) for kind in values]


@pytest.mark.exercise("activation_forward")
def test_three_activations():
    """Each activation at the integers from -3 to 3."""
    expected = {
        "sigmoid": np.array([0.047426, 0.119203, 0.268941, 0.5, 0.731059, 0.880797, 0.952574]),
        "tanh": np.array([-0.995055, -0.964028, -0.761594, 0, 0.761594, 0.964028, 0.995055]),
        "relu": np.array([0.0, 0, 0, 0, 1, 2, 3]),
    }
    answer = {kind: activation_forward(POINTS, kind) for kind in expected}
    plot.compare(answer, expected, curves, "The three activations", x="z", y="g(z)")
    expect.close(answer, expected, "activations", **ROUNDED)


@pytest.mark.exercise("activation_forward", edge="very large entries")
def test_saturated_activations():
    """The sigmoid and tanh at ±1000."""
    Z = np.array([[-1000.0, 1000.0]])
    expect.close(activation_forward(Z, "sigmoid"), np.array([[0.0, 1.0]]), "sigmoid")
    expect.close(activation_forward(Z, "tanh"), np.array([[-1.0, 1.0]]), "tanh")


@pytest.mark.exercise("activation_forward")
def test_activations_in_three_dimensions():
    """Each activation on a three-dimensional array."""
    Z = np.array([[[2.4, -1.2]], [[-0.8, -1.2]]])
    for kind, expected in [
        ("sigmoid", [[[0.916827, 0.231475]], [[0.310026, 0.231475]]]),
        ("tanh", [[[0.983675, -0.833655]], [[-0.664037, -0.833655]]]),
        ("relu", [[[2.4, 0]], [[0, 0]]]),
    ]:
        expect.close(activation_forward(Z, kind), expected, "activations", atol=1e-6)


DRAWS = np.array([[0.1, 0.9], [0.5, 0.7], [0.3, 0.15]])


@pytest.mark.exercise("inverted_dropout")
def test_dropout_in_training():
    """Two of six draws are below p = 0.2."""
    expected = np.array([[0, 2.5], [-1.25, 0.625], [0, 0]])
    expect.close(inverted_dropout(INPUTS, DRAWS, 0.2), expected, "the output")


@pytest.mark.exercise("inverted_dropout", edge="training=False")
def test_dropout_outside_training():
    """Outside training, nothing changes."""
    expect.close(inverted_dropout(INPUTS, DRAWS, 0.2, False), INPUTS, "the output")


@pytest.mark.exercise("inverted_dropout", edge="a draw equal to p")
def test_dropout_at_threshold():
    """A draw equal to p is kept, also when p is 0."""
    X, draws = np.array([3.0, -1.5, 6, 0.75]), np.array([0.25, 0, 0.8, 0.1])
    for p, expected in [(0.25, [4, 0, 8, 0]), (0.0, [3, -1.5, 6, 0.75])]:
        expect.close(inverted_dropout(X, draws, p), expected, "the output")


@pytest.mark.exercise("initial_layer_weights")
def test_he_weights():
    """He weights for 50 inputs have a standard deviation of 0.2."""
    check_weights(initial_layer_weights(50, 150, "he", 0), (50, 150), 0.2)


@pytest.mark.exercise("initial_layer_weights")
def test_xavier_weights():
    """Xavier weights for 160 inputs and 40 units have a standard deviation of 0.1."""
    check_weights(initial_layer_weights(160, 40, "xavier", 1), (160, 40), 0.1)


@pytest.mark.exercise("initial_layer_weights", edge="the use of the seed")
def test_weights_seed():
    """The same seed gives the same weights, and another seed gives others."""
    first, again, other = (
        expect.array(initial_layer_weights(4, 3, "he", seed), (4, 3), "the weights")
        for seed in (0, 0, 1)
    )
    expect.that(np.array_equal(first, again), "Two calls with seed 0 gave different weights.")
    expect.that(np.any(first != other), "Seeds 0 and 1 gave the same weights.")


@pytest.mark.exercise("momentum_step")
def test_one_momentum_step():
    """One step with a velocity that opposes the descent in its second entry."""
    w, gradient, velocity = np.array([1.0, 2.0]), np.array([4.0, -2.0]), np.array([-1.0, -3.0])
    expected = np.array([-0.3, -0.5]), np.array([-1.3, -2.5])
    expect.close(momentum_step(w, gradient, velocity, 0.1, 0.9), expected, ("w", "velocity"))


@pytest.mark.exercise("momentum_step")
def test_narrow_valley():
    """Six steps down the valley (w1² + 8·w2²) / 2."""
    path, velocity = [np.array([-4.0, 1.0])], np.zeros(2)
    for _ in range(6):
        w, velocity = momentum_step(path[-1], path[-1] * [1, 8], velocity, 0.125, 0.5)
        path.append(expect.array(w, (2,), "w"))
        expect.array(velocity, (2,), "velocity")
    expected = np.array(
        [
            [-4.0, 1.0],
            [-3.5, 0.0],
            [-2.8125, -0.5],
            [-2.117188, -0.25],
            [-1.504883, 0.125],
            [-1.01062, 0.1875],
            [-0.637161, 0.03125],
        ]
    )
    xs, ys = np.linspace(-4.5, 1.5, 31), np.linspace(-1.5, 1.5, 21)
    plot.compare(
        np.array(path),
        expected,
        lambda steps: [
            plot.contours(xs, ys, (xs**2 + 8 * ys[:, None] ** 2) / 2, "loss"),
            plot.curve(*steps.T, "path"),
        ],
        "Six steps with momentum from (-4, 1), towards the minimum at (0, 0)",
        x="w1",
        y="w2",
    )
    expect.close(np.array(path), expected, "the path", **ROUNDED)


@pytest.mark.exercise("adam_step")
def test_first_adam_step():
    """The first step moves each weight by the rate, however large its gradient."""
    zero = np.zeros(2)
    answer = adam_step(np.array([1.0, 2.0]), np.array([10.0, -0.5]), zero, zero, 1)
    expected = np.array([0.999, 2.001]), np.array([1, -0.05]), np.array([0.1, 0.00025])
    expect.close(answer, expected, ("w", "m", "v"))


@pytest.mark.exercise("adam_step")
def test_later_adam_step():
    """The third step, with other settings."""
    w, gradient = np.array([1.0, 2.0]), np.array([2.0, -1.0])
    answer = adam_step(w, gradient, np.array([0.5, 0.5]), np.array([1.0, 2.0]), 3, 0.1, 0.5, 0.75)
    expected = (np.array([0.91789, 2.016422]), np.array([1.25, -0.25]), np.array([1.75, 1.75]))
    expect.close(answer, expected, ("w", "m", "v"), **ROUNDED)


@pytest.mark.exercise("adam_step", edge="a gradient that is tiny or zero")
def test_adam_tiny_gradients():
    """Gradients as small as eps, and a gradient of 0."""
    w = np.array([1.0, -2, 0.5])
    gradient = np.array([2e-08, -1e-08, 0])
    m = np.array([0.0, 0, 0])
    v = np.array([0.0, 0, 0])
    for eps, expected in [
        (1e-08, ([0.933333333, -1.95, 0.5], [2e-09, -1e-09, 0], [0, 0, 0])),
        (1e-07, ([0.983333333, -1.990909091, 0.5], [2e-09, -1e-09, 0], [0, 0, 0])),
    ]:
        answer = adam_step(w, gradient, m, v, 1, 0.1, 0.9, 0.999, eps)
        expect.close(answer, expected, ("w", "m", "v"), atol=1e-9)


@pytest.mark.exercise("adam_step")
def test_adam_matrix():
    """A matrix of weights at step 12, with eps = 0.01."""
    w = np.array([[-1.6, -1.7], [0.9, 0.3]])
    gradient = np.array([[1.6, -2.9], [2.4, 2.3]])
    m = np.array([[-0.2, -0.2], [0.7, -0.6]])
    v = np.array([[0.8, 0.2], [1.2, 1.7]])
    expected = (
        [[-1.624545, -1.563292], [0.774, 0.302114]],
        [[0.16, -0.74], [1.04, -0.02]],
        [[0.888, 0.6105], [1.428, 1.8795]],
    )
    answer = adam_step(w, gradient, m, v, 12, 0.2, 0.8, 0.95, 0.01)
    expect.close(answer, expected, ("w", "m", "v"), atol=1e-6)


@pytest.mark.exercise("central_difference_gradient")
def test_product_gradient():
    """The product of the entries of a matrix."""
    answer = central_difference_gradient(lambda x: x.prod(), np.array([[1.0, 2.0], [3.0, 4.0]]))
    expect.close(answer, np.array([[24.0, 12.0], [8.0, 6.0]]), "the gradient")


@pytest.mark.exercise("central_difference_gradient")
def test_large_step():
    """For a sum of cubes at integers, a step of 0.5 overshoots each slope by 0.25."""
    answer = central_difference_gradient(lambda x: (x**3).sum(), np.array([1, -2, 3]), 0.5)
    expect.close(answer, np.array([3.25, 12.25, 27.25]), "the gradient")


@pytest.mark.exercise("central_difference_gradient")
def test_coupled_entries():
    """A function that couples the entries of a non-square matrix, with h = 0.5."""
    x = np.array([[1.0, 0.0, -2.0], [0.5, 3.0, -0.5]])
    answer = central_difference_gradient(lambda x: x.sum() ** 3 + (x**2).sum(), x, 0.5)
    expected = [[14.25, 12.25, 8.25], [13.25, 18.25, 11.25]]
    expect.close(answer, expected, "the gradient")


@pytest.mark.exercise("activation_backward")
def test_three_slopes():
    """With dA = 1, the answer is the slope itself."""
    expected = {
        "sigmoid": np.array([0.045177, 0.104994, 0.196612, 0.25, 0.196612, 0.104994, 0.045177]),
        "tanh": np.array([0.009866, 0.070651, 0.419974, 1, 0.419974, 0.070651, 0.009866]),
        "relu": np.array([0.0, 0, 0, 0, 1, 1, 1]),
    }
    answer = {kind: activation_backward(POINTS, np.ones(7), kind) for kind in expected}
    plot.compare(answer, expected, curves, "The slopes of the activations", x="z", y="g'(z)")
    expect.close(answer, expected, "dZ", **GRADIENT)


@pytest.mark.exercise("activation_backward")
def test_relu_gate():
    """The relu lets a gradient of either sign through where its input was positive."""
    dZ = activation_backward(SQUARE, np.array([[-3.0, 5.0], [2.0, -1.0]]), "relu")
    expect.close(dZ, np.array([[-3.0, 0.0], [2.0, -1.0]]), "dZ", **GRADIENT)


@pytest.mark.exercise("activation_backward")
def test_slopes_with_upstream_gradient():
    """The sigmoid and tanh, with a dA that is not all ones."""
    Z, dA = np.array([[1.6, 3], [2, 1.4]]), np.array([[0.4, 0.6], [2, -2.8]])
    for kind, expected in [
        ("sigmoid", [[0.0559055, 0.027106], [0.2099872, -0.4443177]]),
        ("tanh", [[0.0602108, 0.0059196], [0.1413016, -0.6052269]]),
    ]:
        expect.close(activation_backward(Z, dA, kind), expected, "dZ", **GRADIENT)


@pytest.mark.exercise("activation_backward", edge="very large entries")
def test_saturated_slopes():
    """The sigmoid and tanh at ±1000."""
    Z, dA = np.array([-1000.0, 0.5, 1000]), np.array([2.0, -3, 4])
    for kind, expected in [("sigmoid", [0, -0.7050111, 0]), ("tanh", [0, -2.3593432, 0])]:
        expect.close(activation_backward(Z, dA, kind), expected, "dZ", **GRADIENT)


@pytest.mark.exercise("dense_backward")
def test_square_layer_gradients():
    """Three samples and a square weight matrix."""
    answer = dense_backward(INPUTS, SQUARE, np.array([[1.0, 0.0], [0.0, 2.0], [1.0, -1.0]]))
    dX = np.array([[1.0, 0.5], [-4.0, 6.0], [3.0, -2.5]])
    expected = dX, np.array([[1.0, -2.0], [5.0, -2.0]]), np.array([2.0, 1.0])
    expect.close(answer, expected, ("dX", "dW", "db"), **GRADIENT)


@pytest.mark.exercise("dense_backward")
def test_one_unit_gradients():
    """Two samples and one unit."""
    answer = dense_backward(INPUTS[:2], np.array([[3.0], [-1.0]]), np.array([[2.0], [4.0]]))
    expected = np.array([[6.0, -2.0], [12.0, -4.0]]), np.array([[-2.0], [6.0]]), np.array([6.0])
    expect.close(answer, expected, ("dX", "dW", "db"), **GRADIENT)


@pytest.mark.exercise("softmax_cross_entropy")
def test_known_probabilities():
    """Scores whose softmax is (0.1, 0.2, 0.7) and (0.5, 0.25, 0.25)."""
    loss, dZ = softmax_cross_entropy(np.log([[1, 2, 7], [4, 2, 2]]), np.array([2, 1]))
    expect.close(loss, 0.871485, "loss", **ROUNDED)
    expect.close(dZ, np.array([[0.05, 0.1, -0.15], [0.25, -0.375, 0.125]]), "dZ", **GRADIENT)


@pytest.mark.exercise("softmax_cross_entropy", edge="very large scores")
def test_confident_error():
    """One sample is confidently wrong, and the other confidently right."""
    loss, dZ = softmax_cross_entropy(np.array([[1000.0, 0.0], [-1000.0, 0.0]]), np.array([1, 1]))
    expect.close(loss, 500.0, "loss")
    expect.close(dZ, np.array([[0.5, -0.5], [0.0, 0.0]]), "dZ", **GRADIENT)


@pytest.mark.exercise("softmax_cross_entropy", edge="a class that is absent from y")
def test_absent_classes():
    """Three samples and four classes, of which the last two do not occur."""
    Z = np.array([[1.6, -0.9, 0.6, 1.5], [-1.8, 1.3, 3, -0.1], [-2.9, -2.8, -2.4, -2.7]])
    y = np.array([1, 0, 1])
    expected = (
        3.2909304,
        [
            [0.1415547, -0.3217138, 0.0520751, 0.128084],
            [-0.3311138, 0.0492689, 0.2696954, 0.0121496],
            [0.0669977, -0.2592894, 0.1104605, 0.0818312],
        ],
    )
    expect.close(softmax_cross_entropy(Z, y), expected, ("loss", "dZ"), **GRADIENT)


@pytest.mark.exercise("batch_norm_forward")
def test_two_scales():
    """Two features on different scales give similar outputs."""
    X = np.array([[1.0, 100.0], [2.0, 300.0], [3.0, 200.0]])
    answer = batch_norm_forward(X, np.ones(2), np.zeros(2))
    expected = np.array([[-1.224736, -1.224745], [0.0, 1.224745], [1.224736, 0.0]])
    expect.close(answer, expected, "Y", **ROUNDED)


@pytest.mark.exercise("batch_norm_forward")
def test_scale_and_shift():
    """A variance of 9 with eps = 16, and a constant column."""
    X = np.array([[1.0, 4.0], [7.0, 4.0]])
    answer = batch_norm_forward(X, np.array([10.0, 2.0]), np.array([1.0, -3.0]), 16.0)
    expect.close(answer, np.array([[-5.0, -3.0], [7.0, -3.0]]), "Y")


@pytest.mark.exercise("batch_norm_forward")
def test_three_features_normalised():
    """Two samples of three features, with eps = 0.5."""
    X = np.array([[1.7, 2.3, -1.7], [2.4, 2.8, -1.2]])
    gamma = np.array([-0.1, 0.9, -2])
    beta = np.array([2.1, -0.9, 2.9])
    expected = [[2.144361, -1.2, 3.566667], [2.055639, -0.6, 2.233333]]
    expect.close(batch_norm_forward(X, gamma, beta, 0.5), expected, "Y", atol=1e-6)


TILE = image([[1, 3, 2, 0], [4, 9, 5, 8], [-6, -2, 7, 6], [-5, -3, -1, -4]])


@pytest.mark.exercise("max_pool_forward")
def test_separate_windows():
    """Four windows that do not overlap, one of them all negative."""
    expect.close(max_pool_forward(TILE, 2, 2), image([[9, 8], [-2, 7]]), "Y")


@pytest.mark.exercise("max_pool_forward")
def test_overlapping_windows():
    """Nine windows that overlap."""
    expect.close(max_pool_forward(TILE, 2, 1), image([[9, 9, 8], [9, 9, 8], [-2, 7, 7]]), "Y")


@pytest.mark.exercise("max_pool_forward")
def test_non_square_pooling():
    """Two images of one channel, with a non-square output."""
    X = np.array(
        [
            [[[7.0, 6, -8, -7, 1], [2, -6, -5, -7, 2], [7, 4, 9, -3, -8]]],
            [[[-2, -5, 5, -3, -2], [6, -7, -5, -2, 5], [-7, 1, -4, -1, -7]]],
        ]
    )
    expected = [[[[7, 6, -5, 2], [7, 9, 9, 2]]], [[[6, 5, 5, 5], [6, 1, -1, 5]]]]
    expect.close(max_pool_forward(X, 2, 1), expected, "Y")


@pytest.mark.exercise("max_pool_forward", edge="pixels that no window covers")
def test_pooling_with_gaps():
    """Two channels, with a stride that leaves some pixels uncovered."""
    X = np.array(
        [
            [
                [[6.0, -2, 6], [4, 7, 4], [4, 4, -3], [-7, -8, -6], [-3, 2, -6], [-1, -9, -3]],
                [[1, -4, 3], [4, -3, 4], [-3, 1, 8], [6, 3, -5], [8, 7, 7], [-7, -4, -5]],
            ]
        ]
    )
    expected = [[[[7], [2]], [[4], [8]]]]
    expect.close(max_pool_forward(X, 2, 3), expected, "Y")


@pytest.mark.exercise("rnn_forward")
def test_fading_memory():
    """One input, and then three steps in which its effect decays."""
    X, one = np.array([[1.0], [0.0], [0.0], [0.0]]), np.ones((1, 1))
    H = rnn_forward(X, np.zeros(1), one, one / 2, np.zeros(1))
    expect.close(H, np.array([[0.761594], [0.363399], [0.179726], [0.089622]]), "H", **ROUNDED)


@pytest.mark.exercise("rnn_forward")
def test_two_units():
    """Three steps of two units, with a starting state and a bias."""
    Wh = np.array([[0.5, -1.0], [0.25, 0.0]])
    H = rnn_forward(INPUTS, np.array([0.5, -0.5]), SQUARE / 10, Wh, np.array([0.1, -0.2]))
    expected = np.array([[0.401134, -0.291313], [0.151562, -0.245985], [0.258299, 0.499348]])
    expect.close(H, expected, "H", **ROUNDED)


@pytest.mark.exercise("rnn_forward", edge="a sequence of one step")
def test_one_step_three_units():
    """One step of two features and three units."""
    X = np.array([[0.2, 1]])
    h0 = np.array([0.1, -0.7, -0.8])
    Wx = np.array([[-0.2, 0.4, 0], [-0.9, 0.3, -0.1]])
    Wh = np.array([[-0.7, -0.2, 0.6], [0.6, -0.2, -0.8], [0.9, 0.8, 0.8]])
    b = np.array([-0.9, 0.4, -1])
    expected = [[-0.995524, 0.254296, -0.807569]]
    expect.close(rnn_forward(X, h0, Wx, Wh, b), expected, "H", atol=1e-6)


@pytest.mark.exercise("lstm_cell")
def test_set_gates():
    """Biases that set i = 0.5, f = 0.75, g = 0.8 and o = 0.2."""
    zero, W = np.zeros((1, 1)), np.zeros((1, 4))
    answer = lstm_cell(zero, zero, np.array([[0.8]]), W, W, np.log([1, 3, 3, 0.25]))
    expect.close(answer, (np.array([[0.152319]]), np.array([[1.0]])), ("h", "c"), **ROUNDED)


@pytest.mark.exercise("lstm_cell")
def test_two_cells():
    """One sequence and two units, so each block has two columns."""
    Wx, Wh = np.linspace(-1, 1, 8)[None], np.linspace(1, -0.5, 16).reshape(2, 8)
    h, c = np.array([[0.5, -0.25]]), np.array([[1.0, -2.0]])
    answer = lstm_cell(np.array([[2.0]]), h, c, Wx, Wh, np.zeros(8))
    expected = (np.array([[0.383072, -0.613364]]), np.array([[0.486058, -0.822477]]))
    expect.close(answer, expected, ("h", "c"), **ROUNDED)


@pytest.mark.exercise("lstm_cell")
def test_batch_of_cells():
    """Two sequences of three features, with one unit and a bias."""
    X = np.array([[0.0, -0.7, 0.5], [0, -0.9, -0.9]])
    h = np.array([[-0.5], [0.4]])
    c = np.array([[-1.0], [0.8]])
    Wx = np.array([[-0.1, 0.8, 0.4, -0.2], [-0.1, 0.8, -0.8, 0.6], [0.9, 1, 0.9, 0.4]])
    Wh = np.array([[-1.0, 0.7, -0.1, 0]])
    b = np.array([-0.8, -0.3, 0.6, 0.6])
    expected = ([[0.109472], [0.078254]], [[0.186466], [0.186001]])
    expect.close(lstm_cell(X, h, c, Wx, Wh, b), expected, ("h", "c"), atol=1e-6)


@pytest.mark.exercise("dot_product_attention")
def test_two_queries():
    """Two queries, and three keys with one value each."""
    output, weights = dot_product_attention(SQUARE, INPUTS / 2, np.array([[1.0], [2.0], [4.0]]))
    expected = np.array([[0.360966, 0.514058, 0.124976], [0.280636, 0.040146, 0.679218]])
    expect.close(weights, expected, "weights", **ROUNDED)
    expect.close(output, np.array([[1.888987], [3.0778]]), "output", **ROUNDED)


@pytest.mark.exercise("dot_product_attention", edge="causal=True")
def test_running_mean():
    """With equal scores, causal attention is a running mean."""
    V = np.array([[4.0], [8.0], [0.0], [8.0]])
    output, weights = dot_product_attention(np.ones((4, 2)), np.ones((4, 2)), V, True)
    expected = np.array([[12, 0, 0, 0], [6, 6, 0, 0], [4, 4, 4, 0], [3, 3, 3, 3]]) / 12
    plot.compare(
        weights,
        expected,
        lambda shares: [plot.matrix(shares, "weight")],
        "The weight that each query gives to each key",
        x="key",
        y="query",
    )
    expect.close(weights, expected, "weights")
    expect.close(output, np.array([[4.0], [6.0], [4.0], [5.0]]), "output")


@pytest.mark.exercise("dot_product_attention")
def test_attention_unequal_sizes():
    """Two queries of four features, and three keys with two values each."""
    Q = np.array([[-0.3, 0.3, 0, 0.5], [0.1, 0.4, 0, -0.3]])
    K = np.array([[0.0, 2.1, 2.9, -0.9], [1.7, 1.9, -1.5, 2.5], [-0.7, -0.7, 2, -2.5]])
    V = np.array([[-1.9, 2.9], [1.8, -0.1], [-2, -0.8]])
    expected = (
        [[0.088844, 0.718055], [-0.932338, 0.97722]],
        [[0.307821, 0.541595, 0.150584], [0.429312, 0.269666, 0.301022]],
    )
    expect.close(dot_product_attention(Q, K, V), expected, ("output", "weights"), atol=1e-6)


@pytest.mark.exercise("dot_product_attention", edge="very large scores")
def test_attention_large_scores():
    """Scores in the thousands of either sign, with causal false and true."""
    Q = np.array([[60.0, 0.5], [-60, 1], [0, -1]])
    K = np.array([[60.0, 1], [60, -0.5], [120, 2]])
    V = np.array([[1.0], [2], [4]])
    for causal, expected in [
        (
            False,
            (
                [[4], [1.257183], [1.996836]],
                [[0, 0, 1], [0.742817, 0.257183, 0], [0.22824, 0.659221, 0.112538]],
            ),
        ),
        (
            True,
            (
                [[1], [1.257183], [1.996836]],
                [[1, 0, 0], [0.742817, 0.257183, 0], [0.22824, 0.659221, 0.112538]],
            ),
        ),
    ]:
        answer = dot_product_attention(Q, K, V, causal)
        expect.close(answer, expected, ("output", "weights"), atol=1e-6)


@pytest.mark.exercise("dot_product_attention", edge="causal=True")
def test_attention_causal_scores():
    """Causal attention with unequal scores."""
    Q = np.array([[0.8, 0.4], [0.6, 0.9], [0.2, 0]])
    K = np.array([[1.5, -1.1], [2.7, -1.9], [-2, -2.1]])
    V = np.array([[2.7], [2.1], [0.5]])
    expected = (
        [[2.7], [2.4], [1.965689]],
        [[1, 0, 0], [0.5, 0.5, 0], [0.35784, 0.424025, 0.218135]],
    )
    expect.close(dot_product_attention(Q, K, V, True), expected, ("output", "weights"), atol=1e-6)


@pytest.mark.exercise("conv2d_forward")
def test_edges_of_a_digit():
    """A filter that finds where the ink of a handwritten 0 begins and ends, from left to right."""
    X = datasets.digits()[0][0].reshape(1, 1, 8, 8)
    Y = conv2d_forward(X, image([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]), np.zeros(1))
    expected = image(
        [
            [46, 42, -17, -3, -11, -42],
            [55, 9, -45, 26, 19, -45],
            [47, -14, -47, 34, 32, -36],
            [39, -18, -38, 38, 30, -38],
            [44, -10, -32, 40, 10, -45],
            [45, 15, -14, 13, -24, -36],
        ]
    )
    plot.compare(
        Y,
        expected,
        lambda maps: [plot.matrix(maps[0, 0], "response")],
        "The response of the filter: positive where ink begins, negative where it ends",
        x="column",
        y="row",
    )
    expect.close(Y, expected, "Y")


@pytest.mark.exercise("conv2d_forward")
def test_stride_and_padding():
    """A stride of 2, a border of zeros and a bias."""
    Y = conv2d_forward(TILE, image([[1, 0], [0, 2]]), np.array([10.0]), 2, 1)
    expect.close(Y, image([[12, 14, 10], [-2, 33, 18], [10, 7, 6]]), "Y")


@pytest.mark.exercise("conv2d_forward")
def test_two_channels():
    """An image with two channels, and one filter with a bias."""
    X = np.array([[[[1.0, 2, 3], [4, 5, 6]], [[0, 1, 2], [2, 0, -1]]]])
    W = np.array([[[[1.0, 0], [0, 2]], [[0, 3], [1, 0]]]])
    expect.close(conv2d_forward(X, W, np.array([10.0])), image([[26, 30]]), "Y")


@pytest.mark.exercise("conv2d_forward")
def test_batch_of_filters():
    """Two non-square images and three non-square filters."""
    X = np.array([[[[3.0, -1, -2, 0], [3, 4, -2, -2]]], [[[-3, 4, 1, 1], [2, 1, 4, 0]]]])
    W = np.array([[[[2.0, 0, -1]]], [[[-2, -2, -1]]], [[[-2, 3, 0]]]])
    b = np.array([1.0, -2, 0.5])
    expected = [
        [[[9, -1], [9, 11]], [[-4, 4], [-14, -4]], [[-8.5, -3.5], [6.5, -13.5]]],
        [[[-6, 8], [1, 3]], [[-5, -13], [-12, -12]], [[18.5, -4.5], [-0.5, 10.5]]],
    ]
    expect.close(conv2d_forward(X, W, b), expected, "Y")


@pytest.mark.exercise("conv2d_forward", edge="padding with a stride above 1")
def test_non_square_padding():
    """A non-square image and filter, with padding and a stride of 2."""
    X = np.array(
        [
            [
                [[0.0, 4, 2], [3, 3, 2], [1, 3, -2], [0, -2, -3]],
                [[4, 0, -1], [-2, -3, 1], [-1, -3, 1], [4, -1, 2]],
            ]
        ]
    )
    W = np.array(
        [
            [[[1.0, 3], [-1, 3], [2, 0]], [[4, -1], [0, -1], [2, 3]]],
            [[[3, 2], [-3, -2], [2, 0]], [[1, -3], [1, -1], [-2, 4]]],
        ]
    )
    b = np.array([1.0, -2])
    expected = [[[[-9, 7], [28, -13]], [[-14, -1], [25, 2]]]]
    expect.close(conv2d_forward(X, W, b, 2, 1), expected, "Y")


@pytest.mark.exercise("two_layer_backprop")
def test_silent_unit():
    """One sample, for which the second hidden unit is off and passes no gradient back."""
    params = [
        np.array([[1.0, -1.0]]),
        np.zeros(2),
        np.array([[1.0, 0], [0, 1]]),
        np.array([0, 2.0]),
    ]
    loss, gradients = two_layer_backprop(np.array([[2.0]]), np.array([0]), params)
    expect.close(loss, np.log(2), "loss")
    expected = [[[-1, 0]], [-0.5, 0], [[-1, 1], [0, 0]], [-0.5, 0.5]]
    expect.close(gradients, [np.array(g, float) for g in expected], "gradients", **GRADIENT)


@pytest.mark.exercise("two_layer_backprop")
def test_small_batch():
    """Three samples, two hidden units and two classes."""
    params = [SQUARE, np.array([0.5, -5.0]), np.array([[0.5, -0.5], [0.25, 1.0]]), np.zeros(2)]
    loss, gradients = two_layer_backprop(INPUTS, np.array([1, 0, 0]), params)
    expect.close(loss, 1.528433, "loss", **ROUNDED)
    expected = [
        np.array([[0.308047, 0.0], [-0.114964, 0.548294]]),
        np.array([0.064361, 0.182765]),
        np.array([[0.282746, -0.282746], [-0.974745, 0.974745]]),
        np.array([-0.102306, 0.102306]),
    ]
    expect.close(gradients, expected, "gradients", **GRADIENT)


@pytest.mark.exercise("two_layer_backprop")
def test_backprop_unequal_sizes():
    """Two samples, three hidden units and four classes, of which two do not occur."""
    X = np.array([[3.0], [-0.4]])
    y = np.array([1, 0])
    params = [
        np.array([[0.4, -0.6, -0.7]]),
        np.array([0.3, -0.4, -0.1]),
        np.array([[-0.3, 1, 0.4, -0.5], [0, 0.7, -0.2, 0.8], [-0.6, -0.3, -0.5, -0.3]]),
        np.array([0.7, -0.4, -0.1, 0.4]),
    ]
    expected = (
        0.8907774,
        [
            [[-0.8949093, 0, -0.030152]],
            [-0.1402961, 0, 0.0753799],
            [
                [0.1010552, -0.3997734, 0.1993295, 0.0993887],
                [0, 0, 0, 0],
                [-0.0564979, 0.0141202, 0.016905, 0.0254727],
            ],
            [-0.2172119, -0.1953915, 0.2180373, 0.1945662],
        ],
    )
    expect.close(two_layer_backprop(X, y, params), expected, ("loss", "gradients"), **GRADIENT)


@pytest.mark.exercise("two_layer_backprop", edge="relu at exactly 0")
def test_backprop_at_kink():
    """One hidden unit has an input of exactly 0."""
    X = np.array([[1.0], [-2]])
    y = np.array([1, 0])
    params = [
        np.array([[0.5, 0]]),
        np.array([1.5, 0]),
        np.array([[0.5, -1], [2, 0.25]]),
        np.array([0.1, -0.2]),
    ]
    expected = (
        1.8181389,
        [
            [[1.1121593, 0]],
            [0.5289028, 0],
            [[0.8996225, -0.8996225], [0, 0]],
            [0.3526019, -0.3526019],
        ],
    )
    expect.close(two_layer_backprop(X, y, params), expected, ("loss", "gradients"), **GRADIENT)


@pytest.mark.exercise("batch_norm_backward")
def test_common_shift():
    """Normalising undoes a shift of the whole batch, so an even dY gives dX = 0."""
    answer = batch_norm_backward(INPUTS, np.array([2.0, 3.0]), np.ones((3, 2)))
    expected = np.zeros((3, 2)), np.zeros(2), np.array([3.0, 3.0])
    expect.close(answer, expected, ("dX", "dgamma", "dbeta"), **GRADIENT)


@pytest.mark.exercise("batch_norm_backward")
def test_one_output():
    """The gradient of one output reaches every sample. Here s = 2."""
    X, dY = np.array([[0.0], [0.0], [3.0]]), np.array([[6.0], [0.0], [0.0]])
    answer = batch_norm_backward(X, np.array([4.0]), dY, 2.0)
    expected = np.array([[7.0], [-5.0], [-2.0]]), np.array([-3.0]), np.array([6.0])
    expect.close(answer, expected, ("dX", "dgamma", "dbeta"), **GRADIENT)


@pytest.mark.exercise("batch_norm_backward")
def test_normalisation_gradients():
    """Four samples of two features with different variances."""
    X = np.array([[-2.8, 5.1], [0.8, -5.1], [-2, -4.5], [-0.8, 2.7]])
    gamma = np.array([1.9, 0.5])
    dY = np.array([[-0.2, 1.4], [-0.7, -0.1], [1.3, -2.9], [-2.7, 0.1]])
    expected = (
        [
            [-0.4491305, 0.0388418],
            [1.042902, 0.16603],
            [2.1391072, -0.1669188],
            [-2.7328786, -0.037953],
        ],
        [-2.3590649, 4.5739737],
        [-2.3, -1.5],
    )
    answer = batch_norm_backward(X, gamma, dY)
    expect.close(answer, expected, ("dX", "dgamma", "dbeta"), **GRADIENT)


@pytest.mark.exercise("batch_norm_backward", edge="a constant column")
def test_constant_column_gradients():
    """One feature is constant, with eps = 0.01."""
    X = np.array([[-0.9, 1.5], [1.9, 1.5], [2.7, 1.5]])
    gamma = np.array([-2.2, -2.8])
    dY = np.array([[-0.7, 3], [-0.2, 2.7], [-0.1, -3]])
    expected = (
        [[0.0085225, -58.8], [-0.0293333, -50.4], [0.0208108, 109.2]],
        [0.7844755, 0],
        [-1, 2.7],
    )
    answer = batch_norm_backward(X, gamma, dY, 0.01)
    expect.close(answer, expected, ("dX", "dgamma", "dbeta"), **GRADIENT)


@pytest.mark.exercise("max_pool_backward")
def test_four_winners():
    """Four windows that do not overlap."""
    expected = image([[0, 0, 0, 0], [0, 1, 0, 2], [0, 3, -4, 0], [0, 0, 0, 0]])
    dX = max_pool_backward(TILE, image([[1, 2], [3, -4]]), 2, 2)
    expect.close(dX, expected, "dX", **GRADIENT)


@pytest.mark.exercise("max_pool_backward")
def test_repeated_winners():
    """Where windows overlap, a pixel can be the maximum of several."""
    expected = image([[0, 0, 0, 0], [0, 4, 0, 2], [0, 1, 2, 0], [0, 0, 0, 0]])
    expect.close(max_pool_backward(TILE, np.ones((1, 1, 3, 3)), 2, 1), expected, "dX", **GRADIENT)


@pytest.mark.exercise("max_pool_backward")
def test_non_square_pooling_gradients():
    """Two images of one channel, with a non-square output."""
    X = np.array(
        [
            [[[-6.0, -10, -12, 10], [11, 2, 4, 3], [6, -3, -2, -11]]],
            [[[-1, 1, -5, 9], [-9, 0, -8, 8], [5, -7, 7, -4]]],
        ]
    )
    dY = np.array([[[[-2.8, 0.7, -1.4], [-0.1, 0.8, 2.4]]], [[[2.9, 0.2, 0.6], [1, -0.4, 2.7]]]])
    expected = [
        [[[0, 0, 0, -1.4], [-2.9, 0, 3.9, 0], [0, 0, 0, 0]]],
        [[[0, 3.1, 0, 0.6], [0, 0, 0, 2.7], [1, 0, -0.4, 0]]],
    ]
    expect.close(max_pool_backward(X, dY, 2, 1), expected, "dX", **GRADIENT)


@pytest.mark.exercise("max_pool_backward", edge="pixels that no window covers")
def test_pooling_gradients_with_gaps():
    """Two channels, with a stride that leaves some pixels uncovered."""
    X = np.array(
        [
            [
                [[-8.0, -1, -6], [-9, -10, -3], [7, -4, 8], [-12, -18, 5], [0, 9, 6], [3, -2, 2]],
                [
                    [-15, 10, -16],
                    [13, 1, 14],
                    [11, -5, -17],
                    [17, 16, 12],
                    [-14, 4, 15],
                    [-13, -7, -11],
                ],
            ]
        ]
    )
    dY = np.array([[[[-0.7], [-0.2]], [[1.6], [1.4]]]])
    expected = [
        [
            [[0, -0.7, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, -0.2, 0], [0, 0, 0]],
            [[0, 0, 0], [1.6, 0, 0], [0, 0, 0], [1.4, 0, 0], [0, 0, 0], [0, 0, 0]],
        ]
    ]
    expect.close(max_pool_backward(X, dY, 2, 3), expected, "dX", **GRADIENT)


@pytest.mark.exercise("max_pool_backward", edge="tied pixels")
def test_tied_winners():
    """Tied pixels receive their window's gradient only once in total."""
    dX = max_pool_backward(image([[5, 5, 1, 2], [5, 0, 2, 0]]), image([[6, -3]]), 2, 2)
    dX = expect.array(dX, (1, 1, 2, 4), "dX")[0, 0]
    expect.close(dX[[1, 0, 1], [1, 2, 3]], [0, 0, 0], "dX at the other pixels", **GRADIENT)
    totals = [dX[:, :2].sum(), dX[:, 2:].sum()]
    expect.close(totals, [6, -3], "the total of each window", **GRADIENT)


@pytest.mark.exercise("conv2d_backward")
def test_filter_gradients():
    """Two windows that share a column."""
    X, W = image([[1, 2, 3], [4, 5, 6]]), image([[1, 2], [3, 4]])
    expected = image([[1, 12, 20], [3, 34, 40]]), image([[21, 32], [54, 65]]), np.array([11.0])
    expect.close(conv2d_backward(X, W, image([[1, 10]])), expected, ("dX", "dW", "db"), **GRADIENT)


@pytest.mark.exercise("conv2d_backward")
def test_padded_gradients():
    """With a stride of 2 and a border of zeros, each window covers one real pixel."""
    X, W = image([[1, 2], [3, 4]]), image([[5, 6], [7, 8]])
    answer = conv2d_backward(X, W, image([[1, 2], [-1, 3]]), 2, 1)
    expected = image([[8, 14], [-6, 15]]), image([[12, -3], [4, 1]]), np.array([5.0])
    expect.close(answer, expected, ("dX", "dW", "db"), **GRADIENT)


@pytest.mark.exercise("conv2d_backward")
def test_gradients_of_two_images():
    """A batch of two images, each a single row of three pixels."""
    X, dY = np.array([[[[1.0, 2, 3]]], [[[4, 5, 6]]]]), np.array([[[[1.0, 10]]], [[[2, -1]]]])
    answer = conv2d_backward(X, image([[1, 2]]), dY)
    expected = np.array([[[[1.0, 12, 20]]], [[[2, 3, -2]]]]), image([[24, 36]]), np.array([12.0])
    expect.close(answer, expected, ("dX", "dW", "db"), **GRADIENT)


@pytest.mark.exercise("conv2d_backward")
def test_gradients_of_several_filters():
    """Two channels and three non-square filters."""
    X = np.array([[[[0.0, -2], [0, 0], [-3, -1]], [[-3, 3], [-2, 4], [3, 1]]]])
    W = np.array(
        [[[[4.0], [2]], [[-1], [-2]]], [[[-3], [4]], [[3], [1]]], [[[3], [2]], [[4], [-3]]]]
    )
    dY = np.array([[[[3.0, 0], [1, -1]], [[0, 2], [4, -3]], [[-1, -2], [1, 0]]]])
    expected = (
        [[[[9, -12], [-1, 9], [20, -14]], [[-7, -2], [12, 0], [-1, -1]]]],
        [[[[0], [-2]], [[-15], [-4]]], [[[-4], [-9]], [[-14], [17]]], [[[4], [-3]], [[-5], [-3]]]],
        [3, 3, -2],
    )
    expect.close(conv2d_backward(X, W, dY), expected, ("dX", "dW", "db"), **GRADIENT)


@pytest.mark.exercise("conv2d_backward", edge="padding with a stride above 1")
def test_non_square_padded_gradients():
    """A non-square image and filter, with padding and a stride of 2."""
    X = np.array([[[[1.0, 2, 2, -1, 2], [1, 0, -1, -3, 1], [-2, 1, 1, 0, -3], [4, 3, 3, 3, 3]]]])
    W = np.array([[[[-2.0, 1], [2, 0], [1, 2]]]])
    dY = np.array([[[[1.0, -1, 1], [2, 4, -3]]]])
    expected = (
        [[[[0, -2, 0, 2, 0], [4, -9, 2, 7, -1], [0, 8, 0, -6, 0], [4, 4, 8, -3, -6]]]],
        [[[[9, -5], [1, 10], [0, 14]]]],
        [4],
    )
    expect.close(conv2d_backward(X, W, dY, 2, 1), expected, ("dX", "dW", "db"), **GRADIENT)


@pytest.mark.exercise("rnn_backward")
def test_vanishing_gradient():
    """A gradient at the last step is halved at each step back."""
    zero, one, dH = np.zeros((3, 1)), np.ones((1, 1)), np.array([[0.0], [0.0], [8.0]])
    answer = rnn_backward(zero, np.zeros(1), one, one / 2, zero, dH)
    expected = np.array([[2.0], [4.0], [8.0]]), np.ones(1), 0 * one, 0 * one, np.array([14.0])
    expect.close(answer, expected, ("dX", "dh0", "dWx", "dWh", "db"), **GRADIENT)


@pytest.mark.exercise("rnn_backward")
def test_two_steps_back():
    """Two steps of two units, with a gradient at each step."""
    X, h0, Wx = np.array([[1.0], [-1.0]]), np.array([0.5, -0.5]), np.array([[0.5, 1.0]])
    Wh = np.array([[0.5, -1.0], [0.25, 0.0]])
    H = np.array([[0.55459972, 0.46211716], [-0.10676242, -0.91454124]])  # the states for b = 0
    answer = rnn_backward(X, h0, Wx, Wh, H, np.array([[1.0, 0.0], [2.0, -1.0]]))
    expected = (
        np.array([[1.133861], [0.824984]]),
        np.array([0.356377, 0.372559]),
        np.array([[-0.486966, 0.552359]]),
        np.array([[1.841675, 0.103629], [0.168581, -0.269981]]),
        np.array([3.467441, 0.225124]),
    )
    expect.close(answer, expected, ("dX", "dh0", "dWx", "dWh", "db"), **GRADIENT)


@pytest.mark.exercise("rnn_backward")
def test_four_steps_back():
    """Four steps of three features and two units."""
    X = np.array([[-0.7, 0.6, -0.8], [-0.8, 0, -0.7], [1, -0.2, -0.9], [0.6, 1, 0.4]])
    h0 = np.array([-0.6, 0.5])
    Wx = np.array([[-0.9, -0.2], [0.8, -0.9], [0.2, 0.4]])
    Wh = np.array([[0.6, 0.5], [1, 0.2]])
    H = np.array(
        [
            [0.79687814, -0.72589741],
            [0.32052263, 0.13247634],
            [-0.72362355, -0.19087338],
            [-0.2775702, -0.85106037],
        ]
    )
    dH = np.array([[-1.0, 1.8], [-0.9, 2.7], [0.3, -1.3], [0.7, 1.8]])
    expected = (
        [
            [-0.1531653, -0.6744267, 0.3014425],
            [0.1294934, -3.3328582, 1.0327504],
            [-0.2942991, 0.8376418, -0.1246349],
            [-0.6807122, 0.0702268, 0.327715],
        ],
        [0.3778724, 0.1534708],
        [[1.4771417, -3.1516107], [0.5587473, 1.0543949], [0.4199247, -2.0120171]],
        [[-0.969812, 1.3974565], [0.5233073, -1.9566858]],
        [0.2875583, 3.6994033],
    )
    answer = rnn_backward(X, h0, Wx, Wh, H, dH)
    expect.close(answer, expected, ("dX", "dh0", "dWx", "dWh", "db"), **GRADIENT)


@pytest.mark.exercise("rnn_backward", edge="a sequence of one step")
def test_one_step_back():
    """A sequence of one step."""
    X = np.array([[-0.9]])
    h0 = np.array([0.1, 1])
    Wx = np.array([[0.7, 0.5]])
    Wh = np.array([[0.5, -0.7], [0.8, -0.4]])
    H = np.array([[0.21651806, -0.72589741]])
    dH = np.array([[-1.7, -0.3]])
    expected = (
        [[-1.2051737]],
        [-0.7108066, -1.2394744],
        [[1.4582735, 0.1277297]],
        [[-0.1620304, -0.0141922], [-1.6203039, -0.1419219]],
        [-1.6203039, -0.1419219],
    )
    answer = rnn_backward(X, h0, Wx, Wh, H, dH)
    expect.close(answer, expected, ("dX", "dh0", "dWx", "dWh", "db"), **GRADIENT)


# This case comes first so that its figure is the one on the page.
@pytest.mark.exercise("train_digit_network", weight=2)
def test_learning_curve():
    """12 hidden units learn to read from 150 handwritten digits, and are tested on 50 others."""
    noise = np.sin(np.arange(74 * 12) ** 2).reshape(74, 12) / 3  # the same on every numpy
    start = [noise[:64], np.zeros(12), noise[64:].T, np.zeros(10)]
    data = digit_split(np.arange(200) * 601 % 1797, 150)
    _, losses, accuracies = train_digit_network(*data, start, 0.25, 8, 6)
    expected_losses = np.array([1.69832, 0.99896, 0.564626, 0.366722, 0.261839, 0.195479])
    expected_accuracies = np.array([0.4, 0.66, 0.72, 0.74, 0.76, 0.8])
    epochs = np.arange(1, 7)
    plot.compare(
        (losses, accuracies),
        (expected_losses, expected_accuracies),
        lambda record: [
            plot.curve(epochs, record[0], "training loss"),
            plot.curve(epochs, record[1], "held-out accuracy"),
        ],
        "The learning curve: the loss falls as the network learns to read unseen digits",
        x="epoch",
        y="loss and accuracy",
    )
    expect.close(losses, expected_losses, "losses", **ROUNDED)
    expect.close(accuracies, expected_accuracies, "accuracies")


@pytest.mark.exercise("train_digit_network")
def test_three_samples():
    """One epoch over three samples: a batch of two, and then a batch of one."""
    y = np.array([1, 0, 0])
    start = [SQUARE, np.array([0.5, -5.0]), np.array([[0.5, -0.5], [0.25, 1.0]]), np.zeros(2)]
    params, losses, accuracies = train_digit_network(INPUTS, y, -INPUTS, y, start, 0.1, 2, 1)
    expected = [
        np.array([[0.953793, -2.0], [0.604215, 2.80822]]),
        np.array([0.519336, -5.063927]),
        np.array([[0.527384, -0.527384], [0.590943, 0.659057]]),
        np.array([0.064029, -0.064029]),
    ]
    expect.close(tuple(params), tuple(expected), PARAMS, **ROUNDED)
    expect.close(losses, np.array([1.242889]), "losses", **ROUNDED)
    expect.close(accuracies, np.array([0.666667]), "accuracies", **ROUNDED)


@pytest.mark.exercise("train_digit_network")
def test_batch_sizes():
    """Two epochs, with a batch_size that divides N and one that exceeds it."""
    X = np.array([[-0.5], [0.4], [0.3], [-0.5]])
    y = np.array([2, 0, 1, 0])
    X_test = np.array([[-0.6], [-1], [-0.8]])
    y_test = np.array([0, 1, 2])
    params = [
        np.array([[-0.2, 1]]),
        np.array([0.4, 0.3]),
        np.array([[0.4, 0.2, -0.1], [0.3, 0.4, 0.5]]),
        np.array([0.4, 0.9, -0.7]),
    ]
    for batch_size, expected in [
        (
            2,
            (
                [
                    [[-0.170241, 0.989414]],
                    [0.384782, 0.270744],
                    [[0.440484, 0.069713, -0.010197], [0.359339, 0.388945, 0.451716]],
                    [0.521152, 0.624237, -0.545389],
                ],
                [1.184268, 1.136812],
                [0.333333, 0.333333],
            ),
        ),
        (
            8,
            (
                [
                    [[-0.1797, 0.996839]],
                    [0.395005, 0.292815],
                    [[0.430962, 0.120586, -0.051548], [0.335981, 0.385905, 0.478113]],
                    [0.480117, 0.733291, -0.613409],
                ],
                [1.216373, 1.180427],
                [0.333333, 0.333333],
            ),
        ),
    ]:
        answer = train_digit_network(X, y, X_test, y_test, params, 0.3, batch_size, 2)
        expect.close(answer, expected, ("params", "losses", "accuracies"), atol=1e-6)
