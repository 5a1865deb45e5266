"""Model-written second solutions, from the stubs alone."""

import math
import statistics
from itertools import combinations

import numpy as np


def standardise_features(X):
    columns = []
    for column in X.T.tolist():
        mu = statistics.mean(column)
        sigma = statistics.pstdev(column)
        columns.append([(x - mu) / sigma if sigma > 0 else 0.0 for x in column])
    return np.array(columns).T


def min_max_scale(X, low=0.0, high=1.0):
    columns = []
    for column in X.T.tolist():
        least, most = min(column), max(column)
        shares = [(x - least) / (most - least) if most > least else 0.0 for x in column]
        columns.append([(1 - s) * low + s * high for s in shares])
    return np.array(columns).T


def unit_length_samples(X):
    rows = []
    for row in X.tolist():
        length = math.hypot(*row)
        rows.append([x / length if length else 0.0 for x in row])
    return np.array(rows)


def cosine_and_correlation(a, b):
    a, b = a.tolist(), b.tolist()
    dot = math.fsum(x * y for x, y in zip(a, b, strict=True))
    return dot / math.hypot(*a) / math.hypot(*b), statistics.correlation(a, b)


def minkowski_distances(A, B, p):
    out = np.zeros((len(A), len(B)))
    for i, a in enumerate(A.tolist()):
        for j, b in enumerate(B.tolist()):
            gaps = [abs(x - y) for x, y in zip(a, b, strict=True)]
            out[i, j] = max(gaps) if p == math.inf else sum(g**p for g in gaps) ** (1 / p)
    return out


def kmeans_step(X, centres):
    labels = [min(reversed(range(len(centres))), key=lambda k: math.dist(x, centres[k])) for x in X]
    moved = centres.astype(float)
    for k in set(labels):
        members = [x for x, label in zip(X, labels, strict=True) if label == k]
        moved[k] = sum(members) / len(members)
    return np.array(labels), moved


def is_kmeans_result(X, labels):
    means = {k: sum(X[labels == k]) / sum(labels == k) for k in set(labels)}
    for x, own in zip(X, labels, strict=True):
        for mean in means.values():
            if math.dist(x, mean) < math.dist(x, means[own]):
                return False
    return True


def kmeans_plus_plus(X, draws):
    chosen = []
    for u in draws:
        odds = [min((math.dist(x, X[c]) ** 2 for c in chosen), default=1) for x in X]
        total, running = sum(odds), 0.0
        for i, odd in enumerate(odds):
            running += odd / total
            if running > u:
                chosen.append(i)
                break
    return np.array(chosen)


def kmeans_loop(X, centres, max_steps=100):
    def assign(points):
        return [min(range(len(points)), key=lambda k: math.dist(x, points[k])) for x in X]

    current = centres.tolist()
    for _ in range(max_steps):
        labels = assign(current)
        following = []
        for k, old in enumerate(current):
            rows = [X[n] for n in range(len(X)) if labels[n] == k]
            following.append(list(sum(rows) / len(rows)) if rows else old)
        if following == current:
            break
        current = following
    labels = assign(current)
    sse = sum(math.dist(x, current[k]) ** 2 for x, k in zip(X, labels, strict=True))
    return np.array(labels), np.array(current, dtype=float), sse


def pair_counting_indices(labels, truth):
    kinds = [
        (bool(labels[i] == labels[j]), bool(truth[i] == truth[j]))
        for i, j in combinations(range(len(labels)), 2)
    ]
    a, b = kinds.count((True, True)), kinds.count((True, False))
    c, d = kinds.count((False, True)), kinds.count((False, False))
    rand = (a + d) / len(kinds)
    if a == 0:
        return rand, 0, 0
    return rand, a / (a + b + c), math.sqrt(a / (a + b) * a / (a + c))


