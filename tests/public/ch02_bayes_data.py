"""The data of chapter 2's homework and worked examples."""

import numpy as np

# The homework: the corners of two squares.
SQUARES = (
    np.array([[0, 0], [2, 0], [2, 2], [0, 2]]),
    np.array([[4, 4], [6, 4], [6, 6], [4, 6]]),
)

# Section 2.2.2: the corners of the unit cube, in two classes.
CUBE = (
    np.array([[0, 0, 0], [1, 0, 0], [1, 0, 1], [1, 1, 0]]),
    np.array([[0, 0, 1], [0, 1, 1], [0, 1, 0], [1, 1, 1]]),
)

# Section 2.1.1: animals behave oddly. Class 0 is an earthquake, and class 1 is none.
QUAKE_LIKELIHOODS = np.array([0.6, 0.1])
QUAKE_PRIORS = np.array([0.2, 0.8])

# Four samples for the formulas of section 2.3.4.
READINGS = np.array([3.0, 5.0, 4.0, 8.0])
