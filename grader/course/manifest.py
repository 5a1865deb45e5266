"""Exercise metadata, parsed from the reference source without running it."""

import ast
import copy
import re
import textwrap
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from grader.course.provided import Dependent, split_dependents
from grader.errors import InputError
from grader.source import find_docstring, get_bound_names, get_first_line, split_lines

STUB_BODY = "    raise NotImplementedError\n"
_DECORATOR = re.compile(r"@exercise\b")
Equivalence = Literal[
    "close", "up_to_sign", "up_to_rotation", "direction", "axis", "subspace", "hyperplane",
    "partition", "set", "set_of_sets", "any",
]  # fmt: skip

Definition = ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign


class Exercise(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    chapter: str
    parameters: tuple[str, ...]
    returns: str
    stub: str
    points: Annotated[float, msgspec.Meta(ge=0, le=1e9)]
    same: Equivalence | tuple[Equivalence, ...] = "close"
    choice: bool = False
    tolerance: float = 1e-6  # for matching an answer to a known mistake

    @property
    def kind(self) -> Literal["function", "class", "variable"]:
        if self.stub.startswith("def "):
            return "function"
        return "class" if re.match(r"class\b|@", self.stub) else "variable"

    @property
    def has_fixed_answer(self) -> bool:
        """Whether the reference's answer is the whole solution, so that students never see it."""
        return self.choice or self.kind == "variable"


class Chapter(msgspec.Struct, frozen=True):
    id: str
    title: str
    header: str  # docstring, imports, public constants and provided classes
    exercises: tuple[Exercise, ...]

    def __hash__(self) -> int:
        return hash(self.id)  # the default visits every exercise, and each call to one needs it

    @property
    def stub(self) -> str:
        return "\n\n".join([self.preamble, *map(self.join_dependents, self.exercises)])

    @property
    def preamble(self) -> str:
        """The header, without the provided definitions that need an exercise."""
        return self._split_header()[0]

    @property
    def provided_names(self) -> set[str]:
        return set(get_bound_names(ast.parse(self.header)))

    def list_dependents(self, exercise: Exercise) -> list[str]:
        """Return the source of each provided definition that must directly follow `exercise`."""
        return [d.source for d in self._split_header()[1] if d.exercises[-1] == exercise.name]

    def join_dependents(self, exercise: Exercise) -> str:
        """Return the stub of `exercise`, and the provided definitions that follow it."""
        return "\n\n".join([exercise.stub, *self.list_dependents(exercise)])

    def select_exercises(self, names: set[str]) -> "Chapter":
        """Return the chapter without its other exercises, and without what needs them."""
        header = self.header
        for dependent in self._split_header()[1]:
            if not names.issuperset(dependent.exercises):
                header = header.replace(dependent.source, "")
        exercises = tuple(exercise for exercise in self.exercises if exercise.name in names)
        return Chapter(self.id, self.title, header.rstrip() + "\n" if header else "", exercises)

    def _split_header(self) -> tuple[str, list[Dependent]]:
        return split_dependents(self.header, tuple(exercise.name for exercise in self.exercises))


def read_chapter(path: Path) -> Chapter:
    text = path.read_text(encoding="utf-8-sig")
    lines = split_lines(text)
    try:
        tree = ast.parse(text)
        definitions = dict(find_marked_definitions(tree))
        if len(_DECORATOR.findall(text)) > sum(hasattr(node, "name") for node in definitions):
            _reject_misplaced_markers(tree, definitions)
        exercises = tuple(
            _read_exercise(node, decorator, tree, lines, path.stem)
            for node, decorator in definitions.items()
        )
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None
    title = (ast.get_docstring(tree) or path.stem).splitlines()[0].rstrip(".")
    return Chapter(path.stem, title, _extract_header(tree, lines, definitions), exercises)


def find_marked_definitions(tree: ast.Module) -> Iterator[tuple[Definition, ast.Call]]:
    """Yield each exercise's function, class or assignment, with its `exercise(...)` call."""
    for node in tree.body:
        match node:
            case ast.FunctionDef() | ast.ClassDef():
                markers = node.decorator_list
            case ast.Assign(value=ast.Call(marker)) | ast.AnnAssign(value=ast.Call(marker)):
                markers = [marker]
            case _:
                continue
        for marker in markers:
            if isinstance(marker, ast.Call) and ast.unparse(marker.func) == "exercise":
                yield node, marker
            elif ast.unparse(marker) == "exercise":
                name = next(get_bound_names(node))
                raise ValueError(f"{name} needs its points: exercise(points=1)")


def _reject_misplaced_markers(tree: ast.Module, definitions: Container[Definition]) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            decorators = (f"@{ast.unparse(decorator)}" for decorator in node.decorator_list)
            if node not in definitions and any(map(_DECORATOR.match, decorators)):
                raise ValueError(
                    f"{node.name} cannot be an exercise: mark a top-level class, or a top-level "
                    "function that is not async"
                )


def _read_exercise(
    node: Definition, decorator: ast.Call, tree: ast.Module, lines: list[str], chapter: str
) -> Exercise:
    name = next(get_bound_names(node))
    parameters: list[ast.arg] = []
    annotation = getattr(node, "returns", None) or getattr(node, "annotation", None)
    if isinstance(node, ast.Assign | ast.AnnAssign):
        statement = find_docstring(node, tree.body)
        target = f"{name}: {ast.unparse(annotation)}" if annotation else name
        stub = f"{target} = ...\n{_get_source(statement, lines)}" if statement else ""
    elif not ast.get_docstring(node):
        stub = ""
    elif isinstance(node, ast.ClassDef):
        stub = _build_class_stub(node, decorator, lines)
    else:
        parameters = node.args.posonlyargs + node.args.args
        stub = "".join(lines[node.lineno - 1 : node.body[0].end_lineno]) + STUB_BODY
    if not stub:
        raise ValueError(f"{name} needs a docstring")
    fields = {
        "name": name,
        "chapter": chapter,
        "parameters": [parameter.arg for parameter in parameters],
        "returns": ast.unparse(annotation) if annotation else "",
        "stub": stub,
    }
    try:
        return msgspec.convert(fields | _parse_options(decorator), Exercise)
    except (msgspec.ValidationError, ValueError) as error:
        raise ValueError(f"@exercise of {name}: {error}") from None


def _build_class_stub(node: ast.ClassDef, marker: ast.Call, lines: list[str]) -> str:
    """Keep the docstring, the annotated fields, and the signature of each public method."""
    stub = "".join(f"@{ast.unparse(d)}\n" for d in node.decorator_list if d is not marker)
    stub += "".join(lines[node.lineno - 1 : node.body[0].end_lineno])
    indent = " " * node.body[0].col_offset
    for member in node.body[1:]:
        name = next(get_bound_names(member), "_")
        if name.startswith("_") and not name.endswith("__"):
            continue
        if isinstance(member, ast.AnnAssign):
            stub += _get_source(member, lines)
        elif isinstance(member, ast.FunctionDef):
            if ast.get_docstring(member):
                heading = "".join(lines[get_first_line(member) - 1 : member.body[0].end_lineno])
            else:
                signature = copy.copy(member)
                signature.body = []
                heading = textwrap.indent(f"{ast.unparse(signature)}\n", indent)
            body_indent = (
                " " * member.body[0].col_offset if ast.get_docstring(member) else 2 * indent
            )
            stub += f"\n{heading}{body_indent}{STUB_BODY.lstrip()}"
    return stub


def _get_source(node: ast.stmt, lines: list[str]) -> str:
    return "".join(lines[get_first_line(node) - 1 : node.end_lineno]).rstrip("\n") + "\n"


def _parse_options(decorator: ast.Call) -> dict[str, Any]:
    options = dict(zip(("points", "same", "choice", "tolerance"), decorator.args, strict=False))
    options |= {str(option.arg): option.value for option in decorator.keywords}
    try:
        return {name: ast.literal_eval(value) for name, value in options.items()}
    except ValueError:
        raise ValueError("write each option as a plain value, such as points=0.5") from None


def _extract_header(tree: ast.Module, lines: list[str], definitions: Iterable[Definition]) -> str:
    excluded: set[ast.stmt | None] = set()
    for definition in definitions:
        excluded.add(definition)
        if isinstance(definition, ast.Assign | ast.AnnAssign):
            excluded.add(find_docstring(definition, tree.body))
    header, previous = "", None
    for node in tree.body:
        if _is_header_statement(node) and node not in excluded:
            if previous and ast.ClassDef in (type(node), type(previous)):
                header += "\n\n"
            elif previous and get_first_line(node) > (previous.end_lineno or 0) + 1:
                header += "\n"
            header += _get_source(node, lines)
            previous = node
    return header


def _is_header_statement(node: ast.stmt) -> bool:
    match node:
        case ast.ImportFrom(module=module):
            return module != "grader"
        case ast.Import() | ast.Expr(value=ast.Constant()):
            return True
        case ast.ClassDef(name=name):
            return not name.startswith("_")
        case ast.Assign(targets=[ast.Name() | ast.Tuple()]) | ast.AnnAssign(target=ast.Name()):
            targets = node.targets[0] if isinstance(node, ast.Assign) else node.target
            return not any(name.startswith("_") for name in get_bound_names(targets))
    return False
