"""A case that is replayed from its trace must give the result that the case itself gives."""

import json
import random

import numpy as np

from grader.cases.tracer import split_value
from tests.grader import corpus
from tests.grader.conftest import read_exercises
from tests.grader.corpus import FILE, RIGHT

HEADER = """
import contextlib, copy, functools, io, math, os, warnings
import numpy as np, pytest
from exercises.ch01_basics import mean, variance
from grader import expect, plot
from reference import ch01_basics as reference

def get_mean(key):
    return mean(np.array([[key, 2.0, 3.0]]))

def count_execution(key):
    with open(os.path.join(os.path.dirname(__file__), "executions.log"), "a") as file:
        file.write(f"{key}\\n")
"""
# Each body passes if the answer `m` is [key, 2, 3], and fails if it is [key, 2, 3.5].
TRACEABLE = [
    "expect.close(m, [key, 2, 3])",
    "expect.up_to_sign(-m, np.array([key, 2, 3]))",
    "assert abs(m[2] - 3) < 1e-9",
    "assert np.allclose(m, [key, 2, 3])",
    "assert (m * np.array([0, 1, 1])).sum() < 5.1 and m.shape == (3,) and len(m) == 3",
    "a, b, c = m; assert max(b, c) < 3.1",
    "assert f'{m[2]:.1f}' == '3.0'",
    "assert np.array([5, 6])[(m[1:] > 3.2).astype(int)].sum() == 10",
    "expect.close(variance(m[1:]), 0.25)",
    "expect.gradient(m[2:], lambda x: 3 * x[0], [1.0])",
    "assert not isinstance(m, np.ndarray) or m[2] < 3.1",
    "assert np.sort(m.tolist()[2] * np.ones(2))[0] < 3.1",
    "plot.compare(m, [key, 2, 3], lambda v: [plot.bars('abc', v, '')], 'Bars'); assert m[2] < 3.1",
]
UNTRACEABLE = [
    "assert math.isclose(m[2], 3)",
    "assert m[2] == pytest.approx(3)",
    "np.testing.assert_allclose(m, [key, 2, 3])",
    "assert type(m) is not np.ndarray or m[2] < 3.1",
    "assert np.array([m[1], m[2]]).sum() < 5.1",
    "total = np.zeros(3); total += m.round(6) - [key, 2, 3]; assert not total.any()",
    "total = np.zeros(1); np.add.at(total, [0], m[2].round(6) - 3); assert not total.any()",
    "total = np.zeros(3); np.copyto(total, m); assert total[2] < 3.1",
    "m[:2] = 0; assert m.sum() < 3.1",
    "alias = m; m -= 3; assert alias[2] < 0.1",
    "limit = np.array([3.1]); assert m[2] < limit; limit += 1",
    "assert {round(m[2], 6): 1}.get(3.0)",
    "assert sum(m.tolist()[1:]) < 5.1",
    "assert copy.copy(m)[2] < 3.1",
    "assert reference.variance(m[1:]) < 0.3",
    "assert not expect.holds(expect.close, m, [key, 2, 3.5])",
    "with np.errstate(all='raise'): np.log(3.2 - m[2:])",
    "with warnings.catch_warnings(action='error'): np.log(3.2 - m[2:])",
    "with contextlib.suppress(BaseException): m = np.asarray(m).tolist()\n"
    "    assert not isinstance(m, list) or m[2] < 3.1",
    "plot.compare(None, 0, lambda _: [plot.bars('abc', m.round(6), '')], 'A'); assert m[2] < 3.1",
]
BODIES = TRACEABLE + UNTRACEABLE
# These read what a call does besides returning.
EFFECT_CASES = """
@pytest.mark.exercise("variance")
def test_prints_nothing():
    with contextlib.redirect_stdout(io.StringIO()) as output:
        variance(np.array([-1.0]))
    assert not output.getvalue()

@pytest.mark.exercise("variance")
def test_keeps_its_argument():
    x = np.array([-2.0])
    variance(x)
    assert x[0] == -2
"""
WRAPPER = """
_mean, _variance = mean, variance

def mean(X):
    offset = [0, 0, 0.5 * IS_WRONG] if X[0, 0] >= 1000 else 0
    return _mean(X) * SCALE + offset

def variance(x):
    result = _variance(x) * SCALE
    if IS_WRONG and x[0] == -1:
        print("debug")
    if IS_WRONG and x[0] == -2:
        x[0] = 0
    return result
"""


