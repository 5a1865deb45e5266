"""Refresh .po files from the source strings, and report what is missing or stale in them."""

import io
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import write_po

from grader.catalogs import (
    GRADER_DOMAIN,
    PACKAGE_ROOT,
    find_placeholders,
    get_catalog_path,
    list_languages,
    parse_po,
)
from grader.course.config import Course
from grader.files import write_atomic
from grader.text import truncate_text
from grader.translation.extraction import (
    SourceString,
    extract_grader_strings,
)

_HEADER = 'msgid ""\nmsgstr ""\n"Language: {}\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n\n'
_MARKUP = re.compile(r"`[^`]+`|\$\$.+?\$\$|\$[^$]+\$", re.S)
_LATEX_TEXT = re.compile(r"\\text\{[^}]*\}")


def list_catalogs(
    course: Course, languages: list[str], domains: dict[str, list[SourceString]]
) -> dict[Path, list[SourceString]]:
    """Map the path of each catalogue that `course` needs in `languages` to its source strings."""
    catalogs = {}
    for language in languages:
        for domain, strings in domains.items():
            catalogs[get_catalog_path(course.root, language, domain)] = strings
        if language not in list_languages(PACKAGE_ROOT):
            path = get_catalog_path(course.root, language, GRADER_DOMAIN)
            catalogs[path] = list(extract_grader_strings())
    return catalogs


def refresh_catalog(path: Path, strings: Iterable[SourceString]) -> None:
    """Rewrite `path` with an entry for each of `strings`, keeping every translation.

    A reworded string gets its old translation, marked fuzzy. Other unused ones become obsolete.
    """
    previous, catalog = _read_catalog(path), Catalog()
    sources = _index_strings(strings)
    entries = [*previous.obsolete.values(), *previous]
    translated = {str(entry.id): entry for entry in entries if entry.id and entry.string}
    unused = {text: entry for text, entry in translated.items() if text not in sources}
    for text, source in sources.items():
        entry = catalog.add(text, "", auto_comments=[source.origin])
        entry.flags.clear()  # Babel guesses format flags, and mistakes LaTeX for placeholders
        old = translated.get(text)
        if old is None and (similar := get_close_matches(text, unused, n=1)):
            old = unused.pop(similar[0])
        if old is not None:
            entry.string, entry.user_comments = old.string, old.user_comments
            if old.fuzzy or old.id != text:
                entry.flags.add("fuzzy")
    catalog.obsolete.update(unused.items())
    # The header is written here, because Babel's has a timestamp and placeholder addresses.
    comment = re.match(r"(#.*\n)*", path.read_text("utf-8-sig") if path.exists() else "")
    header = (comment[0] if comment else "") + _HEADER.format(path.parent.name)
    body = io.BytesIO()
    write_po(body, catalog, width=0, omit_header=True)
    write_atomic(path, header.encode() + body.getvalue().rstrip() + b"\n")


def check_catalog(path: Path, strings: Iterable[SourceString]) -> Iterator[str]:
    """Yield a line for each of `strings` whose translation is missing, stale or inconsistent."""
    catalog = _read_catalog(path)
    for text, source in _index_strings(strings).items():
        entry = catalog.get(text)
        if entry is None or not entry.string:
            problem = "no translation"
        elif entry.fuzzy:
            problem = "stale translation (marked fuzzy)"
        elif differences := _find_differences(source, str(entry.string)):
            problem = f"the translation differs in {', '.join(sorted(differences))}"
        else:
            continue
        location = "/".join(path.parts[-3:])
        yield f"{location}: {problem}: {truncate_text(text, 60)!r} ({source.origin})"


def _find_differences(source: SourceString, translation: str) -> set[str]:
    """Return the placeholders that differ, or the code and formulas that `translation` lacks."""
    if source.is_template:
        return find_placeholders(source.text) ^ find_placeholders(translation)
    kept = set(map(_normalize_markup, _MARKUP.findall(translation)))
    return {span for span in _MARKUP.findall(source.text) if _normalize_markup(span) not in kept}


def _normalize_markup(span: str) -> str:
    return "".join(_LATEX_TEXT.sub(r"\\text{}", span).split())


def _index_strings(strings: Iterable[SourceString]) -> dict[str, SourceString]:
    sources: dict[str, SourceString] = {}
    for string in strings:
        if string.text:
            sources.setdefault(string.text, string)
    return sources


def _read_catalog(path: Path) -> Catalog:
    return parse_po(path, path.read_bytes()) if path.exists() else Catalog()
