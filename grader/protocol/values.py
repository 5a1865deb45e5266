"""Types beyond plain data that cross by value. Each is split into simpler values and rebuilt.

A `build` function gets untrusted parts, so its time and memory must be bounded by their size.
"""

import builtins
import dataclasses
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import numpy.random
from numpy import ndarray

NATIVE_TYPES = {type(None), bool, int, float, str}  # which JSON represents as they are
MAX_RANGE_LENGTH = 1 << 20
_MAX_DECIMAL_EXPONENT = 4300


class ValueType(NamedTuple):
    tag: str
    split: Callable[[Any], list[Any]]
    build: Callable[..., Any]


TYPES_BY_CLASS: dict[type, ValueType] = {}
TYPES_BY_TAG: dict[str, ValueType] = {}


def register_type(
    cls: type, split: Callable[[Any], list[Any]], build: Callable[..., Any], tag: str = ""
) -> None:
    value_type = ValueType(tag or cls.__name__, split, build)
    TYPES_BY_CLASS[cls] = TYPES_BY_TAG[value_type.tag] = value_type


def require_type(value: Any, cls: type) -> Any:
    if type(value) is not cls:
        raise TypeError(f"expected {cls.__name__}, received {type(value).__name__}")
    return value


def _build_decimal(text: str) -> Decimal:
    value = Decimal(require_type(text, str))
    if len(text) > _MAX_DECIMAL_EXPONENT or abs(value.adjusted()) > _MAX_DECIMAL_EXPONENT:
        raise ValueError("the Decimal is too large")
    return value


def _build_range(*bounds: int) -> range:
    if len(value := range(*bounds)) > MAX_RANGE_LENGTH:
        raise ValueError("the range is too long")
    return value


def _build_object_array(shape: tuple[int, ...], items: list[Any]) -> ndarray:
    array = np.fromiter(require_type(items, list), object, len(items))
    return array.reshape(shape) if items else array


def _build_generator(state: dict[str, Any]) -> np.random.Generator:
    generator = np.random.Generator(np.random.PCG64(0))
    generator.bit_generator.state = state
    return generator


def find_builtin_class(name: str) -> type | None:
    """Return the built-in or numpy class called `name`."""
    cls = vars(builtins).get(name) or np.sctypeDict.get(name)
    return cls if isinstance(cls, type) else None


def _register_standard_types() -> None:
    register_type(complex, lambda z: [z.real, z.imag], complex)
    register_type(
        Fraction,
        lambda value: [int(value.numerator), int(value.denominator)],
        lambda *parts: Fraction(*(require_type(part, int) for part in parts)),
    )
    register_type(Decimal, lambda value: [str(value)], _build_decimal)
    for cls in (date, datetime, time):
        register_type(cls, lambda value: [value.isoformat()], cls.fromisoformat)
    register_type(timedelta, lambda span: [span.days, span.seconds, span.microseconds], timedelta)
    register_type(range, lambda value: [value.start, value.stop, value.step], _build_range)
    register_type(slice, lambda value: [value.start, value.stop, value.step], slice)
    register_type(type(...), lambda _: [], lambda: ...)
    register_type(
        bytearray, lambda data: [bytes(data)], lambda data: bytearray(require_type(data, bytes))
    )
    register_type(
        deque,
        lambda queue: [list(queue), queue.maxlen],
        lambda items, limit: deque(require_type(items, list), limit),
    )
    for mapping in (Counter, OrderedDict):
        register_type(
            mapping,
            lambda value: [dict(value)],
            lambda items, cls=mapping: cls(require_type(items, dict)),
        )
    register_type(np.random.Generator, lambda rng: [rng.bit_generator.state], _build_generator)
    register_type(np.generic, lambda value: [np.array([value])], lambda array: array[0], "scalar")
    register_type(ndarray, lambda array: [array.shape, array.ravel().tolist()], _build_object_array)


_register_standard_types()


def is_autograd_tensor(value: Any) -> bool:
    is_torch = str(type(value).__module__).startswith("torch")
    return is_torch and getattr(value, "requires_grad", False) is True


def is_mutable(value: Any) -> bool:
    """Whether `value` crosses by value, and a call can change it or its contents in place."""
    if type(value) in NATIVE_TYPES:
        return False
    if is_autograd_tensor(value):
        return False  # it is shared through a handle
    if type(value) is tuple:
        return any(map(is_mutable, value))
    return isinstance(value, tuple(IN_PLACE_UPDATES)) or dataclasses.is_dataclass(type(value))


def _replace_items(target: Any, source: Any) -> None:
    target.clear()
    (target.update if isinstance(target, dict | set) else target.extend)(source)


def _replace_elements(target: ndarray, source: ndarray) -> None:
    if target.flags.writeable:  # a read-only array is the reference's, and is shared between cases
        if target.shape != source.shape:
            target.resize(source.shape, refcheck=target.size != source.size)
        target[...] = source


def _replace_state(target: np.random.Generator, source: np.random.Generator) -> None:
    target.bit_generator.state = source.bit_generator.state


# For each mutable type, the function that gives `target` the contents of `source`.
IN_PLACE_UPDATES: dict[type, Callable[[Any, Any], None]] = {
    ndarray: _replace_elements,
    np.random.Generator: _replace_state,
    **dict.fromkeys([list, dict, set, deque, bytearray], _replace_items),
}
