"""Known mistakes of chapter 13: deep learning."""

import numpy as np

from grader import mistake
from reference import ch13_deep_learning as reference

mistake("dense_forward", "The bias is missing. Each unit adds its own.", change={" + b": ""})
mistake(
    "dense_forward",
    "The bias is added once for every input. It belongs outside the sum over i.",
    change={"+ b": "+ len(W) * b"},
)
mistake(
    "dense_forward",
    "Your negative outputs are clipped to 0. This layer has no activation.",
    change={"X @ W + b": "np.maximum(X @ W + b, 0)"},
)

mistake(
    "activation_forward",
    "Your sigmoid decreases as z increases. Check the sign in its exponent.",
    change={"_sigmoid(Z)": "_sigmoid(-Z)"},
)
mistake(
    "activation_forward",
    "For large entries your tanh divides infinity by infinity. Use a form in which no exponential "
    "overflows.",
    change={"np.tanh(Z)": "(np.exp(Z) - np.exp(-Z)) / (np.exp(Z) + np.exp(-Z))"},
)
mistake(
    "activation_forward",
    "Your relu gives 0 or 1, which is its derivative. A positive entry should keep its value.",
    change={"np.maximum(Z, 0)": "1.0 * (Z > 0)"},
)

mistake(
    "inverted_dropout",
    "The entries that you keep are not scaled up, so the expected output shrinks in training.",
    change={"X / (1 - p)": "X"},
)
mistake(
    "inverted_dropout",
    "You keep the entries whose draw is below p. Here p is the probability of dropping.",
    change={"draws < p": "draws >= p"},
)
mistake(
    "inverted_dropout",
    "You drop an entry whose draw equals p. Only draws strictly below p are dropped.",
    change={"draws < p": "draws <= p"},
)
mistake(
    "inverted_dropout",
    "You scale X outside training. Inverted dropout does all its scaling in training.",
    change={"return X\n": "return X * (1 - p)\n"},
)
mistake(
    "inverted_dropout",
    "You drop entries outside training too. Look at the argument `training`.",
    change={"not training": "False"},
)

mistake(
    "initial_layer_weights",
    "You use the variance as the standard deviation. Which of the two does the generator take?",
    change={"np.sqrt(variance)": "variance"},
)
mistake(
    "initial_layer_weights",
    "Your He weights are scaled by the number of units. Their variance depends on the number of "
    "inputs.",
    change={"2 / fan_in if": "2 / fan_out if"},
)
mistake(
    "initial_layer_weights",
    "Your Xavier weights ignore fan_out. This scheme balances the inputs and the outputs.",
    change={"2 / (fan_in + fan_out)": "1 / fan_in"},
)

mistake(
    "momentum_step",
    "You move w by the old velocity. Update the velocity first.",
    change={"w + new_velocity": "w + velocity"},
)
mistake(
    "momentum_step",
    "Your velocity accumulates the gradient itself, which is another convention. Here it "
    "accumulates the step, including the rate and the minus sign.",
    change={"- rate * gradient": "+ gradient", "w + new_velocity": "w - rate * new_velocity"},
)
mistake(
    "momentum_step",
    "Your velocity changes in the direction of the gradient. Descent uses the negative gradient.",
    change={"- rate * gradient": "+ rate * gradient"},
)

mistake(
    "adam_step",
    "Your step has no bias correction. m and v start at 0, so early on they are too small.",
    change={"rate * m_hat / (np.sqrt(v_hat)": "rate * new_m / (np.sqrt(new_v)"},
)
mistake(
    "adam_step",
    "Your eps is inside the square root. It is added after the square root is taken.",
    change={"(np.sqrt(v_hat) + eps)": "np.sqrt(v_hat + eps)"},
)
mistake(
    "adam_step",
    "You return the corrected moments. The next step needs them as they were before correction.",
    change={"new_m, new_v": "m_hat, v_hat"},
)
mistake(
    "adam_step",
    "Your bias correction is one step ahead. t already starts at 1.",
    change={"beta1**t": "beta1 ** (t + 1)", "beta2**t": "beta2 ** (t + 1)"},
)
mistake(
    "adam_step",
    "Your bias correction is that of the first step, whatever t is. The correction decreases as t "
    "increases.",
    change={"beta1**t": "beta1", "beta2**t": "beta2"},
)

