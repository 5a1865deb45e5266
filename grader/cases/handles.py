"""The case's side of references: handles to its callables, and proxies for a solution's objects."""

import io
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from types import FunctionType, GeneratorType
from typing import TYPE_CHECKING, Any

from grader.cases.declarations import Declarations, VariablePlaceholder
from grader.cases.exceptions import find_library_class
from grader.cases.remote import VISIBLE_BASES, Handle, RemoteClass, RemoteObject, build_members
from grader.course.manifest import Exercise
from grader.errors import InternalError
from grader.protocol.codec import Reference
from grader.protocol.records import RECORD_KINDS, build_record, export_record
from grader.protocol.values import find_builtin_class, is_autograd_tensor, require_type

if TYPE_CHECKING:
    from grader.cases.autograd import TensorBridge
    from grader.cases.executor import Executor

_MAX_CLASSES = 500  # in one case
_CALLABLE_SPECIAL_METHODS = ("__iter__", "__next__", "__enter__", "__exit__", "__len__")
_BUILTIN_BASES = {"builtins:generator": GeneratorType, "builtins:function": FunctionType}


class HandleTable:
    """Holds the references of one case."""

    def __init__(self, executor: "Executor", drains_iterators: bool) -> None:
        self.executor, self.drains_iterators = executor, drains_iterators
        self.bridge: TensorBridge | None = None
        self._exported: list[Any] = []
        self._exported_indices: dict[int, Reference] = {}  # by address
        self._proxies: dict[int, RemoteObject] = {}
        self._classes: dict[int, tuple[type, list[str], bool]] = {}

    def get_callable(self, handle: int) -> Callable[..., Any] | None:
        """Return what the worker may call: only a callable that the case has passed in."""
        target = self._exported[handle] if 0 <= handle < len(self._exported) else None
        return target if callable(target) else None

    def export_value(self, value: Any) -> Reference | None:
        if isinstance(value, RemoteObject):
            if value._grader_handle.executor is not self.executor:
                raise InternalError(f"{value!r} is from an earlier case, and has expired.")
            return Reference("object", [value._grader_handle.index])
        if isinstance(value, RemoteClass):
            return Reference("global", [value._grader_exercise.chapter, value.__name__])
        if isinstance(value, VariablePlaceholder):
            value.reject_use()
        if is_autograd_tensor(value):
            return self._get_bridge().export_tensor(value)
        if id(value) in self._exported_indices:
            return self._exported_indices[id(value)]
        if isinstance(value, type) and find_builtin_class(value.__name__) is value:
            return Reference("builtin", [value.__name__])
        if isinstance(value, type) and value.__module__.startswith("exercises."):
            return Reference("global", [value.__module__.partition(".")[2], value.__name__])
        if record := export_record(value):
            return record
        if isinstance(value, BaseException):
            classes = type(value).__mro__
            names = [c.__name__ for c in classes if c.__module__.startswith(("builtins", "exerc"))]
            return self._register("exception", value, names, [str(part) for part in value.args])
        if callable(value):
            return self._register("callback", value, str(getattr(value, "__name__", "function")))
        if not self._has_callable_methods(value):
            return None
        names = [name for name in dir(type(value)) if not name.startswith("_")]
        names += [name for name in _CALLABLE_SPECIAL_METHODS if hasattr(type(value), name)]
        methods = {}
        for name in names:
            if callable(getattr(type(value), name)):
                methods[name] = len(self._exported)
                self._exported.append(getattr(value, name))
        return self._register("callback", value, type(value).__name__, methods)

    def resolve_reference(
        self, reference: Reference, exercise: Exercise, declarations: Declarations
    ) -> Any:
        """`reference` is untrusted: any exception here makes the reply invalid."""
        kind, parts = reference
        if kind in RECORD_KINDS:
            declared = declarations.classes
            return build_record(reference, lambda name: declared.get(require_type(name, str)))
        if kind == "builtin":
            return find_builtin_class(*parts)
        if kind == "callback":
            return self._exported[parts[0]]
        if kind == "tensor":
            return self._get_bridge().import_tensor(*parts)
        if kind != "object":
            raise ValueError(f"unknown reference kind {kind!r}")
        index, class_index, *description = parts
        if description and len(self._classes) < _MAX_CLASSES:
            self._classes[class_index] = _create_proxy_class(declarations, *description)
        if require_type(index, int) not in self._proxies:
            cls, methods, is_value = self._classes[class_index]
            proxy: RemoteObject = object.__new__(cls)
            handle = Handle(index, self.executor, exercise, methods, is_value)
            object.__setattr__(proxy, "_grader_handle", handle)
            self._proxies[index] = proxy
        return self._proxies[index]

    def _get_bridge(self) -> "TensorBridge":
        if "torch" not in self.executor.course.allowed_imports:
            raise InternalError("Tensors need torch in allowed_imports of course.toml.")
        from grader.cases.autograd import TensorBridge

        self.bridge = self.bridge or TensorBridge(self.executor.apply_internal_operation)
        return self.bridge

    def _register(self, kind: str, value: Any, *description: Any) -> Reference:
        reference = Reference(kind, [len(self._exported), *description])
        self._exported_indices[id(value)] = reference
        self._exported.append(value)
        return reference

    def _has_callable_methods(self, value: Any) -> bool:
        """Whether `value` is a stream, an iterator, or an instance of a class in the cases."""
        if isinstance(value, io.IOBase):
            return True
        if isinstance(value, Iterator):
            return not self.drains_iterators
        return type(value).__module__.startswith("tests.") and not isinstance(value, Collection)


def _create_proxy_class(
    declarations: Declarations, bases: Any, methods: Any, special: Any, is_value: Any
) -> tuple[type, list[str], bool]:
    for strings in (bases, methods, special):
        for string in require_type(strings, list):
            require_type(string, str)
    names = [base.partition(":")[2] for base in bases]
    classes = (declarations.classes.get(name) for name in names)
    declared = next((cls for cls in classes if isinstance(cls, RemoteClass)), None)
    if declared and declared.__name__ == names[0]:
        return declared, methods, bool(is_value)
    libraries = (find_library_class(base) for base in bases if base.startswith(VISIBLE_BASES))
    library_base = _BUILTIN_BASES.get(bases[0]) or next(filter(None, libraries), None)
    cls = _derive_class(names[0][:100], declared, frozenset(special), library_base)
    return cls, methods, bool(is_value)


@lru_cache(maxsize=1000)
def _derive_class(name: str, declared: Any, special: frozenset[str], library_base: Any) -> type:
    members = build_members(special)
    if library_base:
        members["__class__"] = property(lambda self: library_base)
    return (
        type(declared)(name, (declared,), members)
        if declared
        else type(name, (RemoteObject,), members)
    )
