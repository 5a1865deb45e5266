"""Record what a case does with the numbers in its answers, to repeat it on other numbers.

The case gets a `Symbol` for each float and each array. An operation on one becomes a step of the
trace. Whatever else the case learns, such as a shape or a truth value, is a guard: a replay goes on
only while each step gives the recorded `structure`. Any use that cannot be recorded aborts.
"""

import operator
import sys
import warnings
import weakref
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, NoReturn, TypeVar, cast

import numpy as np

__tracebackhide__ = True
MAX_STEPS = 400  # a longer trace is no faster than its case
_FLOATS = (float, np.float64)
_EXACT = (type(None), bool, int, str, bytes, np.bool_, np.int64, set, frozenset)
_IMMUTABLE = (type(None), int, float, str, bytes, np.number, np.bool_, slice, type(...), type)

Slots = list[Any]  # the value of each symbol
Getter = Callable[[Slots], Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])
active: "Tracer | None" = None


class UntraceableError(BaseException):
    """Not an Exception, so that the case's own handlers do not catch it."""


class Step(NamedTuple):
    function: Callable[..., Any]
    get_arguments: Getter  # returns (args, kwargs)
    structure: Any  # of the result


def split_value(value: Any, slots: Slots) -> Any:
    """Append the floats and arrays in `value` to `slots`, and return everything else about it."""
    cls = type(value)
    if cls is np.ndarray and not value.dtype.hasobject:
        slots.append(value)
        return value.shape, value.dtype
    if cls in _FLOATS:
        slots.append(value)
        return cls
    if cls is tuple or cls is list:
        return cls, [split_value(item, slots) for item in value]
    if cls is dict:
        return repr(list(value)), split_value(list(value.values()), slots)
    if cls in _EXACT:
        return cls, repr(value)  # 1 and True are equal, as are two sets in different orders
    raise TypeError(f"a trace cannot hold a {cls.__name__}")


