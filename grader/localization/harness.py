"""The worker's side of the search: install candidates, and run them on recorded requests.

The evaluator sends this file to a worker as one more module of the submission, so that it shares
the worker's loader. Nothing that it returns is trusted.
"""

import math
import opcode
import os
import signal
import sys
import time
import traceback
import warnings
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from grader.messages import build_message
from grader.protocol.messages import Call, Raised, decode_request, encode_message
from grader.worker.determinism import seed_generators, stabilize_hash
from grader.worker.dispatcher import Dispatcher
from grader.worker.loader import Loader

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR
_SYSTEM_EVENTS = ("os.", "shutil.", "socket.", "subprocess.")
_READ_EVENTS = ("os.listdir", "os.scandir")
_CONTAINERS = (list, tuple, set, dict, str, range)
_ARRAY_OPERATIONS = 30  # Python operations that take as long as one on a small array
_MAX_REPLY_BYTES = 1 << 20
# Instead of an index into the distinct transcripts:
ABORTED, TIMED_OUT, NEEDS_CALLBACK = -1, -2, -3

_loader: Loader = globals()["__builtins__"].get("__grader_loader__")
_modules: list[ModuleType] = []  # of each definition
_definitions: list[CodeType] = []
_values: dict[str, Any] = {}
_scopes: dict[str, dict[str, Any]] = {}
_step_count = _step_limit = _operation_count = 0


class CandidateAborted(BaseException):
    """`args[0]` is ABORTED, TIMED_OUT or NEEDS_CALLBACK."""


def set_program(definitions: list[tuple[str, str]]) -> None:
    """Set the (module, source) of the definitions that a candidate replaces one of."""
    if not _modules:
        warnings.simplefilter("ignore")
        np.seterr(all="ignore")
        time.sleep = lambda _: None  # a delay would be repeated for every candidate
        _modules.extend(_loader.load_module(module) for module, _ in definitions)
        sys.addaudithook(_refuse_side_effects)
        if hasattr(signal, "SIGPROF"):
            signal.signal(signal.SIGPROF, _raise_timeout)
    for module in _modules:
        vars(module).update(_np=np, _math=math, print=lambda *_, **__: None)
        vars(module).update(
            _grader_step=_count_step, _grader_value=_record_value, _grader_scope=_record_scope
        )
    _definitions[:] = [_compile(index, source) for index, (_, source) in enumerate(definitions)]


def install_candidate(index: int, source: str, variant: int, step_limit: int) -> None:
    """Run every definition again, with `source` as number `index`. -1 replaces none."""
    global _step_count, _step_limit
    _step_count, _step_limit = 0, step_limit
    for number, (module, code) in enumerate(zip(_modules, _definitions, strict=True)):
        namespace, name = vars(module), code.co_names[-1]
        previous, namespace["_grader_variant"] = namespace.get(name), variant
        exec(_compile(index, source) if number == index else code, namespace)
        stabilize_hash(namespace[name])
        for other in _modules:  # which may have imported it
            if other is not module and vars(other).get(name, module) is previous:
                vars(other)[name] = namespace[name]


def get_step_count() -> int:
    return _step_count


def run_candidates(
    groups: list[tuple[int, str, int]],
    requests: list[bytes],
    step_limit: int,
    step_budget: int,
    timeout: float,
) -> tuple[list[int], list[tuple[bytes, ...]], int]:
    """Run each variant of each (definition index, source, variant count) on `requests`.

    Return an index for each variant, the distinct lists of replies, and the total step count.
    Stop early once that count exceeds `step_budget`.
    """
    calls = _decode_calls(requests)
    distinct: dict[tuple[bytes, ...], int] = {}
    indices, step_total = [], 0
    for index, source, variant_count in groups:
        for variant in range(variant_count):
            try:
                try:
                    _set_timer(timeout)
                    install_candidate(index, source, variant, step_limit)
                    replies = _execute_calls(calls)
                finally:
                    _set_timer(0)
                indices.append(distinct.setdefault(replies, len(distinct)))
            except CandidateAborted as abort:
                indices.append(abort.args[0])
            except Exception:  # the definition itself is invalid
                indices.append(ABORTED)
            # A timeout is charged a fixed amount, however far it got.
            step_total += step_budget + 1 if indices[-1] == TIMED_OUT else _step_count
            if step_total > step_budget and len(indices) > 1:
                return indices, list(distinct), step_total
    return indices, list(distinct), step_total


