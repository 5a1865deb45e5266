"""Generate a class of distinct model-written submissions: correct, incorrect and incomplete.

Each student's functions are drawn from a few solutions in different styles, so every function is
common in the class. `disguise_source` makes a plagiarised copy for similarity tests.
"""

import ast
import io
import random
import re
import sys
import tokenize
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from grader.cases import proxies
from grader.course.config import Course, load_course
from grader.course.manifest import STUB_BODY, Exercise, find_marked_definitions
from grader.course.mistakes import Mistake, apply_changes, read_mistakes
from grader.course.names import select
from grader.source import get_first_line, split_lines

ROOT = Path(__file__).resolve().parents[1]
STYLES = Path(__file__).resolve().parent / "styles"
RESERVED_STYLES = ("plain", "objects", "careful")  # used only for plagiarised copies

_FAMILY_NAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗"
_GIVEN_NAMES = "伟芳娜敏静磊洋艳勇杰涛明超霞平刚桂文华宇欣怡浩然"
_VARIABLE_PREFIXES = ("tmp", "val", "res", "arr", "my_", "out", "cur", "acc", "t", "v")
_COMMENTS = (
    "按讲义公式计算",
    "checked against the homework",
    "注意维度",
    "TODO: tidy up",
    "see notes",
)
# Known mistakes are edits of the reference, so a file with many would match the reference.
_MAX_MISTAKE_FRACTION = 0.35  # of the reference's AST nodes


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    text: str  # the chapter's source
    mistakes: dict[str, str]  # exercise name -> hint of the known mistake in it
    todo: list[str]


def generate_class(student_count: int, seed: int = 0, chapter: str = "02") -> list[Student]:
    """Generate students deterministically. A smaller class is a prefix of a larger one."""
    generator = _StudentGenerator(load_course(ROOT), chapter)
    return [
        generator.generate_student(index, random.Random(f"{seed} {index}"))
        for index in range(student_count)
    ]


def write_class(
    directory: Path, student_count: int, seed: int = 0, chapter: str = "02"
) -> list[Student]:
    """Write each student's source to `directory/<id>/<chapter>.py`."""
    students = generate_class(student_count, seed, chapter)
    (module,) = select(load_course(ROOT), [chapter]).chapters
    for student in students:
        (directory / student.id).mkdir(parents=True, exist_ok=True)
        (directory / student.id / f"{module}.py").write_text(student.text, encoding="utf-8")
    return students


def disguise_source(text: str, rng: random.Random) -> str:
    """Rename the variables in `text`, shuffle its functions, and add comments and print calls."""
    tree = ast.parse(_rename_variables(text, rng, 1.0))
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    for function in rng.sample(functions, min(2, len(functions))):
        function.body.insert(-1, ast.parse(f"print({rng.choice(_COMMENTS)!r})").body[0])
    statements = [node for node in tree.body if node not in functions]
    rng.shuffle(functions)
    blocks = [f"# {rng.choice(_COMMENTS)}\n{ast.unparse(function)}" for function in functions]
    return "\n\n\n".join(["\n".join(map(ast.unparse, statements)), *blocks]) + "\n"


class _Solution:
    """A chapter's source, split into imports and top-level definitions."""

    def __init__(self, text: str, exercises: list[str], suffix: str) -> None:
        helpers = {_get_defined_name(node) for node in ast.parse(text).body} - {"", *exercises}
        # `suffix` prevents name collisions between the helpers of different solutions.
        text = _replace_names(text, {name: name + suffix for name in helpers})
        lines, nodes = split_lines(text), ast.parse(text).body
        imports = [ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)]
        self.imports = [line for line in imports if not line.startswith("from grader")]
        self.exercises = exercises
        self.definitions = {}
        for node in nodes:
            if name := _get_defined_name(node):
                start = node.lineno if name in exercises else get_first_line(node)
                self.definitions[name] = "".join(lines[start - 1 : node.end_lineno])

    def extract_definitions(self, exercise: str) -> dict[str, str]:
        """Return the source of `exercise` and of its transitive helpers, by name."""
        required = [exercise]
        for name in required:
            names = set(re.findall(r"\w+", self.definitions[name])) - {*required, *self.exercises}
            required += sorted(names & self.definitions.keys())
        return {name: text for name, text in self.definitions.items() if name in required}


