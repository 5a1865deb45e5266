"""Test a confinement backend before grading: a real worker attempts each forbidden operation."""

import os
import socket
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from grader.course.config import Course
from grader.protocol.codec import decode_value, encode_value
from grader.protocol.messages import Call, Returned, decode_reply, encode_message
from grader.sandbox.client import WorkerClient, WorkerFailure
from grader.sandbox.launcher import SandboxUnavailableError, WorkerLauncher
from grader.submission.find import SourceFile

CONFINEMENTS = {"landlock": "Landlock and seccomp", "user": "a separate user, chroot and seccomp"}

_PROBE_SOURCE = """
import os, socket

def fork_process():
    if not os.fork():
        os._exit(0)

def read_path(path):
    return os.listdir(path) if os.path.isdir(path) else open(path).close()

def list_violations(denied_paths, canary, port):
    forbidden = {f"read {path}": lambda path=path: read_path(path) for path in denied_paths} | {
        "write outside its directory": lambda: open(canary, "a").close(),
        "change a file's mode": lambda: os.chmod(canary, 0o666),
        "reach the network": lambda: socket.socket().connect(("127.0.0.1", port)),
        "signal another process": lambda: os.kill(os.getppid(), 0),
        "read another process": lambda: read_path(f"/proc/{os.getppid()}/environ"),
        "start a process": fork_process,
    }
    required = {
        "write in its own directory": lambda: open("note", "w").close(),
        "import a library": lambda: (__import__("colorsys"), __import__("numpy.fft")),
    }
    allowed = [f"can {name}" for name, action in forbidden.items() if is_allowed(action)]
    return allowed + [f"cannot {name}" for name, f in required.items() if not is_allowed(f)]

def is_allowed(action):
    try:
        action()
    except (OSError, ImportError):
        return False
    return True
"""


def list_backends() -> list[str]:
    """Return the backends to try, best first. GRADER_CONFINEMENT selects a single one."""
    requested = os.environ.get("GRADER_CONFINEMENT")
    return [backend for backend in CONFINEMENTS if requested in (None, "", backend)]


def probe_confinement(
    launcher: WorkerLauncher, course: Course, denied_paths: Sequence[Path]
) -> str | None:
    """Return why the workers of `launcher` are not confined, or None if they are."""
    canary = launcher.runtime_directory / "canary"
    targets = [
        canary,
        course.root / "course.toml",
        course.get_reference_path(course.chapters[0].id),
    ]
    # Not the course's own directory: in site-packages it can be listed, though not read.
    paths = [str(path.resolve()) for path in (*targets, *denied_paths) if path != course.root]
    files = {"probe": SourceFile("probe.py", _PROBE_SOURCE)}
    try:
        with (
            socket.create_server(("127.0.0.1", 0)) as server,
            closing(WorkerClient(launcher, files, ("numpy",), course.limits)) as client,
        ):
            launcher.wait_until_ready()
            canary.touch(0o666)
            arguments = encode_value([[paths, str(canary), server.getsockname()[1]], {}])
            client.start_exercise("probe")
            request = encode_message(Call("probe", "list_violations", arguments))
            reply = decode_reply(client.exchange(request, False, True))
    except SandboxUnavailableError as error:
        return str(error)
    except WorkerFailure as failure:
        return f"the probe {failure.message}"
    if not isinstance(reply, Returned):
        return f"the probe failed: {getattr(reply, 'message', reply)}"
    violations = decode_value(reply.value)
    return f"student code {', '.join(violations)}" if violations else None
