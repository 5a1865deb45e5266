"""Check that generated submissions get the same scores.json from `grade` and from `batch`.

Each submission is a reference chapter whose exercises are wrapped in behaviours that could make a
score depend on the run; of a class, each method is wrapped. To cover another behaviour, add it to
BEHAVIORS.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent, indent

from grader import ONE_THREAD
from grader.course.config import Course, load_course
from grader.course.names import select
from grader.course.seed import SEED_VARIABLE
from grader.files import write_atomic

PRELUDE = """
import builtins, functools, itertools, math, os, random, secrets, sys, tempfile, uuid, weakref
import numpy as np
import store

class Node:
    count = 0

class Registered:
    instances = []
    def __init__(self):
        self.instances.append(self)
        self.cache = {}
    @functools.cached_property
    def serial(self):
        return len(self.instances)
    @functools.lru_cache(maxsize=None)
    def count_misses(self, key):
        return Registered.count_misses.cache_info().misses

class Finalized:
    count = 0
    def __init__(self):
        self.cycle = self
    def __del__(self):
        Finalized.count += 1

def generate_totals():
    total = 0
    while True:
        total += (yield total) or 1

def get_own_class(args):
    return type(args[0]) if args and type(args[0]).__module__ == __name__ else Node

def is_instance(value):  # a function's hash is its address, which nothing stabilises
    return hasattr(value, "__dict__") and not callable(value)

def get_first_member(objects):
    return objects.index(next(iter(set(objects))))

def make_counter():
    count = 0
    def increment():
        nonlocal count
        count += 1
        return count
    return increment

def count_calls(function):
    calls = []
    @functools.wraps(function)
    def wrapper():
        calls.append(1)
        return len(calls)
    return wrapper

@count_calls
def decorated(): pass

def use_default(calls=[]):
    calls.append(1)
    return len(calls)

def increment_attribute(owner, name):
    setattr(owner, name, getattr(owner, name, 0) + 1)
    return getattr(owner, name)

def append_to_file(path):
    with open(path, "a") as file:
        file.write("x")
    return os.path.getsize(path)

def scale(value, factor):
    if isinstance(value, (tuple, list)):
        return type(value)(scale(member, factor) for member in value)
    is_float = isinstance(value, (float, np.ndarray)) and np.asarray(value).dtype.kind == "f"
    return value * factor if is_float else value

closure, counter, seen, import_draw = make_counter(), itertools.count(), {}, random.random()
singleton, totals, nodes, live = Registered(), generate_totals(), [], weakref.WeakSet()
"""
METHOD_WRAPPER = """
def wrap_method(solve):
    def wrapper(*args, **kwargs):
{body}
    return wrapper

for key, member in list(vars({name}).items()):
    if type(member) is type(wrap_method):
        setattr({name}, key, wrap_method(member))
