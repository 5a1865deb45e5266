"""Send one case's calls to a worker, and answer its callbacks."""

from collections.abc import Callable

from grader.cases.outcomes import OperationLimitExceeded
from grader.messages import build_message
from grader.protocol import messages
from grader.protocol.codec import CodecError
from grader.protocol.messages import Call, Callback, CallResult, decode_reply
from grader.worker.dispatcher import CallbackHandler

_MAX_CALLBACKS = 100_000  # in one case
_MAX_CALLBACK_BYTES = 4 << 20

Exchange = Callable[[bytes, bool], bytes]  # (request, continues_call) -> reply


class WorkerConnection:
    def __init__(self, exchange: Exchange) -> None:
        self.exchange = exchange
        self.is_out_of_sync = False  # the worker may still be inside an abandoned call
        self._depth = self._callback_count = 0

    def start_case(self) -> None:
        """`WorkerExecutor` announces the case, since a replayed one has no connection."""

    def send_call(self, call: Call, handle_callback: CallbackHandler) -> CallResult:
        self._depth += 1
        reply = None
        try:
            reply = decode_reply(self.exchange(messages.encode_message(call), self._depth > 1))
            while isinstance(reply, Callback) and len(reply.arguments) <= _MAX_CALLBACK_BYTES:
                self._callback_count += 1
                if self._callback_count > _MAX_CALLBACKS:
                    limit = _MAX_CALLBACKS
                    raise OperationLimitExceeded(
                        build_message("case.many_callbacks", name=call.name, limit=limit)
                    )
                reply = decode_reply(
                    self.exchange(messages.encode_message(handle_callback(reply)), True)
                )
            if isinstance(reply, Callback | messages.Loaded):
                raise CodecError(f"unexpected {type(reply).__name__}")
        except BaseException as error:
            # A call that was refused before it was sent leaves the worker idle.
            if reply is not None or isinstance(error, CodecError):
                self.is_out_of_sync = True
            raise
        finally:
            self._depth -= 1
        return reply

    def attach_traceback(self, error: BaseException) -> BaseException:
        return error
