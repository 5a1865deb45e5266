"""Create a new course from a template."""

import json
import secrets
from pathlib import Path

from grader.course.config import load_course
from grader.course.stubs import write_stubs
from grader.errors import InputError
from grader.files import write_atomic
from grader.release.trees import read_tree

# Template names end in .in, so that pytest and linters do not treat them as grader code.
_TEMPLATE_DIRECTORY = Path(__file__).with_name("scaffold_files")


def create_course(directory: Path) -> None:
    if directory.is_file() or any(directory.glob("[!.]*")):
        raise InputError(f"{directory} is not an empty directory. Name a new one.")
    title = json.dumps(directory.resolve().name, ensure_ascii=False)
    for name, data in read_tree(_TEMPLATE_DIRECTORY, "**/*").items():
        path = directory / name.removesuffix(".in")
        text = data.decode().replace("$SEED", secrets.token_hex(16)).replace("$TITLE", title)
        if not path.exists():
            write_atomic(path, text)
    course = load_course(directory)
    write_stubs(course, [chapter.id for chapter in course.chapters])
