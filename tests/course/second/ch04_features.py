"""Model-written second solutions, from the stubs alone."""

import math
import statistics

import numpy as np


def point_to_set_distance(x, X):
    return sum(math.dist(x, row) ** 2 for row in X) / len(X)


def within_class_distance(X):
    squares = [math.dist(X[i], X[j]) ** 2 for i in range(len(X)) for j in range(i)]
    return sum(squares) / len(squares)


def feature_separability(X1, X2):
    scores = []
    for first, second in zip(X1.T.tolist(), X2.T.tolist(), strict=True):
        gap = statistics.mean(first) - statistics.mean(second)
        scores.append(gap**2 / (statistics.pvariance(first) + statistics.pvariance(second)))
    return scores


def scatter_matrices(classes, priors):
    means = [sum(X) / len(X) for X in classes]
    m0 = sum(prior * mean for prior, mean in zip(priors, means, strict=True))
    Sw, Sb = np.zeros((2, len(m0), len(m0)))
    for X, prior, mean in zip(classes, priors, means, strict=True):
        for x in X:
            Sw += prior * np.outer(x - mean, x - mean) / len(X)
        Sb += prior * np.outer(mean - m0, mean - m0)
    return Sw, Sb


def scatter_criteria(Sw, Sb):
    return np.linalg.det(Sb) / np.linalg.det(Sw), np.sum(np.linalg.inv(Sw) * Sb)


def subset_score(Sw, Sb, subset):
    within = [[Sw[i, j] for j in subset] for i in subset]
    between = [[Sb[i, j] for j in subset] for i in subset]
    return np.trace(np.linalg.inv(within) @ between)


def best_feature_subset(Sw, Sb, m):
    best, highest = None, -math.inf
    for mask in range(2 ** len(Sw)):
        subset = [k for k in reversed(range(len(Sw))) if mask >> k & 1]
        if len(subset) == m:
            score = subset_score(Sw, Sb, subset)
            if score >= highest:
                best, highest = subset, score
    return best


def forward_feature_search(Sw, Sb, m):
    if m == 0:
        return []
    chosen = forward_feature_search(Sw, Sb, m - 1)
    unused = [k for k in range(len(Sw)) if k not in chosen]
    scored = [(subset_score(Sw, Sb, [k, *chosen]), k) for k in unused]
    return [*chosen, max(scored)[1]]


def kl_transform(X, m):
    centred = X - X.mean(axis=0)
    basis = -np.linalg.svd(centred)[2][:m].T
    return basis, [basis.T @ x for x in centred]


def kl_truncation_error(X, m):
    centred = X - X.mean(axis=0)
    leading = np.linalg.svd(centred)[2][:m]
    total = 0.0
    for x in centred:
        rest = x - sum((x @ v) * v for v in leading)
        total += rest @ rest
    return total / len(X)


def kl_reconstruct(X, queries, m):
    mean = X.mean(axis=0)
    directions = np.linalg.svd(X - mean, full_matrices=False)[2][:m]
    return [mean + sum(((x - mean) @ v) * v for v in directions) for x in queries]
