"""A model-written solution that spells everything out in loops."""

import math

import numpy as np


def bayes_posterior(likelihoods, priors):
    total = 0.0
    for i in range(len(priors)):
        total += likelihoods[i] * priors[i]
    result = np.zeros(len(priors))
    for i in range(len(priors)):
        result[i] = likelihoods[i] * priors[i] / total
    return result, total


def likelihood_ratio_rule(likelihoods, priors):
    ratio = likelihoods[0] / likelihoods[1]
    threshold = priors[1] / priors[0]
    if ratio > threshold:
        return ratio, threshold, 0
    return ratio, threshold, 1


def min_risk_decision(likelihoods, priors, loss):
    best, least = 0, math.inf
    for j in range(len(priors)):
        risk = 0
        for i in range(len(priors)):
            risk += loss[i][j] * likelihoods[i] * priors[i]
        if risk < least:
            best, least = j, risk
    return best


def gaussian_mle(X):
    count, d = X.shape
    centre = np.zeros(d)
    for row in X:
        centre += row
    centre /= count
    spread = np.zeros((d, d))
    for row in X:
        spread += np.outer(row - centre, row - centre)
    return centre, spread / count


def running_mean_cov(mean, cov, n, x):
    d = len(x)
    centre = (n * mean + x) / (n + 1)
    spread = np.zeros((d, d))
    for i in range(d):
        for j in range(d):
            change = (x[i] - mean[i]) * (x[j] - centre[j])
            spread[i, j] = (n * cov[i, j] + change) / (n + 1)
    return centre, spread


def bayesian_mean_posterior(samples, var, theta0, var0):
    theta, spread = theta0, var0
    for value in samples:
        theta = (spread * value + var * theta) / (spread + var)
        spread = spread * var / (spread + var)
    return theta, spread


def gaussian_log_density(X, mean, cov):
    inverse = np.linalg.inv(cov)
    constant = np.linalg.slogdet(cov)[1] / 2 + len(cov) / 2 * math.log(2 * math.pi)
    values = []
    for row in X:
        values.append(-(row - mean).dot(inverse).dot(row - mean) / 2 - constant)
    return np.array(values)


def quadratic_discriminants(X, means, covs, priors):
    table = np.zeros((len(X), len(means)))
    for i in range(len(means)):
        inverse = np.linalg.inv(covs[i])
        constant = math.log(priors[i]) - np.linalg.slogdet(covs[i])[1] / 2
        for k in range(len(X)):
            gap = X[k] - means[i]
            table[k][i] = constant - gap.dot(inverse).dot(gap) / 2
    return table


def linear_boundary(X1, X2, prior1=0.5):
    first, second = sum(X1) / len(X1), sum(X2) / len(X2)
    scatter = 0
    for row in X1:
        scatter = scatter + np.outer(row - first, row - first)
    for row in X2:
        scatter = scatter + np.outer(row - second, row - second)
    inverse = np.linalg.inv(scatter / (len(X1) + len(X2)))
    bias = math.log(prior1) - math.log(1 - prior1)
    bias -= first.dot(inverse).dot(first) / 2
    bias += second.dot(inverse).dot(second) / 2
    return inverse.dot(first - second), bias


def gaussian_naive_bayes(X, y, queries, extra_var=0.0):
    table = np.zeros((len(queries), max(y) + 1))
    for i in range(max(y) + 1):
        rows = X[y == i]
        table[:, i] = math.log(len(rows) / len(X))
        for k in range(X.shape[1]):
            spread = np.var(rows[:, k]) + extra_var
            table[:, i] -= (queries[:, k] - np.mean(rows[:, k])) ** 2 / (2 * spread)
            table[:, i] -= math.log(2 * math.pi * spread) / 2
    for q in range(len(queries)):
        table[q] = np.exp(table[q] - max(table[q]))
        table[q] /= sum(table[q])
    return table
