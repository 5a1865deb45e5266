"""The translations that a handout ships: those of the grader, and of the released text only."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from grader import catalogs
from grader.cases.collection import Case
from grader.catalogs import COURSE_DOMAIN, GRADER_DOMAIN, HANDOUT_LANGUAGE_FILE, PACKAGE_ROOT
from grader.course.config import Course
from grader.course.manifest import Chapter
from grader.course.mistakes import read_mistakes
from grader.course.translation import load_translator
from grader.course.written import WRITTEN_FILE
from grader.grading.catalogue import MISTAKE_RECORDS
from grader.i18n import SOURCE_LANGUAGE
from grader.release.metadata import encode_json
from grader.release.trees import Files
from grader.translation.extraction import extract_chapter_strings, extract_settings_strings


def choose_handout_language(course: Course, directory: Path, name: str | None) -> str | None:
    """Return `name`, or else the language of the handout in `directory`, or that of course.toml."""
    if not name and (path := directory / HANDOUT_LANGUAGE_FILE).is_file():
        name = path.read_text("utf-8-sig")
    if not name and course.language == SOURCE_LANGUAGE:
        return None  # not recorded, so that a later `language` in course.toml takes effect
    return catalogs.resolve_language(course.root, name or course.language)


def build_course_catalogs(
    course: Course, chapters: list[Chapter], cases: list[Case], files: Files
) -> Files:
    """Translate the text of the released `chapters`, `cases` and `files`, in every language."""
    languages = catalogs.list_languages(course.root)
    if not languages:
        return {}
    settings = [string.text for string in extract_settings_strings(course.root)]
    public_settings = files["course.toml"] + files.get(WRITTEN_FILE, b"")
    texts = {COURSE_DOMAIN: [text for text in settings if _is_quoted(text, public_settings)]}
    for chapter in chapters:
        mistakes = read_mistakes(course, chapter.id)
        hints = [
            (m.exercise, m.hint) for m in mistakes if _is_quoted(m.hint, files[MISTAKE_RECORDS])
        ]
        strings = extract_chapter_strings(course, chapter, cases, hints, files)
        texts[chapter.id] = [string.text for string in strings]
    built: Files = {}
    for language in languages:
        for domain, released in texts.items():
            built |= _compile_catalog(course.root, language, domain, released)
        built |= _compile_catalog(course.root, language, GRADER_DOMAIN)
    return built


def build_language_files(course: Course, language: str | None, source_readme: bytes) -> Files:
    """Return the grader's catalogues, the default `language`, and a README in each language."""
    files = {HANDOUT_LANGUAGE_FILE: f"{language}\n".encode()} if language else {}
    for name in catalogs.list_languages(PACKAGE_ROOT):
        compiled = _compile_catalog(PACKAGE_ROOT, name, GRADER_DOMAIN)
        files |= {f"grader/{path}": data for path, data in compiled.items()}
    readmes = {SOURCE_LANGUAGE: source_readme}
    for root in (PACKAGE_ROOT, course.root):
        readmes |= {path.parent.name: path.read_bytes() for path in root.glob("locale/*/README.md")}
    main_language = language if language in readmes else SOURCE_LANGUAGE
    for name in sorted(
        readmes.keys() & {SOURCE_LANGUAGE, main_language, *catalogs.list_languages(course.root)}
    ):
        title = load_translator(COURSE_DOMAIN, course.root, name).translate(course.title)
        path = "README.md" if name == main_language else f"README.{name}.md"
        files[path] = readmes[name].replace(b"COURSE_TITLE", title.encode())
    return files


def _compile_catalog(
    root: Path, language: str, domain: str, texts: Iterable[str] | None = None
) -> Files:
    """Convert a .po file to JSON, keeping only the entries of `texts` if they are given."""
    translations = catalogs.load_translations(root, language, domain)
    if texts is not None:
        translations = {text: translations[text] for text in texts if text in translations}
    path = catalogs.get_catalog_path(Path(), language, domain, ".json").as_posix()
    return {path: encode_json(translations)} if translations else {}


def _is_quoted(text: str, data: bytes) -> bool:
    """Whether `text` is a string in `data`, which is JSON or generated TOML."""
    return msgspec.json.encode(text) in data
