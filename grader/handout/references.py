"""The graph of references among the top-level statements of the modules under tests/."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

Node = ast.stmt | ast.alias  # an import contributes one node per imported name
_GENERATOR_CALL = re.compile(r"[\w.]*\b(default_rng|RandomState|Random|Generator)\([^()]*\)")


class ReferenceGraph:
    def __init__(self, modules: dict[str, ast.Module]) -> None:
        """`modules` is keyed by path, relative to the course."""
        self.paths: dict[Node, str] = {}
        self.names: dict[Node, set[str]] = {}  # the names that each node defines
        self._definitions: dict[str, dict[str, list[Node]]] = {}
        self._imports: dict[Node, tuple[str, str]] = {}  # a path, and a name or "" for the module
        for path, module in modules.items():
            self._definitions[path] = defaultdict(list)
            for node, names in _list_definitions(module):
                self.paths[node], self.names[node] = path, names
                for name in names:
                    self._definitions[path][name].append(node)
        self.descendants = {node: list(ast.walk(node)) for node in self.paths}  # walking is slow
        statements = [(path, node) for path, module in modules.items() for node in module.body]
        for path, statement in statements:
            for part in self.descendants.get(statement, [statement]):
                if isinstance(part, (ast.Import, ast.ImportFrom)):
                    self._resolve_import(part, path)
        self.edges = {node: set(self._find_references(node)) - {node} for node in self.paths}

    def find_reachable(self, roots: Iterable[Node]) -> set[Node]:
        reachable, pending = set(), list(roots)
        while pending:
            if (node := pending.pop()) not in reachable:
                reachable.add(node)
                pending += self.edges[node]
        return reachable

    def _resolve_import(self, statement: ast.Import | ast.ImportFrom, path: str) -> None:
        package = PurePosixPath()
        if isinstance(statement, ast.ImportFrom):
            if statement.level:
                package = PurePosixPath(*PurePosixPath(path).parts[: -statement.level])
            package /= (statement.module or "").replace(".", "/")
        for alias in statement.names:
            module_path = f"{package / alias.name.replace('.', '/')}.py"
            if module_path in self._definitions:
                self._imports[alias] = module_path, ""
            for parent_path in (f"{package}.py", f"{package}/__init__.py"):
                if parent_path in self._definitions:
                    self._imports.setdefault(alias, (parent_path, alias.name))

    def _find_references(self, root: Node) -> Iterator[Node]:
        definitions = self._definitions[self.paths[root]]
        parts = self.descendants[root]
        attributes = {part.value: part.attr for part in parts if isinstance(part, ast.Attribute)}
        for node in parts:
            match node:
                case ast.alias() if node in self._imports:
                    path, name = self._imports[node]
                    # The attributes of `import module as name` are resolved where they are used.
                    if name or node is not root or "." in (node.asname or node.name):
                        yield from self._get_definitions(path, name)
                case ast.Name(id=name):
                    for definition in definitions.get(name, ()):
                        yield definition
                        path, imported_name = self._imports.get(definition, ("", ""))
                        if path and not imported_name:
                            yield from self._get_definitions(path, attributes.get(node, ""))
                case ast.arg(arg=name) | ast.Constant(value=str(name)):  # may name a fixture
                    for definition in definitions.get(name, ()):
                        if getattr(definition, "decorator_list", True):
                            yield definition

    def _get_definitions(self, path: str, name: str) -> list[Node]:
        """Return the nodes that define `name` in `path`, or all its nodes for "" and "*"."""
        if name in ("", "*"):
            return [node for node, node_path in self.paths.items() if node_path == path]
        return self._definitions[path].get(name, [])


def _list_definitions(module: ast.Module) -> Iterator[tuple[Node, set[str]]]:
    """Yield each node with the names that it defines: none if it has other side effects."""
    generators: set[str] = set()
    is_seeded = False
    for node in module.body:
        match node:
            case ast.Import() | ast.ImportFrom():
                for alias in node.names:
                    yield alias, {alias.asname or alias.name.partition(".")[0]} - {"*"}
            case ast.FunctionDef() | ast.ClassDef():
                is_autouse = any("autouse" in ast.unparse(d) for d in node.decorator_list)
                yield node, set() if is_autouse else {node.name}
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                names = _find_names(node.targets if isinstance(node, ast.Assign) else [node.target])
                if _GENERATOR_CALL.fullmatch(ast.unparse(value)):
                    generators |= names
                # Removing a draw from a shared generator would change every later draw.
                names |= generators & _find_names([value])
                yield node, set() if is_seeded and "random" in ast.unparse(value) else names
            case _:
                is_seeded = is_seeded or "random.seed(" in ast.unparse(node)
                yield node, set()


def _find_names(roots: Iterable[ast.expr]) -> set[str]:
    return {node.id for root in roots for node in ast.walk(root) if isinstance(node, ast.Name)}
