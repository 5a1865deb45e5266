"""Ways to vary homework data and to make fresh data, shared by all chapters."""

from functools import cache

import numpy as np


def rotation(rng, d):
    """A random orthogonal (d, d) matrix."""
    q, r = np.linalg.qr(rng.normal(size=(d, d)))
    return q * np.sign(np.diag(r))


def moved(rng, *groups):
    """Each (n, d) group under one common rotation and shift, its rows shuffled."""
    d = np.shape(groups[0])[1]
    turn, shift = rotation(rng, d), rng.uniform(-5, 5, d)
    return [rng.permutation(np.asarray(group, float)) @ turn + shift for group in groups]


@cache
def _list_variances(d):
    return np.geomspace(0.4, 3, d)


def covariance(rng, d):
    """A well-conditioned covariance whose variances along its axes are clearly unequal."""
    turn = rotation(rng, d)
    return (turn * _list_variances(d) * rng.uniform(0.95, 1.05, d)) @ turn.T


def distribution(rng, *shape):
    """Probabilities that sum to 1 along the last axis, none of them tiny."""
    weights = rng.uniform(0.15, 1, shape)
    return weights / weights.sum(axis=-1, keepdims=True)


def blobs(rng, sizes, d, spread=3.0):
    """Shuffled samples X and labels y of Gaussian classes with the given sizes."""
    centres = rng.normal(scale=spread, size=(len(sizes), d))
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return centres[y] + rng.normal(size=(len(y), d)), y
