"""Model-written second solutions, from the stubs alone."""

import math

import numpy as np


def _sigmoid(z):
    return (1 + math.tanh(z / 2)) / 2


def _each(function, Z):
    return np.array([function(z) for z in Z.flat], dtype=float).reshape(Z.shape)


def dense_forward(X, W, b):
    return np.array([[math.fsum(x * W[:, j]) + b[j] for j in range(len(b))] for x in X])


def activation_forward(Z, kind):
    return _each({"sigmoid": _sigmoid, "tanh": math.tanh, "relu": lambda z: max(z, 0)}[kind], Z)


def inverted_dropout(X, draws, p, training=True):
    if not training:
        return X
    out = np.zeros(X.shape)
    for index in np.ndindex(X.shape):
        if draws[index] >= p:
            out[index] = X[index] / (1 - p)
    return out


def initial_layer_weights(fan_in, fan_out, scheme, seed):
    generator = np.random.default_rng(seed)
    variance = 2 / fan_in if scheme == "he" else 2 / (fan_in + fan_out)
    columns = [-generator.standard_normal(fan_in) * math.sqrt(variance) for _ in range(fan_out)]
    return np.array(columns).T


def momentum_step(w, gradient, velocity, rate, momentum):
    return w - rate * gradient + momentum * velocity, -rate * gradient + momentum * velocity


def adam_step(w, gradient, m, v, t, rate=0.001, beta1=0.9, beta2=0.999, eps=1e-8):
    new_w, new_m, new_v = np.zeros(w.shape), np.zeros(w.shape), np.zeros(w.shape)
    for i in np.ndindex(w.shape):
        new_m[i] = m[i] + (1 - beta1) * (gradient[i] - m[i])
        new_v[i] = v[i] + (1 - beta2) * (gradient[i] ** 2 - v[i])
        root = math.sqrt(new_v[i] / (1 - beta2**t))
        new_w[i] = w[i] - rate / (1 - beta1**t) * new_m[i] / (root + eps)
    return new_w, new_m, new_v


def central_difference_gradient(f, x, h=1e-5):
    point = x.astype(float)
    gradient = np.zeros(x.shape)
    for index in reversed(list(np.ndindex(x.shape))):
        point[index] = x[index] - h
        below = f(point)
        point[index] = x[index] + h
        gradient[index] = (f(point) - below) / h / 2
        point[index] = x[index]
    return gradient


def activation_backward(Z, dA, kind):
    slopes = {
        "sigmoid": lambda z: _sigmoid(z) * _sigmoid(-z),
        "tanh": lambda z: (1 - math.tanh(z)) * (1 + math.tanh(z)),
        "relu": lambda z: z > 0,
    }
    return dA * _each(slopes[kind], Z)


def dense_backward(X, W, dZ):
    dX = np.array([W @ row for row in dZ])
    dW = sum(np.outer(X[n], dZ[n]) for n in reversed(range(len(X))))
    return dX, dW, sum(dZ)


def _entropy(Z, y):
    loss, rows = 0.0, []
    for scores, label in zip(Z.tolist(), y, strict=True):
        top = max(scores)
        log_total = top + math.log(sum(math.exp(z - top) for z in scores))
        loss += log_total - scores[label]
        row = [math.exp(z - log_total) for z in scores]
        row[label] -= 1
        rows.append(row)
    return loss / len(y), np.array(rows) / len(y)


def softmax_cross_entropy(Z, y):
    return _entropy(Z, y)


def batch_norm_forward(X, gamma, beta, eps=1e-5):
    columns = []
    for j, column in enumerate(X.T):
        mean = math.fsum(column) / len(X)
        variance = math.fsum((column - mean) ** 2) / len(X)
        columns.append(gamma[j] / math.sqrt(variance + eps) * (column - mean) + beta[j])
    return np.array(columns).T


