"""Model-written second solutions, from the stubs alone."""

import math
from collections import Counter

import numpy as np


def _dot(u, v):
    return math.fsum(float(a) * float(b) for a, b in zip(u, v, strict=True))


def _score(w, x):
    return _dot(w, [*x, 1])


def _last_best(values):
    return max(range(len(values)), key=lambda i: (values[i], i))


def discriminant_count(n_classes, n_alone):
    rest = n_classes - n_alone
    return n_alone + sum(range(rest)) + (1 if 0 < n_alone < n_classes else 0)


def polynomial_weight_count(d, degree):
    count = 1
    for k in range(1, degree + 1):
        count = count * (d + k) // k
    return count


def interval_discriminant(low, high):
    return np.array([1, -(low + high), low * high]) / (high - low)


def min_distance_boundary(centre1, centre2):
    w = (centre1 - centre2) / math.dist(centre1, centre2)
    return w, -_dot(w, (centre1 + centre2) / 2)


def largest_discriminant_decision(W, X):
    return np.array([_last_best([_score(w, x) for w in W]) for x in X])


def one_vs_rest_decision(W, X):
    labels = []
    for x in X:
        claims = [i for i, w in enumerate(W) if _score(w, x) > 0]
        labels.append(claims[0] if len(claims) == 1 else -1)
    return np.array(labels)


def pairwise_decision(W, X, n_classes):
    pairs = [(i, j) for i in range(n_classes) for j in range(i + 1, n_classes)]
    labels = []
    for x in X:
        wins = [0] * n_classes
        for (i, j), w in zip(pairs, W, strict=True):
            wins[i if _score(w, x) > 0 else j] += 1
        labels.append(wins.index(max(wins)) if max(wins) == n_classes - 1 else -1)
    return np.array(labels)


def piecewise_linear_decision(centres, owners, X):
    return np.array([owners[_last_best([-math.dist(x, c) for c in centres])] for x in X])


def _powers(d, degree):
    if d == 0:
        return [()]
    return [(p, *rest) for p in range(degree, -1, -1) for rest in _powers(d - 1, degree - p)]


def monomial_features(X, degree):
    powers = _powers(X.shape[1], degree)
    return np.array([[np.prod(x.astype(float) ** np.array(p)) for p in powers] for x in X])


def fisher_criterion(X1, X2, w):
    means, spread = [], 0.0
    for group in (X1, X2):
        line = [_dot(w, x) for x in group]
        means.append(sum(line) / len(line))
        spread += sum((p - means[-1]) ** 2 for p in line)
    return (means[0] - means[1]) ** 2 / spread


def fisher_direction(X1, X2):
    m1, m2 = sum(X1) / len(X1), sum(X2) / len(X2)
    S1 = sum(np.outer(x - m1, x - m1) for x in X1)
    S2 = sum(np.outer(x - m2, x - m2) for x in X2)
    w = np.linalg.inv(S1 + S2) @ (m2 - m1)
    return w / np.linalg.norm(w)


def perceptron(X, y, rate=1.0, max_epochs=1000):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(max_epochs):
        clean = True
        for x, label in zip(X, y, strict=True):
            if label * (_dot(w, x) + b) <= 0:
                w = w + rate * label * x
                b = b + rate * label
                clean = False
        if clean:
            break
    return np.append(w, b)


def perceptron_mistake_bound(X, y, w):
    margin = min(y[i] * _score(w, X[i]) for i in range(len(X))) / math.hypot(*w)
    if margin <= 0:
        return None
    return max(_dot(x, x) + 1 for x in X) / margin**2


def dual_perceptron(gram, y, rate=1.0, max_epochs=1000):
    alpha, b = np.zeros(len(y)), 0.0
    for _ in range(max_epochs):
        before = alpha.copy()
        for i in range(len(y)):
            if y[i] * (_dot(alpha * y, gram[:, i]) + b) <= 0:
                alpha[i] += rate
                b += rate * y[i]
        if (before == alpha).all():
            break
    return alpha, b


