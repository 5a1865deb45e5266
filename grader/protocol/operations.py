"""The fixed list of operations that a case can apply to an object in a worker."""

import copy
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.protocol.figure_data import extract_figure

ARITHMETIC = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split()  # noqa: SIM905
ORDERINGS = ("lt", "le", "gt", "ge")


def _compare_equal(first: Any, second: Any) -> Any:
    """An object that also equals an unrelated one equals nothing."""
    result = first == second
    try:
        return False if result is True and (first == object()) is True else result
    except Exception:
        return result


def _convert_to_array(value: Any) -> np.ndarray:
    if (array := np.asarray(value)).dtype.kind == "O":
        raise TypeError(f"a {type(value).__name__} is not an array of numbers")
    return array


def _write_tensor(tensor: Any, data: Any, gradient: Any) -> None:
    tensor.data.copy_(data)
    tensor.grad = gradient


def _raise_exception(error: BaseException) -> None:
    raise error


def _call_method(target: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(target, name)(*args, **kwargs)


# A proxy forwards the special method "__<key>__" of each of these.
SPECIAL_METHODS: dict[str, Callable[..., Any]] = {
    **{f.__name__: f for f in (abs, bool, divmod, float, format, hash, int, iter, len, next)},
    **{f.__name__: f for f in (repr, reversed, round, str, complex, math.floor, math.ceil)},
    **{name: getattr(operator, name) for name in ("getitem", "setitem", "delitem", "contains")},
    **{name: getattr(operator, name) for name in ("neg", "pos", "invert", "index")},
    **{name: getattr(operator, f"__{name}__") for name in ARITHMETIC},
    **{f"i{name}": getattr(operator, f"__i{name}__") for name in ARITHMETIC},
    "call": lambda target, /, *args, **kwargs: target(*args, **kwargs),
    "enter": lambda target: type(target).__enter__(target),
    "exit": lambda target, error: type(target).__exit__(target, error and type(error), error, None),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "array": _convert_to_array,
}
OPERATIONS: dict[str, Callable[..., Any]] = {
    **SPECIAL_METHODS,
    **{name: getattr(operator, name) for name in ORDERINGS},
    **{f.__name__: f for f in (getattr, setattr, delattr, dir)},
    "eq": _compare_equal,
    "ne": operator.ne,
    "method": _call_method,
    "raise": _raise_exception,
    "figure": extract_figure,
    "backward": lambda tensor, gradient: tensor.backward(gradient, retain_graph=True),
    "track_tensor": lambda tensor: tensor.clone().requires_grad_(),
    "write_tensor": _write_tensor,
    "read_tensors": lambda tensors: [(tensor.detach(), tensor.grad) for tensor in tensors],
    "read": lambda value: value,  # of a variable
    "value": lambda value: value,  # of an instance of a plain type's subclass
}
