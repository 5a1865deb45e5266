"""Each comparison accepts equivalent answers and reports the first difference."""

from itertools import product

import msgspec
import numpy as np
import pytest

from grader import expect
from grader.cases import compare
from grader.messages import Message


def generate_rotation(rng, d):
    return np.linalg.qr(rng.normal(size=(d, d)))[0]


@pytest.mark.parametrize("seed", range(20))
def test_equivalent_answers_pass_and_perturbed_answers_fail(seed):
    rng = np.random.default_rng(seed)
    M, scale = rng.normal(size=(6, 3)), 10 ** rng.uniform(-8, 8)
    v, labels = M[:, 0], rng.permutation([0, 0, 1, 1, 2, 2])
    for comparison, equivalent, expected in [
        (expect.close, M * (1 + 1e-9), M),
        (expect.up_to_sign, M * rng.choice([-1, 1], 3), M),
        (expect.up_to_rotation, M @ generate_rotation(rng, 3), M),
        (expect.same_direction, v * scale, v),
        (expect.same_axis, -v * scale, v),
        (expect.same_subspace, M @ generate_rotation(rng, 3) * scale, M),
        (expect.same_partition, rng.permutation(3)[labels] + 5.0, labels),
        (expect.same_set, rng.permutation(v), v),
        (lambda a, b: expect.same_hyperplane((a[1:], a[0]), (b[1:], b[0])), v * scale, v),
        (lambda a, b: expect.gradient(a, lambda x: np.sin(x).sum(), b), np.cos(M), M),
    ]:
        comparison(equivalent, expected)
        comparison(equivalent.tolist(), expected)
        perturbed, non_finite = equivalent.copy(), equivalent.copy()
        perturbed.flat[rng.integers(equivalent.size)] += 0.01 * abs(equivalent).max()
        non_finite.flat[rng.integers(equivalent.size)] = rng.choice([np.nan, np.inf])
        for incorrect in (
            perturbed,
            non_finite,
            equivalent[:-1],
            equivalent[..., None],
            equivalent * 0,
        ):
            assert not expect.holds(comparison, incorrect, expected)


@pytest.mark.parametrize("n", [499_998, 10**7, 2**53, -(2**62), 2**63, 10**30, 10**400])
def test_integers_compare_exactly_at_any_size(n):
    wrappers = [lambda k: k, lambda k: [k, -1], lambda k: {"a": [[k]]}, lambda k: np.array([k])]
    for wrap in wrappers:
        for comparison in (expect.equal, expect.close):
            comparison(wrap(n), wrap(n))
            assert not expect.holds(comparison, wrap(n + 1), wrap(n))
            assert not expect.holds(comparison, wrap(np.inf), wrap(n))
        expect.close(wrap(n + 1), wrap(n), rtol=1e-3)


def test_float_is_close_but_not_equal_to_large_integer():
    expect.close([1e18], [10**18 + 1])
    assert not expect.holds(expect.equal, [1e18], [10**18 + 1])


@pytest.mark.parametrize(
    "comparison, arguments, message",
    [
        (expect.close, ([[1, 1 / 3]], [[1, 0.25]], "cov"), "cov[0, 1] is 0.333, expected 0.25"),
        (expect.close, (1.00001, 1.0), "answer is 1.00001, expected 1"),
        (expect.close, (np.ones((3, 1)), np.ones(3)), "shape (3, 1), expected (3,)"),
        (expect.close, (np.nan, np.nan), "expected a finite number"),
        (expect.close, (5.0, np.inf), "is 5, expected inf"),
        (expect.close, ("1", 1), "is '1', expected 1"),
        (expect.close, (["1"], np.ones(1)), "expected real numbers"),
        (expect.equal, (None, 3), "is None, expected 3"),
        (expect.equal, (["a"], []), "is a list of 1, expected 0 items"),
        (expect.equal, ("a" * 999 + "b", "a" * 999 + "c"), "ab', expected ...aaa"),
        (expect.close, ((1, 2), (1, 3), ("a", "b")), "b is 2, expected 3"),
        (expect.close, ({"a": 1}, {"a": 1, "b": 2}), "lacks 'b'"),
        (expect.equal, (True, False), "is True, expected False"),
        (expect.equal, (2**80 + 1, 2**80), "1208925819614629174706177"),
        (expect.equal, (["a", "b"], ["a", "c"]), "answer[1] is 'b', expected 'c'"),
        (expect.one_of, (2, [0, 1]), "expected one of 0, 1"),
        (expect.same_hyperplane, (([4, 4], -24), ([-4, -4], 24)), "sides swapped"),
        (expect.same_hyperplane, (([1, 2], 1e9), ([1, 1], 1e9)), "w is [1, 2]"),
        (expect.same_partition, ([0, 0, 1], [0, 1, 1]), "samples 0 and 1 together"),
        (expect.same_partition, ([0, 1], [-1, 0], "labels", -1), "should be noise"),
        (expect.same_set, ([1, 1], [1]), "repeats 1"),
        (expect.same_set_of_sets, ([["a"], ["b"]], [{"b", "a"}]), "lacks {'a', 'b'}"),
        (expect.optimal, (2.0, 1.0, "cost"), "cost is 2, but 1 can be reached"),
        (expect.array, ([0, 3], (None,), "path", 3), "path[1] is 3"),
    ],
)
def test_mismatch_message_names_index_and_values(comparison, arguments, message):
    with pytest.raises(AssertionError) as failure:
        comparison(*arguments)
    assert message in str(failure.value)
    stored = msgspec.json.decode(msgspec.json.encode(failure.value.args[0]), type=Message)
    assert str(stored) == str(failure.value)


def test_fast_acceptance_changes_no_verdict(monkeypatch):
    rng, accepted = np.random.default_rng(0), []
    entries = [0, 1, True, 0.5, 1e-8, 2e-8, 499_999, 500_000, 2**53, 2**53 + 1, np.inf, np.nan, "1"]
    wrappers = [lambda k: k, lambda k: [k], lambda k: [[k]], lambda k: [k, 0.5], lambda k: [k, [k]]]
    wrappers += [np.array, lambda k: np.array([k]), lambda k: np.array([k, 0.5])]
    wrappers += [lambda k: np.array([[k]]), lambda k: np.float32([k]), lambda k: np.array([k])[:0]]
    values = [wrap(entry) for entry in entries for wrap in wrappers]
    for actual, expected in product(values, repeat=2):
        atol = rng.choice([0, 1e-8, 1]).item()
        if compare.are_clearly_close(actual, expected, atol):
            accepted.append((actual, expected, "answer", 0, atol))
    assert len(accepted) > 200
    monkeypatch.setattr(compare, "are_clearly_close", lambda *_: False)
    for arguments in accepted:
        expect.close(*arguments)
