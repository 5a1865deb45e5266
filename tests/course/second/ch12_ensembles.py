"""Model-written second solutions, from the stubs alone."""

import math
from collections import Counter

import numpy as np


def complexity_question():
    return {"F", "C", "B"}


def fit_regimes(complexities, validation_errors):
    _, best = min(zip(validation_errors, complexities, strict=True))
    return ["under" if c < best else "over" if c > best else "best" for c in complexities]


def remedies_question():
    return set("ACDEG")


def _last_best(tally):
    return max(tally, key=lambda c: (tally[c], c))


def ensemble_vote(predictions, weights):
    winners = []
    for column in predictions.T:
        support = Counter()
        for c, weight in zip(column, weights, strict=True):
            support[c] += weight / sum(weights)
        winners.append(_last_best(support))
    return np.array(winners)


def majority_vote_error(n_members, error):
    chances = [1.0]
    for _ in range(n_members):
        chances = np.convolve(chances, [1 - error, error])
    right = sum(p for i, p in enumerate(chances) if 2 * i < n_members)
    drawn = chances[n_members // 2] if n_members % 2 == 0 else 0
    return 1 - right - drawn / 2


def bagged_regression(X, y, bags, learner, queries):
    outputs = [learner(X[sorted(bag)], y[sorted(bag)], queries) for bag in bags[::-1]]
    mean = sum(outputs) / len(bags)
    return mean, sum(f**2 for f in outputs) / len(bags) - mean**2


def out_of_bag_error(predictions, bags, y):
    verdicts = []
    for i in range(len(y)):
        votes = [predictions[t, i] for t in range(len(bags)) if i not in bags[t]]
        if votes:
            verdicts.append(max(sorted(votes), key=votes.count) != y[i])
    return sum(verdicts) / len(verdicts), len(verdicts)


def tuning_question():
    return "B"


def adaboost_round(weights, y, predictions):
    e = sum(weights[y != predictions])
    new = np.where(y == predictions, weights / (2 * (1 - e)), weights / (2 * e))
    return math.atanh(1 - 2 * e), new


def _cuts(X, features):
    for j in features:
        levels = sorted(set(X[:, j]))
        for k in range(1, len(levels)):
            yield j, levels[k - 1] + (levels[k] - levels[k - 1]) / 2


def _stump(X, y, weights):
    best = None
    for j, t in _cuts(X, range(X.shape[1])):
        error = math.fsum(weights[(X[:, j] > t) != (y == 1)])
        for sign, e in ((1, error), (-1, 1 - error)):
            if best is None or e <= best[3]:
                best = j, t, sign, e
    return best


def weighted_stump(X, y, weights):
    return _stump(X, y, weights)


def adaboost_staged_scores(X, stumps, alphas):
    rows, scores = [], np.zeros(len(X))
    for (j, t, sign), alpha in zip(stumps, alphas, strict=True):
        scores = scores + [alpha * (sign if x[j] > t else -sign) for x in X]
        rows.append(scores)
    return np.array(rows)


def adaboost_train(X, y, rounds):
    stumps, alphas, totals = [], [], np.zeros(len(y))
    for _ in range(rounds):
        weights = np.exp(-y * totals) / sum(np.exp(-y * totals))
        j, t, sign, e = _stump(X, y, weights)
        h = np.where(X[:, j] > t, sign, -sign)
        if all(h == y):
            return [(j, t, sign)], np.array([1])
        stumps.append((j, t, sign))
        alphas.append(math.log((1 - e) / e) / 2)
        totals += alphas[-1] * h
    return stumps, np.array(alphas)


def _squares(y):
    return float(y @ y) - float(y.sum()) ** 2 / len(y)


def _gini_mass(y):
    return sum(n * (1 - n / len(y)) for n in Counter(y.tolist()).values())


def _best_cut(X, y, cost, features, least=1):
    best = None
    for j, t in _cuts(X, features):
        left, right = y[X[:, j] <= t], y[X[:, j] > t]
        if min(len(left), len(right)) >= least:
            error = cost(left) + cost(right)
            if best is None or error <= best[2]:
                best = j, t, error
    return best


def best_regression_cut(X, y):
    return _best_cut(X, y, _squares, range(X.shape[1]))


def grow_regression_tree(X, y, max_depth, min_leaf=1):
    cut = _best_cut(X, y, _squares, range(X.shape[1]), min_leaf)
    if max_depth == 0 or len(set(y)) == 1 or cut is None:
        return {"value": sum(y) / len(y)}
    tree = {"threshold": cut[1], "feature": cut[0]}
    left = X[:, cut[0]] <= cut[1]
    for name, side in (("right", ~left), ("left", left)):
        tree[name] = grow_regression_tree(X[side], y[side], max_depth - 1, min_leaf)
    return tree


def pseudo_residuals(y, scores, loss):
    slope = {
        "squared": lambda t, f: t - f,
        "absolute": lambda t, f: 1 if t > f else -1 if t < f else 0,
        "exponential": lambda t, f: t * math.exp(-t * f),
        "logistic": lambda t, f: t * (1 - math.tanh(t * f / 2)) / 2,
    }[loss]
    return np.array([slope(t, f) for t, f in zip(y, scores, strict=True)])


def gradient_boosted_fits(X, y, rounds, rate):
    fits = [np.full(len(y), sum(y) / len(y))]
    for _ in range(rounds):
        r = y - fits[-1]
        j, t, _ = _best_cut(X, r, _squares, range(X.shape[1]))
        left = X[:, j] <= t
        fits.append(fits[-1] + rate * np.where(left, r[left].mean(), r[~left].mean()))
    return np.array(fits)


def bagging_or_boosting_question():
    return set("BDFG")


def boosting_trees_question():
    return "B"


def forest_trees_question():
    return "A"


def random_forest(X, y, bags, offers, queries):
    def grow(rows, offer, i):
        cut = None
        if i < len(offer) and len(set(y[rows])) > 1:
            cut = _best_cut(X[rows], y[rows], _gini_mass, offer[i])
        if cut is None:
            return {"label": _last_best(Counter(y[rows]))}
        j, t, _ = cut
        left = grow([r for r in rows if X[r, j] <= t], offer, 2 * i + 1)
        right = grow([r for r in rows if X[r, j] > t], offer, 2 * i + 2)
        return {"feature": j, "threshold": t, "left": left, "right": right}

    trees = [grow(list(bags[t]), offers[t], 0) for t in range(len(bags))]
    shares = np.zeros((len(queries), max(y) + 1))
    for q, x in enumerate(queries):
        for node in trees:
            while "label" not in node:
                node = node["left" if x[node["feature"]] <= node["threshold"] else "right"]
            shares[q, node["label"]] += 1 / len(trees)
    return trees, shares