def write_cases(directory):
    cases = [
        f'@pytest.mark.exercise("mean")\ndef test_{key}(key={key}):\n'
        f'    "{key}"\n    count_execution(key)\n    m = get_mean(key)\n    {body}\n'
        for key, body in enumerate(BODIES, 1000)
    ]
    (directory / "test_traced.py").write_text("\n".join([HEADER, *cases, EFFECT_CASES]))


def write_submission(directory, ulp_count, is_wrong):
    """No two submissions send equal replies, so only a trace can be reused."""
    constants = f"SCALE, IS_WRONG = 1 + {ulp_count} * 2.0**-52, {is_wrong}\n"
    return corpus.write_files(directory, {FILE: RIGHT + constants + WRAPPER})


def read_result(directory):
    """Omit the suspect lines, which a batch finds only on request."""
    return json.loads(
        (directory / "result.json").read_bytes(),
        object_hook=lambda fields: fields | {"suspect_lines": None},
    )


def test_batch_replays_traces_and_gives_the_results_of_grade(run_grader, course, tmp_path):
    write_cases(course / "tests/public")
    for index in range(12):
        write_submission(tmp_path / f"class/s{index:02}", index, is_wrong=index == 10)
    options = "--only", "01", "--out"
    run_grader("batch", tmp_path / "class", "--jobs=1", *options, tmp_path / "all", cwd=course)
    executions = (course / "tests/public/executions.log").read_text().split()
    for key, body in enumerate(BODIES, 1000):
        # An untraceable case runs for each of the 12 submissions.
        assert (executions.count(str(key)) < 12) == (body in TRACEABLE), body
    for name, expected_status in (("s10", "failed"), ("s11", "passed")):
        output_directory = tmp_path / name
        run_grader("grade", tmp_path / "class" / name, *options, output_directory, cwd=course)
        assert read_result(tmp_path / "all/staff" / name) == read_result(output_directory / "staff")
        exercises = read_exercises(tmp_path / "all/students" / name)
        statuses = {c["title"]: c["status"] for e in exercises.values() for c in e["cases"]}
        for key, body in enumerate(BODIES, 1000):
            assert statuses[str(key)] == expected_status, body
        assert statuses["Prints nothing"] == statuses["Keeps its argument"] == expected_status


def generate_value(rng, depth=0):
    kind = rng.randrange(9 if depth < 3 else 6)
    if kind < 6:
        shape, dtype = rng.choice([(2,), (1, 2), (2, 1)]), rng.choice([float, int, bool])
        array = np.array([rng.randrange(2), 1], dtype).reshape(shape)
        return [rng.randrange(2), rng.random() < 0.5, rng.choice([0.0, 1.0]), None, "1", array][
            kind
        ]
    items = [generate_value(rng, depth + 1) for _ in range(rng.randrange(3))]
    return [items, tuple(items), dict(zip(rng.sample([0, "0"], 2), items, strict=False))][kind - 6]


def test_structure_and_slots_determine_a_value():
    rng, values = random.Random(0), {}
    for _ in range(3000):
        value, slots = generate_value(rng), []
        structure = split_value(value, slots)
        key = repr(structure), tuple(np.asarray(slot).tobytes() for slot in slots)
        assert values.setdefault(key, repr(value)) == repr(value)
    assert len(values) > 300
