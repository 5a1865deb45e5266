"""A model-written solution around a class."""

import numpy as np


class Gaussian:
    def __init__(self, centre, spread):
        self.centre = np.asarray(centre, dtype=np.float64)
        self.spread = np.asarray(spread, dtype=np.float64)

    @classmethod
    def fit(cls, rows):
        centre = np.average(rows, 0)
        return cls(centre, np.tensordot(rows - centre, rows - centre, (0, 0)) / rows.shape[0])

    def energy(self, rows):
        gaps = rows - self.centre
        form = np.vecdot(gaps, np.linalg.solve(self.spread, gaps.T).T)
        return 0.5 * form + 0.5 * np.log(np.linalg.eigvalsh(self.spread)).sum()


def bayes_posterior(likelihoods, priors):
    result = np.array(priors, dtype=np.float64)
    result *= likelihoods
    total = result.sum().item()
    result /= total
    return result, total


def likelihood_ratio_rule(likelihoods, priors):
    ratio = likelihoods.item(0) / likelihoods.item(1)
    threshold = priors.item(1) / priors.item(0)
    return ratio, threshold, 1 if threshold >= ratio else 0


def min_risk_decision(likelihoods, priors, loss):
    risks = np.vecdot(loss.T, likelihoods * priors)
    return int(risks.argsort()[0])


def gaussian_mle(X):
    model = Gaussian.fit(X)
    return model.centre, model.spread


def running_mean_cov(mean, cov, n, x):
    model = Gaussian(mean, cov)
    before = x - model.centre
    model.centre = model.centre + before / float(n + 1)
    scatter = model.spread * n + np.multiply.outer(before, x - model.centre)
    return model.centre, scatter / float(n + 1)


def bayesian_mean_posterior(samples, var, theta0, var0):
    spread = np.reciprocal(np.size(samples) / var + 1.0 / var0)
    theta = spread * np.sum(samples) / var + spread * theta0 / var0
    return theta.item(), spread.item()


def gaussian_log_density(X, mean, cov):
    return -Gaussian(mean, cov).energy(X) - mean.size * 0.5 * np.log(2.0 * np.pi)


def quadratic_discriminants(X, means, covs, priors):
    models = map(Gaussian, means, covs)
    energies = np.stack([model.energy(X) for model in models], axis=1)
    return np.log(priors)[None, :] - energies


def linear_boundary(X1, X2, prior1=0.5):
    first, second = Gaussian.fit(X1), Gaussian.fit(X2)
    part = X1.shape[0] / (X1.shape[0] + X2.shape[0])
    first.spread = second.spread = part * first.spread + (1.0 - part) * second.spread
    normal = np.linalg.solve(first.spread, first.centre - second.centre)
    bias = -0.5 * np.vecdot(normal, first.centre + second.centre)
    return normal, (bias + np.log(prior1) - np.log(1.0 - prior1)).item()


def gaussian_naive_bayes(X, y, queries, extra_var=0.0):
    energies = np.zeros([queries.shape[0], np.ptp(y) + 1])
    for label, size in enumerate(np.bincount(y)):
        model = Gaussian.fit(X[np.equal(y, label)])
        model.spread = np.diag(model.spread.diagonal() + extra_var)
        energies[:, label] = model.energy(queries) - np.log(size)
    odds = np.exp(energies.min(axis=-1, keepdims=True) - energies)
    return odds / odds.sum(axis=-1, keepdims=True)
