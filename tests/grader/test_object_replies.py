"""Seeded fuzzing of the replies that describe objects, exceptions and changed arguments."""

import os
import random
import tracemalloc
from contextlib import suppress
from pathlib import Path

import numpy as np

from grader.cases.executor import Executor
from grader.cases.outcomes import CaseAborted
from grader.course.config import load_course
from grader.messages import build_message
from grader.protocol import messages
from grader.protocol.codec import Reference, encode_value

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 3000))
COURSE = load_course(Path(__file__).parent / "object_course")
CLASS_NAMES = [
    *("builtins:KeyError", "builtins:LookupError", "builtins:Exception", "builtins:BaseException"),
    *("builtins:SystemExit", "builtins:float", "builtins:generator", "unittest.case:SkipTest"),
    *("grader.errors:InternalError", "m:EmptyError", "m:Stack", "os:system", "\0", ""),
]


def generate_part(rng, depth=0):
    leaves = [0, 1, -1, 2**40, None, "Point", "Colour", "Stack", "int", "eval", "__class__"]
    leaves += [rng.sample(CLASS_NAMES, 2), ["len", "x"], {"x": 1, "y": 2}, {"__init__": 0}]
    leaves += [{"x=0; import os; y": 1}, np.zeros(3), ((), {})]
    if depth > 2 or rng.random() < 0.5:
        return rng.choice(leaves)
    parts = [generate_part(rng, depth + 1) for _ in range(rng.randrange(4))]
    kinds = [
        "object",
        "callback",
        "argument",
        "builtin",
        "global",
        "dataclass",
        "namedtuple",
        "enum",
    ]
    description = [0, 0, rng.sample(CLASS_NAMES, 2), ["x"], ["len"], rng.random() < 0.5]
    references = [Reference(rng.choice(kinds), parts), Reference("object", description)]
    return rng.choice([*references, parts, dict(enumerate(parts))])


class HostileConnection:
    def __init__(self, rng):
        self.rng = rng

    def start_case(self):
        pass

    def attach_traceback(self, error):
        return error

    def send_call(self, call, handle_callback):
        rng = self.rng
        value, changes = (encode_value(generate_part(rng)) for _ in range(2))
        if rng.random() < 0.2:
            handle_callback(messages.Callback(rng.randrange(-1, 3), value))
        changes = rng.choice([b"", changes, encode_value({rng.randrange(3): generate_part(rng)})])
        shared = encode_value({(0, rng.randrange(-1, 3)): generate_part(rng)})
        indices = [rng.randrange(-3, 6) for _ in range(4)]
        effects = messages.Effects(changes, rng.choice([b"", shared, shared, value]), indices)
        message = build_message("worker.bare_exception", class_name="E")
        names = rng.sample(CLASS_NAMES, rng.randrange(9))
        raised = messages.Raised(names, "text", message, (), rng.choice([b"", value]), effects)
        return rng.choice([messages.Returned(value, effects), raised])


def test_hostile_replies_give_a_value_or_the_solutions_own_failure():
    rng, outcomes = random.Random(0), set()
    exercise = next(exercise for exercise in COURSE.exercises if exercise.name == "sort_rows")
    rows, array = [[2], {"x": [1]}], np.ones(3)
    tracemalloc.start()
    for _ in range(ROUNDS):
        executor = Executor(HostileConnection(rng), COURSE, copies_arguments=False)
        with suppress(CaseAborted):
            try:
                for _ in range(2):  # the second reply can change what the first has retained
                    executor.call_exercise(exercise, (rows, array, len), {})
            except Exception as error:
                # Anything else would be blamed on the course, or would skip the case.
                assert "grader_message" in vars(error)
                assert not type(error).__module__.startswith(("unittest", "grader.errors"))
        outcomes.add(executor.calls[0].raised)
        executor.close()
        assert rows == [[2], {"x": [1]}] and array.tolist() == [1, 1, 1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert {None, "Crashed", "Exception"} <= outcomes and peak < 30 * 2**20
