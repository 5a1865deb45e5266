"""The networks and models of chapter 11, and the checks that both kinds of case share."""

from itertools import combinations

import numpy as np

from grader import expect
from tests.public import datasets

SIX_NODES = {"X1": [], "X2": ["X1"], "X3": ["X1"], "X4": ["X2"], "X5": ["X3"], "X6": ["X2", "X5"]}
FOUR_NODES = {"A": [], "B": ["A"], "C": ["A", "B"], "D": ["C"]}
SYMPTOMS = {
    "Season": [],
    "Flu": ["Season"],
    "Dehydration": ["Season"],
    "Chills": ["Flu"],
    "Headache": ["Flu", "Dehydration"],
    "Dizziness": ["Headache"],
    "Nausea": ["Dehydration", "Dizziness"],
}

# Difficulty, intelligence, grade, SAT score and letter.
STUDENT = {"D": [], "I": [], "G": ["I", "D"], "S": ["I"], "L": ["G"]}
STUDENT_STATES = {"D": 2, "I": 2, "G": 3, "S": 2, "L": 2}
STUDENT_TABLES = {
    "D": np.array([0.6, 0.4]),
    "I": np.array([0.7, 0.3]),
    "G": np.array([[[0.3, 0.4, 0.3], [0.05, 0.25, 0.7]], [[0.9, 0.08, 0.02], [0.5, 0.3, 0.2]]]),
    "S": np.array([[0.95, 0.05], [0.2, 0.8]]),
    "L": np.array([[0.1, 0.9], [0.4, 0.6], [0.99, 0.01]]),
}

FIELD_NODES = list(SIX_NODES)
FIELD_EDGES = [
    (f"X{a}", f"X{b}") for a, b in [(1, 2), (1, 3), (2, 4), (2, 5), (2, 6), (3, 5), (5, 6)]
]

# (pi, A, B, obs) of homework 4. Symbol 0 is an apple and 1 is an orange.
FRUIT = (
    np.full(3, 1 / 3),
    np.full((3, 3), 1 / 3),
    np.array([[2, 2], [3, 1], [1, 3]]) / 4,
    np.array([0, 0, 1, 1, 1]),
)


def edges_of(parents):
    return [(parent, child) for child in parents for parent in parents[child]]


def factors_of(parents, tables):
    return [([*parents[node], node], tables[node]) for node in parents]


def wine_thirds():
    """The wines, with each measurement coded as low (0), middling (1) or high (2)."""
    X, _ = datasets.wine()
    low, high = np.sort(X, axis=0)[[len(X) // 3, 2 * len(X) // 3]]
    return (low <= X).astype(int) + (high <= X)


def digit_patch(digit, rows, columns):
    """Some pixels of every image of one digit, as 1 for ink and 0 for paper."""
    X, y = datasets.digits()
    patches = X[y == digit].reshape(-1, 8, 8)[:, rows, columns]
    return (patches.reshape(len(patches), -1) >= 8).astype(int)


def check_samples(samples, n, names, joint):
    """Every marginal of the samples must fit the joint table, whose axes follow names."""
    expect.same_set(list(samples), names, "the keys")
    columns = [
        expect.array(samples[name], (n,), f"the states of {name}", below=size).astype(int)
        for name, size in zip(names, joint.shape, strict=True)
    ]
    counts = np.zeros(joint.shape)
    np.add.at(counts, tuple(columns), 1)
    expect.that(not counts[joint == 0].any(), "A sample has probability 0 in this network.")
    axes = range(len(names))
    for size in axes:
        for kept in combinations(axes, size + 1):
            others = tuple(axis for axis in axes if axis not in kept)
            seen, due = counts.sum(axis=others) / n, joint.sum(axis=others)
            q, p = np.clip([seen, due], 1e-12, 1 - 1e-12)
            # Chernoff's bound: a right sampler exceeds s with probability below 2·exp(-s).
            surprise = n * (q * np.log(q / p) + (1 - q) * np.log((1 - q) / (1 - p)))
            cell = np.unravel_index(surprise.argmax(), surprise.shape)
            event = ", ".join(f"{names[a]} = {s}" for a, s in zip(kept, cell, strict=True))
            expect.that(
                surprise[cell] < 24,
                f"{seen[cell]:.1%} of your samples have {event}, "
                f"but its probability is {due[cell]:.1%}.",
            )
