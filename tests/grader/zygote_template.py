"""Forks the zygotes of the fork server's commands from a process that has already imported numpy.

The template starts as a real zygote does, with the same environment.
"""

import io
import json
import os
import signal
import socket
import sys

from grader.protocol.channel import Channel, build_frame


def install_template():
    """Make each launcher of this process, and of its forks, request a zygote from the template."""
    import msgspec
    import psutil
    import pytest

    from grader.course.config import Limits
    from grader.sandbox import launcher

    start_template = f"import runpy; runpy.run_path({__file__!r})['serve_requests']()"
    bootstrap = launcher._BOOTSTRAP.removesuffix("main()") + start_template
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launcher, "_BOOTSTRAP", bootstrap)
        template = launcher.WorkerLauncher(Limits())

    def request_zygote(self):
        local_end, remote_end = socket.socketpair()
        self._control, self._is_ready = Channel(local_end), False
        with remote_end:
            request = msgspec.json.encode(self._options)
            socket.send_fds(template._control.sock, [request], [remote_end.fileno()])
        self._process = psutil.Process(int(self._control.receive()))

    launcher.WorkerLauncher._start_zygote = request_zygote
    return template


def serve_requests():
    from grader.worker import zygote
    from grader.worker.libraries import preload_libraries

    preload_libraries(["grader.worker.confinement", "pyseccomp", "py_landlock", "numpy.ma"])
    requests = socket.socket(fileno=json.loads(sys.stdin.readline())["control_fd"])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # leaves no zombie
    while (request := socket.recv_fds(requests, 1 << 16, 1))[1]:
        options = json.loads(request[0]) | {"control_fd": request[1][0]}
        if not os.fork():
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.setsid()
            os.chdir(options["runtime_directory"])
            os.write(options["control_fd"], build_frame(b"%d" % os.getpid()))
            sys.stdin = io.StringIO(json.dumps(options))
            zygote.main()
        os.close(options["control_fd"])
