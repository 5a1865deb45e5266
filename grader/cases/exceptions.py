"""Rebuild a solution's exception with the class that the case knows it by."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from grader.cases.outcomes import Crashed
from grader.messages import Message

# Their exceptions control the run: a solution that raised SkipTest would lose no points.
_FRAMEWORK_PACKAGES = {"grader", "unittest", "pytest", "_pytest", "pluggy", "bdb", "tests"}


def find_library_class(qualified_name: str) -> type | None:
    """Look up "module:name" among the modules already loaded. Nothing is imported for it."""
    module_name, _, name = qualified_name.partition(":")
    module = sys.modules.get(module_name)
    cls = getattr(module, "__dict__", {}).get(name)
    if not isinstance(cls, type):
        return None
    packages = {str(base.__module__).partition(".")[0] for base in cls.__mro__}
    return cls if packages.isdisjoint(_FRAMEWORK_PACKAGES) else None


def rebuild_exception(
    class_names: list[str],
    text: str,
    state: tuple[Any, ...],
    message: Message,
    find_declared: Callable[[str], Any],
) -> BaseException:
    """`state` is the original's (args, attributes), or empty if they could not be sent."""
    cls: Any
    for depth, qualified_name in enumerate(class_names):
        cls = find_declared(qualified_name.partition(":")[2]) or find_library_class(qualified_name)
        if _is_catchable(cls, class_names[depth + 1 :]):
            break
    else:
        return Crashed(message)
    if issubclass(cls, MemoryError | BaseExceptionGroup):
        return Crashed(message)
    error = _create_instance(cls, *(state or ((text,), {})))
    try:
        is_faithful = not depth and isinstance(str(error), str)
    except Exception:  # its __str__ needs state that was not sent
        is_faithful = False
    if not is_faithful:
        name = class_names[0].partition(":")[2][:100].replace("\0", "")
        error = _create_instance(_create_subclass(name, cls), error.args, vars(error))
    vars(error).update(grader_text=text, grader_message=message)
    return error


def _create_instance(cls: Any, args: tuple[Any, ...], attributes: dict[str, Any]) -> Any:
    """`cls.__init__` has run in the worker, and may take other arguments than `args`."""
    error = cls.__new__(cls, *args)
    with suppress(Exception):  # built-in classes derive attributes such as errno from args
        next(base for base in cls.__mro__ if base.__module__ == "builtins").__init__(error, *args)
    for name, value in attributes.items():
        if not hasattr(cls, name) or name in getattr(cls, "__slots__", ()):
            setattr(error, name, value)
    return error


def get_recorded_text(error: BaseException) -> str:
    """`__str__` for a class whose own is in the worker."""
    return vars(error).get("grader_text") or Exception.__str__(error)


def _is_catchable(cls: Any, base_names: list[str]) -> bool:
    """Whether `cls` is an exception class whose built-in bases the original has too."""
    if not isinstance(cls, type) or not issubclass(cls, Exception):
        return False
    bases = [base for base in cls.__mro__[1:-1] if base.__module__ == "builtins"]
    return all(f"builtins:{base.__name__}" in base_names for base in bases)


@lru_cache(maxsize=256)
def _create_subclass(name: str, base: type) -> type:
    return type(name, (base,), {"__str__": get_recorded_text})
