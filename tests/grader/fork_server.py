"""Runs `grader` commands in forks of a process that has already imported the slow libraries.

As a script, it reads one JSON request from each line of stdin, and replies with the exit status.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from importlib import import_module
from pathlib import Path

TIMEOUT_SECONDS = 600
_PRELOADED_MODULES = (
    "pytest",
    "tqdm",
    "chardet",
    "openpyxl",
    "psutil",
    "grader.batch.pipeline",
    "grader.batch.overview",
    "grader.handout.build",
    "grader.localization.locator",
    "grader.pages.writer",
    "grader.reports.terminal",
    "grader.verify.run",
)


class ForkServer:
    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen([sys.executable, "-P", __file__], text=True, **pipes)
        self._lock = threading.Lock()

    def run_command(self, arguments, cwd):
        with self._lock, tempfile.TemporaryDirectory() as directory:
            paths = [f"{directory}/stdout", f"{directory}/stderr"]
            request = arguments, os.path.abspath(cwd), dict(os.environ), paths
            print(json.dumps(request), file=self._process.stdin, flush=True)
            status = int(self._process.stdout.readline())
            outputs = [Path(path).read_text("utf-8", "replace") for path in paths]
        return subprocess.CompletedProcess(arguments, status, *outputs)

    def close(self):
        self._process.communicate(timeout=TIMEOUT_SECONDS)


def exit_without_finalizing(status):
    """Freeing the preloaded modules would copy each of their pages."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def serve_requests():
    from grader import ONE_THREAD
    from grader.cli import build_parser, main
    from grader.reports.images import prepare_renderer

    os.environ.update(ONE_THREAD)  # numpy reads it on import
    for name in _PRELOADED_MODULES:
        import_module(name)
    prepare_renderer()
    build_parser()  # imports the module of each command
    template_module = runpy.run_path(str(Path(__file__).with_name("zygote_template.py")))
    template = template_module["install_template"]()
    gc.freeze()  # otherwise a collection in a fork would copy every page
    for line in sys.stdin:
        arguments, cwd, environment, paths = json.loads(line)
        if not (process_id := os.fork()):
            for descriptor, path in enumerate([os.devnull, *paths]):
                with open(path, "w+b") as file:
                    os.dup2(file.fileno(), descriptor)
            os.chdir(cwd)
            os.environ.clear()
            os.environ.update(environment)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            exit_without_finalizing(main(arguments))
        signal.signal(signal.SIGALRM, lambda *_, pid=process_id: os.kill(pid, signal.SIGKILL))
        signal.alarm(TIMEOUT_SECONDS)
        status = os.waitpid(process_id, 0)[1]
        signal.alarm(0)
        print(os.waitstatus_to_exitcode(status), flush=True)
    template.close()


if __name__ == "__main__":
    serve_requests()
