"""Start and stop worker processes, one at a time: by fork where possible, else by spawn."""

import ctypes
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from grader import ONE_THREAD
from grader.course.config import Limits
from grader.errors import InternalError
from grader.protocol.channel import Channel
from grader.protocol.messages import ZygoteOptions
from grader.worker.scratch import clear_directory, get_scratch_directory, remove_tree

_SYSTEM_VARIABLES = ("SYSTEMROOT", "USERPROFILE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_FIXED_VARIABLES = ONE_THREAD | {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "Agg",
    "TZ": "UTC0",
    "LOGNAME": "student",  # getpass would otherwise read /etc/passwd
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's n_jobs then runs in one process
    "MALLOC_ARENA_MAX": "1",  # each thread's arena would take 64 MB of the memory limit
}
_ADDR_NO_RANDOMIZE, _QUERY_PERSONALITY = 0x40000, 0xFFFFFFFF
_ZYGOTE_EXITED = "The fork server for workers has exited unexpectedly."
_BOOTSTRAP = (
    "import sys; sys.path[:] = sys.argv[1:]; import grader; del sys.path[0]; "
    "from grader.worker.zygote import main; main()"
)


class SandboxUnavailableError(Exception):
    """This machine cannot apply the requested confinement backend."""


class WorkerLauncher:
    """Forks workers from a zygote, which starts in the background."""

    def __init__(
        self,
        limits: Limits,
        backend: str = "none",
        denied_paths: Sequence[Path] = (),
        preload: Sequence[str] = (),
    ) -> None:
        self.owner_pid = os.getpid()  # a forked process may use the launcher, but not close it
        self.runtime_directory = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        self.scratch_directory = get_scratch_directory(self.runtime_directory)
        os.makedirs(self.scratch_directory)
        self._options = ZygoteOptions(
            str(self.runtime_directory),
            limits.memory_mb << 20,
            int(limits.scratch_mb * 2**20),
            backend,
            [str(path.resolve()) for path in denied_paths],
            list(preload),
        )
        self._start_zygote()

    def _start_zygote(self) -> None:
        local_end, remote_end = socket.socketpair()
        self._control, self._is_ready = Channel(local_end), False
        with remote_end, _disable_address_randomization():
            self._options.control_fd = remote_end.fileno()
            self._start_process(pass_fds=[remote_end.fileno()])

    def _start_process(self, **popen_options: Any) -> None:
        inherited = (*_SYSTEM_VARIABLES, "PATH") if os.name == "nt" else _SYSTEM_VARIABLES
        environment = {name: os.environ[name] for name in inherited if name in os.environ}
        environment |= _FIXED_VARIABLES
        paths = [str(Path(__file__).parents[2]), *filter(os.path.isabs, sys.path)]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOTSTRAP, *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            cwd=self.runtime_directory,
            env=environment,
            start_new_session=True,
            **popen_options,
        )
        assert self._process.stdin
        with self._process.stdin as stdin:
            stdin.write(json.dumps(msgspec.to_builtins(self._options)).encode() + b"\n")

    def wait_until_ready(self) -> None:
        try:
            if not self._is_ready and (reason := self._control.receive()):
                raise SandboxUnavailableError(reason.decode())
        except EOFError:
            raise InternalError(_ZYGOTE_EXITED) from None
        self._is_ready = True

    def start_worker(self) -> tuple[socket.socket, int]:
        """Return a new worker's socket and process id."""
        self.wait_until_ready()
        local_end, remote_end = socket.socketpair()
        try:
            with remote_end:
                if sys.platform == "linux":  # the worker runs on the cores of its caller
                    os.sched_setaffinity(self._process.pid, os.sched_getaffinity(0))
                socket.send_fds(self._control.sock, [b"w"], [remote_end.fileno()])
                return local_end, int(self._control.receive())
        except (EOFError, OSError):
            raise InternalError(_ZYGOTE_EXITED) from None

    def stop_worker(self) -> int:
        """Kill the worker, clear its scratch directory, and return its exit status."""
        try:
            self._control.send(b"")
            status = int(self._control.receive())
        except EOFError:
            raise InternalError(_ZYGOTE_EXITED) from None
        clear_directory(self.scratch_directory)
        return status

    def close(self) -> None:
        # close() alone is not enough: forked processes may hold copies of this socket.
        with suppress(OSError):
            self._control.sock.shutdown(socket.SHUT_RDWR)
        self._process.wait()
        self._control.sock.close()
        remove_tree(self.runtime_directory)


class SpawnLauncher(WorkerLauncher):
    """Starts a new interpreter for each worker, where there is no fork. It cannot confine."""

    def _start_zygote(self) -> None:
        self._parent_socket: socket.socket | None = None

    def wait_until_ready(self) -> None:
        if self._options.backend not in ("none", "emulated"):
            raise SandboxUnavailableError("confinement requires Linux")

    def start_worker(self) -> tuple[socket.socket, int]:
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(120)
            self._options.port, self._options.token = server.getsockname()[1], os.urandom(16).hex()
            self._start_process()
            try:
                self._parent_socket, sock = server.accept()[0], server.accept()[0]
                handshakes = {Channel(end, 100).receive() for end in (self._parent_socket, sock)}
                [(token, pid)] = map(bytes.split, handshakes)
            except (TimeoutError, EOFError, ValueError):
                token = b""
        if token != self._options.token.encode():
            raise InternalError("The spawned worker did not connect.")
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # The worker reports its id, because on Windows a venv's python.exe is only a launcher.
        return sock, int(pid)

    def stop_worker(self) -> int:
        if self._parent_socket is None:
            return 0
        try:
            self._process.wait(0.05)  # a crashed worker has an exit status to report
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._parent_socket.close()
        self._parent_socket = None
        return self._process.wait()

    def close(self) -> None:
        self.stop_worker()
        remove_tree(self.runtime_directory)


@contextmanager
def _disable_address_randomization() -> Iterator[None]:
    """Fix the hashes of None and of types, and so the order of sets, in processes started here."""
    if sys.platform != "linux":
        yield
        return
    set_personality = ctypes.CDLL(None).personality
    previous = set_personality(ctypes.c_ulong(_QUERY_PERSONALITY))
    set_personality(previous | _ADDR_NO_RANDOMIZE)  # a container may refuse it
    try:
        yield
    finally:
        set_personality(previous)


def get_launcher_class() -> type[WorkerLauncher]:
    can_fork = hasattr(os, "fork") and os.environ.get("GRADER_WORKER") != "spawn"
    return WorkerLauncher if can_fork else SpawnLauncher
