"""Validate an answer against its exercise's return annotation, and convert it to that type."""

import ast
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from typing import Any, Literal

import numpy as np

from grader.cases.outcomes import InvalidAnswerError
from grader.cases.remote import RemoteObject
from grader.messages import Message, Text, build_message

Converter = Callable[[Any], Any]
_SEQUENCES = list | tuple | range | deque
_DICT_KEY = object()  # a path step that selects a dict's key instead of its value


class _CoercionError(Exception):
    def __init__(self, actual: Text, expected: Text) -> None:
        self.actual, self.expected = actual, expected
        self.path: list[Any] = []  # the subscripts that lead from the answer to the invalid value


@cache
def get_result_mode(annotation: str) -> Literal["values", "containers", "objects"]:
    """Return which results of a call with this return annotation may stay in the worker."""
    names = {name.rpartition(".")[2].lower() for name in re.findall(r"\w[\w.]*", annotation)}
    if not names or not names <= {*_SCALARS, *_CONTAINERS, "dict", "optional", "union"} - {"any"}:
        return "objects"
    is_bare = re.search(r"(?i)\b(list|tuple|set|frozenset|dict)\b(?!\[)", annotation)
    return "containers" if is_bare else "values"


def coerce_return_value(answer: Any, name: str, annotation: str, same: Any = "close") -> Any:
    if not annotation:
        return answer
    try:
        return _compile_annotation(annotation, same)(answer)
    except _CoercionError as error:
        if answer is None:
            raise InvalidAnswerError(build_message("answer.none", name=name)) from None
        location: Text = "answer"
        for step in error.path:
            if step is _DICT_KEY:
                location = build_message("answer.key", container=location)
            else:
                location = build_message("answer.item", container=location, index=f"{step!r:.40}")
        code = "answer.wrong_item_type" if error.path else "answer.wrong_type"
        types = {"actual": error.actual, "expected": error.expected}
        message = build_message(code, name=name, location=location, **types)
        raise InvalidAnswerError(message) from None


def describe_value(value: Any) -> Text:
    """Return a noun phrase for `value` that does not list its contents."""
    if isinstance(value, np.ndarray):
        return build_message("answer.shaped_array", shape=str(value.shape))
    if isinstance(value, list | tuple | set | frozenset | dict):
        return build_message("answer.sized_container", type=type(value).__name__, size=len(value))
    if isinstance(value, int) and value.bit_length() > 200:
        return Message("answer.huge_number")
    if isinstance(value, RemoteObject):
        return build_message("answer.object", type=type(value).__name__)
    return Message("answer.text") if isinstance(value, str | bytes) else repr(value)


@cache
def _compile_annotation(annotation: str, same: str | tuple[str, ...]) -> Converter:
    any_order = not {"set", "set_of_sets"}.isdisjoint([same] if isinstance(same, str) else same)

    def compile_node(node: ast.expr) -> Converter:
        arguments: list[ast.expr] = []
        match node:
            case ast.BinOp(left=left, right=right):
                return partial(_convert_union, [compile_node(left), compile_node(right)])
            case ast.Constant(value=str(text)):
                return _compile_annotation(text, same)
            case ast.Subscript(value=node, slice=inner):
                arguments = inner.elts if isinstance(inner, ast.Tuple) else [inner]
        name = ast.unparse(node).rpartition(".")[2].lower()  # typing.List is list
        if name not in ("optional", "union", "dict", *_CONTAINERS):
            return _SCALARS.get(name, _reject_none)
        converters = list(map(compile_node, arguments))
        if name == "optional":
            return partial(_convert_union, [*converters, _SCALARS["none"]])
        if name == "union":
            return partial(_convert_union, converters)
        if name == "tuple" and arguments and ast.unparse(arguments[-1]) != "...":
            return partial(_convert_fixed_tuple, converters)
        converters += [_SCALARS["any"], _SCALARS["any"]]  # the default type arguments
        if name == "dict":
            return partial(_convert_dict, converters[0], converters[1])
        accepts_sets = any_order or name in ("set", "frozenset")
        return partial(_convert_collection, _CONTAINERS[name], converters[0], accepts_sets)

    return compile_node(ast.parse(annotation, mode="eval").body)


def _reject_none(value: Any) -> Any:
    if value is None:
        raise _CoercionError("None", Message("answer.value"))
    return value


def _require_type(expected_type: Any, description: Text, value: Any) -> Any:
    if not isinstance(value, expected_type):
        raise _CoercionError(describe_value(value), description)
    return value


def is_tensor(value: Any) -> bool:
    return type(value).__module__ in ("torch", "torch.nn.parameter") and hasattr(value, "detach")


