"""Model-written second solutions, from the stubs alone."""

import math

import numpy as np


def bayes_posterior(likelihoods, priors):
    joint = [p * prior for p, prior in zip(likelihoods, priors, strict=True)]
    evidence = math.fsum(joint)
    return [p / evidence for p in joint], evidence


def likelihood_ratio_rule(likelihoods, priors):
    ratio = likelihoods[0] / likelihoods[1]
    threshold = priors[1] / priors[0]
    return ratio, threshold, 0 if ratio > threshold else 1


def min_risk_decision(likelihoods, priors, loss):
    best, least = None, math.inf
    for j in range(len(priors)):
        risk = sum(loss[i][j] * likelihoods[i] * priors[i] for i in range(len(priors)))
        if risk <= least:
            best, least = j, risk
    return best


def gaussian_mle(X):
    mean = sum(X) / len(X)
    cov = sum(np.outer(x - mean, x - mean) for x in X) / len(X)
    return mean, cov


def running_mean_cov(mean, cov, n, x):
    step = x - mean
    return mean + step / (n + 1), n / (n + 1) * (cov + np.outer(step, step) / (n + 1))


def bayesian_mean_posterior(samples, var, theta0, var0):
    theta, spread = theta0, var0
    for x in samples:
        gain = spread / (spread + var)
        theta += gain * (x - theta)
        spread = gain * var
    return theta, spread


def gaussian_log_density(X, mean, cov):
    values, vectors = np.linalg.eigh(cov)
    result = []
    for x in X:
        total = 0.0
        for value, z in zip(values, vectors.T @ (x - mean), strict=True):
            total -= z * z / (2 * value) + math.log(2 * math.pi * value) / 2
        result.append(total)
    return result


def quadratic_discriminants(X, means, covs, priors):
    scores = np.zeros((len(X), len(priors)))
    for i in range(len(priors)):
        inverse = np.linalg.inv(covs[i])
        constant = math.log(priors[i]) - math.log(np.linalg.det(covs[i])) / 2
        for n, x in enumerate(X):
            scores[n, i] = constant - (x - means[i]) @ inverse @ (x - means[i]) / 2
    return scores


def linear_boundary(X1, X2, prior1=0.5):
    m1, m2 = X1.mean(axis=0), X2.mean(axis=0)
    deviations = [x - m1 for x in X1] + [x - m2 for x in X2]
    C = sum(np.outer(v, v) for v in deviations) / len(deviations)
    w = np.linalg.inv(C) @ (m1 - m2)
    b = math.log(prior1) - math.log(1 - prior1) - w @ (m1 + m2) / 2
    length = np.linalg.norm(w) or 1.0
    return w / length, b / length


def gaussian_naive_bayes(X, y, queries, extra_var=0.0):
    model = []
    for i in range(max(y) + 1):
        rows = X[y == i]
        model.append((len(rows) / len(X), rows.mean(axis=0), rows.var(axis=0) + extra_var))
    result = []
    for query in queries:
        logs = []
        for prior, means, variances in model:
            total = math.log(prior)
            for x, m, v in zip(query, means, variances, strict=True):
                total -= (x - m) ** 2 / (2 * v) + math.log(v) / 2
            logs.append(total)
        weights = [math.exp(value - max(logs)) for value in logs]
        result.append([weight / sum(weights) for weight in weights])
    return result
