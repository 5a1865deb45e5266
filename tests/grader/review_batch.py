"""A batch of the tiny course with written work, and `grader review` serving it."""

import http.client
import io
import json
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from PIL import Image, ImageDraw

from grader.tables.io import encode_csv
from tests.grader.test_batch import MEAN, TINY, VARIANCE, read_csv, write_files

SETTINGS = """
[assignments.hw]
exercises = ["mean", "variance", "proof"]
due = 2027-03-01T23:59:59+08:00

[written.proof]
title = "The mean minimises the squared error"
points = 4
statement = 'Show that $\\sum_i (x_i - m)^2$ is least at the mean.'
answer = 'Set $-2 \\sum_i (x_i - m)$ to zero.'
rubric = [
    { id = "derivative", text = "Differentiates", points = 2 },
    { id = "solution", text = "Solves for $m$", points = 1 },
    { id = "convexity", text = "Shows that it is a minimum", points = 1 },
]
"""
CORRECT = MEAN + VARIANCE
BIASED = CORRECT.replace("x.var()", "x.var(ddof=1)")
CODE_FILE = "ch01_basics.py"


def encode_image(text="proof", image_format="PNG", size=(200, 120), **options):
    image, buffer = Image.new("RGB", size, "white"), io.BytesIO()
    ImageDraw.Draw(image).text((10, 10), text, fill="black")
    image.save(buffer, image_format, **options)
    return buffer.getvalue()


def write_inputs(root, names, files):
    """Write the course, the export and the grade sheet. `names` maps each ID to a name."""
    shutil.copytree(TINY, root / "course", ignore=shutil.ignore_patterns("__pycache__"))
    with (root / "course/course.toml").open("a") as settings:
        settings.write(SETTINGS)
    write_files(root / "in", files)
    rows = [(i, name, "AB"[n % 2], "") for n, (i, name) in enumerate(names.items())]
    (root / "sheet.csv").write_bytes(encode_csv([("student id", "name", "section", "hw"), *rows]))


def grade_class(run_grader, root):
    options = "--only", "hw", "--sheet", root / "sheet.csv", "--column", "hw", "--jobs", 1
    return run_grader("batch", root / "in", "--out", root / "out", *options, cwd=root / "course")


def read_gradebook(root):
    return {row["student"]: row for row in read_csv(root / "out/gradebook.csv")}


def wait_until(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{condition} is still false after {timeout} seconds"
        time.sleep(0.1)
    return result


@contextmanager
def serve_batch(root, *options):
    """Yield the server's process, with the link of the marker ann as its attribute `link`."""
    arguments = "review", root / "out", "--port=0", "--marker=ann", *options
    command = [sys.executable, "-P", "-m", "grader", *map(str, arguments)]
    with subprocess.Popen(
        command, cwd=root / "course", stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            server.link = next(line.strip() for line in server.stdout if "?token=" in line)
            yield server
        finally:
            server.send_signal(signal.SIGTERM)
            server.communicate(timeout=120)


class Client:
    """One marker, without a browser. A form is posted as from the page that was fetched last."""

    def __init__(self, link):
        url = urlsplit(link)
        self.address, self.cookie, self.page = url.netloc, "", ""
        self.login = self.send_request("GET", f"/?{url.query}")
        self.cookie = self.login.headers.get("Set-Cookie", "").partition(";")[0]

    def send_request(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection(self.address, timeout=120)) as connection:
            connection.request(method, path, body, {"Cookie": self.cookie} | (headers or {}))
            response = connection.getresponse()
            data = response.read()
        text = data.decode(errors="replace")
        return SimpleNamespace(
            status=response.status, headers=response.headers, data=data, text=text
        )

    def get_page(self, path):
        response = self.send_request("GET", path)
        if response.status == 302:
            return self.get_page(response.headers["Location"])
        assert response.status == 200, response.text
        self.path, self.page = path, response.text
        return self.page

    def find_match(self, pattern):
        return re.search(pattern, self.page, re.S)[1]

    def post_form(self, path, status=200, headers=None, **fields):
        """Return the reply's message, after asserting its `status`."""
        basis = re.search(r'name="basis" value="(\w*)"', self.page)
        defaults = {
            "revision": self.find_match(r'data-revision="(\d+)"'),
            "basis": basis and basis[1],
        }
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "X-CSRF-Token": self.find_match(r'data-csrf="(\w+)"'),
        } | (headers or {})
        response = self.send_request("POST", path, urlencode(defaults | fields, True), headers)
        assert response.status == status, response.text
        return json.loads(response.text).get("message", "")

    def find_handle(self, student):
        page = self.send_request("GET", f"/students/?query={student}").text
        return re.search(r'href="/students/(\w+)"', page)[1]
