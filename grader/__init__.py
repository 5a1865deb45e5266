"""An auto-grader for Python courses. This module exports the public API."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from grader.cases import expect, plot
    from grader.cases.context import case_rng
    from grader.cases.memo import memoize
    from grader.course.mistakes import mistake
    from grader.grading.session import open_grader

__all__ = ["case_rng", "exercise", "expect", "memoize", "mistake", "open_grader", "plot"]
__version__ = "2.0.0"

# BLAS threads make floating-point sums machine-dependent, and do not survive a fork.
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}

_MODULES = {
    "case_rng": "cases.context",
    "memoize": "cases.memo",
    "mistake": "course.mistakes",
    "open_grader": "grading.session",
}

Function = TypeVar("Function", bound=Callable[..., Any])
_Value = TypeVar("_Value")


def exercise(
    points: float,
    same: str | tuple[str, ...] = "close",
    choice: bool = False,
    tolerance: float = 1e-6,
) -> Callable[[_Value], _Value]:
    """Mark a function, a class or a variable's value. The manifest reads this from the source."""
    return lambda definition: definition


def __getattr__(name: str) -> Any:
    # Imported lazily, so that `grader --help` and the worker import nothing heavy.
    if name in ("expect", "plot"):
        return import_module(f"grader.cases.{name}")
    if name in _MODULES:
        return getattr(import_module(f"grader.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'grader' has no attribute {name!r}")
