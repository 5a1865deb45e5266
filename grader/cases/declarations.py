"""What a chapter's stub declares, as the names that a case imports from `exercises`."""

import ast
import dataclasses
import enum
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType, FunctionType, resolve_bases
from typing import Any, NoReturn

from grader.cases.context import get_context, is_case_running
from grader.cases.remote import VISIBLE_BASES, RemoteClass, RemoteObject, build_members
from grader.cases.remote_exceptions import create_exception_class
from grader.course.manifest import Chapter, Exercise
from grader.errors import InternalError
from grader.protocol.codec import Reference
from grader.protocol.operations import SPECIAL_METHODS
from grader.source import get_bound_names

__tracebackhide__ = True
_CLASS_DEFINITION = re.compile(r"^class |= [\w.]*(Enum|Flag|namedtuple|NamedTuple)\(", re.M)


class RemoteFunction:
    def __init__(self, exercise: Exercise) -> None:
        self._grader_exercise = exercise
        self.__name__ = self.__qualname__ = exercise.name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return get_context().executor.call_exercise(self._grader_exercise, args, kwargs)

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self._read_attribute("__doc__") if is_case_running() else None

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "pytestmark")) or not is_case_running():
            raise AttributeError(name)
        return self._read_attribute(name)

    def _read_attribute(self, name: str) -> Any:
        exercise = self._grader_exercise
        function = Reference("global", [exercise.chapter, exercise.name])
        return get_context().executor.apply_operation(exercise, "getattr", (function, name), {})


class VariablePlaceholder:
    """What importing an answer variable gives. While a case runs, the value takes its place."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise

    def reject_use(self, *_: Any) -> NoReturn:
        name = self.exercise.name
        raise InternalError(f"{name} is in the solution: only a running case can use it, by name.")

    __eq__ = __ne__ = __bool__ = __float__ = __iter__ = __str__ = reject_use
    __hash__ = object.__hash__


class Declarations:
    def __init__(self, chapter: Chapter) -> None:
        self.chapter = chapter
        self.classes: dict[str, type] = {}
        self.value_classes: tuple[str, ...] = ()
        self.object_classes: tuple[str, ...] = ()
        self.method_names: set[str] = set()
        self._constants: dict[str, Any] | None = None
        self._exercises = {exercise.name: exercise for exercise in chapter.exercises}
        for exercise in chapter.exercises:
            for source in chapter.list_dependents(exercise):  # only the worker can evaluate it
                for name in get_bound_names(ast.parse(source)):
                    self._exercises[name] = Exercise(name, chapter.id, (), "", source, 0)
        if _CLASS_DEFINITION.search(chapter.stub):
            self._load_classes()

    def get_member(self, name: str) -> Any:
        if name in self.classes:
            return self.classes[name]
        exercise = self._exercises.get(name)
        if exercise and exercise.kind == "function":
            return RemoteFunction(exercise)
        if exercise and is_case_running():
            return get_context().executor.read_variable(exercise)
        if exercise:
            return VariablePlaceholder(exercise)
        if name == "__all__":
            return [*self._exercises, *(n for n in self._load_header() if not n.startswith("_"))]
        if name.startswith("__") or name not in self._load_header():
            raise AttributeError(f"exercises.{self.chapter.id} has no attribute {name!r}")
        return self._load_header()[name]

    def _load_header(self) -> dict[str, Any]:
        if self._constants is None:
            self._constants = {"__name__": f"exercises.{self.chapter.id}"}
            exec(self.chapter.preamble, self._constants)
        return self._constants

    def _load_classes(self) -> None:
        namespace = dict(self._load_header())
        for name, value in namespace.items():
            if isinstance(value, type) and _is_record_class(value):
                self.classes[name] = value
                self.value_classes += (value.__name__,)
        for node in ast.parse(self.chapter.stub).body:
            if not isinstance(node, ast.ClassDef) or node.name in self.classes:
                continue
            exercise = self._exercises.get(node.name)
            bases = resolve_bases(tuple(eval(ast.unparse(base), namespace) for base in node.bases))
            if not any(issubclass(base, BaseException) for base in bases):
                provided = Exercise(node.name, self.chapter.id, (), "", "class", 0)
                namespace[node.name] = self._create_remote_class(node, bases, exercise or provided)
                self.object_classes += (node.name,)
            elif exercise:
                namespace[node.name] = create_exception_class(exercise, bases)
            self.classes[node.name] = namespace[node.name]

    def _create_remote_class(self, node: ast.ClassDef, all_bases: Any, exercise: Exercise) -> type:
        bases = [base for base in all_bases if isinstance(base, RemoteClass)]
        returns = {name: r for base in bases[::-1] for name, r in base._grader_returns.items()}
        for method in node.body:
            if isinstance(method, ast.FunctionDef):
                self.method_names.add(method.name)
                decorators = set(map(ast.unparse, method.decorator_list))
                is_property = not decorators.isdisjoint({"property", "cached_property"})
                if method.returns:
                    key = f".{method.name}" if is_property else method.name
                    returns[key] = ast.unparse(method.returns)
        members = build_members(SPECIAL_METHODS)
        members |= {"_grader_exercise": exercise, "_grader_returns": returns}
        libraries = tuple(base for base in all_bases if base.__module__.startswith(VISIBLE_BASES))
        if libraries:
            # isinstance() consults __class__ too. As real bases, their methods would run here.
            library_class = type(node.name, libraries, {})
            members["__class__"] = property(lambda _: library_class)
        return RemoteClass(node.name, tuple(bases) or (RemoteObject,), members)


get_declarations: Callable[[Chapter], Declarations] = cache(Declarations)


def _is_record_class(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) or issubclass(cls, enum.Enum) or hasattr(cls, "_fields")


def find_variables(function: Any) -> list[tuple[dict[str, Any], str]]:
    """Return the answer variables that `function` or its helpers use, as (namespace, name)."""
    function = getattr(function, "__func__", function)
    functions = [function] if isinstance(function, FunctionType) else []
    variables = []
    for user in functions:
        codes = [user.__code__]
        for code in codes:
            codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for name in dict.fromkeys(name for code in codes for name in code.co_names):
            value = user.__globals__.get(name)
            if type(value) is VariablePlaceholder:
                variables.append((user.__globals__, name))
            elif type(value) is FunctionType and value not in functions:
                functions += [value] if value.__module__.startswith("tests.") else []
    return variables


@contextmanager
def bind_variables(variables: list[tuple[dict[str, Any], str]]) -> Iterator[None]:
    """Replace each placeholder by the solution's value."""
    placeholders = [namespace[name] for namespace, name in variables]
    try:
        for (namespace, name), placeholder in zip(variables, placeholders, strict=True):
            namespace[name] = get_context().executor.read_variable(placeholder.exercise)
        yield
    finally:
        for (namespace, name), placeholder in zip(variables, placeholders, strict=True):
            namespace[name] = placeholder