def max_pool_forward(X, size, stride):
    N, C, rows, cols = X.shape
    Y = np.zeros((N, C, (rows - size) // stride + 1, (cols - size) // stride + 1))
    for n, c, i, j in np.ndindex(Y.shape):
        window = [X[n, c, i * stride + u, j * stride + v] for u, v in np.ndindex(size, size)]
        Y[n, c, i, j] = max(window)
    return Y


def rnn_forward(X, h0, Wx, Wh, b):
    states = [h0]
    for x in X:
        states.append(np.tanh(b + Wh.T @ states[-1] + Wx.T @ x))
    return np.array(states[1:])


def lstm_cell(X, h, c, Wx, Wh, b):
    k = h.shape[1]
    Z = np.hstack([X, h]) @ np.vstack([Wx, Wh]) + b
    new_h, new_c = np.zeros(h.shape), np.zeros(h.shape)
    for n, j in np.ndindex(h.shape):
        i, f, g, o = Z[n, j::k]
        new_c[n, j] = _sigmoid(f) * c[n, j] + _sigmoid(i) * math.tanh(g)
        new_h[n, j] = _sigmoid(o) * math.tanh(new_c[n, j])
    return new_h, new_c


def dot_product_attention(Q, K, V, causal=False):
    weights = np.zeros((len(Q), len(K)))
    for i, query in enumerate(Q):
        keys = K[: i + 1] if causal else K
        scores = [query @ key / math.sqrt(len(key)) for key in keys]
        odds = [math.exp(score - max(scores)) for score in scores]
        weights[i, : len(keys)] = [odd / sum(odds) for odd in odds]
    return np.array([V.T @ row for row in weights]), weights


def _products(X, W, shape, stride, pad):
    for n, f, i, j in np.ndindex(shape):
        for c, u, v in np.ndindex(W.shape[1:]):
            row, col = i * stride + u - pad, j * stride + v - pad
            if 0 <= row < X.shape[2] and 0 <= col < X.shape[3]:
                yield (n, f, i, j), (f, c, u, v), (n, c, row, col)


def conv2d_forward(X, W, b, stride=1, pad=0):
    out_rows = (X.shape[2] + 2 * pad - W.shape[2]) // stride + 1
    out_cols = (X.shape[3] + 2 * pad - W.shape[3]) // stride + 1
    Y = np.zeros((len(X), len(W), out_rows, out_cols))
    for out, weight, pixel in _products(X, W, Y.shape, stride, pad):
        Y[out] += W[weight] * X[pixel]
    for f in range(len(W)):
        Y[:, f] += b[f]
    return Y


def _backprop(X, y, params):
    W1, b1, W2, b2 = params
    A = np.maximum(X @ W1 + b1, 0)
    loss, dS = _entropy(A @ W2 + b2, y)
    dW1, db1, dW2, db2 = (np.zeros(p.shape) for p in params)
    for n in range(len(X)):
        back = (W2 @ dS[n]) * (A[n] > 0)
        dW1 += np.outer(X[n], back)
        db1 += back
        dW2 += np.outer(A[n], dS[n])
        db2 += dS[n]
    return loss, [dW1, db1, dW2, db2]


def two_layer_backprop(X, y, params):
    return _backprop(X, y, params)


def batch_norm_backward(X, gamma, dY, eps=1e-5):
    N, d = X.shape
    dX, dgamma = np.zeros((N, d)), np.zeros(d)
    for j in range(d):
        gaps = X[:, j] - sum(X[:, j]) / N
        s = math.sqrt(sum(gaps**2) / N + eps)
        jacobian = (np.eye(N) - 1 / N) / s - np.outer(gaps, gaps) / (N * s**3)
        dX[:, j] = gamma[j] * jacobian @ dY[:, j]
        dgamma[j] = dY[:, j] @ gaps / s
    return dX, dgamma, sum(dY)


def max_pool_backward(X, dY, size, stride):
    dX = np.zeros(X.shape)
    for n, c, i, j in np.ndindex(dY.shape):
        pixels = [(n, c, i * stride + u, j * stride + v) for u, v in np.ndindex(size, size)]
        top = max(X[pixel] for pixel in pixels)
        winners = [pixel for pixel in pixels if X[pixel] == top][-2:]
        for pixel in winners:
            dX[pixel] += dY[n, c, i, j] / len(winners)
    return dX


def conv2d_backward(X, W, dY, stride=1, pad=0):
    dX, dW = np.zeros(X.shape), np.zeros(W.shape)
    for out, weight, pixel in _products(X, W, dY.shape, stride, pad):
        dX[pixel] += dY[out] * W[weight]
        dW[weight] += dY[out] * X[pixel]
    return dX, dW, np.array([dY[:, f].sum() for f in range(len(W))])


def rnn_backward(X, h0, Wx, Wh, H, dH):
    dX, dh0 = np.zeros(X.shape), np.zeros(h0.shape)
    dWx, dWh, db = np.zeros(Wx.shape), np.zeros(Wh.shape), np.zeros(h0.shape)
    for start in range(len(X)):
        signal = dH[start]
        for t in range(start, -1, -1):
            dz = signal * (1 - H[t] ** 2)
            dX[t] += Wx @ dz
            dWx += np.outer(X[t], dz)
            dWh += np.outer(H[t - 1] if t else h0, dz)
            db += dz
            signal = Wh @ dz
        dh0 += signal
    return dX, dh0, dWx, dWh, db


def train_digit_network(X, y, X_test, y_test, params, rate, batch_size, epochs):
    losses, accuracies = [], []
    for _ in range(epochs):
        for start in range(0, len(X), batch_size):
            rows = slice(start, start + batch_size)
            gradients = _backprop(X[rows], y[rows], params)[1]
            params = [p - rate * g for p, g in zip(params, gradients, strict=True)]
        W1, b1, W2, b2 = params
        losses.append(_entropy(np.maximum(X @ W1 + b1, 0) @ W2 + b2, y)[0])
        guesses = [np.argmax(np.maximum(x @ W1 + b1, 0) @ W2 + b2) for x in X_test]
        accuracies.append(sum(guesses == y_test) / len(y_test))
    return params, np.array(losses), np.array(accuracies)