def davies_bouldin_and_dunn(X, labels):
    groups = [X[labels == k] for k in range(max(labels) + 1)]
    means = [sum(group) / len(group) for group in groups]
    spreads = [statistics.fmean(math.dist(x, means[k]) for x in g) for k, g in enumerate(groups)]
    worst = [0.0] * len(groups)
    for k, j in combinations(range(len(groups)), 2):
        ratio = (spreads[k] + spreads[j]) / math.dist(means[k], means[j])
        worst[k], worst[j] = max(worst[k], ratio), max(worst[j], ratio)
    within, between = [], []
    for i, j in combinations(range(len(X)), 2):
        (within if labels[i] == labels[j] else between).append(math.dist(X[i], X[j]))
    return statistics.fmean(worst), min(between) / max(within)


def silhouette_values(X, labels):
    values = []
    for i in range(len(X)):
        distances = {}
        for j in range(len(X)):
            if j != i:
                distances.setdefault(labels[j], []).append(math.dist(X[i], X[j]))
        if labels[i] not in distances:
            values.append(0.0)
            continue
        a = statistics.fmean(distances.pop(labels[i]))
        b = min(statistics.fmean(others) for others in distances.values())
        values.append(1 - a / b if a < b else b / a - 1)
    return np.array(values)


def dbscan_labels(X, eps, min_samples):
    N = len(X)
    near = [[j for j in range(N) if math.dist(X[i], X[j]) <= eps] for i in range(N)]
    core = [len(near[i]) >= min_samples for i in range(N)]
    labels = [-1] * N

    def spread(i, number):
        labels[i] = number
        if core[i]:
            for j in near[i]:
                if labels[j] != number:
                    spread(j, number)

    count = 0
    for i in reversed(range(N)):
        if core[i] and labels[i] == -1:
            spread(i, count)
            count += 1
    return np.array(labels)


def agglomerative_merges(D, linkage):
    combine = {"single": min, "complete": max, "average": statistics.fmean}[linkage]
    clusters = {i: [i] for i in range(len(D))}
    pairs, heights = [], []
    while len(clusters) > 1:
        best = math.inf
        for p, q in combinations(clusters, 2):
            gap = combine([float(D[i, j]) for i in clusters[p] for j in clusters[q]])
            if gap <= best:
                best, pair = gap, (q, p)
        clusters[len(D) + len(pairs)] = clusters.pop(pair[0]) + clusters.pop(pair[1])
        pairs.append(pair)
        heights.append(best)
    return np.array(pairs), np.array(heights)


def _expect(X, weights, means, covs):
    inverses = [np.linalg.inv(cov) for cov in covs]
    scales = [math.log(np.linalg.det(2 * math.pi * cov)) for cov in covs]
    R, total = [], 0.0
    for x in X:
        logs = [
            math.log(w) - ((x - means[k]) @ inverses[k] @ (x - means[k]) + scales[k]) / 2
            for k, w in enumerate(weights)
        ]
        shares = [math.exp(value - max(logs)) for value in logs]
        R.append([share / sum(shares) for share in shares])
        total += max(logs) + math.log(sum(shares))
    return np.array(R), total


def mixture_e_step(X, weights, means, covs):
    return _expect(X, weights, means, covs)


def _maximise(X, R):
    weights, means, covs = [], [], []
    for shares in R.T:
        size = sum(shares)
        mean = sum(r * x for r, x in zip(shares, X, strict=True)) / size
        scatter = sum(r * np.outer(x - mean, x - mean) for r, x in zip(shares, X, strict=True))
        weights.append(size / len(X))
        means.append(mean)
        covs.append(scatter / size)
    return np.array(weights), np.array(means), np.array(covs)


def mixture_m_step(X, R):
    return _maximise(X, R)


def fit_gaussian_mixture(X, start_means, steps, extra_var):
    K, d = start_means.shape
    weights, means, covs = [1 / K] * K, start_means, [np.eye(d)] * K
    history = []
    for _ in range(steps):
        R, score = _expect(X, weights, means, covs)
        history.append(score)
        weights, means, covs = _maximise(X, R)
        covs = [cov + extra_var * np.eye(d) for cov in covs]
    history.append(_expect(X, weights, means, covs)[1])
    return weights, means, np.array(covs), np.array(history)
