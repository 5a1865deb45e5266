"""Model-written second solutions, from the stubs alone."""

import math

import numpy as np


def hyperplane_margins(X, y, w, b):
    least = min(label * (w @ x + b) for x, label in zip(X, y, strict=True))
    return least, least / math.hypot(*w)


def svm_dual_objective(K, y, alpha):
    total = 0.0
    for i in range(len(y)):
        total += alpha[i]
        for j in range(len(y)):
            total -= alpha[i] * alpha[j] * y[i] * y[j] * K[i, j] / 2
    return total


def svm_primal_from_dual(X, y, alpha):
    support = [i for i in range(len(y)) if alpha[i] > 0]
    w = sum(alpha[i] * y[i] * X[i] for i in support)
    return w, y[support[-1]] - w @ X[support[-1]]


def soft_margin_objective(X, y, w, b, C):
    slacks = [max(0, 1 - y[i] * (w @ X[i] + b)) for i in range(len(y))]
    return slacks, np.linalg.norm(w) ** 2 / 2 + C * sum(slacks)


def svm_kkt_violations(y, scores, alpha, C, tol):
    broken = []
    for i in reversed(range(len(y))):
        m = y[i] * scores[i]
        if alpha[i] == 0 and m >= 1 - tol:
            continue
        if 0 < alpha[i] < C and abs(m - 1) <= tol:
            continue
        if alpha[i] == C and m <= 1 + tol:
            continue
        broken.append(i)
    return broken


def svm_kernel_matrix(X, Z, kind, degree=2, offset=1.0, sigma=1.0):
    def kernel(x, z):
        if kind == "gaussian":
            return math.exp(-((math.dist(x, z) / sigma) ** 2) / 2)
        return x @ z if kind == "linear" else (x @ z + offset) ** degree

    return [[kernel(x, z) for z in Z] for x in X]


def gaussian_kernel_features(x, sigma, terms):
    rows = []
    for value in x:
        row = [math.exp(-(value**2) / (2 * sigma**2))]
        for n in range(1, terms):
            row.append(-row[-1] * value / sigma / math.sqrt(n))
        rows.append(row[::-1])
    return rows


def kernel_svm_scores(K, y, alpha, C, K_queries):
    def unbiased(row):
        return sum(alpha[i] * y[i] * row[i] for i in range(len(y)))

    free = [j for j in range(len(y)) if 0 < alpha[j] < C]
    b = y[free[-1]] - unbiased(K[free[-1]])
    return [unbiased(row) + b for row in K_queries]


def svr_objective(X, targets, w, b, C, epsilon):
    losses = []
    for x, target in zip(X, targets, strict=True):
        e = target - (w @ x + b)
        losses.append(max(0, e - epsilon, -e - epsilon))
    return losses, w @ w / 2 + C * sum(losses)


def smo_pair_update(K, y, alpha, i, j, C):
    E = K @ (alpha * y) - y
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    if y[i] == y[j]:
        low, high = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
    else:
        low, high = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
    pull = y[j] * (E[i] - E[j])
    if eta > 1e-12:
        value = min(high, max(low, alpha[j] + pull / eta))
    else:
        value = high if pull >= 0 else low
    new = list(alpha)
    new[i] -= y[i] * y[j] * (value - alpha[j])
    new[j] = value
    return new


def ascend(K, gains, lows, highs, gap):
    """Maximise gains·u - ½ uᵀKu within the bounds, with Σ u = 0. Return u and the bias."""
    u = np.zeros(len(gains))
    for _ in range(50_000):
        r = (gains - K @ u).tolist()
        top, i = max((r[n], n) for n in range(len(u)) if u[n] < highs[n] - 1e-12)
        bottom, j = min((r[n], n) for n in range(len(u)) if u[n] > lows[n] + 1e-12)
        if top - bottom < gap:
            break
        eta = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        t = min((top - bottom) / eta, highs[i] - u[i], u[j] - lows[j])
        u[i] += t
        u[j] -= t
    return u, (top + bottom) / 2


def hard_margin_svm(X, y):
    # Sweep over every pair in turn, until the margins are right to half of what is allowed.
    K = X @ X.T
    alpha = np.zeros(len(y))
    for _ in range(5000):
        for i in range(len(y)):
            for j in range(i):
                curvature = K[i, i] + K[j, j] - 2 * K[i, j]
                if curvature < 1e-12:
                    continue
                t = y[j] * ((K[i] - K[j]) @ (alpha * y) - y[i] + y[j]) / curvature
                t = max(t, -alpha[j])
                t = min(t, alpha[i]) if y[i] == y[j] else max(t, -alpha[i])
                alpha[j] += t
                alpha[i] -= y[i] * y[j] * t
        w = (alpha * y) @ X
        bias = -(min(X[y == 1] @ w) + max(X[y == -1] @ w)) / 2
        margins = y * (X @ w + bias)
        if min(margins) > 0.995 and max(margins[alpha > 0]) < 1.005:
            break
    return alpha, w, bias


def smo_train(K, y, C):
    signed, b = ascend(K, y, np.minimum(0, C * y), np.maximum(0, C * y), 0.015)
    return signed * y, b


def svr_train(K, targets, C, epsilon):
    N = len(targets)
    gains = np.concatenate([targets - epsilon, targets + epsilon])
    parts, b = ascend(np.tile(K, (2, 2)), gains, [0] * N + [-C] * N, [C] * N + [0] * N, 0.015)
    return parts[:N] + parts[N:], b


def train_digit_svm(X, y, C, rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(1, steps + 1):
        inside = [i for i in range(len(y)) if y[i] * (w @ X[i] + b) < 1]
        w = (1 - rate / t) * w
        for i in inside:
            w += rate / t * C * y[i] * X[i]
            b += rate / t * C * y[i]
    return w, b
