"""A model-written solution that checks its input and works in place."""

import numpy as np


def floats(values, dimensions):
    values = np.array(values, dtype="float64", copy=True)
    if values.ndim != dimensions:
        raise ValueError(f"expected {dimensions} dimensions, got {values.ndim}")
    return values


def bayes_posterior(likelihoods, priors):
    table = np.vstack((floats(likelihoods, 1), floats(priors, 1))).prod(axis=0)
    total = np.add.reduce(table)
    assert total > 0, "impossible observation"
    return np.true_divide(table, total), float(total)


def likelihood_ratio_rule(likelihoods, priors):
    assert len(likelihoods) == len(priors) == 2
    ratio, threshold = floats([likelihoods[0], priors[1]], 1) / [likelihoods[1], priors[0]]
    return float(ratio), float(threshold), 1 - int(np.greater(ratio, threshold))


def min_risk_decision(likelihoods, priors, loss):
    table = floats(loss, 2)
    for factor in (likelihoods, priors):
        table *= np.expand_dims(factor, 1)
    risks = np.add.reduce(table)
    return int(np.flatnonzero(risks == risks.min())[0])


def gaussian_mle(X):
    data = floats(X, 2)
    centre = np.add.reduce(data) / np.size(data, 0)
    data -= centre
    squares = np.expand_dims(data, 2) * np.expand_dims(data, 1)
    return centre, np.add.reduce(squares) / np.size(data, 0)


def running_mean_cov(mean, cov, n, x):
    assert n >= 1, "no earlier sample"
    gap, spread = floats(x, 1), floats(cov, 2)
    gap -= mean
    spread += np.kron(gap, gap).reshape(spread.shape) / (1 + n)
    spread *= n / (1 + n)
    return np.add(mean, gap / (1 + n)), spread


def bayesian_mean_posterior(samples, var, theta0, var0):
    assert min(var, var0) > 0, "variances are positive"
    data = floats(samples, 1)
    trust = var / (var + data.size * var0)
    seen = data.mean() if data.size else 0.0
    return float(trust * theta0 + (1.0 - trust) * seen), float(trust * var0)


def gaussian_log_density(X, mean, cov):
    data = floats(X, 2)
    data -= mean
    data *= data @ np.linalg.matrix_power(floats(cov, 2), -1)
    result = np.add.reduce(data, 1)
    result += np.log(np.linalg.svd(cov, compute_uv=False) * np.pi * 2).sum()
    result *= -0.5
    return result


def quadratic_discriminants(X, means, covs, priors):
    result = np.tile(np.log(floats(priors, 1)), (np.size(X, 0), 1))
    for label, spread in enumerate(floats(covs, 3)):
        data = floats(X, 2) - means[label]
        data *= data @ np.linalg.matrix_power(spread, -1)
        result[..., label] -= 0.5 * np.add.reduce(data, 1)
        result[..., label] -= 0.5 * np.log(np.linalg.svd(spread, compute_uv=False)).sum()
    return result


def linear_boundary(X1, X2, prior1=0.5):
    assert 0 < prior1 < 1, "not a prior"
    data = floats([*X1, *X2], 2)
    side = np.arange(np.size(data, 0)) < np.size(X1, 0)
    ends = [data[mask].mean(axis=0) for mask in (side, ~side)]
    data -= np.where(np.expand_dims(side, 1), *ends)
    normal = np.subtract(*ends) @ np.linalg.matrix_power(data.T @ data / side.size, -1)
    return normal, float(2 * np.arctanh(2 * prior1 - 1) - np.add(*ends) @ normal * 0.5)


def gaussian_naive_bayes(X, y, queries, extra_var=0.0):
    order = np.argsort(y, kind="stable")
    blocks = np.split(floats(X, 2)[order], np.flatnonzero(np.diff(y[order])) + 1)
    result = np.tile(np.log([np.size(block, 0) for block in blocks]), (np.size(queries, 0), 1))
    for label, block in enumerate(blocks):
        spread = extra_var + block.std(axis=0) ** 2
        cost = np.power(queries - block.mean(axis=0), 2) / spread + np.log(spread)
        result[..., label] -= 0.5 * np.add.reduce(cost, 1)
    result -= np.expand_dims(np.maximum.reduce(result, 1), 1)
    np.exp(result, out=result)
    result /= np.expand_dims(np.add.reduce(result, 1), 1)
    return result
