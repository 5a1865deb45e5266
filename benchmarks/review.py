"""Time the review app while four markers work: python benchmarks/review.py [--students N]...

The class repeats three solutions, so `grader batch` grades only those. Each marker opens the next
unmarked submission, prefetches the following one as the browser does, and saves a mark.
"""

import argparse
import html
import http.client
import io
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from PIL import Image, ImageDraw

from grader.batch.decisions import open_decisions
from grader.batch.store import load_batch
from grader.decisions.records import Attribution, Key
from grader.marking.kinds import MARK, Mark

TINY_COURSE = Path(__file__).resolve().parents[1] / "tests/grader/tiny"
GRADER = sys.executable, "-m", "grader"
MARKER_COUNT, TARGET_MILLISECONDS = 4, 100
QUESTION = """
[written.proof]
title = "A proof"
points = 2
rubric = [{ id = "first", text = "Step 1", points = 1 }, { text = "Step 2", points = 1 }]
"""
SOLUTIONS = [f"def mean(X):\n    return X.{call}\n" for call in ("mean(0)", "sum(0)", "mean(1)")]
NEXT, WITH_IMAGES, SAVE = "next submission", "with its page images", "saving a mark"
PREFETCH = "converting a PDF (prefetched)"


def build_batch(directory: Path, student_count: int) -> Path:
    """Grade a class whose students each hand in a two-page PDF, and mark every second one."""
    course = shutil.copytree(TINY_COURSE, directory / "course")
    with (course / "course.toml").open("a") as settings:
        settings.write(QUESTION)
    page, pdf = Image.new("1", (1240, 1754), 1), io.BytesIO()
    text = "Set the derivative of the squared error to zero, and solve for the mean.\n" * 40
    ImageDraw.Draw(page).text((100, 100), text, font_size=30)
    page.save(pdf, "PDF", save_all=True, append_images=[page])
    for index in range(student_count):
        (upload := directory / "uploads" / str(2027000 + index)).mkdir(parents=True)
        (upload / "ch01_basics.py").write_text(SOLUTIONS[index % len(SOLUTIONS)])
        (upload / "proof.pdf").write_bytes(pdf.getvalue())
    options = "--only=mean", "--only=proof", "--out=../results"
    subprocess.run(
        [*GRADER, "batch", "../uploads", *options],
        cwd=course,
        check=True,
        stdout=subprocess.DEVNULL,
    )
    batch = load_batch(directory / "results")
    with open_decisions(batch) as store, store.transaction():
        for row in batch.record.rows[::2]:
            attribution = Attribution("earlier", "app", basis=row.upload_checksum)
            store.record_decision(Key(MARK, row.student, "proof"), Mark(("first",)), attribution, 0)
    return batch.root


class Browser:
    def __init__(self, link: str) -> None:
        url = urlsplit(link)
        self._address, self._cookie = url.netloc, ""
        self.fetch_url(f"/?{url.query}")

    def fetch_url(
        self, path: str, form: dict[str, str] | None = None, csrf: str = ""
    ) -> tuple[str, str]:
        """Return the path after any redirects, and the response's text."""
        headers = {"Cookie": self._cookie, "X-CSRF-Token": csrf}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        with closing(http.client.HTTPConnection(self._address)) as connection:
            connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
            response = connection.getresponse()
            text = response.read().decode("latin-1")
        self._cookie = response.getheader("Set-Cookie", self._cookie).partition(";")[0]
        if response.status >= 400:
            raise RuntimeError(f"{path} returned {response.status}: {text}")
        location = response.getheader("Location")
        return self.fetch_url(location) if location else (path, text)

    def fetch_files(self, page: str, attribute: str) -> None:
        _, files = self.fetch_url(read_attribute(page, attribute))
        for source in re.findall(r'<img [^>]*src="([^"]+)"', files):
            self.fetch_url(source)


def read_attribute(page: str, name: str) -> str:
    return html.unescape(page.partition(f'{name}="')[2].partition('"')[0])


def mark_submissions(link: str, count: int, reading_seconds: float) -> dict[str, list[float]]:
    """Return the durations in milliseconds, by step."""
    browser, durations = Browser(link), defaultdict(list)
    path, page = browser.fetch_url("/questions/proof/next")
    browser.fetch_files(page, "data-source")

    def record_duration(step: str) -> None:
        durations[step].append(1000 * (time.perf_counter() - start))

    for _ in range(count):
        start = time.perf_counter()
        browser.fetch_files(page, "data-prefetch")
        record_duration(PREFETCH)
        time.sleep(max(0, reading_seconds - (time.perf_counter() - start)))
        form = {"item": "first", "revision": read_attribute(page, "data-revision")}
        form["basis"] = read_attribute(page, 'name="basis" value')
        start = time.perf_counter()
        browser.fetch_url(path, form, read_attribute(page, "data-csrf"))
        browser.fetch_url(path)
        record_duration(SAVE)
        start = time.perf_counter()
        path, page = browser.fetch_url(f"/questions/proof/next?after={path.rpartition('/')[2]}")
        record_duration(NEXT)
        browser.fetch_files(page, "data-source")  # a real browser has these in its cache
        record_duration(WITH_IMAGES)
    return durations


def measure_batch(root: Path, count: int, reading_seconds: float) -> dict[str, list[float]]:
    command = [*GRADER, "review", str(root), "--port=0", f"--course={root.parent / 'course'}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = [next(line.strip() for line in server.stdout if "?token=" in line)]
            for index in range(1, MARKER_COUNT):
                command = [*GRADER, "markers", "add", str(root), f"marker{index}"]
                links.append(subprocess.check_output(command, text=True).strip())
            with ThreadPoolExecutor(MARKER_COUNT) as pool:
                futures = []
                for link in links:  # staggered, because markers do not work in lockstep
                    futures.append(pool.submit(mark_submissions, link, count, reading_seconds))
                    time.sleep(reading_seconds / MARKER_COUNT)
                results = [future.result() for future in futures]
        finally:
            server.terminate()
            server.communicate()
    steps = NEXT, WITH_IMAGES, SAVE, PREFETCH
    return {step: [value for result in results for value in result[step]] for step in steps}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, action="append", metavar="N")
    parser.add_argument("--marks", type=int, default=30, metavar="N", help="per marker")
    parser.add_argument("--seconds", type=float, default=2, help="spent on each submission")
    args, status = parser.parse_args(), 0
    print("| Students | Step | Median (ms) | 95th percentile (ms) | Maximum (ms) |")
    print("|---|---|---|---|---|")
    for student_count in args.students or (400, 4000):
        with tempfile.TemporaryDirectory() as directory:
            root = build_batch(Path(directory), student_count)
            durations = measure_batch(root, args.marks, args.seconds)
        for step, values in durations.items():
            median, tail = statistics.median(values), statistics.quantiles(values, n=20)[-1]
            figures = f"{median:.0f} | {tail:.0f} | {max(values):.0f}"
            print(f"| {student_count:,} | {step} | {figures} |", flush=True)
            if step == NEXT and tail >= TARGET_MILLISECONDS:
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
