"""The course's cases for the peer graders, with precomputed arguments and expected values.

This is the peers' best case: they generate no data, run no reference and never import `grader`.
"""

import pickle
from pathlib import Path

import numpy as np

CASES = pickle.loads(Path(__file__).with_name("cases.pickle").read_bytes())


def check_case(index, function):
    exercise, calls = CASES[index]
    for args, kwargs, expected in calls:
        copies = [a.copy() if isinstance(a, np.ndarray) else a for a in args]
        actual = function(*copies, **kwargs)
        if exercise == "min_risk_decision":
            risks = (args[0] * args[1]) @ args[2]
            actual, expected = risks[actual], risks[expected]
        elif exercise == "linear_boundary":
            actual, expected = np.append(*actual), np.append(*expected)
            actual, expected = actual / np.linalg.norm(actual), expected / np.linalg.norm(expected)
        if not isinstance(expected, tuple):
            actual, expected = [actual], [expected]
        for actual_part, expected_part in zip(actual, expected, strict=True):
            assert np.shape(actual_part) == np.shape(expected_part)
            assert np.allclose(actual_part, expected_part, rtol=1e-6, atol=1e-8)