class Tracer:
    def __init__(self) -> None:
        self.steps: list[Any] = []
        self.slots: Slots = []
        self.is_aborted = False
        self._symbols: list[weakref.ref[Symbol]] = []
        self._constants: list[tuple[np.ndarray, bytes]] = []  # with the contents that a step saw
        self._environment = _read_environment()

    def abort(self) -> NoReturn:
        self.is_aborted = True
        raise UntraceableError

    def apply(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call `function` on the symbols' values, as a step."""
        global active
        get_arguments = self.build_getter((args, kwargs))
        args, kwargs = get_arguments(self.slots)
        active = None  # a comparison that calls another one is still one step
        try:
            result = function(*args, **kwargs)
        except Exception:  # the case may catch it, and a replay could not follow
            self.abort()
        finally:
            active = self
        return self.add_step(lambda structure: Step(function, get_arguments, structure), result)

    def add_step(self, build_step: Callable[[Any], Any], result: Any) -> Any:
        """Append `build_step(structure of result)`, and return `result` with new symbols in it."""
        if len(self.steps) >= MAX_STEPS or _read_environment() != self._environment:
            self.abort()
        try:
            self.steps.append(build_step(split_value(result, [])))
        except (TypeError, ValueError):
            self.abort()
        return self._create_symbols(result)

    def build_getter(self, value: Any) -> Getter:
        """Return a function that rebuilds `value` from slots."""
        cls = type(value)
        if cls is Symbol:
            return operator.itemgetter(value._index)
        if not has_symbols(value):
            constant = self._freeze_constant(value)
            return lambda slots: constant
        if cls is dict:
            keys, get_values = list(value), self.build_getter(list(value.values()))
            return lambda slots: dict(zip(keys, get_values(slots), strict=True))
        getters = {i: self.build_getter(item) for i, item in enumerate(value) if has_symbols(item)}
        template = [None if i in getters else self._freeze_constant(v) for i, v in enumerate(value)]

        def get_sequence(slots: Slots) -> Any:
            items = template.copy()
            for index, get_item in getters.items():
                items[index] = get_item(slots)
            return cls(items)

        return get_sequence

    def is_complete(self) -> bool:
        """Call after the case. It must have changed no constant, and kept no symbol."""
        is_unchanged = all(array.tobytes() == contents for array, contents in self._constants)
        return is_unchanged and not self.is_aborted and all(s() is None for s in self._symbols)

    def _create_symbols(self, value: Any) -> Any:
        cls = type(value)
        if cls is tuple or cls is list:
            return cls(map(self._create_symbols, value))
        if cls is dict:
            return {key: self._create_symbols(item) for key, item in value.items()}
        if cls in _EXACT:
            return value
        symbol = Symbol(self, len(self.slots))
        self.slots.append(_create_read_only_view(value) if cls is np.ndarray else value)
        self._symbols.append(weakref.ref(symbol))
        return symbol

    def _freeze_constant(self, value: Any) -> Any:
        cls = type(value)
        if cls is np.ndarray and not value.dtype.hasobject:
            # A view, since a copy has other strides, which can change the rounding of a sum.
            self._constants.append((value, value.tobytes()))
            return _create_read_only_view(value)
        if cls in (tuple, list, set, frozenset):
            return cls(map(self._freeze_constant, value))
        if cls is dict:
            return {key: self._freeze_constant(item) for key, item in value.items()}
        if not isinstance(value, _IMMUTABLE):
            self.abort()
        return value


class Symbol:
    """A float or an array whose uses the tracer records."""

    __slots__ = ("_tracer", "_index", "__weakref__")
    _tracer: Tracer
    _index: int

    def __init__(self, tracer: Tracer, index: int) -> None:
        object.__setattr__(self, "_tracer", tracer)
        object.__setattr__(self, "_index", index)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # for isinstance
        return type(self._tracer.slots[self._index])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__array_"):  # numpy then tries __array__
            raise AttributeError(name)
        if callable(method := getattr(self.__class__, name, None)):
            return lambda *args, **kwargs: self._tracer.apply(method, self, *args, **kwargs)
        return self._tracer.apply(getattr, self, name)

    def __iter__(self) -> Any:
        return iter(self._tracer.apply(list, self))

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        """Integers, such as indices, become a guard. Floats would seldom pass one."""
        value = self._tracer.slots[self._index]
        if np.asarray(value).dtype.kind not in "biu":
            self._tracer.abort()
        self._tracer.apply(np.ndarray.tobytes, self)
        return np.array(value, dtype, copy=copy)

    def __array_function__(self, function: Any, _: Any, args: Any, kwargs: Any) -> Any:
        return self._tracer.apply(function, *args, **kwargs)

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        # `at` writes to read-only arrays. `power` may stand for `**`, which rounds differently.
        if method == "at" or ufunc is np.power:
            self._tracer.abort()
        return self._tracer.apply(getattr(ufunc, method), *args, **kwargs)


def _define_special_methods() -> None:
    def define_method(name: str, function: Callable[..., Any]) -> None:
        setattr(Symbol, f"__{name}__", lambda *args: args[0]._tracer.apply(function, *args))

    def reflect(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        return lambda right, left: function(left, right)

    for name in "add sub mul truediv floordiv mod pow matmul and or xor".split():  # noqa: SIM905
        define_method(name, getattr(operator, f"__{name}__"))
        if name != "add":
            define_method(f"r{name}", reflect(getattr(operator, f"__{name}__")))
        define_method(f"i{name}", getattr(operator, f"__i{name}__"))
    for name in "eq ne lt le gt ge neg abs invert getitem contains".split():  # noqa: SIM905
        define_method(name, getattr(operator, name))
    for function in (bool, len, int, round, format, str, repr):
        define_method(function.__name__, function)
    # From Python 3.12, sum() adds real floats more precisely than `__radd__` would.
    for name in "float hash setattr setitem reduce_ex radd".split():  # noqa: SIM905
        setattr(Symbol, f"__{name}__", lambda self, *_: self._tracer.abort())


_define_special_methods()


def traceable(comparison: _Function) -> _Function:
    """Make a pure function one step of a trace, whatever it does with its arguments."""

    @wraps(comparison)
    def call_comparison(*args: Any, **kwargs: Any) -> Any:
        if active and has_symbols((args, kwargs)):
            return active.apply(comparison, *args, **kwargs)
        return comparison(*args, **kwargs)

    return cast(_Function, call_comparison)


def has_symbols(value: Any) -> bool:
    cls = type(value)
    if cls is dict:
        return has_symbols(list(value.values()))
    return any(map(has_symbols, value)) if cls is tuple or cls is list else cls is Symbol


def _create_read_only_view(array: np.ndarray) -> np.ndarray:
    """A step that changes an array in place then raises, which aborts the tracer."""
    view = array.view()
    view.flags.writeable = False
    return view


def _read_environment() -> list[Any]:
    """Return the state that a step's outcome depends on, and that a replay does not set."""
    return [sys.stdout, sys.stderr, np.geterr(), *warnings.filters]