class _StudentGenerator:
    def __init__(self, course: Course, chapter_name: str) -> None:
        (module,) = select(course, [chapter_name]).chapters
        self.chapter, reference = course.get_chapter(module), course.read_reference(module)
        self.stubs = {exercise.name: exercise.stub for exercise in self.chapter.exercises}
        names = list(self.stubs)
        paths = [p for p in sorted(STYLES.glob(f"{module}/*.py")) if p.stem not in RESERVED_STYLES]
        if not paths:
            # With only these two solutions, the chapter's submissions are all similar.
            paths = [
                *ROOT.glob(f"tests/course/second/{module}.py"),
                course.get_reference_path(module),
            ]
        texts = [path.read_text(encoding="utf-8") for path in paths]
        self.styles = [_Solution(text, names, f"_{i}") for i, text in enumerate(texts)]
        sizes = {
            node.name: sum(1 for statement in node.body[1:] for _ in ast.walk(statement))
            for node, _ in find_marked_definitions(ast.parse(reference))
        }
        self.size_fractions = {name: size / sum(sizes.values()) for name, size in sizes.items()}
        self.mistakes: dict[str, list[tuple[str, _Solution]]] = {name: [] for name in names}
        for mistake in _load_mistakes(course, module):
            # A later definition replaces the earlier one.
            text = "\n\n".join([reference, *apply_changes(mistake, reference).values()])
            solution = _Solution(text, names, f"_{mistake.exercise}")
            self.mistakes[mistake.exercise].append((mistake.hint, solution))

    def generate_student(self, index: int, rng: random.Random) -> Student:
        names, error_rate = list(self.stubs), rng.choice([0, 0.1, 0.2, 0.4])
        attempted_count = len(names)
        if rng.random() < 0.25:
            attempted_count = rng.randint(len(names) // 3, len(names))
        imports: dict[str, None] = {}
        definitions: dict[str, str] = {}
        hints: dict[str, str] = {}
        for position, exercise in enumerate(self.chapter.exercises[:attempted_count]):
            name = exercise.name
            solution, mistakes = rng.choice(self.styles), self.mistakes[name]
            probability = error_rate * (0.5 + position / len(names))
            fraction = sum(self.size_fractions[other] for other in (*hints, name))
            if mistakes and fraction < _MAX_MISTAKE_FRACTION and rng.random() < probability:
                weights = [0.5**rank for rank in range(len(mistakes))]
                hints[name], solution = rng.choices(mistakes, weights)[0]
            imports |= dict.fromkeys(solution.imports)
            definitions |= solution.extract_definitions(name)
            definitions[name] = _apply_stub_docstring(exercise, definitions[name])
        student_id = str(2027001 + index)
        name = rng.choice(_FAMILY_NAMES) + "".join(rng.sample(_GIVEN_NAMES, rng.randint(1, 2)))
        header = self.chapter.header
        header += "".join(f"{line}\n" for line in imports if f"{line}\n" not in header)
        body = [_rename_variables(source, rng, 0.4) for source in definitions.values()]
        todo = names[attempted_count:]
        body += [self.stubs[exercise] for exercise in todo]
        text = "\n\n".join([f"# {student_id} {name}\n{header}", *body])
        return Student(student_id, name, text, hints, todo)


def _apply_stub_docstring(exercise: Exercise, function: str) -> str:
    """Give `function` the stub's signature and docstring, unless their parameters differ."""
    node = ast.parse(function).body[0]
    if not isinstance(node, ast.FunctionDef):
        return function
    if tuple(argument.arg for argument in node.args.args) != exercise.parameters:
        return function
    body_start = node.body[0].end_lineno if ast.get_docstring(node) else node.body[0].lineno - 1
    return exercise.stub.removesuffix(STUB_BODY) + "".join(split_lines(function)[body_start:])


def _load_mistakes(course: Course, module: str) -> list[Mistake]:
    with patch.dict(sys.modules):  # removes the proxy modules afterwards
        proxies.install_proxies(course)
        return [mistake for mistake in read_mistakes(course, module) if mistake.change]


def _get_defined_name(node: ast.stmt) -> str:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return getattr(node, "name", "")


def _rename_variables(text: str, rng: random.Random, probability: float) -> str:
    """Rename each local variable in `text` with `probability`. Parameters keep their names."""
    nodes = list(ast.walk(ast.parse(text)))
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    excluded = {getattr(n, field, "") for n in nodes for field in ("arg", "attr", "name")}
    excluded |= {name for name in assigned if re.search(rf"^{name}\b|{{{name}\b", text, re.M)}
    names = [name for name in sorted(assigned - excluded) if rng.random() < probability]
    new_names = {name: f"{rng.choice(_VARIABLE_PREFIXES)}{i}" for i, name in enumerate(names, 10)}
    return _replace_names(text, new_names)


def _replace_names(text: str, new_names: dict[str, str]) -> str:
    lines = split_lines(text)
    for token in reversed(list(tokenize.generate_tokens(io.StringIO(text).readline))):
        if token.type == tokenize.NAME and token.string in new_names:
            (row, start), end = token.start, token.end[1]
            line = lines[row - 1]
            lines[row - 1] = line[:start] + new_names[token.string] + line[end:]
    return "".join(lines)
