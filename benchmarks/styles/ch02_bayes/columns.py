"""A model-written solution that follows the notes, with column vectors."""

import numpy as np


def bayes_posterior(likelihoods, priors):
    top = np.array(likelihoods) * np.array(priors)
    return top / np.sum(top), np.sum(top)


def likelihood_ratio_rule(likelihoods, priors):
    decision = 1
    if likelihoods[0] / likelihoods[1] > priors[1] / priors[0]:
        decision = 0
    return likelihoods[0] / likelihoods[1], priors[1] / priors[0], decision


def min_risk_decision(likelihoods, priors, loss):
    weights = (likelihoods * priors).reshape(-1, 1)
    risks = np.sum(loss * weights, axis=0).tolist()
    return risks.index(min(risks))


def gaussian_mle(X):
    data = X.T.astype(float)
    count = data.shape[1]
    centre = np.sum(data, axis=1).reshape(-1, 1) / count
    spread = np.matmul(data - centre, (data - centre).T) / count
    return centre.flatten(), spread


def running_mean_cov(mean, cov, n, x):
    gap = x.reshape(-1, 1) - mean.reshape(-1, 1)
    centre = n / (n + 1) * mean + 1 / (n + 1) * x
    spread = n / (n + 1) * cov + n / (n + 1) ** 2 * np.matmul(gap, gap.T)
    return centre, spread


def bayesian_mean_posterior(samples, var, theta0, var0):
    count = samples.shape[0]
    if count == 0:
        return theta0, var0
    theta = (count * var0 * np.mean(samples) + var * theta0) / (count * var0 + var)
    return theta, var0 * var / (count * var0 + var)


def gaussian_log_density(X, mean, cov):
    d = X.shape[1]
    gaps = X.T - mean.reshape(d, 1)
    term1 = -0.5 * np.sum(gaps * np.matmul(np.linalg.inv(cov), gaps), axis=0)
    sign, volume = np.linalg.slogdet(cov)
    term2 = -0.5 * sign * volume
    term3 = -d / 2 * np.log(2 * np.pi)
    return term1 + term2 + term3


def quadratic_discriminants(X, means, covs, priors):
    table = np.empty((priors.shape[0], X.shape[0]))
    for i in range(priors.shape[0]):
        gaps = X.T - means[i].reshape(-1, 1)
        form = np.sum(gaps * np.matmul(np.linalg.inv(covs[i]), gaps), axis=0)
        sign, volume = np.linalg.slogdet(covs[i])
        table[i, :] = np.log(priors[i]) - 0.5 * sign * volume - 0.5 * form
    return table.T


def linear_boundary(X1, X2, prior1=0.5):
    first = np.mean(X1.T, axis=1).reshape(-1, 1)
    second = np.mean(X2.T, axis=1).reshape(-1, 1)
    scatter1 = np.matmul(X1.T - first, (X1.T - first).T)
    scatter2 = np.matmul(X2.T - second, (X2.T - second).T)
    inverse = np.linalg.inv((scatter1 + scatter2) / (X1.shape[0] + X2.shape[0]))
    normal = inverse @ (first - second)
    bias = -0.5 * first.T @ inverse @ first + 0.5 * second.T @ inverse @ second
    return normal.flatten(), np.log(prior1 / (1 - prior1)) + bias[0, 0]


def gaussian_naive_bayes(X, y, queries, extra_var=0.0):
    table = np.empty((len(set(y.tolist())), queries.shape[0]))
    for i in range(table.shape[0]):
        data = X[np.where(y == i)[0], :].T
        centre = np.mean(data, axis=1).reshape(-1, 1)
        spread = np.mean((data - centre) ** 2, axis=1).reshape(-1, 1) + extra_var
        logs = -((queries.T - centre) ** 2) / (2 * spread) - 0.5 * np.log(2 * np.pi * spread)
        table[i, :] = np.log(data.shape[1] / X.shape[0]) + np.sum(logs, axis=0)
    table = np.exp(table - np.max(table, axis=0))
    return (table / np.sum(table, axis=0)).T
