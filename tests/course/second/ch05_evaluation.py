"""Model-written second solutions, from the stubs alone."""

import math
import random
import statistics
from fractions import Fraction

import numpy as np


def _ratio(top, bottom):
    return top / bottom if bottom else 0.0


def _wrong(y, predictions):
    return sum(1 for a, b in zip(y, predictions, strict=True) if a != b)


def error_accuracy_mse(y, predictions):
    error = _wrong(y, predictions) / len(y)
    return error, 1 - error, math.dist(y, predictions) ** 2 / len(y)


def confusion_counts(y, predictions, n_classes):
    table = np.zeros((n_classes, n_classes))
    for i, j in zip(y, predictions, strict=True):
        table[i, j] += 1
    return table


def precision_recall_fbeta(counts, beta=1.0):
    tp, fn, fp, _ = counts
    f = _ratio((1 + beta**2) * tp, (1 + beta**2) * tp + beta**2 * fn + fp)
    return _ratio(tp, tp + fp), _ratio(tp, tp + fn), f


def macro_micro_scores(counts):
    p = statistics.fmean(_ratio(tp, tp + fp) for tp, fn, fp, tn in counts)
    r = statistics.fmean(_ratio(tp, tp + fn) for tp, fn, fp, tn in counts)
    tp, fn, fp, _ = sum(counts)
    return p, r, statistics.harmonic_mean([p, r]), _ratio(2 * tp, 2 * tp + fn + fp)


def cost_sensitive_error(y, predictions, cost_fn, cost_fp):
    price = {(1, 0): cost_fn, (0, 1): cost_fp}
    return sum(price.get(pair, 0) / len(y) for pair in zip(y, predictions, strict=True))


def bootstrap_miss_chance(n):
    chance = 1.0
    for _ in range(n):
        chance *= (n - 1) / n
    return chance


def bootstrap_split(n, seed):
    generator = random.Random(seed)
    train = sorted((generator.randrange(n) for _ in range(n)), reverse=True)
    return np.array(train), np.array(list(set(range(n)) - set(train)))


def stratified_holdout(y, fraction, seed):
    generator = random.Random(seed)
    train, test = [], []
    for c in sorted(set(y), reverse=True):
        members = [i for i in range(len(y)) if y[i] == c]
        generator.shuffle(members)
        size = round(fraction * len(members))
        test += members[:size]
        train += members[size:]
    return np.array(train), np.array(test)


def k_fold_assignment(n, k, seed):
    folds = [k - 1 - i % k for i in range(n)]
    random.Random(seed).shuffle(folds)
    return np.array(folds)


def cross_validation_errors(X, y, folds, learner):
    errors = []
    for fold in range(max(folds), -1, -1):
        train = [i for i in reversed(range(len(y))) if folds[i] != fold]
        guesses = [learner(X[train], y[train], x[None])[0] for x in X[folds == fold]]
        errors.insert(0, _wrong(y[folds == fold], guesses) / len(guesses))
    return np.array(errors), sum(errors) / len(errors)


def _sweep(y, scores):
    return [
        (sum(y[scores >= t] == 1), sum(y[scores >= t] == 0))
        for t in sorted(set(scores), reverse=True)
    ]


def precision_recall_points(y, scores):
    steps = _sweep(y, scores)
    return [tp / (tp + fp) for tp, fp in steps], [tp / sum(y) for tp, fp in steps]


def break_even_point(y, scores):
    n, found = sum(y), 0.0
    for s in scores[y == 1]:
        found += min(1, max(0, (n - sum(scores > s)) / sum(scores == s)))
    return found / n


def roc_points(y, scores):
    points = np.array([(0, 0), *_sweep(y, scores)])
    return points[:, 1] / sum(y == 0), points[:, 0] / sum(y == 1)


def roc_auc(y, scores):
    tps, fps = np.array([(0, 0), *_sweep(y, scores)]).T
    area = sum((fps[i] - fps[i - 1]) * (tps[i] + tps[i - 1]) / 2 for i in range(1, len(tps)))
    return area / tps[-1] / fps[-1]


def cost_curve(fpr, tpr, priors, cost_fn, cost_fp):
    xs = [p * cost_fn / (cost_fp + p * (cost_fn - cost_fp)) for p in priors]
    costs = [min(f + (1 - t - f) * x for f, t in zip(fpr, tpr, strict=True)) for x in xs]
    return np.array(xs), np.array(costs)


def binomial_error_test(n, epsilon0, alpha):
    rate = Fraction(str(epsilon0))
    pmf = [float(math.comb(n, i) * rate**i * (1 - rate) ** (n - i)) for i in range(n + 1)]
    c = 0
    while 1 - sum(pmf[: c + 1]) >= alpha and c < n:
        c += 1
    return np.array(pmf), c, 1 - sum(pmf[: c + 1])


def _t(values):
    return statistics.fmean(values) / math.sqrt(statistics.variance(values) / len(values))


def error_rate_t_test(errors, epsilon0, critical):
    t = _t((errors - epsilon0).tolist())
    return t, not -critical <= t <= critical


def paired_t_test(a, b, critical):
    if list(a) == list(b):
        return 0, "neither"
    t = _t((a - b).tolist())
    return t, "B" if t > critical else "A" if t < -critical else "neither"


def bias_variance_decomposition(predictions, truth, labels):
    bias = np.array([np.mean(f - v) ** 2 for f, v in zip(predictions.T, truth, strict=True)])
    variance = np.array([np.var(f) for f in predictions.T])
    noise = np.array([np.var(column) for column in labels.T])
    return bias, variance, noise, bias + variance + noise


def nested_cross_validation(X, y, folds, learner, settings):
    def misses(held, tested, s):
        train = [i for i in reversed(range(len(y))) if folds[i] not in held]
        return _wrong(y[folds == tested], learner(X[train], y[train], X[folds == tested], s))

    k, chosen, errors = len(set(folds)), [], []
    for i in range(k):
        totals = [sum(misses({i, j}, j, s) for j in range(k) if j != i) for s in settings]
        chosen.append(settings[totals.index(min(totals))])
        errors.append(misses({i}, i, chosen[-1]) / sum(folds == i))
    return np.array(chosen), np.array(errors)