"""
HELPER_MODULE = "CALLS = []\nCACHE = {}\n"

# Each expression gives an integer. The wrapped exercise fails on calls where it has a remainder.
STATE_EXPRESSIONS = {
    "closure": "closure()",
    "decorator": "decorated()",
    "default argument": "use_default()",
    "global iterator": "next(counter)",
    "helper module": "store.CALLS.append(1) or len(store.CALLS)",
    "function attribute": "increment_attribute(make_counter, 'count')",
    "class attribute": "increment_attribute(Node, 'count')",
    "library attribute": "increment_attribute(np, 'count')",
    "private library attribute": "increment_attribute(math, '_count')",
    "sys attribute": "increment_attribute(sys, 'count')",
    "builtins attribute": "increment_attribute(builtins, 'count')",
    "library class attribute": "increment_attribute(random.Random, 'count')",
    "environment": "os.environ.update(N=os.getenv('N', '') + 'x') or len(os.environ['N'])",
    "file": "append_to_file('calls')",
    "temporary file": "append_to_file(tempfile.gettempdir() + '/calls')",
    "id keys": "seen.setdefault(id(args[0] if args else kwargs), len(seen))",
    "id of a temporary": "id(np.ones(3)) >> 4",
    "set of objects": "(lambda nodes: nodes.index(set(nodes).pop()))([Node() for _ in range(9)])",
    "growing set of objects": "nodes.append(Node()) or get_first_member(nodes)",
    "set of arguments": "get_first_member([Node(), Node(), *filter(is_instance, args)])",
    "hash of an argument": "hash((Node(), *filter(is_instance, args))) >> 8",
    "weak set": "live.add(Finalized()) or len(live)",
    "finalizer": "Finalized() and Finalized.count + closure()",
    "mutable class attribute": "len(Registered().instances)",
    "attribute of an argument's class": "increment_attribute(get_own_class(args), 'count')",
    "instance cache": "singleton.cache.setdefault(len(singleton.cache), len(singleton.cache))",
    "cached property": "Registered().serial + singleton.serial",
    "cached method": "singleton.count_misses(Node())",
    "subclass registry": "type('Leaf', (Node,), {}) and len(Node.__subclasses__())",
    "suspended generator": "next(totals)",
    "generator with send": "next(totals) + totals.send(len(args))",
    "set of strings": "len(set(['a', 'bb', 'ccc', 'dddd']).pop())",
    "random": "random.randrange(99)",
    "random at import": "int(import_draw * 99) + closure()",
    "Random()": "random.Random().randrange(99)",
    "random.seed()": "random.seed() or random.randrange(99)",
    "np.random": "np.random.randint(99)",
    "np.random.seed()": "np.random.seed() or np.random.randint(99)",
    "default_rng()": "np.random.default_rng().integers(99)",
    "RandomState()": "np.random.RandomState().randint(99)",
    "system entropy": "os.urandom(1)[0] + secrets.randbelow(99) + uuid.uuid4().int",
    "core count": "len(os.sched_getaffinity(0))",
    "uninitialised memory": "int(np.empty(50, np.uint8).sum()) + closure()",
}
# The body of a wrapper around `solve`. `PERIOD` and `ULPS` are drawn for each submission.
BEHAVIORS = {
    name: f"""
        if ({expression}) % PERIOD == 1:
            raise ValueError("state")
        return solve(*args, **kwargs)
        """
    for name, expression in STATE_EXPRESSIONS.items()
} | {
    "correct": "return solve(*args, **kwargs)",
    "last bits": "return scale(solve(*args, **kwargs), 1 + ULPS * 2.0**-52)",
    "last bits by call": "return scale(solve(*args, **kwargs), 1 + closure() % 2 * 2.0**-52)",
    "near the tolerance": "return scale(solve(*args, **kwargs), 1 + 10.0 ** -(PERIOD + 3))",
    "noise": "return scale(solve(*args, **kwargs), 1 + np.random.default_rng().normal() * 1e-6)",
    "memoized by id": """
        key = tuple(map(id, args))
        if key not in store.CACHE:
            store.CACHE[key] = solve(*args, **kwargs)
        return store.CACHE[key]
        """,
    "own path": "raise ValueError(__file__, sys._getframe().f_code.co_filename)",
    "crash": "return os._exit(1) if closure() == PERIOD else solve(*args, **kwargs)",
}


@dataclass
class Report:
    comparisons: Counter[str] = field(default_factory=Counter)  # by kind of run
    differences: list[str] = field(default_factory=list)
    scores: set[float] = field(default_factory=set)


def generate_sources(
    course: Course, names: Sequence[str], count: int, seed: int, behavior_names: Sequence[str]
) -> Iterator[dict[str, str]]:
    """Yield submissions as {file name: source}. They use the behaviours in rotation."""
    rng = random.Random(f"{seed} {names}")
    behaviors = rng.sample(sorted(behavior_names), len(behavior_names))
    exercises = [e for e in select(course, names).exercises if e.kind != "variable"]
    for index in range(count):
        files = {"store.py": HELPER_MODULE}
        constants = f"PERIOD, ULPS = {rng.randint(2, 6)}, {rng.randint(1, 8)}  # {index}\n"
        for exercise in exercises:
            name, file_name = exercise.name, f"{exercise.chapter}.py"
            files.setdefault(
                file_name, course.read_reference(exercise.chapter) + PRELUDE + constants
            )
            # Exercises that share a behaviour share its state.
            behavior = behaviors[index % len(behaviors)]
            if exercise is not exercises[0] and rng.random() < 0.5:
                behavior = rng.choice(behaviors)
            body = indent(dedent(BEHAVIORS[behavior]).strip(), "    ")
            if exercise.kind == "class":
                files[file_name] += METHOD_WRAPPER.format(name=name, body=indent(body, "    "))
            else:
                files[file_name] += f"\ndef {name}(*args, solve={name}, **kwargs):\n{body}\n"
        prefix = rng.choice(["", "exercises/", "2023001/hw/"])  # `batch` anonymises the paths
        yield {prefix + file_name: text for file_name, text in files.items()}


def compare_runs(
    course: Course,
    names: Sequence[str],
    sources: Sequence[dict[str, str]],
    command_count: int,
    report: Report,
) -> None:
    """Compare three batches, and `command_count` runs of `grade`, with isolated gradings."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        students = [f"s{index:05}" for index in range(len(sources))]
        # A batch grades in the order of the ids, so reversed ids reverse the positions.
        renamed = dict(zip(students, reversed(students), strict=True))
        for student, files in zip(students, sources, strict=True):
            for target in (
                directory / "class" / student,
                directory / "reversed" / renamed[student],
            ):
                for file_name, text in files.items():
                    write_atomic(target / file_name, text)
        expected = _grade_in_isolation(course, names, directory / "class", report)

        def run_grader(*arguments: str) -> str:
            options = [f"--course={course.root}", *(f"--only={name}" for name in names)]
            command = [sys.executable, "-P", "-m", "grader", *arguments, *options]
            process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
            if process.returncode:
                raise RuntimeError(process.stdout + process.stderr)
            return process.stdout

        def compare_scores(kind: str, student: str, actual: bytes) -> None:
            report.comparisons[kind] += 1
            if actual != expected[student]:
                wrappers = sources[students.index(student)].values()
                code = "".join(text.partition("PERIOD, ULPS =")[2] for text in wrappers)
                report.differences.append(f"{kind}, {names}, {student}:{code}")

        for kind, source, jobs in (
            ("batch, 1 job", "class", 1),
            ("batch, cached", "class", 2),
            ("batch, reversed, 2 jobs", "reversed", 2),
        ):
            output = directory / f"{source}-out"
            shutil.rmtree(output / "students", ignore_errors=True)  # rebuilt from the cache
            stdout = run_grader(
                "batch", source, f"--out={output}", f"--jobs={jobs}", "--scores-only"
            )
            if kind == "batch, cached" and "run this time: 0." not in stdout:
                report.differences.append(f"{kind}, {names}: the cache was not used")
            for student in students:
                actual_id = renamed[student] if source == "reversed" else student
                data = (output / "students" / actual_id / "scores.json").read_bytes()
                compare_scores(kind, student, data.replace(actual_id.encode(), student.encode()))
        for student in random.Random(0).sample(students, command_count):
            run_grader("grade", f"class/{student}", f"--out={student}")
            data = (directory / student / "scores.json").read_bytes()
            # Only `grade` locates faults by default.
            compare_scores("grade", student, re.sub(rb'("suspect_lines": \[)[^]]*', rb"\1", data))


