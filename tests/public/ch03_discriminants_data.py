"""The homework data of chapter 3, and the checks that both kinds of case share."""

import numpy as np

from grader import expect

# Three discriminants, each as (w1, w2, bias), and some points to classify with them.
REST_LINES = np.array([[-1.0, 1, 0], [1, 1, -5], [0, -1, 1]])
REST_POINTS = np.array([[-3, 4], [6, 5], [2, -3], [2, 8], [2.5, 1.5]])
PAIR_LINES = np.array([[-1.0, -1, 5], [-1, 0, 2], [-1, 1, 0]])
PAIR_POINTS = np.array([[-3, 2], [1, 6], [7, 1], [2.2, 2.5]])
HOMEWORK_LINES = np.array([[-1.0, 0, 0], [1, 1, -1], [1, -1, -1]])
HOMEWORK_POINTS = np.array([[-5, 0], [3, 6], [3, -6], [6, 1], [-2, 6], [-2, -6], [0.25, 0]])

# Two-class problems, each as (X, y).
SQUARE = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([1, 1, -1, -1])
XOR = np.array([[0, 1], [1, 0], [0, 0], [1, 1]]), np.array([1, 1, -1, -1])
THREE_POINTS = np.array([[3, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
CUBE_1 = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 1], [1, 1, 0]])
CUBE_2 = np.array([[0, 0, 1], [0, 1, 1], [0, 1, 0], [1, 1, 1]])
CUBE = np.vstack([CUBE_1, CUBE_2]), np.repeat([1, -1], 4)

# Three classes of one sample each.
TRIANGLE = np.array([[0, 0], [1, 1], [-1, 1]]), np.arange(3)
DIAGONAL = np.array([[-1, -1], [0, 0], [1, 1]]), np.arange(3)


def close_or_none(answer, right, name):
    """For an exercise that returns None when it has no answer."""
    if right is None:
        expect.that(answer is None, f"there is no {name} here, so the answer should be None")
    else:
        expect.that(answer is not None, f"the answer is None, but there is a {name} here")
        expect.close(answer, right, name)


def same_columns(answer, right):
    """The same columns in any order."""
    right = np.asarray(right, float)
    answer = expect.array(answer, right.shape, "features")
    matches = np.isclose(answer[:, :, None], right[:, None], rtol=1e-6, atol=1e-8).all(axis=0)
    unused = np.ones(right.shape[1], bool)
    for column, match in zip(right.T, matches.T, strict=True):
        found = np.flatnonzero(match & unused)
        if not len(found):
            expect.that(False, f"the features lack a column {column.round(4).tolist()}")
        unused[found[0]] = False


def check_verdict(answer, right, X, y):
    """The right verdict, with any separator if there should be one."""
    verdict, w = answer
    expect.equal(verdict, right, "verdict")
    if right != "separable":
        expect.that(w is None, f'the verdict "{right}" comes with None in place of w')
        return
    expect.that(w is not None, 'the verdict "separable" comes with a w, not with None')
    w = expect.array(w, (X.shape[1] + 1,), "w")
    wrong = np.flatnonzero(y * (X @ w[:-1] + w[-1]) <= 0)
    expect.that(not len(wrong), f"w does not put samples {wrong.tolist()} on their own side")


def check_node(node, where):
    """One node has the form of a leaf or of a test."""
    expect.that(isinstance(node, dict), f"{where} is a {type(node).__name__}, expected a dict")
    expect.that(
        set(node) in ({"label"}, {"feature", "threshold", "left", "right"}),
        f"{where} has the keys {list(node)}, expected either label alone, "
        "or feature, threshold, left and right",
    )
    for key in ("label", "feature", "threshold"):
        if key in node:
            expect.that(
                isinstance(node[key], int | float | np.number),
                f'{where}["{key}"] is a {type(node[key]).__name__}, expected a number',
            )


def same_tree(node, right, where="tree"):
    """The same tests and leaves, compared from the root down."""
    check_node(node, where)
    if "label" in right:
        expect.that("label" in node, f"{where} is a test, expected a leaf")
        expect.equal(node["label"], right["label"], f'{where}["label"]')
        return
    expect.that("label" not in node, f"{where} is a leaf, expected a test")
    expect.equal(node["feature"], right["feature"], f'{where}["feature"]')
    expect.close(node["threshold"], right["threshold"], f'{where}["threshold"]')
    for side in ("left", "right"):
        same_tree(node[side], right[side], f'{where}["{side}"]')


def leaf(label):
    return {"label": label}


def fork(feature, threshold, left, right):
    return {"feature": feature, "threshold": threshold, "left": left, "right": right}
