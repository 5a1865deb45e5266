"""Solutions that no case should pass: constants, and objects that agree with every comparison."""

from collections.abc import Callable, Iterator
from typing import Any

from grader.cases.coerce import get_result_mode
from grader.cases.executor import CallRecord
from grader.cases.local import connect_reference
from grader.cases.outcomes import OperationLimitExceeded
from grader.course.manifest import Exercise
from grader.grading.grader import Grader
from grader.grading.runner import run_case
from grader.protocol.codec import decode_value, encode_value
from grader.protocol.operations import ARITHMETIC, ORDERINGS, SPECIAL_METHODS

_SPARE_CALLS = 100


def check_constants_fail(grader: Grader) -> Iterator[str]:
    """Try what a student could hard-code: the public answers, and obvious guesses."""
    for exercise in grader.selection.exercises:
        if exercise.has_fixed_answer:
            continue
        cases = grader.cases_by_exercise[exercise.name]
        calls = {case: grader.references.get_run(case).calls for case in cases}
        answers = {
            case: [call.answer for call in calls[case] if not call.raised and call.handle is None]
            for case in cases
        }
        public = [answer for case in answers if not case.hidden for answer in answers[case]]
        for case in (case for case in answers if case.hidden):
            guesses = public + list(filter(_is_guessable, answers[case][:1]))
            for constant in {encode_value(guess): guess for guess in guesses}.values():
                solution = create_constant_solution(exercise, constant, calls[case])
                connection = connect_reference(grader.course, **{exercise.name: solution})
                if run_case(case, grader.course, connection).status == "passed":
                    yield f"{case.id} is passed by always returning {constant!r:.80}"
                    break


def _is_guessable(answer: Any) -> bool:
    if isinstance(answer, int | float):
        return answer in (-1, 0, 0.5, 1, 2, 3)
    return answer is None or isinstance(answer, str | list | set | dict) and len(answer) == 0


def _create_call_counter(calls: list[CallRecord]) -> Callable[[], None]:
    """Return a function that ends the case well after the number of the reference's `calls`.

    A guess can be an endless iterator or chain, and the case's own limit takes seconds to reach.
    """
    budget = iter(range(2 * len(calls) + _SPARE_CALLS))

    def count_call() -> None:
        if next(budget, None) is None:
            raise OperationLimitExceeded("")

    return count_call


def create_constant_solution(exercise: Exercise, constant: Any, calls: list[CallRecord]) -> Any:
    """Return a function, or a class whose every member gives `constant`.

    A member returns the instance instead if it returned an object in the reference's `calls`.
    """

    count_call = _create_call_counter(calls)

    def get_instance(instance: Any, /, *_: Any, **__: Any) -> Any:
        count_call()
        return instance

    def get_constant(*_: Any, **__: Any) -> Any:
        return get_instance(constant)

    if exercise.kind == "function":
        return get_constant
    members: dict[str, Any] = {"__init__": lambda *_, **__: None}
    for call in calls:
        method = get_constant if call.handle is None else get_instance
        if call.operation in ("method", "getattr"):
            (_, name, *_), _ = decode_value(call.arguments, lambda reference: None)
            if not name.startswith("__"):
                members[name] = method if call.operation == "method" else property(method)
        elif call.operation in SPECIAL_METHODS:
            members[f"__{call.operation}__"] = method
    return type(exercise.name, (), members)


def check_always_equal_fails(grader: Grader) -> Iterator[str]:
    for exercise in grader.selection.exercises:
        if get_result_mode(exercise.returns) == "values":
            continue  # the annotation rejects any object
        for case in grader.cases_by_exercise[exercise.name]:
            cls = create_always_equal_class(exercise.name, grader.references.get_run(case).calls)
            solution = cls if exercise.kind == "class" else cls()
            connection = connect_reference(grader.course, **{exercise.name: solution})
            if case.weight and run_case(case, grader.course, connection).status == "passed":
                yield f"{case.id} is passed by an always-equal object: check a plain value too"


def create_always_equal_class(name: str, calls: list[CallRecord]) -> Any:
    """Its instances equal only each other, which the worker's own guard cannot detect."""
    count_call = _create_call_counter(calls)

    def create_instance(*_: Any, **__: Any) -> Any:
        count_call()
        return cls()

    def get_attribute(_: Any, attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        return create_instance()

    members: dict[str, Any] = {
        **{f"__{side}{name}__": create_instance for name in ARITHMETIC for side in ("", "r")},
        **{f"__{name}__": create_instance for name in ("call", "enter", "neg", "abs")},
        **{f"__{name}__": lambda *_: True for name in (*ORDERINGS, "contains", "exit")},
        **{f"__{name}__": lambda *_: 0 for name in ("sub", "rsub", "hash")},
        "__init__": lambda *_, **__: None,
        "__eq__": lambda _, other: isinstance(other, cls),
        "__getattr__": get_attribute,
    }
    cls: Any = type("AlwaysEqualClass", (type,), {"__getattr__": get_attribute})(name, (), members)
    return cls
