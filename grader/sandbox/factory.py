"""Create workers with the first confinement backend that passes the probe."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from grader.course.config import Course, Limits
from grader.errors import InputError
from grader.pool import Job, Output, map_parallel
from grader.sandbox.client import WorkerClient
from grader.sandbox.launcher import WorkerLauncher, get_launcher_class
from grader.sandbox.probe import CONFINEMENTS, list_backends, probe_confinement
from grader.submission.model import Submission

SANDBOX_HELP = (
    "Grade on Linux 5.13 or later, as root, or in the project's Dockerfile (`grader doctor` says "
    "more). For code that you trust, pass --unconfined."
)
_PANDAS_PLOT = re.compile(r"\.(plot|hist|boxplot)\b")


class WorkerFactory:
    def __init__(
        self,
        course: Course,
        confined: bool,
        denied_paths: Sequence[Path] = (),
        emulated: bool = False,
        process_count: int = 1,
    ) -> None:
        """With `emulated`, an unconfined worker raises where a confined one would."""
        self.course, self.denied_paths = course, [course.root, *denied_paths]
        self._untried_backends = list_backends() if confined else []
        self._backend = next(iter(self._untried_backends), "emulated" if emulated else "none")
        self._is_verified = not confined
        self.process_count, self._process_index = process_count, 0
        self._launchers: dict[tuple[int, tuple[str, ...]], WorkerLauncher] = {}
        for index in range(process_count):  # now, so that they load while the caller does
            self._get_launcher((), index)

    def verify_confinement(self) -> str:
        """Describe the backend in use. Raise if confinement is required and no backend works."""
        reasons: list[str] = []
        while not self._is_verified:
            if not self._untried_backends:
                raise InputError(
                    f"Student code cannot be confined here ({'; '.join(reasons)}). {SANDBOX_HELP}"
                )
            self._backend = self._untried_backends.pop(0)
            reason = probe_confinement(self._get_launcher((), 0), self.course, self.denied_paths)
            self._is_verified = reason is None
            if reason:
                reasons.append(f"{self._backend}: {reason}")
                self.close()
        return CONFINEMENTS.get(self._backend, "none")

    def create_client(self, submission: Submission, limits: Limits) -> WorkerClient:
        self.verify_confinement()
        files = submission.anonymize_paths().files  # `__file__` is then the same in every command
        # A large library gets a zygote of its own, so that forks without it stay cheap.
        # A case may pass in a value of a library that only the stub imports.
        headers = [chapter.header for chapter in self.course.chapters if chapter.id in files]
        source = "\n".join([*headers, *(file.text for file in files.values())])
        if "pandas" in source and _PANDAS_PLOT.search(source):
            source += "\nmatplotlib"
        preload = tuple(
            name
            for name in self.course.allowed_imports
            if name != "numpy" and name in source and re.search(rf"\b{name}\b", source)
        )
        launcher = self._get_launcher(preload, self._process_index)
        allowed_imports = self.course.allowed_imports
        return WorkerClient(launcher, files, allowed_imports, limits, submission.layout)

    def map_parallel(
        self,
        function: Callable[[Job], Output],
        jobs: Sequence[Job],
        process_count: int | None = None,
    ) -> Iterator[tuple[Job, Output]]:
        """Run `jobs` in up to `process_count` forked processes, each with its own zygotes."""
        process_count = min(process_count or self.process_count, len(jobs))
        if process_count > 1:
            for launcher in self._launchers.values():
                launcher.wait_until_ready()  # or each child would wait for the same message
        return map_parallel(
            function, jobs, process_count, partial(self._enter_child, process_count)
        )

    def close(self) -> None:
        """Stop the zygotes that this process has started."""
        for key, launcher in list(self._launchers.items()):
            if launcher.owner_pid == os.getpid():
                self._launchers.pop(key).close()

    @contextmanager
    def _enter_child(self, process_count: int, index: int) -> Iterator[None]:
        # A grader and its worker take turns. Unpinned, two pairs often queue for one core.
        if sys.platform == "linux" and len(cores := os.sched_getaffinity(0)) == process_count:
            os.sched_setaffinity(0, [sorted(cores)[index]])
        self.process_count, self._process_index = 1, index
        try:
            yield
        finally:
            self.close()

    def _get_launcher(self, preload: tuple[str, ...], process_index: int) -> WorkerLauncher:
        key = process_index, preload
        if key not in self._launchers:
            self._launchers[key] = get_launcher_class()(
                self.course.limits, self._backend, self.denied_paths, preload
            )
        return self._launchers[key]
