"""Scan a handout for solutions, mistakes, hidden tests, unreleased hints and the seed."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from grader.catalogs import load_translations
from grader.course.config import MANIFEST, Course
from grader.course.hints import HINTS_DIRECTORY, read_hints
from grader.course.manifest import find_marked_definitions
from grader.course.seed import find_private_seed
from grader.course.translation import find_docstrings
from grader.release.trees import Files
from grader.source import get_bound_names

_MIN_MATCH_LENGTH = 25  # characters; shorter code matches by chance
_MIN_SEED_LENGTH = 8  # a shorter seed matches by chance
_BOILERPLATE = re.compile(r"self\._?(\w+) = \1|return self|super\(\)\.__init__\(\)")
_COMPARISON = re.compile(r"close|equal|same_|up_to_", re.I)
_CATALOG = re.compile(r"locale/([^/]+)/([^/]+)\.json")
_HINTS = re.compile(rf"{HINTS_DIRECTORY}/[^/]+\.json")
_MAX_BODY_OVERLAP = 0.6


def find_leaks(course: Course, files: Files) -> Iterator[str]:
    texts = {name: data.decode(errors="replace") for name, data in files.items()}
    catalogs = {name: json.loads(text) for name, text in texts.items() if _CATALOG.fullmatch(name)}
    texts |= {name: "\n".join(catalog.values()) for name, catalog in catalogs.items()}
    yield from _find_translated_secrets(course, catalogs, texts)
    for name in texts:
        if name.lower().endswith(".ipynb") or _HINTS.fullmatch(name):
            texts[name] = _decode_json_strings(texts[name])
    yield from _find_hint_leaks(course, catalogs, texts)
    yield from _find_variable_values(course, texts)
    seeds = [seed for seed in (course.seed, find_private_seed(course)) if seed]
    for name, text in texts.items():
        if any(len(seed) >= _MIN_SEED_LENGTH and seed in text for seed in seeds):
            yield f"{name} contains the seed"
    lines = {name: {line.strip() for line in text.splitlines()} for name, text in texts.items()}
    shipped_lines = set().union(*lines.values())
    for description, secret, max_overlap in _list_secrets(course):
        size = sum(map(len, secret))
        if size < _MIN_MATCH_LENGTH or sum(map(len, secret & shipped_lines)) <= max_overlap * size:
            continue
        for name in lines:
            if sum(map(len, secret & lines[name])) > max_overlap * size:
                yield f"{name} contains {description}"


def _decode_json_strings(text: str) -> str:
    """Put each string of the JSON `text` on its own lines, so that escapes hide nothing."""
    strings = re.findall(r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"', text)
    return "\n".join(json.loads(string, strict=False) for string in strings)


def _find_hint_leaks(
    course: Course, catalogs: dict[str, dict[str, str]], texts: dict[str, str]
) -> Iterator[str]:
    """Find a hint of an unreleased exercise, and a released hint that quotes its solution."""
    released = _list_released(texts)
    hints = {chapter.id: read_hints(course, chapter.id) for chapter in course.chapters}
    # A released exercise of another chapter may have the same step.
    public = {s for steps in hints.values() for name in released for s in steps.get(name, [])}
    for chapter in course.chapters:
        steps = hints[chapter.id]
        for description, step in _list_unreleased_hints(course, chapter.id, released):
            if (
                len(step) >= _MIN_MATCH_LENGTH
                and step not in public
                and step not in texts[MANIFEST]
            ):
                for name in texts:
                    if _is_course_file(name) and step in texts[name]:
                        yield f"{name} contains {description}"
        if released.isdisjoint(steps):
            continue
        for label, body in _list_bodies(course.read_reference(chapter.id), is_chapter=True):
            name = label.partition(".")[0]
            if name not in released or name not in steps:
                continue
            translations = [c.get(step, "") for c in catalogs.values() for step in steps[name]]
            quoted = "".join("".join(steps[name] + translations).split())
            code = ["".join(line.removeprefix("return ").split()) for line in body]
            size, overlap = sum(map(len, code)), sum(len(line) for line in code if line in quoted)
            if size >= _MIN_MATCH_LENGTH and overlap > _MAX_BODY_OVERLAP * size:
                yield f"a hint of {name}, or its translation, contains its solution"


def _is_course_file(name: str) -> bool:
    return not name.startswith("grader/") and not _CATALOG.fullmatch(name)


def _list_released(texts: dict[str, str]) -> set[str]:
    return {e["name"] for chapter in json.loads(texts[MANIFEST]) for e in chapter["exercises"]}


def _find_translated_secrets(
    course: Course, catalogs: dict[str, dict[str, str]], texts: dict[str, str]
) -> Iterator[str]:
    """Find a hidden case's title or an unreleased hint, as an entry or inside a translation."""
    public_text = "\n".join(text for name, text in texts.items() if _is_course_file(name))
    released = _list_released(texts)
    for name, catalog in catalogs.items():
        path = PurePosixPath(name)
        translations = load_translations(course.root, path.parent.name, path.stem)
        for description, secret in _list_secret_texts(course, path.stem, released):
            translation = translations.get(secret, "")
            # Two source strings may have the same translation.
            is_copied = (
                len(translation) >= _MIN_MATCH_LENGTH and translation not in catalog.values()
            )
            if (
                secret in catalog or (is_copied and translation in texts[name])
            ) and secret not in public_text:
                yield f"{name} contains {description}"


