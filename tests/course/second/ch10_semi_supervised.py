"""Model-written second solutions, from the stubs alone."""

import math

import numpy as np


def _mean(rows):
    return sum(rows[::-1]) / len(rows)


def _class_means(X, y):
    return [_mean(X[y == c]) for c in range(max(y) + 1)]


def confident_pseudo_labels(y, posteriors, threshold):
    labels = list(y)
    for i, row in enumerate(posteriors):
        for c, p in enumerate(row):
            if y[i] == -1 and p >= threshold:
                labels[i] = c
    return np.array(labels)


def s3vm_objective(X, y, w, b, C, C_unlabelled):
    total = sum(v * v for v in w) / 2
    for x, label in zip(X, y, strict=True):
        f = np.dot(w, x) + b
        total += C_unlabelled * max(0, 1 - abs(f)) if label == 0 else C * max(0, 1 - label * f)
    return total


def _graph(X, k, sigma):
    rows = X.tolist()
    W = np.zeros((len(X), len(X)))
    for i, x in enumerate(rows):
        others = [(math.dist(x, z), j) for j, z in enumerate(rows) if j != i]
        reach = sorted(others)[k - 1][0]
        for distance, j in others:
            if distance <= reach:
                W[i, j] = W[j, i] = math.exp(-0.5 * (distance / sigma) ** 2)
    return W


def knn_affinity_graph(X, k, sigma):
    return _graph(X, k, sigma)


def self_training(X, y, threshold, max_rounds):
    labels = y.copy()
    for _ in range(max_rounds):
        means = _class_means(X, labels)
        for i in range(len(X)):
            if labels[i] == -1:
                squares = [math.dist(X[i], m) ** 2 for m in means]
                top = 1 / sum(math.exp((min(squares) - s) / 2) for s in squares)
                if top >= threshold:
                    labels[i] = squares.index(min(squares))
    return labels


def co_training(view1, view2, y, rounds):
    labels = y.copy()
    for view in [view1, view2] * rounds:
        means = _class_means(view, labels)
        offers = []
        for i in np.flatnonzero(labels == -1):
            ranked = sorted((math.dist(view[i], m) ** 2, c) for c, m in enumerate(means))
            offers.append((ranked[1][0] - ranked[0][0], i, ranked[0][1]))
        if not offers:
            break
        _, i, c = max(offers)
        labels[i] = c
    return labels


def _by_distance(x, centres):
    return sorted(range(len(centres)), key=lambda c: math.dist(x, centres[c]))


def _moved(X, labels, centres):
    return np.array([_mean(X[labels == c]) if c in labels else m for c, m in enumerate(centres)])


def seeded_kmeans(X, y, keep_seeds, max_rounds=100):
    centres = np.array(_class_means(X, y))
    for _ in range(max_rounds):
        labels = np.array([_by_distance(x, centres)[0] for x in X])
        if keep_seeds:
            labels[y >= 0] = y[y >= 0]
        old, centres = centres, _moved(X, labels, centres)
        if np.allclose(old, centres):
            break
    return labels, centres


def _partners(i, pairs):
    return [b for a, b in pairs if a == i] + [a for a, b in pairs if b == i]


def cop_kmeans(X, centres, must_link, cannot_link, max_rounds=100):
    placed = []
    for i, x in enumerate(X):
        wanted = {placed[j] for j in _partners(i, must_link) if j < i}
        banned = {placed[j] for j in _partners(i, cannot_link) if j < i}
        allowed = [c for c in _by_distance(x, centres) if wanted <= {c} and c not in banned]
        if not allowed:
            return None
        placed.append(allowed[0])
    moved = _moved(X, np.array(placed), centres)
    if max_rounds == 1 or (moved == centres).all():
        return np.array(placed), moved
    return cop_kmeans(X, moved, must_link, cannot_link, max_rounds - 1)


def _one_hot(y):
    return np.array([[float(label == c) for c in range(max(y) + 1)] for label in y])


def harmonic_label_propagation(W, y):
    A = np.eye(len(y))
    for i in range(len(y)):
        if y[i] == -1:
            A[i] -= W[i] / sum(W[i])
    return np.linalg.inv(A) @ _one_hot(y)


def _spread(W, y, alpha):
    scale = np.diag([1 / math.sqrt(sum(row)) if any(row) else 0.0 for row in W])
    values, vectors = np.linalg.eigh(scale @ W @ scale)
    return vectors @ np.diag((1 - alpha) / (1 - alpha * values)) @ vectors.T @ _one_hot(y)


def label_spreading(W, y, alpha):
    return _spread(W, y, alpha)


def s3vm_descent(X, y, w, b, C, C_unlabelled, rate, steps):
    for _ in range(steps):
        dw, db = w * 1.0, 0.0
        for x, label in zip(X, y, strict=True):
            f = np.dot(w, x) + b
            pull = 0.0
            if label != 0 and label * f < 1:
                pull = C * label
            elif label == 0 and 0 < abs(f) < 1:
                pull = math.copysign(C_unlabelled, f)
            dw, db = dw - pull * x, db - pull
        w, b = w - rate * dw, b - rate * db
    return w, b


def _log_joint(x, priors, means, covs):
    logs = []
    for prior, mean, cov in zip(priors, means, covs, strict=True):
        square = (x - mean) @ np.linalg.inv(cov) @ (x - mean)
        logs.append(math.log(prior) - (square + math.log(np.linalg.det(2 * math.pi * cov))) / 2)
    return logs


def partly_labelled_log_likelihood(X, y, priors, means, covs):
    terms = []
    for x, label in zip(X, y, strict=True):
        logs = _log_joint(x, priors, means, covs)
        terms.append(np.logaddexp.reduce(logs) if label == -1 else logs[label])
    return math.fsum(terms)


def partly_labelled_em(X, y, priors, means, covs, steps):
    for _ in range(steps):
        R = _one_hot(y)
        for i in np.flatnonzero(y == -1):
            logs = np.array(_log_joint(X[i], priors, means, covs))
            R[i] = np.exp(logs - np.logaddexp.reduce(logs))
        priors = R.mean(axis=0)
        means = np.array([np.average(X, axis=0, weights=r) for r in R.T])
        covs = np.array([np.atleast_2d(np.cov(X.T, aweights=r, ddof=0)) for r in R.T])
    return priors, means, covs


def transduce_digits(X, y, k, sigma, alpha):
    F = _spread(_graph(X, k, sigma), y, alpha)
    labels = y.copy()
    for i, row in enumerate(F):
        if y[i] == -1 and max(row) > 1e-7:
            labels[i] = np.argmax(row)
    return labels