mistake(
    "central_difference_gradient",
    "This is a one-sided difference. A central one steps the same distance to both sides of x.",
    change={"f(x - step)) / (2 * h)": "f(x)) / h"},
)
mistake(
    "central_difference_gradient",
    "Your derivatives are too large by a factor of 2. How far apart are the two points?",
    change={"(2 * h)": "h"},
)
mistake(
    "central_difference_gradient",
    "When x contains integers, your perturbed points are truncated to integers. A copy keeps the "
    "dtype of the original array.",
    change={
        "f(x + step) - f(x - step)": (
            "f((x + step).astype(x.dtype)) - f((x - step).astype(x.dtype))"
        )
    },
)


@mistake(
    "central_difference_gradient",
    "You leave each entry perturbed when you continue with the next. Every partial derivative is "
    "taken at x itself.",
)
def left_shifted(f, x, h=1e-5):
    point, slopes = x.astype(float), np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        point[index] = x[index] + h
        above = f(point.copy())
        point[index] = x[index] - h
        slopes[index] = (above - f(point.copy())) / (2 * h)
    return slopes


mistake(
    "activation_backward",
    "You treat Z as the output of the activation. It is the input, so apply the activation first.",
    change={"activation_forward(Z, kind)": "Z"},
)
mistake(
    "activation_backward",
    "You return only the derivative of the activation. The chain rule multiplies it by the "
    "incoming gradient.",
    change={"dA * (Z > 0)": "1.0 * (Z > 0)", "dA * (A * (1 - A)": "(A * (1 - A)"},
)
mistake(
    "activation_backward",
    "Your relu passes the gradient at z = 0. Its derivative there is defined as 0.",
    change={"Z > 0": "Z >= 0"},
)
mistake(
    "activation_backward",
    "Your relu tests the sign of dA. The sign of Z determines where the gradient passes.",
    change={"Z > 0": "dA > 0"},
)
mistake(
    "activation_backward",
    "Your sigmoid derivative treats Z as the output s. Z is the input, so apply the sigmoid first.",
    change={"A * (1 - A)": "Z * (1 - Z)"},
)

mistake(
    "dense_backward",
    "You average dW and db over the samples. They are sums: any 1/N is already in dZ.",
    change={"X.T @ dZ, dZ.sum(axis=0)": "X.T @ dZ / len(X), dZ.mean(axis=0)"},
)
mistake(
    "dense_backward",
    "Your db has an entry for each sample. It needs one for each unit, so sum over the samples.",
    change={"axis=0": "axis=1"},
)
mistake(
    "dense_backward",
    "Your dW is transposed. It has the shape of W, with a row for each input.",
    change={"X.T @ dZ": "dZ.T @ X"},
)
mistake(
    "dense_backward",
    "Your dW comes from the last sample alone. Every sample adds to it.",
    change={"X.T @ dZ": "X[-1:].T @ dZ[-1:]"},
)

mistake(
    "softmax_cross_entropy",
    "Your dZ is the gradient of the summed loss. The loss is a mean, and its gradient has the "
    "same divisor.",
    change={" / len(y)": ""},
)
mistake(
    "softmax_cross_entropy",
    "You sum the losses of the samples. Take their mean.",
    change={".mean()": ".sum()"},
)
mistake(
    "softmax_cross_entropy",
    "A tiny probability underflows to 0 before you take its logarithm. Compute ln P from the "
    "shifted scores without forming P.",
    change={"-log_p[np.arange(len(y)), y]": "-np.log(np.exp(log_p))[np.arange(len(y)), y]"},
)
mistake(
    "softmax_cross_entropy",
    "Large scores overflow in your exponentials. Shift each row so that its largest score is 0.",
    change={"Z - Z.max(axis=1, keepdims=True)": "Z"},
)

