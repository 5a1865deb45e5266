"""A model-written solution that leans on numpy's ready-made functions."""

import numpy as np


def bayes_posterior(likelihoods, priors):
    total = np.dot(likelihoods, priors)
    return np.multiply(likelihoods, priors) / total, float(total)


def likelihood_ratio_rule(likelihoods, priors):
    first, second = likelihoods
    prior_first, prior_second = priors
    ratio, threshold = first / second, prior_second / prior_first
    return ratio, threshold, int(np.where(ratio > threshold, 0, 1))


def min_risk_decision(likelihoods, priors, loss):
    weights = np.multiply(likelihoods, priors)
    return int(np.argmin(np.dot(np.transpose(loss), weights)))


def gaussian_mle(X):
    centre = np.mean(X, axis=0)
    spread = np.cov(np.transpose(X), bias=True)
    return centre, np.atleast_2d(spread)


def running_mean_cov(mean, cov, n, x):
    centre = np.average([mean, x], axis=0, weights=[n, 1])
    before = np.outer(mean - centre, mean - centre)
    after = np.outer(x - centre, x - centre)
    return centre, np.average([cov + before, after], axis=0, weights=[n, 1])


def bayesian_mean_posterior(samples, var, theta0, var0):
    values = np.append(samples, theta0)
    weights = np.append(np.full(len(samples), 1 / var), 1 / var0)
    theta, total = np.average(values, weights=weights, returned=True)
    return float(theta), float(1 / total)


def gaussian_log_density(X, mean, cov):
    lower = np.linalg.cholesky(cov)
    white = np.linalg.solve(lower, np.transpose(X - mean))
    constant = np.sum(np.log(np.sqrt(2 * np.pi) * np.diag(lower)))
    return -0.5 * np.linalg.norm(white, axis=0) ** 2 - constant


def quadratic_discriminants(X, means, covs, priors):
    columns = []
    for centre, lower in zip(means, np.linalg.cholesky(covs), strict=True):
        white = np.linalg.solve(lower, np.transpose(X - centre))
        columns.append(np.linalg.norm(white, axis=0) ** 2 / 2 + np.sum(np.log(np.diag(lower))))
    return np.log(priors) - np.column_stack(columns)


def linear_boundary(X1, X2, prior1=0.5):
    spreads = [np.atleast_2d(np.cov(rows.T, bias=True)) for rows in (X1, X2)]
    pooled = np.average(spreads, axis=0, weights=[len(X1), len(X2)])
    normal = np.linalg.solve(pooled, np.mean(X1, axis=0) - np.mean(X2, axis=0))
    middle = 0.5 * (np.mean(X1, axis=0) + np.mean(X2, axis=0))
    return normal, np.log(prior1) - np.log1p(-prior1) - np.dot(normal, middle)


def gaussian_naive_bayes(X, y, queries, extra_var=0.0):
    labels, sizes = np.unique(y, return_counts=True)
    columns = []
    for label in labels:
        rows = np.compress(y == label, X, axis=0)
        width = np.sqrt(np.var(rows, axis=0) + extra_var)
        white = (queries - np.mean(rows, axis=0)) / width
        columns.append(np.sum(-0.5 * white**2 - np.log(width), axis=1))
    logits = np.column_stack(columns) + np.log(sizes / np.sum(sizes))
    return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