def _grade_in_isolation(
    course: Course, names: Sequence[str], directory: Path, report: Report
) -> dict[str, bytes]:
    """Grade each submission as `grade` does, with a new Grader and so an empty replay cache."""
    from grader import open_grader
    from grader.grading.grader import Grader
    from grader.reports.scores import encode_scores
    from grader.submission.find import read_submission

    scores = {}
    with open_grader(course, select(course, names), figures=False) as shared:
        for path in directory.iterdir():
            grader = Grader(
                shared.course, shared.selection, shared.cases, shared.factory, True, False
            )
            result = grader.grade(read_submission(path, course), path.name)
            scores[path.name] = encode_scores(result)
            report.scores.add(result.score)
    return scores


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=2000, help="over all chapters")
    parser.add_argument("--exercises", type=int, default=2, help="graded in each chapter")
    parser.add_argument("--commands", type=int, default=3, help="runs of `grade` per chapter")
    parser.add_argument("--behaviors", nargs="+", choices=BEHAVIORS, default=list(BEHAVIORS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--course", type=Path)
    args = parser.parse_args()
    os.environ.update(ONE_THREAD | {SEED_VARIABLE: f"differential-{args.seed}"})
    course, report, rng = load_course(args.course), Report(), random.Random(args.seed)
    for index, chapter in enumerate(course.chapters):
        candidates = [
            exercise.name for exercise in chapter.exercises if not exercise.has_fixed_answer
        ]
        names = rng.sample(candidates, min(args.exercises, len(candidates)))
        count = len(range(index, args.submissions, len(course.chapters)))
        sources = list(generate_sources(course, names, count, args.seed, args.behaviors))
        compare_runs(course, names, sources, min(args.commands, count), report)
        print(f"{count} submissions of {names}: {len(report.differences)} differences", flush=True)
    print(*report.differences, sep="\n")
    print(f"{dict(report.comparisons)}; {len(report.scores)} distinct scores")
    print(f"{len(report.differences)} differences")
    return 1 if report.differences else 0


if __name__ == "__main__":
    sys.exit(main())
