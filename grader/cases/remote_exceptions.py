"""The class by which a case knows an exception class that the solution defines.

Only a real exception can be raised and caught, so this class is not a proxy. It is instantiated in
the worker, and the case gets a copy that reads its attributes from the original.
"""

from typing import Any

from grader.cases.context import get_context
from grader.cases.exceptions import get_recorded_text
from grader.course.manifest import Exercise

__tracebackhide__ = True


class _RemoteExceptionClass(type):
    _grader_exercise: Exercise

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        executor, exercise = get_context().executor, cls._grader_exercise
        original = executor.call_exercise(exercise, args, kwargs)
        try:
            executor.apply_operation(exercise, "raise", (original,), {})
        except Exception as error:
            if not isinstance(error, cls):
                raise
            state = {name: v for name, v in vars(error).items() if name.startswith("grader_")}
            error.__dict__ = state | {"_grader_original": original}
            return error.with_traceback(None)


def create_exception_class(exercise: Exercise, bases: tuple[type, ...]) -> type:
    members = {
        "__module__": f"exercises.{exercise.chapter}",
        "__str__": get_recorded_text,
        "__getattr__": _read_attribute,
        "_grader_exercise": exercise,
    }
    return _RemoteExceptionClass(exercise.name, bases, members)


def _read_attribute(error: BaseException, name: str) -> Any:
    original = vars(error).get("_grader_original")
    if name.startswith("_") or original is None or not original._grader_handle.executor.is_open:
        raise AttributeError(f"{type(error).__name__!r} object has no attribute {name!r}")
    return getattr(original, name)
