"""A model-written solution built on eigenvalues and small helpers."""

import numpy as np


def whiten(rows, spread):
    values, axes = np.linalg.eigh(spread)
    return rows @ axes / values**0.5, np.log(values).sum()


def softmax(logits):
    logits = logits - np.amax(logits, -1)[..., None]
    return np.exp(logits) / np.exp(logits).sum(-1)[..., None]


def bayes_posterior(likelihoods, priors):
    total = likelihoods @ priors
    return priors * (likelihoods / total), total


def likelihood_ratio_rule(likelihoods, priors):
    answer = (likelihoods[0] / likelihoods[-1], priors[-1] / priors[0])
    return (*answer, int(not answer[0] > answer[1]))


def min_risk_decision(likelihoods, priors, loss):
    return min(range(loss.shape[1]), key=lambda j: loss[:, j] @ (likelihoods * priors))


def gaussian_mle(X):
    centre = X.sum(0) / len(X)
    _, sizes, axes = np.linalg.svd(X - centre, full_matrices=False)
    return centre, axes.T * (sizes**2 / len(X)) @ axes


def running_mean_cov(mean, cov, n, x):
    shift = (x - mean) / (n + 1)
    return mean + shift, cov - cov / (n + 1) + n * shift[:, None] * shift[None, :]


def bayesian_mean_posterior(samples, var, theta0, var0):
    gain = var0 / (var + var0 * len(samples))
    return theta0 + gain * (samples - theta0).sum(), gain * var


def gaussian_log_density(X, mean, cov):
    white, volume = whiten(X - mean, cov)
    return (white**2 + np.log(2 * np.pi)).sum(-1) / -2 - volume / 2


def quadratic_discriminants(X, means, covs, priors):
    parts = [whiten(X - means[i], spread) for i, spread in enumerate(covs)]
    costs = np.array([(white**2).sum(-1) + volume for white, volume in parts])
    return costs.T / -2 + np.log(priors)


def linear_boundary(X1, X2, prior1=0.5):
    first, second = X1.sum(0) / len(X1), X2.sum(0) / len(X2)
    gaps = np.r_[X1 - first, X2 - second]
    _, sizes, axes = np.linalg.svd(gaps / len(gaps) ** 0.5, full_matrices=False)
    normal = axes.T @ (axes @ (first - second) / sizes**2)
    return normal, -np.log(1 / prior1 - 1) - (normal * (first + second)).sum() / 2


def gaussian_naive_bayes(X, y, queries, extra_var=0.0):
    def score(mask):
        spread = X[mask].var(0) + extra_var
        cost = (queries - X[mask].mean(0)) ** 2 @ (1 / spread) + np.log(spread).sum()
        return np.log(mask.mean()) - cost / 2

    return softmax(np.stack([score(y == label) for label in sorted(set(y))], -1))
