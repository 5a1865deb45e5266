"""The autograder zip: the two scripts, the grader, and the course with its answers."""

import io
import re
import sys
import zipfile
from importlib.metadata import packages_distributions, version
from pathlib import Path

import msgspec

from grader.ci.gradescope.results import encode_grader_failure
from grader.ci.gradescope.run import AutograderOptions
from grader.course.config import Course
from grader.course.seed import apply_private_seed
from grader.errors import InputError
from grader.files import write_atomic
from grader.i18n import tr
from grader.release.trees import Files, read_tree
from grader.text import decode_text

_SCRIPT_DIRECTORY = Path(__file__).parent
_SCRIPTS = ("setup.sh", "run_autograder", "install_python.py")
_FALLBACK = "not_started.json"  # the results if the grader never starts
_COURSE_FILES = (
    "course.toml locale/*/*.po reference/**/* tests/*.py tests/public/**/* tests/hidden/**/*"
    " conftest.py tests/data/**/*"
)
_GRADING_MODULES = {"babel", "chardet", "libarchive", "msgspec", "numpy", "psutil", "pytest"}
_LINUX_ONLY = ["py-landlock", "pyseccomp"]  # unpinned, as staff on another system lack them
_SEED_LINE = re.compile(r"""^[ \t]*["']?seed["']?[ \t]*=.*""", re.M)
_IMPORT_PATTERN = re.compile(rb"^[ \t]*(?:from|import)[ \t]+(\w+)", re.M)


def write_autograder(
    course: Course, options: AutograderOptions, timeout_seconds: int, output_file: Path
) -> None:
    is_zip = zipfile.is_zipfile(output_file)
    if output_file.exists() and not (is_zip and zipfile.Path(output_file, _FALLBACK).exists()):
        raise InputError(f"{output_file} is not an autograder zip, so it is not overwritten.")
    files = read_tree(course.root, *_COURSE_FILES.split(), prefix="course/")
    if (seed := apply_private_seed(course).seed) != course.seed:
        settings = _SEED_LINE.sub("", decode_text(files["course/course.toml"]), count=1)
        files["course/course.toml"] = b"seed = %s\n" % msgspec.json.encode(seed) + settings.encode()
    files["requirements.txt"] = _pin_requirements(course, files)
    files |= read_tree(
        _SCRIPT_DIRECTORY.parents[1], "**/*.py", "*.toml", "**/*.po", prefix="grader/"
    )
    # A checkout on Windows may have CRLF line endings, which bash rejects.
    files |= {name: (_SCRIPT_DIRECTORY / name).read_text("utf-8").encode() for name in _SCRIPTS}
    files |= {
        "options.json": msgspec.json.encode(options),
        "seconds": b"%d\n" % timeout_seconds,
        "python-version": b"%d.%d\n" % sys.version_info[:2],
        _FALLBACK: encode_grader_failure(tr("The grader did not start."), "cut_off"),
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode would be ignored
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write_atomic(output_file, data.getvalue())


def _pin_requirements(course: Course, files: Files) -> bytes:
    """Pin the locally installed versions, so that Gradescope computes the same scores."""
    packages = packages_distributions()
    allowed = {*course.allowed_imports, *_GRADING_MODULES} - sys.stdlib_module_names
    if missing := allowed - packages.keys():
        raise InputError(f"The autograder needs {min(missing)}, which is not installed here.")
    code = b"\n".join(data for name, data in files.items() if name.endswith(".py"))
    imported = {name.decode() for name in _IMPORT_PATTERN.findall(code)} & packages.keys()
    modules = allowed | (imported - {"grader", "exercises", "reference", "tests"})
    names = sorted({packages[module][0] for module in modules})
    pins = [f"{name}=={version(name).partition('+')[0]}" for name in names]
    return "".join(f"{line}\n" for line in pins + _LINUX_ONLY).encode()
