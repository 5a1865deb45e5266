"""Time a warm %check of one exercise, from the kernel's request to each reply."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from grader.notebooks.kernel import ServerProcess

RUN_COUNT = 7
IDLE_SECONDS = 1  # between requests, as while a student edits
SOURCE = "def gaussian_mle(X):\n    return X.mean(0), {} * np.atleast_2d(np.cov(X.T, bias=True))"


def measure_request(server: ServerProcess, command: str, source: str) -> tuple[float, float]:
    """Return the seconds until the first reply and until the last."""
    notebook = str(server.root / "exercises" / "ch02_bayes.ipynb")
    request = {"command": command, "names": ["gaussian_mle"], "notebook": notebook}
    start = time.perf_counter()
    replies = server.send_request(request | {"runs": [{"source": source}]})
    seconds = [time.perf_counter() - start for _ in replies]
    time.sleep(IDLE_SECONDS)
    return seconds[0], seconds[-1]


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory, "handout")
        commands = [["-m", "grader", "handout", root], [root / "check.py", "notebook", "02"]]
        for arguments in commands:
            command = [sys.executable, *arguments]
            subprocess.run(command, cwd=Path(__file__).parents[1], check=True, capture_output=True)
        server = ServerProcess(root)
        print(f"first cell: {measure_request(server, 'start', '')[0]:.2f} s")
        # Each source differs, so that no figure or suspect line is cached.
        factors = {"right": "{0} / {0}", "wrong": "{0}"}
        for label, factor in factors.items():
            sources = [SOURCE.format(factor.format(2 + run)) for run in range(RUN_COUNT)]
            times = [measure_request(server, "check", source) for source in sources]
            first, last = map(statistics.median, zip(*times, strict=True))
            print(f"{label} answer: verdict {first:.2f} s, with suspect lines {last:.2f} s")
        server.stop()


if __name__ == "__main__":
    main()