def _list_secret_texts(
    course: Course, chapter_id: str, released: set[str]
) -> Iterator[tuple[str, str]]:
    for path in course.root.glob(f"tests/hidden/**/test_{chapter_id}.py"):
        for _, prose, _ in find_docstrings(path.read_text("utf-8-sig")):
            yield "the title of a hidden case", prose.partition("\n")[0]
    if any(chapter.id == chapter_id for chapter in course.chapters):
        yield from _list_unreleased_hints(course, chapter_id, released)


def _list_unreleased_hints(
    course: Course, chapter_id: str, released: set[str]
) -> Iterator[tuple[str, str]]:
    steps = read_hints(course, chapter_id)
    public_steps = {step for name in released for step in steps.get(name, [])}
    for name in steps:
        yield from ((f"a hint of {name}", s) for s in steps[name] if s not in public_steps)


def _list_bodies(source: str, is_chapter: bool) -> Iterator[tuple[str, set[str]]]:
    """Yield each function's name and stripped lines, without its docstring."""
    lines = source.split("\n")
    for label, function in _list_functions(ast.parse(source), is_chapter):
        first = function.body[0]
        start = first.end_lineno if ast.get_docstring(function) else first.lineno - 1
        body = {line.strip() for line in lines[start : function.end_lineno]}
        yield label, {line for line in body if not _BOILERPLATE.fullmatch(line)}


def _list_functions(tree: ast.Module, is_chapter: bool) -> Iterator[tuple[str, ast.FunctionDef]]:
    """Yield the functions and methods by name, except those of a chapter's provided classes."""
    marked = dict(find_marked_definitions(tree))
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            if is_chapter and node not in marked and not node.name.startswith("_"):
                continue
            methods = [member for member in node.body if isinstance(member, ast.FunctionDef)]
            yield from ((f"{node.name}.{method.name}", method) for method in methods)


def _find_variable_values(course: Course, texts: dict[str, str]) -> Iterator[str]:
    """Find an answer variable's value: anywhere if it is long, or else compared with its name."""
    texts = {name: text for name, text in texts.items() if not name.startswith("grader/")}
    for variable, value in _list_variables(course):
        for name, text in texts.items():
            is_copied = len(value) >= _MIN_MATCH_LENGTH and value in text
            is_case = name.startswith("tests/") and name.endswith(".py") and variable in text
            if is_copied or (is_case and _is_compared(ast.parse(text), variable, value)):
                yield f"{name} contains the value of {variable}, which belongs in a hidden case"


def _list_variables(course: Course) -> Iterator[tuple[str, str]]:
    for chapter in course.chapters:
        if any(exercise.kind == "variable" for exercise in chapter.exercises):
            for node, _ in find_marked_definitions(ast.parse(course.read_reference(chapter.id))):
                if isinstance(node, ast.Assign | ast.AnnAssign):
                    assert isinstance(node.value, ast.Call)
                    yield next(get_bound_names(node)), ast.unparse(node.value.args[0])


def _is_compared(tree: ast.Module, variable: str, value: str) -> bool:
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left, [ast.Eq() | ast.Is()], [right]):
                operands = [left, right]
            case ast.Call(function, [left, right, *_]) if _COMPARISON.search(ast.unparse(function)):
                operands = [left, right]
            case _:
                continue
        # As in `pytest.approx(value)`.
        arguments = [o.args[0] for o in operands if isinstance(o, ast.Call) and o.args]
        texts = set(map(ast.unparse, operands))
        if variable in texts and value in texts | set(map(ast.unparse, arguments)):
            return True
    return False


def _list_secrets(course: Course) -> Iterator[tuple[str, set[str], float]]:
    """Yield each secret's description, its lines, and the fraction that a file may share."""
    for path in sorted(course.root.glob("reference/**/[!.]*.py")):
        name, text = path.relative_to(course.root).as_posix(), path.read_text("utf-8-sig")
        for label, body in _list_bodies(text, path.parent.name == "reference"):
            yield f"the code of {label} from {name}", body, _MAX_BODY_OVERLAP
    # Hidden cases resemble public ones, so only a copy of nearly a whole file counts.
    for pattern in ("tests/hidden/**/[!.]*.py", "reference/mistakes/[!.]*.py"):
        for path in sorted(course.root.glob(pattern)):
            lines = {line.strip() for line in path.read_text("utf-8-sig").splitlines()}
            yield f"a copy of {path.relative_to(course.root).as_posix()}", lines, 0.9
