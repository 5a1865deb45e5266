"""The modules that a case gets when it imports `exercises`, `reference` or `tests`."""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.cases.declarations import get_declarations
from grader.cases.memo import memoize_reference
from grader.course.config import Course
from grader.course.manifest import Chapter
from grader.protocol.libraries import enable_libraries


def install_proxies(course: Course) -> None:
    enable_libraries(course.allowed_imports)
    for name in list(sys.modules):
        if name.partition(".")[0] in ("exercises", "reference", "tests"):
            del sys.modules[name]
    _create_package("tests", course.root / "tests")
    exercises, reference = _create_package("exercises"), _create_package("reference")
    for chapter in course.chapters:
        _create_lazy_module(exercises, chapter.id, partial(_get_exercise_member, chapter))
        if course.has_reference:
            path = course.get_reference_path(chapter.id)
            _create_lazy_module(reference, chapter.id, partial(_get_reference_member, path))


@cache
def load_reference(path: Path) -> dict[str, Any]:
    """Return the namespace of the reference at `path`, without memoization."""
    namespace = {"__name__": f"reference.{path.stem}", "__file__": str(path)}
    exec(compile(path.read_bytes(), path, "exec"), namespace)
    return namespace


def _create_package(name: str, directory: Path | None = None) -> ModuleType:
    package = sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
    package.__path__ = [str(directory)] if directory else []
    return package


def _create_lazy_module(package: ModuleType, name: str, get_member: Callable[[str], Any]) -> None:
    """Load on first use, so that chapters which do not run cost nothing."""
    module = ModuleType(f"{package.__name__}.{name}")
    module.__getattr__ = get_member  # type: ignore[method-assign]
    sys.modules[module.__name__] = module
    setattr(package, name, module)


def _get_exercise_member(chapter: Chapter, name: str) -> Any:
    if name.startswith("__") and name != "__all__":
        raise AttributeError(name)
    return get_declarations(chapter).get_member(name)


@cache
def _get_reference_member(path: Path, name: str) -> Any:
    if name.startswith("__") or name not in load_reference(path):
        raise AttributeError(f"reference.{path.stem} has no attribute {name!r}")
    member = load_reference(path)[name]
    return memoize_reference(member, name) if isinstance(member, FunctionType) else member
