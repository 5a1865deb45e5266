"""The written questions of a handout: titles, points and statements, and nothing else."""

import json
import re
from collections.abc import Collection, Iterator

from grader.catalogs import COURSE_DOMAIN, list_languages
from grader.course.config import Course
from grader.course.names import select
from grader.course.translation import load_translator
from grader.course.written import (
    WRITTEN_FILE,
    AssignedQuestions,
    ReleasedQuestions,
    WrittenQuestion,
)
from grader.release.metadata import encode_json
from grader.release.trees import Files

_MIN_MATCH_LENGTH = 25  # characters; shorter text matches by chance


def build_written_files(
    course: Course, names: Collection[str], assignments: Collection[str]
) -> Files:
    """Release the questions `names`, and list them under each of `assignments` that has them."""
    questions = {
        name: WrittenQuestion(question.title, question.points, question.statement)
        for name, question in course.written.items()
        if name in names
    }
    assigned = {}
    for assignment in assignments:
        selection = select(course, [assignment])
        if written := [name for name in selection.written if name in names]:
            optional = tuple(name for name in written if name in selection.optional)
            required = tuple(name for name in written if name not in optional)
            assigned[assignment] = AssignedQuestions(required, optional)
    return {WRITTEN_FILE: encode_json(ReleasedQuestions(questions, assigned))} if questions else {}


def find_written_leaks(course: Course, files: Files) -> Iterator[str]:
    """Find a rubric item or a paragraph of a model answer, in any language."""
    languages = list_languages(course.root)
    translators = [load_translator(COURSE_DOMAIN, course.root, name) for name in languages]

    def list_versions(text: str) -> list[str]:
        return [text, *(translator.translations.get(text, "") for translator in translators)]

    texts = {
        name: _remove_whitespace(_decode_file(name, data))
        for name, data in files.items()
        if course.written and not name.startswith("grader/")
    }
    for name, question in course.written.items():
        public = [*list_versions(question.statement), *list_versions(question.title)]
        public_text = _remove_whitespace("".join(public))
        secrets = [("the rubric", entry.text) for entry in question.rubric]
        for description, text in [*secrets, ("the model answer", question.answer)]:
            for part in re.split(r"\n\s*\n", "\n\n".join(list_versions(text))):
                secret = _remove_whitespace(part)
                # A formula alone may well be in an exercise's statement too.
                prose = _remove_whitespace(re.sub(r"\$+[^$]+\$+", "", part))
                is_whole = part.strip() == text.strip()
                if len(secret if is_whole else prose) >= _MIN_MATCH_LENGTH:
                    for path, content in texts.items():
                        if secret in content and secret not in public_text:
                            yield f"{path} contains {description} of {name}"


def _decode_file(name: str, data: bytes) -> str:
    text = data.decode(errors="replace")
    if not name.endswith(".json"):
        return text
    return re.sub(r'\\(["\\/bfnrt]|u[0-9a-fA-F]{4})', lambda m: json.loads(f'"{m[0]}"'), text)


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())
