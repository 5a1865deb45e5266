"""Find and read translation catalogues, and choose the language of a command.

A course has gettext .po files. A handout has the same entries as JSON, so that a student needs no
package to read them: check.py imports this module before anything is installed.
"""

import hashlib
import io
import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import InputError
from grader.i18n import (
    SOURCE_LANGUAGE,
    Language,
    get_course_root,
    get_language,
    language_override,
    set_language,
    tr,
)

if TYPE_CHECKING:
    from babel.messages import Catalog

PACKAGE_ROOT = Path(__file__).parent
GRADER_DOMAIN = "grader"  # the grader's own strings
COURSE_DOMAIN = "course"  # the text in course.toml; any other domain is a chapter id
STUDENT_LANGUAGE_FILE = ".language"  # not part of a release, so an update keeps it
HANDOUT_LANGUAGE_FILE = "locale/default"
LANGUAGE_PATTERN = re.compile(r"[a-z]{2,3}([_-][A-Za-z0-9]{2,8})*")
_SIMPLIFIED_CHINESE = re.compile(r"zh-(cn|sg|hans(-\w+)?)")


def get_catalog_path(root: Path, language: str, domain: str, suffix: str = ".po") -> Path:
    return root / "locale" / language / f"{domain}{suffix}"


def list_languages(root: Path) -> list[str]:
    """Return the languages for which `root`, a course or this package, has a directory."""
    directories = [path for path in root.glob("locale/*") if path.is_dir()]
    return sorted(path.name for path in directories if LANGUAGE_PATTERN.fullmatch(path.name))


def resolve_language(root: Path | None, name: str) -> str:
    """Return the available language that `name` spells, such as "zh" for "zh_CN"."""
    languages = {SOURCE_LANGUAGE, *list_languages(PACKAGE_ROOT)}
    languages.update(list_languages(root) if root else [])
    by_tag = {language.lower().replace("_", "-"): language for language in languages}
    tag = name.strip().lower().replace("_", "-")
    if tag not in by_tag and (tag.startswith("en-") or _SIMPLIFIED_CHINESE.fullmatch(tag)):
        tag = tag[:2]
    if tag not in by_tag:
        template = tr("There is no translation into {name!r}. The languages are {languages}.")
        raise InputError(template.format(name=name, languages=", ".join(sorted(languages))))
    return by_tag[tag]


def read_default_language(root: Path | None) -> str:
    """Return the student's choice, or else the handout's language, or else that of course.toml."""
    if root is None:
        return SOURCE_LANGUAGE
    for name in (STUDENT_LANGUAGE_FILE, HANDOUT_LANGUAGE_FILE):
        with suppress(OSError, ValueError, InputError):  # a later release may drop a language
            return resolve_language(root, (root / name).read_text("utf-8-sig"))
    try:
        settings = tomllib.loads((root / "course.toml").read_text("utf-8-sig", "replace"))
    except (OSError, ValueError):  # load_course reports the cause
        return SOURCE_LANGUAGE
    return resolve_language(root, str(settings.get("language", SOURCE_LANGUAGE)))


def activate_language(root: Path | None, name: str | None = None) -> str:
    """Write all further output in the language `name`, by default that of the course at `root`."""
    language = resolve_language(root, name) if name else read_default_language(root)
    set_language(language, load_grader_translations(root, language), root)
    return language


@contextmanager
def use_language(root: Path, name: str | None) -> Iterator[None]:
    """Like `activate_language`, but only in the calling thread and until the context exits."""
    language = resolve_language(root, name) if name else read_default_language(root)
    translations = load_grader_translations(root, language)
    token = language_override.set(Language(language, translations, root))
    try:
        yield
    finally:
        language_override.reset(token)


def compute_language_digest() -> str:
    """Hash the active language and its catalogues, as a cache key for rendered text."""
    digest = hashlib.sha256(get_language().encode())
    for root in filter(None, [PACKAGE_ROOT, get_course_root()]):
        for path in sorted(root.glob(f"locale/{get_language()}/*.po")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def load_grader_translations(root: Path | None, language: str) -> dict[str, str]:
    """A course's own grader.po adds a language, or overrides entries of a bundled one."""
    overrides = load_translations(root, language, GRADER_DOMAIN) if root else {}
    return load_translations(PACKAGE_ROOT, language, GRADER_DOMAIN) | overrides


def load_translations(root: Path, language: str, domain: str) -> dict[str, str]:
    """Map source strings to translations. A catalogue that does not exist is empty."""
    for suffix in (".json", ".po"):
        path = get_catalog_path(root, language, domain, suffix)
        if path.is_file():
            return _parse_translations(path, path.read_bytes())
    return {}


@lru_cache(maxsize=64)
def _parse_translations(path: Path, data: bytes) -> dict[str, str]:
    if path.suffix == ".json":
        try:
            return dict(json.loads(data))
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is not a valid catalogue: {error}") from None
    entries = [entry for entry in parse_po(path, data) if entry.id and not entry.fuzzy]
    pairs = [(str(entry.id), str(entry.string)) for entry in entries if entry.string]
    # A translation with other placeholders would raise when it is formatted.
    return {
        source: translation
        for source, translation in pairs
        if path.stem != GRADER_DOMAIN or find_placeholders(source) == find_placeholders(translation)
    }


def parse_po(path: Path, data: bytes) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(io.StringIO(data.decode("utf-8-sig")), abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise InputError(f"{path} is not a valid .po file in UTF-8: {error}") from None


def find_placeholders(template: str) -> set[str]:
    """Return the `str.format` fields, unpaired braces and argparse's `%` fields in `template`."""
    return set(re.findall(r"\{[^{}]*\}|[{}]|%(?:\(\w+\))?[sr]", template))
