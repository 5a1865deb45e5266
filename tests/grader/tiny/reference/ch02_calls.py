"""Functions and words."""

from collections.abc import Callable

from grader import exercise


@exercise(points=1)
def twice(f: Callable[[float], float], x: float) -> float:
    """Return f(f(x))."""
    return f(f(x))
