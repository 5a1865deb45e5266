"""Find the top-level statements of a file that bind an exercise's name."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from grader.source import (
    UnparsedBlock,
    get_bound_names,
    get_first_line,
    is_untouched,
    parse_statements,
)
from grader.submission.model import SourceFile, find_imported_names, normalize_module_name

_POSSIBLE_BINDING = re.compile(r"\n[ \t]*+(?:async +def|def|class) +(\w+)|\n(\w[\w, ]*)[:=]")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Binding(NamedTuple):
    line: int
    kind: Literal["stub", "definition", "import", "value"]
    module: str = ""  # that an import takes the name from


@dataclass(eq=False)
class ParsedFile:
    """A file that is parsed only if a name in it is ambiguous."""

    file: SourceFile

    @cached_property
    def possible_names(self) -> list[str]:
        """Each name that the file may bind, once for every time, without parsing."""
        matches = _POSSIBLE_BINDING.findall(f"\n{self.file.text}")
        names = re.findall(r"\w+", " ".join(map(" ".join, matches)))
        return [*names, *find_imported_names(self.file.text)]

    @cached_property
    def statements(self) -> list[ast.stmt | UnparsedBlock]:
        return parse_statements(self.file.text)

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """By name, in order. Star imports are under "*"."""
        bindings = defaultdict(list)
        for node in self.statements:
            if isinstance(node, UnparsedBlock):
                bindings[node.name or ""].append(Binding(node.lineno, "definition"))
                continue
            for name in dict.fromkeys(get_bound_names(node)):
                bindings[name].append(_classify_binding(node, name))
        return dict(bindings)

    @cached_property
    def used_names(self) -> set[str]:
        statements = [node for node in self.statements if isinstance(node, ast.stmt)]
        nodes = ast.walk(ast.Module(statements, []))
        return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def _classify_binding(node: ast.stmt, name: str) -> Binding:
    line = get_first_line(node)
    if is_untouched(node):
        return Binding(line, "stub")
    match node:
        case ast.ImportFrom(module, aliases) if all(alias.asname != name for alias in aliases):
            return Binding(line, "import", normalize_module_name((module or "").rpartition(".")[2]))
        case ast.ImportFrom() | ast.Assign(value=ast.Name() | ast.Lambda()):
            return Binding(line, "definition")
    if any(isinstance(child, _DEFINITIONS) and child.name == name for child in ast.walk(node)):
        return Binding(line, "definition")
    is_import = any(isinstance(child, ast.alias) for child in ast.walk(node))
    return Binding(line, "import" if is_import else "value")
