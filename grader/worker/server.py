"""The worker's request loop. Nothing here is trusted: student code can replace it."""

import faulthandler
import os
import socket
import sys
from typing import NoReturn

from grader.messages import build_message
from grader.protocol import messages
from grader.protocol.channel import Channel
from grader.protocol.libraries import enable_libraries
from grader.protocol.messages import Call, Callback, CallbackResult, SourceLocation, encode_message
from grader.worker.determinism import seed_generators
from grader.worker.dispatcher import Dispatcher
from grader.worker.loader import Loader
from grader.worker.output import OutputCapture

_exit = os._exit
_environment_data = vars(os.environ)["_data"]  # compares without decoding every entry


class _Server:
    def __init__(self, channel: Channel, trace_fd: int) -> None:
        self.channel, self.trace_fd, self.scratch_directory = channel, trace_fd, os.getcwd()
        self.environment, self.environment_data = dict(os.environ), dict(_environment_data)
        setup = messages.decode_request(channel.receive())
        assert isinstance(setup, messages.Setup)
        self.answer_limit, self.output = setup.answer_limit, OutputCapture(setup.output_limit)
        self.loader = Loader(
            setup.files,
            setup.allowed_imports,
            setup.fatal_statements,
            self._record_location,
            setup.layout,
            self.scratch_directory,
        )
        enable_libraries(setup.allowed_imports)
        self.dispatcher = Dispatcher(self.loader, self._send_callback)

    def serve_requests(self) -> CallbackResult:
        """Return only to a callback that waits for its result."""
        while True:
            request = messages.decode_request(self.channel.receive())
            if type(request) is Call:
                self.channel.send(self._execute_call(request))
            elif type(request) is messages.StartCase:
                seed_generators()
                self.dispatcher.release_handles()
            elif type(request) is messages.Load:
                self.channel.send(encode_message(self._load_module(request.module)))
            elif type(request) is CallbackResult:
                return request

    def _load_module(self, module: str) -> messages.Loaded:
        self.dispatcher.release_handles()
        self.loader.reset()
        os.chdir(self.scratch_directory)
        os.chdir(self.loader.select_module(module))
        if _environment_data != self.environment_data:
            os.environ.clear()
            os.environ.update(self.environment)
        self.output.redirect_streams()
        self.loader.load_module(module)
        self.output.drain()
        skipped, self.loader.skipped = self.loader.skipped, []
        return messages.Loaded(skipped[: messages.MAX_LIST_LENGTH])

    def _execute_call(self, call: Call) -> bytes:
        reply = self.dispatcher.execute(call)
        reply.output, reply.error_output = self.output.drain()
        data = encode_message(reply)
        if len(data) > self.answer_limit:
            value = build_message("worker.huge_value", size=len(data), limit=self.answer_limit)
            message = build_message("worker.returned", name=call.name, value=value)
            return encode_message(messages.Rejected(message, (), reply.output))
        return data

    def _send_callback(self, callback: Callback) -> CallbackResult:
        self.channel.send(encode_message(callback))
        return self.serve_requests()

    def _record_location(self, location: SourceLocation | None) -> None:
        """The trace file's first line names the top-level statement that is running."""
        heading = f"{location.module}:{location.line}" if location else ""
        os.lseek(self.trace_fd, 0, os.SEEK_SET)
        os.write(self.trace_fd, heading.encode().ljust(100) + b"\n")


def run_server(sock: socket.socket, trace_fd: int) -> NoReturn:
    """Serve until the grader closes `sock`. A crash writes its stack to `trace_fd`."""

    def exit_with_trace(status: int = 0) -> NoReturn:
        faulthandler.dump_traceback(trace_fd, all_threads=False)
        _exit(status)

    try:
        os._exit = exit_with_trace
        sys.argv[:] = ["exercise"]
        sys.breakpointhook = lambda *_, **__: print(build_message("worker.breakpoint"))
        faulthandler.enable(trace_fd, all_threads=False)
        _Server(Channel(sock), trace_fd).serve_requests()
    finally:
        _exit(1)
