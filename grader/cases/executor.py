"""Convert one case's calls to requests, and the replies to return values or exceptions."""

import sys
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from grader.cases.coerce import coerce_return_value, get_result_mode
from grader.cases.declarations import Declarations, get_declarations
from grader.cases.exceptions import rebuild_exception
from grader.cases.handles import HandleTable
from grader.cases.outcomes import (
    CaseAborted,
    Crashed,
    InvalidAnswerError,
    NotAttempted,
    OperationLimitExceeded,
)
from grader.cases.remote import RemoteObject
from grader.course.config import Course
from grader.course.manifest import Exercise
from grader.errors import InternalError
from grader.messages import build_message
from grader.protocol import messages
from grader.protocol.codec import LENGTH, CodecError, Reference, decode_value, encode_value
from grader.protocol.messages import Call, Callback, CallbackResult, CallResult, Effects, Trace
from grader.protocol.mutation import MutationLog
from grader.protocol.records import RECORD_KINDS
from grader.protocol.redaction import redact_text, sanitize_message
from grader.protocol.sharing import RESULT_INDEX, SharedValues
from grader.worker.dispatcher import CallbackHandler

__tracebackhide__ = True
# Limits of one case, since a solution's iterator or callbacks can drive it without end.
MAX_OPERATIONS = 50_000
MAX_OPERATION_BYTES = 256 << 20
MAX_NESTING = 50
_BYTES_PER_JSON_BYTE = 20  # once decoded


class Connection(Protocol):
    """The route to a solution: a worker, or this process."""

    def start_case(self) -> None: ...

    def send_call(self, call: Call, handle_callback: CallbackHandler) -> CallResult: ...

    def attach_traceback(self, error: BaseException) -> BaseException: ...


@dataclass
class CallRecord:
    exercise: Exercise
    arguments: bytes
    operation: str = ""
    answer: Any = None  # with a placeholder for each object, so that it outlives the case
    handle: int | None = None  # if the answer is an object
    raised: str | None = None  # the exception's class name


