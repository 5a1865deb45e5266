"""Execute call requests: in a worker, and in the grader's process for trusted solutions."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from grader.messages import build_message
from grader.protocol import messages
from grader.protocol.codec import CodecError, Reference, decode_value
from grader.protocol.messages import Call, Callback, CallbackResult, CallResult, SourceLocation
from grader.protocol.mutation import MutationLog
from grader.protocol.operations import OPERATIONS
from grader.protocol.records import take_snapshot
from grader.protocol.sharing import MAX_VALUE_BYTES, RESULT_INDEX, SharedValues, is_retained
from grader.protocol.values import is_mutable
from grader.worker.exceptions import describe_exception, get_exception_text
from grader.worker.explanation import explain_exception
from grader.worker.loader import FunctionNotFoundError, Loader
from grader.worker.objects import ObjectTable
from grader.worker.state import close_figures

CallbackHandler = Callable[[Callback], CallbackResult]
_MAX_TRACE_LENGTH = 6
_MAX_STATE_BYTES = 1 << 16


class Dispatcher:
    def __init__(
        self,
        loader: Loader,
        send_callback: CallbackHandler,
        on_exception: Callable[[BaseException], None] = lambda error: None,
    ) -> None:
        """`on_exception` sees each exception before it becomes a reply, and may re-raise it."""
        self.loader, self.send_callback, self.on_exception = loader, send_callback, on_exception
        self.objects = ObjectTable(loader.find_global, self._call_back)
        self._shared = SharedValues()

    def release_handles(self) -> None:
        """End a case: its objects and its figures."""
        close_figures()
        self.objects.clear()
        self._shared = SharedValues()

    def execute(self, call: Call) -> CallResult:
        outer_call, self.objects.call = self.objects.call, call
        try:
            return self._execute_call(call)
        except FunctionNotFoundError as error:
            module = self.loader.resolve_module(call.module, call.name)
            return messages.Rejected(error.message, (SourceLocation(module, error.line),))
        finally:
            self.objects.call = outer_call

    def _execute_call(self, call: Call) -> CallResult:
        if call.operation:
            function = OPERATIONS[call.operation]
        else:
            module = self.loader.resolve_module(call.module, call.name)
            function = self.loader.find_function(module, call.name)
        if call.shared_changes:
            changes = self._decode(call.shared_changes)
            self._shared.apply_changes(changes, partial(MutationLog().apply_change, call.name))
        args, kwargs = self._decode(call.arguments)
        # The arguments, then the result. Any other reference to one of them is the solution's.
        values, snapshots = [*args, *kwargs.values(), None], {}
        if call.tracks_arguments:
            snapshots = {i: take_snapshot(v) for i, v in enumerate(values) if is_mutable(v)}
        reply: messages.Returned | messages.Raised
        try:
            values[RESULT_INDEX] = function(*args, **kwargs)
            for index in snapshots:
                if values[RESULT_INDEX] is values[index]:
                    values[RESULT_INDEX] = Reference("argument", [index])
            try:
                data = self.objects.encode_value(values[RESULT_INDEX], call.result_mode)
            except CodecError as error:
                message = build_message("worker.returned", name=call.name, value=error.args[0])
                return messages.Rejected(message)
            reply = messages.Returned(data)
        except BaseException as error:  # a generator's body may run during encoding
            self.on_exception(error)
            reply, data, values[RESULT_INDEX] = self._describe_failure(error, call), b"", None
        if call.tracks_arguments:
            del args, kwargs
            reply.effects = self._collect_effects(call, values, snapshots, len(data))
        return reply

    def _collect_effects(
        self, call: Call, values: list[Any], snapshots: dict[int, bytes], result_bytes: int
    ) -> messages.Effects:
        effects, shared_changes = messages.Effects(), self._shared.collect_changes()
        sizes = {index: len(snapshot) for index, snapshot in snapshots.items()}
        if not self.objects.has_handle(values[RESULT_INDEX]) and is_mutable(values[RESULT_INDEX]):
            sizes[RESULT_INDEX] = result_bytes
        retained = [i for i in sizes if sizes[i] <= MAX_VALUE_BYTES and is_retained(values, i)]
        effects.retained_indices = retained[: messages.MAX_LIST_LENGTH]
        for index in effects.retained_indices:
            self._shared.add_value((call.index, index), values[index])
        changed = {i: values[i] for i in snapshots if take_snapshot(values[i]) != snapshots[i]}
        with suppress(CodecError):
            if changed:
                effects.changed_arguments = self.objects.encode_value(changed, "objects")
            if shared_changes:
                effects.shared_changes = self.objects.encode_value(shared_changes, "objects")
        return effects

    def _decode(self, data: bytes) -> Any:
        try:
            return decode_value(data, self.objects.resolve_reference)
        except CodecError as error:
            if isinstance(error.__context__, FunctionNotFoundError):
                raise error.__context__ from None
            raise

    def _describe_failure(self, error: BaseException, call: Call) -> messages.Raised:
        locations = []
        for frame, line in traceback.walk_tb(error.__traceback__):
            if module := self.loader.modules_by_path.get(frame.f_code.co_filename):
                locations.append(SourceLocation(module, line or 0))
        trace = tuple(dict.fromkeys(locations))[-_MAX_TRACE_LENGTH:]
        message = describe_exception(error)
        if isinstance(error, NotImplementedError):
            trace = ()  # so that all untouched stubs send equal replies
        elif type(error) is TypeError and not trace and call.operation in ("", "method"):
            message = build_message("worker.wrong_signature", name=call.name, cause=message)
        elif type(error) is NameError:
            statement = self.loader.find_failed_definition(error.name or "")
            if statement and statement.error:
                cause: Any = {"line": statement.describe_error_line(), "cause": statement.error}
                message = build_message("worker.skipped_name", error=message, **cause)
        else:
            message = explain_exception(error, message, self.loader)
        classes = type(error).__mro__[-messages.MAX_LIST_LENGTH :]
        class_names = [f"{base.__module__}:{base.__name__}" for base in classes]
        reply = messages.Raised(class_names, get_exception_text(error), message, trace)
        with suppress(Exception):
            state = self.objects.encode_exception(error)
            reply.state = state if len(state) <= _MAX_STATE_BYTES else b""
        return reply

    def _call_back(self, handle: int, args: Any, kwargs: Any) -> Any:
        arguments = self.objects.encode_value([args, kwargs], "objects")
        result = self.send_callback(Callback(handle, arguments))
        value = self._decode(result.value)
        if result.is_exception:
            raise value
        return value
