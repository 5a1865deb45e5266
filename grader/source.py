"""Parse Python source into top-level statements, tolerating syntax errors."""

import ast
import builtins
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_BLOCK_START = re.compile(r"(?:async +def|def|class|import)\s|from\s+\S+\s+import\b|@\w")
_DEFINED_NAME = re.compile(r"^(?:async +def|def|class)\s+(\w+)", re.MULTILINE)
_MAGIC = re.compile(r"(\s*)(?:%%?[A-Za-z]|![A-Za-z])")
_MAX_SPLITS = 20


class UnparsedBlock(NamedTuple):
    """Lines that do not parse."""

    lineno: int
    error_line: int
    message: str
    name: str | None  # the function or class that they were meant to define


def locate_cell_line(cells: Sequence[tuple[int, int]], number: int) -> tuple[int, int]:
    """Return the notebook cell of line `number` (0 in a script), and the line in that cell.

    `cells` holds the first line and the number of each code cell.
    """
    index = bisect_right(cells, number, key=lambda cell: cell[0])
    if index == 0:
        return 0, number
    first_line, cell_number = cells[index - 1]
    return cell_number, number - first_line + 1


def split_lines(text: str) -> list[str]:
    """Split as the tokenizer does, keeping line endings: a form feed does not end a line."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def get_first_line(node: ast.stmt) -> int:
    """Return the first line number of `node`, including its decorators."""
    return min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", ()))])


def get_bound_names(node: ast.AST) -> Iterator[str]:
    """Yield the names that a top-level statement binds. `import a.b` binds `a`."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
            yield name
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
        case _:
            for child in ast.iter_child_nodes(node):
                yield from get_bound_names(child)


def list_evaluated_names(node: ast.AST) -> Iterator[str]:
    """Yield the names that executing `node` reads, which excludes those in function bodies."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield node.id
    for child in ast.iter_child_nodes(node):
        if not isinstance(node, ast.FunctionDef) or not isinstance(child, ast.stmt):
            yield from list_evaluated_names(child)


def get_indent(text: str) -> str:
    return text.removesuffix(text.lstrip(" \t"))


def set_indent(text: str, indent: str) -> str:
    """Shift the lines of `text` so that its first line starts with `indent`."""
    old = get_indent(text)
    if old == indent:
        return text
    lines = split_lines(text)
    return "".join(indent + line.removeprefix(old) if line.strip() else line for line in lines)


def find_definition(
    nodes: Sequence[ast.stmt | UnparsedBlock], name: str
) -> ast.stmt | UnparsedBlock | None:
    """Return the last function or class called `name`, or else the last assignment to `name`."""
    assignments = [node for node in nodes if isinstance(node, ast.Assign | ast.AnnAssign)]
    assignments = [node for node in assignments if name in get_bound_names(node)]
    definitions = [node for node in nodes if getattr(node, "name", None) == name]
    return (definitions or assignments or [None])[-1]


def find_docstring(node: ast.AST, siblings: Sequence[object] = ()) -> ast.Expr | None:
    """Return the docstring statement of `node`. That of a variable follows it in `siblings`."""
    following: Sequence[object] = ()
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
        following = node.body
    elif isinstance(node, ast.Assign | ast.AnnAssign) and node in siblings:
        following = siblings[siblings.index(node) + 1 :]
    match following:
        case [ast.Expr(ast.Constant(str())) as docstring, *_]:
            return docstring
    return None


def list_docstrings(tree: ast.AST) -> list[ast.Expr]:
    """Return the docstring statements in `tree` in order, including those of global variables."""
    siblings = tree.body if isinstance(tree, ast.Module) else ()
    docstrings = filter(None, (find_docstring(node, siblings) for node in ast.walk(tree)))
    return sorted(docstrings, key=lambda docstring: docstring.lineno)


def is_untouched(node: ast.stmt | UnparsedBlock) -> bool:
    """Whether `node` is still a stub: a function, class or variable with no work in it."""
    match node:
        case ast.FunctionDef(body=body):
            match [statement for statement in body if not _is_constant(statement)]:
                case [ast.Raise(ast.Name(name) | ast.Call(ast.Name(name)))]:
                    return name == "NotImplementedError"
                case [] | [ast.Pass()]:
                    return True
        case ast.ClassDef(body=body):
            # Constants and field declarations come with the stub.
            members = [s for s in body if not isinstance(s, ast.Expr | ast.Assign | ast.AnnAssign)]
            return bool(members) and all(map(is_untouched, members))
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            match value:
                case ast.Constant(builtins.Ellipsis) | ast.Name("NotImplemented"):
                    return True
    return False


def _is_constant(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def parse_statements(text: str) -> list[ast.stmt | UnparsedBlock]:
    """Return every top-level statement in order, with its original line numbers."""
    with warnings.catch_warnings(action="ignore"):
        parsed = _parse_source(text, 0)
        if isinstance(parsed, list):
            return list(parsed)
        lines = split_lines(text)
        starts = _find_block_starts(lines)
        blocks = zip(starts, [*starts[1:], len(lines)], strict=True)
        return [node for start, end in blocks for node in _recover_block(lines[start:end], start)]


def _find_block_starts(lines: list[str]) -> list[int]:
    starts, is_decorated = [0], False
    for index, line in enumerate(lines):
        if _BLOCK_START.match(line):
            if index and not is_decorated:
                starts.append(index)
            is_decorated = line.startswith("@")
    return starts


def _parse_source(text: str, offset: int) -> list[ast.stmt] | SyntaxError:
    try:
        tree = ast.parse(text)
        return (ast.increment_lineno(tree, offset) if offset else tree).body
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "the code is nested too deeply")


def _recover_block(lines: list[str], offset: int) -> list[ast.stmt | UnparsedBlock]:
    """Parse one block. An invalid top-level line must not discard a valid function."""
    nodes: list[ast.stmt | UnparsedBlock] = []
    for _ in range(_MAX_SPLITS):
        error = _parse_source("".join(lines), offset)
        if isinstance(error, list):
            return [*nodes, *error]
        error_index = min(error.lineno or 1, len(lines)) - 1
        if magic := _MAGIC.match(lines[error_index]):
            lines[error_index] = f"{magic[1]}pass\n"
            continue
        unindented = [i for i, line in enumerate(lines) if re.match(r"[^\s#)\]}]", line)]
        splits = [i for i in unindented if 0 < i <= error_index]
        start, valid_nodes = _parse_prefix(lines, splits, offset)
        end = next((i for i in unindented if i > error_index), len(lines))
        name = _DEFINED_NAME.search("".join(lines[start:end]))
        line_numbers = offset + start + 1, offset + error_index + 1
        nodes += [*valid_nodes, UnparsedBlock(*line_numbers, error.msg, name[1] if name else None)]
        lines, offset = lines[end:], offset + end
    return nodes


def _parse_prefix(lines: list[str], splits: list[int], offset: int) -> tuple[int, list[ast.stmt]]:
    for index in reversed(splits[-_MAX_SPLITS:]):
        # A wrongly unindented line must invalidate its function, not truncate it.
        is_body_next = "".join(lines[index + 1 : index + 2]).startswith((" ", "\t"))
        if is_body_next and not re.search(r"[:(\[{,\\]\s*(#.*)?$", lines[index].rstrip()):
            continue
        parsed = _parse_source("".join(lines[:index]), offset)
        if isinstance(parsed, list):
            return index, parsed
    return 0, []
