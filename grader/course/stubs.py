"""Synchronise exercises/ with the reference without modifying a student's code."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader.catalogs import read_default_language
from grader.course.config import Course
from grader.course.manifest import STUB_BODY, Chapter, Exercise
from grader.course.translation import translate_chapter
from grader.files import write_atomic
from grader.source import (
    UnparsedBlock,
    find_definition,
    find_docstring,
    get_bound_names,
    get_first_line,
    get_indent,
    is_untouched,
    parse_statements,
    set_indent,
    split_lines,
)
from grader.text import decode_source, detect_source_encoding

# An editor set to one of these code pages rejects the characters that only its superset has.
_EDITOR_ENCODINGS = {"gb18030": "gbk", "big5hkscs": "cp950"}
_EMPTY_BASES = ("object", "ABC", "abc.ABC")


def is_edited(statements: Sequence[ast.stmt | UnparsedBlock], chapter: Chapter) -> bool:
    """Whether a parsed file of `chapter` differs from a stub in any function, class or answer."""
    provided = chapter.provided_names
    variables = {exercise.name for exercise in chapter.exercises if exercise.kind == "variable"}
    definitions: list[ast.stmt | UnparsedBlock] = []
    assignments: list[ast.stmt | UnparsedBlock] = []
    for node in statements:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            is_answer = not variables.isdisjoint(get_bound_names(node))
            (definitions if is_answer else assignments).append(node)
        elif (
            isinstance(node, ast.FunctionDef | UnparsedBlock)
            or isinstance(node, ast.ClassDef)
            and node.name not in provided
        ):
            definitions.append(node)
    return not all(map(is_untouched, definitions or assignments))


def read_source(path: Path) -> tuple[str, str]:
    """Return the text of `path`, and the encoding in which to write it back."""
    data = path.read_bytes()
    detected = detect_source_encoding(data)
    for encoding in (_EDITOR_ENCODINGS.get(detected.lower(), detected), detected):
        with suppress(UnicodeError):
            return data.decode(encoding), encoding
    return data.decode("latin-1"), "latin-1"  # round-trips every byte


def find_undefined_exercises(text: str, chapter: Chapter) -> list[Exercise]:
    """Return the exercises that `text` does not bind by definition, assignment or import."""
    nodes = parse_statements(text)
    bound = {name for node in nodes if isinstance(node, ast.stmt) for name in get_bound_names(node)}
    if any(isinstance(node, UnparsedBlock) for node in nodes):
        bound.update(re.findall(r"^\s*(?:(?:def|class)\s+)?(\w+)\s*[(=:]", text, re.M))
    return [exercise for exercise in chapter.exercises if exercise.name not in bound]


def refresh_stubs(text: str, chapter: Chapter, regenerate: bool = True) -> str:
    """Return `text` with its untouched stubs regenerated and its missing ones appended."""
    lines = split_lines(text)
    if regenerate:
        stubs = {exercise.name: exercise.stub for exercise in chapter.exercises}
        statements = parse_statements(text)
        _regenerate_stubs(lines, statements, stubs)
        if not is_edited(statements, chapter):
            _refresh_docstring(lines, chapter)
    text = "".join(lines)
    for exercise in chapter.exercises:
        if exercise.kind == "class":
            text = _add_missing_methods(text, exercise)
    for exercise in find_undefined_exercises(text, chapter):
        text = f"{text.rstrip()}\n\n\n{chapter.join_dependents(exercise)}"
    return text


def may_define_member(text: str, stub: ast.ClassDef, member_name: str) -> bool:
    """Whether adding `member_name` to the class of `stub` in `text` could hide a student's work."""
    nodes = parse_statements(text)
    released_bases = {*map(ast.unparse, stub.bases), *_EMPTY_BASES}
    queue = [stub.name]
    for name in queue:
        node = find_definition(nodes, name)
        if not isinstance(node, ast.ClassDef):
            if name in released_bases:
                continue
            return True  # a base class that the student imports may define anything
        for part in ast.walk(node):
            match part:
                case ast.Attribute(attr=attribute, ctx=ast.Store()) if attribute == member_name:
                    return True
        for member in node.body:
            if member_name in get_bound_names(member) and not is_untouched(member):
                return True
        bases = [base for base in map(ast.unparse, node.bases) if base not in queue]
        if name in released_bases:
            released_bases.update(bases)
        queue += bases
    return False