class Executor:
    def __init__(self, connection: Connection, course: Course, copies_arguments: bool) -> None:
        self.connection, self.course, self.copies_arguments = connection, course, copies_arguments
        self.calls: list[CallRecord] = []
        self.exceptions: list[BaseException] = []  # raised by the solution, not by the case
        self.abort: BaseException | None = None  # ends the case, even if something catches it
        self.trace: Trace = ()  # of the last call
        self.output, self.is_open = "", True
        self.mutations, self._handles = MutationLog(), HandleTable(self, copies_arguments)
        self._shared = SharedValues()
        self._streams = sys.stdout, sys.stderr
        self._exercise: Exercise | None = None
        self._active: list[Exercise] = []  # the calls in progress, outermost first
        self._operation_bytes = self._reference_count = 0
        connection.start_case()

    def close(self) -> None:
        """Expire the handles, and restore the arguments."""
        self.is_open = False
        self.mutations.undo_changes()

    def call_exercise(self, exercise: Exercise, args: Any, kwargs: Any) -> Any:
        return self.apply_operation(exercise, "", args, kwargs, exercise.returns)

    def read_variable(self, exercise: Exercise) -> Any:
        variable = Reference("global", [exercise.chapter, exercise.name])
        return self.apply_operation(exercise, "read", (variable,), {}, exercise.returns)

    def apply_internal_operation(self, operation: str, /, *args: Any) -> Any:
        """Apply one of the grader's own operations, on behalf of the exercise used last."""
        if self._exercise is None:
            raise InternalError(f"The {operation} operation needs an earlier call to an exercise.")
        return self.apply_operation(self._exercise, operation, args, {})

    def is_method_declared(self, exercise: Exercise, operation: str) -> bool:
        names = {f"__{operation}__", f"__r{operation}__", f"__{operation.removeprefix('i')}__"}
        return not names.isdisjoint(self._get_declarations(exercise).method_names)

    def apply_operation(
        self, exercise: Exercise, operation: str, args: Any, kwargs: Any, returns: str = ""
    ) -> Any:
        """Send a request, and convert its result to the annotation `returns`."""
        if not self.is_open:
            raise InternalError(f"An object from {exercise.name} is used after its case has ended.")
        if self.abort:
            raise self.abort
        self._exercise = exercise
        arguments = encode_value([args, kwargs], self._handles.export_value)
        if self._handles.bridge:
            self._handles.bridge.push_leaves()
        name = args[1] if operation in ("method", "getattr") else exercise.name
        mode = "values" if operation == "value" else get_result_mode(returns)
        declarations = self._get_declarations(exercise)
        classes = declarations.value_classes, declarations.object_classes
        # These return their operand, which must arrive by value and not as "the same argument".
        is_tracked = not self.copies_arguments and operation not in ("read", "value")
        call = Call(exercise.chapter, name, arguments, operation, mode, is_tracked, *classes)
        call.index = len(self.calls)
        if not self.copies_arguments and (changes := self._shared.collect_changes()):
            call.shared_changes = encode_value(changes, self._handles.export_value)
        record = CallRecord(exercise, arguments, operation)
        self.calls.append(record)
        self._active.append(exercise)
        self.trace = ()
        try:
            result = self._send_call(call, record, [*args, *kwargs.values()], returns)
        except BaseException as error:
            record.raised = type(error).__name__
            self.exceptions.append(error)
            if isinstance(error, CaseAborted):
                self.abort, self.trace = error, error.trace or self.trace
            raise
        finally:
            self._active.pop()
        if self._handles.bridge:
            self._handles.bridge.pull_leaves()
        return result

    def _send_call(self, call: Call, record: CallRecord, arguments: list[Any], returns: str) -> Any:
        if len(self._active) > MAX_NESTING:
            raise Crashed(build_message("case.deep_callbacks", name=call.name, limit=MAX_NESTING))
        if call.operation and len(self.calls) > MAX_OPERATIONS:
            name = record.exercise.name
            raise OperationLimitExceeded(
                build_message("case.many_operations", name=name, limit=MAX_OPERATIONS)
            )
        try:
            reply = self.connection.send_call(call, self._handle_callback)
            if self.abort:
                raise self.abort
            self._record_output(reply)
            if isinstance(reply, messages.Rejected):
                self.trace = reply.trace
                raise InvalidAnswerError(sanitize_message(reply.message))
            if isinstance(reply, messages.Raised):
                error = self._rebuild_exception(reply, call)
                self._apply_effects(reply.effects, arguments)
                self._share_values(reply.effects, call, [*arguments, None])
                raise self.connection.attach_traceback(error)
            reference_count = self._reference_count
            value = self._decode(reply.value, bool(call.operation), arguments)
            has_references = self._reference_count > reference_count
            self._apply_effects(reply.effects, arguments)
        except CodecError:
            cause = build_message("worker.protocol_violation")
            raise Crashed(build_message("case.aborted", name=call.name, cause=cause)) from None
        if call.operation == "read" and value is ...:
            raise NotAttempted(build_message("case.not_implemented", name=call.name))
        value = coerce_return_value(value, call.name, returns, record.exercise.same)
        self._share_values(reply.effects, call, [*arguments, value])
        record.answer = decode_value(reply.value, _summarize_reference) if has_references else value
        if isinstance(value, RemoteObject):
            record.handle = value._grader_handle.index
        return value

    def _get_declarations(self, exercise: Exercise) -> Declarations:
        return get_declarations(self.course.get_chapter(exercise.chapter))

    def _decode(self, data: bytes, is_metered: bool = True, arguments: Any = ()) -> Any:
        exercise = self._active[-1]
        if is_metered and len(data) >= LENGTH.size:
            json_bytes = min(LENGTH.unpack_from(data)[0], len(data))
            self._operation_bytes += len(data) + _BYTES_PER_JSON_BYTE * json_bytes
            if self._operation_bytes > MAX_OPERATION_BYTES:
                limit = MAX_OPERATION_BYTES >> 20
                raise Crashed(build_message("case.much_data", name=exercise.name, limit=limit))

        def resolve(reference: Reference) -> Any:
            self._reference_count += 1
            if reference.kind == "argument":
                return arguments[reference.parts[0]]
            declarations = self._get_declarations(exercise)
            return self._handles.resolve_reference(reference, exercise, declarations)

        return decode_value(data, resolve)

    def _apply_effects(self, effects: Effects | None, arguments: list[Any]) -> None:
        if not effects or self.copies_arguments:
            return
        apply_change = partial(self.mutations.apply_change, self._active[-1].name)
        try:
            if effects.changed_arguments:
                for index, value in self._decode(effects.changed_arguments).items():
                    apply_change(arguments[index], value)
            if effects.shared_changes:
                self._shared.apply_changes(self._decode(effects.shared_changes), apply_change)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise CodecError("invalid changed arguments") from None

    def _share_values(self, effects: Effects | None, call: Call, values: list[Any]) -> None:
        """`values` are the arguments of `call`, then its result."""
        if effects and not self.copies_arguments:
            for index in range(RESULT_INDEX, len(values)):
                if index in effects.retained_indices:
                    self._shared.add_value((call.index, index), values[index])

    def _rebuild_exception(self, reply: messages.Raised, call: Call) -> BaseException:
        self.trace, message = reply.trace, sanitize_message(reply.message)
        if "builtins:NotImplementedError" in reply.class_names:
            return NotAttempted(build_message("case.not_implemented", name=call.name))
        state: tuple[Any, ...] = ()
        match self._decode(reply.state) if reply.state else None:
            case Exception() as original:  # a callback raised it
                vars(original)["grader_message"] = message
                return original
            case [tuple(args), dict(attributes)]:
                state = args, {key: attributes[key] for key in attributes if type(key) is str}
        classes = self._get_declarations(self._active[-1]).classes
        text = redact_text(reply.text)
        try:
            return rebuild_exception(reply.class_names, text, state, message, classes.get)
        except Exception:
            return Crashed(message)

    def _record_output(self, reply: CallResult) -> None:
        if not reply.output and not reply.error_output:
            return
        texts = redact_text(reply.output), redact_text(reply.error_output)
        for text, stream, original in zip(
            texts, (sys.stdout, sys.stderr), self._streams, strict=True
        ):
            if stream is not original:  # the case is capturing it, as with capsys
                stream.write(text)
        self.output += "".join(texts)
        limit = self.course.limits.output_kb * 1000
        if len(self.output) > limit + 100:
            self.output = f"{self.output[: limit // 2]}\n[...]\n{self.output[-limit // 2 :]}"

    def _handle_callback(self, callback: Callback) -> CallbackResult:
        function = self._handles.get_callable(callback.handle)
        match self._decode(callback.arguments, is_metered=False):
            case [tuple(args), dict(kwargs)] if function:
                pass
            case _:
                raise CodecError("invalid callback")
        try:
            return CallbackResult(
                encode_value(function(*args, **kwargs), self._handles.export_value)
            )
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if not isinstance(error, Exception):  # raised again once the worker has unwound
                self.abort = error
            return CallbackResult(encode_value(error, self._handles.export_value), True)


def _summarize_reference(reference: Reference) -> Any:
    if reference.kind == "namedtuple":
        return tuple(reference.parts[1].values())
    return reference.parts[1] if reference.kind in RECORD_KINDS else f"<{reference.kind}>"
