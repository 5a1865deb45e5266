"""The data of chapter 8 that both kinds of case share."""

import numpy as np

# Homework 2.
TEN_POINTS = np.column_stack(
    [
        [5.9, 4.6, 6.2, 4.7, 5.5, 5.0, 4.9, 6.7, 5.1, 6.0],
        [3.2, 2.9, 2.8, 3.2, 4.2, 3.0, 3.1, 3.1, 3.8, 3.0],
    ]
)
THREE_CENTRES = np.array([[6.2, 3.2], [6.6, 3.7], [6.5, 3.0]])

FEATURE = np.array([[2], [4], [4], [4], [5], [5], [7], [9]])
PAIR = np.array([1, 2, 3]), np.array([2, 6, 4])


def disc(x, y, radius, n):
    """n points spread evenly over a disc, like the seeds of a sunflower."""
    steps = np.arange(n) + 0.5
    z = radius * np.sqrt(steps / n) * np.exp(2.4j * steps)
    return np.column_stack([x + z.real, y + z.imag])


def arc(x, y, radius, first, last, n):
    """n points along a circle, from one angle to another in degrees."""
    angles = np.radians(np.linspace(first, last, n))
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


# Homework 1 gives its six data sets only as pictures. These have the same shapes.
_GROUPS = {
    "A": [disc(0.1, 0, 1, 10), arc(0, 0, 4, 5, 350, 24)],
    "B": [disc(0, 0, 5, 20), disc(6.5, 1.2, 0.6, 8), disc(6.5, -1.2, 0.6, 8)],
    "C": [disc(0, 0, 3.5, 26), disc(5, 1.5, 0.7, 6), disc(5, -1.5, 0.7, 3)],
    "D": [disc(0, 0, 4, 26), disc(-5.2, 0, 0.6, 5), disc(5.2, 0, 0.6, 5)],
    "E": [disc(0, 0, 4, 26), disc(-2.5, -4.6, 0.6, 5), disc(2.5, -4.6, 0.6, 5)],
    "F": [arc(0, 0, 4, 0, 180, 16), arc(4, 1.5, 4, 180, 360, 16)],
}
_CUTS = {
    "A": "1010110110111111000000000000111111",
    "B": "011010010120101201202222222222222222",
    "C": "01101001012010120120101201222222222",
    "D": "111111011120110211201102010000022222",
    "E": "000010020100201201002012011111122222",
    "F": "11110000000000000000111111111111",
}


def shape(name):
    """A data set of homework 1, and the groups that the eye sees in it."""
    groups = _GROUPS[name]
    return np.vstack(groups), np.repeat(np.arange(len(groups)), [len(group) for group in groups])


def two_clusterings(name):
    """A data set of homework 1, and its clusterings 1 and 2 in the homework's order."""
    X, natural = shape(name)
    cut = np.array([int(digit) for digit in _CUTS[name]])
    return X, ([cut, natural] if name in "DE" else [natural, cut])
