"""Fingerprints: hashes of AST subtrees that ignore variable names, comments, layout and order."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from zlib import crc32

from grader.course.manifest import Exercise
from grader.source import parse_statements
from grader.submission.model import Submission

_MIN_SUBTREE_SIZE = 4  # nodes; smaller subtrees, such as `x[0]`, occur in every solution
_BUILTINS = frozenset(dir(builtins))
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
# Signatures come from the stub, and annotations are as easy to change as comments.
_IGNORED_FIELDS = {"ctx", "returns", "annotation", "type_params", "type_comment", "kind", "simple"}
_BLOCK_FIELDS = {"body", "orelse", "finalbody", "handlers", "cases"}


@dataclass
class Definition:
    """A top-level function, class or answer variable."""

    module: str
    node: ast.stmt
    fingerprints: list[tuple[int, ast.AST]] = field(default_factory=list)
    referenced_names: set[str] = field(default_factory=set)


def find_definitions(
    code: Submission, exercises: Sequence[Exercise], excluded_names: Collection[str]
) -> dict[str, list[Definition]]:
    """Map each exercise to its definition and helpers. A helper is listed once per chapter."""
    nodes: dict[str, dict[str, ast.stmt]] = defaultdict(dict)  # by name, then by module
    variables = {exercise.name for exercise in exercises if exercise.kind == "variable"}
    for module, file in sorted(code.files.items()):
        for node in parse_statements(file.text):
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name() | ast.Lambda()):
                    nodes[name][module] = node
                case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                    if name in variables:
                        nodes[name][module] = node
                case _ if isinstance(node, _DEFINITIONS):
                    nodes[node.name][module] = node
    definitions: dict[str, list[Definition]] = defaultdict(list)
    visited: set[tuple[str, str]] = set()
    for exercise in exercises:
        chapter = code.get_module(exercise)
        queue = [exercise.name] if exercise.name in nodes else []
        for name in queue:
            module = chapter if chapter in nodes[name] else min(nodes[name])
            definition = Definition(module, nodes[name][module])
            if name not in variables:  # correct values are equal without being copied
                with suppress(RecursionError):
                    _hash_subtree(definition.node, definition)
            definitions[exercise.name].append(definition)
            for helper in sorted(definition.referenced_names & nodes.keys()):
                if helper not in excluded_names and (chapter, helper) not in visited:
                    visited.add((chapter, helper))
                    queue.append(helper)
    return definitions


def collect_fingerprints(definitions: list[Definition]) -> set[int]:
    return {value for definition in definitions for value, _ in definition.fingerprints}


def _hash_subtree(node: ast.AST, definition: Definition) -> tuple[int, int]:
    """Return the hash and size of `node` without nested statements; add it to `definition`."""
    if isinstance(node, ast.Name):
        definition.referenced_names.add(node.id)
        return _hash_label(""), 1
    if isinstance(node, ast.Constant):
        if isinstance(node.value, str | bytes):
            return _hash_label("text"), 1
        # The hashes of None and Ellipsis depend on their addresses, which vary between runs.
        return hash(node.value) if isinstance(node.value, int | float | complex) else 0, 1
    if isinstance(node, _DEFINITIONS):
        for statement in node.body:
            _hash_subtree(statement, definition)
        return 0, 0
    child_hashes, size = [], 1
    for name in node._fields:
        value = None if name in _IGNORED_FIELDS else getattr(node, name)
        children = value if isinstance(value, list) else [value]
        for child in children:
            if isinstance(child, ast.AST) and not child._fields:  # an operator
                child_hashes.append(_hash_label(type(child).__name__))
            elif isinstance(child, ast.AST):
                child_hash, child_size = _hash_subtree(child, definition)
                if name not in _BLOCK_FIELDS or isinstance(node, ast.expr):
                    child_hashes.append(child_hash)
                    size += child_size
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Mult):
        child_hashes.sort()
    fingerprint = hash((_hash_label(_get_label(node, definition)), *child_hashes)) & 0xFFFFFFFF
    if size >= _MIN_SUBTREE_SIZE and hasattr(node, "lineno") and not isinstance(node, _IMPORTS):
        definition.fingerprints.append((fingerprint, node))
    return fingerprint, size


def _get_label(node: ast.AST, definition: Definition) -> str:
    """Return the identifier in `node` if an author cannot rename it, or else the node type."""
    match node:
        case ast.Attribute(value=ast.Name("self")):
            return "attribute"
        case ast.Attribute(attr=name):
            definition.referenced_names.add(name)
            return name
        case ast.Call(func=ast.Name(id=name)) if name in _BUILTINS:
            return name
        case ast.keyword(arg=str(name)):
            return name
        case ast.AnnAssign():
            return "Assign"
    return type(node).__name__


@lru_cache(maxsize=4096)
def _hash_label(label: str) -> int:
    return crc32(label.encode())
