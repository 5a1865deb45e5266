"""The kernel's side of %check and %hint: it records the cells that run, and displays replies.

Grading happens in another process (server.py), so the kernel's variables cannot affect it. The
kernel may lack the grader's dependencies, so this needs only IPython and the standard library.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.catalogs import STUDENT_LANGUAGE_FILE, activate_language
from grader.i18n import tr

_RESTART_FILES = ("release.json", "course.toml", STUDENT_LANGUAGE_FILE)
_session: "_Session | None" = None


def start_session(notebook_name: str) -> None:
    """Register the magics, and start the server. A second call keeps the recorded cells."""
    global _session
    from IPython import get_ipython

    shell = get_ipython()
    if _session is None:
        _session = _Session(shell)
        shell.events.register("pre_run_cell", _session.record_run)
        shell.register_magic_function(_session.check_exercises, magic_name="check")
        shell.register_magic_function(_session.reveal_hint, magic_name="hint")
    _session.start(notebook_name)


def get_file_version(path: Path) -> list[int]:
    """Return a value that changes whenever `path` is saved."""
    try:
        status = path.stat()
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_size]


class ServerProcess:
    def __init__(self, root: Path) -> None:
        self.root, self.versions = root, _read_course_versions(root)
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        launcher = root / "check.py"  # in a handout, it selects or creates the environment
        program = [str(launcher)] if launcher.is_file() else ["-P", "-m", "grader"]
        self.process = subprocess.Popen(
            [sys.executable, *program, "notebook", "--serve"],
            cwd=root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            start_new_session=True,  # interrupting another cell must not stop it
        )

    def is_current(self) -> bool:
        return self.process.poll() is None and self.versions == _read_course_versions(self.root)

    def send_request(self, request: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Yield each reply to `request`. If the server exits, the last one is its error output."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError):
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
        for line in self.process.stdout:
            reply = json.loads(line)
            yield reply
            if reply["is_final"]:
                return
        self.process.wait()
        self.log.seek(0)
        message = tr("The grader has stopped. Run this cell again to restart it.")
        yield {"text": f"{self.log.read().decode(errors='replace')[-4000:]}\n{message}"}

    def stop(self) -> None:
        if os.name != "nt":
            self.process.send_signal(signal.SIGINT)  # it then removes its workers and their files
        try:
            self.process.communicate(timeout=5)
        except subprocess.TimeoutExpired:
            self.process.kill()
        self.log.close()


class _Session:
    def __init__(self, shell: Any) -> None:
        self.shell, self.directory, self.notebook_name = shell, Path.cwd(), ""
        self.server: ServerProcess | None = None
        self.runs: list[dict[str, Any]] = []  # the cells that ran since the notebook was saved
        self.saved_version: list[int] = []

    def start(self, notebook_name: str) -> None:
        self.directory, self.notebook_name = Path.cwd(), notebook_name
        self._stop_server()
        self._display_replies("start", "")

    def record_run(self, info: Any) -> None:
        self._forget_saved_runs()
        request = self.shell.kernel.get_parent() if hasattr(self.shell, "kernel") else {}
        deleted_ids = request.get("metadata", {}).get("deletedCells") or []  # from JupyterLab
        cell_id = getattr(info, "cell_id", None)
        self.runs.append({"source": info.raw_cell, "cell_id": cell_id, "deleted_ids": deleted_ids})

    def check_exercises(self, line: str) -> None:
        """%check [NAME...]: run the public cases, by default of this notebook's exercises."""
        self._display_replies("check", line)

    def reveal_hint(self, line: str) -> None:
        """%hint NAME: show the next hint for an exercise."""
        self._display_replies("hint", line)

    def _find_notebook(self) -> Path:
        """Prefer the name that the editor reports, which is also right for a copy."""
        reported = [
            self.shell.user_ns.get("__vsc_ipynb_file__"),
            self.shell.user_ns.get("__session__"),
            os.environ.get("JPY_SESSION_NAME"),
        ]
        paths = [self.directory / Path(name).name for name in reported if isinstance(name, str)]
        existing = [path for path in paths if path.suffix == ".ipynb" and path.is_file()]
        return existing[0] if existing else self.directory / self.notebook_name

    def _forget_saved_runs(self) -> None:
        """A save includes every earlier edit and deletion, so the file supersedes those runs."""
        version = get_file_version(self._find_notebook())
        if version != self.saved_version:
            self.runs, self.saved_version = [], version

    def _display_replies(self, command: str, line: str) -> None:
        from IPython.display import display

        directories = (self.directory, *self.directory.parents)
        root = next((d for d in directories if (d / "course.toml").is_file()), None)
        if root is None:
            raise FileNotFoundError(f"{self.directory} is not inside your copy of the course.")
        if self.server is None or not self.server.is_current():
            self._stop_server()
            activate_language(root)
            self.server = ServerProcess(root)
        self._forget_saved_runs()
        names, notebook = line.partition("#")[0].split(), str(self._find_notebook())
        request = {"command": command, "names": names, "notebook": notebook, "runs": self.runs}
        handle = None
        if command == "start":  # the first start may install packages
            handle = display({"text/plain": tr("Starting the grader…")}, raw=True, display_id=True)
        try:
            for reply in self.server.send_request(request):
                bundle = {"text/plain": reply["text"]}
                if reply.get("html"):
                    bundle["text/html"] = reply["html"]
                if handle:
                    handle.update(bundle, raw=True)
                else:
                    handle = display(bundle, raw=True, display_id=True)
        except BaseException:
            self._stop_server()  # its unread reply would answer the next request
            raise

    def _stop_server(self) -> None:
        server, self.server = self.server, None
        if server:
            server.stop()


def _read_course_versions(root: Path) -> list[list[int]]:
    return [get_file_version(root / name) for name in _RESTART_FILES]