mistake(
    "batch_norm_forward",
    "Your variance is divided by N-1. Batch normalisation divides by N.",
    change={"X.var(axis=0)": "X.var(axis=0, ddof=1)"},
)
mistake(
    "batch_norm_forward",
    "You add eps to the standard deviation. It is added to the variance, inside the square root.",
    change={"np.sqrt(X.var(axis=0) + eps)": "(X.std(axis=0) + eps)"},
)
mistake(
    "batch_norm_forward",
    "You normalise each sample over its features. Normalise each feature over the batch.",
    change={
        "X.mean(axis=0)": "X.mean(axis=1, keepdims=True)",
        "X.var(axis=0)": "X.var(axis=1, keepdims=True)",
    },
)
mistake(
    "batch_norm_forward",
    "You divide by the variance. The divisor is its square root.",
    change={"np.sqrt(X.var": "(X.var"},
)

mistake(
    "max_pool_forward",
    "This is the mean of each window. Keep its largest value.",
    change={".max(": ".mean("},
)
mistake(
    "max_pool_forward",
    "A window of negative values gives you 0. A running maximum must not start at 0.",
    change={"axis=(4, 5)": "axis=(4, 5), initial=0"},
)
mistake(
    "max_pool_forward",
    "Your windows move by their size. They move by the stride, which can differ.",
    change={"size), stride)": "size), size)"},
)
mistake(
    "max_pool_forward",
    "Your windows move by one pixel, so they cover only the top left of the image. They move by "
    "the stride.",
    change={
        "_windows(X, (size, size), stride).max(axis=(4, 5))": (
            "_windows(X, (size, size), 1).max(axis=(4, 5))[\n"
            "        tuple(map(slice, _windows(X, (size, size), stride).shape[:4]))]"
        )
    },
)

mistake(
    "rnn_forward",
    "Each of your steps starts from h0. A step takes the state from the previous step.",
    change={"states[-1]": "h0"},
)
mistake(
    "rnn_forward",
    "Your Wh is transposed. The state is a row vector, and multiplies Wh from the left.",
    change={"states[-1] @ Wh": "Wh @ states[-1]"},
)
mistake(
    "rnn_forward",
    "h0 has no effect on your states. It is the state before the first step, and need not be 0.",
    change={"[h0]": "[0 * h0]"},
)
mistake(
    "rnn_forward",
    "Your first row is h0. Return only the states that the T steps produce.",
    change={"states[1:]": "states"},
)

mistake(
    "lstm_cell",
    "Your candidate and output gate are swapped. Check the order of the four blocks.",
    change={"i, f, g, o": "i, f, o, g"},
)
mistake(
    "lstm_cell",
    "Your input and forget gates are swapped. Check the order of the four blocks.",
    change={"i, f, g, o": "f, i, g, o"},
)
mistake(
    "lstm_cell",
    "Your new h uses the old cell state. Update the cell state first.",
    change={"np.tanh(new_c)": "np.tanh(c)"},
)
mistake(
    "lstm_cell",
    "Your new h uses the cell state directly. Apply tanh to it before the output gate.",
    change={"np.tanh(new_c)": "new_c"},
)

mistake(
    "dot_product_attention",
    "Your scores are not scaled, so they grow with the length d of the queries.",
    change={" / np.sqrt(Q.shape[1])": ""},
)
mistake(
    "dot_product_attention",
    "Your softmax is over the queries. The weights of each query sum to 1 over the keys.",
    change={"_log_softmax(scores)": "_log_softmax(scores.T).T"},
)
mistake(
    "dot_product_attention",
    "You give masked keys a score of 0, which still has a positive weight. What score has no "
    "weight after the softmax?",
    change={"-np.inf": "0"},
)
mistake(
    "dot_product_attention",
    "Your causal queries attend to the later keys. Query i attends only to the keys up to i.",
    change={"dtype=bool)": "dtype=bool).T"},
)
mistake(
    "dot_product_attention",
    "You divide the scores by d. The divisor is its square root.",
    change={"np.sqrt(Q.shape[1])": "Q.shape[1]"},
)
mistake(
    "dot_product_attention",
    "You scale the scores by the number of keys. d is the length of one key.",
    change={"Q.shape[1]": "len(K)"},
)

