"""Data, learners and checks that the public and hidden cases of chapter 5 share."""

import numpy as np

from grader import expect, memoize

# The worked example of the performance measures: (TP, FN, FP, TN) of two tests.
COUNTS = np.array([[6, 4, 2, 8], [9, 1, 6, 4]])

# The worked example of the t tests: two learners' error rates on five folds.
ERRORS_A = np.array([0.12, 0.15, 0.11, 0.14, 0.13])
ERRORS_B = np.array([0.10, 0.12, 0.11, 0.10, 0.12])
CRITICAL = 2.776  # two-sided, at the 5% level, for 4 degrees of freedom


def samples_with(counts):
    """Labels y and predictions that have these (TP, FN, FP, TN)."""
    return np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)


@memoize
def neighbours(X_train, y_train, X_test, k=1):
    """A learner: the commonest class among the k nearest training samples."""
    offsets = np.asarray(X_test)[:, None] - np.asarray(X_train)
    distances = np.sum(offsets**2, axis=2).round(9)
    # All samples tied for the last place vote, so the order of the rows cannot matter.
    reach = np.sort(distances)[:, : int(k)].max(axis=1, keepdims=True)
    classes, codes = np.unique(y_train, return_inverse=True)
    return classes[np.argmax((distances <= reach) @ np.eye(len(classes))[codes], axis=1)]


def _indices(answer, n, name):
    return expect.array(answer, (None,), name, below=n).astype(int)


def check_bootstrap(answer, n):
    """Check a bootstrap split of n samples, and return it as arrays of integers."""
    train, test = _indices(answer[0], n, "train"), _indices(answer[1], n, "test")
    expect.equal(len(train), n, "the number of draws in train")
    drawn, held = np.bincount(train, minlength=n), np.bincount(test, minlength=n)
    expect.that(held.max() <= 1, "test holds an index twice.")
    expect.that(not np.any(drawn * held), "An index is in both train and test.")
    expect.that(np.all(drawn + held), "An index is in neither train nor test.")
    return train, test


def check_holdout(answer, y, sizes):
    """Check a split with sizes[c] test samples of class c, and return its sorted test indices."""
    train, test = _indices(answer[0], len(y), "train"), _indices(answer[1], len(y), "test")
    uses = np.bincount(np.r_[train, test], minlength=len(y))
    expect.that(np.all(uses == 1), "Together, train and test must hold every index exactly once.")
    counts = np.bincount(y[test], minlength=len(sizes))
    expect.equal(counts, np.array(sizes), "the number of test samples of each class")
    return sorted(test.tolist())


def check_folds(answer, n, k):
    """Check that n samples lie in k folds of nearly equal size, and return their folds."""
    folds = expect.array(answer, (n,), "folds", below=k).astype(int)
    sizes = np.bincount(folds, minlength=k)
    expect.that(
        np.ptp(sizes) <= 1, f"The folds have sizes {sizes.tolist()}, which differ by more than 1."
    )
    return folds
