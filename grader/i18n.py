"""The active language, and the translation of the grader's own strings into it."""

from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

SOURCE_LANGUAGE = "en"


class Language(NamedTuple):
    code: str
    translations: Mapping[str, str]
    course_root: Path | None


_process_language = Language(SOURCE_LANGUAGE, {}, None)
language_override: ContextVar[Language] = ContextVar("language")  # for the current thread only


def set_language(language: str, translations: Mapping[str, str], course_root: Path | None) -> None:
    """Set the language of this process. `grader.catalogs.activate_language` is the usual caller."""
    global _process_language
    _process_language = Language(language, translations, course_root)


def get_language() -> str:
    return language_override.get(_process_language).code


def get_course_root() -> Path | None:
    """Return the course whose catalogues translate the text in results."""
    return language_override.get(_process_language).course_root


def tr(template: str, /, **parameters: object) -> str:
    """Translate `template`, then apply `str.format` if there are `parameters`.

    The extractor finds `template` only if it is a string literal, here or in `N_`.
    """
    translation = language_override.get(_process_language).translations.get(template, template)
    return translation.format_map(parameters) if parameters else translation


def N_(template: str) -> str:
    """Mark `template` for extraction, where it is defined before the language is known."""
    return template