mistake(
    "conv2d_forward",
    "Your filters are flipped, as in the convolution of signal processing. This layer applies "
    "them without flipping.",
    change={"windows, W)": "windows, W[:, :, ::-1, ::-1])"},
)
mistake(
    "conv2d_forward",
    "The bias is added once for every channel. Each output gets it only once.",
    change={"+ b[": "+ X.shape[1] * b["},
)
mistake(
    "conv2d_forward",
    "The bias is missing. Each filter adds its own to all of its outputs.",
    change={" + b[:, None, None]": ""},
)
mistake(
    "conv2d_forward",
    "Only the last channel affects your output. A filter sums over all the channels.",
    change={"windows, W)": "windows[:, -1:], W[:, -1:])"},
)

mistake(
    "two_layer_backprop",
    "Your gradient passes through inactive hidden units. The relu has a backward step too.",
    change={"dA * (A > 0)": "dA"},
)
mistake(
    "two_layer_backprop",
    "Your gradients are those of the summed loss. The loss is a mean over the samples.",
    change={"[dW1, db1, dW2, db2]": "[len(X) * g for g in (dW1, db1, dW2, db2)]"},
)
mistake(
    "two_layer_backprop",
    "Your gradients are divided by N twice. The gradient of the scores already includes that "
    "factor.",
    change={"[dW1, db1, dW2, db2]": "[g / len(X) for g in (dW1, db1, dW2, db2)]"},
)
mistake(
    "two_layer_backprop",
    "You multiply by the output of the relu. The chain rule needs its derivative.",
    change={"dA * (A > 0)": "dA * A"},
)
mistake(
    "two_layer_backprop",
    "Your dW2 uses the hidden values from before the relu. The input of the second layer is A.",
    change={"dense_backward(A, ": "dense_backward(X @ W1 + b1, "},
)

mistake(
    "batch_norm_backward",
    "Your dX treats the mean and the variance as constants. Both depend on every sample.",
    change={" - dbeta / len(X) - X_hat * dgamma / len(X)": ""},
)
mistake(
    "batch_norm_backward",
    "Your dX accounts for the mean but not for the variance, which depends on X too.",
    change={" - X_hat * dgamma / len(X)": ""},
)
mistake(
    "batch_norm_backward",
    "gamma is missing from your dX. The backward pass also goes through the scaling by gamma.",
    change={"gamma / s": "1 / s"},
)
mistake(
    "batch_norm_backward",
    "Your dgamma is weighted by X itself. gamma multiplies the normalised X_hat.",
    change={"return dX, dgamma": "return dX, (dY * X).sum(axis=0)"},
)

mistake(
    "max_pool_backward",
    "Each tied pixel gets the whole entry of dY. A window passes it only once in total.",
    change={"wins / wins.sum(axis=(4, 5), keepdims=True)": "wins"},
)
mistake(
    "max_pool_backward",
    "You spread each entry over its whole window, as in mean pooling. Only the largest pixel "
    "affects the output.",
    change={"windows == windows.max(axis=(4, 5), keepdims=True)": "np.ones(windows.shape)"},
)


def _pool_windows(dY, size, stride):
    """Each index of dY, with the index of its window in X."""
    for n, c, i, j in np.ndindex(dY.shape):
        top, left = i * stride, j * stride
        yield (n, c, i, j), np.s_[n, c, top : top + size, left : left + size]


@mistake(
    "max_pool_backward",
    "A pixel that is the maximum of several windows keeps only its last entry of dY. Sum them.",
)
def winner_overwritten(X, dY, size, stride):
    dX = np.zeros(X.shape)
    for index, window in _pool_windows(dY, size, stride):
        dX[window].flat[X[window].argmax()] = dY[index]
    return dX


@mistake(
    "max_pool_backward",
    "Where windows overlap, one overwrites the gradient from another. Sum their contributions.",
)
def window_overwritten(X, dY, size, stride):
    dX = np.zeros(X.shape)
    for index, window in _pool_windows(dY, size, stride):
        dX[window] = 0
        dX[window].flat[X[window].argmax()] = dY[index]
    return dX


