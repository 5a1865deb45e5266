"""The worker's side of references: handles to its own objects, and stubs for the case's."""

import enum
import numbers
from collections.abc import Callable, Collection, Iterator, MappingView
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from grader.messages import build_message
from grader.protocol.codec import Reference, encode_value
from grader.protocol.messages import Call
from grader.protocol.operations import SPECIAL_METHODS
from grader.protocol.records import RECORD_KINDS, build_record, export_record
from grader.protocol.values import TYPES_BY_CLASS, find_builtin_class, is_autograd_tensor
from grader.worker.determinism import stabilize_hash

# Their subclasses and implementations can cross as the built-in type.
_VALUE_BASES = (np.ndarray, tuple, list, dict, set, frozenset, str, bytes, numbers.Number)


class ObjectTable:
    """Holds the objects of one case."""

    def __init__(
        self, find_global: Callable[[str, str], Any], call_back: Callable[..., Any]
    ) -> None:
        self.find_global, self.call_back = find_global, call_back
        self.call = Call("", "", b"")  # whose options apply to the values being converted
        self._objects: list[Any] = []
        self._handles: dict[int, int] = {}  # by address
        self._class_indices: dict[type, int] = {}
        self._stubs: dict[int, Any] = {}  # for the case's objects, by their handle
        self._stub_handles: dict[int, int] = {}

    def clear(self) -> None:
        if self._objects or self._stubs:
            for table in (self._handles, self._class_indices, self._stubs, self._stub_handles):
                table.clear()
            self._objects.clear()

    def has_handle(self, value: Any) -> bool:
        return id(value) in self._handles

    def encode_value(self, value: Any, mode: str) -> bytes:
        class_count = len(self._class_indices)
        try:
            return encode_value(value, partial(self._export_value, mode))
        except BaseException:
            while len(self._class_indices) > class_count:  # the grader never gets these
                self._class_indices.popitem()
            raise

    def encode_exception(self, error: BaseException) -> bytes:
        """Return the args and attributes of `error`, or its handle if a callback raised it."""
        if id(error) in self._stub_handles:
            return self.encode_value(error, "values")
        attributes = {name: v for name, v in vars(error).items() if name != "grader_message"}
        attributes |= {name: getattr(error, name) for name in getattr(error, "__slots__", ())}
        return self.encode_value([error.args, attributes], "values")

    def _export_value(self, mode: str, value: Any) -> Reference | None:
        cls = type(value)
        if id(value) in self._stub_handles:
            return Reference("callback", [self._stub_handles[id(value)]])
        if is_autograd_tensor(value) and mode != "values":
            role = "parameter" if cls.__name__ == "Parameter" else "leaf"
            state = (role, value.grad) if value.is_leaf else ("result", None)
            return Reference("tensor", [self._get_handle(value), value.detach(), *state])
        if id(value) in self._handles and mode == "objects":
            return self._export_object(value)
        if cls.__name__ in self.call.value_classes and (record := export_record(value)):
            return record
        if isinstance(value, type) and find_builtin_class(value.__name__) is value:
            return Reference("builtin", [value.__name__])
        is_declared = cls.__name__ in self.call.object_classes
        if mode != "objects" or not (is_declared or _has_own_methods(cls)):
            if not isinstance(value, enum.Enum) and (record := export_record(value)):
                return record
            if isinstance(value, (*_VALUE_BASES, MappingView, *TYPES_BY_CLASS)):
                return None
        if mode == "values" or mode == "containers" and isinstance(value, Iterator | Collection):
            return None
        return self._export_object(value)

    def _export_object(self, value: Any) -> Reference:
        cls = type(value)
        is_new_class = cls not in self._class_indices
        class_index = self._class_indices.setdefault(cls, len(self._class_indices))
        description = _describe_class(cls) if is_new_class else []
        return Reference("object", [self._get_handle(value), class_index, *description])

    def resolve_reference(self, reference: Reference) -> Any:
        kind, parts = reference
        if kind == "object":
            return self._objects[parts[0]]
        if kind == "global":
            return self.find_global(*parts)
        if kind == "builtin":
            return find_builtin_class(*parts)
        if kind in RECORD_KINDS:
            return build_record(reference, self._find_class)
        handle = parts[0]
        if handle not in self._stubs:
            create = self._create_exception if kind == "exception" else self._create_stub
            self._stubs[handle] = create(*parts)
            self._stub_handles[id(self._stubs[handle])] = handle
        return self._stubs[handle]

    def _get_handle(self, value: Any) -> int:
        if id(value) not in self._handles:
            self._handles[id(value)] = len(self._objects)
            self._objects.append(value)
        return self._handles[id(value)]

    def _find_class(self, name: str) -> Any:
        try:
            return self.find_global(self.call.module, name)
        except Exception:
            return None

    def _create_exception(self, handle: int, class_names: list[str], args: list[str]) -> Any:
        classes = (find_builtin_class(name) or self._find_class(name) for name in class_names)
        cls = next(cls for cls in classes if isinstance(cls, type))
        error: Any = cls.__new__(cls, *args)
        text = f"{class_names[0]}: {', '.join(args)}"[:500]
        error.args, error.grader_message = args, build_message("worker.callback_failed", text=text)
        return error

    def _create_stub(self, handle: int, name: str, methods: dict[str, int] | None = None) -> Any:
        """Return a function that calls the case's, or an object with such `methods`."""
        if methods is not None:
            stubs = {key: staticmethod(self._create_stub(h, key)) for key, h in methods.items()}
            return stabilize_hash(type(name, (), stubs))()

        def call_case_function(*args: Any, **kwargs: Any) -> Any:
            return self.call_back(handle, args, kwargs)

        call_case_function.__name__ = call_case_function.__qualname__ = name
        return call_case_function


def _has_own_methods(cls: type) -> bool:
    """Whether the solution's author wrote a method or a property in `cls` or a base."""
    for base in cls.__mro__:
        if base.__module__.startswith(("exercises.", "reference.", "mistake", "<run_path>")):
            for name, member in vars(base).items():
                function = getattr(member, "fget", None) or getattr(member, "__func__", member)
                is_written = (
                    isinstance(function, FunctionType)
                    and function.__globals__.get("__name__") == base.__module__
                    and not function.__code__.co_filename.startswith("<string")
                )
                if is_written and name != "__post_init__":
                    return True
    return False


def _describe_class(cls: type) -> list[Any]:
    bases = [f"{base.__module__}:{base.__name__}" for base in cls.__mro__[:-1]]
    members = {name: member for base in cls.__mro__[::-1] for name, member in vars(base).items()}
    methods = [name for name in members if isinstance(members[name], FunctionType)]
    special = [name for name in SPECIAL_METHODS if members.get(f"__{name}__")]
    is_value = issubclass(cls, _VALUE_BASES[:-1] + (int, float))
    return [bases, [name for name in methods if not name.startswith("_")], special, is_value]
