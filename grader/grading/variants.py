"""Derive wrong solutions from known mistakes: two at once, or one with another library call."""

import ast
from collections.abc import Callable
from functools import cache, partial
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from grader.course.mistakes import (
    Mistake,
    Solution,
    apply_changes,
    build_namespace,
    select_solution,
)
from grader.errors import InternalError

Substitution = dict[str, Callable[..., Any]]  # by the name of the numpy function or method


def _decompose_with_eig(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eig(matrix)
    return values.real, vectors.real


def _decompose_with_svd(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    vectors, values, _ = np.linalg.svd(matrix)
    return values, vectors


def _decompose_descending(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors[:, ::-1]


def _decompose_negated(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix)
    return values, -vectors


def _find_last(find_first: Callable[..., Any], values: Any, axis: int | None = None) -> Any:
    return np.size(values, axis) - 1 - find_first(np.flip(values, axis), axis)


def _sort_ties_reversed(values: Any, axis: int = -1, **options: Any) -> np.ndarray:
    return np.size(values, axis) - 1 - np.argsort(np.flip(values, axis), axis, kind="stable")


_SUBSTITUTIONS: list[Substitution] = [
    {"eigh": _decompose_with_eig},
    {"eigh": _decompose_with_svd},
    {"eigh": _decompose_descending},
    {"eigh": _decompose_negated},
    {"argmax": partial(_find_last, np.argmax), "argmin": partial(_find_last, np.argmin)},
    {"argsort": _sort_ties_reversed},
]


def list_substitutions(reference: str, exercise: str) -> list[Substitution]:
    """Return the substitutions for calls that `exercise` makes, directly or through helpers."""
    functions = _index_names(reference)
    used: set[str] = set()
    pending = {exercise}
    while pending:
        used |= pending
        pending = {name for caller in pending for name in functions.get(caller, ())} - used
    return [substitution for substitution in _SUBSTITUTIONS if used & substitution.keys()]


@cache
def _index_names(reference: str) -> dict[str, set[str]]:
    """Map each top-level function or class to the names and attributes that it mentions."""
    return {
        function.name: {getattr(n, "id", "") or getattr(n, "attr", "") for n in ast.walk(function)}
        for function in ast.parse(reference).body
        if isinstance(function, ast.FunctionDef | ast.ClassDef)
    }


def build_variant(reference: str, substitution: Substitution, mistake: Mistake) -> Solution:
    compile_source = partial(_compile_substituted, names=tuple(substitution))
    functions = {f"__{name}__": function for name, function in substitution.items()}
    namespace = build_namespace(mistake, reference, compile_source, functions)
    return select_solution(namespace, mistake.exercise)


@cache
def _compile_substituted(source: str, names: tuple[str, ...]) -> CodeType:
    """Rewrite both `np.NAME(x)` and `x.NAME()` as `__NAME__(x)`."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in names:
                if ast.unparse(owner) not in ("np", "np.linalg", "numpy", "numpy.linalg"):
                    node.args.insert(0, owner)
                node.func = ast.copy_location(ast.Name(f"__{name}__", ast.Load()), node.func)
    return compile(tree, "<variant>", "exec")


def combine_mistakes(reference: str, first: Mistake, second: Mistake) -> Solution | None:
    """Return a solution with both mistakes, or None if they cannot be combined."""
    if first.has_replacement or second.has_replacement:
        outer, inner = (first, second) if first.has_replacement else (second, first)
        return _wrap_mistake(reference, outer, inner)
    if first.change.keys() & second.change.keys():
        return None
    forward = Mistake(first.exercise, "", first.location, first.change | second.change)
    backward = Mistake(first.exercise, "", first.location, second.change | first.change)
    try:
        # The order matters only if one change rewrites the other's text.
        if apply_changes(forward, reference) != apply_changes(backward, reference):
            return None
        return select_solution(build_namespace(forward, reference), first.exercise)
    except (InternalError, SyntaxError):
        return None


def _wrap_mistake(reference: str, outer: Mistake, inner: Mistake) -> Solution | None:
    """Make `outer`, a function that calls the module `reference`, call `inner` instead."""
    function = outer.replacement
    if inner.has_replacement or not isinstance(function, FunctionType):
        return None
    if not {"reference", outer.exercise} <= set(function.__code__.co_names):
        return None
    module = SimpleNamespace(**build_namespace(inner, reference))
    namespace = function.__globals__ | {"reference": module}
    code, defaults = function.__code__, function.__defaults__
    wrapper = FunctionType(code, namespace, argdefs=defaults, closure=function.__closure__)
    return {outer.exercise: wrapper}
