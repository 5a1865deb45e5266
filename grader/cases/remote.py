"""Proxies for a solution's objects and classes. Each operation on one is a request to the worker.

A comparison with a value of the case's own is never forwarded: an object that claims to equal
everything would pass it.
"""

import operator
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.cases.context import get_context, is_case_running
from grader.course.manifest import Exercise
from grader.protocol.operations import ARITHMETIC, ORDERINGS, SPECIAL_METHODS

if TYPE_CHECKING:
    from grader.cases.executor import Executor

__tracebackhide__ = True
# `actual - expected` is how assertAlmostEqual and pytest.approx compare.
_COMPARING_OPERATIONS = {"sub", "isub", "truediv", "itruediv", "xor", "ixor", "contains"}
_COMPARING_PACKAGES = {"unittest", "_pytest", "numpy", "grader", "statistics"}
_REPORTING_PACKAGES = {"unittest", "_pytest", "reprlib"}
# isinstance(proxy, cls) is true for these bases. A class that crosses by value must never be one.
VISIBLE_BASES = ("sklearn.", "torch.nn.modules.", "torch.optim.", "torch.utils.", "matplotlib.")
_FORWARDED_ATTRIBUTES = ("__name__", "__qualname__", "__wrapped__", "__dict__", "__sklearn")


@dataclass
class Handle:
    index: int
    executor: "Executor"
    exercise: Exercise  # whose call returned the object
    methods: list[str]
    is_value: bool  # a subclass of a plain type, such as list

    def apply(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        return self.executor.apply_operation(self.exercise, operation, args, kwargs)


class RemoteObject:
    __slots__ = ("_grader_handle",)
    __array_ufunc__ = None  # so that `array + proxy` calls __radd__
    _grader_handle: Handle
    _grader_returns: dict[str, str] = {}  # the annotations of the stub's methods and properties

    def __getattr__(self, name: str) -> Any:
        if _is_local_attribute(name):
            raise AttributeError(name)
        handle, returns = self._grader_handle, self._grader_returns.get(name, "")
        apply = partial(handle.executor.apply_operation, handle.exercise)
        if name not in handle.methods:
            return apply("getattr", (self, name), {}, self._grader_returns.get(f".{name}", ""))

        def call_method(*args: Any, **kwargs: Any) -> Any:
            return apply("method", (self, name, *args), kwargs, returns)

        return call_method

    def __setattr__(self, name: str, value: Any) -> None:
        self._grader_handle.apply("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._grader_handle.apply("delattr", self, name)

    def __dir__(self) -> Any:
        return self._grader_handle.apply("dir", self)

    def __repr__(self) -> str:
        if not self._grader_handle.executor.is_open:
            return f"<{type(self).__name__} object>"
        text = self._grader_handle.apply("repr", self)
        if str(sys._getframe(1).f_globals.get("__name__")).partition(".")[0] in _REPORTING_PACKAGES:
            self._grader_handle.executor.calls.pop()  # it explains a failure, and is no answer
        return text

    def __hash__(self) -> int:
        return self._grader_handle.apply("hash", self)

    def __eq__(self, other: Any) -> Any:
        return _compare("eq", self, other)

    def __ne__(self, other: Any) -> Any:
        return _compare("ne", self, other)


class RemoteClass(type):
    """The metaclass of a class that the course declares and the solution defines."""

    _grader_exercise: Exercise

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return get_context().executor.call_exercise(cls._grader_exercise, args, kwargs)

    def __getattr__(cls, name: str) -> Any:
        if _is_local_attribute(name) or not is_case_running():  # pytest inspects module globals
            raise AttributeError(name)
        executor = get_context().executor
        return executor.apply_operation(cls._grader_exercise, "getattr", (cls, name), {})

    def __setattr__(cls, name: str, value: Any) -> None:
        executor = get_context().executor
        executor.apply_operation(cls._grader_exercise, "setattr", (cls, name, value), {})


def build_members(special_names: Any) -> dict[str, Any]:
    """Return the namespace of a proxy class that forwards the special methods `special_names`."""
    names = {"bool", "str", "format", *special_names} & SPECIAL_METHODS.keys() - {"repr", "hash"}
    members: dict[str, Any] = {f"__{name}__": _forward_method(name) for name in names}
    members |= {f"__r{name}__": _forward_method(name, is_reflected=True) for name in ARITHMETIC}
    members |= {f"__{name}__": _forward_ordering(name) for name in ORDERINGS}
    members |= {f"__{name}__": method for name, method in _ADAPTERS.items() if name in names}
    documentation = property(lambda self: self._grader_handle.apply("getattr", self, "__doc__"))
    return members | {"__slots__": (), "__doc__": documentation}


def _is_local_attribute(name: str) -> bool:
    is_special = name.startswith("__") and not name.startswith(_FORWARDED_ATTRIBUTES)
    return is_special or name.startswith(("_grader", "_pytest", "pytestmark"))


def _compare(operation: str, proxy: RemoteObject, other: Any) -> Any:
    handle = proxy._grader_handle
    if isinstance(other, RemoteObject):
        return handle.apply(operation, proxy, other)
    if handle.is_value:
        value = handle.executor.apply_operation(handle.exercise, "value", (proxy,), {})
        return getattr(operator, operation)(value, other)
    return NotImplemented


def _forward_ordering(name: str) -> Callable[..., Any]:
    return lambda self, other: _compare(name, self, other)


def _forward_method(name: str, is_reflected: bool = False) -> Callable[..., Any]:
    def forward(self: RemoteObject, /, *args: Any, **kwargs: Any) -> Any:
        handle = self._grader_handle
        if name in _COMPARING_OPERATIONS and not isinstance(args[0], RemoteObject):
            caller = str(sys._getframe(1).f_globals.get("__name__")).partition(".")[0]
            is_declared = handle.executor.is_method_declared(handle.exercise, name)
            if name == "contains" and not is_declared:
                return any(item == args[0] for item in self)  # type: ignore[attr-defined]
            if name != "contains" and (not is_declared or caller in _COMPARING_PACKAGES):
                return NotImplemented
        operands = (*args, self) if is_reflected else (self, *args)
        returns = self._grader_returns.get(f"__{name}__", "")
        return handle.executor.apply_operation(handle.exercise, name, operands, kwargs, returns)

    return forward


def _exit_context(self: RemoteObject, _: Any, error: BaseException | None, __: Any) -> bool:
    if error and (isinstance(error, AssertionError) or not isinstance(error, Exception)):
        return False  # a solution must not be able to suppress the case's failure
    return bool(self._grader_handle.apply("exit", self, error))


def _convert_to_array(self: RemoteObject, dtype: Any = None, copy: Any = None) -> np.ndarray:
    handle = self._grader_handle
    array = handle.executor.apply_operation(handle.exercise, "array", (self,), {}, "ndarray")
    return np.asarray(array, dtype)


_ADAPTERS = {
    "exit": _exit_context,
    "array": _convert_to_array,
    "deepcopy": lambda self, memo: self._grader_handle.apply("deepcopy", self),
}