def take_profile() -> tuple[dict[str, Any], dict[str, dict[str, Any]], float]:
    """Return and clear what instrumented definitions have recorded: see `Profile`."""
    global _operation_count
    profile = dict(_values), dict(_scopes), _operation_count / max(_step_count, 1)
    _operation_count = 0
    _values.clear()
    _scopes.clear()
    return profile


def locate_exception(requests: list[bytes], step_limit: int) -> list[tuple[int, int]]:
    """Return the (definition index, row) of each frame of the last call's exception."""
    errors: list[BaseException] = []
    install_candidate(-1, "", 0, step_limit)
    dispatcher = Dispatcher(_loader, _refuse_callback, errors.append)
    for call in _decode_calls(requests):
        errors.clear()
        dispatcher.execute(call)
    frames = traceback.walk_tb(errors[0].__traceback__ if errors else None)
    rows = [(frame.f_code.co_filename, row) for frame, row in frames]
    return [(int(name[12:-1]), row) for name, row in rows if name.startswith("<definition ")][-6:]


def _decode_calls(requests: list[bytes]) -> list[Call]:
    return [call for call in map(decode_request, requests) if isinstance(call, Call)]


def _execute_calls(calls: list[Call]) -> tuple[bytes, ...]:
    seed_generators()
    dispatcher = Dispatcher(_loader, _refuse_callback, _reraise_accident)
    replies = []
    for call in calls:
        try:
            replies.append(encode_message(dispatcher.execute(call)))
        except (Exception, SystemExit) as error:
            replies.append(_encode_exception(type(error)))
    if sum(map(len, replies)) > _MAX_REPLY_BYTES:
        raise CandidateAborted(ABORTED)
    return tuple(replies)


def _encode_exception(error_class: type) -> bytes:
    """Omit the text and the trace, so that most failing candidates share one reply."""
    names = [f"{base.__module__}:{base.__name__}" for base in error_class.__mro__]
    return encode_message(Raised(names, "", build_message("worker.exited")))


@lru_cache(maxsize=2000)
def _compile(index: int, source: str) -> CodeType:
    return compile(source, f"<definition {index}>", "exec", dont_inherit=True)


def _count_step() -> bool:
    global _step_count
    _step_count += 1
    if _step_count > _step_limit:
        raise CandidateAborted(ABORTED)
    return True


def _describe_type(value: Any) -> tuple[str, tuple[int, ...]]:
    if isinstance(value, np.ndarray | np.generic | bool | int | float):
        kind = "i" if type(value) is int else np.asarray(value).dtype.kind
        return {"b": "bool", "i": "int", "u": "int"}.get(kind, "float"), getattr(value, "shape", ())
    for container in _CONTAINERS:
        if isinstance(value, container):
            return container.__name__, ()
    return "none" if value is None else "other", ()


def _record_value(key: str, value: Any) -> Any:
    global _operation_count
    if isinstance(value, np.ndarray):
        _operation_count += _ARRAY_OPERATIONS + value.size // 30
    else:
        _operation_count += 4 if isinstance(value, np.generic) else 1
    if key not in _values:
        _values[key] = _describe_type(value)
    return value


def _record_scope(key: str) -> None:
    if key not in _scopes:
        variables = sys._getframe(1).f_locals
        _scopes[key] = {name: _describe_type(value) for name, value in variables.items()}
        for name, owner in list(variables.items())[:1]:
            if name == "self":
                attributes = getattr(owner, "__dict__", {}).items()
                _scopes[key] |= {f"self.{field}": _describe_type(v) for field, v in attributes}


def _refuse_side_effects(event: str, arguments: tuple[Any, ...]) -> None:
    """`check` is not confined, and an edited program must not delete or write the wrong file."""
    is_write = event == "open" and arguments[2] & _WRITE_FLAGS
    if is_write or (event.startswith(_SYSTEM_EVENTS) and event not in _READ_EVENTS):
        raise PermissionError(f"{event} is not allowed during fault localisation")


def _set_timer(seconds: float) -> None:
    """Stop a single operation that explodes, such as `10 ** 10 ** 10`, which counts no steps."""
    if hasattr(signal, "SIGPROF"):
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _raise_timeout(*_: object) -> None:
    raise CandidateAborted(TIMED_OUT)


def _refuse_callback(callback: object) -> Any:
    raise CandidateAborted(NEEDS_CALLBACK)


def _reraise_accident(error: BaseException) -> None:
    """Only an exception from a `raise` statement gets a full reply, since a case may expect it."""
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    assert entry
    code = entry.tb_frame.f_code
    is_raise = code.co_code[entry.tb_lasti] == opcode.opmap["RAISE_VARARGS"]
    if not is_raise or not code.co_filename.startswith("<definition "):
        raise error