def _add_missing_methods(text: str, exercise: Exercise) -> str:
    """Append each method of `exercise` that its class in `text` neither defines nor inherits."""
    node, lines = find_definition(parse_statements(text), exercise.name), split_lines(text)
    if not isinstance(node, ast.ClassDef) or node.body[0].lineno == node.lineno:
        return text
    defined = {name for member in node.body for name in get_bound_names(member)}
    indent = get_indent(lines[node.body[0].lineno - 1])
    stub_class = ast.parse(exercise.stub).body[0]
    assert isinstance(stub_class, ast.ClassDef)
    added = [
        f"\n{set_indent(stub, indent)}"
        for name, stub in _list_method_stubs(exercise.stub, stub_class)
        if name not in defined and not may_define_member(text, stub_class, name)
    ]
    if not added:
        return text
    end = node.end_lineno or 0
    while end < len(lines) and lines[end].startswith(indent) and lines[end].strip():
        end += 1  # a comment at the end of the last method
    return "".join([*lines[: end - 1], lines[end - 1].rstrip("\r\n"), "\n", *added, *lines[end:]])


def _list_method_stubs(class_stub: str, node: ast.ClassDef) -> list[tuple[str, str]]:
    lines = split_lines(class_stub)
    return [
        (method.name, "".join(lines[get_first_line(method) - 1 : method.end_lineno]))
        for method in node.body
        if isinstance(method, ast.FunctionDef)
    ]


def _regenerate_stubs(
    lines: list[str], nodes: Sequence[ast.stmt | UnparsedBlock], stubs: dict[str, str]
) -> None:
    """Replace each of `nodes` that holds no work by its stub. In an edited class, each method."""
    for node in reversed(nodes):
        if isinstance(node, UnparsedBlock):
            continue
        if not (stub := stubs.get(next(get_bound_names(node), ""))):
            continue
        new = ast.parse(set_indent(stub, "")).body[0]
        docstring = find_docstring(node, nodes)
        last = docstring if docstring and isinstance(node, ast.Assign | ast.AnnAssign) else node
        span = slice(get_first_line(node) - 1, last.end_lineno)
        source = "".join(lines[span])
        if docstring and _is_regenerable(node, new) and not _has_comment(source):
            if source.split() != stub.split():
                lines[span] = [set_indent(stub, get_indent(source))]
        elif isinstance(node, ast.ClassDef) and isinstance(new, ast.ClassDef):
            _regenerate_stubs(lines, node.body, dict(reversed(_list_method_stubs(stub, new))))


def _is_regenerable(node: ast.stmt, new: ast.stmt) -> bool:
    """Whether replacing `node` by `new` loses no decorator, message, field or value."""
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return is_untouched(node) and len(list(get_bound_names(node))) == 1
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return False
    new_parts = {ast.dump(part) for part in ast.walk(new)}
    parts: list[ast.AST] = [*node.decorator_list]
    body = node.body[1:] if find_docstring(node) else node.body
    if isinstance(node, ast.FunctionDef):
        if list(map(ast.unparse, body)) != [STUB_BODY.strip()]:
            return False
    else:
        methods = [member for member in body if isinstance(member, ast.FunctionDef)]
        if not all(_is_regenerable(method, new) for method in methods):
            return False
        parts += [member for member in body if member not in methods]
    return new_parts.issuperset(map(ast.dump, parts))


def _has_comment(source: str) -> bool:
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(source, None).readline))
    except (SyntaxError, tokenize.TokenError):
        return True
    return any(token.type == tokenize.COMMENT or token.string == ";" for token in tokens)


def _refresh_docstring(lines: list[str], chapter: Chapter) -> None:
    match parse_statements("".join(lines))[:1] + parse_statements(chapter.header)[:1]:
        case [ast.Expr(ast.Constant(old_text)) as old, ast.Expr(ast.Constant(new_text)) as new]:
            has_comment = not lines[(old.end_lineno or 0) - 1].rstrip().endswith('"""')
            if old_text != new_text and not has_comment:
                docstring = split_lines(chapter.header)[: new.end_lineno]
                lines[old.lineno - 1 : old.end_lineno] = docstring


def find_stale_stubs(course: Course, chapter_ids: list[str]) -> Iterator[tuple[Chapter, str]]:
    """Yield each chapter whose file in exercises/ is stale, with its refreshed text."""
    language = read_default_language(course.root)
    for chapter_id in chapter_ids:
        chapter = translate_chapter(course.get_chapter(chapter_id), course.root, language)
        path = course.root / "exercises" / f"{chapter.id}.py"
        old = decode_source(path.read_bytes()) if path.exists() else ""
        # In a handout a changed docstring may be a student's notes; `update` handles those.
        new = refresh_stubs(old, chapter, course.has_reference) if old.strip() else chapter.stub
        if new != old:
            yield chapter, new


def write_stubs(course: Course, chapter_ids: list[str]) -> list[str]:
    """Refresh exercises/, and return the chapters that changed."""
    changed = list(find_stale_stubs(course, chapter_ids))
    for chapter, text in changed:
        write_atomic(course.root / "exercises" / f"{chapter.id}.py", text)
    return [chapter.id for chapter, _ in changed]