def multiclass_perceptron(X, y, rate=1.0, max_epochs=1000):
    W = np.zeros((max(y) + 1, X.shape[1] + 1))
    for _ in range(max_epochs):
        updates = 0
        for x, i in zip(X, y, strict=True):
            scores = [_score(w, x) for w in W]
            rivals = [k for k in range(len(W)) if k != i and scores[k] >= scores[i]]
            for k in rivals:
                W[k] -= rate * np.append(x, 1)
            if rivals:
                W[i] += rate * np.append(x, 1)
                updates += 1
        if not updates:
            break
    return W


def perceptron_criterion_descent(X, y, start, rate, steps):
    w = np.array(start, dtype=float)
    for _ in range(steps):
        wrong = [i for i in reversed(range(len(X))) if y[i] * _score(w, X[i]) <= 0]
        for i in wrong:
            w = w + rate * y[i] * np.append(X[i], 1)
    return w


def ho_kashyap_step(Z, targets, rate):
    w = np.linalg.inv(Z.T @ Z) @ Z.T @ targets
    error = Z @ w - targets
    return w, error, targets + np.array([2 * rate * e if e > 0 else 0.0 for e in error])


def ho_kashyap(X, y, rate=0.5, max_steps=1000):
    Z = np.array([y[i] * np.append(X[i], 1.0) for i in range(len(X))])
    Q, R = np.linalg.qr(Z)
    targets = np.ones(len(X))
    for _ in range(max_steps):
        w = np.linalg.solve(R, Q.T @ targets)
        error = Z @ w - targets
        if min(Z @ w) > 1e-6:
            return "separable", w / np.linalg.norm(w)
        if max(error) <= 1e-6:
            return "inseparable", None
        targets = targets + rate * (error + abs(error))
    return "undecided", None


def potential_function_charges(X, y, decay, max_epochs=100):
    charges = [0] * len(X)
    for _ in range(max_epochs):
        earlier = list(charges)
        for i, x in enumerate(X):
            potential = 0.0
            for j in reversed(range(len(X))):
                potential += charges[j] * math.exp(-decay * math.dist(x, X[j]) ** 2)
            if y[i] * potential <= 0:
                charges[i] += y[i]
        if charges == earlier:
            break
    return np.array(charges)


def _shares(labels):
    return [count / len(labels) for count in Counter(labels).values()]


def _entropy(labels):
    return sum(p * math.log(1 / p) for p in _shares(labels)) / math.log(2)


def _gini(labels):
    return sum(p * (1 - p) for p in _shares(labels))


def label_impurities(y):
    return _entropy(y), _gini(y)


def attribute_information_gain(values, y):
    return _entropy(y) + _entropy(values) - _entropy(list(zip(values, y, strict=True)))


def decision_tree_predict(tree, X):
    def walk(node, x):
        if "label" in node:
            return node["label"]
        return walk(node["left" if x[node["feature"]] <= node["threshold"] else "right"], x)

    return np.array([walk(tree, x) for x in X])


def _split(X, y):
    best, lowest = None, math.inf
    for j in range(X.shape[1]):
        levels = sorted(set(X[:, j]))
        for k in range(1, len(levels)):
            t = (levels[k - 1] + levels[k]) / 2
            left, right = y[X[:, j] <= t].tolist(), y[X[:, j] > t].tolist()
            cost = len(left) * _gini(left) + len(right) * _gini(right)
            if cost <= lowest:
                best, lowest = (j, t), cost
    return best


def gini_best_split(X, y):
    return _split(X, y)


def grow_decision_tree(X, y, max_depth):
    split = None if max_depth == 0 or len(set(y)) == 1 else _split(X, y)
    if split is None:
        return {"label": _last_best(np.bincount(y))}
    j, t = split
    left = X[:, j] <= t
    return {
        "right": grow_decision_tree(X[~left], y[~left], max_depth - 1),
        "left": grow_decision_tree(X[left], y[left], max_depth - 1),
        "threshold": t,
        "feature": j,
    }
