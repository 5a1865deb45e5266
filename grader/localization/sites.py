"""The executed statements and expressions of a definition, with what an edit needs to know."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from grader.localization.profile import UNKNOWN, Profile, Scope, ValueType, get_key, is_value
from grader.localization.program import (
    Definition,
    is_step_counter,
    iterate_operands,
    walk_own_expressions,
    walk_statements,
)

Replacement = tuple[int, str, str]  # tier, kind of fault, source
_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.List, ast.ListComp)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MAX_VARIABLES = 30


class Context:
    """One definition and its profile."""

    def __init__(self, index: int, definition: Definition, profile: Profile) -> None:
        self.index, self.definition, self.profile = index, definition, profile
        self.scopes: dict[ast.stmt, Scope] = {}  # of the statements that ran, in source order
        for statement in walk_statements(definition.tree):
            scope = profile.scopes.get(get_key(index, statement))
            if scope is not None:
                self.scopes[statement] = dict(list(scope.items())[:_MAX_VARIABLES])
            if isinstance(statement, ast.If) and statement in self.scopes:
                for branch in statement.orelse[:1]:  # an `elif` records no scope of its own
                    if self.is_elif(branch):
                        self.scopes[branch] = self.scopes[statement]
        self.sites = [
            site
            for statement, scope in self.scopes.items()
            for site in self._find_sites(statement, statement, scope)
        ]

    def is_elif(self, statement: ast.stmt) -> bool:
        return self.definition.get_text(statement).startswith("elif ")

    def get_type(self, node: ast.expr) -> ValueType:
        return self.profile.values.get(get_key(self.index, node), UNKNOWN)

    def format_operand(self, node: ast.expr) -> str:
        """Return the source of `node`, in parentheses unless it binds tightest."""
        text = self.definition.get_text(node)
        return text if isinstance(node, _ATOMS) else f"({text})"

    def _find_sites(self, parent: ast.AST, statement: ast.stmt, scope: Scope) -> Iterator["Site"]:
        if is_step_counter(parent) or isinstance(parent, ast.Raise | ast.Assert):
            return
        if isinstance(parent, _COMPREHENSIONS):
            names = [node for node in walk_own_expressions(parent) if isinstance(node, ast.Name)]
            bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            scope = scope | {
                name.id: self.get_type(name)
                for name in names
                if name.id in bound and self.get_type(name) != UNKNOWN
            }
        for node in iterate_operands(parent):
            value = self.get_type(node)
            is_module = isinstance(parent, ast.Attribute) and value.kind == "other"
            if not is_module or not isinstance(node, ast.Name | ast.Attribute):
                yield Site(self, node, parent, statement, scope, value, is_value(node, parent))
            yield from self._find_sites(node, statement, scope)


@dataclass
class Site:
    context: Context
    node: ast.expr
    parent: ast.AST
    statement: ast.stmt
    scope: Scope
    value: ValueType
    is_value: bool

    @property
    def operand(self) -> str:
        return self.context.format_operand(self.node)

    @property
    def is_condition(self) -> bool:
        return getattr(self.parent, "test", None) is self.node or (
            isinstance(self.parent, _COMPREHENSIONS)
            and any(self.node in loop.ifs for loop in self.parent.generators)
        )

    def get_text(self, node: ast.expr) -> str:
        return self.context.definition.get_text(node)


def list_sizes(scope: Scope) -> list[str]:
    """Return an expression for each distinct length of the variables in `scope`."""
    sizes: dict[object, str] = {}
    for name, value in scope.items():
        for axis, length in enumerate(value.shape):
            sizes.setdefault((axis, length), f"{name}.shape[{axis}]")
        if value.is_sized and not value.shape:
            sizes[name] = f"len({name})"
    return list(sizes.values())


def list_special_cases(scope: Scope) -> Iterator[str]:
    """Yield conditions that hold for an empty collection, a zero or a false flag."""
    for name, value in scope.items():
        if value.is_sized:
            yield f"len({name}) == 0"
        elif value.is_scalar:
            yield f"{name} == 0"
        if value.shape and value.kind == "bool":
            yield f"not {name}.any()"


def list_conditions(scope: Scope) -> Iterator[str]:
    """Yield tests of the variables in `scope`, each of which is also worth negating."""
    yield from list_special_cases(scope)
    scalars = [name for name, value in scope.items() if value.is_scalar or value.kind == "str"]
    for name in scalars[::-1][:5]:
        for other, value in scope.items():
            if value.kind in ("list", "set", "dict", "tuple"):
                yield f"{name} in {other}"
            elif value.kind == "bool" and value.shape and scope[name].kind == "int":
                yield f"{other}[{name}]"
            elif other != name and value == scope[name]:
                yield f"{name} < {other}"
                if name < other:
                    yield f"{name} == {other}"
