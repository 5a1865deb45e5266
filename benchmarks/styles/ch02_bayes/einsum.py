"""A model-written solution in index notation."""

import numpy as np


def bayes_posterior(likelihoods, priors):
    total = np.einsum("i,i->", likelihoods, priors)
    return np.einsum("i,i->i", likelihoods, priors) / total, total.item()


def likelihood_ratio_rule(likelihoods, priors):
    ratio, threshold = np.divide(*likelihoods), np.divide(*priors[::-1])
    return ratio.item(), threshold.item(), int(ratio <= threshold)


def min_risk_decision(likelihoods, priors, loss):
    return np.einsum("ij,i,i->j", loss, likelihoods, priors).argmin().item()


def gaussian_mle(X):
    centre = np.einsum("ni->i", X * 1.0) / X.shape[0]
    return centre, np.einsum("ni,nj->ij", X - centre, X - centre) / X.shape[0]


def running_mean_cov(mean, cov, n, x):
    rate = 1 / (n + 1)
    square = np.einsum("i,j->ij", x - mean, x - mean)
    return (1 - rate) * mean + rate * x, (1 - rate) * (cov + rate * square)


def bayesian_mean_posterior(samples, var, theta0, var0):
    precision = 1 / var0 + samples.size / var
    return (theta0 / var0 + np.einsum("n->", samples) / var) / precision, 1 / precision


def gaussian_log_density(X, mean, cov):
    form = np.einsum("ni,ij,nj->n", X - mean, np.linalg.inv(cov), X - mean)
    _, volume = np.linalg.slogdet(2 * np.pi * cov)
    return -(form + volume) / 2


def quadratic_discriminants(X, means, covs, priors):
    gaps = X[np.newaxis] - means[:, np.newaxis]
    pulled = np.linalg.solve(covs, gaps.transpose(0, 2, 1))
    _, volumes = np.linalg.slogdet(covs)
    return np.log(priors) - (np.einsum("mni,min->nm", gaps, pulled) + volumes) / 2


def linear_boundary(X1, X2, prior1=0.5):
    centres = np.stack([X1.mean(0), X2.mean(0)])
    gaps = np.concatenate((X1 - centres[0], X2 - centres[1]))
    inverse = np.linalg.inv(np.einsum("ni,nj->ij", gaps, gaps) / gaps.shape[0])
    slopes = np.einsum("ij,cj->ci", inverse, centres)
    biases = np.log([prior1, 1 - prior1]) - np.einsum("ci,ci->c", slopes, centres) / 2
    return slopes[0] - slopes[1], biases[0] - biases[1]


def gaussian_naive_bayes(X, y, queries, extra_var=0.0):
    member = np.eye(y.max() + 1)[y]
    sizes = np.einsum("nm->m", member)
    centres = np.einsum("nm,nk->mk", member / sizes, X)
    spreads = np.einsum("nm,nk->mk", member / sizes, np.square(X - centres[y])) + extra_var
    form = np.einsum("qmk,mk->qm", np.square(queries[:, np.newaxis] - centres), 1 / spreads)
    logits = np.log(sizes) - (form + np.einsum("mk->m", np.log(spreads))) / 2
    odds = np.exp(logits - logits.max(1)[:, np.newaxis])
    return np.einsum("qm,q->qm", odds, 1 / odds.sum(1))
