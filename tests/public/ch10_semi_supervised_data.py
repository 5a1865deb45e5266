"""The piles of digits of chapter 10, and a check that both kinds of case share."""

import numpy as np

from grader import expect
from tests.public import datasets


def digit_pile(digits, each, first=0):
    """`each` images of every digit, from image `first` on. Class c is digits[c]."""
    X, y = datasets.digits()
    rows = np.column_stack([np.flatnonzero(y == d)[first : first + each] for d in digits]).ravel()
    return X[rows], np.tile(np.arange(len(digits)), each)


def same_clusters(answer, right):
    """Labels and centres, numbered as the start numbers them, or None where there are none."""
    if right is None:
        expect.that(answer is None, "a sample has no allowed cluster, so the answer should be None")
        return
    expect.that(answer is not None, "the answer is None, but every sample can be placed")
    expect.equal(answer[0], right[0], "labels")
    expect.close(answer[1], right[1], "centres")
