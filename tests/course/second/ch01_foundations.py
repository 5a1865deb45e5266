"""Model-written second solutions, from the stubs alone."""

import math

import numpy as np


def hypothesis_space_size(n_values):
    count = 1
    for n in n_values:
        count *= n + 1
    return count + 1


def average_losses(y, predicted):
    wrong = squared = absolute = 0
    for target, f in zip(y, predicted, strict=True):
        wrong += 0 if target == f else 1
        squared += (target - f) ** 2
        absolute += abs(target - f)
    return wrong / len(y), squared / len(y), absolute / len(y)


def average_log_loss(y, probabilities):
    losses = [-math.log(row[label]) for label, row in zip(y, probabilities, strict=True)]
    return math.fsum(losses) / len(losses)


def generalisation_gap_bound(n_hypotheses, n_samples, delta):
    return (math.log(n_hypotheses / delta) / 2 / n_samples) ** 0.5


def empirical_and_structural_risk(X, y, w, b, lam):
    empirical = 0.0
    for n in range(len(X)):
        empirical += (y[n] - np.dot(w, X[n]) - b) ** 2 / len(X)
    return empirical, empirical + lam * np.linalg.norm(w) ** 2


def bayes_rule_and_error(joint):
    decisions, error = [], 0.0
    for row in joint.tolist():
        best = max(reversed(range(len(row))), key=row.__getitem__)
        decisions.append(best)
        error += sum(row) - row[best]
    return decisions, error


def best_regressor(joint, values):
    f, risk = [], 0.0
    for row in joint:
        mean = np.average(values, weights=row)
        f.append(mean)
        for p, value in zip(row, values, strict=True):
            risk += p * (mean - value) ** 2
    return f, risk


def version_space(values, examples, labels, target):
    def hypotheses(k):
        if k == len(values):
            return [()]
        return [(entry, *rest) for entry in ["*", *values[k]] for rest in hypotheses(k + 1)]

    kept = set(hypotheses(0))
    for example, label in zip(examples, labels, strict=True):
        for h in list(kept):
            matches = all(entry in ("*", value) for entry, value in zip(h, example, strict=True))
            if matches != (label == target):
                kept.remove(h)
    return kept


def no_free_lunch_errors(p, seen, learner):
    errors = []
    for t in range(2 ** len(p)):
        truth = [int(bit) for bit in format(t, f"0{len(p)}b")[::-1]]
        guess = learner(np.array([truth[i] for i in seen]))
        errors.append(sum(p[i] for i in range(len(p)) if i not in seen and guess[i] != truth[i]))
    return errors, sum(errors)


def polynomial_fit(x, y, degree, lam=0.0):
    A = np.zeros((degree + 1, degree + 1))
    right = np.zeros(degree + 1)
    for j in range(degree + 1):
        right[j] = sum(float(x[n]) ** j * y[n] for n in range(len(x)))
        for k in range(degree + 1):
            A[j, k] = sum(float(value) ** (j + k) for value in x)
        A[j, j] += lam
    return np.linalg.inv(A) @ right


def polynomial_error_curve(x, y, x_test, y_test, max_degree):
    def rms(w, inputs, targets):
        return np.linalg.norm(np.polyval(w, inputs) - targets) / math.sqrt(len(inputs))

    fits = [np.polyfit(x, y, degree) for degree in range(max_degree + 1)]
    return [rms(w, x, y) for w in fits], [rms(w, x_test, y_test) for w in fits]


def learn_threshold_rule(X, y, thresholds, delta):
    rule, fewest, tried = None, math.inf, 0
    for sign in (-1, 1):
        for feature, row in enumerate(thresholds):
            for threshold in row:
                tried += 1
                wrong = 0
                for x, label in zip(X, y, strict=True):
                    wrong += label != (sign if x[feature] > threshold else -sign)
                if wrong <= fewest:
                    rule, fewest = (feature, threshold, sign), wrong
    error = fewest / len(y)
    return rule, error, error + math.sqrt(math.log(tried / delta) / (2 * len(y)))
