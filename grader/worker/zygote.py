"""The fork server that workers start from. It never holds a case or a submission."""

import gc
import json
import os
import signal
import socket
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from grader.messages import load_templates
from grader.protocol.channel import Channel
from grader.protocol.messages import ZygoteOptions
from grader.worker import emulation
from grader.worker.libraries import preload_libraries
from grader.worker.scratch import get_scratch_directory, remove_tree
from grader.worker.server import run_server
from grader.worker.state import prepare_interpreter
from grader.worker.warm_up import warm_up

if sys.platform == "linux":
    import resource


def main() -> None:
    options = ZygoteOptions(**json.loads(sys.stdin.readline()))
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
    load_templates()  # a confined worker cannot read the file
    preload_libraries(options.preload)
    if options.port:
        _run_spawned_worker(options)
    control = Channel(socket.socket(fileno=options.control_fd))
    try:
        try:
            confine = _prepare_confinement(options)
        except Exception as error:
            control.send(str(error).encode() or repr(error).encode())
            return
        prepare_interpreter()
        warm_up()
        gc.freeze()  # otherwise each worker's first collection would copy every page
        gc.set_threshold(20_000)
        control.send(b"")
        while fds := socket.recv_fds(control.sock, 1, 1)[1]:
            _fork_and_reap(control, fds[0], options, confine)
    except (EOFError, OSError):
        pass
    finally:
        remove_tree(Path(options.runtime_directory))
        os._exit(0)


def _prepare_confinement(options: ZygoteOptions) -> Callable[[], None]:
    if options.backend == "none":
        return lambda: None
    if options.backend == "emulated":
        return emulation.refuse_forbidden_operations
    from grader.worker.confinement import prepare_confinement

    denied_paths = list(map(Path, options.denied_paths))
    return prepare_confinement(options.backend, Path(options.runtime_directory), denied_paths)


def _fork_and_reap(
    control: Channel, fd: int, options: ZygoteOptions, confine: Callable[[], None]
) -> None:
    if not (pid := os.fork()):
        try:
            control.sock.close()
            os.setsid()
            _run_worker(socket.socket(fileno=fd), options, confine)
        finally:
            os._exit(1)
    os.close(fd)
    try:
        control.send(b"%d" % pid)
        control.receive()  # returns on a stop request, and raises if the grader has died
    finally:
        for kill in (os.kill, os.killpg):
            with suppress(OSError):
                kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    control.send(b"%d" % status)


def _run_spawned_worker(options: ZygoteOptions) -> NoReturn:
    import threading

    def exit_with_parent(exit_process: Callable[[int], None] = os._exit) -> None:
        with suppress(OSError):
            parent_socket.recv(1)
        exit_process(1)

    # Not stdin: on Windows, a thread that reads it blocks the loading of libraries.
    parent_socket, sock = (socket.create_connection(("127.0.0.1", options.port)) for _ in range(2))
    for connection in (parent_socket, sock):
        Channel(connection).send(f"{options.token} {os.getpid()}".encode())
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    prepare_interpreter()
    _run_worker(sock, options, _prepare_confinement(options))


def _run_worker(
    sock: socket.socket, options: ZygoteOptions, confine: Callable[[], None]
) -> NoReturn:
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
    trace_fd = os.open(os.path.join(options.runtime_directory, "trace"), flags, 0o600)
    null_fd = os.open(os.devnull, os.O_RDWR)
    for standard_fd in (0, 1, 2):
        os.dup2(null_fd, standard_fd)
    os.chdir(get_scratch_directory(options.runtime_directory))
    if sys.platform == "linux":
        _set_resource_limits(options)
        os.sched_getaffinity = lambda pid: {0}  # the real set depends on the command's --jobs
    confine()
    os.environ["HOME"] = os.environ["USERPROFILE"] = os.environ["TMPDIR"] = os.getcwd()
    run_server(sock, trace_fd)


def _set_resource_limits(options: ZygoteOptions) -> None:
    with open("/proc/self/statm", "rb") as statistics:
        mapped_bytes = int(statistics.read().split()[0]) * resource.getpagesize()
    for resource_id, limit in (
        (resource.RLIMIT_AS, mapped_bytes + options.memory_bytes),
        (resource.RLIMIT_FSIZE, options.scratch_bytes),
        (resource.RLIMIT_NOFILE, 32),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError):  # the machine's own limit is lower
            resource.setrlimit(resource_id, (limit, limit))
