"""Run a solution in this process: a trusted one, or a student's own under a debugger."""

import io
import sys
import tempfile
from bdb import BdbQuit
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any

from grader.cases.outcomes import CaseAborted, InvalidAnswerError, NotAttempted
from grader.cases.proxies import load_reference
from grader.course.config import Course
from grader.course.manifest import Exercise
from grader.messages import build_message
from grader.protocol.messages import Call, CallResult
from grader.submission.find import Submission
from grader.worker.dispatcher import CallbackHandler, Dispatcher
from grader.worker.loader import Loader
from grader.worker.state import prepare_interpreter

__tracebackhide__ = True


def require_module(submission: Submission, module: str) -> None:
    if module in submission.files:
        return
    if module in submission.refused:
        raise InvalidAnswerError(submission.refused[module])
    raise NotAttempted(build_message("case.no_file", module=module))


class LocalConnection:
    """Values still pass through the codec, so that they arrive as they would from a worker."""

    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self._exception: BaseException | None = None
        self._dispatcher = Dispatcher(
            loader, lambda callback: self._handle_callback(callback), self._inspect_exception
        )

    def start_case(self) -> None:
        self._dispatcher.release_handles()

    def send_call(self, call: Call, handle_callback: CallbackHandler) -> CallResult:
        self._handle_callback = handle_callback
        return self._dispatcher.execute(call)

    def attach_traceback(self, error: BaseException) -> BaseException:
        original, self._exception = self._exception, None
        return error.with_traceback(original.__traceback__ if original else None)

    def _inspect_exception(self, error: BaseException) -> None:
        if isinstance(error, BdbQuit):
            raise KeyboardInterrupt from None
        if isinstance(error, KeyboardInterrupt | CaseAborted):
            raise error
        self._exception = error


class SubmissionConnection(LocalConnection):
    """Loads a submission as a worker does, but without limits, so that breakpoints work."""

    def __init__(self, submission: Submission, directory: Path, course: Course) -> None:
        files = {name: (f.path, f.text) for name, f in submission.files.items()}
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        loader = Loader(
            files,
            course.allowed_imports,
            layout=submission.layout,
            scratch_directory=self._scratch.name,
            source_directory=str(directory),
        )
        super().__init__(loader)
        self.submission, self._working_directory = submission, "."
        prepare_interpreter()

    def start_exercise(self, exercise: Exercise) -> None:
        self.loader.reset()
        working_directory = self.loader.select_module(self.submission.get_module(exercise))
        self._working_directory = working_directory if self.submission.data else "."

    def send_call(self, call: Call, handle_callback: CallbackHandler) -> CallResult:
        require_module(self.submission, self.loader.resolve_module(call.module, call.name))
        with chdir(self._working_directory):
            return super().send_call(call, handle_callback)


class _ReferenceLoader(Loader):
    def __init__(self, course: Course, replacements: dict[str, Callable[..., Any]]) -> None:
        super().__init__({}, ())
        self.course, self.replacements = course, replacements

    def find_global(self, module: str, name: str) -> Any:
        if name in self.replacements:
            return self.replacements[name]
        return load_reference(self.course.get_reference_path(module))[name]

    find_function = find_global


class _ReferenceConnection(LocalConnection):
    """Discards what a trusted solution prints, unless the case is capturing it."""

    def start_case(self) -> None:
        super().start_case()
        self._stdout = sys.stdout

    def send_call(self, call: Call, handle_callback: CallbackHandler) -> CallResult:
        with redirect_stdout(io.StringIO() if sys.stdout is self._stdout else sys.stdout):
            return super().send_call(call, handle_callback)


def connect_reference(course: Course, /, **replacements: Any) -> LocalConnection:
    """Connect to the reference, with `replacements` in place of some of its exercises."""
    return _ReferenceConnection(_ReferenceLoader(course, replacements))
