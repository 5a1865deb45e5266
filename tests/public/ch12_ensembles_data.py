"""The learner that the public and hidden cases of chapter 12 share."""

import numpy as np


def smoother(X_train, y_train, queries):
    """A regression learner: the mean of y, with much more weight on the samples near a query."""
    offsets = np.asarray(queries)[:, None] - np.asarray(X_train)
    weights = 1 / (1 + np.sum(offsets**2, axis=2)) ** 2
    return weights @ np.asarray(y_train) / weights.sum(axis=1)
