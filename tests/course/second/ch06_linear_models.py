"""Model-written second solutions, from the stubs alone."""

import math

import numpy as np


def sigmoid(a):
    return (1 + math.tanh(a / 2)) / 2


def normalise(logs):
    weights = [math.exp(value - max(logs)) for value in logs]
    return [weight / sum(weights) for weight in weights]


def polynomial_design_matrix(x, degree):
    return [[value**j for j in range(degree + 1)] for value in x.tolist()]


def centred_design_matrix(x, centres, width, kind):
    rows = []
    for value in x:
        row = [1.0]
        for centre in centres:
            a = (value - centre) / width
            row.append(math.exp(-a * a / 2) if kind == "gaussian" else sigmoid(a))
        rows.append(row)
    return rows


def least_squares_weights(Phi, y):
    # Keep independent columns, from the last one back, and give the others the weight 0.
    kept = []
    for j in reversed(range(Phi.shape[1])):
        if np.linalg.matrix_rank(Phi[:, [*kept, j]]) > len(kept):
            kept.append(j)
    w = np.zeros(Phi.shape[1])
    Q, R = np.linalg.qr(Phi[:, kept])
    w[kept] = np.linalg.solve(R, Q.T @ y)
    return w


def lms_batch_descent(Phi, y, start, rate, steps):
    w = start
    for _ in range(steps):
        gradient = sum(2 * (w @ Phi[i] - y[i]) * Phi[i] for i in range(len(y)))
        w = w - rate * gradient
    return w


def lms_stochastic_descent(Phi, y, start, rate, order):
    w = list(start)
    for i in order:
        error = np.dot(w, Phi[i]) - y[i]
        for j in range(len(w)):
            w[j] -= 2 * rate * error * Phi[i, j]
    return w


def regression_log_likelihood(Phi, y, w, beta):
    total = 0.0
    for phi, target in zip(Phi, y, strict=True):
        total += math.log(beta / (2 * math.pi)) / 2 - beta * (w @ phi - target) ** 2 / 2
    return total


def ridge(Phi, y, lam):
    U, s, Vt = np.linalg.svd(Phi, full_matrices=False)
    return Vt.T @ (s / (s**2 + lam) * (U.T @ y))


def map_regression(Phi, y, alpha, beta):
    precision = alpha * np.eye(Phi.shape[1])
    for phi in Phi:
        precision += beta * np.outer(phi, phi)
    cov = np.linalg.inv(precision)
    return beta * cov @ Phi.T @ y, cov


def logistic_loss_and_gradient(Phi, y, w):
    loss, gradient = 0.0, np.zeros(len(w))
    for phi, label in zip(Phi, y, strict=True):
        margin = w @ phi if label == 1 else -(w @ phi)
        loss += max(0, -margin) + math.log(1 + math.exp(-abs(margin)))
        gradient += (sigmoid(w @ phi) - label) * phi
    return loss, gradient


def fit_logistic_regression(Phi, y, lam):
    w = np.zeros(Phi.shape[1])
    safe_rate = 1 / (lam + np.sum(Phi**2) / 4)
    for _ in range(100_000):
        p = np.array([sigmoid(a) for a in Phi @ w])
        slope = Phi.T @ (p - y) + lam * w
        if np.linalg.norm(slope) < 0.01 * lam:
            break
        w -= safe_rate * slope
    return w


def softmax_regression_loss(Phi, y, W):
    loss, gradient = 0.0, np.zeros(W.shape)
    for phi, label in zip(Phi, y, strict=True):
        scores = W @ phi
        log_total = np.logaddexp.reduce(scores)
        loss += log_total - scores[label]
        for k in range(len(W)):
            gradient[k] += (math.exp(scores[k] - log_total) - (k == label)) * phi
    return loss, gradient


def gda_parameters(X, y):
    means = [X[y == k].mean(axis=0) for k in (0, 1)]
    scatter = sum(np.outer(x - means[k], x - means[k]) for x, k in zip(X, y, strict=True))
    return sum(y) / len(y), means[0], means[1], scatter / len(y)


def gaussian_log_odds(prior1, mean0, mean1, cov0, cov1):
    A0, A1 = np.linalg.inv(cov0), np.linalg.inv(cov1)
    Q = (A0 - A1) / 2
    b = math.log(prior1 / (1 - prior1)) + (mean0 @ A0 @ mean0 - mean1 @ A1 @ mean1) / 2
    b += math.log(np.linalg.det(cov0) / np.linalg.det(cov1)) / 2
    return np.triu(Q) + np.triu(Q, 1), A1 @ mean1 - A0 @ mean0, b


def bernoulli_naive_bayes(X, y, queries, alpha=1.0):
    result = []
    for query in queries:
        logs = []
        for k in range(max(y) + 1):
            rows = X[y == k]
            total = math.log(len(rows) / len(X))
            for ones, value in zip(rows.sum(axis=0), query, strict=True):
                p = (ones + alpha) / (len(rows) + 2 * alpha)
                total += math.log(p if value else 1 - p)
            logs.append(total)
        result.append(normalise(logs))
    return result


def categorical_naive_bayes(X, y, queries, n_values, alpha=1.0):
    result = []
    for query in queries:
        joint = []
        for k in range(max(y) + 1):
            rows = X[y == k]
            product = len(rows) / len(y)
            for j, code in enumerate(query):
                count = list(rows[:, j]).count(code)
                product *= (count + alpha) / (len(rows) + alpha * n_values[j])
            joint.append(product)
        result.append([p / sum(joint) for p in joint])
    return result


def softmax_wine_classifier(X, y, queries, rate, steps):
    shift, scale = X.mean(axis=0), X.std(axis=0)
    features = [np.append(1, (x - shift) / scale) for x in X]
    W = np.zeros((max(y) + 1, X.shape[1] + 1))
    for _ in range(steps):
        change = np.zeros(W.shape)
        for phi, label in zip(features, y, strict=True):
            errors = normalise((W @ phi).tolist())
            errors[label] -= 1
            change += np.outer(errors, phi)
        W -= rate / len(X) * change
    return [normalise(W @ np.append(1, (z - shift) / scale)) for z in queries]
