"""The mutation operators imitate common programming errors."""

import ast

import pytest

from grader.verify.mutations import generate_mutants


def list_mutated_bodies(body):
    function = ast.parse(f"def f(X, rate=0.5):\n    {body}").body[0]
    return [m.source.partition("\n")[2].strip() for m in generate_mutants(function)]


@pytest.mark.parametrize(
    "body, expected",
    [
        ("return X[::-1]", "return sorted(X)"),
        ("return reversed(X)", "return sorted(X)"),
        ("return X[i, j]", "return X[j, i]"),
        ("return X.sum(axis=1)", "return X.sum(axis=0)"),
        ("return X.sum(axis=1)", "return X.sum()"),
        ("n, d = X.shape; return n", "n, d = X.shape\n    return d"),
        ("total += X", "total = X"),
        ("return X.copy()", "return X"),
        ("return X.astype(float)", "return X"),
        ("return np.abs(X)", "return X"),
        ("return range(n)", "return range(1, n)"),
        ("return range(2, n)", "return range(2, n - 1)"),
        ("return solve(X, y)", "return solve(y, X)"),
        ("return rate * X", "return 0.5 * X"),
        ("return X < y", "return X <= y"),
    ],
)
def test_generates_expected_mutant(body, expected):
    assert expected in list_mutated_bodies(body)


def test_mutants_are_distinct_and_differ_from_the_original():
    body = "return X * X + g(X, X)"
    mutants = list_mutated_bodies(body)
    assert body not in mutants and len(set(mutants)) == len(mutants) > 0