mistake(
    "conv2d_backward",
    "Your dX still includes the padding. It must have the shape of X.",
    change={"dP[:, :, pad : pad + rows, pad : pad + cols]": "dP"},
)
mistake(
    "conv2d_backward",
    "Your dX is empty when there is no padding. A slice that ends at -0 ends at the start.",
    change={"pad : pad + rows, pad : pad + cols": "pad:-pad, pad:-pad"},
)
mistake(
    "conv2d_backward",
    "Your dX uses the filters flipped. A pixel's gradient takes the weight that multiplied it.",
    change={"dY, W)": "dY, W[:, :, ::-1, ::-1])"},
)
mistake(
    "conv2d_backward",
    "You average dW and db over the images. They are sums: any 1/N is already in dY.",
    change={"dW, dY.sum(axis=(0, 2, 3))": "dW / len(X), dY.sum(axis=(0, 2, 3)) / len(X)"},
)
mistake(
    "conv2d_backward",
    "Your db is a mean of dY. A bias is added to every output of its filter, so its gradient is a "
    "sum.",
    change={"dY.sum(": "dY.mean("},
)


@mistake(
    "conv2d_backward",
    "Your dX keeps only the last product that reaches each pixel. Every filter and every window "
    "adds to it.",
)
def pixels_overwritten(X, W, dY, stride=1, pad=0):
    (N, C, rows, cols), (height, width) = X.shape, W.shape[2:]
    dP = np.zeros((N, C, rows + 2 * pad, cols + 2 * pad))
    for n, f, i, j in np.ndindex(dY.shape):
        dP[n, :, i * stride :, j * stride :][:, :height, :width] = dY[n, f, i, j] * W[f]
    _, dW, db = reference.conv2d_backward(X, W, dY, stride, pad)
    return dP[:, :, pad : pad + rows, pad : pad + cols], dW, db


mistake(
    "rnn_backward",
    "No gradient passes from a step to the previous step. A state affects the loss through all "
    "the later states too.",
    change={"(dH[t] + carried)": "dH[t]"},
)
mistake(
    "rnn_backward",
    "Your dWh pairs each step with its own state. Wh multiplied the state before it.",
    change={"previous.T": "H.T"},
)
mistake(
    "rnn_backward",
    "Your dWh pairs the first step with the last state. The state before step 0 is h0; an index "
    "of -1 wraps around.",
    change={"[h0, H[:-1]]": "[H[-1], H[:-1]]"},
)
mistake(
    "rnn_backward",
    "Your backward pass multiplies by Wh, as the forward pass does. It needs the transpose.",
    change={"Wh.T": "Wh"},
)
mistake(
    "rnn_backward",
    "You apply tanh to H again for the derivative. H already contains the outputs of tanh.",
    change={"H[t] ** 2": "np.tanh(H[t]) ** 2"},
)

mistake(
    "train_digit_network",
    "You skip a batch that is smaller than batch_size. It counts too.",
    change={"range(0, len(X), ": "range(0, len(X) - batch_size + 1, "},
)
mistake(
    "train_digit_network",
    "You record the loss of the last batch. After each epoch, compute the loss over all of X.",
    change={"two_layer_backprop(X, y, ": "two_layer_backprop(X[batch], y[batch], "},
)
mistake(
    "train_digit_network",
    "You record the accuracy on the training digits. Only the held-out digits measure "
    "generalisation.",
    change={"X_test @": "X @", "== y_test": "== y"},
)
mistake(
    "train_digit_network",
    "Your steps follow the summed loss of a batch, so they grow with its size. Use the mean.",
    change={"rate * g": "rate * len(X[batch]) * g"},
)
mistake(
    "train_digit_network",
    "You divide a short batch by batch_size. Its mean is over its actual number of rows.",
    change={"rate * g": "rate * len(X[batch]) / batch_size * g"},
)
mistake(
    "train_digit_network",
    "You divide a batch's gradients by the size of all of X, so your steps are too small. The mean "
    "is over the batch.",
    change={"rate * g": "rate * len(X[batch]) / len(X) * g"},
)


@mistake(
    "train_digit_network",
    "Your accuracies are percentages. Return fractions from 0 to 1.",
)
def percentages(X, y, X_test, y_test, params, rate, batch_size, epochs):
    *rest, accuracies = reference.train_digit_network(
        X, y, X_test, y_test, params, rate, batch_size, epochs
    )
    return *rest, 100 * accuracies


mistake(
    "train_digit_network",
    "You record the loss on the held-out digits. The loss is over X; only the accuracy uses "
    "X_test.",
    change={"two_layer_backprop(X, y, ": "two_layer_backprop(X_test, y_test, "},
)
