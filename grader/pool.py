"""A fork-based process pool."""

import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from grader.errors import InputError, InternalError
from grader.prctl import set_parent_death_signal

_CHILD_KILLED = "A grading process was killed. Run again to resume."
Job = TypeVar("Job")
Output = TypeVar("Output")


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_parallel(
    function: Callable[[Job], Output],
    jobs: Sequence[Job],
    process_count: int,
    enter_child: Callable[[int], AbstractContextManager[object]] = nullcontext,
    min_jobs_per_process: int = 1,
) -> Iterator[tuple[Job, Output]]:
    """Yield `(job, function(job))` in completion order. Each child runs in `enter_child(index)`.

    Unlike multiprocessing.Pool, it accepts closures, detects a dead child, and leaves no orphan
    processes when the parent is killed.
    """
    process_count = min(process_count, len(jobs) // min_jobs_per_process)
    if process_count < 2 or not _can_fork():
        yield from ((job, function(job)) for job in jobs)
        return
    context = multiprocessing.get_context("fork")
    next_index = context.Value("l", 0)
    readers: list[Connection] = []

    def take_index() -> int:
        with next_index.get_lock():
            next_index.value += 1
            return next_index.value - 1

    def run_jobs(writer: Connection, child_index: int) -> None:
        for reader in readers:
            reader.close()  # so that sending fails once the parent is gone
        _handle_termination(signal.default_int_handler)
        with suppress(KeyboardInterrupt, BrokenPipeError), enter_child(child_index):
            while (index := take_index()) < len(jobs):
                writer.send((index, _run_job(function, jobs[index])))
            writer.send(None)

    processes = []
    try:
        for child_index in range(process_count):
            reader, writer = context.Pipe(duplex=False)
            readers.append(reader)
            processes.append(context.Process(target=run_jobs, args=(writer, child_index)))
            processes[-1].start()
            writer.close()
        while readers:
            reader = readers[readers.index(wait(readers)[0])]  # type: ignore[arg-type]
            readers.remove(reader)
            try:
                message = reader.recv()
            except EOFError:
                raise InternalError(_CHILD_KILLED) from None
            if message:
                readers.append(reader)
                index, output = message
                if isinstance(output, Exception):
                    raise output
                yield jobs[index], output
    finally:
        if readers:
            for process in processes:
                process.terminate()
        for process in processes:
            process.join()


@contextmanager
def prepare_in_child(
    prepare: Callable[[], object], function: Callable[[Job], Output]
) -> Iterator[Callable[[Job], Output]]:
    """Run `prepare` in a child while the caller continues, and yield a proxy for `function` there.

    `prepare` may only save time, since without fork this yields `function` itself.
    """
    if not _can_fork():
        yield function
        return
    parent_end, child_end = multiprocessing.Pipe()

    def serve_jobs() -> None:
        _handle_termination(lambda *_: sys.exit())  # unwinds, so `prepare` leaves no lock file
        parent_end.close()
        with suppress(KeyboardInterrupt, EOFError, ConnectionError):
            with suppress(Exception):  # `function` reports the same error, if it matters
                prepare()
            while True:
                child_end.send(_run_job(function, child_end.recv()))

    def call_in_child(job: Job) -> Output:
        try:
            parent_end.send(job)
            output = parent_end.recv()
        except (EOFError, ConnectionError):
            raise InternalError(_CHILD_KILLED) from None
        if isinstance(output, Exception):
            raise output
        return output

    process = multiprocessing.get_context("fork").Process(target=serve_jobs)
    process.start()
    child_end.close()
    try:
        yield call_in_child
    finally:
        parent_end.close()
        process.terminate()
        process.join()


def _can_fork() -> bool:
    return "fork" in multiprocessing.get_all_start_methods()


def _handle_termination(handler: Callable[..., object]) -> None:
    """Run `handler` on SIGTERM, which this process also receives when its parent exits."""
    signal.signal(signal.SIGTERM, handler)
    set_parent_death_signal(signal.SIGTERM)


def _run_job(function: Callable[[Job], Output], job: Job) -> Output | Exception:
    """Return the output, or an exception that can be pickled."""
    try:
        return function(job)
    except (InputError, InternalError, OSError) as error:
        return error
    except Exception:
        return InternalError(traceback.format_exc())
