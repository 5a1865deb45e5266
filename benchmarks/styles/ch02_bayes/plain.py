"""A model-written solution in plain Python, with comprehensions."""

import math

import numpy as np


def inner(left, right):
    return math.fsum(a * b for a, b in zip(left, right, strict=True))


def column_means(rows):
    return [math.fsum(column) / len(rows) for column in zip(*rows, strict=True)]


def eliminate(matrix, targets):
    """Gauss-Jordan elimination: the solutions, and the log of the determinant."""
    work, volume = np.hstack((matrix, targets)).astype(float), 0.0
    for k, pivot in enumerate(work):
        volume += math.log(pivot[k])
        pivot /= pivot[k]
        for other in (i for i in range(len(work)) if i != k):
            work[other] -= work[other, k] * pivot
    return work[:, len(work) :], volume


def bayes_posterior(likelihoods, priors):
    products = [p * priors[i] for i, p in enumerate(likelihoods)]
    return np.array([p / math.fsum(products) for p in products]), math.fsum(products)


def likelihood_ratio_rule(likelihoods, priors):
    (a, b), (c, d) = likelihoods.tolist(), priors.tolist()
    return a / b, d / c, [1, 0][a / b > d / c]


def min_risk_decision(likelihoods, priors, loss):
    ranked = sorted((inner(costs * priors, likelihoods), j) for j, costs in enumerate(loss.T))
    return ranked[0][1]


def gaussian_mle(X):
    centre = column_means(X.tolist())
    gaps = [[value - centre[k] for value in column] for k, column in enumerate(X.T.tolist())]
    return np.array(centre), np.array([[inner(a, b) / len(X) for b in gaps] for a in gaps])


def running_mean_cov(mean, cov, n, x):
    gaps = list(map(float, x - mean))
    extra = [[a * b / (n + 1) for b in gaps] for a in gaps]
    centre = [old + gaps[k] / (n + 1) for k, old in enumerate(mean)]
    return np.array(centre), (cov + extra) * n / (n + 1)


def bayesian_mean_posterior(samples, var, theta0, var0):
    pretend = var / var0
    count = pretend + len(samples)
    return math.fsum([pretend * theta0, *samples]) / count, var / count


def gaussian_log_density(X, mean, cov):
    solved, volume = eliminate(cov, (X - mean).T)
    base = volume + math.log(math.tau) * len(mean)
    return np.array([-(inner(row - mean, solved[:, k]) + base) / 2 for k, row in enumerate(X)])


def quadratic_discriminants(X, means, covs, priors):
    def column(centre, spread, prior):
        solved, volume = eliminate(spread, (X - centre).T)
        forms = map(inner, X - centre, solved.T)
        return [math.log(prior) - (volume + form) / 2 for form in forms]

    return np.array(list(map(column, means, covs, priors))).T


def linear_boundary(X1, X2, prior1=0.5):
    first, second = (np.array(column_means(rows)) for rows in (X1, X2))
    gaps = list(zip(*(X1 - first), *(X2 - second), strict=True))
    pooled = [[inner(a, b) / len(a) for b in gaps] for a in gaps]
    normal = eliminate(pooled, [[value] for value in first - second])[0].ravel()
    return normal, math.log(prior1 / (1 - prior1)) - inner(normal, first + second) / 2


def gaussian_naive_bayes(X, y, queries, extra_var=0.0):
    groups = {}
    for position, label in enumerate(y.tolist()):
        groups.setdefault(label, []).append(position)
    logits = []
    for _, positions in sorted(groups.items()):
        centre = column_means(X[positions].tolist())
        spread = np.add(column_means(((X[positions] - centre) ** 2).tolist()), extra_var)
        base = math.log(len(positions)) - math.fsum(map(math.log, spread)) / 2
        logits.append(base - ((queries - centre) ** 2 / spread / 2).sum(axis=-1))
    odds = [[math.exp(v - max(row)) for v in row] for row in zip(*logits, strict=True)]
    return np.array([[v / math.fsum(row) for v in row] for row in odds])