def simplify_number(value: Any) -> Any:
    """Convert a numpy scalar, a Fraction or a Decimal to a built-in number."""
    if isinstance(value, np.generic) or is_tensor(value) and not value.ndim:
        return value.item()
    if type(value) in (Fraction, Decimal):
        with suppress(ArithmeticError, ValueError):
            return int(value) if value == int(value) else float(value)
    return value


def _convert_float(value: Any) -> float:
    if type(value) is float:
        return value
    value = simplify_number(value)
    if isinstance(value, complex) and abs(value.imag) <= 1e-9 * max(1, abs(value.real)):
        return value.real
    if isinstance(value, float) or (isinstance(value, int) and value.bit_length() < 1000):
        return float(value)
    raise _CoercionError(describe_value(value), Message("answer.number"))


def _convert_int(value: Any) -> int:
    if type(value) is int:
        return value
    value = simplify_number(value)
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise _CoercionError(describe_value(value), Message("answer.integer"))


def _convert_bool(value: Any) -> bool:
    value = simplify_number(value)
    if isinstance(value, int | float) and value in (0, 1):
        return bool(value)
    raise _CoercionError(describe_value(value), Message("answer.boolean"))


def _convert_array(value: Any) -> np.ndarray:
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return value
    value = simplify_number(value)
    _require_type(np.ndarray | _SEQUENCES | int | float, Message("answer.array"), value)
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":
            array = np.asarray(_simplify_items(array.tolist()))
    except ValueError:
        raise _CoercionError(Message("answer.ragged_rows"), Message("answer.array")) from None
    # np.linalg.eig returns complex numbers whose imaginary parts are only rounding error.
    if array.dtype.kind == "c" and np.all(abs(array.imag) <= 1e-9 * np.fmax(1, abs(array.real))):
        return array.real
    if array.dtype.kind == "O":
        raise _CoercionError(Message("answer.non_numeric_list"), Message("answer.array"))
    return array


def _simplify_items(value: Any) -> Any:
    return list(map(_simplify_items, value)) if type(value) is list else simplify_number(value)


def _convert_item(converter: Converter, item: Any, step: Any) -> Any:
    try:
        return converter(item)
    except _CoercionError as error:
        error.path.insert(0, step)
        raise


def _list_items(value: Any) -> list[Any] | None:
    if isinstance(value, np.ndarray):
        return value.tolist() if value.ndim == 1 else list(value)
    is_iterator = isinstance(value, RemoteObject) and isinstance(value, Iterator)
    return list(value) if is_iterator or isinstance(value, _SEQUENCES) else None


def _convert_fixed_tuple(converters: list[Converter], value: Any) -> tuple[Any, ...]:
    items = _list_items(value)
    if items is None or len(items) != len(converters):
        raise _CoercionError(describe_value(value), describe_value(tuple(converters)))
    return tuple(map(_convert_item, converters, items, range(len(items))))


def _convert_collection(container: type, member: Converter, accepts_sets: bool, value: Any) -> Any:
    is_unordered = accepts_sets and isinstance(value, set | frozenset)
    items = sorted(value, key=repr) if is_unordered else _list_items(value)
    converted = None
    if items is not None:
        with suppress(TypeError):  # an unhashable member of a set
            converted = container(map(partial(_convert_item, member), items, range(len(items))))
            if len(converted) == len(items):
                return converted
    actual = describe_value(value)
    if converted is not None:
        actual = build_message("answer.with_duplicates", container=actual)
    raise _CoercionError(actual, build_message("answer.container", type=container.__name__))


def _convert_dict(key: Converter, member: Converter, value: Any) -> dict[Any, Any]:
    _require_type(dict, build_message("answer.container", type="dict"), value)
    return {_convert_item(key, k, _DICT_KEY): _convert_item(member, v, k) for k, v in value.items()}


def _convert_union(converters: list[Converter], value: Any) -> Any:
    """Prefer the alternative that keeps the type of `value`, then the first that accepts it."""
    results, errors = [], []
    for converter in converters:
        try:
            results.append(converter(value))
        except _CoercionError as error:
            errors.append(error)
    if results:
        return next((result for result in results if type(result) is type(value)), results[0])
    expected = errors[0].expected
    for other in errors[1:]:
        expected = build_message("answer.either", first=expected, second=other.expected)
    raise next((e for e in errors if e.path), _CoercionError(errors[0].actual, expected))


_CONTAINERS = {container.__name__: container for container in (list, tuple, set, frozenset)}
_SCALARS: dict[str, Converter] = {
    "ndarray": _convert_array,
    "float": _convert_float,
    "int": _convert_int,
    "bool": _convert_bool,
    "str": partial(_require_type, str, Message("answer.text")),
    "none": partial(_require_type, type(None), "None"),
    "any": lambda value: value,
}
